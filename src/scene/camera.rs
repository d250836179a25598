//! The viewpoint and its lens.

use super::{Bounds, Features};
use glam::{Vec2, Vec3};

/// A thin-lens camera. The picture's width follows from its aspect.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    pub eye: Vec3,
    /// The point in the middle of the picture, which the window orbits.
    pub target: Vec3,
    pub up: Vec3,
    pub projection: Projection,
    /// The radius of the lens, in scene units; 0 is a pinhole.
    pub aperture: f32,
    /// The corners of the aperture, whose first is `blade_rotation` degrees anticlockwise from straight up. With 0 it is round.
    pub blades: u32,
    pub blade_rotation: f32,
    /// The distance of the sharp plane. `None` focuses on the target.
    pub focus: Option<f32>,
    /// The depths between which it sees.
    pub near_clip: f32,
    pub far_clip: f32,
    /// Whether left and right are swapped, as in a left-handed scene.
    pub mirrored: bool,
    /// Moves the picture right and up without turning the camera, in its heights.
    pub shift: Vec2,
    /// The sensor's height in millimetres. It gives the field of view a focal length, and changes no picture.
    pub sensor: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Projection {
    /// The vertical field of view, in degrees.
    Perspective { fov: f32 },
    /// The height of the view, in scene units.
    Orthographic { height: f32 },
    /// All directions, by longitude and latitude, with the target in the middle.
    Panorama,
    /// An equidistant fisheye, whose circle spans these degrees and touches the picture's nearer edges.
    Fisheye { fov: f32 },
}

impl Projection {
    /// Whether its picture is of angles, and not of a plane.
    pub(crate) fn is_angular(self) -> bool {
        matches!(self, Self::Panorama | Self::Fisheye { .. })
    }

    /// Half the height of a plane picture at a distance of 1, which for an angular one is that of a right angle.
    pub(crate) fn slope(self) -> f32 {
        match self {
            Self::Perspective { fov } => (0.5 * fov.to_radians()).tan(),
            Self::Orthographic { .. } => 0.0,
            Self::Panorama | Self::Fisheye { .. } => 1.0,
        }
    }
}

/// A camera that a scene keeps under a handle.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NamedCamera {
    pub name: String,
    pub camera: Camera,
    /// What its view is measured along, until the picture's aspect is known.
    #[doc(hidden)]
    pub fov_axis: FovAxis,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FovAxis {
    Vertical,
    Horizontal,
    Diagonal,
    Smaller,
    Larger,
}

impl NamedCamera {
    pub fn new(name: impl Into<String>, camera: Camera) -> Self {
        Self {
            name: name.into(),
            camera,
            fov_axis: FovAxis::Vertical,
        }
    }

    /// Measures its view vertically, for a picture of this width over height.
    #[doc(hidden)]
    pub fn fit(&mut self, aspect: f32) {
        let heights = match std::mem::replace(&mut self.fov_axis, FovAxis::Vertical) {
            FovAxis::Vertical => return,
            FovAxis::Horizontal => aspect,
            FovAxis::Diagonal => aspect.hypot(1.0),
            FovAxis::Smaller => aspect.min(1.0),
            FovAxis::Larger => aspect.max(1.0),
        };
        match &mut self.camera.projection {
            Projection::Orthographic { height } => *height /= heights,
            Projection::Perspective { fov } => {
                *fov = 2.0
                    * ((0.5 * fov.to_radians()).tan() / heights)
                        .atan()
                        .to_degrees()
            }
            Projection::Panorama | Projection::Fisheye { .. } => {}
        }
    }
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            eye: Vec3::Z,
            target: Vec3::ZERO,
            up: Vec3::Y,
            projection: Projection::Perspective { fov: 40.0 },
            aperture: 0.0,
            blades: 0,
            blade_rotation: 0.0,
            focus: None,
            near_clip: 0.0,
            far_clip: f32::INFINITY,
            mirrored: false,
            shift: Vec2::ZERO,
            sensor: 24.0,
        }
    }
}

impl Camera {
    /// An upright pinhole camera with a vertical field of view of 40 degrees.
    pub fn look_at(eye: Vec3, target: Vec3) -> Self {
        Self {
            eye,
            target,
            ..Self::default()
        }
    }
}

#[doc(hidden)]
impl Camera {
    /// Unit vectors to the right, up and ahead. They are orthonormal even when `up` is the line of sight.
    pub fn axes(&self) -> [Vec3; 3] {
        let ahead = (self.target - self.eye).normalize_or(Vec3::NEG_Z);
        let right = ahead.cross(self.up).try_normalize();
        let right = right.unwrap_or_else(|| ahead.any_orthonormal_vector());
        [self.handedness() * right, right.cross(ahead), ahead]
    }

    /// What it needs of the kernels.
    pub fn features(&self) -> Features {
        let mut all = Features::empty();
        all.set(
            Features::LENSES,
            self.projection.is_angular() || self.blades > 0 || self.shift != Vec2::ZERO,
        );
        all.set(
            Features::CLIPPING,
            self.near_clip > 0.0 || self.far_clip.is_finite(),
        );
        all
    }

    /// In millimetres, for a perspective camera.
    pub fn focal_length(&self) -> f32 {
        0.5 * self.sensor / self.projection.slope()
    }

    pub fn set_focal_length(&mut self, millimetres: f32) {
        let fov = 2.0 * (0.5 * self.sensor).atan2(millimetres).to_degrees();
        self.projection = Projection::Perspective { fov };
    }

    /// The f-number times the aperture's radius, in a scene whose unit is so many metres.
    pub fn half_focal_length(&self, unit: f32) -> f32 {
        0.5e-3 * self.focal_length() / unit
    }

    pub fn handedness(&self) -> f32 {
        if self.mirrored { -1.0 } else { 1.0 }
    }

    pub fn focus_distance(&self) -> f32 {
        self.focus.unwrap_or(self.eye.distance(self.target))
    }

    /// This camera, looking the same way, moved so that `bounds` fills a picture of this width over height.
    pub fn framing(&self, bounds: &Bounds, aspect: f32) -> Self {
        const MARGIN: f32 = 1.08;
        if bounds.is_empty() || bounds.radius() == 0.0 {
            return *self;
        }
        let [right, up, ahead] = self.axes();
        let target = bounds.center();
        let corners = bounds.corners().map(|corner| corner - target);
        let reach = |c: Vec3| MARGIN * c.dot(up).abs().max(c.dot(right).abs() / aspect);
        let most = |of: &dyn Fn(Vec3) -> f32| corners.into_iter().map(of).fold(0.0, f32::max);
        let (distance, projection) = match self.projection {
            Projection::Orthographic { .. } => {
                let height = 2.0 * most(&reach);
                (2.0 * bounds.radius(), Projection::Orthographic { height })
            }
            other => (most(&|c| reach(c) / other.slope() - c.dot(ahead)), other),
        };
        Self {
            eye: target - distance * ahead,
            target,
            projection,
            focus: None,
            near_clip: 0.0,
            far_clip: f32::INFINITY,
            ..*self
        }
    }
}

/// The settings of a camera that a scene file or the user may give.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct CameraSettings {
    pub eye: Option<Vec3>,
    pub target: Option<Vec3>,
    pub up: Option<Vec3>,
    pub projection: Option<Projection>,
    pub aperture: Option<f32>,
    pub blades: Option<u32>,
    pub blade_rotation: Option<f32>,
    pub focus: Option<f32>,
    pub near_clip: Option<f32>,
    pub far_clip: Option<f32>,
    pub mirrored: Option<bool>,
    pub shift: Option<Vec2>,
    pub sensor: Option<f32>,
    /// These count where the projection and the aperture are not given. The f-number comes with the scene's unit.
    pub focal_length: Option<f32>,
    pub f_stop: Option<(f32, f32)>,
}

impl CameraSettings {
    pub fn places(&self) -> bool {
        self.eye.is_some() || self.target.is_some()
    }

    pub fn or(self, other: Self) -> Self {
        Self {
            eye: self.eye.or(other.eye),
            target: self.target.or(other.target),
            up: self.up.or(other.up),
            projection: self.projection.or(other.projection),
            aperture: self.aperture.or(other.aperture),
            blades: self.blades.or(other.blades),
            blade_rotation: self.blade_rotation.or(other.blade_rotation),
            focus: self.focus.or(other.focus),
            near_clip: self.near_clip.or(other.near_clip),
            far_clip: self.far_clip.or(other.far_clip),
            mirrored: self.mirrored.or(other.mirrored),
            shift: self.shift.or(other.shift),
            sensor: self.sensor.or(other.sensor),
            focal_length: self.focal_length.or(other.focal_length),
            f_stop: self.f_stop.or(other.f_stop),
        }
    }

    pub fn over(&self, camera: Camera) -> Camera {
        let mut camera = Camera {
            eye: self.eye.unwrap_or(camera.eye),
            target: self.target.unwrap_or(camera.target),
            up: self.up.unwrap_or(camera.up),
            projection: self.projection.unwrap_or(camera.projection),
            aperture: self.aperture.unwrap_or(camera.aperture),
            blades: self.blades.unwrap_or(camera.blades),
            blade_rotation: self.blade_rotation.unwrap_or(camera.blade_rotation),
            focus: self.focus.or(camera.focus),
            near_clip: self.near_clip.unwrap_or(camera.near_clip),
            far_clip: self.far_clip.unwrap_or(camera.far_clip),
            mirrored: self.mirrored.unwrap_or(camera.mirrored),
            shift: self.shift.unwrap_or(camera.shift),
            sensor: self.sensor.unwrap_or(camera.sensor),
        };
        if let (None, Some(millimetres)) = (self.projection, self.focal_length) {
            camera.set_focal_length(millimetres);
        }
        if let (None, Some((number, unit)), Projection::Perspective { .. }) =
            (self.aperture, self.f_stop, camera.projection)
        {
            camera.aperture = camera.half_focal_length(unit) / number;
        }
        camera
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn framing_shows_every_corner_and_wastes_little() {
        let bounds = Bounds::around([Vec3::new(5.0, 1.0, -2.0), Vec3::new(9.0, 2.0, 1.0)]);
        for aspect in [0.4, 1.0, 2.5] {
            let camera = Camera::default().framing(&bounds, aspect);
            let [right, up, ahead] = camera.axes();
            let reach = bounds.corners().map(|corner| {
                let d = corner - camera.eye;
                let side = d.dot(up).abs().max(d.dot(right).abs() / aspect);
                side / (d.dot(ahead) * 20f32.to_radians().tan())
            });
            let widest = reach.into_iter().fold(0.0, f32::max);
            assert!((0.9..1.0).contains(&widest), "{widest} at {aspect}");
        }
    }
}
