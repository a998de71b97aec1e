//! Each flag reaches the engine, and the outputs add up.

use quietude::engine::{Engine, Learn, Method, PRESETS, Remote, Settings, latency_samples};
use quietude::render::{Clip, Options, denoise};
use quietude_test_support::{level_db, peak_difference, white_noise};

use crate::desk::{Desk, RATE, assert_says, noisy, printed};
use crate::wav::Wav;

fn sum(signals: &[Vec<f32>]) -> Vec<f32> {
    (0..signals[0].len()).map(|index| signals.iter().map(|signal| signal[index]).sum()).collect()
}

#[test]
fn stream_gives_the_live_engines_samples_without_their_delay() {
    let desk = Desk::with_take();
    desk.ok("denoise in.wav -o out.wav --stream");
    let (mut engine, mut learner) = Engine::new(RATE, 1, &Remote::default()).unwrap();
    let mut live = [desk.mono("in.wav"), vec![0.0; latency_samples(RATE)]].concat();
    for block in live.chunks_mut(441) {
        engine.process(&mut [block], &Settings::default(), None, &mut learner);
    }
    assert!(desk.mono("out.wav") == live[latency_samples(RATE)..]);
}

#[test]
fn flags_become_settings_and_override_a_preset() {
    let desk = Desk::with_take();
    let film = PRESETS[0].settings;
    let cases = [
        ("", Settings::DEFAULT),
        ("--preset film", film),
        (
            "--reduction 9dB --preset film --other 40%",
            Settings { reduction_db: 9.0, layer_percent: [film.layer_percent[0], 100.0, 40.0], ..film },
        ),
        (
            "--method matched --lambda 0.8 --reduction max",
            Settings { method: Method::Matched, lambda: 0.8, reduction_db: 60.0, ..Settings::DEFAULT },
        ),
        (
            "--bands 0,50,100,150,200 --learn freeze --steady 70 --repeating 20",
            Settings {
                band_percent: [0.0, 50.0, 100.0, 150.0, 200.0],
                learn: Learn::Freeze,
                layer_percent: [70.0, 20.0, 100.0],
                ..Settings::DEFAULT
            },
        ),
    ];
    let clip = Clip { rate: RATE, channels: vec![desk.mono("in.wav")] };
    for (flags, settings) in cases {
        desk.ok(&format!("denoise in.wav -o out.wav --force {flags}"));
        assert!(
            desk.mono("out.wav") == denoise(&clip, &Options { settings, ..Options::default() }).unwrap().channels[0],
            "{flags}"
        );
    }
}

#[test]
fn values_out_of_range_are_refused_with_the_range() {
    let desk = Desk::with_take();
    let cases = [
        ("--lambda 1.5", "from 0 to 1"),
        ("--lambda nan", "from 0 to 1"),
        ("--reduction -12", "positive number"),
        ("--steady 101", "from 0 to 100"),
        ("--bands 1,2,3", "five percentages"),
        ("--channels 0", "from 1 to 64"),
        ("--channels 3-2", "from 1 to 64"),
        ("--method best", "repeating"),
        ("--jobs 0", "1..=1024"),
    ];
    for (flags, words) in cases {
        assert_says(
            &printed(desk.command(&format!("denoise in.wav -o out.wav {flags}")).output().unwrap(), 2, flags),
            words,
        );
    }
    assert_says(&desk.fails("denoise in.wav -o out.wav --channels 2"), "there is no channel 2");
    assert_says(&desk.fails("denoise in.wav -o out.mp3"), "writes WAV and FLAC");
    assert_eq!(desk.files(""), ["in.wav"]);
}

#[test]
fn output_and_removed_sum_to_the_input_exactly() {
    let desk = Desk::new();
    desk.put("in.wav", Wav::integer(16, RATE, &[noisy(2.0, 1)]).dressed().bytes());
    desk.ok("denoise in.wav -o out.wav --removed noise.wav");
    assert!(sum(&[desk.mono("out.wav"), desk.mono("noise.wav")]) == desk.mono("in.wav"));
    assert!(level_db(&desk.mono("noise.wav")) > level_db(&desk.mono("in.wav")) - 12.0);
    desk.ok("denoise in.wav -o heard.wav --listen removed");
    assert!(desk.get("heard.wav") == desk.get("noise.wav"));
}

#[test]
fn stems_sum_to_the_input_and_carry_its_metadata() {
    let desk = Desk::new();
    let input = Wav::float(32, RATE, &[noisy(2.0, 1)]).dressed();
    desk.put("take.1.wav", input.bytes());
    for mode in ["", "--stream"] {
        desk.ok(&format!("denoise take.1.wav -o out.wav --stems stems --force {mode}"));
        let stems = ["voice", "steady", "repeating", "other"].map(|id| desk.wav(&format!("stems/take.1.{id}.wav")));
        assert!(peak_difference(&sum(&stems.each_ref().map(|stem| stem.channel(0))), &input.channel(0)) < 1e-6);
        assert!(stems[0] == desk.wav("out.wav"));
        desk.ok(&format!("denoise take.1.wav -o solo.wav --solo steady --force {mode}"));
        assert!(stems[1] == desk.wav("solo.wav"));
        assert!(level_db(&stems[1].channel(0)) > level_db(&stems[2].channel(0)));
        assert!(stems.into_iter().all(|stem| stem.silenced() == input.clone().silenced()));
    }
}

#[test]
fn stereo_is_linked_and_more_channels_are_independent() {
    let desk = Desk::new();
    let channels = [noisy(1.0, 1), white_noise(RATE as usize, 2), noisy(1.0, 3)];
    for count in 1..=3 {
        desk.put(format!("{count}.wav"), Wav::float(32, RATE, &channels[..count]).bytes());
    }
    let first_channel = |arguments: &str| {
        desk.ok(&format!("denoise {arguments} -o out.wav --force"));
        desk.mono("out.wav")
    };
    let alone = first_channel("1.wav");
    let linked = first_channel("2.wav");
    assert!(linked != alone);
    assert!(first_channel("2.wav --no-link") == alone);
    assert!(first_channel("3.wav") == alone);
    assert!(first_channel("3.wav --channels 1-2") == alone);
    assert!(first_channel("3.wav --channels 1-2 --link") == linked);
}

#[test]
fn channels_left_out_are_copied_exactly() {
    let desk = Desk::new();
    let input = Wav::integer(32, RATE, &[1, 2, 3, 4].map(|seed| noisy(0.5, seed)));
    desk.put("in.wav", input.bytes());
    desk.ok("denoise in.wav -o out.wav --channels 4,2 --removed noise.wav");
    for (channel, is_chosen) in [false, true, false, true].into_iter().enumerate() {
        assert_eq!(desk.wav("out.wav").words(channel) != input.words(channel), is_chosen);
        assert_eq!(desk.wav("noise.wav").channel(channel).iter().any(|&sample| sample != 0.0), is_chosen);
    }
}

#[test]
fn a_long_file_does_not_depend_on_the_number_of_jobs() {
    let desk = Desk::new();
    desk.put("in.wav", Wav::float(32, RATE, &[noisy(50.0, 1)]).bytes());
    desk.ok("denoise in.wav -o one.wav --jobs 1");
    desk.ok("denoise in.wav -o five.wav --jobs 5");
    assert!(desk.get("one.wav") == desk.get("five.wav"));
}

#[test]
fn help_has_examples_and_completions_know_the_flags() {
    let desk = Desk::new();
    for command in ["", "denoise", "learn", "inspect", "train", "completions"] {
        assert_says(&desk.ok(&format!("{command} --help")), &format!("  quietude {command}"));
    }
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert_says(&desk.ok(&format!("completions {shell}")), "shared-profile");
    }
}

#[test]
fn the_example_recording_is_cleaned() {
    let desk = Desk::new();
    desk.put("in.wav", include_bytes!("../../examples/noisy.wav"));
    assert_says(&desk.ok("denoise in.wav -o out.wav"), "Wrote out.wav: noise at -");
    let lead_in = |name| level_db(&desk.mono(name)[..8000]);
    assert!(lead_in("out.wav") < lead_in("in.wav") - 12.0);
    assert_eq!(desk.ok("denoise in.wav -o out.wav --force --quiet --bypass"), "");
}
