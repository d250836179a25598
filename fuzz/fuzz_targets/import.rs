//! Gives the importers arbitrary files. Each must be read, or refused by name.

#![no_main]
#![allow(dead_code, unused_imports)]

#[path = "../../src/import/mod.rs"]
mod import;
#[path = "../../src/scene/mod.rs"]
mod scene;

use std::sync::LazyLock;

/// The content picks the format, so that any model or scene is a seed as it is.
fn name_for(bytes: &[u8]) -> &'static str {
    match bytes.first() {
        Some(b'{' | b'g') => "a.glb",
        Some(b'p') => "a.ply",
        Some(b's') => "a.stl",
        Some(b'S' | b'/') => "a.ron",
        Some(b'n') => "a.mtl",
        _ => "a.obj",
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());
    let write = |name: &str, bytes: &[u8]| {
        let path = FOLDER.path().join(name);
        std::fs::write(&path, bytes).unwrap();
        path
    };
    let mut path = write(name_for(bytes), bytes);
    if path.ends_with("a.mtl") {
        path = write("b.obj", b"mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3");
    }
    let options = import::LoadOptions {
        environment: Some(import::EnvironmentSource::None),
        ..Default::default()
    };
    match import::load(Some(&path), &options) {
        Ok(loaded) => {
            let later = loaded.animation.map(|animation| animation.scene_at(0.7));
            for scene in later.iter().chain([&loaded.scene]) {
                assert!(scene.camera.axes().iter().all(|axis| axis.is_normalized()));
                for instance in &scene.instances {
                    assert!(instance.material < scene.materials.len());
                    assert!(instance.transform.inverse().is_finite());
                    assert!(instance.bounds().size().is_finite());
                }
            }
        }
        Err(error) => assert_eq!(error.file, Some(path)),
    }
    std::fs::remove_file(FOLDER.path().join(name_for(bytes))).unwrap();
});
