//! DirectDraw surfaces, plain or block-compressed. The largest level of the first is the image.

use super::{Observer, damaged, unsupported};
use crate::scene::{Image, Result, Texels};
use dds::{Channels, ColorFormat, Decoder, Format, ImageViewMut, Precision};
use glam::Vec2;
use std::io::Cursor;

pub fn decode(bytes: &[u8], observer: Observer) -> Result<Image> {
    let mut decoder = Decoder::new(Cursor::new(bytes)).map_err(|e| unsupported("DDS", e))?;
    if !decoder.layout().is_texture() {
        return Err(unsupported("DDS", "it is a cube map, a volume or an array"));
    }
    let (size, precision, format) = (
        decoder.main_size(),
        decoder.native_color().precision,
        decoder.format(),
    );
    (observer.admit)(
        size.width as usize,
        size.height as usize,
        4 * usize::from(precision.size()),
    )?;
    let mut read = |bytes: &mut [u8]| {
        let view = ImageViewMut::new(bytes, size, ColorFormat::new(Channels::Rgba, precision));
        decoder
            .read_surface(view.ok_or_else(|| damaged("it has no texels"))?)
            .map_err(damaged)
    };
    fn filled<T: bytemuck::Pod>(
        count: u64,
        read: &mut dyn FnMut(&mut [u8]) -> Result<()>,
    ) -> Result<Vec<T>> {
        let mut texels = bytemuck::zeroed_vec(count as usize);
        read(bytemuck::cast_slice_mut(&mut texels)).map(|()| texels)
    }
    let mut texels = match precision {
        Precision::U8 => Texels::Bytes(filled(size.pixels(), &mut read)?),
        Precision::U16 => Texels::Shorts(filled(size.pixels(), &mut read)?),
        Precision::F32 => Texels::Floats(filled(size.pixels(), &mut read)?),
    };
    // BC5 holds the X and Y of a normal, and leaves Z to be worked out.
    if let (Format::BC5_UNORM | Format::BC5_SNORM, Texels::Bytes(texels)) = (format, &mut texels) {
        for [x, y, z, _] in texels {
            let flat = Vec2::new((*x).into(), (*y).into()) / 127.5 - 1.0;
            *z = (127.5 + 127.5 * (1.0 - flat.length_squared()).max(0.0).sqrt()).round() as u8;
        }
    }
    Ok(Image {
        width: size.width,
        height: size.height,
        texels,
    })
}
