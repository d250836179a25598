//! The editor of a material, with the controls that the table in `scene/material.rs` gives.
//! Each sets a factor, which multiplies the texture if there is one.

use super::form::{Form, form};
use super::images::Images;
use super::maps;
use super::theme::section;
use crate::app::editor::{Editor, join_decals, split_decals};
use crate::scene::parameter::{Group, Range, Value};
use crate::scene::{Alpha, Bsdf, InlineMaterial, Material};
use egui::Ui;
use glam::Vec3;

const KINDS: &[(Bsdf, &str)] = &[
    (Bsdf::Principled, "Principled"),
    (Bsdf::Conductor, "Conductor"),
    (Bsdf::Dielectric, "Dielectric"),
    (Bsdf::CoatedDiffuse, "Coated diffuse"),
    (Bsdf::Hair, "Hair"),
    (Bsdf::Null, "No surface"),
];

/// That of the active instance.
pub fn show(ui: &mut Ui, editor: &mut Editor, images: &mut Images) {
    let scene = editor.document.history.scene().clone();
    let Some(instance) = editor.selection.active.and_then(|id| scene.get(id).ok()) else {
        ui.weak("Click a part to edit its material, or drag one from the Library onto it.");
        return;
    };
    let id = instance.material;
    choose(ui, editor, &scene, id);
    let before = scene.inline(id);
    let (mut edited, size) = (before.clone(), scene.extent_of(instance).radius());
    let mut decals = split_decals(&mut edited);
    controls(ui, &mut edited, editor.document.radius);
    section(ui, "Textures", false, |ui| {
        maps::slots(ui, &mut edited, id, size, images)
            .into_iter()
            .for_each(|it| editor.perform(it))
    });
    section(ui, "Decals", !decals.is_empty(), |ui| {
        maps::decals(ui, editor, &mut decals, instance.transform.matrix3, images)
    });
    join_decals(&mut edited, decals);
    if edited != before {
        editor.edit(|scene| scene.set_inline(id, &edited));
    }
}

/// Gives the selection another of the scene's materials, or a copy of its own.
fn choose(
    ui: &mut Ui,
    editor: &mut Editor,
    scene: &crate::scene::Scene,
    id: crate::scene::MaterialId,
) {
    let materials = scene.materials();
    let mut chosen = materials.position(id).unwrap_or_default();
    let users = scene
        .instances()
        .iter()
        .filter(|it| it.material == id)
        .count();
    ui.horizontal(|ui| {
        let list = egui::ComboBox::from_id_salt("material")
            .width(180.0)
            .truncate();
        ui.scope(|ui| {
            ui.set_max_width(180.0);
            list.show_index(ui, &mut chosen, materials.len(), |i| {
                materials[i].name.clone()
            });
        });
        let own = ui.add_enabled(users > 1, egui::Button::new("Own copy"));
        if own
            .on_hover_text(format!("{users} objects share this material"))
            .clicked()
        {
            editor.separate_material();
        }
    });
    if materials.ids()[chosen] != id {
        let ids: Vec<_> = editor.selection.ids().collect();
        editor.edit(|scene| {
            ids.iter()
                .try_for_each(|id| scene.edit(*id, |it| it.material = materials.ids()[chosen]))
        });
    }
}

fn controls(ui: &mut Ui, m: &mut InlineMaterial, scene_radius: f32) {
    let before = m.clone();
    let mut show = |ui: &mut Ui, id, groups: &[Group]| {
        form(ui, id, |form| {
            groups
                .iter()
                .for_each(|group| rows(form, m, *group, scene_radius))
        });
    };
    show(
        ui,
        "basics",
        if before.shadow_catcher {
            &[Group::Catcher]
        } else {
            &[Group::Base]
        },
    );
    section(ui, "Glass and opacity", false, |ui| {
        show(
            ui,
            "glass",
            &[Group::Transmission, Group::Inside, Group::Visibility],
        );
    });
    section(ui, "Coat, sheen and film", false, |ui| {
        show(ui, "layers", &[Group::Layers]);
    });
    if before.bsdf == Bsdf::Principled {
        section(ui, "Matte surface", false, |ui| {
            show(ui, "diffuse", &[Group::Diffuse]);
        });
        section(ui, "Under the surface", false, |ui| {
            show(ui, "subsurface", &[Group::Subsurface]);
        });
    }
    if before.bsdf == Bsdf::Null || before.transmits() || before.has_volume() {
        section(ui, "Fog or smoke inside", false, |ui| {
            show(ui, "medium", &[Group::Medium]);
        });
    }
    section(ui, "Second material", false, |ui| {
        second(ui, m, scene_radius)
    });

    // Each of these edits would show nothing without another.
    if m.transmission != before.transmission && m.specular.factor == 0.0 {
        m.specular.factor = 1.0;
    }
    if m.attenuation_color != before.attenuation_color && m.attenuation_distance.is_infinite() {
        m.attenuation_distance = 0.2 * scene_radius;
    }
    if m.bsdf != before.bsdf && m.bsdf == Bsdf::Dielectric {
        m.solid = true;
    }
    if m.bsdf != before.bsdf && m.bsdf == Bsdf::Null && m.density == Vec3::ZERO {
        m.density = Vec3::splat(4.0 / scene_radius);
    }
    if m.bsdf != before.bsdf && m.bsdf == Bsdf::Hair && m.roughness.factor == 1.0 {
        m.roughness.factor = 0.3;
    }
    let is_usual = m.subsurface_radius == Material::<()>::default().subsurface_radius;
    if m.subsurface.factor > 0.0 && before.subsurface.factor == 0.0 && is_usual {
        m.subsurface_radius = Vec3::splat(0.01 * scene_radius);
    }
    if m.opacity != before.opacity && m.alpha == Alpha::Opaque {
        m.alpha = Alpha::Blend;
    }
}

fn second(ui: &mut Ui, m: &mut InlineMaterial, scene_radius: f32) {
    form(ui, "blend", |form| {
        let mut is_on = m.second.is_some();
        if form.toggle("Blend", &mut is_on) {
            m.second = is_on.then(Box::default);
        }
        if is_on {
            rows(form, m, Group::Blend, scene_radius);
        }
    });
    if let Some(second) = &mut m.second {
        controls(ui, second, scene_radius);
    }
}

fn rows<T>(form: &mut Form, material: &mut Material<T>, group: Group, scene_radius: f32) {
    let (is_shown, is_glossiness) = (
        group != Group::Inside || material.solid,
        material.glossiness,
    );
    let bsdf = material.bsdf;
    for (parameter, field) in material.fields_mut().filter(|(it, _)| it.counts_for(bsdf)) {
        let label = match parameter.control.filter(|it| is_shown && it.0 == group) {
            Some((_, "Roughness")) if is_glossiness => "Glossiness",
            Some((_, label)) => label,
            None => continue,
        };
        let (mut value, [least, most]) = (field.value(), parameter.slider);
        match (&mut value, parameter.range) {
            (Value::Float(x), Range::Distance) => {
                if x.is_finite() && form.amount(label, x, 0.01 * scene_radius) {
                    *x = x.max(1e-6 * scene_radius);
                }
            }
            (Value::Float(x), _) => _ = form.slider(label, x, least..=most),
            (Value::Rgb(rgb), Range::Unit) => _ = form.color(label, rgb),
            (Value::Rgb(rgb), _) => _ = form.radiance(label, rgb),
            (Value::Bool(is_on), _) => _ = form.toggle(label, is_on),
            (Value::Bsdf(bsdf), _) => _ = form.choice(label, bsdf, KINDS),
            (Value::Alpha(_), _) => {}
        }
        field.set_value(value);
    }
}

/// The medium that fills all space.
pub fn fog(ui: &mut Ui, editor: &mut Editor) {
    let (scene, radius) = (editor.document.scene(), editor.document.radius);
    let (id, mut fog) = (scene.fog(), scene.fog().map(|it| scene[it].clone()));
    let changed = form(ui, "fog", |form| {
        let mut is_on = fog.is_some();
        if form.toggle("Fog", &mut is_on) {
            fog = is_on.then(|| Material {
                name: "fog".into(),
                ..Material::volume(0.1 / radius, Vec3::splat(0.9))
            });
        }
        fog.iter_mut()
            .for_each(|it| rows(form, it, Group::Medium, radius));
    });
    if changed {
        editor.edit(|scene| match (id, fog) {
            (Some(id), Some(fog)) => scene.set(id, fog),
            (_, fog) => fog
                .map(|it| scene.add(it))
                .transpose()
                .and_then(|it| scene.set_fog(it)),
        });
    }
    if id.is_some() {
        ui.weak("The sky and suns do not shine through it.");
    }
}
