//! UsdPreviewSurface, with its texture, transform and primvar nodes.

use super::assets::Assets;
use super::mesh::Primvars;
use super::values::{Values, failed, numbers, word};
use crate::formats::common::context::ReadContext;
use crate::formats::common::limits;
use crate::formats::common::up::v_downwards;
use crate::scene::color::linear;
use crate::scene::{Alpha, Color, Image, InlineMaterial, Result, Scalar, Texels, Texture, Wrap};
use glam::{Affine2, Vec3, Vec4};
use openusd::sdf::Value;
use rayon::prelude::*;
use std::path::Path;
use std::sync::Arc;

/// Where an input's value comes from, once its connections are followed.
enum Source {
    Constant(Option<Value>),
    /// A shader's prim, its id and the name of its output.
    Shader(Values, String, String),
}

fn source(prim: &Values, name: &str) -> Result<Source> {
    let (mut prim, mut name, mut value) = (prim.clone(), name.to_owned(), None);
    for depth in 0.. {
        limits::COMPOSITION.check(depth)?;
        if let Some(output) = name.strip_prefix("outputs:").filter(|_| depth > 0)
            && prim.kind()? == "Shader"
        {
            let id = prim.word("info:id")?.unwrap_or_default();
            return Ok(Source::Shader(prim, id, output.into()));
        }
        value = prim.value(&name)?.or(value);
        let connections = prim.prim.attribute(&*name).connections().map_err(failed)?;
        let Some((path, property)) = connections.first().and_then(|it| it.split_property()) else {
            break;
        };
        (prim, name) = (prim.at(&path), property.into());
    }
    Ok(Source::Constant(value))
}

/// An input's value, which may come from its material's interface.
pub fn constant(prim: &Values, input: &str) -> Result<Option<Value>> {
    let name = &format!("inputs:{input}");
    match source(prim, name)? {
        Source::Constant(value) => Ok(value),
        Source::Shader(..) => prim.value(name),
    }
}

/// Up to four numbers. A single one stands for all.
fn vector(prim: &Values, input: &str, default: Vec4) -> Result<Vec4> {
    Ok(
        match &constant(prim, input)?
            .as_ref()
            .map(numbers)
            .unwrap_or_default()[..]
        {
            &[one] => Vec4::splat(one as f32),
            some => {
                Vec4::from([0, 1, 2, 3].map(|i| some.get(i).map_or(default[i], |&it| it as f32)))
            }
        },
    )
}

fn token(prim: &Values, input: &str) -> Result<String> {
    Ok(constant(prim, input)?.and_then(word).unwrap_or_default())
}

pub struct Reader<'a> {
    pub assets: &'a Assets,
    pub path: &'a Path,
    pub context: &'a ReadContext,
    /// What the material needs of a mesh.
    pub primvars: Primvars,
}

/// A texture's value is `texture` times `factor`.
struct Input {
    factor: Vec4,
    texture: Option<Texture>,
}

impl Reader<'_> {
    fn warn(&self, what: impl std::fmt::Display) {
        self.context.warn(self.path, what);
    }

    /// `None` if it has no preview surface.
    pub fn material(&mut self, material: &Values) -> Result<Option<InlineMaterial>> {
        for output in ["outputs:surface", "outputs:mtlx:surface"] {
            if let Source::Shader(shader, id, _) = source(material, output)?
                && id.contains("UsdPreviewSurface")
            {
                return self.surface(&shader, material.name()).map(Some);
            }
        }
        self.warn("materials without a UsdPreviewSurface, such as MaterialX's and MDL's, show their display colour");
        Ok(None)
    }

    fn surface(&mut self, shader: &Values, name: String) -> Result<InlineMaterial> {
        let number = |input, default| vector(shader, input, Vec4::splat(default)).map(|it| it.x);
        let mut m = InlineMaterial {
            name,
            base_color: self.color(shader, "diffuseColor", 0.18)?,
            emission: self.color(shader, "emissiveColor", 0.0)?,
            roughness: self.scalar(shader, "roughness", 0.5)?,
            clearcoat: self.scalar(shader, "clearcoat", 0.0)?,
            clearcoat_roughness: self.scalar(shader, "clearcoatRoughness", 0.01)?,
            opacity: self.scalar(shader, "opacity", 1.0)?,
            ior: number("ior", 1.5)?.max(1.0),
            specular: 1.0.into(),
            ..InlineMaterial::default()
        };
        m.normal.texture = self.input(shader, "normal", 0.0)?.texture;
        if number("useSpecularWorkflow", 0.0)? == 0.0 {
            m.metallic = self.scalar(shader, "metallic", 0.0)?;
        } else {
            // claro's colour multiplies the reflectance that the index gives head on.
            m.ior = InlineMaterial::default().ior;
            m.specular_color = self.color(shader, "specularColor", 0.0)?;
            m.specular_color.factor /= ((m.ior - 1.0) / (m.ior + 1.0)).powi(2);
        }
        let cutoff = number("opacityThreshold", 0.0)?;
        if cutoff > 0.0 {
            m.alpha = Alpha::Mask { cutoff };
        } else if m.opacity.factor < 1.0 || m.opacity.texture.is_some() {
            m.alpha = Alpha::Blend;
            if token(shader, "opacityMode")? != "presence" {
                self.warn("opacity fades a surface's reflections too, and nothing is refracted");
            }
        }
        if matches!(source(shader, "inputs:displacement")?, Source::Shader(..))
            || number("displacement", 0.0)? != 0.0
        {
            self.warn("displacement is left out");
        }
        Ok(m)
    }

    fn color(&mut self, shader: &Values, name: &str, default: f32) -> Result<Color<Texture>> {
        let Input { factor, texture } = self.input(shader, name, default)?;
        Ok(Color {
            factor: factor.truncate(),
            texture,
        })
    }

    fn scalar(&mut self, shader: &Values, name: &str, default: f32) -> Result<Scalar<Texture>> {
        let Input { factor, texture } = self.input(shader, name, default)?;
        Ok(Scalar {
            factor: factor.x,
            texture,
        })
    }

    fn input(&mut self, shader: &Values, name: &str, default: f32) -> Result<Input> {
        let mut factor = vector(shader, name, Vec4::splat(default))?;
        match source(shader, &format!("inputs:{name}"))? {
            Source::Constant(_) => {}
            Source::Shader(node, id, output) if id.contains("UsdUVTexture") => {
                if let Some(input) = self.texture(&node, name, &output)? {
                    return Ok(input);
                }
            }
            Source::Shader(node, id, _)
                if id.contains("UsdPrimvarReader") && name == "diffuseColor" =>
            {
                self.primvars.color = Some(token(&node, "varname")?);
                factor = vector(&node, "fallback", factor)?;
            }
            Source::Shader(_, id, _) => {
                self.warn(format!("the shader {id:?} on {name} is left out"))
            }
        }
        Ok(Input {
            factor,
            texture: None,
        })
    }

    fn texture(&mut self, node: &Values, input: &str, output: &str) -> Result<Option<Input>> {
        let Some(Value::AssetPath(file)) = constant(node, "file")?
            .filter(|it| !matches!(it, Value::AssetPath(it) if it.is_empty()))
        else {
            return Ok(None);
        };
        let Some((image, _)) = self.assets.image(&file, self.path, self.context)? else {
            return Ok(None);
        };
        let (is_color, is_normal) = (input.ends_with("Color"), input == "normal");
        let srgb = match &*token(node, "sourceColorSpace")? {
            "raw" => false,
            "sRGB" => true,
            _ => {
                !is_normal
                    && !image.texels.are_floats()
                    && (is_color || image.texels.depth() == 1 && !image.texels.are_grey())
            }
        };
        let wrap = |axis| {
            token(node, axis).map(|it| match &*it {
                "mirror" => Wrap::Mirror,
                "clamp" => Wrap::Clamp,
                "black" => {
                    self.warn("textures that are black outside their square repeat their edge");
                    Wrap::Clamp
                }
                _ => Wrap::Repeat,
            })
        };
        let mut texture = Texture {
            wrap: [wrap("wrapS")?, wrap("wrapT")?],
            ..Texture::new(image, srgb)
        };
        (texture.transform, texture.uv_set) = self.coordinates(node)?;
        let (mut scale, mut bias) = (
            vector(node, "scale", Vec4::ONE)?,
            vector(node, "bias", Vec4::ZERO)?,
        );
        // Normals without a scale and a bias would all lean one way, so they are meant as an ordinary map.
        if is_normal && (scale, bias) != (Vec4::ONE, Vec4::ZERO) {
            (scale, bias) = ((0.5 * scale).with_w(1.0), (0.5 * bias + 0.5).with_w(0.0));
        }
        let channel = ["r", "g", "b", "a"].iter().position(|it| *it == output);
        let picked = |it: Vec4| channel.map_or(it.truncate(), |channel| Vec3::splat(it[channel]));
        let (scale, bias) = (picked(scale), picked(bias));
        let is_factor = match is_normal {
            true => scale == Vec3::ONE,
            false => {
                scale.min_element() >= 0.0
                    && (scale.max_element() <= 1.0 || input == "emissiveColor")
            }
        };
        if is_factor && bias == Vec3::ZERO && !(is_color && channel.is_some()) {
            texture.channel = channel.unwrap_or(0) as u8;
            return Ok(Some(Input {
                factor: scale.extend(1.0),
                texture: Some(texture),
            }));
        }
        let image = &texture.image;
        self.context.spend(image.texels.count(), 16)?;
        let texel = |index| {
            let texel = image.texel(index);
            let decoded = if srgb {
                texel.truncate().map(linear).extend(texel.w)
            } else {
                texel
            };
            (picked(decoded) * scale + bias)
                .max(Vec3::ZERO)
                .min(Vec3::splat(limits::MAGNITUDE))
                .extend(1.0)
                .to_array()
        };
        let texels = Texels::Floats(
            (0..image.texels.count())
                .into_par_iter()
                .map(texel)
                .collect(),
        )
        .compacted();
        let image = Arc::new(Image { texels, ..**image });
        Ok(Some(Input {
            factor: Vec4::ONE,
            texture: Some(Texture {
                image,
                srgb: false,
                ..texture
            }),
        }))
    }

    /// A texture's transform and UV set.
    fn coordinates(&mut self, texture: &Values) -> Result<(Affine2, u8)> {
        let (mut from, mut transform) = (source(texture, "inputs:st")?, Affine2::IDENTITY);
        let mut name = "st".to_owned();
        for depth in 0.. {
            limits::COMPOSITION.check(depth)?;
            let Source::Shader(node, id, _) = from else {
                break;
            };
            if !id.contains("UsdTransform2d") {
                name = Some(token(&node, "varname")?)
                    .filter(|it| !it.is_empty())
                    .unwrap_or(name);
                break;
            }
            let pair =
                |input, default| vector(&node, input, default).map(|it| it.truncate().truncate());
            let angle = pair("rotation", Vec4::ZERO)?.x.to_radians();
            transform *= Affine2::from_scale_angle_translation(
                pair("scale", Vec4::ONE)?,
                angle,
                pair("translation", Vec4::ZERO)?,
            );
            from = source(&node, "inputs:in")?;
        }
        let sets = &mut self.primvars.uvs;
        if !sets.contains(&name) && sets.len() < 2 {
            sets.push(name.clone());
        }
        let set = sets.iter().position(|it| *it == name);
        if set.is_none() {
            self.warn("only two UV sets are read; textures on a later one use the first");
        }
        Ok((v_downwards(transform), set.unwrap_or(0) as u8))
    }
}
