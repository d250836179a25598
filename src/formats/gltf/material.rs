//! glTF materials with their extensions, and the textures that they use.

use super::container::{File, Resource, resolve};
use super::schema::{self, get};
use crate::formats::images;
use crate::scene::error::{Result, bail, fault};
use crate::scene::{Alpha, Color, Image, InlineMaterial, Scalar, Texture, Wrap};
use glam::{Affine2, Vec2, Vec3, Vec4};
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

const RED: u8 = 0;
const GREEN: u8 = 1;
const BLUE: u8 = 2;
const ALPHA: u8 = 3;

/// Reads the given materials; `None` is glTF's default one. Only their images are decoded.
pub fn read(file: &File, wanted: &[Option<usize>]) -> Result<Vec<InlineMaterial>> {
    let json = |&index: &Option<usize>| {
        index.map_or(Ok(&Value::Null), |i| {
            get(&file.root.materials, i, "material")
        })
    };
    let materials: Vec<&Value> = wanted.iter().map(json).collect::<Result<_>>()?;
    let decode = |i| {
        Ok((
            i,
            image(file, i).map_err(|e| e.about(format!("image {i}")))?,
        ))
    };
    let images = used_images(file, wanted)
        .into_par_iter()
        .map(decode)
        .collect::<Result<_>>()?;
    let read = |(json, index): (&Value, &Option<usize>)| {
        let material = material(Object {
            json,
            file,
            images: &images,
        });
        material.map_err(|e| e.about(format!("material {}", index.unwrap_or(0))))
    };
    materials.into_iter().zip(wanted).map(read).collect()
}

/// What the materials' images take once they are decoded, as far as their headers tell.
pub fn promised_bytes(file: &File, wanted: &[Option<usize>]) -> usize {
    let weigh = |index: usize| {
        let image = file.root.images.get(index)?;
        if let Some(view) = image.buffer_view {
            return Some(images::promised_bytes(file.view(view).ok()?, ""));
        }
        match resolve(image.uri.as_ref()?).ok()? {
            Resource::Data(bytes) => Some(images::promised_bytes(&bytes, "")),
            Resource::File(name) => {
                Some(images::promised_by(&file.context.find(file.path, &name)?))
            }
            Resource::Remote => None,
        }
    };
    used_images(file, wanted)
        .into_par_iter()
        .filter_map(weigh)
        .sum()
}

fn used_images(file: &File, materials: &[Option<usize>]) -> BTreeSet<usize> {
    let (root, mut textures) = (file.root, BTreeSet::new());
    for json in materials
        .iter()
        .flatten()
        .filter_map(|&i| root.materials.get(i))
    {
        collect_textures(json, &mut textures);
    }
    textures
        .into_iter()
        .filter_map(|i| source(root.textures.get(i)?))
        .collect()
}

/// A path tracer finds occlusion and thickness for itself, so those textures are left alone.
fn collect_textures(json: &Value, textures: &mut BTreeSet<usize>) {
    for (key, value) in json.as_object().into_iter().flatten() {
        match key.as_str() {
            "occlusionTexture" | "thicknessTexture" | "extras" => {}
            key if key.ends_with("Texture") => {
                textures.extend(value["index"].as_u64().map(|i| i as usize))
            }
            _ => collect_textures(value, textures),
        }
    }
}

fn source(texture: &schema::Texture) -> Option<usize> {
    let extensions = &texture.extensions;
    extensions
        .webp
        .source
        .or(extensions.basis.source)
        .or(texture.source)
}

fn image(file: &File, index: usize) -> Result<Option<Arc<Image>>> {
    let image = get(&file.root.images, index, "image")?;
    // What follows the last slash of a media type is an extension, or as good as one.
    let in_uri = image
        .uri
        .as_deref()
        .and_then(|uri| uri.split([';', ',']).next());
    let media_type = Some(&*image.mime_type)
        .filter(|it| !it.is_empty())
        .or(in_uri);
    let kind = media_type
        .unwrap_or_default()
        .rsplit(['/', '-', '.'])
        .next()
        .unwrap_or_default();
    let decode = |bytes: &[u8]| {
        let decoded = images::decode(bytes, kind, file.path, file.context).map(Arc::new);
        file.context
            .unless_unsupported(file.path, &format!("image {index}"), decoded)
    };
    match (image.buffer_view, &image.uri) {
        (Some(view), _) => decode(file.view(view)?),
        (None, Some(uri)) => {
            match resolve(uri)? {
                Resource::Data(bytes) => decode(&bytes),
                Resource::File(name) => file.context.texture(file.path, &name),
                Resource::Remote => {
                    file.warn(format!("the texture {uri:?} is on the network, which is never used, and is left out"));
                    Ok(None)
                }
            }
        }
        (None, None) => bail!("it has neither a URI nor a buffer view"),
    }
}

/// An object in a material's JSON. One that is absent reads as all defaults.
#[derive(Clone, Copy)]
struct Object<'a> {
    json: &'a Value,
    file: &'a File<'a>,
    images: &'a BTreeMap<usize, Option<Arc<Image>>>,
}

impl Object<'_> {
    fn child(self, key: &str) -> Self {
        Self {
            json: &self.json[key],
            ..self
        }
    }

    fn exists(self) -> bool {
        !self.json.is_null()
    }

    fn value<T: DeserializeOwned>(self, key: &str, default: T) -> Result<T> {
        match &self.json[key] {
            Value::Null => Ok(default),
            json => T::deserialize(json).map_err(|e| fault!("{key}: {e}")),
        }
    }

    fn texture(self, key: &str, srgb: bool, channel: u8) -> Result<Option<Texture>> {
        let (info, root) = (self.child(key), &self.file.root);
        let Some(index) = info.value("index", None)? else {
            return Ok(None);
        };
        let texture = get(&root.textures, index, "texture")?;
        let Some(image) = source(texture).and_then(|i| self.images.get(&i)?.clone()) else {
            return Ok(None);
        };
        let plain = schema::Sampler::default();
        let sampler = texture
            .sampler
            .map_or(Ok(&plain), |i| get(&root.samplers, i, "sampler"))?;
        let wrap = |code| match code {
            33071 => Wrap::Clamp,
            33648 => Wrap::Mirror,
            _ => Wrap::Repeat,
        };
        let moved = info.child("extensions").child("KHR_texture_transform");
        let uv_set: u32 = moved.value("texCoord", info.value("texCoord", 0)?)?;
        if uv_set > 1 {
            self.file
                .warn("only two UV sets are read; textures on a later one use the first");
        }
        Ok(Some(Texture {
            image,
            srgb,
            channel,
            uv_set: u8::from(uv_set == 1),
            // V points down, so glTF's anticlockwise turn is a negative one.
            transform: Affine2::from_scale_angle_translation(
                moved.value("scale", Vec2::ONE)?,
                -moved.value("rotation", 0.0f32)?,
                moved.value("offset", Vec2::ZERO)?,
            ),
            wrap: [wrap(sampler.wrap_s), wrap(sampler.wrap_t)],
            nearest: sampler.mag_filter == 9728,
        }))
    }

    /// The pair `<stem>Factor` and `<stem>Texture`.
    fn scalar(self, stem: &str, default: f32, channel: u8) -> Result<Scalar<Texture>> {
        self.paired(
            &format!("{stem}Factor"),
            default,
            &format!("{stem}Texture"),
            channel,
        )
    }

    fn paired(
        self,
        factor: &str,
        default: f32,
        texture: &str,
        channel: u8,
    ) -> Result<Scalar<Texture>> {
        Ok(Scalar {
            factor: self.value(factor, default)?,
            texture: self.texture(texture, false, channel)?,
        })
    }

    fn color(self, stem: &str, default: Vec3) -> Result<Color<Texture>> {
        Ok(Color {
            factor: self.value(&format!("{stem}Factor"), default)?,
            texture: self.texture(&format!("{stem}Texture"), true, RED)?,
        })
    }

    fn normal(self, key: &str) -> Result<Scalar<Texture>> {
        let (scale, texture) = (
            self.child(key).value("scale", 1.0)?,
            self.texture(key, false, RED)?,
        );
        Ok(Scalar {
            factor: if texture.is_some() { scale } else { 1.0 },
            texture,
        })
    }
}

fn material(json: Object) -> Result<InlineMaterial> {
    let extension = |name: &str| {
        json.child("extensions")
            .child(&format!("KHR_materials_{name}"))
    };
    let [specular, volume, coat, sheen, brushed, film, glossy] = [
        "specular",
        "volume",
        "clearcoat",
        "sheen",
        "anisotropy",
        "iridescence",
        "pbrSpecularGlossiness",
    ]
    .map(extension);
    let translucent = extension("diffuse_transmission");
    let pbr = json.child("pbrMetallicRoughness");
    let (base, stem) = if glossy.exists() {
        (glossy, "diffuse")
    } else {
        (pbr, "baseColor")
    };
    let (factor, texture) = (
        base.value(&format!("{stem}Factor"), Vec4::ONE)?,
        format!("{stem}Texture"),
    );
    let alpha = match json.value("alphaMode", String::from("OPAQUE"))?.as_str() {
        "OPAQUE" => Alpha::Opaque,
        "MASK" => Alpha::Mask {
            cutoff: json.value("alphaCutoff", 0.5)?,
        },
        "BLEND" => Alpha::Blend,
        other => bail!("unknown alphaMode {other:?}; expected OPAQUE, MASK or BLEND"),
    };
    let mut material = InlineMaterial {
        name: json.value("name", String::new())?,
        base_color: Color {
            factor: factor.truncate(),
            texture: base.texture(&texture, true, RED)?,
        },
        metallic: pbr.paired("metallicFactor", 1.0, "metallicRoughnessTexture", BLUE)?,
        roughness: pbr.paired("roughnessFactor", 1.0, "metallicRoughnessTexture", GREEN)?,
        glossiness: glossy.exists(),
        normal: json.normal("normalTexture")?,
        emission: json.color("emissive", Vec3::ZERO)?,
        opacity: match alpha {
            Alpha::Opaque => 1.0.into(),
            _ => Scalar {
                factor: factor.w,
                texture: base.texture(&texture, false, ALPHA)?,
            },
        },
        alpha,
        double_sided: json.value("doubleSided", false)?,
        unlit: extension("unlit").exists(),
        ior: extension("ior").value("ior", 1.5)?,
        specular: specular.scalar("specular", 1.0, ALPHA)?,
        specular_color: specular.color("specularColor", Vec3::ONE)?,
        transmission: extension("transmission").scalar("transmission", 0.0, RED)?,
        diffuse_transmission: translucent.scalar("diffuseTransmission", 0.0, ALPHA)?,
        diffuse_transmission_color: translucent.color("diffuseTransmissionColor", Vec3::ONE)?,
        abbe: match extension("dispersion").value("dispersion", 0.0f32)? {
            dispersion @ 1e-6.. => 20.0 / dispersion,
            _ => 0.0,
        },
        solid: volume.value("thicknessFactor", 0.0)? > 0.0,
        attenuation_color: volume.value("attenuationColor", Vec3::ONE)?,
        attenuation_distance: volume.value("attenuationDistance", f32::INFINITY)?,
        clearcoat: coat.scalar("clearcoat", 0.0, RED)?,
        clearcoat_roughness: coat.scalar("clearcoatRoughness", 0.0, GREEN)?,
        clearcoat_normal: coat.normal("clearcoatNormalTexture")?,
        sheen_color: sheen.color("sheenColor", Vec3::ZERO)?,
        sheen_roughness: sheen.scalar("sheenRoughness", 0.0, ALPHA)?,
        anisotropy: brushed.paired("anisotropyStrength", 0.0, "anisotropyTexture", BLUE)?,
        anisotropy_rotation: brushed.value("anisotropyRotation", 0.0)?,
        iridescence: film.scalar("iridescence", 0.0, RED)?,
        iridescence_ior: film.value("iridescenceIor", 1.3)?,
        iridescence_thickness: film.paired(
            "iridescenceThicknessMaximum",
            400.0,
            "iridescenceThicknessTexture",
            GREEN,
        )?,
        iridescence_least_thickness: film.value("iridescenceThicknessMinimum", 100.0)?,
        ..InlineMaterial::default()
    };
    material.emission.factor *= extension("emissive_strength").value("emissiveStrength", 1.0f32)?;
    // Without its mask, a factor meant for a few texels would set the whole surface aglow.
    if json.child("emissiveTexture").exists() && material.emission.texture.is_none() {
        material.emission.factor = Vec3::ZERO;
    }
    if glossy.exists() {
        const TEXTURE: &str = "specularGlossinessTexture";
        material.metallic = 0.0.into();
        material.roughness = glossy.paired("glossinessFactor", 1.0, TEXTURE, ALPHA)?;
        material.specular_color = Color {
            factor: glossy.value("specularFactor", Vec3::ONE)?,
            texture: glossy.texture(TEXTURE, true, RED)?,
        };
    }
    scatter_inside(extension("volume_scatter"), material)
}

/// The volume's attenuation is all of its extinction, and the colour is what a deep one reflects.
fn scatter_inside(json: Object, mut material: InlineMaterial) -> Result<InlineMaterial> {
    let color = json.value(
        "multiscatterColorFactor",
        json.value("multiscatterColor", Vec3::ZERO)?,
    )?;
    let (color, g) = (
        color.clamp(Vec3::ZERO, Vec3::ONE),
        json.value("scatterAnisotropy", 0.0f32)?,
    );
    let left = material
        .attenuation_color
        .clamp(Vec3::splat(1e-30), Vec3::ONE);
    let density = (left.ln() / material.attenuation_distance).abs();
    if !(material.solid && color != Vec3::ZERO && density.is_finite() && density != Vec3::ZERO) {
        return Ok(material);
    }
    if material.transmission.factor == 0.0 && material.diffuse_transmission.factor > 0.0 {
        // A walk under the surface needs no more bounces than any other material.
        let share = std::mem::replace(&mut material.diffuse_transmission, 0.0.into());
        let tint = material.diffuse_transmission_color.clone();
        let under = InlineMaterial {
            base_color: Color {
                factor: color * tint.factor,
                ..tint
            },
            subsurface: 1.0.into(),
            subsurface_radius: (density * (1.0 - g.clamp(-0.99, 0.99)))
                .max(Vec3::splat(1e-12))
                .recip(),
            ..material.clone()
        };
        (material.blend, material.second) = (share, Some(Box::new(under)));
        return Ok(material);
    }
    // Kulla and Conty 2017, as in `kernels/integrator/shade_subsurface.cl`.
    let s =
        4.09712 + 4.20863 * color - (9.59217 + color * (41.6808 + 17.7126 * color)).map(f32::sqrt);
    (material.density, material.albedo) = (
        density,
        (1.0 - s * s) / (1.0 - g.clamp(-0.99, 0.99) * s * s),
    );
    (material.attenuation_color, material.phase_anisotropy) = (Vec3::ONE, g);
    Ok(material)
}
