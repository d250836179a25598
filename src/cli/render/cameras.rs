//! `--camera all`: the same render through each of a scene's cameras.

use super::Args;
use crate::cli::scene_args::SceneArgs;
use crate::cli::{Result, usage, values};
use crate::load::{LoadOptions, Loaded};
use crate::output;

pub const ALL: &str = "all";

/// The flags for each camera, with its name in those of its files.
pub fn each(args: &Args, loaded: &Loaded) -> Result<Vec<Args>> {
    let cameras = loaded.scene.cameras();
    if cameras.iter().any(|it| it.name == ALL) {
        return Ok(vec![args.clone()]);
    } else if cameras.is_empty() {
        let scene = loaded.base().display();
        return Err(usage(format!(
            "--camera all needs cameras or views, and {scene} has none"
        )));
    }
    let names = output::file_words(cameras.iter().map(|it| it.name.as_str()));
    let with_camera = |(camera, word): (&crate::scene::NamedCamera, String)| {
        let mut args = args.clone();
        args.shared.scene.camera = Some(camera.name.clone());
        args.output = output::with_word(&args.output, &word);
        args.long.checkpoint = args.long.checkpoint.map(|it| output::with_word(&it, &word));
        args
    };
    let all: Vec<_> = cameras.iter().zip(names).map(with_camera).collect();
    values::distinct(loaded.inputs(), all.iter().map(|it| &it.output))?;
    all.iter().try_for_each(|it| output::check(&it.output))?;
    Ok(all)
}

impl Args {
    /// Loads the scene to be seen through any camera.
    pub(super) fn load_for_all(&self) -> crate::scene::Result<Loaded> {
        let options = LoadOptions {
            camera: None,
            ..self.load_options()
        };
        SceneArgs::load_with(self.shared.path.as_deref(), &options)
    }

    /// The same scene through this camera. No model is read again.
    pub(super) fn reopen(&self, loaded: &Loaded) -> crate::scene::Result<Loaded> {
        crate::load::reopen(loaded, &self.load_options())
    }

    fn load_options(&self) -> LoadOptions {
        LoadOptions {
            is_editable: true,
            ..self.shared.scene.options(self.shared.asked().aspect())
        }
    }
}
