//! The material, and the one table of its parameters.
//!
//! A row gives a field of [`Material`] with its default and range, its keys in a scene file, its
//! control in the panel, its member of the kernels' `Material`, and the features that it switches on.

use super::parameter::Bsdf::{CoatedDiffuse, Conductor, Dielectric, Hair, Null, Principled};
use super::parameter::Group::{
    Base, Blend, Catcher, Diffuse, Inside, Layers, Medium, Subsurface, Transmission, Visibility,
};
use super::parameter::{Alpha, Bsdf, Color, Field, Parameter, Range, Scalar, Usage, Value};
use super::{Features, Grids, Texture, TextureId};
use glam::Vec3;

macro_rules! parameters {
    ($($(#[$doc:meta])* $name:ident: $type:ty = $default:expr, $range:ident $(, $option:ident($($with:expr),*))*;)*) => {
        /// A base, which [`Bsdf`] describes; above it sheen, then a clear coat.
        /// The default is a grey Lambert surface.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct Material<T = TextureId> {
            pub name: String,
            $($(#[$doc])* pub $name: $type,)*
            /// Scatters the share `blend` of the light in its place. Emission and opacity stay this one's.
            pub second: Option<Box<Self>>,
            /// How the medium inside it varies.
            pub grids: Grids,
        }

        impl<T> Default for Material<T> {
            fn default() -> Self {
                Self { name: String::new(), $($name: $default.into(),)* second: None, grids: Grids::default() }
            }
        }

        const PARAMETERS: &[Parameter] = &[$(
            Parameter::new(stringify!($name), concat!(stringify!($name), "_map"), Range::$range)$(.$option($($with),*))*
        ),*];

        #[doc(hidden)]
        impl<T> Material<T> {
            /// Each row of the table, with this material's field for it.
            pub fn fields(&self) -> impl Iterator<Item = (&'static Parameter, &dyn Field<T>)> {
                PARAMETERS.iter().zip([$(&self.$name as &dyn Field<T>),*])
            }

            pub fn fields_mut(&mut self) -> impl Iterator<Item = (&'static Parameter, &mut dyn Field<T>)> {
                PARAMETERS.iter().zip([$(&mut self.$name as &mut dyn Field<T>),*])
            }
        }
    };
}

const CLASSIC: &[Bsdf] = &[Conductor, Dielectric, CoatedDiffuse];
const SURFACES: &[Bsdf] = &[Principled, Conductor, Dielectric, CoatedDiffuse, Hair];
const COATED: &[Bsdf] = &[Principled, Conductor, Dielectric, CoatedDiffuse];
const HOLLOW: &[Bsdf] = &[Principled, Dielectric, Null];

parameters! {
    /// Multiplied by the mesh's vertex colours.
    base_color: Color<T> = Vec3::splat(0.73), Unit, keys(["color", "color_map"]), usage(Usage::Color), control(Base, "Colour"), only(SURFACES);
    bsdf: Bsdf = Principled, Any, control(Base, "Kind");
    metallic: Scalar<T> = 0.0, Unit, control(Base, "Metallic"), lobe(Features::PRINCIPLED), only(&[Principled]);
    roughness: Scalar<T> = 1.0, Unit, control(Base, "Roughness"), only(SURFACES);
    /// Whether `roughness` holds glossiness, which is one less the roughness, and `specular_color`
    /// the reflectance head on, as in the specular-glossiness model.
    glossiness: bool = false, Any;
    /// Whether its lobes are those of Cycles' Principled BSDF, and not glTF's. `specular` is then the Specular IOR Level.
    cycles_lobes: bool = false, Any, control(Layers, "As in Cycles"), lobe(Features::CYCLES_LOBES.union(Features::PRINCIPLED)), only(&[Principled, Conductor, Dielectric]);
    /// The strength of the reflection off what is not metal.
    specular: Scalar<T> = 0.0, Unit, control(Base, "Specular"), lobe(Features::PRINCIPLED), only(&[Principled]);
    specular_color: Color<T> = Vec3::ONE, Amount, usage(Usage::Color);
    /// A normal map in tangent space, green up. The factor scales its X and Y.
    normal: Scalar<T> = 1.0, Any, usage(Usage::Normal);
    /// A bump map. The factor is the height of its white, in the scene's units.
    height: Scalar<T> = 0.0, Any;
    /// The radius that sharp edges seem to have, in the scene's units.
    bevel: f32 = 0f32, Amount, needs(Features::BEVEL.union(Features::SMOOTH));
    /// Above 0, its textures are projected along the object's three axes, and repeat after this length.
    triplanar: f32 = 0f32, Amount, needs(Features::TRIPLANAR);
    /// Radiance, in nits.
    emission: Color<T> = Vec3::ZERO, Amount, usage(Usage::Color), control(Base, "Emission");
    /// The degrees of the cone that its light keeps within. Its flux stays the same.
    spread: f32 = 180f32, Spread, control(Visibility, "Light's spread"), slider(1.0, 180.0);
    /// Whether the back emits too, and is never culled.
    double_sided: bool = false, Any, control(Base, "Both sides");
    /// Shows the base colour as it is, and scatters nothing.
    unlit: bool = false, Any;
    /// Whether the back absorbs all light.
    one_sided: bool = false, Any, control(Visibility, "Black back"), needs(Features::ONE_SIDED);

    /// The real part of a conductor's index. With the default `k`, 0 makes a perfect mirror.
    eta: Color<T> = Vec3::ZERO, Amount, control(Base, "Index"), only(&[Conductor]);
    /// The imaginary part.
    k: Color<T> = Vec3::ONE, Amount, control(Base, "Extinction"), only(&[Conductor]);
    /// Whether the facets' slopes follow Beckmann's distribution, and not GGX.
    beckmann: bool = false, Any, control(Base, "Beckmann"), lobe(Features::BECKMANN), only(CLASSIC);
    /// Whether a facet is hidden from the viewer and from the light independently, as in Mitsuba.
    separable_masking: bool = false, Any;
    /// The share that scatters again, of what the underside of a coated diffuse's layer reflects.
    internal_scattering: f32 = 1f32, Unit, control(Base, "Rescattering"), only(&[CoatedDiffuse]);
    /// Whether that light is tinted each time, which deepens the colour.
    nonlinear: bool = true, Any, control(Base, "Deepen colour"), only(&[CoatedDiffuse]);
    /// The layer's optical depth.
    layer_thickness: f32 = 0f32, Amount, control(Base, "Layer depth"), only(&[CoatedDiffuse]);

    /// Oren and Nayar's deviation of the facets' angles, in radians.
    diffuse_roughness: Scalar<T> = 0.0, Amount, control(Diffuse, "Roughness"), lobe(Features::OREN_NAYAR), only(&[Principled]);
    /// The share of the diffuse light that comes out of the other side, in a colour of its own.
    diffuse_transmission: Scalar<T> = 0.0, Unit, control(Diffuse, "Translucency"), lobe(Features::DIFFUSE_TRANSMISSION), only(&[Principled]);
    diffuse_transmission_color: Color<T> = Vec3::ONE, Unit, usage(Usage::Color), control(Diffuse, "Its colour"), only(&[Principled]);

    /// The share of the diffuse light that goes under the surface, and comes out further on in the base colour.
    subsurface: Scalar<T> = 0.0, Unit, control(Subsurface, "Share"), lobe(Features::SUBSURFACE), only(&[Principled]);
    /// How far each channel goes there between collisions, in the scene's units.
    subsurface_radius: Vec3 = Vec3::splat(0.01), Amount, control(Subsurface, "Radius"), only(&[Principled]);
    /// Multiplies that.
    subsurface_scale: f32 = 1f32, Amount;

    /// The concentration of a hair's pigment: 0.3 is blond, 1.3 brown and 8 black. At 0 the base colour counts.
    melanin: Scalar<T> = 0.0, Amount, control(Base, "Melanin"), slider(0.0, 8.0), only(&[Hair]);
    /// The share of it that is red.
    melanin_redness: f32 = 0f32, Unit, control(Base, "Redness"), only(&[Hair]);
    /// Around the fibre; `roughness` is along it.
    azimuthal_roughness: f32 = 0.3f32, Unit, control(Base, "Rough. around"), only(&[Hair]);
    /// The radians by which its scales lean.
    cuticle_tilt: f32 = 2f32.to_radians(), Angle;

    transmission: Scalar<T> = 0.0, Unit, control(Transmission, "Transmission"), lobe(Features::GLASS.union(Features::PRINCIPLED)), only(&[Principled]);
    /// The index of refraction: at least 1, or 0 for an infinite one.
    ior: f32 = 1.5f32, IorOrZero, control(Transmission, "Index"), slider(1.0, 3.0);
    /// A solid's Abbe number: the lower, the more its index varies with the wavelength. At 0 it does not.
    abbe: f32 = 0f32, Abbe, control(Inside, "Abbe number"), slider(0.0, 100.0), only(&[Principled, Dielectric]);
    /// The index in front of a solid dielectric; 0 takes that of whatever is there.
    outer_ior: f32 = 0f32, IorOrZero;
    /// Whether the surface bounds a volume that refracts, or is thin-walled. A solid displaces the media around it.
    solid: bool = false, Any, control(Transmission, "Solid");
    /// What is left of white light after `attenuation_distance` inside a solid.
    attenuation_color: Vec3 = Vec3::ONE, Unit, control(Inside, "Inside");
    attenuation_distance: f32 = f32::INFINITY, Distance, control(Inside, "After");
    /// The collisions that light has inside it, for each unit of length.
    density: Vec3 = Vec3::ZERO, Amount, control(Medium, "Density"), only(HOLLOW);
    /// The share of the light that a collision scatters.
    albedo: Vec3 = Vec3::splat(0.8), Unit, control(Medium, "Albedo"), only(HOLLOW);
    /// Henyey and Greenstein's g: above 0 light scatters forwards.
    phase_anisotropy: f32 = 0f32, MeanCosine, control(Medium, "Forwards"), slider(-0.95, 0.95), only(HOLLOW);
    /// The radiance that each unit of length inside it adds.
    medium_emission: Vec3 = Vec3::ZERO, Amount, control(Medium, "Glow"), only(HOLLOW);
    /// Multiplied by the alpha of the mesh's vertex colours. It counts unless `alpha` is opaque.
    opacity: Scalar<T> = 1.0, Unit, usage(Usage::Opacity), control(Visibility, "Opacity");
    alpha: Alpha = Alpha::Opaque, Amount;
    /// Shows the camera what lies behind it, darkened by the shadows that fall on it.
    shadow_catcher: bool = false, Any, control(Visibility, "Shadows only");
    /// How strongly a shadow catcher shows the mirror image of what stands on it.
    reflection: f32 = 0f32, Unit, control(Catcher, "Reflection"), needs(Features::CATCHER_REFLECTIONS);
    reflection_roughness: f32 = 0f32, Unit, control(Catcher, "Its roughness");

    clearcoat: Scalar<T> = 0.0, Unit, control(Layers, "Coat"), lobe(Features::COATS), only(COATED);
    clearcoat_roughness: Scalar<T> = 0.0, Unit, control(Layers, "Coat rough."), only(COATED);
    clearcoat_normal: Scalar<T> = 1.0, Any, usage(Usage::Normal);
    /// These two count only with `cycles_lobes`.
    clearcoat_ior: f32 = 1.5f32, Ior;
    clearcoat_tint: Vec3 = Vec3::ONE, Unit;
    sheen_color: Color<T> = Vec3::ZERO, Unit, usage(Usage::Color), control(Layers, "Sheen"), lobe(Features::COATS), only(COATED);
    sheen_roughness: Scalar<T> = 0.0, Unit, control(Layers, "Sheen rough."), only(COATED);
    /// The texture's red and green are a direction, and its blue the strength.
    anisotropy: Scalar<T> = 0.0, Unit, usage(Usage::Anisotropy), control(Layers, "Anisotropy"), lobe(Features::COATS), only(COATED);
    /// Radians from the tangent, anticlockwise.
    anisotropy_rotation: f32 = 0f32, Angle;
    iridescence: Scalar<T> = 0.0, Unit, control(Layers, "Iridescence"), lobe(Features::COATS.union(Features::PRINCIPLED)), only(&[Principled]);
    iridescence_ior: f32 = 1.3f32, Ior;
    /// The film's thickness in nanometres is the factor; a texture blends it with the least thickness.
    iridescence_thickness: Scalar<T> = 400.0, Amount, control(Layers, "Film, nm"), slider(0.0, 1200.0), only(&[Principled]);
    iridescence_least_thickness: f32 = 100f32, Amount;

    blend: Scalar<T> = 0.5, Unit, control(Blend, "Share");
    /// Whether the second material is the back, and this one the front, whatever `blend` says.
    second_on_back: bool = false, Any, control(Blend, "On the back");
    /// With these a second material is a decal: its textures fill a rectangle of this middle and these sides in the
    /// object's space, and its opacity is its share. It reaches half its longer side to the front and to the back.
    decal_center: Vec3 = Vec3::ZERO, Any;
    decal_right: Vec3 = Vec3::ZERO, Any;
    decal_up: Vec3 = Vec3::ZERO, Any;
}

/// A material that holds its textures, and so belongs to no scene.
pub type InlineMaterial = Material<Texture>;

impl<T> Material<T> {
    /// A matte surface.
    pub fn diffuse(color: Vec3) -> Self {
        Self {
            base_color: color.into(),
            ..Self::default()
        }
    }

    /// The same under a specular layer.
    pub fn plastic(color: Vec3, roughness: f32) -> Self {
        Self {
            roughness: roughness.into(),
            specular: 1.0.into(),
            ..Self::diffuse(color)
        }
    }

    pub fn metal(color: Vec3, roughness: f32) -> Self {
        Self {
            metallic: 1.0.into(),
            ..Self::plastic(color, roughness)
        }
    }

    /// Clear and solid.
    pub fn glass(ior: f32) -> Self {
        Self {
            transmission: 1.0.into(),
            solid: true,
            ior,
            ..Self::plastic(Vec3::ONE, 0.0)
        }
    }

    /// White and smooth, of one of the kinds. A dielectric is solid.
    pub fn of_kind(bsdf: Bsdf) -> Self {
        Self {
            bsdf,
            roughness: 0.0.into(),
            solid: bsdf == Dielectric,
            ..Self::diffuse(Vec3::ONE)
        }
    }

    /// Fog or smoke, with no surface.
    pub fn volume(density: f32, albedo: Vec3) -> Self {
        Self {
            bsdf: Null,
            density: Vec3::splat(density),
            albedo,
            ..Self::default()
        }
    }

    /// A glossy surface that light goes under. It looks this colour, and each channel goes about `radius` between collisions.
    pub fn subsurface(color: Vec3, radius: Vec3) -> Self {
        Self {
            subsurface: 1.0.into(),
            subsurface_radius: radius,
            ior: 1.4,
            ..Self::plastic(color, 0.3)
        }
    }

    /// Hair of this colour.
    pub fn hair(color: Vec3) -> Self {
        Self {
            bsdf: Hair,
            roughness: 0.3.into(),
            ior: 1.55,
            ..Self::diffuse(color)
        }
    }

    /// A black surface whose front emits this radiance.
    pub fn emissive(radiance: Vec3) -> Self {
        Self {
            emission: radiance.into(),
            ..Self::diffuse(Vec3::ZERO)
        }
    }
}

#[doc(hidden)]
impl<T> Material<T> {
    /// Whether it is a light.
    pub fn emits(&self) -> bool {
        !self.unlit && self.emission.factor.max_element() > 0.0
    }

    pub fn transmits(&self) -> bool {
        let is_glass = self.bsdf == Principled && self.transmission.factor > 0.0;
        (is_glass || self.bsdf == Dielectric) && !self.unlit
    }

    /// Whether its inside does more to light than a tinted solid's.
    pub fn has_volume(&self) -> bool {
        let is_tinted =
            self.attenuation_color != Vec3::ONE && self.attenuation_distance.is_finite();
        let is_translucent = self.bsdf == Principled && self.diffuse_transmission.factor > 0.0;
        let is_filled = self.density != Vec3::ZERO || self.medium_emission != Vec3::ZERO;
        match self.bsdf {
            Null => is_filled || is_tinted,
            _ => is_filled && (self.transmits() || is_translucent),
        }
    }

    /// Whether paths remember that they are inside it.
    pub fn holds_medium(&self) -> bool {
        self.bounds_medium() || self.has_volume() || self.bsdf == Null && self.solid
    }

    /// Whether paths are refracted into it.
    pub fn bounds_medium(&self) -> bool {
        self.transmits() && self.solid
    }

    /// What its lobes need of the kernels.
    pub fn features(&self) -> Features {
        let is_on = |value| match value {
            Value::Float(x) => x > 0.0,
            Value::Rgb(rgb) => rgb.max_element() > 0.0,
            other => other == Value::Bool(true),
        };
        let on = self
            .fields()
            .filter(|(it, field)| it.counts_for(self.bsdf) && is_on(field.value()));
        let mut all = match self.bsdf {
            Principled => Features::empty(),
            Conductor => Features::SPECULAR | Features::CONDUCTORS,
            Dielectric => Features::SPECULAR | Features::GLASS | Features::DIELECTRICS,
            CoatedDiffuse => Features::SPECULAR | Features::COATED_DIFFUSE,
            Hair => Features::SPECULAR | Features::HAIR,
            Null => Features::NULL_SURFACES,
        };
        let has_volume = self.has_volume() || self.holds_medium() && !self.bounds_medium();
        all.extend(has_volume.then_some(Features::VOLUMES));
        all.extend((self.has_volume() && !self.grids.is_empty()).then_some(Features::GRIDS));
        all.extend((self.bounds_medium() && self.abbe > 0.0).then_some(Features::DISPERSION));
        all.extend((self.emits() && self.spread < 180.0).then_some(Features::SPREAD));
        all.extend(on.map(|(parameter, _)| parameter.features));
        let count = |all: &mut dyn Iterator<Item = &Option<T>>| all.flatten().count();
        let textures = count(&mut self.fields().filter_map(|(_, field)| field.texture()));
        let common = count(&mut [&self.base_color.texture, &self.opacity.texture].into_iter());
        all.extend((textures > common).then_some(Features::ALL_TEXTURES));
        all.extend(self.is_decal().then_some(Features::DECALS));
        all.extend(self.height.texture.as_ref().map(|_| Features::HEIGHT_MAPS));
        all.extend(
            self.second
                .as_ref()
                .map(|it| Features::BLENDS | it.features()),
        );
        all
    }

    pub fn is_decal(&self) -> bool {
        self.decal_right.as_dvec3().cross(self.decal_up.into()) != glam::DVec3::ZERO
    }

    /// Itself, its second material, that one's, and so on.
    pub fn chain(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |it| it.second.as_deref())
    }

    pub fn is_anisotropic(&self) -> bool {
        self.chain()
            .any(|it| it.anisotropy.factor > 0.0 || it.bsdf == Hair)
    }

    /// The normal map whose UV set its tangents follow.
    pub fn normal_map(&self) -> Option<&T> {
        let maps = self
            .chain()
            .flat_map(|it| [&it.normal, &it.clearcoat_normal]);
        maps.filter_map(|it| it.texture.as_ref()).next()
    }

    pub fn textures(&self) -> impl Iterator<Item = &T> {
        self.chain()
            .flat_map(Self::fields)
            .filter_map(|(_, field)| field.texture()?.as_ref())
    }

    /// The same, with something else standing for each texture.
    pub fn map_textures<U, E>(
        &self,
        other: &mut impl FnMut(&T) -> Result<U, E>,
    ) -> Result<Material<U>, E> {
        let mut mapped = Material {
            name: self.name.clone(),
            grids: self.grids.clone(),
            ..Material::default()
        };
        for ((_, to), (_, from)) in mapped.fields_mut().zip(self.fields()) {
            to.set_value(from.value());
            to.set_texture(
                from.texture()
                    .and_then(Option::as_ref)
                    .map(&mut *other)
                    .transpose()?,
            );
        }
        let second = self.second.as_ref().map(|it| it.map_textures(other));
        mapped.second = second.transpose()?.map(Box::new);
        Ok(mapped)
    }
}
