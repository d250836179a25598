//! Gives the importers arbitrary files. Each must be read, or refused by name.

#![no_main]

use claro::load::{LoadOptions, load};
use std::sync::LazyLock;

/// The content picks the format, so that any model or scene is a seed as it is.
fn name_for(bytes: &[u8]) -> &'static str {
    match bytes.first() {
        _ if bytes.starts_with(b"#usda") || bytes.starts_with(b"PXR") => "a.usd",
        _ if bytes.starts_with(b" BDV") => "a.vdb",
        _ if bytes.starts_with(b"NanoVDB") => "a.nvdb",
        _ if bytes.starts_with(b"VOL") => "a.vol",
        // The first member's name follows its header.
        Some(b'P') if bytes.windows(4).take(128).any(|it| it == b".usd") => "a.usdz",
        Some(b'P') => "a.3mf",
        Some(b'<') => "a.xml",
        // As in Film, Integrator, LookAt, Transform and WorldBegin.
        Some(b'F' | b'I' | b'L' | b'T' | b'W') => "a.pbrt",
        Some(0x1f) => "a.pbrt.gz",
        Some(b'K' | b';') => "a.fbx",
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
    let options = LoadOptions {
        environment: Some(claro::EnvironmentSource::None),
        ..Default::default()
    };
    match load(Some(&path), &options) {
        Ok(loaded) => {
            let later = loaded.animation.map(|animation| animation.scene_at(0.7));
            for scene in later.iter().chain([&loaded.scene]) {
                assert!(
                    scene
                        .camera()
                        .axes()
                        .iter()
                        .all(|axis| axis.is_normalized())
                );
                for instance in scene.instances().iter() {
                    assert!(scene.get(instance.material).is_ok());
                    assert!(instance.transform.inverse().is_finite());
                    assert!(scene.bounds_of(instance).size().is_finite());
                }
            }
        }
        Err(error) => assert_eq!(error.file, Some(path)),
    }
    std::fs::remove_file(FOLDER.path().join(name_for(bytes))).unwrap();
});
