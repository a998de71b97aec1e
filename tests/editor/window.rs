//! The built plugin's real window, in a CLAP host, with recorded speech playing.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::sync::{PoisonError, RwLockWriteGuard, mpsc};
use std::time::Duration;
use std::{fs, thread};

use egui::{Pos2, Vec2, vec2};
use quietude::editor::View;
use quietude::engine::Method;
use quietude_clap_host::{Audio, Bundle, Pass, Plugin};

use crate::profiles::LOAD;
use crate::rig::{MARGIN, Rig, TURN, wait_for};
use crate::studio::{RATE, scene};
use crate::x11::{Frame, mouse};

const BLOCK: usize = RATE as usize / 10;

fn alone() -> RwLockWriteGuard<'static, ()> {
    TURN.write().unwrap_or_else(PoisonError::into_inner)
}

fn bundle() -> Bundle {
    let library = std::env::current_exe().unwrap().with_file_name(format!("{DLL_PREFIX}quietude{DLL_SUFFIX}"));
    // SAFETY: it is this package's own library.
    unsafe { Bundle::load(&library) }
}

/// The middles of controls in a window of the usual size.
fn places<const N: usize>(names: [&str; N]) -> [Pos2; N] {
    let rig = Rig::new();
    names.map(|name| rig.place_of(name).center())
}

fn feed_threads() -> usize {
    let names = fs::read_dir("/proc/self/task").unwrap().flatten().map(|task| fs::read(task.path().join("comm")));
    names.flatten().filter(|name| name.starts_with(b"quietude-feed")).count()
}

/// An active instance. It waits for its models, so a busy machine does not change its audio.
fn instance(bundle: &Bundle) -> (Plugin, Audio) {
    let mut plugin = bundle.plugin();
    plugin.set_offline(true);
    let audio = plugin.activate(RATE, 1).unwrap();
    (plugin, audio)
}

/// One track of a host, with its editor open.
struct Track {
    audio: Audio,
    plugin: Plugin,
    frame: Frame,
    scene: Vec<f32>,
    played: usize,
}

impl Track {
    fn new(bundle: &Bundle, scale: f64) -> Self {
        let (mut plugin, audio) = instance(bundle);
        let frame = Frame::open(&mut plugin, scale);
        wait_for("the first frame", || frame.is_drawn());
        Self { audio, plugin, frame, scene: scene(), played: 0 }
    }

    /// Plays the scene on, at a few times real speed.
    fn play(&mut self, blocks: usize) {
        for _ in 0..blocks {
            let mut block = [self.scene.iter().cycle().skip(self.played).take(BLOCK).copied().collect()];
            self.audio.run(&mut block, &Pass { position: Some(self.played as i64), ..Pass::default() });
            self.played += BLOCK;
            self.frame.fit(&mut self.plugin);
            thread::sleep(Duration::from_millis(20));
        }
    }

    #[track_caller]
    fn play_until(&mut self, what: &str, mut done: impl FnMut(&mut Self) -> bool) {
        wait_for(what, || {
            self.play(1);
            done(self)
        });
    }

    #[track_caller]
    fn expect(&mut self, param: &str, text: &str) {
        self.play_until(&format!("{param} to be {text}"), |track| track.plugin.text(param) == text);
    }

    /// Plays until all that the mouse has done is drawn.
    fn catch_up(&mut self) {
        for _ in 0..3 {
            self.frame.smudge();
            self.play_until("a frame", |track| track.frame.is_drawn());
        }
    }

    fn click(&mut self, place: Pos2) {
        mouse(place, "");
        self.catch_up();
        mouse(place, "click 1");
        self.catch_up();
    }

    fn drag(&mut self, from: Pos2, movement: Vec2) {
        for (place, action) in
            [(from, ""), (from, "mousedown 1"), (from + movement, ""), (from + movement, "mouseup 1")]
        {
            mouse(place, action);
            self.catch_up();
        }
    }

    fn close(mut self) {
        self.frame.close(&mut self.plugin);
        self.plugin.deactivate(self.audio);
    }
}

#[test]
#[ignore = "needs an X11 display and xdotool"]
fn the_real_mouse_and_keyboard_operate_it_and_its_size_is_saved() {
    let [knob, lambda, band, removed, corner] =
        places(["Reduction", "Lambda value", "Band 350 Hz", "Removed", "Resize"]);
    let (_alone, bundle) = (alone(), bundle());
    let mut track = Track::new(&bundle, 1.0);
    track.frame.capture("new");
    track.drag(knob, vec2(0.0, -40.0));
    track.expect("Reduction", "34.0 dB");
    track.drag(band, vec2(-300.0, 0.0));
    track.expect("Band 350 Hz", "0 %");
    track.click(removed);
    track.expect("Listen", "Removed");
    track.click(lambda);
    mouse(lambda, "key 0 period 8 Return");
    track.expect("Lambda", "0.80");
    track.catch_up();
    track.frame.capture("operated");

    let size = View::USUAL - vec2(100.0, 50.0);
    track.drag(corner, size - View::USUAL);
    track.play_until("the new size", |track| track.frame.size == size);
    let state = track.plugin.save();
    track.close();

    let mut reopened = bundle.plugin();
    assert!(reopened.load(&state));
    let frame = Frame::open(&mut reopened, 1.0);
    assert_eq!(frame.size, size);
    wait_for("the first frame", || frame.is_drawn());
    frame.close(&mut reopened);
}

#[test]
#[ignore = "needs an X11 display and xdotool"]
fn each_method_draws_voice_and_noise_at_the_smallest_and_largest_size() {
    let _alone = alone();
    mouse(Pos2::ZERO, "");
    for method in Method::ALL {
        let mut track = Track::new(&bundle(), 1.0);
        let change = track.plugin.change(0, "Method", method.name());
        track.audio.run(&mut [vec![0.0; 1]], &Pass { changes: &[change], ..Pass::default() });
        track.play(110);
        // The first and last are beyond the limits.
        for (name, asked, size) in [
            ("smallest", Vec2::splat(100.0), View::SMALLEST),
            ("usual", View::USUAL, View::USUAL),
            ("largest", Vec2::splat(5000.0), View::LARGEST),
        ] {
            track.frame.resize(&mut track.plugin, asked);
            track.catch_up();
            assert_eq!(track.frame.size, size);
            let pixels = track.frame.capture(&format!("{}-{name}", method.id()));
            // The middle of the window is all spectrogram.
            let rows = pixels.chunks(size.x as usize).skip(100).take(size.y as usize / 3);
            let middle: Vec<_> = rows.flat_map(|row| &row[row.len() * 2 / 5..row.len() * 2 / 3]).collect();
            let blue = middle.iter().filter(|[red, _, blue]| blue.saturating_sub(*red) > 30).count();
            let warm = middle.iter().filter(|[red, _, blue]| red.saturating_sub(*blue) > 30).count();
            assert!(blue.min(warm) > middle.len() / 50, "{method:?}, {name}: {blue} and {warm} of {}", middle.len());
        }
        track.close();
    }
}

#[test]
#[ignore = "needs an X11 display and xdotool"]
fn a_file_error_shows_in_the_window() {
    let mut rig = Rig::new();
    let clicks = ["Profile", LOAD].map(|name| {
        let place = rig.place_of(name).center();
        rig.click(name);
        place
    });
    let name_field = rig.field(1).rect().center() - MARGIN;
    drop(rig);
    let file = tempfile::Builder::new().suffix(".quietude").tempfile().unwrap();

    let _alone = alone();
    let mut track = Track::new(&bundle(), 1.0);
    clicks.into_iter().chain([name_field]).for_each(|place| track.click(place));
    mouse(name_field, &format!("type {}", file.path().display()));
    track.catch_up();
    track.frame.capture("dialog");
    mouse(name_field, "key Return");
    let error_red = [255, 128, 120];
    track.play_until("the error's banner", |track| {
        track.frame.pixels().into_iter().filter(|&pixel| pixel == error_red).count() > 1000
    });
    track.frame.capture("error");
    track.close();
}

#[test]
#[ignore = "needs an X11 display and xdotool"]
fn it_follows_the_hosts_scale() {
    let [bypass] = places(["Bypass"]);
    let _alone = alone();
    let mut track = Track::new(&bundle(), 1.5);
    assert_eq!(track.frame.size, 1.5 * View::USUAL);
    track.click(bypass * 1.5);
    track.expect("Bypass", "On");
    track.frame.capture("scaled");
    track.close();
}

#[test]
#[ignore = "needs an X11 display and xdotool"]
fn it_draws_only_while_there_is_something_new() {
    let _alone = alone();
    mouse(Pos2::new(1900.0, 1100.0), "");
    let mut track = Track::new(&bundle(), 1.0);
    track.catch_up();
    wait_for("a whole second without a frame", || {
        track.frame.smudge();
        thread::sleep(Duration::from_secs(1));
        !track.frame.is_drawn()
    });
    track.catch_up();
    track.frame.show(&mut track.plugin, false);
    track.play(3);
    track.frame.show(&mut track.plugin, true);
    track.catch_up();
    track.close();
}

#[test]
#[ignore = "needs an X11 display"]
fn sixteen_editors_open_and_close_and_the_audio_is_unchanged() {
    const EDITORS: usize = 16;
    let (_alone, bundle) = (alone(), bundle());
    let input = [scene()[..2 * EDITORS * BLOCK].to_vec()];
    let (mut plugin, mut audio) = instance(&bundle);
    let mut expected = input.clone();
    audio.run(&mut expected, &Pass::default());
    plugin.deactivate(audio);
    assert!(expected != input);

    let (mut plugins, audios): (Vec<_>, Vec<_>) = (0..EDITORS).map(|_| instance(&bundle)).unzip();
    // Each opening and each closing starts a stretch of audio on another thread, so that the two overlap.
    let (go, stretches) = mpsc::sync_channel(0);
    let mut tracks: Vec<_> = audios.into_iter().map(|audio| (audio, input.clone())).collect();
    let player = thread::spawn(move || {
        for (stretch, ()) in stretches.iter().enumerate() {
            for start in (stretch * BLOCK..(stretch + 1) * BLOCK).step_by(480) {
                tracks.iter_mut().for_each(|(audio, clip)| audio.process(clip, start..start + 480, &Pass::default()));
                thread::sleep(Duration::from_millis(5));
            }
        }
        tracks
    });
    let mut frames = Vec::new();
    for plugin in &mut plugins {
        go.send(()).unwrap();
        let frame = Frame::open(plugin, 1.0);
        wait_for("the first frame", || frame.is_drawn());
        frames.push(frame);
    }
    assert_eq!(feed_threads(), EDITORS);
    for (closed, (frame, plugin)) in frames.into_iter().zip(&mut plugins).enumerate() {
        go.send(()).unwrap();
        frame.close(plugin);
        assert_eq!(
            feed_threads(),
            EDITORS - closed - 1,
            "a host may unload the plugin as soon as it has closed the editor"
        );
    }
    drop(go);
    for ((audio, output), plugin) in player.join().unwrap().into_iter().zip(&mut plugins) {
        assert!(output == expected);
        plugin.deactivate(audio);
    }
}
