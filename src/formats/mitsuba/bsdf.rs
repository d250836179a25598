//! BSDFs. Unless it is in a `twosided` or lets light through, each is black from behind.

use super::plugin::Plugin;
use super::texture::{Meaning, Textures, luminance};
use crate::formats::common::{limits, phong};
use crate::formats::description::ior;
use crate::formats::description::material::{for_each, invisible};
use crate::formats::description::medium::{with_absorption, with_melanin};
use crate::formats::description::texture::{grey, scalar};
use crate::scene::error::Result;
use crate::scene::{Bsdf, InlineMaterial, Scalar};
use glam::Vec3;
use std::collections::HashMap;

/// Mitsuba 3 sums what a rough plastic reflects inside at 64 angles, of which one grazes and counts for nothing.
const ROUGH_PLASTIC_RETURN: f32 = 63.0 / 64.0;

#[derive(Default)]
pub struct Bsdfs {
    pub textures: Textures,
    known: HashMap<usize, InlineMaterial>,
    depth: usize,
}

pub fn one_sided(material: InlineMaterial) -> InlineMaterial {
    InlineMaterial {
        one_sided: true,
        ..material
    }
}

impl Bsdfs {
    pub fn read(&mut self, it: Plugin) -> Result<InlineMaterial> {
        if !self.known.contains_key(&it.index) {
            self.depth += 1;
            limits::COMPOSITION
                .check(self.depth)
                .map_err(|e| it.place().blame(e))?;
            let made = stacker::maybe_grow(1 << 19, 1 << 22, || self.make(it));
            let material = made.map_err(|e| {
                if e.line.is_some() {
                    e
                } else {
                    it.place().blame(e)
                }
            })?;
            self.depth -= 1;
            self.known.insert(it.index, material);
        }
        Ok(self.known[&it.index].clone())
    }

    fn make(&mut self, it: Plugin) -> Result<InlineMaterial> {
        let inner = it.all("bsdf")?.into_iter().map(|it| self.read(it));
        let mut inner = inner.collect::<Result<Vec<_>>>()?.into_iter();
        let mut next = || {
            inner
                .next()
                .ok_or_else(|| it.fault(format!("the bsdf {:?} lacks a bsdf inside it", it.kind())))
        };
        let (file, textures) = (it.file, &self.textures);
        let changed = |mut material: InlineMaterial, change: &dyn Fn(&mut InlineMaterial)| {
            for_each(&mut material, &change);
            material
        };
        Ok(match it.kind() {
            "twosided" => {
                let [mut front, back] =
                    [next(), next()].map(|it| it.map(|it| changed(it, &|it| it.one_sided = false)));
                if let (Ok(front), Ok(back)) = (&mut front, back) {
                    match front.second {
                        Some(_) => file.warn("the other side of a two-sided blend is left out"),
                        None => (front.second, front.second_on_back) = (Some(Box::new(back)), true),
                    }
                }
                front?
            }
            "mask" => file.masked(next()?, textures.number(it, "opacity", 0.5)?)?,
            "blendbsdf" => file.blend(next()?, next()?, textures.number(it, "weight", 0.5)?)?,
            "mixturebsdf" => {
                let weights = it
                    .get("weights")?
                    .map_or(Ok(Vec::new()), |it| it.numbers("value"))?;
                // What the weights leave is absorbed.
                let mut so_far = (1.0 - weights.iter().sum::<f64>()).max(0.0);
                let mut mixture = (so_far > 1e-6).then(|| InlineMaterial::diffuse(Vec3::ZERO));
                for weight in weights {
                    so_far += weight;
                    let share = grey((weight / so_far.max(1e-12)) as f32);
                    mixture = Some(match mixture {
                        Some(earlier) => file.blend(earlier, next()?, share)?,
                        None => next()?,
                    });
                }
                mixture.map_or_else(next, Ok)?
            }
            "bumpmap" | "bump" => {
                warn_of_shadowing(it)?;
                let map = it
                    .first("texture")?
                    .ok_or_else(|| it.fault("a bump map has no texture"))?;
                let mut height = scalar(luminance(it, textures.read(map, Meaning::Quantity)?)?);
                height.factor *= it.float("scale", 1.0)?;
                changed(next()?, &|it| it.height = height.clone())
            }
            "normalmap" => {
                warn_of_shadowing(it)?;
                let texture = textures
                    .input(it, "normalmap", Meaning::Quantity, 0.0)?
                    .texture;
                changed(next()?, &|it| {
                    it.normal = Scalar {
                        factor: 1.0,
                        texture: texture.clone(),
                    }
                })
            }
            "coating" | "roughcoating" => {
                let roughness = if it.kind() == "coating" {
                    0.0
                } else {
                    textures.number(it, "alpha", 0.1)?.factor.x.sqrt()
                };
                it.approximate("becomes a clear coat");
                changed(next()?, &|it| {
                    (it.clearcoat, it.clearcoat_roughness) = (1.0.into(), roughness.into())
                })
            }
            "null" => invisible(),
            _ => self.plain(it)?,
        })
    }

    /// One that holds no other.
    fn plain(&self, it: Plugin) -> Result<InlineMaterial> {
        let textures = &self.textures;
        let reflectance = |name, default| textures.reflectance(it, name, default);
        let diffuse = || match it.get("diffuse_reflectance")? {
            Some(_) => reflectance("diffuse_reflectance", 0.5),
            None => reflectance("reflectance", 0.5),
        };
        let matte = || {
            diffuse().map(|base_color| {
                one_sided(InlineMaterial {
                    base_color,
                    ..Default::default()
                })
            })
        };
        let material = match it.kind() {
            "diffuse" => matte()?,
            "roughdiffuse" => {
                if !it.boolean("use_fast_approx", false)? {
                    it.file.warn("the bsdf \"roughdiffuse\" uses Oren and Nayar's qualitative model, as with useFastApprox");
                }
                let sigma = it
                    .file
                    .product(textures.number(it, "alpha", 0.2)?, grey(0.5f32.sqrt()))?;
                InlineMaterial {
                    diffuse_roughness: scalar(sigma),
                    ..matte()?
                }
            }
            "difftrans" => it
                .file
                .translucent(grey(0.0), reflectance("transmittance", 0.5)?)?,
            "conductor" | "roughconductor" => self.rough(it, self.conductor(it)?)?,
            "dielectric" | "roughdielectric" | "thindielectric" => {
                let (inside, outside) =
                    (index(it, "int_ior", "bk7")?, index(it, "ext_ior", "air")?);
                let solid = it.kind() != "thindielectric";
                let (ior, outer_ior) = if solid {
                    (inside, outside)
                } else {
                    ((inside / outside).max(outside / inside), 0.0)
                };
                let least = inside.min(outside).min(1.0);
                self.rough(
                    it,
                    InlineMaterial {
                        base_color: reflectance("specular_transmittance", 1.0)?,
                        specular_color: reflectance("specular_reflectance", 1.0)?,
                        ior: if solid { ior / least } else { ior },
                        outer_ior: outer_ior / least,
                        solid,
                        ..InlineMaterial::of_kind(Bsdf::Dielectric)
                    },
                )?
            }
            "plastic" | "roughplastic" => self.rough(
                it,
                one_sided(InlineMaterial {
                    base_color: diffuse()?,
                    specular_color: reflectance("specular_reflectance", 1.0)?,
                    ior: index(it, "int_ior", "polypropylene")? / index(it, "ext_ior", "air")?,
                    nonlinear: it.boolean("nonlinear", false)?,
                    internal_scattering: if it.kind() == "plastic" {
                        1.0
                    } else {
                        ROUGH_PLASTIC_RETURN
                    },
                    ..InlineMaterial::of_kind(Bsdf::CoatedDiffuse)
                }),
            )?,
            "hair" => self.hair(it)?,
            "principled" | "principledthin" => self.principled(it)?,
            "phong" | "ward" => {
                let (mut material, highlight) =
                    (matte()?, reflectance("specular_reflectance", 0.2)?);
                material.roughness = match it.kind() {
                    // Phong's lobe is as wide as Blinn's of four times its exponent.
                    "phong" => phong::roughness(
                        4.0 * textures.number(it, "exponent", 30.0)?.factor.x.max(0.0),
                    ),
                    _ => textures
                        .number(it, "alpha_u", textures.number(it, "alpha", 0.1)?.factor.x)?
                        .factor
                        .x
                        .sqrt(),
                }
                .into();
                // The highlight's colour is what it reflects head on.
                (material.specular, material.specular_color) =
                    (1.0.into(), it.file.product(highlight, grey(25.0))?);
                it.approximate("becomes a GGX plastic");
                material
            }
            _ => {
                it.approximate("is left out, and grey stands in");
                InlineMaterial::diffuse(Vec3::splat(0.5))
            }
        };
        Ok(material)
    }

    /// With its microfacets, if it is of a rough kind.
    fn rough(&self, it: Plugin, mut material: InlineMaterial) -> Result<InlineMaterial> {
        if it.kind().starts_with("rough") {
            let is_beckmann = it.choice(
                "distribution",
                &[
                    ("beckmann", Some(true)),
                    ("ggx", Some(false)),
                    ("phong", None),
                    ("as", None),
                ],
            )?;
            if is_beckmann.is_none() {
                it.file
                    .warn("Phong's distribution of microfacets becomes Beckmann's");
            }
            (material.beckmann, material.separable_masking) = (is_beckmann.unwrap_or(true), true);
            let alpha = self.textures.number(it, "alpha", 0.1)?;
            let along = |name| {
                it.get(name)?
                    .map_or(Ok(alpha.clone()), |_| self.textures.number(it, name, 0.1))
            };
            it.file
                .set_alphas(&mut material, &along("alpha_u")?, &along("alpha_v")?)?;
        }
        Ok(material)
    }

    fn conductor(&self, it: Plugin) -> Result<InlineMaterial> {
        let name = it
            .string("material")?
            .unwrap_or(if it.document.is_old { "Cu" } else { "none" });
        let named = ior::conductor(name).or(name
            .eq_ignore_ascii_case("none")
            .then_some([Vec3::ZERO, Vec3::ONE]));
        let [eta, k] = named.ok_or_else(|| {
            it.fault(format!(
                "unknown conductor {name:?}; expected one such as \"Au\", \"Cu\" or \"none\""
            ))
        })?;
        let outside = grey(index(it, "ext_eta", "vacuum")?.recip());
        let part = |name, named: Vec3| {
            it.file.product(
                self.textures
                    .optional(it, name, Meaning::Quantity)?
                    .unwrap_or(named.into()),
                outside.clone(),
            )
        };
        Ok(one_sided(InlineMaterial {
            base_color: self.textures.reflectance(it, "specular_reflectance", 1.0)?,
            eta: part("eta", eta)?,
            k: part("k", k)?,
            ..InlineMaterial::of_kind(Bsdf::Conductor)
        }))
    }

    fn hair(&self, it: Plugin) -> Result<InlineMaterial> {
        let hair = InlineMaterial {
            roughness: it.float("longitudinal_roughness", 0.3)?.into(),
            azimuthal_roughness: it.float("azimuthal_roughness", 0.3)?,
            cuticle_tilt: it.float("scale_tilt", 2.0)?.to_radians(),
            ior: index(it, "int_ior", "amber")? / index(it, "ext_ior", "air")?,
            ..InlineMaterial::hair(Vec3::ONE)
        };
        Ok(match it.get("sigma_a")? {
            Some(_) => with_absorption(
                hair,
                self.textures
                    .constant(it, "sigma_a", Meaning::Quantity, 0.0)?
                    * it.float("scale", 1.0)?,
            ),
            None => with_melanin(
                hair,
                it.float("eumelanin", 1.3)?,
                it.float("pheomelanin", 0.2)?,
            ),
        })
    }

    fn principled(&self, it: Plugin) -> Result<InlineMaterial> {
        let number = |name, default| self.textures.number(it, name, default).map(scalar);
        let (base_color, is_thin) = (
            self.textures.reflectance(it, "base_color", 0.5)?,
            it.kind() != "principled",
        );
        let (transmission, f0) = (
            number("spec_trans", 0.0)?,
            (0.08 * number("specular", 0.5)?.factor).clamp(0.0, 0.99),
        );
        let (sheen, coat, translucency) = (
            number("sheen", 0.0)?,
            number("clearcoat", 0.0)?,
            number("diff_trans", 0.0)?,
        );
        let material = InlineMaterial {
            metallic: number("metallic", 0.0)?,
            roughness: number("roughness", 0.5)?,
            specular: 1.0.into(),
            ior: number("eta", (1.0 + f0.sqrt()) / (1.0 - f0.sqrt()))?.factor,
            one_sided: transmission.factor == 0.0 && !is_thin,
            solid: transmission.factor > 0.0 && !is_thin,
            transmission,
            sheen_color: Vec3::splat(0.25 * sheen.factor).into(),
            sheen_roughness: 0.5.into(),
            clearcoat: Scalar {
                factor: 0.25 * coat.factor,
                ..coat
            },
            clearcoat_roughness: (0.1 - 0.099 * number("clearcoat_gloss", 0.0)?.factor)
                .max(0.0)
                .sqrt()
                .into(),
            diffuse_transmission: Scalar {
                factor: 0.5 * translucency.factor,
                ..translucency
            },
            diffuse_transmission_color: base_color.clone(),
            base_color,
            ..InlineMaterial::default()
        };
        it.approximate("becomes glTF's material, without its tints and anisotropy");
        Ok(material)
    }
}

fn warn_of_shadowing(it: Plugin) -> Result<()> {
    it.get("flip_invalid_normals")?;
    if it.boolean("use_shadowing_function", !it.document.is_old)? {
        it.file.warn("bump and normal maps lack the shadowing function that dims grazing light since Mitsuba 3.7");
    }
    Ok(())
}

/// An index of refraction, as a number or by name.
fn index(it: Plugin, name: &str, default: &str) -> Result<f32> {
    let text = it.string(name)?.unwrap_or(default);
    let index = ior::dielectric(text)
        .or(text.parse().ok())
        .filter(|it| (1e-3..1e3).contains(it));
    index.ok_or_else(|| it.fault(format!("expected {name} to be a number above 0, or a name such as \"water\", and found {text:?}")))
}
