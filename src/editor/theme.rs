//! The editor's colours, type sizes and egui style. Runs on the window's thread, and allocates once, in [`install`].

use egui::{Color32, Context, CornerRadius, FontId, Margin, Stroke, TextStyle, Theme, vec2};

/// Behind the cards.
pub const BACKDROP: Color32 = Color32::from_rgb(16, 18, 22);
/// A group of controls.
pub const CARD: Color32 = Color32::from_rgb(27, 30, 36);
/// Behind pictures, and the empty part of meters.
pub const WELL: Color32 = Color32::from_rgb(9, 11, 15);
/// A control at rest.
pub const CONTROL: Color32 = Color32::from_rgb(44, 49, 58);
/// A control under the pointer.
pub const HOVERED: Color32 = Color32::from_rgb(60, 66, 78);
/// Lines drawn over pictures.
pub const GRID: Color32 = Color32::from_rgba_premultiplied(20, 20, 20, 20);

/// Values and names.
pub const TEXT: Color32 = Color32::from_rgb(236, 239, 244);
/// Titles and explanations.
pub const MUTED: Color32 = Color32::from_rgb(166, 174, 187);

/// What is kept. Blue against warm colours survives the common kinds of colour blindness.
pub const VOICE: Color32 = Color32::from_rgb(84, 178, 255);
/// What is removed, and the controls that remove it.
pub const NOISE: Color32 = Color32::from_rgb(240, 146, 52);
/// What is removed from each layer. They differ in lightness as well as hue.
pub const LAYERS: [Color32; 3] = [NOISE, Color32::from_rgb(246, 232, 120), Color32::from_rgb(222, 78, 70)];
/// A state in which the output is not the cleaned dialogue, or learning is behind.
pub const CAUTION: Color32 = Color32::from_rgb(250, 204, 96);
/// Something failed.
pub const ERROR: Color32 = Color32::from_rgb(255, 128, 120);

/// The size of names and values, in points.
pub const BODY: f32 = 14.0;
/// The size of titles, axes and explanations.
pub const SMALL: f32 = 12.0;
/// The space between cards, and inside their edges.
pub const GAP: f32 = 10.0;
/// The height of a button.
pub const BUTTON: f32 = 26.0;
/// The rounding of controls.
pub const RADIUS: u8 = 4;

/// Styles egui's own menus, tooltips and text fields to match.
pub fn install(ctx: &Context) {
    ctx.set_theme(Theme::Dark);
    // These shortcuts belong to the host.
    ctx.options_mut(|options| {
        options.zoom_with_keyboard = false;
        options.quit_shortcuts.clear();
    });
    ctx.style_mut_of(Theme::Dark, |style| {
        for text_style in [TextStyle::Body, TextStyle::Button, TextStyle::Heading] {
            style.text_styles.insert(text_style, FontId::proportional(BODY));
        }
        style.interaction.selectable_labels = false;
        style.spacing.button_padding = vec2(8.0, 4.0);
        style.spacing.menu_margin = Margin::same(8);
        style.spacing.tooltip_width = 320.0;

        let visuals = &mut style.visuals;
        visuals.window_fill = CARD;
        visuals.panel_fill = CARD;
        visuals.window_stroke = Stroke::new(1.0, HOVERED);
        visuals.extreme_bg_color = WELL;
        visuals.selection.bg_fill = VOICE.gamma_multiply(0.35);
        visuals.selection.stroke = Stroke::new(1.0, TEXT);
        // A blinking cursor would repaint an idle editor.
        visuals.text_cursor.blink = false;
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.fg_stroke.color = TEXT;
        for (state, fill) in [
            (&mut widgets.inactive, CONTROL),
            (&mut widgets.open, CONTROL),
            (&mut widgets.hovered, HOVERED),
            (&mut widgets.active, HOVERED),
        ] {
            (state.bg_fill, state.weak_bg_fill) = (fill, fill);
            state.fg_stroke.color = TEXT;
            state.corner_radius = CornerRadius::same(RADIUS);
        }
    });
}

#[cfg(test)]
mod tests {
    use egui::Rgba;

    use super::*;

    /// A dichromat has two of the three cone types. Colours are told apart when those two are excited in clearly
    /// different ratios, whatever their brightness.
    #[test]
    fn voice_and_noise_differ_for_each_kind_of_dichromat() {
        // Linear sRGB to long, medium and short cones (Hunt-Pointer-Estevez, white at 1, 1, 1).
        let cones = |colour: Color32| {
            let c = Rgba::from(colour);
            [[0.314, 0.640, 0.046], [0.155, 0.758, 0.087], [0.018, 0.109, 0.873]]
                .map(|[r, g, b]| r * c.r() + g * c.g() + b * c.b())
        };
        let (long, medium, short) = (0, 1, 2);
        for (kind, a, b, least) in
            [("protan", short, medium, 3.0), ("deutan", short, long, 3.0), ("tritan", medium, long, 1.15)]
        {
            for layer in LAYERS {
                let (voice, noise) = (cones(VOICE), cones(layer));
                let contrast = (voice[a] / voice[b]) / (noise[a] / noise[b]);
                assert!(contrast > least, "{kind}: {layer:?} is only {contrast} from the voice");
            }
        }
    }
}
