//! The top bar: presets, Link, Listen and Bypass. Runs on the window's thread, and allocates.

use egui::{Align, Rect, Ui};
use nice_plug::prelude::FloatParam;

use super::host::Host;
use super::theme::{self, GAP};
use super::widgets::{Button, Cut, body, label, small};
use crate::engine::{Listen, PRESETS, Preset, Settings};
use crate::plugin::Solo;

const DEFAULT: Preset =
    Preset { id: "default", name: "Default", purpose: "The settings of a new instance.", settings: Settings::DEFAULT };

/// Draws the bar. The name takes `name_width`, so that the presets line up with the pictures below.
pub fn show(ui: &mut Ui, mut row: Rect, name_width: f32, host: &Host, settings: &Settings) {
    let name = row.cut_left(name_width, GAP).shrink2(egui::vec2(GAP + 2.0, 0.0));
    label(ui, name, Align::Min, body("Quietude").size(22.0).extra_letter_spacing(1.0));
    presets(ui, row.cut_left(180.0, GAP), host, settings);

    let params = &host.params;
    let bypass_cell = row.cut_right(76.0, 2.0 * GAP);
    let listen_cells = row.cut_right(160.0, 6.0);
    label(ui, row.cut_right(36.0, 2.0 * GAP), Align::Max, small("Listen"));

    let tip = "Treats all channels alike, which keeps a stereo image still. Turn it off for unrelated microphones.";
    if Button::new("Link", tip).toggle(settings.link, theme::VOICE).show(ui, row.cut_right(56.0, 0.0)) {
        host.set(&params.link, !settings.link);
    }
    let sides = [
        (Listen::Output, "Output", "Hear the cleaned dialogue.", theme::VOICE),
        (Listen::Removed, "Removed", "Hear only what is taken out. There should be no words in it.", theme::CAUTION),
    ];
    for ((listen, name, tip, colour), cell) in sides.into_iter().zip(listen_cells.columns(2, 2.0)) {
        if Button::new(name, tip).choice(settings.listen == listen && settings.solo.is_none(), colour).show(ui, cell) {
            host.set(&params.listen, listen);
            // A solo would override the choice just made.
            if settings.solo.is_some() {
                host.set(&params.solo, Solo::from(None));
            }
        }
    }
    let bypass = Button::new("Bypass", "Hear the input, in sync.").toggle(settings.bypass, theme::CAUTION);
    if bypass.show(ui, bypass_cell) {
        host.set(&params.bypass, !settings.bypass);
    }
}

fn presets(ui: &Ui, rect: Rect, host: &Host, settings: &Settings) {
    let all = || [&DEFAULT].into_iter().chain(&PRESETS);
    let is_set = |(param, value): (&FloatParam, f32)| (param.value() - value).abs() < 1e-3;
    let current = all().find(|preset| preset.settings.method == settings.method && amounts(host, preset).all(is_set));
    let button = Button::new("Preset", "Starting points for common jobs.");
    button.text(current.map_or("Custom", |preset| preset.name)).menu(ui, rect, |ui| {
        ui.set_min_width(rect.width() - 16.0);
        for preset in all() {
            if ui.selectable_label(current == Some(preset), preset.name).on_hover_text(preset.purpose).clicked() {
                if preset.settings.method != settings.method {
                    host.set(&host.params.method, preset.settings.method);
                }
                for (param, value) in amounts(host, preset).filter(|&amount| !is_set(amount)) {
                    host.set(param, value);
                }
            }
        }
    });
}

/// Each continuous parameter, with the value that `preset` gives it.
fn amounts<'a>(host: &'a Host, preset: &Preset) -> impl Iterator<Item = (&'a FloatParam, f32)> {
    let (params, settings) = (&host.params, preset.settings);
    [(&params.lambda, settings.lambda), (&params.reduction, settings.reduction_db)]
        .into_iter()
        .chain(params.bands.iter().zip(settings.band_percent))
        .chain(params.layers.iter().zip(settings.layer_percent))
}
