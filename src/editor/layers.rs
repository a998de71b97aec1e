//! The layers card: what each layer of the noise is, how loud it is, its fader and its solo. Runs on the window's
//! thread, and allocates.

use egui::{Align, Align2, Rect, Ui};

use super::dial::Dial;
use super::host::Host;
use super::meters::{level_text, readout};
use super::scope::Levels;
use super::theme::{self, BODY, GAP};
use super::widgets::{Button, Cut, body, card, key, label, small, title};
use crate::engine::{Layer, Learnt, Settings};

pub fn show(ui: &mut Ui, rect: Rect, host: &Host, settings: &Settings, learnt: &Learnt, levels: &Levels) {
    let mut rest = card(ui, rect);
    label(ui, rest.cut_top(20.0, 4.0), Align::Min, title("Noise layers"));
    let pitch = (rest.height() + 6.0) / 3.0;
    for (layer, param) in Layer::ALL.into_iter().zip(&host.params.layers) {
        let mut controls = rest.cut_top(pitch, 0.0);
        let mut heading = controls.cut_top(20.0, 2.0);
        controls.set_height(20.0);

        let colour = theme::LAYERS[layer as usize];
        let offered = settings.method.layers().contains(&layer);
        let name = if offered { body(layer.name()) } else { body(layer.name()).color(theme::MUTED) };
        key(ui, &mut heading, if offered { colour } else { theme::CONTROL }, name);
        let soloed = settings.solo == Some(layer);
        let solo_cell = controls.cut_right(44.0, GAP);
        if offered {
            readout(
                ui,
                heading.cut_right(44.0, 4.0),
                Align::Max,
                layer.name(),
                level_text(levels.layers[layer as usize]),
            );
            label(ui, heading, Align::Min, small(describe(layer, learnt)));
            let dial = Dial { host, param, step: 5.0, colour, tip: tip(layer) };
            let value_cell = controls.cut_right(46.0, 4.0);
            dial.fader(ui, controls);
            dial.value(ui, value_cell, BODY, Align2::RIGHT_CENTER);
        } else {
            label(ui, heading, Align::Min, small(format!("Not in the {} method", settings.method.name())));
        }

        // A solo that was left on in another method can still be turned off.
        let name = format!("Solo {}", layer.name());
        let solo = Button::new(&name, "Hear only what is removed from this layer.").text("Solo");
        if (offered || soloed) && solo.toggle(soloed, theme::CAUTION).show(ui, solo_cell) {
            host.set(&host.params.solo, (!soloed).then_some(layer).into());
        }
    }
}

fn tip(layer: Layer) -> &'static str {
    match layer {
        Layer::Steady => "Room tone, hum and hiss: the share of Reduction that they get. 0 % keeps the room.",
        Layer::Repeating => "Clocks, alarms and sirens: the share of Reduction that they get.",
        Layer::Other => "Footsteps, traffic and all else: the share of Reduction that they get.",
    }
}

/// What the layer holds, as far as the learner can name it.
fn describe(layer: Layer, learnt: &Learnt) -> String {
    let noise = &learnt.noise;
    match layer {
        Layer::Steady => noise.hum_hz().map_or("Room tone and hiss".into(), |hz| format!("Hum at {hz:.0} Hz")),
        Layer::Repeating if noise.patterns.is_empty() => "No repeat found".into(),
        Layer::Repeating => {
            let periods: Vec<_> = noise.patterns.iter().map(|pattern| format!("{:.2} s", pattern.period_s())).collect();
            format!("Every {}", periods.join(" and "))
        }
        Layer::Other => {
            learnt.dictionaries.first().map_or("All the rest".into(), |(name, _)| format!("Nearest: {name}"))
        }
    }
}
