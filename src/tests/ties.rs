//! Surfaces that touch exactly, wherever they are and in whichever order they were added.

use super::scenes::*;
use super::*;
use crate::scene::*;
use glam::Affine3A;

/// The scene where it is, and in a few of the `places`.
fn moved(scene: &Scene) -> impl Iterator<Item = (Affine3A, Scene)> {
    let all = [Affine3A::IDENTITY].into_iter().chain(places().take(4));
    all.map(|place| (place, scene.clone().transformed(place)))
}

type Add<'a> = &'a dyn Fn(Scene) -> Scene;

#[track_caller]
fn assert_shows(design: Design, empty: Scene, [one, other]: [Add; 2], wanted: f32) {
    for (order, scene) in [other(one(empty.clone())), one(other(empty))]
        .iter()
        .enumerate()
    {
        for (place, scene) in moved(scene) {
            let got = mean(&render(&scene, deep(design, 8), 64));
            assert_near(got, wanted, 0.015, (order, place));
        }
    }
}

fn a_floor_shows_through_the_glass_that_stands_on_it(design: Design) {
    let block: Add = &|it| it.with_box([0.0, 0.0, 0.5], [2.0, 2.0, 1.0], glass(0.0, 1.5));
    let floor: Add = &|it| it.with_wall(0.0, 7.0, glowing(1.0));
    // The same with the block sunk a little into the floor.
    let wanted = mean(&render(
        &floor(facing(1.0).with_box([0.0, 0.0, 0.49], [2.0, 2.0, 1.02], glass(0.0, 1.5))),
        deep(design, 8),
        64,
    ));
    assert!(wanted.x > 0.4, "{wanted}");
    assert_shows(design, facing(1.0), [block, floor], wanted.x);
    // A white floor under it loses no light either.
    let floor: Add = &|it| it.with_wall(0.0, 7.0, matte(1.0));
    for scene in [floor(block(furnace(1.0))), block(floor(furnace(1.0)))] {
        assert_near(
            mean(&render(&scene, deep(design, 32), 64)),
            1.0,
            0.03,
            "white",
        );
    }
}

fn solids_that_touch_reflect_once_by_the_ratio_of_their_indices(design: Design) {
    let odds = |eta: f32| {
        let reflected = ((eta - 1.0) / (eta + 1.0)).powi(2);
        reflected / (1.0 - reflected)
    };
    for (ior, side) in [(1.5, 2.0), (2.4, 2.0), (1.2, 3.0)] {
        let near: Add = &|it| it.with_box([0.0, 0.0, 0.5], [2.0, 2.0, 1.0], glass(0.0, 1.5));
        let far: Add = &|it| it.with_box([0.0, 0.0, -0.5], [side, side, 1.0], glass(0.0, ior));
        let lit = facing(1.0).with_wall(-3.0, 4.0, glowing(1.0));
        let wanted = 1.0 / (1.0 + odds(1.5) + odds(ior / 1.5) + odds(ior));
        assert_shows(design, lit, [near, far], wanted);
    }
}

fn each_of_two_touching_solids_absorbs_within_itself(design: Design) {
    let near: Add = &|it| it.with_box([0.0, 0.0, 0.5], [2.0, 2.0, 1.0], tinted(0.5));
    let far: Add = &|it| it.with_box([0.0, 0.0, -1.0], [2.0, 2.0, 2.0], tinted(0.8));
    let scene = far(near(furnace(1.0)));
    assert_near(
        mean(&render(&scene, deep(design, 8), 4)),
        0.32,
        1e-3,
        "three units",
    );
}

fn of_faces_back_to_back_each_side_shows_its_own(design: Design) {
    let both_sides = |radiance| Material {
        double_sided: true,
        ..glowing(radiance)
    };
    let front: Add = &|it| it.with_wall(0.0, 2.0, both_sides(0.25));
    let back: Add =
        &|it| it.with_quad([-1., -1., 0.], [0., 2., 0.], [2., 0., 0.], both_sides(0.75));
    for (z, wanted) in [(5.0, 0.25), (-5.0, 0.75)] {
        let empty = facing(1.0).seen_from(z * Vec3::Z);
        assert_shows(design, empty, [front, back], wanted);
    }
}

fn a_rug_lies_on_the_floor(design: Design) {
    let rug: Add = &|it| it.with_wall(0.0, 2.0, matte(0.25));
    let floor: Add = &|it| it.with_wall(0.0, 9.0, matte(0.75));
    assert_shows(design, furnace(1.0), [rug, floor], 0.25);
}

fn a_light_in_the_plane_of_the_ceiling_shines(design: Design) {
    let overhead = |side: f32, material: InlineMaterial| {
        let corner = [-0.5 * side, -0.5 * side, 6.0];
        move |it: Scene| it.with_quad(corner, [0., side, 0.], [side, 0., 0.], material.clone())
    };
    let (light, ceiling) = (overhead(2.0, glowing(1.0)), overhead(9.0, matte(0.0)));
    let side = 1.0 / 37f32.sqrt();
    let wanted = 4.0 * side * side.atan() / std::f32::consts::PI;
    let floor = facing(0.01).with_wall(0.0, 9.0, matte(1.0));
    assert_shows(design, floor, [&light, &ceiling], wanted);
}

under_both_designs! {
    a_floor_shows_through_the_glass_that_stands_on_it,
    solids_that_touch_reflect_once_by_the_ratio_of_their_indices,
    each_of_two_touching_solids_absorbs_within_itself,
    of_faces_back_to_back_each_side_shows_its_own,
    a_rug_lies_on_the_floor,
    a_light_in_the_plane_of_the_ceiling_shines,
}
