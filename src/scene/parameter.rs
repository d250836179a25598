//! What the table in `material.rs` says of a parameter, and a way to read and write any of them.

use super::limits::MAGNITUDE;
use super::{Features, TextureId};
use glam::Vec3;

/// A factor, times a texture if there is one. A plain value converts to it with `into()`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Textured<V, T = TextureId> {
    pub factor: V,
    pub texture: Option<T>,
}

/// It takes a texture's RGB.
pub type Color<T = TextureId> = Textured<Vec3, T>;
/// It takes one channel of a texture.
pub type Scalar<T = TextureId> = Textured<f32, T>;

impl<V, T> From<V> for Textured<V, T> {
    fn from(factor: V) -> Self {
        Self {
            factor,
            texture: None,
        }
    }
}

/// What a material's opacity does to rays.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Alpha {
    Opaque,
    /// The surface is there where its opacity reaches the cutoff.
    Mask {
        cutoff: f32,
    },
    /// The surface stops this share of the rays.
    Blend,
}

/// What lies under a material's coats. The three after the first are Mitsuba's and pbrt's: their Fresnel terms
/// are exact, and light that one facet sends to another is lost.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum Bsdf {
    /// glTF's mix of metal, glass and plastic.
    Principled,
    /// A metal of the complex index `eta` and `k`, tinted by the base colour.
    Conductor,
    /// Glass. The base colour tints what it lets through, and the specular colour what it reflects.
    Dielectric,
    /// The base colour under a clear layer, whose underside reflects light back to it.
    CoatedDiffuse,
    /// A fibre, coloured by its melanin or else by the base colour. It takes no coat.
    Hair,
    /// No surface at all: the boundary of a volume, or a light that the camera does not see.
    Null,
}

/// A parameter without its texture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Float(f32),
    Rgb(Vec3),
    Bool(bool),
    Alpha(Alpha),
    Bsdf(Bsdf),
}

/// A parameter in a material. `T` stands for a texture.
pub trait Field<T> {
    fn value(&self) -> Value;

    /// A value of another kind is ignored.
    fn set_value(&mut self, value: Value);

    /// `None` if it can have none.
    fn texture(&self) -> Option<&Option<T>> {
        None
    }

    fn set_texture(&mut self, _: Option<T>) {}
}

macro_rules! plain_fields {
    ($($kind:ident($type:ty)),*) => {$(
        impl<T> Field<T> for $type {
            fn value(&self) -> Value {
                Value::$kind(*self)
            }

            fn set_value(&mut self, value: Value) {
                if let Value::$kind(value) = value {
                    *self = value;
                }
            }
        }
    )*};
}
plain_fields!(Float(f32), Rgb(Vec3), Bool(bool), Alpha(Alpha), Bsdf(Bsdf));

impl<V: Field<T>, T> Field<T> for Textured<V, T> {
    fn value(&self) -> Value {
        self.factor.value()
    }

    fn set_value(&mut self, value: Value) {
        self.factor.set_value(value);
    }

    fn texture(&self) -> Option<&Option<T>> {
        Some(&self.texture)
    }

    fn set_texture(&mut self, texture: Option<T>) {
        self.texture = texture;
    }
}

/// The numbers that a parameter may have.
#[derive(Clone, Copy, PartialEq)]
pub enum Range {
    Unit,
    Amount,
    Any,
    /// Radians, which a file gives as degrees.
    Angle,
    /// A length, or infinity.
    Distance,
    Ior,
    /// An index of refraction, or 0 for an infinite one.
    IorOrZero,
    /// A phase function's mean cosine.
    MeanCosine,
    /// Degrees, up to a half turn.
    Spread,
    /// An Abbe number, or 0.
    Abbe,
}

impl Range {
    /// The nearest number in it.
    pub fn clamp(self, x: f32) -> f32 {
        match self {
            Self::Unit => x.clamp(0.0, 1.0),
            Self::Amount => x.clamp(0.0, MAGNITUDE),
            Self::Any | Self::Angle => x.clamp(-MAGNITUDE, MAGNITUDE),
            // Exporters write zero or the largest float for "no absorption".
            Self::Distance if x > MAGNITUDE || x <= 0.0 => f32::INFINITY,
            Self::Distance => x,
            Self::IorOrZero if x == 0.0 => x,
            Self::Abbe if x <= 0.0 => 0.0,
            Self::Ior | Self::IorOrZero | Self::Abbe => x.clamp(1.0, MAGNITUDE),
            Self::MeanCosine => x.clamp(-0.99, 0.99),
            Self::Spread => x.clamp(1.0, 180.0),
        }
    }

    /// What a scene file was expected to say, if it may not say this.
    pub fn refusal(self, x: f32) -> Option<&'static str> {
        let (expected, is_excused) = match self {
            Self::Unit => ("a number from 0 to 1", false),
            Self::Amount => ("a number from 0 to 1e12", false),
            Self::Any | Self::Angle => ("a finite number within ±1e12", false),
            Self::Distance => ("a number above 0, or inf", x > 0.0),
            Self::Ior | Self::IorOrZero => ("an index of refraction of at least 1", x == 0.0),
            Self::MeanCosine => ("a number from -0.99 to 0.99", false),
            Self::Spread => ("degrees from 1 to 180", false),
            Self::Abbe => ("an Abbe number of at least 1, or 0 for none", false),
        };
        (self.clamp(x) != x && !is_excused).then_some(expected)
    }
}

/// What a parameter's texture holds, which decides how a file's image is read by default.
#[derive(Clone, Copy, PartialEq)]
pub enum Usage {
    Color,
    Data,
    Opacity,
    /// Red and green are a direction, and blue the strength.
    Anisotropy,
    /// A normal in tangent space, green up. The factor scales its X and Y.
    Normal,
}

/// The parts of the material's panel.
#[derive(Clone, Copy, PartialEq)]
pub enum Group {
    Base,
    Transmission,
    /// Shown only for a solid.
    Inside,
    Visibility,
    Layers,
    Diffuse,
    Subsurface,
    /// Shown only where light gets in.
    Medium,
    /// Shown only for a material with a second one.
    Blend,
    /// Shown only for a shadow catcher.
    Catcher,
}

/// One row of the table.
#[derive(Clone, Copy)]
pub struct Parameter {
    /// In Rust and in kernels.
    pub name: &'static str,
    /// In a scene file: of its value, and of its texture.
    pub keys: [&'static str; 2],
    pub range: Range,
    pub usage: Usage,
    /// Its place and its label in the panel.
    pub control: Option<(Group, &'static str)>,
    /// The ends of its slider.
    pub slider: [f32; 2],
    /// What a value above zero needs of the kernels.
    pub features: Features,
    /// The kinds of BSDF that it counts for; empty for all.
    only: &'static [Bsdf],
}

impl Parameter {
    pub(super) const fn new(name: &'static str, map_key: &'static str, range: Range) -> Self {
        Self {
            name,
            keys: [name, map_key],
            range,
            usage: Usage::Data,
            control: None,
            slider: [0.0, 1.0],
            features: Features::empty(),
            only: &[],
        }
    }

    pub fn counts_for(&self, bsdf: Bsdf) -> bool {
        self.only.is_empty() || self.only.contains(&bsdf)
    }

    pub(super) const fn only(self, only: &'static [Bsdf]) -> Self {
        Self { only, ..self }
    }

    pub(super) const fn needs(self, features: Features) -> Self {
        Self { features, ..self }
    }

    pub(super) const fn keys(self, keys: [&'static str; 2]) -> Self {
        Self { keys, ..self }
    }

    pub(super) const fn usage(self, usage: Usage) -> Self {
        Self { usage, ..self }
    }

    pub(super) const fn control(self, group: Group, label: &'static str) -> Self {
        Self {
            control: Some((group, label)),
            ..self
        }
    }

    pub(super) const fn slider(self, least: f32, most: f32) -> Self {
        Self {
            slider: [least, most],
            ..self
        }
    }

    /// Any lobe but Lambert's needs `SPECULAR` too.
    pub(super) const fn lobe(self, features: Features) -> Self {
        self.needs(features.union(Features::SPECULAR))
    }
}
