//! A glTF's bytes: the buffers that its URIs name, and the views into them.

use super::compression;
use super::schema::{Root, get};
use crate::formats::common::context::ReadContext;
use crate::formats::common::names::{self, blame_encoding, shown};
use crate::scene::error::{Result, bail, fault};
use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use rayon::prelude::*;
use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::Path;

pub struct File<'a> {
    pub root: &'a Root,
    pub path: &'a Path,
    pub context: &'a ReadContext,
    buffers: Vec<Cow<'a, [u8]>>,
    /// For each view, its bytes if they were compressed.
    inflated: Vec<Option<Vec<u8>>>,
}

/// What a URI stands for.
pub enum Resource {
    Data(Vec<u8>),
    File(String),
    Remote,
}

impl<'a> File<'a> {
    /// Reads the buffers. `binary` is a GLB's own.
    pub fn open(
        root: &'a Root,
        binary: Option<&'a [u8]>,
        path: &'a Path,
        context: &'a ReadContext,
    ) -> Result<Self> {
        let mut file = Self {
            root,
            path,
            context,
            buffers: Vec::new(),
            inflated: Vec::new(),
        };
        for packed in root
            .buffer_views
            .iter()
            .flat_map(|view| &view.extensions.meshopt)
        {
            context.spend(packed.count, packed.byte_stride)?;
        }
        let uris = root
            .images
            .iter()
            .map(|it| &it.uri)
            .chain(root.buffers.iter().map(|it| &it.uri));
        for uri in uris.flatten().filter(|uri| !uri.starts_with("data:")) {
            if let Ok(Resource::File(name)) = resolve(uri) {
                context.mention(path, &name);
            }
        }
        // A compressed view also names a fallback buffer, which need not exist.
        let views = &root.buffer_views;
        let used = views
            .iter()
            .map(|v| v.extensions.meshopt.as_ref().map_or(v.buffer, |m| m.buffer));
        let used: BTreeSet<usize> = used.collect();
        let buffers =
            (0..file.root.buffers.len())
                .into_par_iter()
                .map(|i| match used.contains(&i) {
                    true => file
                        .buffer(i, binary)
                        .map_err(|e| e.about(format!("buffer {i}"))),
                    false => Ok(Cow::default()),
                });
        file.buffers = buffers.collect::<Result<_>>()?;
        let inflated = views.par_iter().enumerate().map(|(i, view)| {
            let inflate = |m: &super::schema::Meshopt| {
                let packed = file.span(m.buffer, m.byte_offset, m.byte_length)?;

                compression::meshopt(packed, m, view.byte_length)
            };
            let bytes = view.extensions.meshopt.as_ref().map(inflate).transpose();
            bytes.map_err(|e| e.about(format!("buffer view {i}")))
        });
        file.inflated = inflated.collect::<Result<_>>()?;
        Ok(file)
    }

    fn buffer(&self, index: usize, binary: Option<&'a [u8]>) -> Result<Cow<'a, [u8]>> {
        let buffer = &self.root.buffers[index];
        let bytes: Cow<[u8]> = match buffer.uri.as_deref().map(resolve).transpose()? {
            Some(Resource::Data(bytes)) => bytes.into(),
            Some(Resource::File(name)) => {
                let (file, blame) = (shown(&name), blame_encoding(&name));
                let missing = || fault!("{file:?} is missing; it belongs beside the model{blame}");
                self.context
                    .read(&self.context.find(self.path, &name).ok_or_else(missing)?)?
                    .into()
            }
            Some(Resource::Remote) => bail!(
                "its URI is on the network, which is never used; download the file and name it by a relative path"
            ),
            None => binary
                .ok_or_else(|| fault!("it has no URI, and the file no binary chunk"))?
                .into(),
        };
        if bytes.len() < buffer.byte_length {
            bail!(
                "it is cut short, at {} of {} bytes",
                bytes.len(),
                buffer.byte_length
            );
        }
        self.context.spend(bytes.len(), 1)?;
        Ok(bytes)
    }

    fn span(&self, buffer: usize, offset: usize, length: usize) -> Result<&[u8]> {
        let bytes = get(&self.buffers, buffer, "buffer")?;
        let span = bytes.get(offset..).and_then(|rest| rest.get(..length));
        span.ok_or_else(|| {
            fault!(
                "{length} bytes at {offset} overrun buffer {buffer}, which has {}",
                bytes.len()
            )
        })
    }

    pub fn view(&self, index: usize) -> Result<&[u8]> {
        let view = get(&self.root.buffer_views, index, "buffer view")?;
        match &self.inflated[index] {
            Some(bytes) => Ok(bytes),
            None => self.span(view.buffer, view.byte_offset, view.byte_length),
        }
    }

    /// How many bytes the buffers really hold.
    pub fn size(&self) -> usize {
        let inflated = self.inflated.iter().flatten().map(Vec::len);
        self.buffers
            .iter()
            .map(|buffer| buffer.len())
            .chain(inflated)
            .sum()
    }

    pub fn warn(&self, what: impl std::fmt::Display) {
        self.context.warn(self.path, what);
    }
}

pub fn resolve(uri: &str) -> Result<Resource> {
    const BASE64: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
    );
    let unescaped = |text| percent_encoding::percent_decode_str(text);
    let file = |name| Resource::File(names::from_bytes(&Cow::from(unescaped(name))));
    Ok(match uri.split_once(':') {
        Some((scheme, rest)) if scheme.eq_ignore_ascii_case("data") => {
            let (kind, data) = rest
                .split_once(',')
                .ok_or_else(|| fault!("its data URI has no comma"))?;
            let data: Cow<[u8]> = unescaped(data).into();
            Resource::Data(match kind.ends_with(";base64") {
                true => BASE64
                    .decode(data)
                    .map_err(|e| fault!("its data URI is damaged: {e}"))?,
                false => data.into(),
            })
        }
        Some(("file", rest)) if rest.starts_with("///") => file(&rest[2..]),
        Some((scheme, rest)) if scheme.len() > 1 && rest.starts_with("//") => Resource::Remote,
        _ if uri.starts_with("//") => Resource::Remote,
        _ => file(uri),
    })
}
