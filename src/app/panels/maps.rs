//! A material's textures and decals.

use super::form::form;
use super::images::Images;
use super::theme::{command_button, icon_button, named};
use crate::app::command::{Command, FileUse};
use crate::app::editor::Editor;
use crate::scene::{InlineMaterial, MaterialId, Texture};
use egui::{Button, Ui, vec2};
use glam::{Affine2, Quat, Vec2};
use lucide_icons::Icon;

/// By their keys in a scene file. Any other shows once it has a texture.
const SLOTS: [(&str, &str); 7] = [
    ("color_map", "Colour"),
    ("roughness_map", "Roughness"),
    ("metallic_map", "Metallic"),
    ("normal_map", "Normal"),
    ("height_map", "Bump"),
    ("opacity_map", "Opacity"),
    ("emission_map", "Emission"),
];

fn textures_mut(material: &mut InlineMaterial, mut change: impl FnMut(&mut Texture)) {
    for (_, field) in material.fields_mut() {
        let mut texture = field.texture().cloned().flatten();
        texture.iter_mut().for_each(&mut change);
        field.set_texture(texture);
    }
}

/// `size` is that of the part. Gives the command to choose a file, if the user asks for one.
pub fn slots(
    ui: &mut Ui,
    material: &mut InlineMaterial,
    id: MaterialId,
    size: f32,
    images: &mut Images,
) -> Option<Command> {
    let mut command = None;
    form(ui, "maps", |form| {
        for (parameter, field) in material.fields_mut() {
            let (key, texture) = (parameter.keys[1], field.texture().cloned().flatten());
            let label = SLOTS.iter().find(|it| it.0 == key).map(|it| it.1);
            let Some(label) = label.or(texture
                .as_ref()
                .map(|_| parameter.control.map_or(key, |it| it.1)))
            else {
                continue;
            };
            form.row(label, |ui| {
                let button = match &texture {
                    Some(it) => Button::image(
                        images
                            .thumbnail(ui.ctx(), it)
                            .fit_to_exact_size(vec2(36.0, 36.0)),
                    ),
                    None => Button::new("Choose…"),
                };
                if named(ui.add(button), &format!("{label} map")).clicked() {
                    command = Some(Command::AskForFile(FileUse::Map(id, key)));
                }
                if texture.is_some()
                    && icon_button(ui, Icon::X, &format!("Remove the {label} map")).clicked()
                {
                    field.set_texture(None);
                }
                false
            });
        }
        let mut tile = Some(material.triplanar).filter(|it| *it > 0.0);
        if let Some(tile) = form.option("Triplanar", &mut tile, size) {
            form.amount("Tile size", tile, 0.1 * size);
        }
        material.triplanar = tile.unwrap_or(0.0);
        let first = material
            .textures()
            .next()
            .map(|it| it.transform.matrix2.x_axis.length());
        if let Some(before) = first.filter(|it| tile.is_none() && *it > 0.0) {
            let mut repeats = before;
            if form.amount("Repeats", &mut repeats, 0.1) && repeats > 0.0 {
                textures_mut(material, |it| {
                    it.transform *= Affine2::from_scale(Vec2::splat(repeats / before))
                });
            }
        }
    });
    command
}

/// `scale` takes the object's lengths to the scene's.
pub fn decals(
    ui: &mut Ui,
    editor: &mut Editor,
    decals: &mut Vec<InlineMaterial>,
    scale: glam::Mat3A,
    images: &mut Images,
) {
    let mut index = 0;
    decals.retain_mut(|decal| {
        let (mut stays, before) = (true, (scale * decal.decal_right).length());
        let (mut width, mut turn, mut moved) = (before, 0.0f32, [0.0f32; 2]);
        index += 1;
        form(ui, &format!("decal {index}"), |form| {
            form.row(&format!("Decal {index}"), |ui| {
                decal.base_color.texture.iter().for_each(|it| {
                    _ = ui.add(
                        images
                            .thumbnail(ui.ctx(), it)
                            .fit_to_exact_size(vec2(36.0, 36.0)),
                    )
                });
                stays = !icon_button(ui, Icon::X, &format!("Remove decal {index}")).clicked();
                false
            });
            form.amount("Width", &mut width, 0.1 * before);
            form.row("Nudge", |ui| {
                let [x, y] = &mut moved;
                for (value, text) in [(x, "across"), (y, "up"), (&mut turn, "turn")] {
                    let handle = ui
                        .add(Button::new(text).sense(egui::Sense::drag()))
                        .on_hover_text("Drag it sideways");
                    *value = 0.01 * handle.drag_delta().x;
                }
                false
            });
            form.slider("Roughness", &mut decal.roughness.factor, 0.0..=1.0);
        });
        if width > 0.0 && (width != before || turn != 0.0 || moved != [0.0; 2]) {
            decal.decal_center += moved[0] * decal.decal_right + moved[1] * decal.decal_up;
            let [right, up] = [decal.decal_right, decal.decal_up].map(|it| scale * it);
            let rotation =
                Quat::from_axis_angle(right.cross(up).normalize_or(glam::Vec3::Z), -turn);
            [decal.decal_right, decal.decal_up] =
                [right, up].map(|it| scale.inverse() * (rotation * it * width / before));
        }
        stays
    });
    command_button(ui, editor, Command::AskForFile(FileUse::Decal), true);
}
