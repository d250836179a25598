//! Pictures of light as it was traced: OpenEXR and Radiance HDR.

use super::channels::{self, Content};
use super::pixels::io_error;
use super::{CameraHeader, Encoding, Error, Format, Part, Result, Stamp, cryptomatte, replace};
use crate::formats::images::{color_channels, exr_to_rec_709};
use crate::render::compositing::Compositing;
use crate::render::{Aovs, Picture};
use exr::block::{UncompressedBlock, writer::ChunksWriter};
use exr::meta::attribute::{
    AttributeValue, ChannelDescription, IntegerBounds, LineOrder, SampleType, Text,
};
use exr::meta::{BlockDescription, MetaData, header::Header};
use exr::prelude::{Compression, ReadChannels, ReadLayers};
use glam::Vec3;
use half::f16;
use image::codecs::hdr::HdrEncoder;
use std::io::{self, Seek, Write};
use std::path::Path;

/// The EXR attribute that holds a [`Part`], as JSON.
const ATTRIBUTE: &str = "claro";
const COLORS: [&str; 3] = ["R", "G", "B"];

/// A picture, and what an EXR says about it.
pub struct Radiance {
    pub picture: Picture,
    /// Which of the picture's AOVs are in the file.
    pub content: Content,
    /// Where it lies, if it is a region of a larger picture.
    pub within: Option<Within>,
    pub part: Option<Part>,
    /// Of a frame.
    pub stamp: Option<Stamp>,
    pub camera: CameraHeader,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Within {
    /// From the top left of the whole picture.
    pub origin: [i32; 2],
    pub whole: [u32; 2],
}

impl From<Picture> for Radiance {
    fn from(picture: Picture) -> Self {
        Self {
            picture,
            content: Content::Color,
            within: None,
            part: None,
            stamp: None,
            camera: CameraHeader::default(),
        }
    }
}

/// Saves a picture as EXR or HDR. An HDR holds only the colour.
pub fn write_radiance(path: &Path, radiance: &Radiance, encoding: Encoding) -> Result<()> {
    let Picture { size, pixels, .. } = &radiance.picture;
    let has_passes =
        radiance.content == Content::Aovs && radiance.picture.compositing.layout.has_passes;
    if let Some(reason) = encoding.objection_to_passes().filter(|_| has_passes) {
        return Err(Error::refused(path, reason));
    }
    match Format::of(path)? {
        Format::Exr => replace(path, |file| {
            write_exr(file, radiance, encoding).map_err(|error| match error {
                exr::error::Error::Io(cause) => cause,
                other => io::Error::other(other),
            })
        }),
        Format::Hdr => replace(path, |file| {
            let pixels: Vec<_> = pixels.iter().map(|&p| image::Rgb(p)).collect();
            let mut bytes = Vec::new();
            let encoded =
                HdrEncoder::new(&mut bytes).encode(&pixels, size[0] as usize, size[1] as usize);
            encoded.map_err(io_error)?;
            // A comment may follow the first line.
            let (first, rest) =
                bytes.split_at(bytes.iter().position(|it| *it == b'\n').unwrap_or(0));
            let comment = radiance
                .stamp
                .as_ref()
                .map(|it| format!("\n# {}", it.text()));
            [first, comment.unwrap_or_default().as_bytes(), rest]
                .iter()
                .try_for_each(|it| file.write_all(it))
        }),
        _ => Err(Error::refused(path, "must end in .exr or .hdr")),
    }
}

/// A channel's name, and its value at the index of a pixel.
type ChannelValues<'a> = (String, Box<dyn Fn(usize) -> f32 + Sync + 'a>);

/// In the alphabetical order that the format demands.
fn sources(
    Radiance {
        picture, content, ..
    }: &Radiance,
) -> Vec<ChannelValues<'_>> {
    let (pixels, mut all) = (&picture.pixels, Vec::<ChannelValues>::new());
    for (c, name) in COLORS.into_iter().enumerate() {
        all.push((name.into(), Box::new(move |i| pixels[i][c])));
        if let (Some(aovs), Content::Aovs) = (&picture.aovs, content) {
            let rest = move |i: usize| aovs[i].indirect(pixels[i])[c];
            all.push((format!("indirect.{name}"), Box::new(rest)));
        }
    }
    if let Some(aovs) = &picture.aovs {
        for channel in content.channels() {
            all.push((channel.name.into(), Box::new(|i| (channel.get)(&aovs[i]))));
        }
    }
    let Compositing { layout, values, .. } = &picture.compositing;
    let (numbers, stride) = (bytemuck::cast_slice::<_, f32>(values), 4 * layout.stride());
    for (name, at) in channels::of_compositing(layout)
        .into_iter()
        .filter(|_| *content == Content::Aovs)
    {
        all.push((name, Box::new(move |i| numbers[i * stride + at])));
    }
    all.sort_by(|a, b| a.0.cmp(&b.0));
    all
}

/// Any of Unicode, as OpenEXR 3 has it.
fn utf8(text: &str) -> Text {
    Text::from_slice_unchecked(text.as_bytes())
}

/// Scan lines, a block at a time.
fn write_exr(
    file: impl Write + Seek,
    radiance: &Radiance,
    encoding: Encoding,
) -> exr::error::UnitResult {
    let [width, height] = radiance.picture.size.map(|n| n as usize);
    let sources = sources(radiance);
    let is_half = |name: &str| encoding.sixteen_bits && !channels::needs_floats(name);
    let describe = |(name, _): &ChannelValues| {
        ChannelDescription::new(
            utf8(name),
            if is_half(name) {
                SampleType::F16
            } else {
                SampleType::F32
            },
            false,
        )
    };
    let header = Header::new(
        Text::from(ATTRIBUTE),
        (width, height),
        sources.iter().map(describe).collect(),
    );
    let mut header = header.with_encoding(
        encoding.compression(),
        BlockDescription::ScanLines,
        LineOrder::Increasing,
    );
    header.own_attributes.layer_name = None;
    if let Some(Within {
        origin: [x, y],
        whole,
    }) = radiance.within
    {
        header.own_attributes.layer_position = (x, y).into();
        header.shared_attributes.display_window =
            IntegerBounds::from_dimensions((whole[0] as usize, whole[1] as usize));
    }
    header.own_attributes.comments = radiance.stamp.as_ref().map(|it| it.text().into());
    if let Some(part) = &radiance.part {
        let json = serde_json::to_vec(part).map_err(io::Error::from)?;
        let json = AttributeValue::Text(Text::from_slice_unchecked(&json));
        header.own_attributes.other.insert(ATTRIBUTE.into(), json);
    }
    radiance.camera.write(&mut header.own_attributes);
    let manifests = radiance
        .picture
        .compositing
        .manifests
        .iter()
        .flatten()
        .filter(|_| radiance.content == Content::Aovs);
    for (name, value) in cryptomatte::LAYERS
        .iter()
        .zip(manifests)
        .flat_map(|(layer, it)| cryptomatte::attributes(layer, it))
    {
        header
            .own_attributes
            .other
            .insert(utf8(&name), AttributeValue::Text(utf8(&value)));
    }
    exr::block::write(file, vec![header].into(), true, |meta, chunks| {
        let mut blocks = meta.collect_ordered_blocks(|index| {
            UncompressedBlock::from_lines(&meta.headers[0].channels, index, |line| {
                let (name, value) = &sources[line.location.channel];
                let row = (line.location.position.y() * width..).map(value);
                if is_half(name) {
                    let most = f16::MAX.to_f32();
                    let each = line.value.as_chunks_mut().0.iter_mut().zip(row);
                    each.for_each(|(bytes, x)| {
                        *bytes = f16::from_f32(x.clamp(-most, most)).to_ne_bytes()
                    });
                } else {
                    let each = line.value.as_chunks_mut().0.iter_mut().zip(row);
                    each.for_each(|(bytes, x)| *bytes = x.to_ne_bytes());
                }
            })
        });
        // There is no parallel one for a file that is not compressed.
        if let Some(mut writer) = chunks.parallel_blocks_compressor(&meta) {
            return blocks.try_for_each(|(index, block)| {
                writer.add_block_to_compression_queue(index, block)
            });
        }
        let mut writer = chunks.sequential_blocks_compressor(&meta);
        blocks.try_for_each(|(index, block)| writer.compress_block(index, block))
    })
}

/// What an EXR says of itself, from its header alone.
pub fn read_part(path: &Path) -> Result<Option<Part>> {
    let header = read_header(path)?;
    let Some(AttributeValue::Text(json)) = header.own_attributes.other.get(&Text::from(ATTRIBUTE))
    else {
        return Ok(None);
    };
    let part = Part::parse(json.bytes()).map_err(|reason| Error::refused(path, reason));
    part.map(Some)
}

/// The header of the first part that is not deep, which is the one that is read. It refuses a size that the file cannot hold, before anything is allocated.
fn read_header(path: &Path) -> Result<Header> {
    /// No compression of the format comes near this.
    const MOST_SAMPLES_A_BYTE: u64 = 1 << 12;
    let length = super::ordinary_length(path)?;
    let meta = MetaData::read_from_file(path, false);
    let meta =
        meta.map_err(|cause| Error::refused(path, format!("cannot be read as an EXR: {cause}")))?;
    let header = meta.headers.into_iter().find(|header| !header.deep);
    let header = header.ok_or_else(|| Error::refused(path, "holds no flat picture"))?;
    let size = header.layer_size;
    super::check_size([size.0 as u64, size.1 as u64])
        .map_err(|why| Error::unreadable(path, why))?;
    let samples = size.area() as u64 * header.channels.list.len() as u64;
    let most = match header.compression {
        Compression::Uncompressed => length / 2,
        _ => length.saturating_mul(MOST_SAMPLES_A_BYTE),
    };
    if samples > most {
        return Err(Error::unreadable(path, "it is too short for its size"));
    }
    Ok(header)
}

/// Reads the R, G and B of an EXR as Rec. 709, and the AOVs that it has under claro's names.
pub fn read_radiance(path: &Path) -> Result<Radiance> {
    let part = read_part(path)?;
    let reader = exr::prelude::read()
        .no_deep_data()
        .largest_resolution_level();
    let reader = reader.all_channels().first_valid_layer().all_attributes();
    let image = reader
        .pedantic()
        .from_file(path)
        .map_err(|cause| Error::unreadable(path, cause))?;
    let (layer, window) = (image.layer_data, image.attributes.display_window);
    let values = |name: &str| {
        let channel = layer
            .channel_data
            .list
            .iter()
            .find(|c| c.name.bytes() == name.as_bytes())?;
        Some(
            channel
                .sample_data
                .values_as_f32()
                .map(|x| if x.is_finite() { x } else { 0.0 }),
        )
    };
    let mut pixels = vec![[0.0; 3]; layer.size.area()];
    let names: Vec<_> = layer
        .channel_data
        .list
        .iter()
        .map(|it| String::from_utf8_lossy(it.name.bytes()).into_owned())
        .collect();
    let no_color = || {
        Error::refused(
            path,
            format!("has no channel R, G and B, only {}", names.join(", ")),
        )
    };
    let ([colors @ .., _], note) = color_channels(&names).ok_or_else(no_color)?;
    note.iter()
        .for_each(|it| log::warn!("{}: {it}", path.display()));
    for (c, name) in colors.iter().enumerate() {
        let values = values(name).ok_or_else(no_color)?;
        pixels
            .iter_mut()
            .zip(values)
            .for_each(|(pixel, value)| pixel[c] = value);
    }
    let conversion = exr_to_rec_709(&image.attributes, &layer.attributes);
    if let Some(matrix) = conversion {
        pixels
            .iter_mut()
            .for_each(|pixel| *pixel = (matrix * Vec3::from(*pixel)).into());
    }
    let has = |content: &Content| content.channels().iter().all(|c| values(c.name).is_some());
    let content = [Content::Aovs, Content::Alpha]
        .into_iter()
        .find(has)
        .unwrap_or(Content::Color);
    let aovs = (content > Content::Color).then(|| {
        // The AOVs of a pixel without samples count for nothing.
        let sampled = Aovs {
            samples: 1,
            ..Aovs::default()
        };
        let mut aovs = vec![sampled; pixels.len()];
        for channels::Channel { name, set, .. } in content.channels() {
            let pairs = aovs.iter_mut().zip(values(name).into_iter().flatten());
            pairs.for_each(|(pixel, value)| set(pixel, value));
        }
        aovs
    });
    let layout = channels::compositing_in(if content == Content::Aovs {
        &names
    } else {
        &[]
    });
    let mut compositing = Compositing::zeroed(layout.clone(), pixels.len());
    for (name, at) in channels::of_compositing(&layout) {
        let pairs = compositing
            .pixels_mut()
            .zip(values(&name).into_iter().flatten());
        pairs.for_each(|(pixel, value)| pixel[at / 4][at % 4] = value);
    }
    let manifest = |name| match layer
        .attributes
        .other
        .get(&utf8(&cryptomatte::attribute(name, "manifest")))
    {
        Some(AttributeValue::Text(json)) => {
            cryptomatte::read_manifest(json.bytes()).unwrap_or_default()
        }
        _ => Default::default(),
    };
    compositing.manifests = layout.has_passes.then(|| cryptomatte::LAYERS.map(manifest));
    let at = layer.attributes.layer_position - window.position;
    let within = Within {
        origin: [at.0, at.1],
        whole: [window.size.0 as u32, window.size.1 as u32],
    };
    let size = [layer.size.0 as u32, layer.size.1 as u32];
    Ok(Radiance {
        picture: Picture {
            size,
            pixels,
            aovs,
            compositing,
        },
        content,
        within: Some(within),
        part,
        stamp: None,
        camera: CameraHeader::read(&layer.attributes),
    })
}
