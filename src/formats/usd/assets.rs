//! Finds and opens the files of a stage. A `.usdz` is taken for a folder: `a.usdz/b.png` is its member.

use super::{class_arcs, crate_file, text_file};
use crate::formats::common::archive::{Archive, normalized};
use crate::formats::common::context::ReadContext;
use crate::formats::common::input::{Input, text};
use crate::formats::common::limits;
use crate::formats::common::locate::{Locator, extension, folder, on_disk};
use crate::formats::common::names::from_bytes;
use crate::scene::Image;
use crate::scene::error::{Error, Result, bail, fault};
use openusd::ar::{Asset, ResolvedPath, Resolver};
use openusd::usda::parser::Parser;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

#[derive(Default)]
pub struct Assets {
    locator: Locator,
    archives: RefCell<BTreeMap<PathBuf, Result<Rc<Archive>>>>,
    layers: RefCell<BTreeSet<PathBuf>>,
    images: RefCell<BTreeMap<PathBuf, Option<Arc<Image>>>>,
    /// Why the first layer that was refused was.
    refusal: RefCell<Option<Error>>,
    /// The size of all layers.
    pub bytes: Cell<usize>,
}

/// openusd names files by text.
pub fn identifier(path: &Path) -> String {
    let mut whole = PathBuf::new();
    for step in std::path::absolute(path)
        .unwrap_or(path.into())
        .components()
    {
        match step {
            Component::ParentDir if !whole.is_symlink() => drop(whole.pop()),
            step => whole.push(step),
        }
    }
    from_bytes(whole.as_os_str().as_encoded_bytes())
}

fn is_layer(path: &Path) -> bool {
    ["usd", "usda", "usdc"].contains(&extension(path).as_str())
}

/// The archive that a path leads into, and the member's name.
fn split(path: &Path) -> Option<(&Path, String)> {
    let archive = path
        .ancestors()
        .find(|it| extension(it) == "usdz" && it.is_file())?;
    Some((
        archive,
        path.strip_prefix(archive).ok()?.to_string_lossy().into(),
    ))
}

impl Assets {
    fn archive(&self, path: &Path) -> Result<Rc<Archive>> {
        let open = || Archive::open(Input::open(path)?.whole()?).map(Rc::new);
        let mut archives = self.archives.borrow_mut();
        let archive = archives.entry(path.into()).or_insert_with(open);
        archive.clone().map_err(|e| e.in_file(path))
    }

    fn layer(&self, path: &Path) -> Result<Vec<u8>> {
        let bytes = match split(path) {
            Some((archive, member)) => {
                let archive = self.archive(archive)?;
                if !is_layer(path) {
                    bail!(
                        "expected a USD layer in the package; one package in another is not read"
                    );
                }
                archive.read(&member)?
            }
            None => Input::open(path)?.whole()?,
        };
        let is_new = self.layers.borrow_mut().insert(path.into());
        let bytes = if bytes.starts_with(crate_file::MAGIC) {
            crate_file::check(&bytes).map(|()| bytes)?
        } else {
            let text = text(&bytes);
            text_file::check(&text)?;
            text.into_owned().into()
        };
        if is_new {
            self.bytes.set(self.bytes.get() + bytes.len());
            limits::DECODED.check(self.bytes.get())?;
            class_arcs::check(&bytes)?;
        }
        Ok(bytes)
    }

    /// Why a layer could not be read, with its name and line. openusd keeps neither.
    pub fn fault(&self) -> Option<Error> {
        let misspelt = |path: &PathBuf| {
            let bytes = self
                .layer(path)
                .ok()
                .filter(|it| !it.starts_with(crate_file::MAGIC))?;
            let text = text(&bytes);
            let mut parser = Parser::new(&text);
            let error = fault!("{:#}", parser.parse().err()?);
            Some(
                match parser.last_error_highlight() {
                    Some(place) => error.at(place.line, Some(place.column)),
                    None => error,
                }
                .in_file(path),
            )
        };
        let layers = self.layers.borrow().clone();
        self.refusal
            .take()
            .or_else(|| layers.iter().find_map(misspelt))
    }

    /// Those on the disk that were opened.
    pub fn files(&self) -> Vec<PathBuf> {
        let layers = self.layers.borrow();
        let loose = layers.iter().filter(|it| split(it).is_none());
        loose
            .chain(self.archives.borrow().keys())
            .cloned()
            .collect()
    }

    pub fn is_packaged(path: &Path) -> bool {
        split(path).is_some()
    }

    /// The image that an attribute names, and its path; or a warning.
    pub fn image(
        &self,
        name: &openusd::sdf::AssetPath,
        model: &Path,
        context: &ReadContext,
    ) -> Result<Option<(Arc<Image>, PathBuf)>> {
        let written = name.as_str();
        let Some(path) = name
            .resolved_path()
            .filter(|it| !it.is_empty())
            .map(on_disk)
            .map(PathBuf::from)
        else {
            let why = if written.contains("<UDIM>") {
                "is a set of UDIM tiles"
            } else {
                "is missing"
            };
            context.warn(
                model,
                format!("the texture {written:?} {why}, and is left out"),
            );
            return Ok(None);
        };
        if !self.images.borrow().contains_key(&path) {
            let image = match split(&path) {
                Some((archive, member)) => {
                    context.embedded_texture(model, &member, &self.archive(archive)?.read(&member)?)
                }
                None => context.unless_unsupported(
                    model,
                    &format!("the texture {written:?}"),
                    context.image(&path),
                ),
            };
            self.images.borrow_mut().insert(path.clone(), image?);
        }
        let image = self.images.borrow()[&path].clone();
        Ok(image.map(|image| (image, path)))
    }

    /// The path of a grid or a profile, or a warning where it is missing or inside a package.
    pub fn plain_file(
        &self,
        name: &openusd::sdf::AssetPath,
        model: &Path,
        context: &ReadContext,
    ) -> Option<PathBuf> {
        let path = name
            .resolved_path()
            .filter(|it| !it.is_empty())
            .map(on_disk)
            .map(PathBuf::from);
        let path = path.filter(|it| !Self::is_packaged(it));
        if path.is_none() {
            context.warn(
                model,
                format!(
                    "the file {:?} is missing or inside a package, and is left out",
                    name.as_str()
                ),
            );
        }
        path
    }
}

pub struct SharedAssets(pub Rc<Assets>);

impl Resolver for SharedAssets {
    fn create_identifier(&self, name: &str, anchor: Option<&ResolvedPath>) -> String {
        let Some(anchor) = anchor.filter(|_| !name.is_empty()) else {
            return name.into();
        };
        let anchor = PathBuf::from(on_disk(&anchor.to_string()));
        let mut name = name.replace('\\', "/");
        if let Some((package, member)) = name
            .strip_suffix(']')
            .and_then(|it| it.split_once(".usdz["))
        {
            name = format!("{package}.usdz/{member}");
        }
        // On Windows, `//host/share` would reach the network.
        let local = name.strip_prefix("//").map(|it| it.trim_start_matches('/'));
        let exact = folder(&anchor).join(on_disk(local.unwrap_or(&name)));
        // Many layers share a name, so only other files are looked for elsewhere.
        let is_texture =
            !is_layer(&exact) && extension(&exact) != "usdz" && split(&anchor).is_none();
        let found = is_texture.then(|| self.0.locator.find(folder(&anchor), &name));
        identifier(&found.flatten().unwrap_or(exact))
    }

    fn resolve(&self, identifier: &str) -> Option<ResolvedPath> {
        let path = PathBuf::from(on_disk(identifier));
        let Some((archive, member)) = split(&path) else {
            return path.exists().then(|| ResolvedPath::new(identifier));
        };
        match self.0.archive(archive) {
            Ok(archive) if member.is_empty() => {
                let first = archive.names.iter().find(|it| is_layer(Path::new(it)));
                let first = first.map(|it| normalized(it));
                Some(ResolvedPath::new(first.map_or(identifier.into(), |it| {
                    format!("{identifier}/{it}")
                })))
            }
            Ok(archive) if !archive.contains(&member) => None,
            // Opening it tells what is wrong.
            _ => Some(ResolvedPath::new(identifier)),
        }
    }

    fn resolve_for_new_asset(&self, _: &str) -> Option<ResolvedPath> {
        None
    }

    fn open_asset(&self, resolved: &ResolvedPath) -> io::Result<Box<dyn Asset>> {
        let path = PathBuf::from(on_disk(&resolved.to_string()));
        // The stage is lost already, and a layer that was refused must not pass at a second try.
        let refusal = self.0.refusal.borrow().clone();
        match refusal.map_or_else(|| self.0.layer(&path).map_err(|e| e.in_file(&path)), Err) {
            Ok(bytes) => Ok(Box::new(io::Cursor::new(bytes))),
            Err(error) => {
                self.0.refusal.borrow_mut().get_or_insert(error.clone());
                Err(io::Error::other(error))
            }
        }
    }
}
