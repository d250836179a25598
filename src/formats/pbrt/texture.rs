//! Named textures, and the parameters that may have one.

use super::parameters::{Meaning, Parameters};
use crate::formats::common::up::v_downwards;
use crate::formats::description::texture::{self, Input, grey};
use crate::scene::error::{Result, fault};
use crate::scene::{Texture, Wrap};
use glam::{Affine2, Vec2, Vec3};
use std::collections::HashMap;

/// By their name, and whether they hold a number.
#[derive(Default)]
pub struct Textures(HashMap<(String, bool), Input>);

impl Textures {
    fn optional(
        &self,
        it: Parameters,
        name: &str,
        meaning: Meaning,
        is_float: bool,
    ) -> Result<Option<Input>> {
        let Some(parameter) = it.get(name) else {
            return Ok(None);
        };
        let input = match (parameter.kind.as_str(), parameter.values.strings.first()) {
            ("texture", Some(name)) => {
                let found = [is_float, !is_float]
                    .into_iter()
                    .find_map(|kind| self.0.get(&(name.clone(), kind)));
                found
                    .cloned()
                    .ok_or_else(|| fault!("there is no texture {name:?}"))?
            }
            _ => it.color_of(parameter, meaning)?.into(),
        };
        Ok(Some(if is_float {
            it.file.greyed(input, Vec3::splat(1.0 / 3.0))?
        } else {
            input
        }))
    }

    pub fn color(
        &self,
        it: Parameters,
        name: &str,
        meaning: Meaning,
        default: Vec3,
    ) -> Result<Input> {
        Ok(self
            .optional(it, name, meaning, false)?
            .unwrap_or(default.into()))
    }

    pub fn reflectance(&self, it: Parameters, name: &str, default: f32) -> Result<Input> {
        it.file
            .within_unit(self.color(it, name, Meaning::Reflectance, Vec3::splat(default))?)
    }

    pub fn optional_number(&self, it: Parameters, name: &str) -> Result<Option<Input>> {
        self.optional(it, name, Meaning::Quantity, true)
    }

    pub fn number(&self, it: Parameters, name: &str, default: f32) -> Result<Input> {
        Ok(self.optional_number(it, name)?.unwrap_or(grey(default)))
    }

    /// From a `Texture` directive.
    pub fn add(&mut self, it: Parameters) -> Result<()> {
        let [name, holds, class] = [0, 1, 2].map(|i| it.directive.arguments.strings[i].as_str());
        let (is_float, file) = (holds == "float", it.file);
        let input = |name, default| {
            Ok::<_, crate::scene::Error>(
                self.optional(it, name, Meaning::Reflectance, is_float)?
                    .unwrap_or(grey(default)),
            )
        };
        let made = match class {
            "constant" => input("value", 1.0)?,
            "scale" if it.is_v3 => file.product(input("tex1", 1.0)?, input("tex2", 1.0)?)?,
            "scale" => file.product(input("tex", 1.0)?, self.number(it, "scale", 1.0)?)?,
            "mix" => file.mix(
                &input("tex1", 0.0)?,
                &input("tex2", 1.0)?,
                &self.number(it, "amount", 0.5)?,
            )?,
            "checkerboard" if it.float("dimension", 2.0)? == 2.0 => {
                it.get("aamode");
                // Its squares have a side of 1, and the first is at the bottom.
                let transform = v_downwards(Affine2::from_scale(Vec2::splat(0.5)) * mapping(it)?);
                file.checkered(&input("tex2", 0.0)?, &input("tex1", 1.0)?, transform)?
            }
            "imagemap" => image_map(it, is_float)?,
            _ => {
                it.approximate(format!(
                    "the texture {class:?} is left out, and grey stands in"
                ));
                grey(0.5)
            }
        };
        self.0.insert((name.into(), is_float), made);
        Ok(())
    }
}

fn mapping(it: Parameters) -> Result<Affine2> {
    if let Some(kind) = it.string("mapping").filter(|it| *it != "uv") {
        it.approximate(format!(
            "the texture mapping {kind:?} is left out; the mesh's UVs are used"
        ));
    }
    let pair = |u, v, default| {
        Ok::<_, crate::scene::Error>(Vec2::new(it.float(u, default)?, it.float(v, default)?))
    };
    Ok(Affine2::from_scale_angle_translation(
        pair("uscale", "vscale", 1.0)?,
        0.0,
        pair("udelta", "vdelta", 0.0)?,
    ))
}

fn image_map(it: Parameters, is_float: bool) -> Result<Input> {
    let (name, file) = (
        it.string("filename")
            .ok_or_else(|| fault!("an image map has no filename"))?,
        it.file,
    );
    let Some(image) = file.context.texture(file.path, name)? else {
        it.ignore_rest();
        return Ok(grey(0.5));
    };
    let wrap = it.string("wrap").unwrap_or("repeat");
    if !["repeat", "clamp"].contains(&wrap) {
        file.warn("a texture's black border is left out; its edge goes on instead");
    }
    let encoding = it.string("encoding").unwrap_or("sRGB");
    let gamma: Option<f32> = encoding
        .strip_prefix("gamma")
        .and_then(|it| it.trim().parse().ok());
    let has_alpha = image.has_alpha();
    let texture = Texture {
        srgb: !image.texels.are_floats() && encoding == "sRGB" && it.boolean("gamma", true)?,
        transform: v_downwards(mapping(it)?),
        wrap: [if wrap == "repeat" {
            Wrap::Repeat
        } else {
            Wrap::Clamp
        }; 2],
        nearest: it.string("filter") == Some("point"),
        ..Texture::new(image, false)
    };
    let mut input = match (is_float, it.is_v3) {
        (false, _) => texture::of(texture),
        (true, false) if has_alpha => file.channel(texture, 3)?,
        (true, false) => file.greyed(texture::of(texture), Vec3::splat(1.0 / 3.0))?,
        (true, true) => file.greyed(texture::of(texture), Vec3::new(0.2126, 0.7152, 0.0722))?,
    };
    if let Some(gamma) = gamma {
        input = file.combine([&input], |[it]| it.powf(gamma))?;
    }
    input.factor *= it.float("scale", 1.0)?;
    match it.boolean("invert", false)? {
        true => file.combine([&input], |[it]| (1.0 - it).max(Vec3::ZERO)),
        false => Ok(input),
    }
}
