//! What the scene descriptions of Mitsuba and pbrt share.

pub mod includes;
pub mod ior;
pub mod material;
pub mod medium;
pub mod quadric;
pub mod spectrum;
pub mod texture;
pub mod world;

use super::common::context::ReadContext;
use crate::scene::Error;
use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

/// A line of a file.
#[derive(Clone)]
pub struct Place {
    pub file: Arc<Path>,
    pub line: usize,
}

impl Place {
    pub fn blame(&self, error: Error) -> Error {
        error.at(self.line, None).in_file(&self.file)
    }

    pub fn fault(&self, cause: impl Display) -> Error {
        self.blame(Error::new(cause))
    }
}

/// The file that was opened. It stands in every warning, so that each is given once.
#[derive(Clone, Copy)]
pub struct MainFile<'a> {
    pub path: &'a Path,
    pub context: &'a ReadContext,
}

impl MainFile<'_> {
    pub fn warn(&self, what: impl Display) {
        self.context.warn(self.path, what);
    }
}
