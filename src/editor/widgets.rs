//! Text, cards and buttons, each placed in a given rectangle. Runs on the window's thread, and allocates.

use egui::{
    Align, Align2, Color32, Direction, FontId, Id, Label, Layout, Popup, Rect, Response, RichText, Role, Sense, Stroke,
    StrokeKind, Ui, UiBuilder, WidgetInfo, pos2, vec2,
};

use super::theme::{self, BODY, GAP, RADIUS, SMALL};

/// Layout by cutting strips off a rectangle, which keeps what is left, less `gap`.
pub trait Cut {
    fn cut_top(&mut self, height: f32, gap: f32) -> Rect;
    fn cut_bottom(&mut self, height: f32, gap: f32) -> Rect;
    fn cut_left(&mut self, width: f32, gap: f32) -> Rect;
    fn cut_right(&mut self, width: f32, gap: f32) -> Rect;
    /// Equal columns, left to right.
    fn columns(self, count: usize, gap: f32) -> impl Iterator<Item = Rect>;
}

impl Cut for Rect {
    fn cut_top(&mut self, height: f32, gap: f32) -> Rect {
        let strip = self.with_max_y(self.min.y + height);
        self.min.y += height + gap;
        strip
    }

    fn cut_bottom(&mut self, height: f32, gap: f32) -> Rect {
        let strip = self.with_min_y(self.max.y - height);
        self.max.y -= height + gap;
        strip
    }

    fn cut_left(&mut self, width: f32, gap: f32) -> Rect {
        let strip = self.with_max_x(self.min.x + width);
        self.min.x += width + gap;
        strip
    }

    fn cut_right(&mut self, width: f32, gap: f32) -> Rect {
        let strip = self.with_min_x(self.max.x - width);
        self.max.x -= width + gap;
        strip
    }

    fn columns(mut self, count: usize, gap: f32) -> impl Iterator<Item = Rect> {
        let width = (self.width() + gap) / count as f32 - gap;
        (0..count).map(move |_| self.cut_left(width, gap))
    }
}

/// Text for names and values.
pub fn body(text: impl Into<String>) -> RichText {
    RichText::new(text).size(BODY).color(theme::TEXT)
}

/// Text for explanations.
pub fn small(text: impl Into<String>) -> RichText {
    RichText::new(text).size(SMALL).color(theme::MUTED)
}

/// Text for the title of a group.
pub fn title(text: &str) -> RichText {
    small(text.to_uppercase()).extra_letter_spacing(1.0)
}

/// One line of text. If it does not fit, it is shortened and a tooltip has the whole.
pub fn label(ui: &mut Ui, rect: Rect, align: Align, text: RichText) -> Response {
    let layout = match align {
        Align::Min => Layout::left_to_right(Align::Center),
        Align::Center => Layout::centered_and_justified(Direction::TopDown),
        Align::Max => Layout::right_to_left(Align::Center),
    };
    ui.new_child(UiBuilder::new().max_rect(rect).layout(layout)).add(Label::new(text).truncate())
}

/// Text that wraps, from the top of `rect`.
pub fn paragraph(ui: &mut Ui, rect: Rect, text: RichText) {
    ui.new_child(UiBuilder::new().max_rect(rect).layout(Layout::top_down(Align::Min))).add(Label::new(text).wrap());
}

/// A dot of `colour` with its name after it. Cuts the room they take off the left of `row`.
pub fn key(ui: &mut Ui, row: &mut Rect, colour: Color32, name: RichText) -> Response {
    ui.painter().circle_filled(row.cut_left(8.0, 6.0).center(), 4.0, colour);
    let response = label(ui, *row, Align::Min, name);
    row.cut_left(response.rect.width(), GAP);
    response
}

/// Paints a card, and returns the room inside it.
pub fn card(ui: &Ui, rect: Rect) -> Rect {
    ui.painter().rect_filled(rect, 2 * RADIUS, theme::CARD);
    rect.shrink2(vec2(GAP + 2.0, GAP))
}

/// A bar, filled to `fraction` from the left, or from the bottom if it is upright.
pub fn bar(ui: &Ui, rect: Rect, fraction: f32, colour: Color32) {
    ui.painter().rect_filled(rect, 2, theme::WELL);
    if fraction > 0.0 {
        let fraction = fraction.min(1.0);
        let filled = if rect.width() > rect.height() {
            rect.split_left_right_at_fraction(fraction).0
        } else {
            rect.split_top_bottom_at_fraction(1.0 - fraction).1
        };
        ui.painter().rect_filled(filled, 2, colour);
    }
}

/// Outlines a control that has the keyboard's focus.
pub fn focus_ring(ui: &Ui, response: &Response) {
    if response.has_focus() {
        let stroke = Stroke::new(1.0, theme::VOICE.gamma_multiply(0.7));
        ui.painter().rect_stroke(response.rect, RADIUS, stroke, StrokeKind::Outside);
    }
}

/// A flat button: an action, a toggle, one of a set, or the opener of a menu.
pub struct Button<'a> {
    /// What screen readers call it. It is unique in the editor.
    name: &'a str,
    text: &'a str,
    tip: &'a str,
    role: Role,
    /// For toggles and choices: whether it is on, and its colour when it is.
    lit: Option<(bool, Color32)>,
    enabled: bool,
}

impl<'a> Button<'a> {
    pub fn new(name: &'a str, tip: &'a str) -> Self {
        Self { name, text: name, tip, role: Role::Button, lit: None, enabled: true }
    }

    /// Shows `text` in place of the name.
    pub fn text(self, text: &'a str) -> Self {
        Self { text, ..self }
    }

    pub fn toggle(self, on: bool, colour: Color32) -> Self {
        Self { lit: Some((on, colour)), ..self }
    }

    /// One of a set, of which one is chosen.
    pub fn choice(self, chosen: bool, colour: Color32) -> Self {
        Self { role: Role::RadioButton, ..self.toggle(chosen, colour) }
    }

    pub fn enabled(self, enabled: bool) -> Self {
        Self { enabled, ..self }
    }

    /// Shows the button, and says whether it was pressed.
    pub fn show(self, ui: &Ui, rect: Rect) -> bool {
        self.place(ui, rect).clicked()
    }

    /// Shows the button, and under it the menu if that is open.
    pub fn menu(self, ui: &Ui, rect: Rect, items: impl FnOnce(&mut Ui)) {
        let response = Self { role: Role::ComboBox, ..self }.place(ui, rect);
        let tip = pos2(rect.max.x - 12.0, rect.center().y + 2.0);
        ui.painter().line(vec![tip + vec2(-4.0, -4.0), tip, tip + vec2(4.0, -4.0)], Stroke::new(1.2, theme::MUTED));
        Popup::menu(&response).accessible_name(format!("{} menu", self.name)).gap(4.0).show(items);
    }

    fn place(self, ui: &Ui, rect: Rect) -> Response {
        let sense = if self.enabled { Sense::click() } else { Sense::hover() };
        let response = ui.interact(rect, Id::unique(("button", self.name)), sense);
        response.widget_info(|| WidgetInfo {
            selected: self.lit.map(|(on, _)| on),
            current_text_value: (self.text != self.name).then(|| self.text.to_owned()),
            ..WidgetInfo::labeled(self.role, self.enabled, self.name)
        });

        let (fill, ink) = match self.lit {
            _ if !self.enabled => (theme::CONTROL.gamma_multiply(0.5), theme::MUTED.gamma_multiply(0.6)),
            Some((true, colour)) => (theme::CARD.lerp_to_gamma(colour, 0.24), theme::TEXT.lerp_to_gamma(colour, 0.4)),
            _ if response.hovered() => (theme::HOVERED, theme::TEXT),
            _ => (theme::CONTROL, theme::TEXT.lerp_to_gamma(theme::MUTED, 0.4)),
        };
        let outline = match self.lit {
            Some((true, colour)) => Stroke::new(1.0, colour),
            _ => Stroke::NONE,
        };
        ui.painter().rect(rect, RADIUS, fill, outline, StrokeKind::Inside);
        let (anchor, align) = match self.role {
            Role::ComboBox => (rect.left_center() + vec2(GAP, 0.0), Align2::LEFT_CENTER),
            _ => (rect.center(), Align2::CENTER_CENTER),
        };
        ui.painter().text(anchor, align, self.text, FontId::proportional(BODY), ink);
        focus_ring(ui, &response);
        response.on_hover_text(self.tip)
    }
}
