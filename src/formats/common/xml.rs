//! XML, streamed.

use super::limits;
use crate::scene::error::{Error, Result, bail};
use quick_xml::events::{BytesStart, Event};
use std::borrow::Cow;

pub struct Element<'a> {
    /// Like the attributes' names, without its namespace.
    pub name: &'a str,
    pub attributes: Vec<(&'a str, Cow<'a, str>)>,
    /// How many elements it lies in.
    pub depth: usize,
    /// The index of its first byte.
    pub start: usize,
}

impl Element<'_> {
    pub fn text(&self, name: &str) -> Option<&str> {
        let found = self.attributes.iter().find(|it| it.0 == name);
        found.map(|it| it.1.trim())
    }
}

/// Shows `visit` each element with the name of its parent. Entities of a DTD are not expanded.
pub fn for_each_element(
    text: &str,
    mut visit: impl FnMut(&str, &Element) -> Result<()>,
) -> Result<()> {
    let (mut reader, mut open) = (quick_xml::Reader::from_str(text), Vec::<String>::new());
    let mut step = |event, start| {
        let is_open = matches!(event, Event::Start(_));
        match event {
            Event::Start(tag) | Event::Empty(tag) => {
                let element = element(&tag, open.len(), start)?;
                visit(open.last().map_or("", |it| it), &element)?;
                open.extend(is_open.then(|| element.name.into()));
                limits::NESTING.check(open.len())?;
            }
            Event::End(_) => drop(open.pop()),
            Event::Eof if open.is_empty() => return Ok(false),
            Event::Eof => bail!("it is cut short"),
            _ => {}
        }
        Ok(true)
    };
    loop {
        let start = reader.buffer_position() as usize;
        match reader
            .read_event()
            .map_err(explained)
            .and_then(|it| step(it, start))
        {
            Ok(true) => {}
            Ok(false) => return Ok(()),
            Err(error) => {
                let before = text.bytes().take(start).filter(|&it| it == b'\n');
                return Err(error.at(before.count() + 1, None));
            }
        }
    }
}

fn explained(error: quick_xml::Error) -> Error {
    let cause = std::error::Error::source(&error).map(|it| format!(": {it}"));
    Error::new(error.to_string() + &cause.unwrap_or_default())
}

fn element<'a>(tag: &'a BytesStart, depth: usize, start: usize) -> Result<Element<'a>> {
    let mut attributes = Vec::new();
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute.map_err(Error::new)?;
        let value = attribute.normalized_value(quick_xml::XmlVersion::Implicit1_0);
        let name = match attribute.key.as_namespace_binding() {
            Some(_) => attribute.key.into_inner(),
            None => attribute.key.local_name().into_inner(),
        };
        attributes.push((name, value.map_err(explained)?));
    }
    Ok(Element {
        name: tag.local_name().into_inner(),
        attributes,
        depth,
        start,
    })
}
