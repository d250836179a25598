//! The clear coat and the thin film, as glTF's extensions specify them.

use super::scenes::*;
use super::*;
use crate::scene::*;

fn a_clear_coat_dims_emission_by_its_fresnel_term(design: Design) {
    for (coat, degrees) in [(1.0, 0f32), (1.0, 80.0), (0.5, 80.0)] {
        let (sine, cosine) = degrees.to_radians().sin_cos();
        let coated = Material {
            clearcoat: coat.into(),
            ..glowing(1.0)
        };
        let scene =
            (facing(0.1).with_wall(0.0, 9.0, coated)).seen_from(5.0 * Vec3::new(sine, 0.0, cosine));
        let wanted = 1.0 - coat * (0.04 + 0.96 * (1.0 - cosine).powi(5));
        assert_near(
            mean(&render(&scene, square(design, 2), 4)),
            wanted,
            0.005,
            degrees,
        );
    }
}

/// The reflectance, head on, of a film on a smooth black base.
fn film(design: Design, nanometres: f32, change: impl FnOnce(&mut InlineMaterial)) -> Vec3 {
    let mut material = Material {
        base_color: Vec3::ZERO.into(),
        iridescence: 1.0.into(),
        iridescence_ior: 1.8,
        iridescence_thickness: nanometres.into(),
        ..plastic(0.0)
    };
    change(&mut material);
    mean(&render(
        &furnace(0.1).with_wall(0.0, 1.0, material),
        square(design, 4),
        256,
    ))
}

fn a_film_stays_where_the_specular_factor_is_zero(design: Design) {
    let wanted = film(design, 300.0, |it| it.specular_color.factor = Vec3::ZERO);
    let got = film(design, 300.0, |it| it.specular.factor = 0.0);
    assert!(
        wanted.max_element() - wanted.min_element() > 0.05,
        "{wanted}"
    );
    assert!(got.abs_diff_eq(wanted, 0.005), "{got}, and not {wanted}");
}

fn a_film_of_twenty_nanometres_reflects_as_airy_has_it(design: Design) {
    let (top, bottom) = (-0.8f32 / 2.8, 0.3f32 / 3.3);
    let phase = 2.0 * std::f32::consts::TAU * 1.8 * 20.0 / 550.0;
    let cross = 2.0 * top * bottom * phase.cos();
    let wanted = (top * top + bottom * bottom + cross) / (1.0 + (top * bottom).powi(2) + cross);
    assert_near(
        Vec3::splat(film(design, 20.0, |_| ()).y),
        wanted,
        0.05,
        "green",
    );
    assert_near(film(design, 0.0, |_| ()), 0.04, 0.05, "no film");
}

under_both_designs! {
    a_clear_coat_dims_emission_by_its_fresnel_term,
    a_film_stays_where_the_specular_factor_is_zero,
    a_film_of_twenty_nanometres_reflects_as_airy_has_it,
}
