//! What is shipped: the library, and the licences of what is linked into it.

use crate::common::{Folder, assert_close, assert_contains, repository, succeed};
use claro::{Options, Renderer, Scene};
use std::process::Command;

#[test]
fn the_library_renders_what_the_program_does() {
    let (folder, options) = (Folder::new(), Options::new(16, 12));
    let scene = Scene::load(repository("scenes/cornell.ron"), &options).unwrap();
    let mut renderer = Renderer::new(&scene, &options).unwrap();
    [1, 0, 6]
        .into_iter()
        .for_each(|count| renderer.add_samples(count).unwrap());
    renderer.save(folder.path("ours.png")).unwrap();
    folder.run("render --size 16x12 --spp 7 -o a.exr");
    folder.run("post a.exr -o a.png");
    assert_close(
        renderer.radiance().unwrap().as_flattened(),
        folder.exr("a.exr").picture.pixels.as_flattened(),
    );
    folder.assert_same_pixels("ours.png", "a.png");
    assert_eq!(renderer.pixels().unwrap(), folder.pixels("ours.png"));
    assert_contains(
        &Scene::load("missing.glb", &options)
            .err()
            .unwrap()
            .to_string(),
        &["missing.glb"],
    );
    assert!(Scene::cornell_box(&Options::new(0, 5)).is_err());
}

#[test]
fn every_linked_crate_may_be_shipped_under_claros_licence() {
    // The MPL binds only changes to that crate's own files.
    const EXCEPTION: &str = "MPL-2.0|option-ext ";
    const ALLOWED: &str = "0BSD Apache-2.0 BSD-2-Clause BSD-3-Clause BSL-1.0 CC0-1.0 ISC MIT MIT-0 \
        Unicode-3.0 Unlicense Zlib OFL-1.1 Ubuntu-font-1.0";
    let tree = "tree --locked --offline --edges normal --prefix none --no-dedupe --format {l}|{p}";
    let crates = succeed(
        Command::new(env!("CARGO"))
            .current_dir(repository(""))
            .args(tree.split(' ')),
    );
    let crates: std::collections::BTreeSet<_> = crates.lines().collect();
    assert!(crates.len() > 100);
    let is_refused = |line: &&str| {
        let licence =
            spdx::Expression::parse_mode(line.split('|').next().unwrap(), spdx::ParseMode::LAX);
        let allowed = |id: spdx::LicenseId| ALLOWED.split_whitespace().any(|name| name == id.name);
        !line.starts_with(EXCEPTION)
            && !licence.is_ok_and(|it| it.evaluate(|term| term.license.id().is_some_and(allowed)))
    };
    assert_eq!(
        crates.into_iter().filter(is_refused).collect::<Vec<_>>(),
        [""; 0]
    );
}
