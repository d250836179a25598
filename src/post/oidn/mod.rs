//! Intel Open Image Denoise 2, loaded at run time so that claro builds and starts without it.

#[allow(unsafe_code)]
mod library;

use super::alpha::denoise_with_alpha;
use crate::render::{Aovs, Error, Picture, Result};
pub use library::Library;
use std::path::PathBuf;

const GET_IT: &str = "Install version 2, as with `micromamba create -p ~/oidn -c conda-forge \
    openimagedenoise` or from openimagedenoise.org, and set CLARO_OIDN to its folder. Or use \
    --denoise neural";

/// A denoiser that is known to work on this machine.
pub struct Oidn(pub Box<dyn OidnFilter>);

/// The library, wherever it runs.
pub trait OidnFilter: Send + Sync {
    /// Denoises the colour in place. The guides are albedo and normal, or none.
    fn denoise(
        &self,
        size: [usize; 2],
        color: &mut [[f32; 3]],
        guides: &[Vec<[f32; 3]>],
    ) -> std::result::Result<(), String>;
}

impl Oidn {
    /// Loads the library into this process, and tries it.
    pub fn load() -> Result<Self> {
        let cannot = |why| Error::Denoiser(format!("cannot be loaded: {why}. {GET_IT}"));
        Ok(Self(Box::new(
            Library::load(&library_path()).map_err(cannot)?,
        )))
    }

    /// Denoises the colour, guided by albedo and normal where the picture has them.
    pub fn denoise(&self, picture: &mut Picture) -> Result<()> {
        denoise_with_alpha(picture, |it| {
            self.filter(
                it.size,
                &mut it.pixels,
                it.aovs.as_deref().unwrap_or_default(),
            )
        })
    }

    fn filter(&self, size: [u32; 2], pixels: &mut [[f32; 3]], aovs: &[Aovs]) -> Result<()> {
        // A picture that was saved with only its alpha has no guides.
        let is_guided = aovs.iter().any(|it| it.normal != [0.0; 3]);
        let guides = [|it: &Aovs| it.albedo, |it: &Aovs| it.normal]
            .into_iter()
            .filter(|_| is_guided);
        let guides: Vec<Vec<_>> = guides
            .map(|guide| aovs.iter().map(guide).collect())
            .collect();
        self.0
            .denoise(size.map(|side| side as usize), pixels, &guides)
            .map_err(|why| Error::Denoiser(format!("failed: {why}")))
    }
}

/// The library that `CLARO_OIDN` names, or its bare name for the system to search.
pub fn library_path() -> PathBuf {
    let name = match std::env::consts::OS {
        "linux" => "libOpenImageDenoise.so.2".into(),
        _ => libloading::library_filename("OpenImageDenoise"),
    };
    let within = |folder: &PathBuf| {
        let places = [&["lib"][..], &["bin"], &["Library", "bin"]];
        let places = places.map(|steps| folder.join(PathBuf::from_iter(steps)).join(&name));
        places.into_iter().find(|path| path.exists())
    };
    let variable = |name| std::path::absolute(std::env::var_os(name)?).ok();
    match variable("CLARO_OIDN") {
        Some(folder) if folder.is_dir() => within(&folder).unwrap_or(folder.join(name)),
        Some(file) => file,
        None => (variable("CONDA_PREFIX").as_ref().and_then(within)).unwrap_or(name.into()),
    }
}
