//! A scene file's transforms: `scale`, `rotation`, `position` and `matrix`.

use super::values::{Size, Vector};
use glam::{Affine3A, DAffine3, DMat3, DVec3, EulerRot, Vec3};

/// The images of the X, Y and Z axes, and of the origin.
pub type Matrix = [Vector; 4];

/// `position`, `rotation`, `scale` and `matrix`.
pub type Components = (Option<Vector>, Option<Vector>, Option<Size>, Option<Matrix>);

/// Scales, turns about X, then Y, then Z, moves, and last applies the matrix.
pub fn compose((position, rotation, scale, matrix): Components) -> Affine3A {
    let [x, y, z] = rotation
        .unwrap_or_default()
        .0
        .as_dvec3()
        .to_array()
        .map(f64::to_radians);
    let scale = DMat3::from_diagonal(scale.map_or(Vec3::ONE, Vec3::from).as_dvec3());
    let turn = DMat3::from_euler(EulerRot::XYZEx, x, y, z).to_cols_array();
    // Quarter turns are exact.
    let turn = turn.map(|x| if x.abs() < 1e-14 { 0.0 } else { x });
    let axes = (DMat3::from_cols_array(&turn) * scale).as_mat3();
    let placed = Affine3A::from_mat3_translation(axes, position.unwrap_or_default().0);
    matrix.map_or(placed, |m| {
        Affine3A::from_cols_array_2d(&m.map(|column| column.0.to_array())) * placed
    })
}

/// Parts that a person can edit, where they give the transform to rounding; else its matrix.
pub fn decompose(transform: &Affine3A) -> Components {
    // Any one axis, or all three, may take the blame for a mirror. The least turn reads best.
    let reading = |signs: DVec3| {
        let unmirrored = transform.as_daffine3() * DAffine3::from_scale(signs);
        let (scale, turn, _) = unmirrored.to_scale_rotation_translation();
        (signs * scale, turn)
    };
    let mirrors = [DVec3::X, DVec3::Y, DVec3::Z, DVec3::ONE].map(|axes| 1.0 - 2.0 * axes);
    let readings = mirrors.map(reading).into_iter();
    let (scale, turn) = readings
        .filter(|_| transform.matrix3.determinant() < 0.0)
        .max_by(|a, b| a.1.w.abs().total_cmp(&b.1.w.abs()))
        .unwrap_or(reading(DVec3::ONE));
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
