//! The contents of one open window, and their layout. Runs on the window's thread, and allocates.

use std::io;
use std::sync::{Arc, Mutex};

use egui::{
    Align, Context, CursorIcon, Id, Key, Modifiers, Rect, Role, Sense, Ui, Vec2, ViewportCommand, WidgetInfo, vec2,
};
use nice_plug::context::gui::GuiContext;

use super::feed::{Feed, Reading, Switch};
use super::host::Host;
use super::portrait::Portrait;
use super::profiles::Profiles;
use super::spectrogram::{self, Spectrogram};
use super::theme::{self, BUTTON, GAP};
use super::widgets::{Cut, card, label, title};
use super::{controls, header, layers, learnt, spectrum};
use crate::engine::Settings;
use crate::plugin::QuietudeParams;
use crate::worker::lock;

/// The editor's contents, apart from any window. While one exists, the engine sends it pictures.
pub struct View {
    host: Host,
    feed: Feed,
    spectrogram: Spectrogram,
    portrait: Portrait,
    profiles: Arc<Mutex<Profiles>>,
}

impl View {
    /// The smallest size that everything fits in, in points.
    pub const SMALLEST: Vec2 = vec2(880.0, 560.0);
    /// The size of a new instance.
    pub const USUAL: Vec2 = vec2(1040.0, 640.0);
    /// The largest size.
    pub const LARGEST: Vec2 = vec2(1920.0, 1200.0);

    /// A view of `params` for `ctx`, which tells `host` of changes. It fails if its thread cannot be started.
    pub fn new(params: Arc<QuietudeParams>, host: GuiContext, ctx: &Context) -> io::Result<Self> {
        theme::install(ctx);
        Ok(Self {
            feed: Feed::start(Arc::clone(&params), ctx.clone())?,
            host: Host::new(params, host),
            spectrogram: Spectrogram::new(ctx),
            portrait: Portrait::default(),
            profiles: Arc::default(),
        })
    }

    /// Carries on the file work of earlier windows.
    pub(super) fn resume(&mut self, profiles: Arc<Mutex<Profiles>>) {
        self.profiles = profiles;
    }

    pub(super) fn switch(&self) -> Switch {
        self.feed.switch()
    }

    /// Draws one frame, in all of `ui`.
    pub fn show(&mut self, ui: &mut Ui) {
        // The space bar is the host's transport, also while a button has the focus.
        if !ui.ctx().text_edit_focused() {
            ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Space));
        }
        let mut reading = self.feed.read();
        self.spectrogram.extend(std::mem::take(&mut reading.columns));
        let (settings, learnt) = (self.host.params.settings(), self.host.params.remote.learnt());

        // A host may ignore the smallest size. Cropping is then better than overlapping.
        let window = Rect::from_min_size(ui.max_rect().min, ui.max_rect().size().max(Self::SMALLEST));
        ui.painter().rect_filled(window, 0, theme::BACKDROP);
        let mut rest = window.shrink(GAP);
        let controls_width = (0.2 * window.width()).clamp(236.0, 300.0).round();
        header::show(ui, rest.cut_top(BUTTON + 2.0, GAP), controls_width, &self.host, &settings);
        controls::show(ui, rest.cut_left(controls_width, GAP), &self.host, &settings, &reading.levels);
        let mut bottom = rest.cut_bottom((0.26 * window.height()).clamp(186.0, 230.0).round(), GAP);
        let plots = self.plots(ui, rest, &settings, &reading);

        let layers_card = bottom.cut_left((0.48 * bottom.width()).round(), GAP);
        layers::show(ui, layers_card, &self.host, &settings, &learnt, &reading.levels);
        let mut profiles = lock(&self.profiles);
        learnt::show(ui, bottom, &self.host, &learnt, &mut self.portrait, &mut profiles);
        profiles.show(ui, plots, &self.host);
        resize_corner(ui, ui.max_rect());

        // A fader that leaves the screen in mid-drag, as when the method is automated, cannot end its own gesture.
        if !ui.input(|input| input.pointer.primary_down()) {
            self.host.release();
        }
    }

    /// Draws the card of the spectrogram and the spectrum, and returns the room that the two take.
    fn plots(&self, ui: &mut Ui, rect: Rect, settings: &Settings, reading: &Reading) -> Rect {
        let mut rest = card(ui, rect);
        rest.cut_left(28.0, 0.0);
        rest.cut_bottom(14.0, 0.0);
        let mut heading = rest.cut_top(20.0, 4.0);
        let plots = rest;

        let bands_width = (0.24 * rest.width()).clamp(176.0, 300.0).round();
        label(ui, heading.cut_right(bands_width, GAP), Align::Min, title("Reduction by band"));
        spectrogram::legend(ui, heading, settings.method.layers());
        let bands = rest.cut_right(bands_width, GAP);
        self.spectrogram.show(ui, rest, settings);
        spectrum::show(ui, bands, &self.host, settings, &reading.spectrum);
        plots
    }
}

impl Drop for View {
    fn drop(&mut self) {
        lock(&self.profiles).window_closed();
    }
}

/// A grip for hosts whose frames have none.
fn resize_corner(ui: &Ui, window: Rect) {
    let corner = Rect::from_min_max(window.max - Vec2::splat(16.0), window.max);
    let response = ui.interact(corner, Id::unique("resize"), Sense::DRAG).on_hover_cursor(CursorIcon::ResizeNwSe);
    response.widget_info(|| WidgetInfo::labeled(Role::Splitter, true, "Resize"));
    for length in [4.0, 8.0] {
        let tip = corner.max - Vec2::splat(2.0);
        ui.painter().line_segment([tip - vec2(length, 0.0), tip - vec2(0.0, length)], (1.0, theme::MUTED));
    }
    if response.drag_started() {
        ui.data_mut(|data| data.insert_temp(response.id, window.size()));
    }
    let start = ui.data(|data| data.get_temp::<Vec2>(response.id));
    if let Some((start, moved)) = start.zip(response.total_drag_delta()) {
        let size = (start + moved).clamp(View::SMALLEST, View::LARGEST).round();
        if size != window.size().round() {
            ui.send_viewport_cmd(ViewportCommand::InnerSize(size));
        }
    }
}
