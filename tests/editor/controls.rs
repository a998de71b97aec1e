//! Every control sets its own parameter, and tells the host in a complete gesture.

use egui::{Event, Key, Modifiers, MouseWheelSource, MouseWheelUnit, Role, TouchPhase, Vec2, vec2};
use egui_kittest::kittest::{NodeT, Queryable};
use quietude::editor::View;
use quietude::engine::{Layer, Learn, Listen, Method, PRESETS, Settings};

use crate::rig::Rig;

const DEFAULT: Settings = Settings::DEFAULT;

/// A continuous control: its name, the way to drag it down, a value to type, and the setting that it stands for.
type Dial = (&'static str, Vec2, (&'static str, f32), fn(&mut Settings) -> &mut f32);

const DIALS: [Dial; 10] = [
    ("Reduction", Vec2::DOWN, ("12.5 dB", 12.5), |s| &mut s.reduction_db),
    ("Lambda", Vec2::LEFT, ("0,75", 0.75), |s| &mut s.lambda),
    ("Band 100 Hz", Vec2::LEFT, ("150 %", 150.0), |s| &mut s.band_percent[0]),
    ("Band 350 Hz", Vec2::LEFT, ("200%", 200.0), |s| &mut s.band_percent[1]),
    ("Band 1.2 kHz", Vec2::LEFT, ("0", 0.0), |s| &mut s.band_percent[2]),
    ("Band 4 kHz", Vec2::LEFT, ("900", 200.0), |s| &mut s.band_percent[3]),
    ("Band 12 kHz", Vec2::LEFT, ("35", 35.0), |s| &mut s.band_percent[4]),
    ("Steady", Vec2::LEFT, ("0 %", 0.0), |s| &mut s.layer_percent[0]),
    ("Repeating", Vec2::LEFT, ("40", 40.0), |s| &mut s.layer_percent[1]),
    ("Other", Vec2::LEFT, ("85 %", 85.0), |s| &mut s.layer_percent[2]),
];

fn gesture(name: &str) -> [String; 3] {
    ["begin", "set", "end"].map(|what| format!("{what} {name}"))
}

/// The rig's settings must be the defaults but for one, whose value this returns.
#[track_caller]
fn only_change(rig: &Rig, field: fn(&mut Settings) -> &mut f32) -> f32 {
    let (mut settings, mut default) = (rig.settings(), DEFAULT);
    let value = std::mem::replace(field(&mut settings), *field(&mut default));
    assert_eq!(settings, DEFAULT);
    value
}

#[test]
fn each_dial_drags_in_one_gesture_and_resets_on_a_double_click() {
    let mut rig = Rig::new();
    for (name, down, _, field) in DIALS {
        let default = only_change(&rig, field);
        rig.drag(name, 30.0 * down);
        assert!(only_change(&rig, field) < 0.9 * default, "{name}");
        assert_eq!(rig.studio.gestures(), gesture(name));
        rig.double_click(name);
        assert_eq!(rig.settings(), DEFAULT, "{name}");
        assert!(rig.studio.gestures().ends_with(&gesture(name)));
    }
}

#[test]
fn each_dial_takes_a_typed_value() {
    let mut rig = Rig::new();
    for (name, _, (text, value), field) in DIALS {
        rig.click(&format!("{name} value"));
        rig.type_and(text, Key::Enter);
        assert_eq!(only_change(&rig, field), value, "{name}");
        assert_eq!(rig.studio.gestures(), gesture(name));
        rig.double_click(name);
        rig.studio.gestures();
    }
}

#[test]
fn nonsense_and_escape_change_nothing() {
    let mut rig = Rig::new();
    for (text, key) in [("loud", Key::Enter), ("NaN", Key::Enter), ("6", Key::Escape)] {
        rig.click("Reduction value");
        rig.type_and(text, key);
        assert!(rig.studio.gestures().is_empty(), "{text}");
        assert_eq!(rig.control("Reduction value").value().unwrap(), "24.0 dB");
    }
}

#[test]
fn the_knob_also_drags_from_its_number_and_shift_makes_it_fine() {
    let mut rig = Rig::new();
    rig.drag_from(rig.control("Reduction value").rect().center(), 40.0 * Vec2::UP);
    assert_eq!(rig.settings().reduction_db, 34.0);
    rig.harness.event(Event::ModifiersChanged(Modifiers::SHIFT));
    rig.drag("Reduction", 40.0 * Vec2::UP);
    assert_eq!(rig.settings().reduction_db, 35.0);
}

#[test]
fn the_keyboard_and_the_wheel_step_a_dial() {
    let mut rig = Rig::new();
    rig.control("Reduction").focus();
    rig.settle();
    rig.press(Key::ArrowUp);
    rig.press(Key::ArrowRight);
    rig.harness.key_press_modifiers(Modifiers::SHIFT, Key::ArrowDown);
    rig.settle();
    assert_eq!(rig.settings().reduction_db, 25.9);
    rig.press(Key::Enter);
    rig.type_and("max", Key::Enter);
    assert_eq!(rig.settings().reduction_db, 60.0);
    assert!(rig.control("Reduction").is_focused());

    rig.control("Lambda").hover();
    rig.harness.event(Event::MouseWheel {
        unit: MouseWheelUnit::Line,
        delta: vec2(0.0, 2.0),
        modifiers: Modifiers::NONE,
        phase: TouchPhase::Move,
        source: MouseWheelSource::Unknown,
    });
    rig.settle();
    assert!((rig.settings().lambda - DEFAULT.lambda - 0.1).abs() < 1e-6);
    rig.control("Other").set_value_accesskit(20.0);
    rig.settle();
    assert_eq!(rig.settings().layer_percent[2], 20.0);
}

#[test]
fn tab_reaches_every_control_and_space_stays_the_hosts() {
    let mut rig = Rig::new();
    let mut reached = Vec::new();
    for _ in 0..40 {
        rig.press(Key::Tab);
        let focused = rig.harness.query_all_by(|node| node.is_focused()).next();
        reached.extend(focused.and_then(|node| node.accesskit_node().label()));
    }
    let buttons = ["Preset", "Link", "Removed", "Bypass", "Matched", "Solo Other", "Freeze", "Profile"];
    for name in DIALS.map(|dial| dial.0).into_iter().chain(buttons) {
        assert!(reached.iter().any(|label| label == name), "{name} is not among {reached:?}");
    }
    rig.control("Bypass").focus();
    rig.press(Key::Space);
    assert!(!rig.settings().bypass);
    rig.press(Key::Enter);
    assert!(rig.settings().bypass);
}

#[test]
fn closing_in_mid_drag_ends_the_gesture() {
    let mut rig = Rig::new();
    rig.hold(rig.grip("Reduction"), 20.0 * Vec2::UP);
    rig.close();
    assert_eq!(rig.studio.gestures(), gesture("Reduction"));
}

#[test]
fn each_switch_sets_its_parameter_and_back() {
    let mut rig = Rig::new();
    let solo = |layer| Settings { solo: Some(layer), ..DEFAULT };
    for (on, off, param, expected) in [
        ("Bypass", "Bypass", "Bypass", Settings { bypass: true, ..DEFAULT }),
        ("Link", "Link", "Link", Settings { link: false, ..DEFAULT }),
        ("Freeze", "Freeze", "Learn", Settings { learn: Learn::Freeze, ..DEFAULT }),
        ("Removed", "Output", "Listen", Settings { listen: Listen::Removed, ..DEFAULT }),
        ("Solo Steady", "Solo Steady", "Solo", solo(Layer::Steady)),
        ("Solo Repeating", "Solo Repeating", "Solo", solo(Layer::Repeating)),
        ("Solo Other", "Output", "Solo", solo(Layer::Other)),
    ] {
        rig.click(on);
        assert_eq!(rig.settings(), expected);
        assert_eq!(rig.studio.gestures(), gesture(param));
        assert_eq!(rig.shows("ou hear"), !matches!(on, "Link" | "Freeze"), "the warning after {on}");
        rig.click(off);
        assert_eq!(rig.settings(), DEFAULT);
        rig.studio.gestures();
    }
}

#[test]
fn each_method_is_chosen_and_offers_its_own_layers() {
    let mut rig = Rig::new();
    for method in Method::ALL.into_iter().rev() {
        rig.choose(method);
        assert_eq!(rig.settings(), Settings { method, ..DEFAULT });
        assert_eq!(rig.studio.gestures(), gesture("Method"));
        for layer in Layer::ALL {
            let fader = rig.harness.query_by_role_and_label(Role::Slider, layer.name());
            assert_eq!(fader.is_some(), method.layers().contains(&layer), "{method:?}, {layer:?}");
        }
    }
}

#[test]
fn presets_set_the_amounts_and_leave_the_switches() {
    let mut rig = Rig::new();
    rig.click("Link");
    rig.choose(Method::Matched);
    assert_eq!(rig.control("Preset").value().unwrap(), "Custom");
    for (name, settings) in
        PRESETS.map(|preset| (preset.name, preset.settings)).into_iter().chain([("Default", DEFAULT)])
    {
        rig.click("Preset");
        rig.click(name);
        assert_eq!(rig.settings(), Settings { link: false, ..settings });
        assert_eq!(rig.control("Preset").value().unwrap(), name);
    }
}

#[test]
fn a_dial_explains_itself() {
    let mut rig = Rig::new();
    rig.control("Lambda").hover();
    rig.wait_to_see("Double-click to reset");
}

#[test]
fn the_corner_resizes_within_the_limits() {
    let mut rig = Rig::new();
    let corner = rig.place_of("Resize").max;
    assert_eq!(corner, View::USUAL.to_pos2());
    rig.drag("Resize", vec2(-900.0, -500.0));
    assert_eq!(rig.harness.ctx.content_rect().size(), View::SMALLEST);
}

#[test]
fn no_control_overlaps_another_or_leaves_the_window() {
    for size in [View::SMALLEST, View::LARGEST] {
        let rig = Rig::sized(size);
        let is_control = |role| matches!(role, Role::Button | Role::RadioButton | Role::ComboBox | Role::Slider);
        let controls: Vec<_> = rig
            .harness
            .query_all_by(|node| is_control(node.role()) && node.label().as_deref() != Some("Reduction value"))
            .map(|node| (node.accesskit_node().label(), node.rect()))
            .collect();
        assert!(controls.len() > 30);
        for (index, (name, rect)) in controls.iter().enumerate() {
            assert!(rig.harness.ctx.content_rect().contains_rect(*rect) && rect.size().min_elem() >= 18.0, "{name:?}");
            for (other, other_rect) in &controls[..index] {
                assert!(!rect.shrink(0.1).intersects(*other_rect), "{name:?} and {other:?} at {size:?}");
            }
        }
    }
}
