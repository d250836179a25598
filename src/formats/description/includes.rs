//! The files that are being included, one in another.

use crate::formats::common::limits;
use crate::scene::error::{Result, bail};
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Includes(Vec<PathBuf>);

impl Includes {
    /// Refuses a cycle, and too many levels. Gives the file's one true name.
    pub fn enter(&mut self, path: &Path) -> Result<PathBuf> {
        let real = path.canonicalize().unwrap_or(path.to_owned());
        if self.0.contains(&real) {
            bail!("{} includes itself", path.display());
        }
        limits::COMPOSITION.check(self.0.len())?;
        self.0.push(real.clone());
        Ok(real)
    }

    pub fn leave(&mut self) {
        self.0.pop();
    }
}
