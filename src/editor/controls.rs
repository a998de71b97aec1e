//! The main card: Reduction, Lambda, Method and the meters. Runs on the window's thread, and allocates.

use egui::{Align, Align2, Rect, Ui, Vec2};

use super::dial::Dial;
use super::host::Host;
use super::meters;
use super::scope::Levels;
use super::theme::{self, BODY, BUTTON, GAP};
use super::widgets::{Button, Cut, card, label, paragraph, small, title};
use crate::engine::{Method, Settings};

const KNOB: f32 = 156.0;
const LINE: f32 = 20.0;
const LAMBDA_HEIGHT: f32 = 3.0 * LINE;
const METHOD_HEIGHT: f32 = LINE + 2.0 * (BUTTON + 4.0) + 40.0;

pub fn show(ui: &mut Ui, rect: Rect, host: &Host, settings: &Settings, levels: &Levels) {
    let mut rest = card(ui, rect);
    // A taller window goes first to the knob and the space between the groups, and then to the meters.
    let spare = rest.height() - LINE - KNOB - LAMBDA_HEIGHT - METHOD_HEIGHT - GAP - meters::HEIGHT;
    let knob = (KNOB + spare / 3.0).min(rest.width() - 2.0 * GAP);
    let gap = ((spare + KNOB - knob) / 3.0).min(28.0);
    reduction(ui, rest.cut_top(LINE + knob, gap), host);
    lambda(ui, rest.cut_top(LAMBDA_HEIGHT, gap), host);
    method(ui, rest.cut_top(METHOD_HEIGHT, gap + GAP), host, settings.method);

    if rest.height() < meters::UPRIGHT_HEIGHT {
        rest = rest.cut_bottom(meters::HEIGHT, 0.0);
    }
    ui.painter().hline(rest.x_range(), rest.min.y - GAP, (1.0, theme::CONTROL));
    meters::show(ui, rest, levels);
}

fn reduction(ui: &mut Ui, mut rect: Rect, host: &Host) {
    label(ui, rect.cut_top(LINE, 4.0), Align::Min, title("Reduction"));
    let tip = "The most that is taken off the noise. 0 dB leaves the audio untouched, and Max has no limit.";
    let dial = Dial { host, param: &host.params.reduction, step: 1.0, colour: theme::NOISE, tip };
    dial.knob(ui, Rect::from_center_size(rect.center(), Vec2::splat(rect.height())));
}

fn lambda(ui: &mut Ui, mut rect: Rect, host: &Host) {
    let tip = "How readily a doubtful sound counts as noise. Turn it down if words or breaths suffer.";
    let dial = Dial { host, param: &host.params.lambda, step: 0.05, colour: theme::NOISE, tip };
    let mut heading = rect.cut_top(LINE, 0.0);
    dial.fader(ui, rect.cut_top(LINE, 0.0));
    dial.value(ui, heading.cut_right(60.0, 0.0), BODY, Align2::RIGHT_CENTER);
    label(ui, heading, Align::Min, title("Lambda"));
    label(ui, rect, Align::Min, small("Keep the voice").color(theme::VOICE));
    label(ui, rect, Align::Max, small("Remove more").color(theme::NOISE));
}

fn method(ui: &mut Ui, mut rect: Rect, host: &Host, chosen: Method) {
    label(ui, rect.cut_top(LINE, 4.0), Align::Min, title("Method"));
    for pair in Method::ALL.chunks(2) {
        for (&method, cell) in pair.iter().zip(rect.cut_top(BUTTON, 4.0).columns(2, 4.0)) {
            let button = Button::new(method.name(), purpose(method)).choice(method == chosen, theme::VOICE);
            if button.show(ui, cell) {
                host.set(&host.params.method, method);
            }
        }
    }
    rect.cut_top(2.0, 0.0);
    paragraph(ui, rect, small(purpose(chosen)));
}

fn purpose(method: Method) -> &'static str {
    match method {
        Method::Auto => "For any noise. Finds the speech, and learns the noise from the rest.",
        Method::Repeating => "For alarms, engines and hum. Finds the period and follows the pattern.",
        Method::Combined => "Explains the noise with a blend of dictionaries, adapted to this audio.",
        Method::Matched => "Uses the one dictionary that is most like the noise in the pauses.",
    }
}
