//! The light around a scene. Sun, sky and studio are baked to maps, so the kernels sample one kind.

mod own_lights;
mod sky;
mod studio;

pub use own_lights::lights_itself;
pub use sky::Sky;

use super::context::ReadContext;
use super::error::Result;
use super::locate::extension;
use super::{check, load::guarded, picture};
use crate::scene::color::linear;
use crate::scene::{Environment, Image, Texels};
use glam::Vec3;
use rayon::prelude::*;
use std::f32::consts::{PI, TAU};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, Weak};

/// The extensions of the files that are taken for environment maps rather than models.
pub const ENVIRONMENT_EXTENSIONS: &[&str] = &["hdr", "exr"];

/// Where a scene's surrounding light comes from.
#[derive(Clone, Debug, PartialEq)]
pub enum EnvironmentSource {
    None,
    /// Soft boxes in a grey room.
    Studio,
    Sky(Sky),
    /// The same radiance from every direction.
    Color(Vec3),
    /// An equirectangular image.
    File(PathBuf),
}

impl std::str::FromStr for EnvironmentSource {
    type Err = String;

    /// `none`, `studio`, `sky`, `sky:ELEVATION[,AZIMUTH[,TURBIDITY]]`, `white`, `R,G,B` or a path.
    fn from_str(text: &str) -> std::result::Result<Self, String> {
        let numbers = |text: &str| {
            text.split(',')
                .map(|x| x.trim().parse().ok())
                .collect::<Option<Vec<f32>>>()
        };
        if let Some(settings) = text.strip_prefix("sky:") {
            let given = numbers(settings).filter(|given| given.len() <= 3);
            let given =
                given.ok_or("expected sky:ELEVATION[,AZIMUTH[,TURBIDITY]], such as sky:20,135")?;
            let usual = Sky::default();
            let or = |index: usize, usual| given.get(index).copied().unwrap_or(usual);
            let sky = Sky {
                elevation: given[0],
                azimuth: or(1, usual.azimuth),
                turbidity: or(2, usual.turbidity),
            };
            return sky.check().map(|()| Self::Sky(sky));
        }
        Ok(match (text, numbers(text).as_deref()) {
            ("none", _) => Self::None,
            ("studio", _) => Self::Studio,
            ("sky", _) => Self::Sky(Sky::default()),
            ("white", _) => Self::Color(Vec3::ONE),
            (_, Some(&[r, g, b])) if check::is_in_range(&[r, g, b]) && r.min(g).min(b) >= 0.0 => {
                Self::Color(Vec3::new(r, g, b))
            }
            (_, Some(_)) => return Err("a colour is R,G,B, each finite and at least 0".into()),
            (path, None) => Self::File(path.into()),
        })
    }
}

/// The source of each map that is still in use. A scene holds only the texels, and `save` needs
/// the name.
static SOURCES: Mutex<Vec<(Weak<Image>, EnvironmentSource)>> = Mutex::new(Vec::new());

pub(super) fn source_of(map: &Arc<Image>) -> Option<EnvironmentSource> {
    let sources = SOURCES.lock().unwrap_or_else(PoisonError::into_inner);
    let found = sources
        .iter()
        .find(|(known, _)| known.as_ptr() == Arc::as_ptr(map));
    found.map(|(_, lighting)| lighting.clone())
}

pub fn is_environment(path: &Path) -> bool {
    ENVIRONMENT_EXTENSIONS.contains(&extension(path).as_str())
}

/// Reads or bakes an environment.
pub fn environment(lighting: &EnvironmentSource) -> Result<Environment> {
    guarded(|| make(lighting, &ReadContext::default()))
}

pub(super) fn make(lighting: &EnvironmentSource, context: &ReadContext) -> Result<Environment> {
    let map = match lighting {
        EnvironmentSource::None => return Ok(Environment::default()),
        &EnvironmentSource::Color(color) => {
            return Ok(Environment {
                color,
                ..Environment::default()
            });
        }
        EnvironmentSource::Studio => Arc::new(studio::bake()),
        EnvironmentSource::Sky(sky) => Arc::new(sky.bake()?),
        EnvironmentSource::File(path) => read(path, context)?,
    };
    let mut sources = SOURCES.lock().unwrap_or_else(PoisonError::into_inner);
    sources.retain(|(map, _)| map.strong_count() > 0);
    sources.push((Arc::downgrade(&map), lighting.clone()));
    Ok(Environment {
        color: Vec3::ONE,
        map: Some(map),
        rotation: 0.0,
    })
}

/// An environment has nothing behind it, so what is see-through in a map of floats is dark.
fn read(path: &Path, context: &ReadContext) -> Result<Arc<Image>> {
    let image = context.image(path)?;
    if matches!(image.texels, Texels::Floats(_)) && !image.has_alpha() {
        return Ok(image);
    }
    let spent = context.spend(image.width as usize * image.height as usize, 16);
    spent.map_err(|e| e.in_file(path))?;
    let table: [f32; 256] = std::array::from_fn(|byte| linear(byte as f32 / 255.0));
    let from_bytes = |texel: &[u8; 4]| texel.map(|byte| table[usize::from(byte)]);
    let over_black = |&[r, g, b, a]: &[f32; 4]| {
        (Vec3::new(r, g, b) * picture::coverage(a))
            .extend(1.0)
            .to_array()
    };
    let texels = match &image.texels {
        Texels::Bytes(bytes) => bytes.par_iter().map(from_bytes).collect(),
        Texels::Floats(floats) => floats.par_iter().map(over_black).collect(),
    };
    Ok(Arc::new(Image {
        width: image.width,
        height: image.height,
        texels: Texels::Floats(texels),
    }))
}

/// The direction at degrees above the horizon, and degrees from +Z towards +X.
fn direction(elevation: f32, azimuth: f32) -> Vec3 {
    let (up, along) = elevation.to_radians().sin_cos();
    let (x, z) = azimuth.to_radians().sin_cos();
    Vec3::new(along * x, up, along * z)
}

/// The texels of a map twice as wide as high: the direction of each, and its solid angle.
fn texels(height: u32) -> impl IndexedParallelIterator<Item = (Vec3, f32)> + Clone {
    let width = 2 * height;
    (0..width * height)
        .into_par_iter()
        .with_min_len(4096)
        .map(move |index| {
            let across = ((index % width) as f32 + 0.5) / width as f32;
            let (radius, y) = (PI * ((index / width) as f32 + 0.5) / height as f32).sin_cos();
            let (z, x) = (TAU * (across - 0.5)).sin_cos();
            (
                Vec3::new(radius * x, y, radius * z),
                radius * (PI / height as f32).powi(2),
            )
        })
}

fn paint(height: u32, radiance: impl IndexedParallelIterator<Item = Vec3>) -> Image {
    let texels = radiance.map(|color| color.extend(1.0).to_array()).collect();
    Image {
        width: 2 * height,
        height,
        texels: Texels::Floats(texels),
    }
}

/// 0 below `low`, 1 above `high`, and smooth between.
fn ramp(low: f32, high: f32, x: f32) -> f32 {
    let t = ((x - low) / (high - low)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}
