//! The pictures that the panels show: the built-in swatches and samples, and thumbnails of textures.

use crate::scene::{Image, Texture, color};
use egui::{ColorImage, Context, Rect, TextureHandle, TextureOptions, pos2, vec2};
use std::sync::{Arc, Weak};

/// Columns and rows, as `scenes/library.ron` has them.
const SWATCHES: [usize; 2] = [8, 7];
const THUMBNAIL: u32 = 64;

#[derive(Default)]
pub struct Images {
    swatches: Option<TextureHandle>,
    samples: Option<TextureHandle>,
    thumbnails: Vec<(Weak<Image>, TextureHandle)>,
}

/// One cell of a sheet, which is decoded when it is first shown.
fn cell(
    context: &Context,
    sheet: &mut Option<TextureHandle>,
    jpeg: &[u8],
    at: [usize; 2],
    of: [usize; 2],
) -> egui::Image<'static> {
    let sheet = sheet.get_or_insert_with(|| {
        let image = image::load_from_memory(jpeg)
            .expect("the built-in pictures are sound")
            .into_rgb8();
        let size = [image.width(), image.height()].map(|it| it as usize);
        context.load_texture(
            "sheet",
            ColorImage::from_rgb(size, &image),
            TextureOptions::LINEAR,
        )
    });
    let size = vec2(1.0 / of[0] as f32, 1.0 / of[1] as f32);
    let uv = Rect::from_min_size(pos2(at[0] as f32 * size.x, at[1] as f32 * size.y), size);
    egui::Image::new((sheet.id(), sheet.resolution_vec2() * size))
        .uv(uv)
        .corner_radius(4)
}

impl Images {
    pub fn swatch(&mut self, context: &Context, row: usize, column: usize) -> egui::Image<'static> {
        cell(
            context,
            &mut self.swatches,
            include_bytes!("../images/swatches.jpg"),
            [column, row],
            SWATCHES,
        )
    }

    pub fn sample(&mut self, context: &Context, index: usize) -> egui::Image<'static> {
        cell(
            context,
            &mut self.samples,
            include_bytes!("../images/samples.jpg"),
            [index, 0],
            [crate::load::SAMPLES.len(), 1],
        )
    }

    pub fn thumbnail(
        &mut self,
        context: &Context,
        Texture { image, .. }: &Texture,
    ) -> egui::Image<'static> {
        self.thumbnails.retain(|it| it.0.strong_count() > 0);
        let known = self
            .thumbnails
            .iter()
            .position(|it| it.0.as_ptr() == Arc::as_ptr(image));
        let place = known.unwrap_or_else(|| {
            let texel = |i: u32| {
                let [x, y] = [(i % THUMBNAIL, image.width), (i / THUMBNAIL, image.height)]
                    .map(|(at, side)| (at * side / THUMBNAIL) as usize);
                let rgb = image.texel(y * image.width as usize + x).truncate();
                let shown = if image.texels.are_floats() {
                    rgb.map(color::encoded)
                } else {
                    rgb
                };
                shown.to_array().map(|it| (255.0 * it) as u8)
            };
            let bytes: Vec<_> = (0..THUMBNAIL * THUMBNAIL).flat_map(texel).collect();
            let small = ColorImage::from_rgb([THUMBNAIL as usize; 2], &bytes);
            self.thumbnails.push((
                Arc::downgrade(image),
                context.load_texture("thumbnail", small, TextureOptions::LINEAR),
            ));
            self.thumbnails.len() - 1
        });
        egui::Image::new(&self.thumbnails[place].1).corner_radius(3)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_preset_can_be_read_and_has_a_swatch() {
        let rows = &*crate::app::library::LIBRARY;
        assert_eq!(
            [rows.iter().map(|it| it.1.len()).max(), Some(rows.len())],
            super::SWATCHES.map(Some)
        );
        let loaded = crate::load::load(None, &Default::default()).unwrap();
        let read = rows
            .iter()
            .flat_map(|it| &it.1)
            .map(|it| loaded.read_material(&it.name, &it.material).unwrap());
        assert!(read.count() >= 40);
    }
}
