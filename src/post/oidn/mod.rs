//! Intel Open Image Denoise 2, loaded at run time so that claro builds and starts without it.

#[allow(unsafe_code)]
mod library;

use crate::render::{Aovs, Error, Picture, Result};
pub use library::Library;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

const GET_IT: &str = "Install version 2, as with `micromamba create -p ~/oidn -c conda-forge \
    openimagedenoise` or from openimagedenoise.org, and set CLARO_OIDN to its folder. Or use \
    --denoise fast";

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
        let Picture {
            size, pixels, aovs, ..
        } = picture;
        let aovs = aovs.as_deref_mut().unwrap_or_default();
        let catchers = catchers(pixels, aovs);
        self.filter(*size, pixels, aovs)?;
        // On a transparent background a caught shadow is black, and its noise is in the alpha.
        if !catchers.is_empty() {
            let mut alphas: Vec<_> = aovs.iter().map(|it| [it.alpha; 3]).collect();
            self.filter(*size, &mut alphas, aovs)?;
            for ((pixel, aovs), [_, alpha, _]) in pixels.iter_mut().zip(&mut *aovs).zip(alphas) {
                if catchers.contains(&aovs.id) {
                    (*pixel, aovs.alpha) = ([0.0; 3], alpha.clamp(0.0, 1.0));
                }
            }
        }
        // Light must not spread into a transparent background.
        for (pixel, aovs) in pixels.iter_mut().zip(aovs) {
            if aovs.alpha == 0.0 {
                *pixel = [0.0; 3];
            }
        }
        Ok(())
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

/// The ids of the shadow catchers on a transparent background: objects that are mostly black and
/// seen through. A saved picture has no other mark of them.
fn catchers(pixels: &[[f32; 3]], aovs: &[Aovs]) -> BTreeSet<u32> {
    let mut votes = BTreeMap::<u32, i64>::new();
    for (pixel, it) in pixels.iter().zip(aovs).filter(|(_, it)| it.id != 0) {
        let is_shadow = *pixel == [0.0; 3] && it.alpha < 1.0;
        *votes.entry(it.id).or_default() += if is_shadow { 1 } else { -1 };
    }
    votes.retain(|_, votes| *votes > 0);
    votes.into_keys().collect()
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
