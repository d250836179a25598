//! The material, and the one table of its parameters.
//!
//! A row gives a field of [`Material`] with its default and range, its keys in a scene file, its
//! control in the panel, its member of the kernels' `Material`, and the features that it switches on.

use super::parameter::Bsdf::{CoatedDiffuse, Conductor, Dielectric, Principled};
use super::parameter::Group::{Base, Blend, Diffuse, Inside, Layers, Transmission, Visibility};
use super::parameter::{Alpha, Bsdf, Color, Field, Parameter, Range, Scalar, Usage, Value};
use super::{Features, Texture, TextureId};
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
        }

        impl<T> Default for Material<T> {
            fn default() -> Self {
                Self { name: String::new(), $($name: $default.into(),)* second: None }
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

parameters! {
    /// Multiplied by the mesh's vertex colours.
    base_color: Color<T> = Vec3::splat(0.73), Unit, keys(["color", "color_map"]), usage(Usage::Color), control(Base, "Colour");
    bsdf: Bsdf = Principled, Any, control(Base, "Kind");
    metallic: Scalar<T> = 0.0, Unit, control(Base, "Metallic"), lobe(Features::PRINCIPLED), only(&[Principled]);
    roughness: Scalar<T> = 1.0, Unit, control(Base, "Roughness");
    /// Whether `roughness` holds glossiness, which is one less the roughness, and `specular_color`
    /// the reflectance head on, as in the specular-glossiness model.
    glossiness: bool = false, Any;
    /// The strength of the reflection off what is not metal.
    specular: Scalar<T> = 0.0, Unit, control(Base, "Specular"), lobe(Features::PRINCIPLED), only(&[Principled]);
    specular_color: Color<T> = Vec3::ONE, Amount, usage(Usage::Color);
    /// A normal map in tangent space, green up. The factor scales its X and Y.
    normal: Scalar<T> = 1.0, Any, usage(Usage::Normal);
    /// A bump map. The factor is the height of its white, in the scene's units.
    height: Scalar<T> = 0.0, Any;
    /// Radiance, in nits.
    emission: Color<T> = Vec3::ZERO, Amount, usage(Usage::Color), control(Base, "Emission");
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

    transmission: Scalar<T> = 0.0, Unit, control(Transmission, "Transmission"), lobe(Features::GLASS.union(Features::PRINCIPLED)), only(&[Principled]);
    /// The index of refraction: at least 1, or 0 for an infinite one.
    ior: f32 = 1.5f32, IorOrZero, control(Transmission, "Index"), slider(1.0, 3.0);
    /// The index in front of a solid dielectric; 0 takes that of whatever is there.
    outer_ior: f32 = 0f32, IorOrZero;
    /// Whether the surface bounds a volume that refracts, or is thin-walled.
    solid: bool = false, Any, control(Transmission, "Solid");
    /// What is left of white light after `attenuation_distance` inside a solid.
    attenuation_color: Vec3 = Vec3::ONE, Unit, control(Inside, "Inside");
    attenuation_distance: f32 = f32::INFINITY, Distance, control(Inside, "After");
    /// Multiplied by the alpha of the mesh's vertex colours. It counts unless `alpha` is opaque.
    opacity: Scalar<T> = 1.0, Unit, usage(Usage::Opacity), control(Visibility, "Opacity");
    alpha: Alpha = Alpha::Opaque, Amount;
    /// Shows the camera what lies behind it, darkened by the shadows that fall on it.
    shadow_catcher: bool = false, Any, control(Visibility, "Shadows only");

    clearcoat: Scalar<T> = 0.0, Unit, control(Layers, "Coat"), lobe(Features::COATS);
    clearcoat_roughness: Scalar<T> = 0.0, Unit, control(Layers, "Coat rough.");
    clearcoat_normal: Scalar<T> = 1.0, Any, usage(Usage::Normal);
    sheen_color: Color<T> = Vec3::ZERO, Unit, usage(Usage::Color), control(Layers, "Sheen"), lobe(Features::COATS);
    sheen_roughness: Scalar<T> = 0.0, Unit, control(Layers, "Sheen rough.");
    /// The texture's red and green are a direction, and its blue the strength.
    anisotropy: Scalar<T> = 0.0, Unit, usage(Usage::Anisotropy), control(Layers, "Anisotropy"), lobe(Features::COATS);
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

    /// Whether paths go into it.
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
        };
        all.extend(on.map(|(parameter, _)| parameter.features));
        let count = |all: &mut dyn Iterator<Item = &Option<T>>| all.flatten().count();
        let textures = count(&mut self.fields().filter_map(|(_, field)| field.texture()));
        let common = count(&mut [&self.base_color.texture, &self.opacity.texture].into_iter());
        all.extend((textures > common).then_some(Features::ALL_TEXTURES));
        all.extend(self.height.texture.as_ref().map(|_| Features::HEIGHT_MAPS));
        all.extend(
            self.second
                .as_ref()
                .map(|it| Features::BLENDS | it.features()),
        );
        all
    }

    /// Itself, its second material, that one's, and so on.
    pub fn chain(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |it| it.second.as_deref())
    }

    pub fn is_anisotropic(&self) -> bool {
        self.chain().any(|it| it.anisotropy.factor > 0.0)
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
