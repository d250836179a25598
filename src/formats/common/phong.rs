//! Phong's highlight, which MTL and FBX describe, as the nearest physical reflection.

use crate::scene::{Color, InlineMaterial, Texture};

/// GGX with alpha = sqrt(2 / (n + 2)) has the width of Blinn's lobe (Walter et al. 2007).
pub fn roughness(exponent: f32) -> f32 {
    (2.0 / (exponent + 2.0)).powf(0.25)
}

/// A middling highlight is taken for that of ordinary plastic. It must not be black.
pub fn set_highlight(material: &mut InlineMaterial, highlight: Color<Texture>) {
    let shine = highlight.factor.max_element();
    material.specular = (2.0 * shine).into();
    material.specular_color = Color {
        factor: highlight.factor / shine,
        ..highlight
    };
}
