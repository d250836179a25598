//! The flags that say how a scene is lit and seen, shared by every command that opens one.

use super::values::number;
use crate::formats::Up;
use crate::load::LoadOptions;
use crate::load::Loaded;
use crate::scene::EnvironmentSource;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use glam::DVec3;
use std::path::Path;

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Scene")]
pub struct SceneArgs {
    /// The light around the scene: an HDR or EXR map, none, studio, white, R,G,B, sky or
    /// sky:ELEVATION,AZIMUTH [default: the scene's own; studio for a model without lights]
    #[arg(long, value_name = "FILE|none|studio|sky")]
    pub environment: Option<EnvironmentSource>,
    /// Turn the environment about the vertical, anticlockwise from above
    #[arg(long, value_name = "DEGREES", allow_hyphen_values = true, value_parser = number(-1e6..=1e6, "a number of degrees"))]
    pub environment_rotation: Option<f32>,
    /// Multiply the environment's light
    #[arg(long, value_name = "FACTOR", value_parser = number(0.0..=1e9, "a number from 0 to 1e9"))]
    pub environment_strength: Option<f32>,
    /// The axis that points up in the model; CAD files mostly need z [default: y]
    #[arg(long, value_name = "AXIS", ignore_case = true, value_parser = PossibleValuesParser::new(["x", "y", "z"]).map(axis))]
    pub up: Option<Up>,
    /// Put a floor under the model that shows only its shadow
    #[arg(long)]
    pub floor: bool,
    /// One of the file's cameras or views; auto to frame everything; or for `render`, all [default: the first]
    #[arg(long, value_name = "NAME|INDEX|auto|all")]
    pub camera: Option<String>,
    /// Where the camera is
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point)]
    pub eye: Option<DVec3>,
    /// The point that the camera looks at
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point)]
    pub target: Option<DVec3>,
    /// The vertical field of view
    #[arg(long, value_name = "DEGREES", value_parser = number(1e-3..180.0, "degrees above 0 and below 180"))]
    pub fov: Option<f32>,
    /// The radius of the lens in scene units, for depth of field
    #[arg(long, value_name = "RADIUS", value_parser = number(0.0..=1e12, "a radius of 0 or more"))]
    pub aperture: Option<f32>,
    /// The distance that is sharp [default: the target's]
    #[arg(long, value_name = "DISTANCE", value_parser = number(1e-12..=1e12, "a distance above 0"))]
    pub focus: Option<f32>,
    /// A glTF's material variant, or a USD's as SET=NAME[,SET=NAME...]
    #[arg(long, value_name = "NAME|INDEX")]
    pub variant: Option<String>,
    /// A glTF's or an FBX's animation [default: the first, and any that move other things]
    #[arg(long, value_name = "NAME|INDEX")]
    pub animation: Option<String>,
    /// How often a USD's subdivision surfaces are subdivided [default: 0]
    #[arg(long, value_name = "LEVELS", value_parser = clap::value_parser!(u32).range(..=10))]
    pub subdivision: Option<u32>,
    /// The value of a Mitsuba scene's $NAME. Repeat it for more
    #[arg(short = 'D', long, value_name = "NAME=VALUE", value_parser = definition)]
    pub define: Vec<(String, String)>,
    /// Override a value of the scene, such as materials.paint.roughness=0.2. Repeat it for more
    #[arg(long, value_name = "PATH=VALUE", value_parser = definition)]
    pub set: Vec<(String, String)>,
}

impl SceneArgs {
    /// The options for a picture of this width over height, or else of the scene's own.
    pub fn options(&self, aspect: Option<f32>) -> LoadOptions {
        LoadOptions {
            environment: self.environment.clone(),
            environment_rotation: self.environment_rotation,
            environment_strength: self.environment_strength,
            up: self.up.unwrap_or_default(),
            floor: self.floor,
            camera: self.camera.clone(),
            eye: self.eye,
            target: self.target,
            fov: self.fov,
            aperture: self.aperture,
            focus: self.focus,
            variant: self.variant.clone(),
            animation: self.animation.clone(),
            subdivision: self.subdivision.unwrap_or(0),
            defines: self.define.iter().cloned().collect(),
            aspect,
            overrides: self.set.clone(),
            ..LoadOptions::default()
        }
    }

    /// Loads a scene, and logs its warnings.
    pub fn load(&self, path: Option<&Path>, aspect: Option<f32>) -> crate::scene::Result<Loaded> {
        Self::load_with(path, &self.options(aspect))
    }

    pub fn load_with(path: Option<&Path>, options: &LoadOptions) -> crate::scene::Result<Loaded> {
        let loaded = crate::load::load(path, options)?;
        loaded
            .scene
            .warnings()
            .iter()
            .for_each(|warning| log::warn!("{warning}"));
        Ok(loaded)
    }
}

fn point(text: &str) -> Result<DVec3, &'static str> {
    let parts = text
        .trim_matches(['(', ')'])
        .split([',', ' '])
        .filter(|part| !part.is_empty());
    match parts
        .map(|part| part.parse().ok().filter(|x: &f64| x.abs() <= 1e12))
        .collect::<Option<Vec<_>>>()
        .as_deref()
    {
        Some(&[x, y, z]) => Ok(DVec3::new(x, y, z)),
        _ => Err("expected three numbers, such as 0,1.5,-4"),
    }
}

fn definition(text: &str) -> Result<(String, String), &'static str> {
    let pair = text.split_once('=').filter(|(name, _)| !name.is_empty());
    let (name, value) = pair.ok_or("expected a name and a value, such as spp=64")?;
    Ok((name.into(), value.into()))
}

fn axis(name: String) -> Up {
    match name.as_str() {
        "x" | "X" => Up::X,
        "z" | "Z" => Up::Z,
        _ => Up::Y,
    }
}
