//! The ways in which both formats make a material, and make one from others.

use super::MainFile;
use super::texture::{Input, grey, scalar};
use crate::scene::error::Result;
use crate::scene::{Alpha, InlineMaterial, Scalar, Texture, limits};
use glam::Vec3;

fn input(number: &Scalar<Texture>) -> Input {
    Input {
        factor: Vec3::splat(number.factor),
        texture: number.texture.clone(),
    }
}

/// Changes it, and each material that it is blended with.
pub fn for_each(material: &mut InlineMaterial, change: &impl Fn(&mut InlineMaterial)) {
    change(material);
    material
        .second
        .iter_mut()
        .for_each(|it| for_each(it, change));
}

/// A surface that is not there.
pub fn invisible() -> InlineMaterial {
    InlineMaterial {
        opacity: 0.0.into(),
        alpha: Alpha::Blend,
        ..InlineMaterial::diffuse(Vec3::ZERO)
    }
}

pub fn is_invisible(material: &InlineMaterial) -> bool {
    material.opacity.factor == 0.0
}

/// Makes a solid take these shares of the light in each unit of length.
pub fn absorb(material: &mut InlineMaterial, sigma: Vec3) {
    if sigma.max_element() > 0.0 {
        material.attenuation_distance = sigma.max_element().recip();
        material.attenuation_color = (-sigma * material.attenuation_distance).exp();
    }
}

impl MainFile<'_> {
    /// From the widths of a microfacet distribution, along U and along V.
    pub fn set_alphas(&self, material: &mut InlineMaterial, u: &Input, v: &Input) -> Result<()> {
        let is_textured = u.texture.is_some() || v.texture.is_some();
        if is_textured && u != v {
            self.warn("a roughness that is textured and anisotropic becomes isotropic");
        }
        if u.factor.x.max(v.factor.x) > 1.0 && !is_textured {
            self.warn("a microfacet distribution is at most 1 wide");
        }
        let [u_width, v_width] = [u, v].map(|it| it.factor.x.clamp(0.0, 1.0));
        let (narrow, wide) = (u_width.min(v_width), u_width.max(v_width));
        material.roughness = narrow.sqrt().into();
        if is_textured {
            material.roughness = scalar(self.combine([u, v], |[u, v]| (u * v).powf(0.25))?);
        } else if wide > narrow {
            material.anisotropy = ((wide - narrow) / (1.0 - narrow)).sqrt().into();
            material.anisotropy_rotation = if v_width > u_width {
                90f32.to_radians()
            } else {
                0.0
            };
        }
        Ok(())
    }

    /// Diffuse on both sides.
    pub fn translucent(&self, reflected: Input, transmitted: Input) -> Result<InlineMaterial> {
        let most = |it: &Input| {
            let texels = it
                .texture
                .iter()
                .flat_map(|it| (0..it.image.texels.count()).map(|i| (it.srgb, it.image.texel(i))));
            let brightest = texels
                .map(|(srgb, it)| (srgb, it.truncate().max_element()))
                .max_by(|a, b| a.1.total_cmp(&b.1));
            it.factor.max_element()
                * brightest.map_or(1.0, |(srgb, it)| {
                    if srgb {
                        crate::scene::color::linear(it)
                    } else {
                        it
                    }
                })
        };
        let (front, back) = (most(&reflected), most(&transmitted));
        if front + back > 1.001 {
            self.warn("diffuse reflection and transmission that add up to more than 1 are dimmed");
        }
        let share = back / (front + back).max(f32::MIN_POSITIVE);
        let over = |it: Input, by: f32| {
            self.within_unit(Input {
                factor: it.factor / by.max(1e-6),
                ..it
            })
        };
        Ok(InlineMaterial {
            base_color: over(reflected, 1.0 - share)?,
            diffuse_transmission: share.into(),
            diffuse_transmission_color: over(transmitted, share)?,
            ..InlineMaterial::default()
        })
    }

    pub fn masked(&self, mut material: InlineMaterial, opacity: Input) -> Result<InlineMaterial> {
        material.opacity =
            scalar(self.within_unit(self.product(input(&material.opacity), opacity)?)?);
        if material.opacity != 1.0.into() {
            material.alpha = Alpha::Blend;
        }
        Ok(material)
    }

    /// `second` has this share.
    pub fn blend(
        &self,
        mut first: InlineMaterial,
        mut second: InlineMaterial,
        share: Input,
    ) -> Result<InlineMaterial> {
        limits::BLENDED.check(first.chain().count() + second.chain().count())?;
        // Opacity is the whole blend's, so each part counts for as much as there is of it.
        let [a, b] = [&mut first, &mut second].map(|it| {
            it.alpha = Alpha::Opaque;
            it.name.clear();
            input(&std::mem::replace(&mut it.opacity, 1.0.into()))
        });
        let (mut opacity, mut share) = (grey(1.0), self.within_unit(share)?);
        if a != opacity || b != opacity {
            opacity = self.mix(&a, &b, &share)?;
            share = self.combine([&share, &b, &opacity], |[share, b, all]| {
                share * b / all.max(Vec3::splat(1e-12))
            })?;
        }
        self.masked(self.chained(first, second, share)?, opacity)
    }

    fn chained(
        &self,
        mut first: InlineMaterial,
        mut second: InlineMaterial,
        mut share: Input,
    ) -> Result<InlineMaterial> {
        if std::mem::take(&mut first.second_on_back) {
            self.warn("a blend of a material that has another on its back shows only its front");
            first.second = None;
        }
        // A material's own blend comes first in its chain, so the new one goes into its second.
        if let Some(inner) = first.second.take() {
            let rest = self.mix(&input(&first.blend), &grey(1.0), &share)?;
            let within = self.combine([&share, &rest], |[share, rest]| {
                share / rest.max(Vec3::splat(1e-12))
            })?;
            (second, share) = (self.chained(*inner, second, within)?, rest);
        }
        Ok(InlineMaterial {
            blend: scalar(share),
            second: Some(Box::new(second)),
            ..first
        })
    }
}
