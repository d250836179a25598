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

/// The colour of a black body, by Krystek's fit (1985) of its chromaticity in CIE 1960.
pub fn black_body(kelvin: f32) -> Vec3 {
    let t = f64::from(kelvin.clamp(1000.0, 15000.0));
    let u = (0.860117757 + 1.54118254e-4 * t + 1.28641212e-7 * t * t)
        / (1.0 + 8.42420235e-4 * t + 7.08145163e-7 * t * t);
    let v = (0.317398726 + 4.22806245e-5 * t + 4.20481691e-8 * t * t)
        / (1.0 - 2.89741816e-5 * t + 1.61456053e-7 * t * t);
    let xyz = glam::DVec3::new(1.5 * u / v, 1.0, (2.0 - 0.5 * u - 5.0 * v) / v).as_vec3();
    xyz_to_rec_709() * xyz
}

/// The same within the gamut, with a luminance of 1.
pub fn black_body_tint(kelvin: f32) -> Vec3 {
    let color = black_body(kelvin).max(Vec3::ZERO);
    color / luminance(color)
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
