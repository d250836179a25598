//! The colours of an OBJ's or a PLY's vertices.

use crate::scene::color::linear;
use glam::Vec4;
use rayon::prelude::*;

/// Makes them linear. They are sRGB, and count to 1 or to 255.
pub fn vertex_colors(colors: &mut [Vec4]) {
    let is_bytes = colors
        .iter()
        .any(|color| color.is_finite() && color.max_element() > 2.0);
    let white = if is_bytes { 255.0 } else { 1.0 };
    let decode = |color: &mut Vec4| *color = (color.truncate() / white).map(linear).extend(1.0);
    colors.par_iter_mut().for_each(decode);
}
