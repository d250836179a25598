//! The window's colours, type and icons, and the small parts that every panel is made of.

use crate::app::command::Command;
use crate::app::editor::Editor;
use egui::{
    Button, Color32, Context, FontData, FontFamily, FontId, Response, RichText, Role, Stroke,
    TextStyle, Ui, WidgetInfo, vec2,
};
use lucide_icons::Icon;

/// Greys without a tint, so that the picture's own colours are judged rightly.
pub const BAR: Color32 = Color32::from_gray(27);
pub const PANEL: Color32 = Color32::from_gray(37);
const CONTROL: Color32 = Color32::from_gray(58);
pub const TEXT: Color32 = Color32::from_gray(225);
pub const QUIET_TEXT: Color32 = Color32::from_gray(160);
/// That of the selection's outline.
pub const ACCENT: Color32 = Color32::from_rgb(255, 163, 51);
const SELECTED: Color32 = Color32::from_rgb(112, 72, 22);

pub fn apply(context: &Context) {
    let mut fonts = egui::FontDefinitions::default();
    let icons = FontData::from_static(lucide_icons::LUCIDE_FONT_BYTES);
    fonts.font_data.insert("icons".into(), icons.into());
    // The fonts after the first have other pictures at the icons' code points.
    fonts
        .families
        .entry(FontFamily::Proportional)
        .or_default()
        .insert(1, "icons".into());
    context.set_fonts(fonts);
    context.set_theme(egui::Theme::Dark);
    context.global_style_mut(restyle);
}

fn restyle(style: &mut egui::Style) {
    // An animation would cost frames that the picture can use.
    style.animation_time = 0.0;
    style.scroll_animation = egui::style::ScrollAnimation::none();
    style.interaction.selectable_labels = false;
    style
        .text_styles
        .insert(TextStyle::Heading, FontId::proportional(17.0));
    style
        .text_styles
        .insert(TextStyle::Small, FontId::proportional(11.0));
    let spacing = &mut style.spacing;
    (spacing.slider_width, spacing.combo_width, spacing.indent) = (104.0, 140.0, 14.0);
    (
        spacing.item_spacing,
        spacing.button_padding,
        spacing.interact_size.y,
    ) = (vec2(6.0, 4.0), vec2(6.0, 2.0), 20.0);
    let visuals = &mut style.visuals;
    visuals.text_cursor.blink = false;
    visuals.slider_trailing_fill = true;
    (
        visuals.panel_fill,
        visuals.window_fill,
        visuals.extreme_bg_color,
    ) = (PANEL, PANEL, Color32::from_gray(20));
    (visuals.selection.bg_fill, visuals.selection.stroke) =
        (SELECTED, Stroke::new(1.0, Color32::WHITE));
    visuals.weak_text_color = Some(QUIET_TEXT);
    let widgets = &mut visuals.widgets;
    widgets.noninteractive.fg_stroke.color = Color32::from_gray(200);
    widgets.noninteractive.bg_stroke.color = Color32::from_gray(52);
    (
        widgets.inactive.fg_stroke.color,
        widgets.inactive.bg_fill,
        widgets.inactive.weak_bg_fill,
    ) = (TEXT, Color32::from_gray(70), CONTROL);
    for state in [
        &mut widgets.inactive,
        &mut widgets.hovered,
        &mut widgets.active,
        &mut widgets.open,
    ] {
        (state.corner_radius, state.expansion) = (4.into(), 0.0);
    }
}

pub fn labelled(icon: Icon, text: &str) -> String {
    format!("{}  {text}", icon.unicode())
}

/// Gives a control the name that screen readers and tests know it by.
pub fn named(response: Response, name: &str) -> Response {
    response.widget_info(|| WidgetInfo::labeled(Role::Button, response.enabled(), name));
    response
}

/// Its tooltip is its name.
pub fn icon_button(ui: &mut Ui, icon: Icon, name: &str) -> Response {
    let button = Button::new(icon.unicode().to_string()).frame_when_inactive(false);
    named(ui.add(button), name).on_hover_text(name)
}

/// A button for a command of the menus, with its key in the tooltip.
pub fn command_button(ui: &mut Ui, editor: &mut Editor, command: Command, has_text: bool) {
    let Some(action) = command.action() else {
        return;
    };
    let button = match has_text {
        true => Button::new(labelled(action.icon, action.label)),
        false => Button::selectable(
            editor.is_on(&command),
            RichText::new(action.icon.unicode()).size(16.0),
        ),
    };
    let tip = if action.key.is_empty() {
        action.label.into()
    } else {
        format!("{}  ({})", action.label, action.key)
    };
    let response = named(
        ui.add_enabled(editor.can_perform(&command), button),
        action.label,
    );
    if response
        .on_hover_text(&tip)
        .on_disabled_hover_text(&tip)
        .clicked()
    {
        editor.perform(command);
    }
}

pub fn section(ui: &mut Ui, title: &str, is_open: bool, fill: impl FnOnce(&mut Ui)) {
    let header = egui::CollapsingHeader::new(RichText::new(title).color(Color32::WHITE));
    header
        .default_open(is_open)
        .show_background(true)
        .show_unindented(ui, |ui| {
            fill(ui);
            ui.add_space(4.0);
        });
}
