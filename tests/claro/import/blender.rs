//! One scene, as Blender 5.0 exports it in three formats. `tests/fixtures/blender/export.py` makes the files.

use super::*;
use crate::common::repository;
use claro::scene::{LightKind, Projection};

pub fn export(extension: &str) -> Vec<u8> {
    std::fs::read(repository(&format!(
        "tests/fixtures/blender/scene.{extension}"
    )))
    .unwrap()
}

/// The binary layer in the USD package.
pub fn layer() -> Vec<u8> {
    let archive = claro::formats::common::archive::Archive::open(export("usdz")).unwrap();
    archive.read("scene.usdc").unwrap()
}

fn gltf_and_the_others() -> (Loaded, [Loaded; 2]) {
    let load = |extension| Folder::new().load(&format!("a.{extension}"), export(extension));
    (load("glb"), ["fbx", "usdz"].map(load))
}

/// For each corner of a material's triangles: its place, and the place in the texture.
fn corners(scene: &Scene, name: &str) -> Vec<(Vec3, glam::Vec2)> {
    let instance = scene
        .instances()
        .iter()
        .find(|it| scene[it.material].name == name)
        .unwrap();
    let (mesh, texture) = (
        scene.mesh_of(instance).unwrap(),
        scene.inline(instance.material).base_color.texture,
    );
    let corner = |&i: &u32| {
        let uv = texture
            .as_ref()
            .map(|it| it.transform.transform_point2(mesh.uvs[0][i as usize]));
        (
            instance
                .transform
                .transform_point3(mesh.positions[i as usize]),
            uv.unwrap_or_default(),
        )
    };
    mesh.triangles.as_flattened().iter().map(corner).collect()
}

#[test]
fn fbx_and_usd_have_the_geometry_and_camera_of_gltf_at_every_time() {
    let (gltf, others) = gltf_and_the_others();
    for (other, seconds) in others
        .iter()
        .flat_map(|it| [0.0, 0.5, 1.0].map(|seconds| (it, seconds)))
    {
        let [wanted, found] =
            [&gltf, other].map(|it| it.animation.as_ref().unwrap().scene_at(seconds));
        let what = format!("{:?} at {seconds}", other.path());
        assert_eq!(found.triangles(), wanted.triangles(), "{what}");
        for name in ["floor", "red", "gold", "blue"] {
            let found = corners(&found, name);
            for (point, uv) in corners(&wanted, name) {
                let is_same = found
                    .iter()
                    .any(|it| it.0.distance(point) < 2e-3 && it.1.distance(uv) < 1e-3);
                assert!(
                    is_same,
                    "{what}: {name} has no corner at {point}, {uv}: {found:?}"
                );
            }
        }
        let [wanted, found] = [wanted.camera(), found.camera()];
        assert_near(found.eye, wanted.eye.into());
        assert_near(found.axes()[1], wanted.axes()[1].into());
        assert_near(found.axes()[2], wanted.axes()[2].into());
        let Projection::Perspective { fov } = found.projection else {
            panic!("{what}")
        };
        assert!((fov - 22.895).abs() < 0.01, "{what}: {fov}");
    }
}

#[test]
fn fbx_and_usd_have_the_materials_and_lights_of_gltf() {
    let (gltf, others) = gltf_and_the_others();
    for other in others {
        for wanted in (0..4).map(|i| material(&gltf, i)) {
            let found = (0..4)
                .map(|i| material(&other, i))
                .find(|it| it.name == wanted.name)
                .unwrap();
            assert_near(found.base_color.factor, wanted.base_color.factor.into());
            let numbers =
                |it: &InlineMaterial| [it.metallic.factor, it.roughness.factor, it.specular.factor];
            assert_near(numbers(&found).into(), numbers(&wanted));
            let image = |it: InlineMaterial| it.base_color.texture.map(|it| (it.image, it.srgb));
            assert_eq!(image(found), image(wanted));
        }
        let geometry = |scene: &Scene| {
            let mut all: Vec<_> = scene
                .lights()
                .iter()
                .map(|it| match it.kind {
                    LightKind::Spot {
                        position,
                        direction,
                        outer,
                        ..
                    } => [position, direction, Vec3::splat(outer)],
                    LightKind::Directional { direction } => [Vec3::ZERO, direction, Vec3::ZERO],
                    _ => panic!("{it:?}"),
                })
                .collect();
            all.sort_by(|a, b| a[2].x.total_cmp(&b[2].x));
            all.concat()
        };
        assert_eq!(other.scene.lights().len(), 2);
        for (found, wanted) in geometry(&other.scene)
            .into_iter()
            .zip(geometry(&gltf.scene))
        {
            assert_near(found, wanted.into());
        }
    }
}

#[test]
fn an_edited_material_of_a_package_is_saved_with_its_texture() {
    for extension in ["fbx", "usdz"] {
        let folder = Folder::new();
        let loaded = folder.load(&format!("a.{extension}"), export(extension));
        let mut edited = loaded.scene.clone();
        for &id in loaded.scene.materials().ids() {
            edited.edit(id, |it| it.roughness.factor = 0.125).unwrap();
        }
        let (again, _) = saving::round_trip(&folder.path("b.ron"), &loaded, &edited);
        assert!(again.animation.is_some());
    }
}
