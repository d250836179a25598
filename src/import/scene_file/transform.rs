//! A scene file's transforms: `scale`, `rotation`, `position` and `matrix`.

use super::values::{Size, Vector};
use glam::{Affine3A, DMat3, EulerRot, Vec3};

/// The images of the X, Y and Z axes, and of the origin.
pub type Matrix = [Vector; 4];

/// `position`, `rotation`, `scale` and `matrix`.
pub type Parts = (Option<Vector>, Option<Vector>, Option<Size>, Option<Matrix>);

/// Scales, turns about X, then Y, then Z, moves, and last applies the matrix.
pub fn compose((position, rotation, scale, matrix): Parts) -> Affine3A {
    let [x, y, z] = rotation
        .unwrap_or_default()
        .0
        .as_dvec3()
        .to_array()
        .map(f64::to_radians);
    let scale = DMat3::from_diagonal(scale.map_or(Vec3::ONE, Vec3::from).as_dvec3());
    let axes = (DMat3::from_euler(EulerRot::XYZEx, x, y, z) * scale).as_mat3();
    let placed = Affine3A::from_mat3_translation(axes, position.unwrap_or_default().0);
    matrix.map_or(placed, |m| {
        Affine3A::from_cols_array_2d(&m.map(|column| column.0.to_array())) * placed
    })
}

/// Parts that a person can edit, where they give the transform to rounding; else its matrix.
pub fn decompose(transform: &Affine3A) -> Parts {
    let (scale, turn, _) = transform.as_daffine3().to_scale_rotation_translation();
    let (x, y, z) = turn.normalize().to_euler(EulerRot::XYZEx);
    let degrees = [x, y, z].map(|angle| ((angle.to_degrees() * 1e4).round() / 1e4) as f32 + 0.0);
    let scale = scale
        .to_array()
        .map(|x| format!("{x:.5e}").parse().unwrap_or(f32::NAN));
    let unless = |usual: Vec3, value: Vec3| (value != usual).then_some(value);
    let parts = (
        unless(Vec3::ZERO, transform.translation.into()).map(Vector),
        unless(Vec3::ZERO, degrees.into()).map(Vector),
        unless(Vec3::ONE, scale.into()).map(Size),
        None,
    );
    let (wanted, made) = (transform.matrix3, compose(parts).matrix3);
    let fits = |i| made.col(i).distance(wanted.col(i)) <= 1e-5 * wanted.col(i).length();
    match (0..3).all(fits) {
        true => parts,
        false => (
            None,
            None,
            None,
            Some(transform.to_cols_array_2d().map(|c| Vector(c.into()))),
        ),
    }
}
