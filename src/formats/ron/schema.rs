//! The layout of a scene file, for reading and writing alike. `docs/scene-format.md` describes it.

use super::lamps::Lamp;
use super::material::Material;
use super::motion::Movement;
use super::transform::{Matrix, compose, decompose};
pub use super::values::Named;
use super::values::*;
use crate::formats::Up;
use crate::formats::common::model::Choices;
use crate::scene::{CameraSettings, Denoiser, Filter, Projection, RenderDefaults, ToneMap};
use glam::{DAffine3, DVec3, Vec2, Vec3};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Declares records: the fields in square brackets are required, and those in braces optional.
macro_rules! records {
    ($($name:ident [$($needed:ident: $kind:ty),*] { $($field:ident: $type:ty),* $(,)? })*) => {$(
        #[derive(Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        pub struct $name {
            $(pub $needed: $kind,)*
            $(#[serde(default, skip_serializing_if = "Option::is_none")] pub $field: Option<$type>,)*
        }
    )*};
}
pub(super) use records;

/// Declares records that also hold a transform.
macro_rules! placed {
    ($($name:ident [$($needed:tt)*] { $($field:ident: $type:ty),* })*) => {$(
        records! { $name [$($needed)*] { $($field: $type,)* position: Position, rotation: Vector, scale: Size, matrix: Matrix } }

        impl $name {
            pub fn transform(&self) -> DAffine3 {
                compose((self.position, self.rotation, self.scale, self.matrix))
            }

            #[allow(dead_code, reason = "a repeat is never placed")]
            pub fn place(&mut self, transform: &DAffine3, pivot: Option<DVec3>) {
                (self.position, self.rotation, self.scale, self.matrix) = decompose(transform, pivot);
            }
        }
    )*};
}

/// Declares records that also hold a camera's settings.
macro_rules! viewing {
    ($($name:ident [$($needed:tt)*] { $($field:ident: $type:ty),* })*) => {$(
        records! { $name [$($needed)*] {
            eye: Position, target: Position, up: Direction, fov: Fov, height: Length, fisheye: Fisheye, panorama: bool,
            aperture: Amount, blades: Blades, blade_rotation: Number, focus: Length,
            near_clip: Amount, far_clip: Length, mirrored: bool,
            focal_length: Length, sensor: Length, f_stop: Length, shift: [Number; 2], $($field: $type,)*
        } }

        impl $name {
            fn projections(&self) -> impl Iterator<Item = Projection> {
                [
                    self.fov.map(|it| Projection::Perspective { fov: it.0 }),
                    self.height.map(|it| Projection::Orthographic { height: it.0 }),
                    self.fisheye.map(|it| Projection::Fisheye { fov: it.0 }),
                    (self.panorama == Some(true)).then_some(Projection::Panorama),
                ].into_iter().flatten()
            }

            /// What was expected, if it says one thing in two ways.
            fn clash(&self) -> Option<&'static str> {
                Some(if self.fov.is_some() && self.height.is_some() {
                    "expected `fov` for a perspective camera or `height` for an orthographic one, but found both"
                } else if self.projections().count() + self.focal_length.iter().count() > 1 {
                    "expected one of `fov`, `focal_length`, `height`, `fisheye` and `panorama`, but found more"
                } else if self.f_stop.is_some() && self.aperture.is_some() {
                    "expected `aperture` or `f_stop`, but found both"
                } else {
                    return None;
                })
            }

            /// For a scene of this offset and unit.
            pub fn settings(&self, scene: &crate::scene::Scene) -> CameraSettings {
                let offset = scene.offset();
                CameraSettings {
                    eye: self.eye.map(|it| it.less(offset)),
                    target: self.target.map(|it| it.less(offset)),
                    up: self.up.map(Vec3::from),
                    projection: self.projections().next(),
                    blades: self.blades.map(u32::from),
                    blade_rotation: self.blade_rotation.map(f32::from),
                    aperture: self.aperture.map(f32::from),
                    focus: self.focus.map(f32::from),
                    near_clip: self.near_clip.map(f32::from),
                    far_clip: self.far_clip.map(f32::from),
                    mirrored: self.mirrored,
                    shift: self.shift.map(|it| it.map(f32::from).into()),
                    sensor: self.sensor.map(f32::from),
                    focal_length: self.focal_length.map(f32::from),
                    f_stop: self.f_stop.map(|it| (it.0, scene.unit.unwrap_or(1.0))),
                }
            }

            /// The settings that give exactly this camera.
            pub fn showing(camera: &crate::scene::Camera, offset: DVec3) -> Self {
                let mut lens = Self::default();
                match camera.projection {
                    Projection::Perspective { fov } => lens.fov = Some(fov.into()),
                    Projection::Orthographic { height } => lens.height = Some(height.into()),
                    Projection::Fisheye { fov } => lens.fisheye = Some(fov.into()),
                    Projection::Panorama => lens.panorama = Some(true),
                }
                Self {
                    eye: Some(Position::of(camera.eye, offset)),
                    target: Some(Position::of(camera.target, offset)),
                    up: Some(camera.up.into()),
                    blades: (camera.blades > 0).then_some(Blades(camera.blades)),
                    blade_rotation: (camera.blade_rotation != 0.0).then_some(Number(camera.blade_rotation)),
                    aperture: Some(camera.aperture.into()),
                    focus: camera.focus.map(Length),
                    near_clip: (camera.near_clip > 0.0).then_some(Amount(camera.near_clip)),
                    far_clip: camera.far_clip.is_finite().then_some(Length(camera.far_clip)),
                    mirrored: camera.mirrored.then_some(true),
                    shift: (camera.shift != Vec2::ZERO).then(|| camera.shift.to_array().map(Number)),
                    sensor: (camera.sensor != crate::scene::Camera::default().sensor).then_some(Length(camera.sensor)),
                    ..lens
                }
            }
        }
    )*};
}

records! {
    Scene [version: Version] {
        camera: Valid<Camera>,
        views: Named<Valid<View>>,
        unit: Length,
        environment: Environment,
        background: Background,
        exposure: Stops,
        auto_exposure: bool,
        size: [Pixels; 2],
        samples: Samples,
        max_bounces: Bounces,
        filter: Filter,
        clamp: Length,
        noise: Noise,
        cull: bool,
        caustics: bool,
        transparent: bool,
        look: Look,
        materials: Named<Material>,
        fog: Text,
        lamps: Vec<Lamp>,
        objects: Vec<Object>,
    }

    Look [] {
        compensation: Stops,
        tone_map: ToneMap,
        denoise: bool,
        denoiser: Denoiser,
        bloom: Share,
        white_balance: Kelvin,
        dither: bool,
        false_color: bool,
        outlines: bool,
        mix: Named<Radiance>,
    }

    Gradient [top: Radiance, bottom: Radiance] {}
    Picture [file: Text] { strength: Amount }
    Blurred [] { angle: Acute }

    Studio [] { strength: Radiance, rotation: Number }
    Sky [] { elevation: Acute, azimuth: Number, turbidity: Turbidity, strength: Radiance, rotation: Number }
    Panorama [file: Text] { strength: Radiance, rotation: Number, tilt: Vector }

    Sphere [] { radius: Length }
    Cuboid [] { size: Size }
    Backdrop [] { width: Length, height: Length, depth: Length, radius: Length }
    Quad [] { corner: Position, u: Direction, v: Direction }
    Lathe [profile: Vec<(Amount, Number)>] { segments: Segments, smooth: Rounds }
    Mesh [positions: Vec<Position>, triangles: Vec<[u32; 3]>] { normals: Vec<Direction>, uvs: Vec<[Number; 2]>, end_positions: Vec<Position> }
    Curves [strands: Vec<Vec<Vector>>] { radius: Length, tip_radius: Amount, radii: Vec<Vec<Amount>>, smooth: bool, flat: bool }
    Model [file: Text] {
        up: Up,
        variant: String,
        animation: String,
        subdivision: u32,
        defines: BTreeMap<String, String>,
        lamps: bool,
        only: Vec<Text>,
        materials: Named<Text>,
        parts: Named<Part>,
    }
}

placed! {
    Object [shape: Shape] { name: String, material: Text, repeat: Repeat, motion: Valid<Movement>, smooth_angle: Cone, hidden: bool, locked: bool }
    Repeat [count: u32] {}
    Part [] { name: String, material: Text, hidden: bool, locked: bool }
}

viewing! {
    Camera [] { name: Text, keys: Vec<Key> }
    Key [time: Amount] {}
    View [] {}
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Background {
    Color(Radiance),
    Gradient(Gradient),
    Picture(Picture),
    Blurred(Blurred),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Environment {
    Dark,
    Color(Radiance),
    Studio(Studio),
    Sky(Sky),
    Map(Panorama),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    Sphere(Sphere),
    Box(Cuboid),
    Quad(Valid<Quad>),
    Backdrop(Backdrop),
    Lathe(Valid<Lathe>),
    Mesh(Valid<Mesh>),
    Curves(Valid<Curves>),
    Model(Model),
    Group(Vec<Object>),
}

impl Default for Shape {
    fn default() -> Self {
        Self::Sphere(Sphere::default())
    }
}

impl Shape {
    /// The name of an object that was given none.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Sphere(_) => "sphere",
            Self::Box(_) => "box",
            Self::Quad(_) => "quad",
            Self::Backdrop(_) => "backdrop",
            Self::Lathe(_) => "lathe",
            Self::Curves(_) => "curves",
            _ => "mesh",
        }
    }
}

impl Scene {
    pub fn render_defaults(&self) -> RenderDefaults {
        RenderDefaults {
            size: self.size.map(|it| it.map(u32::from)),
            samples: self.samples.map(u32::from),
            max_bounces: self.max_bounces.map(u32::from),
            filter: self.filter,
            clamp: self.clamp.map(f32::from),
            noise: self.noise.map(f32::from),
            cull: self.cull == Some(true),
            caustics: self.caustics == Some(true),
            transparent: self.transparent == Some(true),
        }
    }
}

impl Model {
    pub fn has_lights(&self) -> bool {
        self.lamps.unwrap_or(self.only.is_none())
    }

    pub fn choices(&self) -> Choices {
        Choices {
            variant: self.variant.clone(),
            animation: self.animation.clone(),
            subdivision: self.subdivision.unwrap_or(0),
            defines: self.defines.clone().unwrap_or_default(),
        }
    }
}

/// How many instances the objects make, given how many each model has. Nothing counts as less than
/// one, because repeating it still takes time.
pub fn count(objects: &[Object], parts: &dyn Fn(&Model) -> usize) -> usize {
    let one = |object: &Object| {
        let each = match &object.shape {
            Shape::Group(members) => count(members, parts),
            Shape::Model(model) => parts(model),
            _ => 1,
        };
        each.max(1).saturating_mul(
            object
                .repeat
                .as_ref()
                .map_or(1, |repeat| repeat.count.max(1) as usize),
        )
    };
    objects.iter().map(one).fold(0, usize::saturating_add)
}

/// The models among the objects, however deep in groups.
pub fn models(objects: &[Object]) -> Vec<&Model> {
    let within = objects.iter().flat_map(|object| match &object.shape {
        Shape::Group(members) => models(members),
        Shape::Model(model) => vec![model],
        _ => Vec::new(),
    });
    within.collect()
}

impl Rules for Camera {
    fn broken(&self) -> Option<String> {
        let keys = self.keys.as_deref().unwrap_or_default();
        let cause = if let Some(clash) = self.clash().or(keys.iter().find_map(Key::clash)) {
            clash
        } else if self.eye.is_some() && self.eye == self.target {
            "expected the camera's eye and target to be different points"
        } else if !keys.is_sorted_by(|a, b| a.time.0 < b.time.0) {
            "expected the camera's keys in order of increasing time"
        } else {
            return None;
        };
        Some(cause.into())
    }
}

impl Rules for View {
    fn broken(&self) -> Option<String> {
        let is_placed = self
            .eye
            .zip(self.target)
            .is_some_and(|(eye, target)| eye != target);
        let unplaced = (!is_placed)
            .then_some("expected a view to have an `eye`, and another point as its `target`");
        self.clash().or(unplaced).map(Into::into)
    }
}
