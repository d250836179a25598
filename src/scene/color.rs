//! Colour: a scene's is linear Rec. 709, and files have others.

use glam::{Mat3, Vec2, Vec3};

/// The CIE x and y of red, green, blue and white.
type Chromaticities = [Vec2; 4];

const REC_709: Chromaticities = [
    Vec2::new(0.64, 0.33),
    Vec2::new(0.3, 0.6),
    Vec2::new(0.15, 0.06),
    Vec2::new(0.3127, 0.329),
];

pub fn luminance(color: Vec3) -> f32 {
    color.dot(Vec3::new(0.2126, 0.7152, 0.0722))
}

/// Undoes the sRGB curve.
pub fn linear(encoded: f32) -> f32 {
    match encoded <= 0.04045 {
        true => encoded / 12.92,
        false => ((encoded + 0.055) / 1.055).powf(2.4),
    }
}

/// Applies the sRGB curve.
pub fn encoded(linear: f32) -> f32 {
    match linear <= 0.003_130_8 {
        true => linear * 12.92,
        false => 1.055 * linear.powf(1.0 / 2.4) - 0.055,
    }
}

/// The colour of a black body, with a luminance of 1. That of 6,500 K is white.
pub fn blackbody(kelvin: f32) -> Vec3 {
    let color = planckian(kelvin) / planckian(6500.0);
    color / luminance(color)
}

/// Krystek's fit (1985) for 1,000 to 15,000 K.
fn planckian(kelvin: f32) -> Vec3 {
    let t = kelvin.clamp(1e3, 15e3);
    let quadratic = |a: f32, b: f32, c: f32| a + t * (b + t * c);
    let u = quadratic(0.860_117_7, 1.541_182_5e-4, 1.286_412e-7)
        / quadratic(1.0, 8.424_202e-4, 7.081_452e-7);
    let v = quadratic(0.317_398_73, 4.228_062_4e-5, 4.204_817e-8)
        / quadratic(1.0, -2.897_418_2e-5, 1.614_560_5e-7);
    let xy = Vec2::new(3.0 * u, 2.0 * v) / (2.0 * u - 8.0 * v + 4.0);
    (xyz_to_rec_709() * of_unit_luminance(xy)).max(Vec3::ZERO)
}

/// From CIE XYZ.
pub fn xyz_to_rec_709() -> Mat3 {
    to_xyz(REC_709).inverse()
}

/// From linear RGB with these chromaticities. `neutral` becomes white by the Bradford transform.
/// `None` where the colours are those of Rec. 709 already, or the numbers describe none.
pub fn to_rec_709(from: Chromaticities, neutral: Vec2) -> Option<Mat3> {
    let cones = Mat3::from_cols_array_2d(&[
        [0.8951, -0.7502, 0.0389],
        [0.2664, 1.7135, -0.0685],
        [-0.1614, 0.0367, 1.0296],
    ]);
    let gain = (cones * of_unit_luminance(REC_709[3])) / (cones * of_unit_luminance(neutral));
    let adaptation = cones.inverse() * Mat3::from_diagonal(gain) * cones;
    let matrix = xyz_to_rec_709() * adaptation * to_xyz(from);
    (matrix.is_finite() && !matrix.abs_diff_eq(Mat3::IDENTITY, 1e-3)).then_some(matrix)
}

fn xyz(xy: Vec2) -> Vec3 {
    xy.extend(1.0 - xy.x - xy.y)
}

fn of_unit_luminance(xy: Vec2) -> Vec3 {
    xyz(xy) / xy.y
}

fn to_xyz([red, green, blue, white]: Chromaticities) -> Mat3 {
    let primaries = Mat3::from_cols(xyz(red), xyz(green), xyz(blue));
    primaries * Mat3::from_diagonal(primaries.inverse() * of_unit_luminance(white))
}
