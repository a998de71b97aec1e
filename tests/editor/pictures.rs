//! What the editor says about real audio, and what it costs when there is none.

use std::time::Duration;

use quietude::engine::Method;
use quietude_test_support::{hum, level_db, mix, pink_noise};

use crate::rig::{Rig, wait_for};
use crate::studio::{RATE, scene};

const SECOND: usize = RATE as usize;

fn meter(rig: &Rig, name: &str) -> Option<f32> {
    rig.control(&format!("{name} meter")).value()?.replace('−', "-").strip_suffix(" dB")?.parse().ok()
}

/// Whether the editor asks to be drawn again within several of its feed's periods.
fn repaints(rig: &mut Rig) -> bool {
    rig.settle();
    std::thread::sleep(Duration::from_millis(200));
    rig.harness.ctx.has_requested_repaint()
}

#[test]
fn the_state_is_named_as_it_changes() {
    let (mut rig, scene) = (Rig::new(), scene());
    assert!(rig.shows("Listening") && rig.shows("Play some dialogue"));
    rig.play(&scene[..3 * SECOND]);
    rig.wait_to_see("Adapting");
    assert!(!rig.shows("Play some dialogue"));
    rig.click("Freeze");
    assert!(rig.shows("Frozen"));
    rig.click("Keep");
    rig.studio.engine.reset();
    rig.play(&scene[..SECOND]);
    assert!(rig.texts().contains(&"Kept".into()), "{:?}", rig.texts());
}

#[test]
fn a_hum_is_named_by_its_frequency() {
    let mut rig = Rig::new();
    rig.play(&mix(&hum(RATE, 4 * SECOND, 120.0), &pink_noise(RATE, 4 * SECOND, 4), 15.0));
    assert!(rig.shows("Hum at 120 Hz"), "{:?}", rig.texts());
}

#[test]
fn a_pattern_has_its_period_and_confidence() {
    let mut rig = Rig::new();
    rig.play(&scene());
    for text in ["Every 0.80 s, ", "% sure", "Nearest: "] {
        assert!(rig.shows(text), "{text}: {:?}", rig.texts());
    }
}

#[test]
fn dictionaries_are_shown_by_name() {
    for (method, prefix) in [(Method::Combined, ""), (Method::Matched, "Best match: ")] {
        let mut rig = Rig::new();
        rig.choose(method);
        rig.play(&scene()[..6 * SECOND]);
        let (name, _) = &rig.studio.params.remote.learnt().dictionaries[0];
        assert!(rig.texts().contains(&format!("{prefix}{name}")), "{name}: {:?}", rig.texts());
    }
}

#[test]
fn the_meters_read_true_levels() {
    let mut rig = Rig::new();
    let noise = pink_noise(RATE, 4 * SECOND, 2);
    rig.play(&noise);
    wait_for("the meters to rise", || {
        rig.play(&noise[..SECOND]);
        meter(&rig, "Input").is_some_and(|level| (level - level_db(&noise)).abs() < 1.5)
    });
    let [input, output, cut, steady] =
        ["Input", "Output", "Reduction", "Steady"].map(|name| meter(&rig, name).unwrap());
    assert!((cut - rig.settings().reduction_db).abs() <= 2.0, "{cut}");
    assert!((input - output - cut).abs() <= 1.5, "{input} - {output} is not {cut}");
    assert!((input - 5.0..=input).contains(&steady), "{steady} of {input}");
}

#[test]
fn an_idle_editor_does_not_repaint() {
    let mut rig = Rig::new();
    assert!(!repaints(&mut rig));
    rig.studio.play(&scene()[..SECOND]);
    wait_for("audio to cause a repaint", || rig.harness.ctx.has_requested_repaint());

    // Some hosts stop calling when they stop, and others send silence.
    wait_for("rest after the last block", || !repaints(&mut rig) && meter(&rig, "Input").is_none());
    rig.play(&[0.0; 3 * SECOND]);
    wait_for("rest in silence", || !repaints(&mut rig));
    for _ in 0..4 {
        rig.studio.play(&[0.0; SECOND / 2]);
        std::thread::sleep(Duration::from_millis(50));
    }
    assert!(!rig.harness.ctx.has_requested_repaint());
}

#[test]
fn automation_repaints_an_idle_editor() {
    let mut rig = Rig::new();
    assert!(!repaints(&mut rig));
    rig.studio.host().param_setter().set_parameter(&rig.studio.params.lambda, 0.9);
    wait_for("a repaint", || rig.harness.ctx.has_requested_repaint());
}

#[test]
fn a_closed_editor_gets_no_frames() {
    let mut rig = Rig::new();
    rig.close();
    rig.studio.play(&scene()[..SECOND]);
    rig.studio.params.remote.drain(|_| panic!("the engine still makes frames"));
}
