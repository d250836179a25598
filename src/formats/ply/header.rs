//! A PLY file's header: its encoding, and the layout of its elements.

use crate::formats::common::names::{name, raw_text};
use crate::formats::common::words::{ParseError, Read, first_word, statements};
use crate::scene::error::{Result, bail};

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Text,
    LittleEndian,
    BigEndian,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

pub struct Property {
    /// In lower case.
    pub name: String,
    /// For a list, the type of its length.
    pub length: Option<Kind>,
    pub kind: Kind,
}

pub struct Element {
    /// In lower case.
    pub name: String,
    pub count: usize,
    pub properties: Vec<Property>,
}

pub struct Header {
    pub encoding: Encoding,
    pub elements: Vec<Element>,
    /// The images of MeshLab's `comment TextureFile`.
    pub textures: Vec<String>,
}

impl Header {
    /// The triangles in a body of so many bytes, or words if it is text, where the faces' corners are its only lists.
    pub fn triangles_in(&self, body: u64) -> Option<u64> {
        let width = |kind: Kind| match self.encoding {
            Encoding::Text => 1,
            _ => kind.bytes(),
        };
        let (mut left, mut lists) = (body, Vec::new());
        for element in &self.elements {
            for property in &element.properties {
                let fixed = width(property.length.unwrap_or(property.kind));
                left = left.checked_sub(fixed.checked_mul(element.count as u64)?)?;
                lists.extend(property.length.map(|_| (element, property)));
            }
        }
        match lists[..] {
            [(faces, corners)] if faces.name == "face" => {
                (left / width(corners.kind)).checked_sub((faces.count as u64).checked_mul(2)?)
            }
            _ => None,
        }
    }
}

impl Kind {
    fn bytes(self) -> u64 {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    fn new(word: &str) -> Read<'_, Self> {
        Ok(match word.to_ascii_lowercase().as_str() {
            "char" | "int8" => Self::I8,
            "uchar" | "uint8" => Self::U8,
            "short" | "int16" => Self::I16,
            "ushort" | "uint16" => Self::U16,
            "int" | "int32" => Self::I32,
            "uint" | "uint32" => Self::U32,
            "int64" => Self::I64,
            "uint64" => Self::U64,
            "float" | "float32" => Self::F32,
            "double" | "float64" => Self::F64,
            _ => return Err(ParseError::expected("a type, such as float or uchar", word)),
        })
    }
}

/// Reads the header, and gives the offset of the body.
pub fn read(bytes: &[u8]) -> Result<(Header, usize)> {
    const END: &[u8] = b"end_header";
    let start = bytes.trim_ascii_start();
    if !start
        .get(..3)
        .is_some_and(|s| s.eq_ignore_ascii_case(b"ply"))
    {
        bail!("it is not PLY: it does not start with \"ply\"");
    }
    let mut offset = 0;
    let mut lines = bytes.split_inclusive(|byte| b"\r\n".contains(byte));
    let Some(last) = lines.find(|line| {
        offset += line.len();
        line.trim_ascii().eq_ignore_ascii_case(END)
    }) else {
        bail!("the file is cut short or damaged: its header has no \"end_header\"");
    };
    // A binary body may start with a line feed, so the first line says how lines end.
    let first_end = start.iter().position(|byte| b"\r\n".contains(byte));
    let has_pairs = first_end.is_some_and(|at| start[at..].starts_with(b"\r\n"));
    let text = raw_text(&bytes[..offset - last.len()]);
    let header = parse(&text).map_err(|e| e.within(&text))?;
    let has_feed = has_pairs && last.ends_with(b"\r") && bytes.get(offset) == Some(&b'\n');
    Ok((header, offset + usize::from(has_feed)))
}

fn parse(text: &str) -> Read<'_, Header> {
    let (mut encoding, mut elements, mut textures) = (None, Vec::<Element>::new(), Vec::new());
    for (keyword, rest) in statements(text) {
        let words: Vec<_> = rest.split_whitespace().collect();
        match (keyword.to_ascii_lowercase().as_str(), &words[..]) {
            ("format", &[name, ..]) => {
                encoding = Some(match name.to_ascii_lowercase().as_str() {
                    "ascii" => Encoding::Text,
                    "binary_little_endian" => Encoding::LittleEndian,
                    "binary_big_endian" => Encoding::BigEndian,
                    _ => {
                        let known = "ascii, binary_little_endian or binary_big_endian";
                        return Err(ParseError::expected(known, name));
                    }
                });
            }
            ("element", &[name, count]) => elements.push(Element {
                name: name.to_ascii_lowercase(),
                count: (count.parse()).map_err(|_| ParseError::expected("a count", count))?,
                properties: Vec::new(),
            }),
            ("element", _) => return Err(ParseError::expected("a name and a count", rest)),
            ("property", words) => {
                let (length, kind, name) = match *words {
                    [list, length, kind, name] if list.eq_ignore_ascii_case("list") => {
                        (Some(Kind::new(length)?), kind, name)
                    }
                    [kind, name] => (None, kind, name),
                    _ => return Err(ParseError::expected("a type and a name", rest)),
                };
                let stray = || ParseError::expected("an element before its properties", keyword);
                let element = elements.last_mut().ok_or_else(stray)?;
                element.properties.push(Property {
                    name: name.to_ascii_lowercase(),
                    length,
                    kind: Kind::new(kind)?,
                });
            }
            ("comment", &[kind, _, ..]) if kind.eq_ignore_ascii_case("TextureFile") => {
                textures.push(name(first_word(rest).1));
            }
            // Some exporters sign their name without "comment" before it.
            _ => {}
        }
    }
    let first = statements(text).next().unwrap_or_default().0;
    Ok(Header {
        encoding: encoding.ok_or_else(|| ParseError::expected("a \"format\" line next", first))?,
        elements,
        textures,
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_bodys_length_gives_its_triangles() {
        let triangles = |format: &str, more: &str, body| {
            let header = format!(
                "ply\nformat {format} 1.0\nelement vertex 5\nproperty float x\nproperty double y\nelement face 2\n\
                property list uchar int vertex_indices\nproperty short flags\n{more}end_header\n"
            );
            super::read(header.as_bytes()).unwrap().0.triangles_in(body)
        };
        // A quad and a pentagon.
        assert_eq!(triangles("ascii", "", 5 * 2 + 6 + 7), Some(5));
        assert_eq!(
            triangles("binary_big_endian", "", 5 * 12 + 19 + 23),
            Some(5)
        );
        assert_eq!(triangles("ascii", "", 0), None);
        assert_eq!(
            triangles("ascii", "property list uchar float texcoord\n", 99),
            None
        );
    }
}
