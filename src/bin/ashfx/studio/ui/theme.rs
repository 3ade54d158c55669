//! The studio's colors and spacing.

use ashfx::scene::schema::Color;
use egui::{Color32, Context, CornerRadius, FontId, Frame, Margin, Stroke, TextStyle, Theme, vec2};

pub const ACCENT: Color32 = Color32::from_rgb(226, 48, 122);
pub const ERROR: Color32 = Color32::from_rgb(150, 32, 44);
/// Behind graphs, previews and text fields.
pub const WELL: Color32 = Color32::from_rgb(13, 14, 19);
pub const CARD: Color32 = Color32::from_rgb(31, 33, 43);
/// What the window is cleared to, and so the color of its bars.
pub const BACKDROP: Color32 = Color32::from_rgb(21, 23, 30);
const CONTROL: Color32 = Color32::from_rgb(49, 52, 67);
const TEXT: Color32 = Color32::from_rgb(214, 217, 228);

pub fn apply(context: &Context) {
    context.set_theme(Theme::Dark);
    context.global_style_mut(|style| {
        for (text, size) in
            [(TextStyle::Small, 11.5), (TextStyle::Body, 13.5), (TextStyle::Button, 13.5)]
        {
            style.text_styles.insert(text, FontId::proportional(size));
        }
        style.interaction.selectable_labels = false;
        style.spacing.item_spacing = vec2(6.0, 5.0);
        style.spacing.button_padding = vec2(8.0, 3.0);
        style.spacing.interact_size.y = 20.0;
        style.spacing.slider_rail_height = 4.0;
        style.spacing.combo_height = 400.0;

        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) =
            (BACKDROP, CARD, WELL);
        visuals.selection.bg_fill = ACCENT;
        visuals.selection.stroke = Stroke::new(1.0, Color32::WHITE);
        visuals.slider_trailing_fill = true;
        visuals.handle_shape = egui::style::HandleShape::Rect { aspect_ratio: 0.45 };
        visuals.window_corner_radius = CornerRadius::same(10);
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.fg_stroke.color = TEXT;
        widgets.noninteractive.bg_stroke.color = CONTROL;
        let lighter = Color32::from_rgb(70, 74, 94);
        for (look, fill, text) in [
            (&mut widgets.inactive, CONTROL, TEXT),
            (&mut widgets.open, lighter, Color32::WHITE),
            (&mut widgets.hovered, lighter, Color32::WHITE),
            (&mut widgets.active, lighter, Color32::WHITE),
        ] {
            (look.bg_fill, look.weak_bg_fill, look.fg_stroke.color) = (fill, fill, text);
            look.corner_radius = CornerRadius::same(4);
        }
        // An empty checkbox has nothing else to show it.
        widgets.inactive.bg_fill = lighter;
    });
}

pub fn bar() -> Frame {
    Frame::new().inner_margin(Margin::symmetric(10, 8))
}

pub fn section() -> Frame {
    Frame::new().fill(CARD).corner_radius(6).inner_margin(Margin::symmetric(8, 5))
}

pub fn color(Color([red, green, blue]): Color) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

/// A word of a scene file or of the code, as a label.
pub fn capitalized(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
