//! Colours, spectra and textures.

use super::plugin::Plugin;
use crate::formats::common::limits;
use crate::formats::description::spectrum::{self, Sampled, planck};
use crate::formats::description::texture::{self, Input, grey};
use crate::scene::color::linear;
use crate::scene::error::Result;
use crate::scene::{Texture, Wrap};
use glam::{Affine2, Vec2, Vec3};
use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};

/// What a spectrum stands for, which decides how it becomes RGB.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Meaning {
    Reflectance,
    Radiance,
    /// Such as an index of refraction.
    Quantity,
}

/// Each element is read once, however often it is referred to.
#[derive(Default)]
pub struct Textures {
    known: RefCell<HashMap<(usize, Meaning), Input>>,
    depth: Cell<usize>,
}

impl Textures {
    pub fn optional(&self, plugin: Plugin, name: &str, meaning: Meaning) -> Result<Option<Input>> {
        plugin
            .get(name)?
            .map(|it| self.read(it, meaning))
            .transpose()
    }

    pub fn input(
        &self,
        plugin: Plugin,
        name: &str,
        meaning: Meaning,
        default: f32,
    ) -> Result<Input> {
        Ok(self
            .optional(plugin, name, meaning)?
            .unwrap_or(grey(default)))
    }

    pub fn reflectance(&self, plugin: Plugin, name: &str, default: f32) -> Result<Input> {
        plugin
            .file
            .within_unit(self.input(plugin, name, Meaning::Reflectance, default)?)
    }

    /// A colour counts by its luminance.
    pub fn number(&self, plugin: Plugin, name: &str, default: f32) -> Result<Input> {
        luminance(
            plugin,
            self.input(plugin, name, Meaning::Quantity, default)?,
        )
    }

    /// For what cannot have a texture.
    pub fn constant(
        &self,
        plugin: Plugin,
        name: &str,
        meaning: Meaning,
        default: f32,
    ) -> Result<Vec3> {
        let input = self.input(plugin, name, meaning, default)?;
        if input.texture.is_some() {
            plugin.file.warn(format!(
                "the texture of {name:?} in the {} {:?} is left out",
                plugin.tag(),
                plugin.kind()
            ));
        }
        Ok(input.factor.max(Vec3::ZERO))
    }

    pub fn read(&self, it: Plugin, meaning: Meaning) -> Result<Input> {
        if let Some(known) = self.known.borrow().get(&(it.index, meaning)) {
            return Ok(known.clone());
        }
        let depth = self.depth.replace(self.depth.get() + 1);
        limits::COMPOSITION
            .check(depth)
            .map_err(|e| it.place().blame(e))?;
        let input = stacker::maybe_grow(1 << 18, 1 << 21, || self.make(it, meaning))?;
        self.depth.set(depth);
        self.known
            .borrow_mut()
            .insert((it.index, meaning), input.clone());
        Ok(input)
    }

    fn make(&self, it: Plugin, meaning: Meaning) -> Result<Input> {
        let uniform = |value: f32| match meaning {
            Meaning::Radiance => spectrum::radiance(|_| value).into(),
            _ => grey(value),
        };
        let sampled = |samples: Result<Sampled>| {
            let samples = samples.map_err(|e| it.place().blame(e))?;
            Ok(match meaning {
                Meaning::Reflectance => spectrum::reflectance(|at| samples.at(at)).into(),
                _ => spectrum::radiance(|at| samples.at(at)).into(),
            })
        };
        let black_body =
            |kelvin: f32, scale: f32| spectrum::radiance(|at| scale * planck(at, kelvin)).into();
        let input = |name, default| self.input(it, name, meaning, default);
        Ok(match (it.tag(), it.kind()) {
            ("float" | "integer", _) => grey(it.number("value")? as f32),
            ("rgb" | "srgb", _) => color(it)?.into(),
            ("blackbody", _) => {
                let kelvin = it
                    .attribute("temperature")
                    .and_then(|it| spectrum::finite(it.trim_end_matches(['K', 'k']).trim()));
                let scale = it
                    .attribute("scale")
                    .map_or(Ok(1.0), |_| it.number("scale"))?;
                black_body(
                    kelvin.ok_or_else(|| it.fault("expected a temperature, such as 5000K"))? as f32,
                    scale as f32,
                )
            }
            ("spectrum", "") if it.attribute("filename").is_some() => {
                sampled(Sampled::read(&it.path()?, it.file.context))?
            }
            ("spectrum", "") if it.value()?.contains(':') => {
                sampled(Sampled::new(&it.numbers("value")?))?
            }
            ("spectrum", "") if it.numbers("value")?.len() == 1 => {
                uniform(it.number("value")? as f32)
            }
            ("spectrum", "") => color(it)?.into(),
            ("spectrum" | "texture", kind) => match kind {
                "bitmap" => bitmap(it)?,
                "checkerboard" => it.file.checkered(
                    &input("color0", 0.4)?,
                    &input("color1", 0.2)?,
                    uv_transform(it)?,
                )?,
                "gridtexture" => it.file.mix(
                    &input("color0", 0.2)?,
                    &input("color1", 0.4)?,
                    &grid_lines(it)?,
                )?,
                "scale" => {
                    let scale = self.input(it, "scale", Meaning::Quantity, 1.0)?;
                    let inner = it.children().find(|it| {
                        it.attribute("name") != Some("scale") && it.attribute("name").is_some()
                    });
                    let inner = inner
                        .and_then(|it| it.attribute("name"))
                        .map(|name| it.get(name))
                        .transpose()?
                        .flatten();
                    let inner = inner
                        .or(it.first("texture")?)
                        .ok_or_else(|| it.fault("it has no texture to scale"))?;
                    it.file.product(self.read(inner, meaning)?, scale)?
                }
                "srgb" | "rgb" => self
                    .optional(it, "color", meaning)?
                    .map_or_else(|| input("value", 1.0), Ok)?,
                "mesh_attribute" if is_vertex_color(it) => {
                    it.string("name")?;
                    grey(it.float("scale", 1.0)?)
                }
                "uniform" => uniform(it.float("value", 1.0)?),
                "d65" => it.file.product(
                    self.input(it, "color", Meaning::Quantity, 1.0)?,
                    grey(it.float("scale", 1.0)?),
                )?,
                "blackbody" => black_body(it.float("temperature", 6500.0)?, 1.0),
                "regular" | "irregular" => sampled(Sampled::new(&listed(it)?))?,
                _ => {
                    it.approximate("is left out, and grey stands in");
                    grey(0.5)
                }
            },
            (tag, _) => {
                return Err(it.fault(format!("expected a colour or a texture, and found <{tag}>")));
            }
        })
    }
}

/// Whether it takes a base colour from the mesh, which is all that claro's vertex colours can give.
fn is_vertex_color(it: Plugin) -> bool {
    let is_base = ["reflectance", "diffuse_reflectance", "base_color"]
        .map(Some)
        .contains(&it.attribute("name"));
    is_base
        && it.kind() == "mesh_attribute"
        && it
            .children()
            .any(|it| it.attribute("value") == Some("vertex_color"))
}

pub fn uses_vertex_colors(bsdf: Plugin) -> bool {
    let (mut waiting, mut seen) = (vec![bsdf], HashSet::new());
    while let Some(it) = waiting.pop() {
        if is_vertex_color(it) {
            return true;
        }
        let children = it.children().flat_map(Plugin::target);
        waiting.extend(children.filter(|it| seen.insert(it.index)));
    }
    false
}

pub fn luminance(plugin: Plugin, input: Input) -> Result<Input> {
    plugin.file.greyed(input, Vec3::new(0.2126, 0.7152, 0.0722))
}

fn color(it: Plugin) -> Result<Vec3> {
    let hex = it
        .value()?
        .strip_prefix('#')
        .and_then(|digits| u32::from_str_radix(digits, 16).ok());
    let color = match hex.map(u32::to_be_bytes) {
        Some([_, rgb @ ..]) => Vec3::from(rgb.map(f32::from)) / 255.0,
        None => it.triple("value")?.as_vec3(),
    };
    Ok(if it.tag() == "srgb" {
        color.map(linear)
    } else {
        color
    })
}

/// Wavelengths and values, in turns.
fn listed(it: Plugin) -> Result<Vec<f64>> {
    let list = |name| {
        it.get(name)?
            .map_or(Ok(Vec::new()), |it| it.numbers("value"))
    };
    let (values, mut wavelengths) = (list("values")?, list("wavelengths")?);
    if wavelengths.is_empty() {
        let end = |new, old, default| {
            Ok::<_, crate::scene::Error>(f64::from(it.float(new, it.float(old, default)?)?))
        };
        let (first, last) = (
            end("wavelength_min", "lambda_min", 360.0)?,
            end("wavelength_max", "lambda_max", 830.0)?,
        );
        let steps = (values.len().max(2) - 1) as f64;
        wavelengths.extend((0..values.len()).map(|i| first + (last - first) * i as f64 / steps));
    }
    Ok(wavelengths
        .into_iter()
        .zip(values)
        .flat_map(<[f64; 2]>::from)
        .collect())
}

fn uv_transform(it: Plugin) -> Result<Affine2> {
    let (whole, both) = (
        it.transform("to_uv")?.as_affine3a(),
        it.float("uvscale", 1.0)?,
    );
    let scale = Vec2::new(it.float("uscale", both)?, it.float("vscale", both)?);
    let offset = Vec2::new(it.float("uoffset", 0.0)?, it.float("voffset", 0.0)?);
    let [x, y, shift] = [whole.x_axis, whole.y_axis, whole.w_axis].map(|it| it.truncate());
    Ok(Affine2::from_scale_angle_translation(scale, 0.0, offset) * Affine2::from_cols(x, y, shift))
}

fn grid_lines(it: Plugin) -> Result<Input> {
    const SIDE: u32 = 400;
    let width = it.float("line_width", 0.01)? * SIDE as f32;
    let is_line = |at: u32| at.min(SIDE - 1 - at) as f32 + 0.5 < width;
    let image = it.file.paint([SIDE; 2], |x, y| {
        Vec3::splat(f32::from(is_line(x) || is_line(y)))
    })?;
    Ok(texture::of(Texture {
        transform: uv_transform(it)?,
        ..Texture::new(image, false)
    }))
}

fn bitmap(it: Plugin) -> Result<Input> {
    let Some(image) = it.file.image(&it.filename()?, it.place())? else {
        it.ignore_rest();
        return Ok(grey(0.5));
    };
    let wrap = |name| -> Result<Option<Wrap>> {
        let known = [
            ("repeat", Some(Wrap::Repeat)),
            ("mirror", Some(Wrap::Mirror)),
            ("clamp", Some(Wrap::Clamp)),
        ];
        let mode = it.choice(
            name,
            &[
                &known[..],
                &["zero", "black", "one", "white"].map(|it| (it, None)),
            ]
            .concat(),
        )?;
        if mode.is_none() {
            it.file
                .warn("a texture's black or white border is left out; its edge goes on instead");
        }
        Ok(it.get(name)?.map(|_| mode.unwrap_or(Wrap::Clamp)))
    };
    let both = wrap("wrap_mode")?.unwrap_or(Wrap::Repeat);
    let gamma = it.float("gamma", 0.0)?;
    let is_raw = it.boolean("raw", false)? || gamma > 0.0;
    let texture = Texture {
        srgb: gamma < 0.0 || !is_raw && !image.texels.are_floats(),
        transform: uv_transform(it)?,
        wrap: [
            wrap("wrap_mode_u")?.unwrap_or(both),
            wrap("wrap_mode_v")?.unwrap_or(both),
        ],
        nearest: it.string("filter_type")? == Some("nearest"),
        ..Texture::new(image, false)
    };
    let input = match it.choice(
        "channel",
        &[
            ("", None),
            ("r", Some(0)),
            ("g", Some(1)),
            ("b", Some(2)),
            ("a", Some(3)),
            ("y", None),
        ],
    )? {
        Some(channel) => it.file.channel(texture, channel)?,
        None => texture::of(texture),
    };
    match gamma > 0.0 && gamma != 1.0 {
        true => it.file.combine([&input], |[it]| it.powf(gamma)),
        false => Ok(input),
    }
}
