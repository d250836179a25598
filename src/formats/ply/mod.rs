//! PLY: a mesh for each texture, with normals, colours and texture coordinates where it has them.

mod body;
mod contents;
mod header;

use crate::formats::common::archive::gunzipped;
use crate::formats::common::census;
use crate::formats::common::context::ReadContext;
use crate::formats::common::flaws::Flaws;
use crate::formats::common::input::{Input, text};
use crate::formats::common::limits;
use crate::formats::common::model::{Choices, Model, stem};
use crate::formats::common::words::unpadded;
use crate::formats::images;
use crate::scene::error::{Result, bail};
use crate::scene::{InlineMaterial, Mesh, SharedMesh, Texture};
use body::{Binary, Text};
use contents::Contents;
use glam::{Affine3A, DVec3, Vec3};
use header::{Encoding, Header};
use std::ops::Range;
use std::path::Path;

fn whole(input: Input, path: &Path) -> Result<Vec<u8>> {
    // A header that is longer than the start, or in UTF-16, is judged below.
    if let Ok((header, offset)) = header::read(input.start()) {
        check_counts(&header)?;
        let length = body_length(&header, path, offset as u64..input.size())?;
        limits::TRIANGLES.check(header.triangles_in(length).unwrap_or(0))?;
    }
    input.whole()
}

fn parse(bytes: &[u8]) -> Result<(Header, Contents)> {
    let decoded = encoding_rs::Encoding::for_bom(bytes).map(|_| text(bytes));
    let bytes = match (bytes.strip_prefix("\u{feff}".as_bytes()), &decoded) {
        (Some(rest), _) => rest,
        (None, Some(text)) => text.as_bytes(),
        (None, None) => bytes,
    };
    let (header, offset) = header::read(bytes)?;
    check_counts(&header)?;
    let contents = match header.encoding {
        Encoding::LittleEndian => Contents::read(&header, &mut Binary::<false>(&bytes[offset..]))?,
        Encoding::BigEndian => Contents::read(&header, &mut Binary::<true>(&bytes[offset..]))?,
        Encoding::Text => {
            let file = &*String::from_utf8_lossy(bytes);
            let body = &file[String::from_utf8_lossy(&bytes[..offset]).len()..];
            let mut numbers = Text::new(file, unpadded(body));
            let contents = Contents::read(&header, &mut numbers)?;
            numbers.end()?;
            contents
        }
    };
    Ok((header, contents))
}

/// Its faces as one mesh, with that mesh's offset. The file may be gzipped.
pub fn read_mesh(path: &Path, context: &ReadContext) -> Result<(Mesh, DVec3)> {
    let (_, contents) = parse(&gunzipped(whole(context.open(path)?, path)?)?)?;
    let mut flaws = Flaws::default();
    let (offset, mut meshes) = contents.meshes(0, &mut flaws)?;
    flaws.report(path, context)?;
    Ok((meshes.pop().unwrap_or_default().1, offset))
}

pub fn read(input: Input, path: &Path, _: &Choices, context: &ReadContext) -> Result<Model> {
    let (header, contents) = parse(&whole(input, path)?)?;
    let (textures, mut flaws) = (&header.textures, Flaws::default());
    if textures.len() > 1 && !contents.numbers_its_textures() {
        context.warn(
            path,
            "it has several textures, and no `texnumber` to choose by; the first is used",
        );
    }
    let (offset, meshes) = contents.meshes(textures.len(), &mut flaws)?;
    flaws.report(path, context)?;
    images::check_together(textures.iter().filter_map(|name| context.find(path, name)))?;
    textures.iter().for_each(|name| context.mention(path, name));
    let (mut parts, mut materials) = (Vec::new(), Vec::new());
    for (number, mut mesh) in meshes {
        materials.push(material(&mut mesh, textures.get(number), path, context)?);
        parts.push((
            stem(path),
            SharedMesh::new(mesh)?,
            parts.len(),
            Affine3A::IDENTITY,
        ));
    }
    Model::of_parts(parts, &materials, offset)
}

fn material(
    mesh: &mut Mesh,
    texture: Option<&String>,
    path: &Path,
    context: &ReadContext,
) -> Result<InlineMaterial> {
    let mut material = InlineMaterial::default();
    match texture {
        Some(_) if mesh.uvs[0].is_empty() => context.warn(
            path,
            "it has no texture coordinates, so its texture is left out",
        ),
        Some(name) => {
            material.base_color.texture = context.texture(path, name)?.map(Texture::of_color)
        }
        None => {}
    }
    if material.base_color.texture.is_some() {
        // Scanners store the same colours in both.
        mesh.colors = Vec::new();
    }
    if material.base_color.texture.is_some() || !mesh.colors.is_empty() {
        material.base_color.factor = Vec3::ONE;
    }
    Ok(material)
}

/// In bytes, or for text in words. Those may be too few: a small file and lines near a comment are not counted.
fn body_length(header: &Header, path: &Path, body: Range<u64>) -> Result<u64> {
    let bytes = body.end - body.start;
    let count = |lines: &[u8]| [usize::from(!lines.contains(&b'#')) * census::count_words(lines)];
    Ok(match header.encoding {
        Encoding::Text if census::could_pass_a_limit(bytes) => {
            census::sum(path, body, count)?[0] as u64
        }
        Encoding::Text => 0,
        _ => bytes,
    })
}

fn check_counts(header: &Header) -> Result<()> {
    let count = |name: &str| {
        let named = header.elements.iter().filter(|e| e.name == name);
        named.map(|e| e.count).fold(0, usize::saturating_add)
    };
    limits::VERTICES.check(count("vertex"))?;
    limits::TRIANGLES.check(count("face"))?;
    if count("face") == 0 && count("tristrips") == 0 {
        bail!("it has no faces; a point cloud has no surface to render, so mesh it first");
    } else if header
        .elements
        .iter()
        .filter(|e| e.name == "vertex")
        .count()
        != 1
    {
        bail!("expected its header to have one \"element vertex\"");
    }
    Ok(())
}
