//! `claro convert`: any model or scene as a scene file that stands alone.

use super::scene_args::SceneArgs;
use super::{Result, usage, values};
use crate::output::{self, SceneFiles};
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
    SceneFiles::folder_for(&args.output).map_err(usage)?;
    output::check(&args.output)?;
    let loaded = args.scene.load(Some(&args.input), None)?;
    let input = args.input.display();
    if loaded.animation.is_some() {
        log::warn!("{input}: its animation is left out; name it in a Model to keep that");
    }
    if loaded.scene.cameras().len() > 1 {
        log::warn!("{input}: only one of its cameras is kept; --camera picks it");
    }
    let files = SceneFiles::new(&loaded.scene, &args.output).map_err(|e| e.in_file(&args.input))?;
    values::distinct(loaded.inputs(), files.paths())?;
    files.write()?;
    log::info!("saved {}", args.output.display());
    Ok(())
}
