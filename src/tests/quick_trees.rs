//! A large scene's picture does not depend on when its good BVH takes the quick one's place.

use super::scenes::*;
use super::*;
use crate::pack::Bvh;
use crate::pack::records::Primitive;
use crate::scene::{Instance, Mesh};
use glam::{Affine3A, Vec4};

/// The room, with all that could tell two trees apart: one mesh's triangles over one another in a
/// plane, three solids with a face in one place, and a shape behind an instance node.
fn telling() -> Scene {
    let (mut patches, mut dice) = (Mesh::default(), Dice(3));
    for i in 0..60 {
        let corners = [(); 3].map(|()| (1.6 * dice.three() - 0.8).with_z(-0.9));
        patches.positions.extend(corners);
        patches.colors.extend([dice.three().extend(1.0); 3]);
        patches.triangles.push([3 * i, 3 * i + 1, 3 * i + 2]);
    }
    room()
        .with(Some(patches), Affine3A::IDENTITY, matte(1.0))
        .with(SPHERE, at([-0.5, 0.4, 0.2], [0.2, 0.1, 0.3]), metal(0.3))
        .with_box([0.5, 0.0, 0.25], [0.5; 3], glass(0.0, 1.5))
        .with_box([0.5, 0.0, -0.25], [0.5; 3], glass(0.0, 1.2))
        .with_box([0.5, 0.0, -0.125], [0.25; 3], glass(0.0, 2.0))
}

/// Gives a session this scene, with no tree left over from the last.
fn open(session: &mut Session, scene: &Scene) {
    update(session, |it| it.scene = facing(1.0).into());
    update(session, |it| it.scene = scene.clone().into());
}

/// Two pictures of two samples. One has its first through quick trees, and then any edit while the good
/// ones are being built. The other has good trees alone. No other test gets the session in between.
fn staged_and_plain(design: Design, edited: Option<&Scene>) -> [Picture; 2] {
    let settings = Settings {
        most_awaited: 0,
        ..square(design, 48)
    };
    let scene = telling();
    with_session(&scene, settings, |session| {
        open(session, &scene);
        sample(session, 1);
        if let Some(edited) = edited {
            update(session, |it| it.scene = edited.clone().into());
        }
        assert!(session.integrator.await_good_trees().unwrap());
        assert!(!session.integrator.await_good_trees().unwrap());
        let staged = sample(session, 2).picture();

        open(session, edited.unwrap_or(&scene));
        assert!(session.integrator.await_good_trees().unwrap());
        [staged, sample(session, 2).picture()]
    })
}

fn the_picture_is_that_of_the_good_trees_alone(design: Design) {
    let [staged, plain] = staged_and_plain(design, None);
    assert_eq!(staged.pixels, plain.pixels);
}

fn an_object_that_moves_meanwhile_leaves_nothing_behind(design: Design) {
    let mut edited = telling();
    let moved = |it: &mut Instance| it.transform.translation.y += 0.7;
    edited.edit(edited.instances().ids()[6], moved).unwrap();
    let [staged, plain] = staged_and_plain(design, Some(&edited));
    assert!(difference(&staged, &plain) < 5e-3);
}

under_both_designs! {
    the_picture_is_that_of_the_good_trees_alone,
    an_object_that_moves_meanwhile_leaves_nothing_behind,
}

fn triangle(number: u32, corner: Vec3, size: f32) -> Primitive {
    Primitive {
        a: corner.extend(0.0),
        b: (corner + size * Vec3::X).extend(f32::from_bits(number)),
        c: (corner + size * Vec3::Y).extend(0.0),
    }
}

#[test]
fn a_quick_tree_holds_each_primitive_once_within_all_the_boxes_above_it() {
    let mut dice = Dice(4);
    let spreads: [&mut dyn FnMut(u32) -> Vec3; 3] =
        [&mut |_| dice.direction(), &mut |_| Vec3::ONE, &mut |i| {
            Vec3::splat(0.5f32.powi(i as i32 % 40))
        }];
    for place in spreads {
        for count in [1, 4, 25, 40_000] {
            let all: Vec<_> = (0..count).map(|i| triangle(i, place(i), 0.01)).collect();
            let tree = Bvh::quick(&all);
            let (mut found, mut waiting) = (Vec::new(), vec![(0, Vec3::MIN, Vec3::MAX)]);
            while let Some((at, min, max)) = waiting.pop() {
                let node = &tree.nodes[at as usize];
                let mut own = tree.primitives[node.links.y as usize..].iter();
                for slot in 0..8 {
                    let bounds = node.bounds(slot);
                    let (min, max) = (min.max(bounds.min - 1e-6), max.min(bounds.max + 1e-6));
                    waiting.extend(node.child(slot).map(|child| (child, min, max)));
                    let count = (node.links.z >> (8 + 3 * slot) & 7).count_ones();
                    for it in own.by_ref().take(count as usize) {
                        let corners = [it.a, it.b, it.c].map(Vec4::truncate);
                        assert_eq!(corners.map(|it| it.clamp(min, max)), corners);
                        found.push(it.b.w.to_bits());
                    }
                }
            }
            found.sort();
            assert!(found.into_iter().eq(0..count) && tree.depth < 32);
        }
    }
}

#[test]
fn a_good_tree_that_nobody_waits_for_is_not_built() {
    assert!(Bvh::good_unless(&[triangle(0, Vec3::ZERO, 1.0)], &|| true).is_none());
}
