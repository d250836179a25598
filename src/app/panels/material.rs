//! The editor of a material. Each control sets a factor, which multiplies the texture if there is one.

use super::form::{Form, form};
use crate::scene::{Alpha, Material, Scalar};
use egui::Ui;

/// Says whether the material was changed.
pub fn editor(ui: &mut Ui, material: &mut Material, scene_radius: f32) -> bool {
    let mut changed = form(ui, "basics", |form| basics(form, material));
    ui.collapsing("Glass and opacity", |ui| {
        changed |= form(ui, "glass", |form| glass(form, material, scene_radius));
    });
    ui.collapsing("Coat, sheen and film", |ui| {
        changed |= form(ui, "layers", |form| layers(form, material));
    });
    changed
}

fn share(form: &mut Form, label: &str, scalar: &mut Scalar) -> bool {
    form.slider(label, &mut scalar.factor, 0.0..=1.0)
}

fn basics(form: &mut Form, m: &mut Material) {
    form.color("Colour", &mut m.base_color.factor);
    share(form, "Metallic", &mut m.metallic);
    let roughness = if m.glossiness {
        "Glossiness"
    } else {
        "Roughness"
    };
    share(form, roughness, &mut m.roughness);
    share(form, "Specular", &mut m.specular);
    form.radiance("Emission", &mut m.emission.factor);
    form.toggle("Both sides", &mut m.double_sided);
}

fn glass(form: &mut Form, m: &mut Material, scene_radius: f32) {
    // Glass without a specular layer would neither bend nor reflect.
    if share(form, "Transmission", &mut m.transmission) && m.specular.factor == 0.0 {
        m.specular.factor = 1.0;
    }
    form.slider("Index", &mut m.ior, 1.0..=3.0);
    form.toggle("Solid", &mut m.solid);
    if m.solid {
        if form.color("Inside", &mut m.attenuation_color) && m.attenuation_distance.is_infinite() {
            m.attenuation_distance = 0.2 * scene_radius;
        }
        let distance = &mut m.attenuation_distance;
        if distance.is_finite() && form.amount("After", distance, 0.01 * scene_radius) {
            *distance = distance.max(1e-6 * scene_radius);
        }
    }
    if share(form, "Opacity", &mut m.opacity) && m.alpha == Alpha::Opaque {
        m.alpha = Alpha::Blend;
    }
    form.toggle("Shadows only", &mut m.shadow_catcher);
}

fn layers(form: &mut Form, m: &mut Material) {
    share(form, "Coat", &mut m.clearcoat);
    share(form, "Coat rough.", &mut m.clearcoat_roughness);
    form.color("Sheen", &mut m.sheen_color.factor);
    share(form, "Sheen rough.", &mut m.sheen_roughness);
    share(form, "Anisotropy", &mut m.anisotropy);
    share(form, "Iridescence", &mut m.iridescence);
    form.slider(
        "Film, nm",
        &mut m.iridescence_thickness.factor,
        0.0..=1200.0,
    );
}
