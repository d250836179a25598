//! Radiance HDR. The decoder takes only the usual header, so the header is read here (Ward, "Radiance file formats").

use super::{Observer, damaged, failed, unsupported, upright};
use crate::scene::{Image, Result, color};
use glam::Vec3;
use image::codecs::hdr::HdrDecoder;
use image::{DynamicImage, metadata::Orientation::*};
use std::io::Read;

pub fn decode(bytes: &[u8], observer: Observer) -> Result<Image> {
    let mut start = 0;
    let mut lines = bytes.split_inclusive(|byte| *byte == b'\n').map(|line| {
        start += line.len();
        String::from_utf8_lossy(line.trim_ascii())
    });
    let header: Vec<_> = lines.by_ref().take_while(|line| !line.is_empty()).collect();
    let resolution = lines.find(|line| !line.is_empty()).unwrap_or_default();
    let values = |name| {
        header
            .iter()
            .filter_map(move |line| Some(line.strip_prefix(name)?.trim()))
    };
    let is_xyz = match values("FORMAT=").next_back() {
        None | Some("32-bit_rle_rgbe") => false,
        Some("32-bit_rle_xyze") => true,
        Some(other) => return Err(unsupported("HDR", format!("its FORMAT is {other:?}"))),
    };
    let no_size = || damaged("its header gives no size, such as \"-Y 512 +X 1024\"");
    let words: Vec<_> = resolution.split_whitespace().collect();
    let [slow, rows, fast, columns] = words.try_into().map_err(|_| no_size())?;
    let orientation = match (slow, fast) {
        ("-Y", "+X") => NoTransforms,
        ("-Y", "-X") => FlipHorizontal,
        ("+Y", "-X") => Rotate180,
        ("+Y", "+X") => FlipVertical,
        ("+X", "-Y") => Rotate90FlipH,
        ("-X", "-Y") => Rotate90,
        ("-X", "+Y") => Rotate270FlipH,
        ("+X", "+Y") => Rotate270,
        _ => return Err(no_size()),
    };
    let [rows, columns] = [rows, columns].map(|it| it.parse::<u32>().map_err(|_| no_size()));
    let (rows, columns) = (rows?, columns?);
    (observer.admit)(columns as usize, rows as usize, 16)?;
    let exposure: f32 = values("EXPOSURE=")
        .filter_map(|it| it.parse::<f32>().ok())
        .product();
    if (exposure - 1.0).abs() > 1e-3 {
        (observer.warn)(format!(
            "its EXPOSURE of {exposure} is not divided out: the values are used as they are stored"
        ));
    }

    let usual = format!("#?RADIANCE\n\n-Y {rows} +X {columns}\n");
    let decoder = HdrDecoder::new(usual.as_bytes().chain(&bytes[start..])).map_err(failed)?;
    let mut image = DynamicImage::from_decoder(decoder)
        .map_err(failed)?
        .into_rgb32f();
    if is_xyz {
        let matrix = color::xyz_to_rec_709();
        image
            .pixels_mut()
            .for_each(|it| it.0 = (matrix * Vec3::from(it.0)).into());
    }
    Ok(upright(image.into(), Some(orientation), 4))
}
