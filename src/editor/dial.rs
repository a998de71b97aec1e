//! Continuous controls. The knob, the faders and the spectrum's handles all answer the mouse and keyboard alike.
//! Runs on the window's thread, and allocates.

use std::f32::consts::TAU;

use egui::accesskit::{Action, ActionData};
use egui::text::{CCursor, CCursorRange};
use egui::{
    Align2, Color32, CursorIcon, Event, EventFilter, FontId, Id, InputState, Key, Modifiers, MouseWheelUnit, Pos2,
    Rect, Response, Role, Sense, Stroke, TextEdit, Ui, Vec2, WidgetInfo, pos2, vec2,
};
use nice_plug::prelude::{FloatParam, Param};

use super::host::Host;
use super::theme;
use super::widgets::{bar, focus_ring, small};

/// How much less a drag, an arrow key or the wheel does while Shift is held.
const FINE: f32 = 0.1;
/// The radius of a fader's handle.
pub const HANDLE: f32 = 7.0;
const HABITS: &str = "Drag, with Shift for fine steps. Double-click to reset. Click the number to type.";

/// A value being typed.
#[derive(Clone, Default)]
struct Entry {
    text: String,
    /// Whether the control had the focus, and gets it back. The mouse never takes the arrow keys from the host.
    by_keyboard: bool,
}

/// A continuous parameter, and how it is presented.
pub struct Dial<'a> {
    pub host: &'a Host,
    pub param: &'a FloatParam,
    /// What an arrow key or a notch of the wheel adds, in the parameter's unit.
    pub step: f32,
    pub colour: Color32,
    pub tip: &'a str,
}

impl Dial<'_> {
    /// A round knob that fills `rect`, dragged up and down. Its value goes in the middle.
    pub fn knob(&self, ui: &mut Ui, rect: Rect) {
        const SWEEP: f32 = 0.75 * TAU;
        const TRAVEL: f32 = 240.0;
        let response = self.operate(ui, rect, vec2(0.0, -1.0 / TRAVEL));
        let (centre, radius) = (rect.center(), rect.height() / 2.0 - 8.0);
        let at = |fraction: f32| centre + radius * Vec2::angled((fraction - 0.5) * SWEEP - TAU / 4.0);
        let arc = |end: f32| (0..=64).map(|step| at(end * step as f32 / 64.0)).collect();
        let painter = ui.painter();
        painter.circle_filled(centre, radius - 12.0, theme::CARD.lerp_to_gamma(theme::CONTROL, 0.45));
        painter.line(arc(1.0), Stroke::new(6.0, theme::WELL));
        painter.circle_filled(at(1.0), 3.0, theme::WELL);
        painter.circle_filled(at(0.0), 3.0, self.colour);
        if self.fraction() > 0.0 {
            painter.line(arc(self.fraction()), Stroke::new(6.0, self.colour));
        }
        self.paint_handle(ui, at(self.fraction()), &response);
        self.value(ui, Rect::from_center_size(centre, vec2(1.4 * radius, 36.0)), 26.0, Align2::CENTER_CENTER);
    }

    /// A horizontal fader that fills `rect`.
    pub fn fader(&self, ui: &Ui, rect: Rect) {
        let rail = Rect::from_center_size(rect.center(), vec2(rect.width() - 2.0 * HANDLE, 4.0));
        let response = self.operate(ui, rect, vec2(1.0 / rail.width(), 0.0));
        bar(ui, rail, self.fraction(), self.colour);
        self.paint_handle(ui, pos2(rail.min.x + self.fraction() * rail.width(), rail.center().y), &response);
    }

    /// A handle alone, on an unseen horizontal rail from `start`.
    pub fn handle(&self, ui: &Ui, start: Pos2, travel: f32) {
        let centre = start + vec2(self.fraction() * travel, 0.0);
        let response = self.operate(ui, Rect::from_center_size(centre, Vec2::splat(22.0)), vec2(1.0 / travel, 0.0));
        self.paint_handle(ui, centre, &response);
    }

    /// The value with its unit. A click turns it into a text field.
    pub fn value(&self, ui: &mut Ui, rect: Rect, size: f32, align: Align2) {
        let name = format!("{} value", self.param.name());
        let font = FontId::proportional(size);
        if let Some(mut entry) = ui.data_mut(|data| data.remove_temp::<Entry>(self.field_id())) {
            let field = TextEdit::singleline(&mut entry.text).id(self.field_id()).font(font).align(align).margin(1);
            let response = ui.place(rect, field.char_limit(24)).accessible_name(name);
            if response.has_focus() {
                ui.data_mut(|data| data.insert_temp(self.field_id(), entry));
                return;
            }
            if !ui.input(|input| input.key_pressed(Key::Escape)) {
                self.accept(&entry.text);
            }
            if entry.by_keyboard && ui.memory(|memory| memory.focused().is_none()) {
                ui.memory_mut(|memory| memory.request_focus(self.id()));
            }
            return;
        }
        // The control itself takes the focus, and Enter opens the field.
        let response = ui.interact(rect, self.value_id(), Sense::CLICK).on_hover_cursor(CursorIcon::Text);
        response.widget_info(|| WidgetInfo {
            current_text_value: Some(self.param.to_string()),
            ..WidgetInfo::labeled(Role::Button, true, &name)
        });
        ui.painter().text(align.pos_in_rect(&rect), align, self.param.to_string(), font, theme::TEXT);
        if response.clicked() {
            self.start_typing(ui, false);
        }
    }

    fn id(&self) -> Id {
        Id::unique(("dial", self.param.name()))
    }

    fn value_id(&self) -> Id {
        self.id().with("value")
    }

    fn field_id(&self) -> Id {
        self.id().with("field")
    }

    fn fraction(&self) -> f32 {
        self.param.unmodulated_normalized_value()
    }

    fn paint_handle(&self, ui: &Ui, centre: Pos2, response: &Response) {
        if response.hovered() || self.host.holds(self.param) {
            ui.painter().circle_filled(centre, HANDLE + 4.0, self.colour.gamma_multiply(0.3));
        }
        ui.painter().circle(centre, HANDLE - 1.0, theme::TEXT, Stroke::new(1.5, theme::WELL));
    }

    /// Opens the text field with the value selected, so that typing replaces it.
    fn start_typing(&self, ui: &Ui, by_keyboard: bool) {
        let text = self.param.to_string();
        let mut state = TextEdit::load_state(ui.ctx(), self.field_id()).unwrap_or_default();
        state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(0), CCursor::new(text.chars().count()))));
        TextEdit::store_state(ui.ctx(), self.field_id(), state);
        ui.data_mut(|data| data.insert_temp(self.field_id(), Entry { text, by_keyboard }));
        ui.memory_mut(|memory| memory.request_focus(self.field_id()));
    }

    /// Text that is no value, or was not edited, changes nothing.
    fn accept(&self, typed: &str) {
        let value = self.param.string_to_normalized_value(typed).filter(|value| value.is_finite());
        if let Some(value) = value.filter(|_| typed != self.param.to_string()) {
            self.host.set(self.param, self.param.preview_plain(value));
        }
    }

    /// Makes `rect` the control. `per_point` is the normalised change for a point of dragging.
    fn operate(&self, ui: &Ui, rect: Rect, per_point: Vec2) -> Response {
        let response = ui.interact(rect, self.id(), Sense::click_and_drag());
        self.describe(ui, &response);
        self.follow_pointer(ui, &response, per_point);
        if response.has_focus() {
            let arrows = EventFilter { horizontal_arrows: true, vertical_arrows: true, ..EventFilter::default() };
            ui.memory_mut(|memory| memory.set_focus_lock_filter(response.id, arrows));
            if ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Enter)) {
                self.start_typing(ui, true);
            }
        }
        let (focused, hovered) = (response.has_focus(), response.contains_pointer());
        // A step in mid-drag would split the drag's gesture.
        if let Some(value) =
            ui.input(|input| self.requested(input, focused, hovered).filter(|_| !input.pointer.primary_down()))
        {
            self.host.set(self.param, value);
        }
        focus_ring(ui, &response);
        response.on_hover_ui(|ui| {
            ui.label(self.tip);
            ui.label(small(HABITS));
        })
    }

    fn follow_pointer(&self, ui: &Ui, response: &Response, per_point: Vec2) {
        let (origin, pointer, down, modifiers) = ui.input(|input| {
            let pointer = &input.pointer;
            (pointer.press_origin(), pointer.latest_pos(), pointer.primary_down(), input.modifiers)
        });
        // The value's text lies over the knob. It takes clicks, and leaves drags to the knob.
        let on_value = ui.ctx().read_response(self.value_id()).is_some_and(|value| value.is_pointer_button_down_on());
        let held = down && (response.dragged() || (response.is_pointer_button_down_on() && !on_value));
        if let Some(origin) = origin.filter(|_| held && !self.host.holds(self.param)) {
            self.host.grab(self.param, origin);
        }
        if let Some(pointer) = pointer {
            self.host.drag(self.param, pointer, per_point * if modifiers.shift { FINE } else { 1.0 });
        }
        if !held && self.host.holds(self.param) {
            self.host.release();
        }
        if response.double_clicked() || (response.clicked() && (modifiers.alt || modifiers.command)) {
            self.host.set(self.param, self.param.default_plain_value());
        }
    }

    /// The value that arrow keys, the wheel or a screen reader ask for in this frame.
    fn requested(&self, input: &InputState, focused: bool, hovered: bool) -> Option<f32> {
        let scale = |modifiers: &Modifiers| if modifiers.shift { FINE } else { 1.0 };
        let requests = |action| input.num_accesskit_action_requests(self.id(), action) as f32;
        let mut steps = requests(Action::Increment) - requests(Action::Decrement);
        for event in &input.events {
            steps += match event {
                Event::Key { key, pressed: true, modifiers, .. } if focused => match key {
                    Key::ArrowUp | Key::ArrowRight => scale(modifiers),
                    Key::ArrowDown | Key::ArrowLeft => -scale(modifiers),
                    _ => 0.0,
                },
                Event::MouseWheel { unit, delta, modifiers, .. } if hovered => {
                    let notch = if *unit == MouseWheelUnit::Point { 20.0 } else { 1.0 };
                    (delta.x + delta.y) / notch * scale(modifiers)
                }
                _ => 0.0,
            };
        }
        let stated =
            input.accesskit_action_requests(self.id(), Action::SetValue).find_map(|request| match request.data {
                Some(ActionData::NumericValue(value)) if value.is_finite() => Some(value as f32),
                _ => None,
            });
        stated.or((steps != 0.0).then(|| self.param.unmodulated_plain_value() + steps * self.step))
    }

    fn describe(&self, ui: &Ui, response: &Response) {
        response.widget_info(|| WidgetInfo {
            current_text_value: Some(self.param.to_string()),
            ..WidgetInfo::slider(true, self.param.unmodulated_plain_value().into(), self.param.name())
        });
        ui.ctx().accesskit_node_builder(response.id, |node| {
            node.set_min_numeric_value(self.param.preview_plain(0.0).into());
            node.set_max_numeric_value(self.param.preview_plain(1.0).into());
            node.set_numeric_value_step(self.step.into());
            for action in [Action::SetValue, Action::Increment, Action::Decrement] {
                node.add_action(action);
            }
        });
    }
}
