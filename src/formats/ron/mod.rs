//! claro's own scene format, which is RON.

pub mod fields;
mod grid;
mod lamps;
pub mod map;
pub mod material;
mod motion;
pub mod overrides;
mod pattern;
pub mod read;
pub mod schema;
mod shot;
pub mod write;

mod transform;
pub mod values;

pub use map::ImageSource;
pub use material::material;
pub use values::Text;

use crate::formats::common::locate::folder;
use crate::scene::error::{Error, Result, unknown};
use ron::extensions::Extensions;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// With these, a file says `fov: 40` and `Metal(roughness: 0.2)`, with no `Some` or double brackets.
pub fn dialect() -> ron::Options {
    ron::Options::default()
        .with_default_extension(Extensions::IMPLICIT_SOME | Extensions::UNWRAP_VARIANT_NEWTYPES)
}

pub fn parse(text: &str) -> Result<schema::Scene> {
    dialect()
        .from_str(text)
        .map_err(|e| Error::new(e.code).at(e.span.start.line, Some(e.span.start.col)))
}

/// A scene file's text and place on disk.
pub struct SourceText<'a> {
    pub text: &'a str,
    pub path: &'a Path,
}

impl SourceText<'_> {
    /// A path in the file is relative to the file, with either kind of slash.
    pub fn resolve(&self, path: &Text) -> PathBuf {
        folder(self.path).join(path.text.replace('\\', "/"))
    }

    /// Places an error at the opening quote of a string.
    pub fn at(&self, string: &Text, error: Error) -> Error {
        let offset = string
            .address
            .and_then(|address| address.checked_sub(self.text.as_ptr().addr() + 1));
        let offset = offset.or_else(|| self.text.find(&format!("{:?}", string.text)));
        let Some(before) = offset.and_then(|offset| self.text.get(..offset)) else {
            return error;
        };
        let column = before.chars().rev().take_while(|&c| c != '\n').count();
        error.at(before.matches('\n').count() + 1, Some(column + 1))
    }

    /// Fails at the first of `names` that is not among the `known`.
    pub fn expect<'b>(
        &self,
        kind: &str,
        names: impl Iterator<Item = &'b Text>,
        known: impl Iterator<Item = &'b str> + Clone,
    ) -> Result<()> {
        let set = std::cell::LazyCell::new(|| known.clone().collect::<HashSet<_>>());
        match { names }.find(|name| !set.contains(name.text.as_str())) {
            Some(name) => Err(self.at(name, unknown(kind, &name.text, known.clone()))),
            None => Ok(()),
        }
    }
}
