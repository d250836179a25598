//! Intel Open Image Denoise 2, loaded at run time so that claro builds and starts without it.
//!
//! The library is loaded into a second process of this program. A process has one C++ runtime, and
//! the system's, which OpenCL drivers bring in, is often too old for a library from conda-forge.
//!
//! Each picture goes down a pipe as its width, its height, its number of planes and those planes of
//! RGB floats: colour, and then perhaps albedo and normal. The colour comes back.

#[allow(unsafe_code)]
mod library;

use super::{Aovs, Error, Picture, Result};
use bytemuck::{cast_slice, cast_slice_mut};
use library::Library;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitCode, Stdio};
use std::sync::{Mutex, PoisonError};

/// The first argument of the second process. The library's path follows.
const WORKER: &str = "--serve-open-image-denoise";
const GET_IT: &str = "Install version 2, as with `micromamba create -p ~/oidn -c conda-forge \
    openimagedenoise` or from openimagedenoise.org, and set CLARO_OIDN to its folder. Or use \
    --denoise fast";

/// The library, which is known to work on this machine.
pub struct Oidn(Mutex<Child>);

impl Oidn {
    /// Loads the library that `CLARO_OIDN` names, or else the system's, and tries it.
    pub fn load() -> Result<Self> {
        let cannot = |why: String| Error::Denoiser(format!("cannot be loaded: {why}. {GET_IT}"));
        let worker = start(&place()).map_err(|cause| cannot(cause.to_string()))?;
        let oidn = Self(Mutex::new(worker));
        let greet = |_: &mut dyn Write, from: &mut dyn Read| from.read_exact(&mut [0]);
        oidn.talk(greet).map_err(cannot).map(|()| oidn)
    }

    /// Denoises the colour, guided by albedo and normal where the picture has them.
    pub fn denoise(&self, picture: &mut Picture) -> Result<()> {
        let Picture { size, pixels, aovs } = picture;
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
        self.talk(|to, from| {
            let planes = if is_guided { 3 } else { 1 };
            to.write_all(cast_slice(&[size[0], size[1], planes]))?;
            to.write_all(cast_slice(pixels))?;
            if is_guided {
                for guide in [|it: &Aovs| it.albedo, |it: &Aovs| it.normal] {
                    to.write_all(cast_slice(&aovs.iter().map(guide).collect::<Vec<_>>()))?;
                }
            }
            from.read_exact(cast_slice_mut(pixels))
        })
        .map_err(|why| Error::Denoiser(format!("failed: {why}")))
    }

    /// Writes to the worker and reads from it. If it has ended, the error is its last words.
    fn talk(
        &self,
        exchange: impl FnOnce(&mut dyn Write, &mut dyn Read) -> io::Result<()>,
    ) -> std::result::Result<(), String> {
        let worker = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let pipes = worker.stdin.as_mut().zip(worker.stdout.as_mut());
        if pipes.is_some_and(|(to, from)| exchange(to, from).is_ok()) {
            return Ok(());
        }
        let status = worker.wait().map_err(|cause| cause.to_string())?;
        let said = worker.stderr.take().map(io::read_to_string);
        Err(match said {
            Some(Ok(said)) if !said.is_empty() => said.trim().into(),
            _ => format!("its process ended with {status}"),
        })
    }

    /// If this process is the worker, does its work. A program that calls [`Self::load`] calls
    /// this before anything else.
    pub fn serve_if_asked() -> Option<ExitCode> {
        let mut arguments = std::env::args_os().skip(1);
        arguments.next().filter(|first| first == WORKER)?;
        let outcome = serve(Path::new(&arguments.next()?));
        let outcome = outcome.inspect_err(|why| eprintln!("{why}"));
        Some(u8::from(outcome.is_err()).into())
    }
}

impl Drop for Oidn {
    fn drop(&mut self) {
        // This closes its input, which ends it.
        let _ = self.0.get_mut().map(Child::wait);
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

fn start(library: &Path) -> io::Result<Child> {
    const SEARCH: &str = "LD_LIBRARY_PATH";
    let mut command = Command::new(std::env::current_exe()?);
    command.arg(WORKER).arg(library);
    if let Some(folder) = library.parent().filter(|_| library.is_absolute()) {
        let others = std::env::var_os(SEARCH);
        let others = others.iter().flat_map(std::env::split_paths);
        let all = std::env::join_paths([folder.to_owned()].into_iter().chain(others));
        command.env(SEARCH, all.map_err(io::Error::other)?);
    }
    // It would print among the pixels.
    command.env_remove("OIDN_VERBOSE");
    // Ctrl-C is for claro, which then denoises what it has.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    command.stderr(Stdio::piped()).spawn()
}

/// Greets with one byte, then denoises pictures until the input ends.
fn serve(path: &Path) -> io::Result<()> {
    let library = Library::load(path).map_err(io::Error::other)?;
    let (mut input, mut output) = (io::stdin().lock(), io::stdout().lock());
    let mut answer = |bytes: &[u8]| output.write_all(bytes).and_then(|()| output.flush());
    answer(&[0])?;
    let mut head = [0u32; 3];
    while input.read_exact(cast_slice_mut(&mut head)).is_ok() {
        let [width, height, count] = head.map(|number| number as usize);
        let mut planes = vec![[0.0; 3]; width * height * count];
        input.read_exact(cast_slice_mut(&mut planes))?;
        let denoised = library.denoise([width, height], &mut planes);
        denoised.map_err(io::Error::other)?;
        answer(cast_slice(&planes[..width * height]))?;
    }
    Ok(())
}

/// The library's path, or its bare name for the system to search.
fn place() -> PathBuf {
    let name = match std::env::consts::OS {
        "linux" => "libOpenImageDenoise.so.2".into(),
        _ => libloading::library_filename("OpenImageDenoise"),
    };
    let within = |folder: &PathBuf| {
        let places = ["lib", "bin", "Library/bin"].map(|sub| folder.join(sub).join(&name));
        places.into_iter().find(|path| path.exists())
    };
    let variable = |name| std::path::absolute(std::env::var_os(name)?).ok();
    match variable("CLARO_OIDN") {
        Some(folder) if folder.is_dir() => within(&folder).unwrap_or(folder.join(name)),
        Some(file) => file,
        None => (variable("CONDA_PREFIX").as_ref().and_then(within)).unwrap_or(name.into()),
    }
}
