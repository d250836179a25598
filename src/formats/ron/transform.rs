//! A scene file's transforms: `scale`, `rotation`, `position` and `matrix`.

use super::values::{Position, Size, Vector};
use glam::{DAffine3, DMat3, DVec3, EulerRot, Vec3};

/// The images of the X, Y and Z axes, and of the origin.
pub type Matrix = [Position; 4];

/// `position`, `rotation`, `scale` and `matrix`.
pub type Components = (
    Option<Position>,
    Option<Vector>,
    Option<Size>,
    Option<Matrix>,
);

/// Scales, turns about X, then Y, then Z, moves, and last applies the matrix.
pub fn compose((position, rotation, scale, matrix): Components) -> DAffine3 {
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
    let axes = DMat3::from_cols_array(&turn) * scale;
    let placed = DAffine3::from_mat3_translation(axes, position.unwrap_or_default().0);
    matrix.map_or(placed, |m| {
        DAffine3::from_cols_array_2d(&m.map(|column| column.0.to_array())) * placed
    })
}

/// Parts that a person can edit, where they give the transform to rounding; else its matrix.
/// For what lies far from the origin, `pivot` is a point of it that this rounding must not move.
pub fn decompose(transform: &DAffine3, pivot: Option<DVec3>) -> Components {
    let position = |linear: Components| {
        let Some(pivot) = pivot else {
            return Position::of(transform.translation.as_vec3(), DVec3::ZERO);
        };
        let exact = transform.transform_point3(pivot) - compose(linear).transform_point3(pivot);
        Position(exact.map(|x| format!("{x:.13e}").parse().unwrap_or(x)))
    };
    // Any one axis, or all three, may take the blame for a mirror. The least turn reads best.
    let reading = |signs: DVec3| {
        let unmirrored = *transform * DAffine3::from_scale(signs);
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
        None,
        unless(Vec3::ZERO, degrees.into()).map(Vector),
        unless(Vec3::ONE, scale.into()).map(Size),
        None,
    );
    let (wanted, made) = (transform.matrix3, compose(parts).matrix3);
    let fits = |i| made.col(i).distance(wanted.col(i)) <= 1e-5 * wanted.col(i).length();
    if (0..3).all(fits) {
        let position = Some(position(parts)).filter(|it| it.0 != DVec3::ZERO);
        return (position, parts.1, parts.2, None);
    }
    let [x, y, z] = [0, 1, 2].map(|i| Position::of(wanted.col(i).as_vec3(), DVec3::ZERO));
    let with = |origin| (None, None, None, Some([x, y, z, origin]));
    with(position(with(Position::default())))
}
