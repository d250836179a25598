//! Materials. Those of version 3 have other names than those of version 4, but for `mix`.

use super::medium;
use super::parameters::{Meaning, Parameters};
use super::texture::Textures;
use crate::formats::description::ior;
use crate::formats::description::material::{for_each, invisible};
use crate::formats::description::medium::{as_subsurface, measured, with_absorption, with_melanin};
use crate::formats::description::spectrum::Sampled;
use crate::formats::description::texture::{Input, grey, scalar};
use crate::scene::error::{Result, fault};
use crate::scene::{Bsdf, InlineMaterial, Texture};
use glam::Vec3;

pub struct MaterialReader<'a> {
    pub it: Parameters<'a, 'a>,
    pub textures: &'a Textures,
    pub named: &'a dyn Fn(&str) -> Result<InlineMaterial>,
}

impl MaterialReader<'_> {
    pub fn read(&self, kind: &str) -> Result<InlineMaterial> {
        let (it, mut material) = (self.it, self.unmapped(kind)?);
        if let Some(height) = self
            .textures
            .optional_number(it, if it.is_v3 { "bumpmap" } else { "displacement" })?
        {
            for_each(&mut material, &|it| it.height = scalar(height.clone()));
        }
        if let Some(name) = it.string("normalmap") {
            let map = it
                .file
                .context
                .texture(it.file.path, name)?
                .map(|image| Texture::new(image, false));
            for_each(&mut material, &|it| it.normal.texture = map.clone());
        }
        Ok(material)
    }

    fn reflectance(&self, name: &str, default: f32) -> Result<Input> {
        self.textures.reflectance(self.it, name, default)
    }

    fn unmapped(&self, kind: &str) -> Result<InlineMaterial> {
        let (it, file) = (self.it, self.it.file);
        let colored = |base_color, bsdf| InlineMaterial {
            base_color,
            ..InlineMaterial::of_kind(bsdf)
        };
        let approximated = |material, how: &str| {
            it.approximate(format!("the material {kind:?} {how}"));
            material
        };
        Ok(match kind {
            "" | "none" | "interface" => invisible(),
            "diffuse" | "matte" => InlineMaterial {
                base_color: self
                    .reflectance(if kind == "matte" { "Kd" } else { "reflectance" }, 0.5)?,
                diffuse_roughness: scalar(file.product(
                    self.textures.number(it, "sigma", 0.0)?,
                    grey(1f32.to_radians()),
                )?),
                ..InlineMaterial::default()
            },
            "coateddiffuse" => self.rough(
                "",
                0.0,
                InlineMaterial {
                    ior: self.index(&["eta"])?,
                    layer_thickness: self.constant("thickness", 0.01)?,
                    ..colored(self.reflectance("reflectance", 0.5)?, Bsdf::CoatedDiffuse)
                },
            )?,
            "conductor" => self.rough("", 0.0, self.conductor("")?)?,
            "metal" => self.rough("", 0.01, self.conductor("")?)?,
            "mirror" => colored(self.reflectance("Kr", 0.9)?, Bsdf::Conductor),
            "coatedconductor" => {
                let (mut metal, index) = (
                    self.rough("conductor.", 0.0, self.conductor("conductor.")?)?,
                    self.index(&["interface.eta"])?,
                );
                (metal.eta.factor, metal.k.factor) =
                    (metal.eta.factor / index, metal.k.factor / index);
                metal.clearcoat_roughness = self
                    .rough("interface.", 0.0, InlineMaterial::default())?
                    .roughness;
                approximated(
                    InlineMaterial {
                        clearcoat: 1.0.into(),
                        ..metal
                    },
                    "becomes a conductor under a clear coat, with no bounces between them",
                )
            }
            "dielectric" | "glass" => {
                let index = self.index(&["eta", "index"])?;
                self.rough(
                    "",
                    0.0,
                    InlineMaterial {
                        specular_color: self.reflectance("Kr", 1.0)?,
                        ior: index.max(1.0),
                        abbe: self.abbe_number()?,
                        outer_ior: index.recip().max(1.0),
                        ..colored(self.reflectance("Kt", 1.0)?, Bsdf::Dielectric)
                    },
                )?
            }
            "thindielectric" => InlineMaterial {
                ior: self.index(&["eta"])?,
                solid: false,
                ..InlineMaterial::of_kind(Bsdf::Dielectric)
            },
            "diffusetransmission" => {
                let scaled = |name| {
                    file.product(self.reflectance(name, 0.25)?, grey(it.float("scale", 1.0)?))
                };
                file.translucent(scaled("reflectance")?, scaled("transmittance")?)?
            }
            "translucent" => {
                let scaled = |name| {
                    file.product(self.reflectance("Kd", 0.25)?, self.reflectance(name, 0.5)?)
                };
                approximated(
                    file.translucent(scaled("reflect")?, scaled("transmit")?)?,
                    "is left without its gloss",
                )
            }
            "mix" => {
                let names = match it.is_v3 {
                    // In version 3, the amount is the first one's.
                    true => ["namedmaterial2", "namedmaterial1"].map(|name| it.string(name)),
                    false => {
                        [0, 1].map(|i| Some(it.get("materials")?.values.strings.get(i)?.as_str()))
                    }
                };
                let [first, second] = names.map(|name| {
                    (self.named)(
                        name.ok_or_else(|| fault!("expected a mix to name two materials"))?,
                    )
                });
                file.blend(first?, second?, self.textures.number(it, "amount", 0.5)?)?
            }
            "plastic" | "uber" | "substrate" => {
                approximated(self.plastic(kind)?, "becomes glTF's plastic")
            }
            "disney" => approximated(self.disney()?, "becomes glTF's material"),
            "subsurface" | "kdsubsurface" => self.rough("", 0.0, self.subsurface()?)?,
            "hair" => self.hair()?,
            _ => approximated(
                InlineMaterial::diffuse(Vec3::splat(0.5)),
                "is left out, and grey stands in",
            ),
        })
    }

    /// For what cannot have a texture.
    fn constant(&self, name: &str, default: f32) -> Result<f32> {
        let input = self
            .textures
            .color(self.it, name, Meaning::Quantity, Vec3::splat(default))?;
        if input.texture.is_some() {
            self.it
                .file
                .warn(format!("the texture of a material's {name:?} is left out"));
            return Ok(default);
        }
        Ok(input.factor.y)
    }

    /// Of refraction, under any of these names.
    fn index(&self, names: &[&str]) -> Result<f32> {
        let Some(parameter) = names.iter().find_map(|name| self.it.get(name)) else {
            return Ok(1.5);
        };
        let index = match (parameter.kind.as_str(), &parameter.values.numbers[..]) {
            ("spectrum", numbers @ [_, ..]) => Sampled::new(numbers)?.extended(587.6),
            ("spectrum", [])
                if !parameter
                    .values
                    .strings
                    .iter()
                    .any(|it| it.starts_with("glass-")) =>
            {
                // A constant spectrum weighs 0.948 in green, and 1 in luminance.
                crate::scene::color::luminance(self.it.color_of(parameter, Meaning::Quantity)?)
            }
            _ => self.constant(&parameter.name, 1.5)?,
        };
        Ok(index.clamp(1e-3, 1e3))
    }

    /// Of a named glass, or of a spectrum of indices; otherwise 0.
    fn abbe_number(&self) -> Result<f32> {
        let Some(eta) = self.it.get("eta").filter(|it| it.kind == "spectrum") else {
            return Ok(0.0);
        };
        let spectrum = match eta.values.strings.first() {
            Some(name) if let Some(known) = ior::abbe_number(name) => return Ok(known),
            Some(name) if let Ok(path) = self.it.path(name) => {
                Sampled::read(&path, self.it.file.context)?
            }
            Some(_) => return Ok(0.0),
            None => Sampled::new(&eta.values.numbers)?,
        };
        // Fraunhofer's lines F, d and C.
        let [blue, yellow, red] = [486.1, 587.6, 656.3].map(|it| spectrum.extended(it));
        Ok(if blue > red {
            ((yellow - 1.0) / (blue - red)).min(1e4)
        } else {
            0.0
        })
    }

    fn subsurface(&self) -> Result<InlineMaterial> {
        let (it, name) = (self.it, if self.it.is_v3 { "Kd" } else { "reflectance" });
        let material = match it.kind() == "kdsubsurface" || it.get(name).or(it.get("mfp")).is_some()
        {
            true => InlineMaterial {
                base_color: self.reflectance(name, 0.5)?,
                ..InlineMaterial::subsurface(
                    Vec3::ONE,
                    it.color("mfp", Meaning::Quantity, 1.0)? / it.float("scale", 1.0)?.max(1e-12),
                )
            },
            false => as_subsurface(&medium::homogeneous(
                it,
                "name",
                measured("wholemilk").unwrap_or_default(),
            )?),
        };
        Ok(InlineMaterial {
            ior: it.float("eta", 1.33)?,
            ..material
        })
    }

    fn hair(&self) -> Result<InlineMaterial> {
        let it = self.it;
        let hair = InlineMaterial {
            roughness: scalar(self.textures.number(it, "beta_m", 0.3)?),
            azimuthal_roughness: self.constant("beta_n", 0.3)?,
            cuticle_tilt: self.constant("alpha", 2.0)?.to_radians(),
            ior: self.constant("eta", 1.55)?,
            ..InlineMaterial::hair(Vec3::ONE)
        };
        let color = ["reflectance", "color"]
            .into_iter()
            .find(|name| it.get(name).is_some());
        Ok(match (it.get("sigma_a"), color) {
            (Some(_), _) => with_absorption(
                hair,
                self.textures
                    .color(it, "sigma_a", Meaning::Quantity, Vec3::ZERO)?
                    .factor,
            ),
            (None, Some(name)) => InlineMaterial {
                base_color: self.reflectance(name, 0.5)?,
                ..hair
            },
            (None, None) => {
                let usual = if it.get("pheomelanin").is_some() {
                    0.0
                } else {
                    1.3
                };
                with_melanin(
                    hair,
                    self.constant("eumelanin", usual)?,
                    self.constant("pheomelanin", 0.0)?,
                )
            }
        })
    }

    /// With the roughness whose parameters have this prefix.
    fn rough(
        &self,
        prefix: &str,
        default: f32,
        mut material: InlineMaterial,
    ) -> Result<InlineMaterial> {
        let it = self.it;
        let both = self
            .textures
            .number(it, &format!("{prefix}roughness"), default)?;
        let remaps = it.boolean("remaproughness", true)?;
        let alpha = |roughness: f32| match (remaps, it.is_v3) {
            (false, _) => roughness,
            (true, false) => roughness.max(0.0).sqrt(),
            // Only glass is smooth at 0.
            (true, true) if roughness == 0.0 && default == 0.0 => 0.0,
            (true, true) => [0.000_640_711, 0.017_120_1, 0.1734, 0.819_955, 1.621_42]
                .iter()
                .fold(0.0, |sum, term| sum * roughness.max(1e-3).ln() + term),
        };
        let along = |axis| {
            let roughness = self
                .textures
                .optional_number(it, &format!("{prefix}{axis}roughness"))?;
            it.file
                .combine([roughness.as_ref().unwrap_or(&both)], |[it]| it.map(alpha))
        };
        it.file
            .set_alphas(&mut material, &along("u")?, &along("v")?)?;
        Ok(material)
    }

    fn conductor(&self, prefix: &str) -> Result<InlineMaterial> {
        let (it, mirror) = (self.it, InlineMaterial::of_kind(Bsdf::Conductor));
        if it.get("reflectance").is_some() {
            // With a real part of 1, this reflects as much head on.
            let extinction =
                |[r]: [Vec3; 1]| r.map(|r| 2.0 * (r.min(0.9999) / (1.0 - r.min(0.9999))).sqrt());
            return Ok(InlineMaterial {
                eta: grey(1.0),
                k: it
                    .file
                    .combine([&self.reflectance("reflectance", 0.0)?], extinction)?,
                ..mirror
            });
        }
        let [eta, k] = ior::conductor("Cu").unwrap_or_default();
        let part = |name, copper| {
            self.textures
                .color(it, &format!("{prefix}{name}"), Meaning::Quantity, copper)
        };
        Ok(InlineMaterial {
            eta: part("eta", eta)?,
            k: part("k", k)?,
            ..mirror
        })
    }

    fn plastic(&self, kind: &str) -> Result<InlineMaterial> {
        let (file, usual) = (self.it.file, if kind == "substrate" { 0.5 } else { 0.25 });
        let (diffuse, gloss) = (
            self.reflectance("Kd", usual)?,
            self.reflectance("Ks", usual)?,
        );
        let plain = InlineMaterial {
            base_color: diffuse,
            ior: self.index(&["eta", "index"])?,
            ..InlineMaterial::plastic(Vec3::ONE, 0.0)
        };
        let mut material = self.rough("", 0.1, plain)?;
        match kind {
            // Its gloss is what it reflects head on.
            "substrate" => material.specular_color = file.product(gloss, grey(25.0))?,
            _ if material.ior == 1.0 => material.specular = 0.0.into(),
            _ => {
                let strength = gloss.factor.max_element();
                (material.specular, material.specular_color) = (
                    strength.into(),
                    file.product(gloss, grey(strength.max(1e-6).recip()))?,
                );
            }
        }
        if kind != "uber" {
            return Ok(material);
        }
        material.clearcoat = scalar(self.textures.number(self.it, "Kr", 0.0)?);
        let passed = self.textures.number(self.it, "Kt", 0.0)?;
        if passed != grey(0.0) {
            let glass = InlineMaterial {
                ior: material.ior,
                outer_ior: 1.0,
                ..InlineMaterial::of_kind(Bsdf::Dielectric)
            };
            material = file.blend(material, glass, passed)?;
        }
        file.masked(material, self.textures.number(self.it, "opacity", 1.0)?)
    }

    fn disney(&self) -> Result<InlineMaterial> {
        let number = |name, default| self.textures.number(self.it, name, default).map(scalar);
        Ok(InlineMaterial {
            base_color: self.reflectance("color", 0.5)?,
            metallic: number("metallic", 0.0)?,
            roughness: number("roughness", 0.5)?,
            transmission: number("spectrans", 0.0)?,
            solid: !self.it.boolean("thin", false)?,
            ior: self.index(&["eta"])?,
            clearcoat: (0.25 * number("clearcoat", 0.0)?.factor).into(),
            ..InlineMaterial::plastic(Vec3::ONE, 0.5)
        })
    }
}
