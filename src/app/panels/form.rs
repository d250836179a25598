//! Rows of a label and a control, which together know whether anything was changed.

use egui::{DragValue, Response, Slider, SliderClamping, Ui, emath::Numeric};
use glam::Vec3;
use std::ops::RangeInclusive;

pub struct Form<'a> {
    ui: &'a mut Ui,
    changed: bool,
}

/// Lays out the rows that `fill` adds. Says whether the user changed one.
pub fn form(ui: &mut Ui, id: &str, fill: impl FnOnce(&mut Form)) -> bool {
    let grid = egui::Grid::new(id).num_columns(2).min_col_width(84.0);
    let rows = grid.show(ui, |ui| {
        let mut form = Form { ui, changed: false };
        fill(&mut form);
        form.changed
    });
    rows.inner
}

impl Form<'_> {
    /// A row whose control says whether it changed.
    pub fn row(&mut self, label: &str, control: impl FnOnce(&mut Ui) -> bool) -> bool {
        self.ui.label(label);
        let changed = self.ui.horizontal(control).inner;
        self.ui.end_row();
        self.changed |= changed;
        changed
    }

    /// A value that starts outside the range stays there until it is edited.
    pub fn slider<T: Numeric>(
        &mut self,
        label: &str,
        value: &mut T,
        range: RangeInclusive<T>,
    ) -> bool {
        let mut edited = *value;
        let slider = Slider::new(&mut edited, range).clamping(SliderClamping::Edits);
        let changed = self.row(label, |ui| {
            ui.add(slider.update_while_editing(false)).changed()
        });
        if changed && !edited.to_f64().is_nan() {
            *value = edited;
        }
        changed
    }

    /// A quantity from zero up, dragged in proportion to itself or, near zero, to `unit`.
    pub fn amount(&mut self, label: &str, value: &mut f32, unit: f32) -> bool {
        self.row(label, |ui| amount(ui, value, unit).changed())
    }

    pub fn toggle(&mut self, label: &str, value: &mut bool) -> bool {
        self.row(label, |ui| ui.checkbox(value, "").changed())
    }

    /// A switch for a value that starts as `usual`. Gives the value while it is on.
    pub fn option<'v>(
        &mut self,
        label: &str,
        value: &'v mut Option<f32>,
        usual: f32,
    ) -> Option<&'v mut f32> {
        let mut is_on = value.is_some();
        if self.toggle(label, &mut is_on) {
            *value = is_on.then_some(usual);
        }
        value.as_mut()
    }

    pub fn choice<T: Copy + PartialEq>(
        &mut self,
        label: &str,
        value: &mut T,
        all: &[(T, &str)],
    ) -> bool {
        let before = *value;
        let current = all.iter().find(|(each, _)| *each == before);
        let list = egui::ComboBox::from_id_salt(label).selected_text(current.map_or("", |c| c.1));
        self.row(label, |ui| {
            ui.set_max_width(ui.spacing().combo_width + 20.0);
            list.truncate().show_ui(ui, |ui| {
                for &(each, name) in all {
                    ui.selectable_value(value, each, name);
                }
            });
            *value != before
        })
    }

    /// The same with all of a few choices in sight.
    pub fn segments<T: Copy + PartialEq>(
        &mut self,
        label: &str,
        value: &mut T,
        all: &[(T, &str)],
    ) -> bool {
        self.row(label, |ui| {
            all.iter().fold(false, |any, &(each, name)| {
                ui.selectable_value(value, each, name).changed() | any
            })
        })
    }

    /// A whole number.
    pub fn count(&mut self, label: &str, value: &mut u32, range: RangeInclusive<u32>) -> bool {
        self.row(label, |ui| {
            ui.add(
                DragValue::new(value)
                    .range(range)
                    .update_while_editing(false),
            )
            .changed()
        })
    }

    /// A linear colour from 0 to 1.
    pub fn color(&mut self, label: &str, color: &mut Vec3) -> bool {
        self.row(label, |ui| swatch(ui, color))
    }

    /// A colour of any brightness, as a tint and a strength.
    pub fn radiance(&mut self, label: &str, radiance: &mut Vec3) -> bool {
        let mut strength = radiance.max_element();
        let mut tint = if strength > 0.0 {
            *radiance / strength
        } else {
            Vec3::ONE
        };
        let changed = self.row(label, |ui| {
            let tinted = swatch(ui, &mut tint);
            // Whoever picks a colour for a dark light wants to see it.
            if tinted && strength == 0.0 {
                strength = 1.0;
            }
            tinted | amount(ui, &mut strength, 1.0).changed()
        });
        if changed {
            // The picker's brightness would compound with the strength on every frame of a drag.
            let peak = tint.max_element();
            *radiance = strength * if peak > 0.0 { tint / peak } else { Vec3::ONE };
        }
        changed
    }

    /// Three finite numbers, each dragged by `speed` a point.
    pub fn vector(&mut self, label: &str, vector: &mut Vec3, speed: f32) -> bool {
        self.row(label, |ui| {
            ui.spacing_mut().item_spacing.x = 3.0;
            let each = vector.as_mut().iter_mut();
            each.fold(false, |any, x| {
                number(ui, x, -LARGEST..=LARGEST, speed).changed() | any
            })
        })
    }
}

/// Products of a few such numbers are still finite.
const LARGEST: f32 = 1e9;

fn number(ui: &mut Ui, value: &mut f32, range: RangeInclusive<f32>, speed: f32) -> Response {
    let before = *value;
    // Three of them share a row.
    let short = |x: f64, _| match x.abs() {
        0.0 => "0".into(),
        1e-3..1e5 => {
            let steps = 10f64.powf((3.0 - x.abs().log10().floor()).clamp(0.0, 4.0));
            ((x * steps).round() / steps).to_string()
        }
        _ => format!("{x:.1e}"),
    };
    let field = DragValue::new(value)
        .speed(speed)
        .range(range)
        .custom_formatter(short);
    let response = ui.add(
        field
            .clamp_existing_to_range(false)
            .update_while_editing(false),
    );
    // "nan" is a number to Rust's parser.
    if value.is_nan() {
        *value = before;
    }
    response
}

fn amount(ui: &mut Ui, value: &mut f32, unit: f32) -> Response {
    let speed = 0.01 * value.max(unit);
    number(ui, value, 0.0..=LARGEST, speed)
}

fn swatch(ui: &mut Ui, color: &mut Vec3) -> bool {
    // The picker rounds what it is given, so it gets a copy.
    let mut picked = color.to_array();
    let changed = ui.color_edit_button_rgb(&mut picked).changed();
    if changed {
        *color = picked.into();
    }
    changed
}
