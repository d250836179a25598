//! The grammar: a directive is a word, then its arguments, then parameters such as `"rgb L" [1 1 1]`.

use crate::formats::common::archive::gunzipped;
use crate::formats::common::input::text;
use crate::formats::common::limits;
use crate::formats::description::includes::Includes;
use crate::formats::description::spectrum::finite;
use crate::formats::description::{MainFile, Place};
use crate::scene::error::{Result, bail, fault};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// Each directive, with the numbers and the strings that come before its parameters.
#[rustfmt::skip]
const DIRECTIVES: &[(&str, usize, usize)] = &[
    ("Accelerator", 0, 1), ("ActiveTransform", 0, 1), ("AreaLightSource", 0, 1), ("Attribute", 0, 1), ("AttributeBegin", 0, 0),
    ("AttributeEnd", 0, 0), ("Camera", 0, 1), ("ColorSpace", 0, 1), ("ConcatTransform", 16, 0), ("CoordinateSystem", 0, 1),
    ("CoordSysTransform", 0, 1), ("Film", 0, 1), ("Identity", 0, 0), ("Import", 0, 1), ("Include", 0, 1), ("Integrator", 0, 1),
    ("LightSource", 0, 1), ("LookAt", 9, 0), ("MakeNamedMaterial", 0, 1), ("MakeNamedMedium", 0, 1), ("Material", 0, 1),
    ("MediumInterface", 0, 2), ("NamedMaterial", 0, 1), ("ObjectBegin", 0, 1), ("ObjectEnd", 0, 0), ("ObjectInstance", 0, 1),
    ("Option", 0, 0), ("PixelFilter", 0, 1), ("ReverseOrientation", 0, 0), ("Rotate", 4, 0), ("Sampler", 0, 1), ("Scale", 3, 0),
    ("Shape", 0, 1), ("Texture", 0, 3), ("Transform", 16, 0), ("TransformBegin", 0, 0), ("TransformEnd", 0, 0),
    ("TransformTimes", 2, 0), ("Translate", 3, 0), ("WorldBegin", 0, 0), ("WorldEnd", 0, 0),
];

#[derive(Default)]
pub struct Values {
    pub numbers: Vec<f64>,
    /// Also `true` and `false`.
    pub strings: Vec<String>,
}

pub struct Parameter {
    pub kind: String,
    pub name: String,
    pub values: Values,
    /// Whether the reader has asked for it.
    pub is_read: AtomicBool,
}

pub struct Directive {
    pub name: &'static str,
    pub arguments: Values,
    pub parameters: Vec<Parameter>,
    pub place: Place,
}

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    Word(&'a str),
    /// Without its quotes, and with its escapes.
    String(&'a str),
    Open,
    Close,
}

#[derive(Clone)]
struct Tokens<'a> {
    rest: &'a str,
    line: usize,
}

impl<'a> Tokens<'a> {
    fn advance(&mut self, bytes: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(bytes);
        taken
    }

    fn until(&self, is_end: impl Fn(u8) -> bool) -> usize {
        self.rest
            .bytes()
            .position(is_end)
            .unwrap_or(self.rest.len())
    }

    fn next(&mut self) -> Result<Option<Token<'a>>> {
        loop {
            let (token, length) = match self.rest.as_bytes() {
                [] => return Ok(None),
                [b'\r', b'\n', ..] | [b' ' | b'\t' | 0x0c, ..] => (None, 1),
                [b'\n' | b'\r', ..] => {
                    self.line += 1;
                    (None, 1)
                }
                [b'#', ..] => (None, self.until(|it| it == b'\n' || it == b'\r')),
                [b'[', ..] => (Some(Token::Open), 1),
                [b']', ..] => (Some(Token::Close), 1),
                [b'"', rest @ ..] => {
                    let mut is_escaped = false;
                    let is_end = |&it: &u8| {
                        let was_escaped = std::mem::replace(&mut is_escaped, false);
                        is_escaped = it == b'\\' && !was_escaped;
                        it == b'\n' || it == b'"' && !was_escaped
                    };
                    let end = rest.iter().position(is_end).filter(|&it| rest[it] == b'"');
                    let end = end.ok_or_else(|| fault!("a string has no closing quote"))?;
                    (Some(Token::String(&self.rest[1..=end])), end + 2)
                }
                _ => {
                    let end = self.until(|it| it.is_ascii_whitespace() || b"\"[]#".contains(&it));
                    (Some(Token::Word(&self.rest[..end])), end)
                }
            };
            self.advance(length);
            if token.is_some() {
                return Ok(token);
            }
        }
    }

    fn peek(&self) -> Option<Token<'a>> {
        self.clone().next().ok().flatten()
    }

    /// One value, or a list in brackets.
    fn values(&mut self, values: &mut Values) -> Result<()> {
        let mut is_list = false;
        loop {
            match self.next()? {
                Some(Token::Open) if !is_list => is_list = true,
                Some(Token::Close) if is_list => return Ok(()),
                // Any other backslash is of a path from Windows.
                Some(Token::String(text)) => values
                    .strings
                    .push(text.replace("\\\"", "\"").replace("\\\\", "\\")),
                Some(Token::Word(word @ ("true" | "false" | "All" | "StartTime" | "EndTime"))) => {
                    values.strings.push(word.into())
                }
                Some(Token::Word(word)) => {
                    values.numbers.push(finite(word).ok_or_else(|| {
                        fault!("expected a number, and found {:?}", shortened(word))
                    })?)
                }
                Some(_) => bail!("a bracket is out of place"),
                None => bail!("it is cut short"),
            }
            if !is_list {
                return Ok(());
            }
        }
    }

    fn directive(&mut self, file: &Arc<Path>) -> Result<Option<Directive>> {
        let word = match self.next()? {
            None => return Ok(None),
            Some(Token::Word(word)) => word,
            Some(_) => bail!("expected a directive, such as Shape"),
        };
        let known = DIRECTIVES.iter().find(|it| it.0 == word);
        let &(name, numbers, strings) =
            known.ok_or_else(|| fault!("unknown directive {:?}", shortened(word)))?;
        let (mut arguments, mut parameters) = (Values::default(), Vec::new());
        let place = Place {
            file: file.clone(),
            line: self.line,
        };
        while arguments.numbers.len() + arguments.strings.len() < numbers + strings {
            // One medium stands for both sides.
            match (name, arguments.strings.first(), self.peek()) {
                ("MediumInterface", Some(only), None | Some(Token::Word(_))) => {
                    arguments.strings.push(only.clone())
                }
                _ => self.values(&mut arguments)?,
            }
        }
        if (arguments.numbers.len(), arguments.strings.len()) != (numbers, strings) {
            bail!("expected {name} to have {numbers} numbers and {strings} strings");
        }
        while let Some(Token::String(declaration)) = self.peek() {
            self.next()?;
            let [kind, name] = declaration.split_whitespace().collect::<Vec<_>>()[..] else {
                bail!(
                    "expected a type and a name, such as \"float radius\", and found {:?}",
                    shortened(declaration)
                );
            };
            let mut values = Values::default();
            self.values(&mut values)?;
            parameters.push(Parameter {
                kind: kind.into(),
                name: name.into(),
                values,
                is_read: false.into(),
            });
        }
        Ok(Some(Directive {
            name,
            arguments,
            parameters,
            place,
        }))
    }
}

fn shortened(word: &str) -> String {
    word.chars().take(40).collect()
}

type Directives = Arc<Vec<Arc<Directive>>>;

pub struct Parser<'a> {
    file: MainFile<'a>,
    includes: Includes,
    /// Each file is parsed once.
    parsed: HashMap<PathBuf, Directives>,
}

impl<'a> Parser<'a> {
    /// The main file's directives, with those of included files in their places.
    pub fn parse(bytes: Vec<u8>, file: MainFile<'a>) -> Result<Directives> {
        let mut parser = Self {
            file,
            includes: Includes::default(),
            parsed: HashMap::new(),
        };
        parser.includes.enter(file.path)?;
        parser.directives(file.path, bytes)
    }

    fn directives(&mut self, path: &Path, bytes: Vec<u8>) -> Result<Directives> {
        let bytes = gunzipped(bytes).map_err(|e| e.in_file(path))?;
        let (text, file, mut all) = (text(&bytes), Arc::from(path), Vec::new());
        let mut tokens = Tokens {
            rest: &text,
            line: 1,
        };
        while let Some(directive) = tokens
            .directive(&file)
            .map_err(|e| e.at(tokens.line, None).in_file(path))?
        {
            if !["Include", "Import"].contains(&directive.name) {
                all.push(Arc::new(directive));
                continue;
            }
            let included = self
                .include(&directive, all.len())
                .map_err(|e| directive.place.blame(e))?;
            // What an imported file changes of the attributes ends with it.
            let scope = |name| {
                Arc::new(Directive {
                    name,
                    arguments: Values::default(),
                    parameters: Vec::new(),
                    place: directive.place.clone(),
                })
            };
            let is_import = directive.name == "Import";
            all.extend(is_import.then(|| scope("AttributeBegin")));
            all.extend_from_slice(&included);
            all.extend(is_import.then(|| scope("AttributeEnd")));
        }
        Ok(Arc::new(all))
    }

    fn include(&mut self, directive: &Directive, so_far: usize) -> Result<Directives> {
        let (name, context) = (&directive.arguments.strings[0], self.file.context);
        let path = context
            .find(self.file.path, name)
            .or_else(|| context.find(&directive.place.file, name));
        let path = path.ok_or_else(|| fault!("the file {name:?} is missing"))?;
        let real = self.includes.enter(&path)?;
        if !self.parsed.contains_key(&real) {
            let directives = self.directives(&path, context.read(&path)?)?;
            self.parsed.insert(real.clone(), directives);
        }
        self.includes.leave();
        limits::DIRECTIVES.check(so_far + self.parsed[&real].len())?;
        Ok(self.parsed[&real].clone())
    }
}
