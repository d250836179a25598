//! An edit redoes only what it touched, and gives the picture that a fresh start would.

use super::scenes::*;
use super::*;
use crate::pack::Packer;
use crate::scene::{Instance, Material, Mesh, Shape};

fn moved(mut scene: Scene, by: f32) -> Scene {
    let moved = |it: &mut Instance| it.transform.translation.x += by;
    scene.edit(scene.instances().ids()[6], moved).unwrap();
    scene
}

fn repaint(scene: &mut Scene, material: usize, with: Material) {
    scene.set(scene.materials().ids()[material], with).unwrap();
}

#[test]
fn a_material_builds_no_tree_and_a_move_only_the_top_level() {
    let mut packer = Packer::default();
    let mut rebuilds = |scene: &Scene| {
        let analysis = packer.analyse(scene, usize::MAX).unwrap();
        let tables = packer.pack(analysis).unwrap();
        [
            tables.trees_changed,
            tables.attributes.is_some(),
            tables.images_changed,
            tables.lights.is_some(),
            tables.environment.is_some(),
        ]
    };
    let mut scene = everything();
    assert_eq!(rebuilds(&scene), [true; 5]);
    repaint(&mut scene, 0, Material::metal(Vec3::ONE, 0.2));
    assert_eq!(rebuilds(&scene), [false; 5]);
    // The first move gives the object a tree of its own.
    rebuilds(&moved(scene.clone(), 0.1));
    assert_eq!(rebuilds(&moved(scene, 0.2)), [false; 5]);
}

/// The room, with a ball of too many triangles to build again for an edit.
fn large_room() -> Scene {
    let ball = at([0.4, 0.4, 0.0], [0.35; 3]);
    room().with(Some(globe(80)), ball, metal(0.3))
}

fn without(mut scene: Scene, index: usize) -> Scene {
    scene.remove(scene.instances().ids()[index]).unwrap();
    scene
}

fn with_a_box(scene: Scene) -> Scene {
    scene.with_box([-0.5, 0.5, 0.3], [0.3; 3], matte(0.9))
}

#[test]
fn the_window_keeps_a_large_tree_while_objects_come_and_go() {
    let (mut packer, scene) = (Packer::default(), large_room());
    let mut pack = |scene: &Scene, has_nodes: bool| {
        let analysis = packer.analyse_edit(scene, usize::MAX, has_nodes).unwrap();
        let needs_nodes = analysis.features.contains(Features::INSTANCES);
        let tables = packer.pack(analysis).unwrap();
        let world = tables.geometry.trees().next().unwrap().0;
        (world.primitives.len(), needs_nodes)
    };
    let (all, _) = pack(&scene, false);
    assert_eq!(pack(&without(scene.clone(), 1), false), (all, false));
    assert_eq!(pack(&scene, false), (all, false));
    assert_eq!(pack(&with_a_box(scene.clone()), true), (all, true));
    assert_eq!(pack(&scene, true), (all, false));
    // Building is quicker than compiling; and a tree that has lost most of its triangles is not kept.
    assert_eq!(pack(&with_a_box(scene.clone()), false), (all + 12, false));
    assert!(pack(&room(), true).0 < 100);
}

fn objects_that_come_and_go_look_as_they_would_if_the_scene_were_opened(design: Design) {
    let scene = large_room();
    let fewer = without(without(scene.clone(), 6), 1);
    let edits = [with_a_box(fewer.clone()), fewer, scene.clone()];
    let edited = with_session(&scene, square(design, 16), |session| {
        edits.each_ref().map(|edit| {
            update(session, |it| it.scene = edit.clone().into());
            session.integrator.await_good_trees().unwrap();
            sample(session, 64).picture()
        })
    });
    for (edit, edited) in edits.iter().zip(&edited) {
        render(&facing(1.0), square(design, 1), 1);
        assert!(difference(edited, &render(edit, square(design, 16), 64)) < 2e-3);
    }
}

fn an_edited_scene_looks_as_it_would_if_it_were_opened(design: Design) {
    let mut edited = moved(room(), 0.5);
    repaint(&mut edited, 2, Material::metal(Vec3::ONE, 0.4));
    repaint(&mut edited, 5, Material::emissive(Vec3::splat(4.0)));
    let after_edits = with_session(&room(), square(design, 16), |session| {
        sample(session, 3);
        update(session, |it| it.scene = moved(room(), 0.2).into());
        update(session, |it| it.scene = edited.clone().into());
        sample(session, 64).picture()
    });
    render(&facing(1.0), square(design, 1), 1);
    assert!(difference(&after_edits, &render(&edited, square(design, 16), 64)) < 2e-3);
}

fn anisotropy_that_an_edit_adds_looks_as_it_will_when_the_scene_is_opened(design: Design) {
    let mut ball = globe(4);
    ball.uvs[0] = ball
        .positions
        .iter()
        .map(|it| it.truncate() + it.z * it.z)
        .collect();
    let plain =
        facing(2.0)
            .under(patchy_sky())
            .with(Some(ball), at([0.0; 3], [1.0; 3]), metal(0.3));
    let mut brushed = plain.clone();
    brushed
        .edit(brushed.materials().ids()[0], |it| {
            it.anisotropy.factor = 0.9
        })
        .unwrap();
    let [before, after] = with_session(&plain, square(design, 16), |session| {
        let before = sample(session, 16).picture();
        update(session, |it| it.scene = brushed.clone().into());
        [before, sample(session, 16).picture()]
    });
    render(&facing(1.0), square(design, 1), 1);
    let opened = render(&brushed, square(design, 16), 16);
    assert!(difference(&before, &opened) > 0.05 && difference(&after, &opened) < 1e-4);
}

/// Its mesh and its transform are each within the limits, but not together.
fn too_large() -> Scene {
    let mut scene = room().transformed(at([0.0; 3], [1e9; 3]));
    let Shape::Mesh(id) = scene.instances()[6].shape else {
        unreachable!()
    };
    scene
        .set(id, Mesh::quad(Vec3::ZERO, 1e9 * Vec3::X, 1e9 * Vec3::Y))
        .unwrap();
    scene
}

fn a_refused_edit_keeps_the_last_scene(design: Design) {
    with_session(&room(), square(design, 8), |session| {
        let before = sample(session, 4);
        let settings = session.request().settings.clone();
        assert!(session.update(Request::new(too_large(), settings)).is_err());
        session.integrator.restart().unwrap();
        assert_eq!(sample(session, 4).sums, before.sums);
    });
}

fn picking_gives_the_object_and_the_point(design: Design) {
    with_session(&room(), square(design, 32), |session| {
        sample(session, 1);
        let pick = session.pick([12.5, 22.5].into()).unwrap().unwrap();
        assert!(
            pick.instance == room().instances().ids()[6] && (pick.point.z - 0.1).abs() < 1e-3,
            "{pick:?}"
        );
        assert_eq!(session.pick([40.0, 0.0].into()).unwrap(), None);
    });
}

under_both_designs! {
    an_edited_scene_looks_as_it_would_if_it_were_opened,
    anisotropy_that_an_edit_adds_looks_as_it_will_when_the_scene_is_opened,
    objects_that_come_and_go_look_as_they_would_if_the_scene_were_opened,
    a_refused_edit_keeps_the_last_scene,
    picking_gives_the_object_and_the_point,
}
