//! The one physical material. Its parameters mean what glTF's do.

use super::Texture;
use glam::Vec3;

/// A colour: a factor, times a texture's RGB.
#[derive(Clone, Debug, PartialEq)]
pub struct Color {
    pub factor: Vec3,
    pub texture: Option<Texture>,
}

/// A number: a factor, times one channel of a texture.
#[derive(Clone, Debug, PartialEq)]
pub struct Scalar {
    pub factor: f32,
    pub texture: Option<Texture>,
}

impl From<Vec3> for Color {
    fn from(factor: Vec3) -> Self {
        Self {
            factor,
            texture: None,
        }
    }
}

impl From<f32> for Scalar {
    fn from(factor: f32) -> Self {
        Self {
            factor,
            texture: None,
        }
    }
}

/// A tangent-space normal map, green up. `scale` multiplies its X and Y.
#[derive(Clone, Debug, PartialEq)]
pub struct NormalMap {
    pub texture: Texture,
    pub scale: f32,
}

/// What a material's opacity does to rays.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alpha {
    Opaque,
    /// The surface is there where its opacity reaches the cutoff.
    Mask {
        cutoff: f32,
    },
    /// The surface stops this share of the rays.
    Blend,
}

/// A base of metal, glass or diffuse under a specular layer; above it sheen, then a clear coat.
/// The default is a grey Lambert surface.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    pub name: String,
    /// Multiplied by the mesh's vertex colours.
    pub base_color: Color,
    pub metallic: Scalar,
    pub roughness: Scalar,
    /// Whether `roughness` holds glossiness, which is one less the roughness, and `specular_color`
    /// the reflectance head on, as in the specular-glossiness model.
    pub glossiness: bool,
    pub normal: Option<NormalMap>,
    /// Radiance, in nits.
    pub emission: Color,
    /// Multiplied by the alpha of the mesh's vertex colours.
    pub opacity: Scalar,
    pub alpha: Alpha,
    /// Whether the back emits too, and is never culled.
    pub double_sided: bool,
    /// Shows the base colour as it is, and scatters nothing.
    pub unlit: bool,
    /// Shows the camera what lies behind it, darkened by the shadows that fall on it.
    pub shadow_catcher: bool,
    /// At least 1, or 0 for glTF's infinite index.
    pub ior: f32,
    pub specular: Scalar,
    pub specular_color: Color,
    pub transmission: Scalar,
    /// Whether the surface bounds a volume that refracts, or is a thin sheet.
    pub solid: bool,
    /// What is left of white light after `attenuation_distance` inside a solid.
    pub attenuation_color: Vec3,
    pub attenuation_distance: f32,
    pub clearcoat: Scalar,
    pub clearcoat_roughness: Scalar,
    pub clearcoat_normal: Option<NormalMap>,
    pub sheen_color: Color,
    pub sheen_roughness: Scalar,
    /// The texture's red and green are a direction, and its blue the strength.
    pub anisotropy: Scalar,
    /// Radians from the tangent, anticlockwise.
    pub anisotropy_rotation: f32,
    pub iridescence: Scalar,
    pub iridescence_ior: f32,
    /// The film's thickness in nanometres is the factor; a texture blends it with the least thickness.
    pub iridescence_thickness: Scalar,
    pub iridescence_least_thickness: f32,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            base_color: Vec3::splat(0.73).into(),
            metallic: 0.0.into(),
            roughness: 1.0.into(),
            glossiness: false,
            normal: None,
            emission: Vec3::ZERO.into(),
            opacity: 1.0.into(),
            alpha: Alpha::Opaque,
            double_sided: false,
            unlit: false,
            shadow_catcher: false,
            ior: 1.5,
            specular: 0.0.into(),
            specular_color: Vec3::ONE.into(),
            transmission: 0.0.into(),
            solid: false,
            attenuation_color: Vec3::ONE,
            attenuation_distance: f32::INFINITY,
            clearcoat: 0.0.into(),
            clearcoat_roughness: 0.0.into(),
            clearcoat_normal: None,
            sheen_color: Vec3::ZERO.into(),
            sheen_roughness: 0.0.into(),
            anisotropy: 0.0.into(),
            anisotropy_rotation: 0.0,
            iridescence: 0.0.into(),
            iridescence_ior: 1.3,
            iridescence_thickness: 400.0.into(),
            iridescence_least_thickness: 100.0,
        }
    }
}

impl Material {
    /// Whether it is a light.
    pub fn emits(&self) -> bool {
        !self.unlit && self.emission.factor.max_element() > 0.0
    }
}
