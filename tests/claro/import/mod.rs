//! Files become scenes. Few of these need a device.

mod assets;
mod blender;
mod convert;
mod curves;
mod damage;
mod fbx;
mod flaws;
mod gltf;
mod grids;
mod images;
mod lamps;
mod lighting;
mod limits;
mod media;
mod meshes;
mod mitsuba;
mod motion;
mod mtl;
mod naming;
mod openexr;
mod pbrt;
mod saving;
mod scale;
mod scene_file;
mod survey;
mod three_mf;
mod usd;

pub use gltf::Gltf;
pub use grids::vol;

use crate::common::assert_contains;
use claro::load::LoadOptions;
use claro::load::Loaded;
use claro::scene::{InlineMaterial, Instance, Mesh, Scene};
use glam::Vec3;
use proptest::test_runner::{Config, RngSeed};
use std::path::PathBuf;

const TRIANGLE_OBJ: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

/// A scratch folder for a test's files.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }

    fn read(
        &self,
        name: &str,
        contents: impl AsRef<[u8]>,
        options: &LoadOptions,
    ) -> claro::scene::Result<Loaded> {
        claro::load::load(Some(&self.write(name, contents)), options)
    }

    #[track_caller]
    fn load(&self, name: &str, contents: impl AsRef<[u8]>) -> Loaded {
        match self.read(name, contents, &unlit()) {
            Ok(loaded) => loaded,
            Err(error) => panic!("{error}"),
        }
    }

    /// The file must be refused with a message that holds its name and these parts.
    #[track_caller]
    fn refuses(&self, name: &str, contents: impl AsRef<[u8]>, parts: &[&str]) {
        let Err(error) = self.read(name, contents, &unlit()) else {
            panic!("{name} was read; expected {parts:?}");
        };
        assert_contains(&error.to_string(), &[&[name], parts].concat());
        assert!(!error.cause.contains("gave up"), "{error}");
    }
}

/// Options that spare a test the baking of the studio light.
fn unlit() -> LoadOptions {
    LoadOptions {
        environment: Some(claro::scene::EnvironmentSource::None),
        ..LoadOptions::default()
    }
}

/// Property tests try the same cases on every run.
fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

fn encoded(format: image::ImageFormat, side: u32, texel: impl Fn(u32, u32) -> [u8; 4]) -> Vec<u8> {
    let picture = image::RgbaImage::from_fn(side, side, |x, y| texel(x, y).into());
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::DynamicImage::from(picture)
        .write_to(&mut bytes, format)
        .unwrap();
    bytes.into_inner()
}

fn zipped(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in members {
        let options = zip::write::SimpleFileOptions::default();
        zip.start_file(*name, options.compression_level(Some(1)))
            .unwrap();
        std::io::Write::write_all(&mut zip, bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// A scene file with these fields.
fn ron(fields: &str) -> String {
    format!("Scene(version: 1, {fields})")
}

fn png(color: [u8; 4]) -> Vec<u8> {
    encoded(image::ImageFormat::Png, 2, |_, _| color)
}

fn mesh(loaded: &Loaded, instance: usize) -> &Mesh {
    loaded
        .scene
        .mesh_of(&loaded.scene.instances()[instance])
        .unwrap()
}

fn material(loaded: &Loaded, instance: usize) -> InlineMaterial {
    loaded
        .scene
        .inline(loaded.scene.instances()[instance].material)
}

/// The tightest box around the first instance.
fn first_bounds(scene: &Scene) -> claro::scene::Bounds {
    scene.bounds_of(&scene.instances()[0])
}

fn names(scene: &Scene) -> Vec<&str> {
    scene.instances().iter().map(|i| i.name.as_str()).collect()
}

/// The corners of every triangle, in the world.
fn triangles(scene: &Scene) -> Vec<[Vec3; 3]> {
    let placed = |instance: &Instance| {
        let mesh = scene.mesh_of(instance).unwrap();
        let place = |i| {
            mesh.corners(i)
                .map(|p| instance.transform.transform_point3(p))
        };
        (0..mesh.triangles.len()).map(place).collect::<Vec<_>>()
    };
    scene.instances().iter().flat_map(placed).collect()
}

#[track_caller]
fn assert_near(got: Vec3, wanted: [f32; 3]) {
    assert!(
        got.abs_diff_eq(wanted.into(), 1e-3),
        "{got}, not {wanted:?}"
    );
}

#[track_caller]
fn assert_bounds(scene: &Scene, min: [f32; 3], max: [f32; 3]) {
    assert_near(scene.bounds().min, min);
    assert_near(scene.bounds().max, max);
}

#[track_caller]
fn assert_warns(loaded: &Loaded, parts: &[&str]) {
    assert_eq!(
        loaded.scene.warnings().len(),
        1,
        "{:?}",
        loaded.scene.warnings()
    );
    assert_contains(&loaded.scene.warnings()[0], parts);
}
