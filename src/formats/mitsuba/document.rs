//! The tree of a scene's XML, with its includes, its `$parameters` and its references resolved.

use crate::formats::common::input::text;
use crate::formats::common::limits;
use crate::formats::common::xml::for_each_element;
use crate::formats::description::includes::Includes;
use crate::formats::description::{MainFile, Place};
use crate::scene::error::{Result, bail, fault};
use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// An include that is repeated counts for at least so many bytes.
const LEAST_REPEATED: usize = 4096;

pub struct Node {
    /// In lower case.
    pub tag: String,
    pub attributes: Vec<(String, String)>,
    pub children: Vec<usize>,
    pub place: Place,
    /// Whether the reader has asked for it.
    pub is_read: Cell<bool>,
}

impl Node {
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes
            .iter()
            .find(|it| it.0 == name)
            .map(|it| it.1.trim())
    }

    fn required(&self, name: &str) -> Result<&str> {
        self.attribute(name)
            .ok_or_else(|| fault!("<{}> has no {name}", self.tag))
    }
}

#[derive(Default)]
pub struct Document {
    /// The first is the root.
    pub nodes: Vec<Node>,
    pub ids: HashMap<String, usize>,
    /// Whether it is written for Mitsuba 0.x.
    pub is_old: bool,
    /// The names that it declares or uses with a `$`.
    pub parameters: BTreeSet<String>,
    /// Where files are looked for, besides the scene's own folder.
    folders: Vec<String>,
}

struct Builder<'a> {
    file: MainFile<'a>,
    document: Document,
    values: BTreeMap<String, String>,
    includes: Includes,
    included: HashSet<PathBuf>,
    repeated: usize,
}

impl Document {
    pub fn read(bytes: &[u8], defines: &BTreeMap<String, String>, file: MainFile) -> Result<Self> {
        let mut builder = Builder {
            file,
            document: Self::default(),
            values: defines.clone(),
            includes: Includes::default(),
            included: HashSet::new(),
            repeated: 0,
        };
        builder.includes.enter(file.path)?;
        builder.add_file(file.path, bytes, None)?;
        Ok(builder.document)
    }

    /// The name, from the scene's folder, of a file that a line names.
    pub fn locate(&self, name: &str, place: &Place, file: MainFile) -> String {
        let beside = pathdiff::diff_paths(&place.file, file.path.parent().unwrap_or(Path::new("")));
        let beside = beside
            .as_deref()
            .and_then(Path::parent)
            .map(|it| it.to_string_lossy().into_owned());
        let folders = self
            .folders
            .iter()
            .rev()
            .cloned()
            .chain([String::new()])
            .chain(beside);
        let mut names = folders.map(|it| Path::new(&it).join(name).to_string_lossy().into_owned());
        names
            .find(|it| file.context.find(file.path, it).is_some())
            .unwrap_or(name.into())
    }
}

/// Each element of one file, with its depth.
fn elements(path: &Path, bytes: &[u8]) -> Result<Vec<(usize, Node)>> {
    let (text, file, mut all) = (text(bytes), Arc::<Path>::from(path), Vec::new());
    let (mut line, mut counted) = (1, 0);
    for_each_element(&text, |_, element| {
        limits::COMPOSITION.check(element.depth)?;
        line += text.as_bytes()[counted..element.start]
            .iter()
            .filter(|it| **it == b'\n')
            .count();
        counted = element.start;
        let attributes = element
            .attributes
            .iter()
            .map(|(name, value)| (name.to_string(), value.to_string()));
        let node = Node {
            tag: element.name.to_lowercase(),
            attributes: attributes.collect(),
            children: Vec::new(),
            place: Place {
                file: file.clone(),
                line,
            },
            is_read: Cell::new(false),
        };
        all.push((element.depth, node));
        Ok(())
    })?;
    Ok(all)
}

impl Builder<'_> {
    /// An included file's elements go into `parent`.
    fn add_file(&mut self, path: &Path, bytes: &[u8], parent: Option<usize>) -> Result<()> {
        let elements = elements(path, bytes).map_err(|e| e.in_file(path))?;
        match elements.first() {
            Some((_, root)) if root.tag == "scene" || parent.is_some() => {}
            Some((_, root)) => {
                return Err(root.place.fault(format!(
                    "it is not a Mitsuba scene: expected <scene>, and found <{}>",
                    root.tag
                )));
            }
            None => return Err(fault!("it is not XML: it has no element").in_file(path)),
        }
        let mut open = Vec::new();
        for (depth, node) in elements {
            open.truncate(depth);
            let (around, place) = (open.last().copied().or(parent), node.place.clone());
            open.push(self.add(node, around).map_err(|e| place.blame(e))?);
        }
        Ok(())
    }

    /// Gives the node that its children go into.
    fn add(&mut self, mut node: Node, parent: Option<usize>) -> Result<usize> {
        for (name, value) in &mut node.attributes {
            *value = self.substituted(value)?;
            if name == "name" && node.tag != "default" {
                *value = snake_case(value);
            }
        }
        let index = self.document.nodes.len();
        let Some(parent) = parent else {
            if index > 0 {
                bail!("<{}> comes after the end of <scene>", node.tag);
            }
            self.document.is_old = node
                .attribute("version")
                .is_some_and(|it| it.starts_with("0."));
            self.document.nodes.push(node);
            return Ok(index);
        };
        match node.tag.as_str() {
            "scene" => {}
            "include" => self.include(&node, parent)?,
            "path" => self.document.folders.push(node.required("value")?.into()),
            "default" => {
                let (name, value) = (node.required("name")?, node.required("value")?);
                self.values.entry(name.into()).or_insert(value.into());
                self.document.parameters.insert(name.into());
            }
            "alias" => {
                let id = node.required("id")?;
                let known = self
                    .document
                    .ids
                    .get(id)
                    .copied()
                    .ok_or_else(|| fault!("nothing has the id {id:?}"))?;
                self.document.ids.insert(node.required("as")?.into(), known);
            }
            tag => {
                let id = node.attribute("id").filter(|_| tag != "ref");
                self.document
                    .ids
                    .extend(id.map(|id| (id.to_owned(), index)));
                self.document.nodes[parent].children.push(index);
                self.document.nodes.push(node);
                return Ok(index);
            }
        }
        Ok(parent)
    }

    fn include(&mut self, node: &Node, parent: usize) -> Result<()> {
        let name = self
            .document
            .locate(node.required("filename")?, &node.place, self.file);
        let path = self.file.context.find(self.file.path, &name);
        let path = path.ok_or_else(|| fault!("the file {name:?} is missing"))?;
        let real = self.includes.enter(&path)?;
        let bytes = self.file.context.read(&path)?;
        if !self.included.insert(real) {
            self.repeat(bytes.len().max(LEAST_REPEATED))?;
        }
        self.add_file(&path, &bytes, Some(parent))?;
        self.includes.leave();
        Ok(())
    }

    fn repeat(&mut self, bytes: usize) -> Result<()> {
        self.repeated += bytes;
        limits::REPEATED.check(self.repeated)
    }

    /// After each `$`, the longest name that has a value is replaced by it.
    fn substituted(&mut self, text: &str) -> Result<String> {
        let mut pieces = text.split('$');
        let mut whole = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let word = piece
                .split(|c: char| !c.is_alphanumeric() && c != '_')
                .next()
                .unwrap_or_default();
            let mut starts = (1..=piece.len().min(256))
                .rev()
                .filter_map(|end| piece.get(..end));
            match starts.find_map(|it| self.values.get_key_value(it)) {
                _ if whole.ends_with('\\') => {
                    whole.replace_range(whole.len() - 1.., &format!("${piece}"))
                }
                Some((name, value)) => {
                    whole.extend([value, &piece[name.len()..]]);
                    self.document.parameters.insert(name.clone());
                    self.repeat(value.len())?;
                }
                None if word.is_empty() => whole.extend(["$", piece]),
                None => bail!("${word} has no value; give it a <default>, or add -D {word}=VALUE"),
            }
        }
        Ok(whole)
    }
}

/// Mitsuba 0.x writes `intIOR` for `int_ior`.
fn snake_case(name: &str) -> String {
    let (mut snake, mut last) = (String::new(), ' ');
    for letter in name.chars() {
        snake.extend((letter.is_ascii_uppercase() && last.is_ascii_lowercase()).then_some('_'));
        snake.push(letter.to_ascii_lowercase());
        last = letter;
    }
    snake
}
