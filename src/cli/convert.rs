//! `claro convert`: any model or scene as a scene file that stands alone.

use super::scene_args::SceneArgs;
use super::{Result, usage, values};
use crate::formats::common::locate::{extension, folder};
use crate::formats::ron::write::standalone;
use crate::output;
use std::io::Write;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// A model, or a RON scene
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The scene file. Its meshes and images go into the folder OUT-files
    #[arg(short, long, value_name = "OUT.ron")]
    output: PathBuf,
    #[command(flatten)]
    scene: SceneArgs,
}

pub fn run(args: &Args) -> Result<()> {
    let stem = args.output.file_stem().and_then(|it| it.to_str());
    // A scene file takes a backslash for a slash.
    let Some(stem) = stem.filter(|it| extension(&args.output) == "ron" && !it.contains('\\'))
    else {
        return Err(usage(
            "a scene is saved as RON; give a name in Unicode, without a backslash, that ends in .ron",
        ));
    };
    output::check(&args.output)?;
    let loaded = args.scene.load(Some(&args.input), None)?;
    let input = args.input.display();
    if loaded.animation.is_some() {
        log::warn!("{input}: its animation is left out; name it in a Model to keep that");
    }
    if loaded.scene.cameras().len() > 1 {
        log::warn!("{input}: only one of its cameras is kept; --camera picks it");
    }
    let written =
        standalone(&loaded.scene, &format!("{stem}-files")).map_err(|e| e.in_file(&args.input))?;
    let files = written
        .files
        .iter()
        .map(|(name, bytes)| (folder(&args.output).join(name), &bytes[..]));
    // The scene file comes last, so that it never names what is not there.
    let files: Vec<_> = files
        .chain([(args.output.clone(), written.text.as_bytes())])
        .collect();
    values::distinct(loaded.inputs(), files.iter().map(|it| &it.0))?;
    for (path, bytes) in files {
        let made = std::fs::create_dir_all(folder(&path));
        made.map_err(|cause| format!("cannot make {}: {cause}", folder(&path).display()))?;
        output::replace(&path, |file| file.write_all(bytes))?;
    }
    log::info!("saved {}", args.output.display());
    Ok(())
}
