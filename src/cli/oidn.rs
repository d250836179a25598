//! Open Image Denoise for the `claro` program, even where its library cannot share a process with
//! the drivers.
//!
//! A process has one C++ runtime, and the system's can be too old for a library from conda-forge. Then
//! a second `claro` process, which finds the library's own runtime first, does the work. It is given
//! the width, the height, the number of planes and those planes of RGB floats, and answers with the first.

use crate::post::oidn::{Library, Oidn, OidnFilter, library_path};
use bytemuck::{cast_slice, cast_slice_mut};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};

/// The second process's one argument.
pub const SERVE: &str = "--serve-open-image-denoise";

pub fn load() -> crate::render::Result<Oidn> {
    Oidn::load().or_else(|error| {
        let process = Process(library_path());
        let tried = process.denoise([1, 1], &mut [[0.0; 3]], &[]);
        tried.map(|()| Oidn(Box::new(process))).or(Err(error))
    })
}

/// With the library's path.
struct Process(PathBuf);

impl Process {
    fn exchange(&self, input: &[&[u8]], output: &mut [u8]) -> io::Result<()> {
        let folder = self.0.parent().filter(|_| self.0.is_absolute());
        let mut command = Command::new(std::env::current_exe()?);
        command.env("LD_LIBRARY_PATH", folder.ok_or(io::ErrorKind::NotFound)?);
        // With this it would print among the pixels.
        command.arg(SERVE).env_remove("OIDN_VERBOSE");
        // Ctrl-C is for claro, which then denoises what it has.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let sent = child
            .stdin
            .take()
            .map(|mut to| input.iter().try_for_each(|it| to.write_all(it)));
        let ended = child.wait_with_output()?;
        if !ended.status.success() {
            let said = String::from_utf8_lossy(&ended.stderr);
            return Err(io::Error::other(format!(
                "{}: {}",
                ended.status,
                said.trim()
            )));
        }
        sent.transpose()
            .and(ended.stdout.as_slice().read_exact(output))
    }
}

impl OidnFilter for Process {
    fn denoise(
        &self,
        [width, height]: [usize; 2],
        color: &mut [[f32; 3]],
        guides: &[Vec<[f32; 3]>],
    ) -> Result<(), String> {
        let (head, noisy) = ([width, height, 1 + guides.len()], color.to_vec());
        let planes = [&noisy].into_iter().chain(guides).map(|it| cast_slice(it));
        let input: Vec<_> = [cast_slice(&head)].into_iter().chain(planes).collect();
        self.exchange(&input, cast_slice_mut(color))
            .map_err(|cause| cause.to_string())
    }
}

/// The second process.
pub fn serve() -> super::Result<()> {
    let (library, mut head) = (Library::load(&library_path())?, [0usize; 3]);
    io::stdin().read_exact(cast_slice_mut(&mut head))?;
    let [width, height, count] = head;
    let mut planes = vec![vec![[0.0; 3]; width * height]; count];
    planes
        .iter_mut()
        .try_for_each(|it| io::stdin().read_exact(cast_slice_mut(it)))?;
    let (color, guides) = planes.split_first_mut().ok_or("there is no picture")?;
    library.denoise([width, height], color, guides)?;
    Ok(io::stdout().write_all(cast_slice(color))?)
}
