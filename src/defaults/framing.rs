//! Placing a camera so that a model's outline, rather than its box, fills the picture.

use crate::scene::{Animation, Bounds, Camera, Instance, Projection, Scene};
use glam::{Vec3, Vec4};
use rayon::prelude::*;

const MARGIN: f32 = 1.12;
/// Past this many triangles, the box will do.
const MOST_TRIANGLES: usize = 30_000_000;

/// The camera, looking the same way, moved to show all of `subjects` at this width over height.
pub fn frame(scene: &Scene, camera: &Camera, subjects: &[Instance], aspect: f32) -> Camera {
    let bounds = scene.extent(subjects);
    let boxed = Camera {
        focus: camera.focus,
        ..camera.framing(&bounds, aspect)
    };
    let triangles: usize = subjects
        .iter()
        .filter_map(|i| scene.mesh_of(i))
        .map(|m| m.triangles.len())
        .sum();
    if matches!(camera.projection, Projection::Orthographic { .. }) {
        return Camera {
            projection: camera.projection,
            ..boxed
        };
    } else if triangles > MOST_TRIANGLES || bounds.is_empty() || bounds.radius() == 0.0 {
        return boxed;
    }
    let view = View::new(camera, aspect, MARGIN);
    view.around(
        view.reach(scene, subjects, bounds.center()),
        bounds.center(),
        boxed,
    )
}

/// The same for every moment of an animation, with the box around it all; or `None` if its own camera will do.
pub fn frame_motion(animation: &Animation, aspect: f32) -> Option<(Camera, Bounds)> {
    let camera = animation.track.still;
    let (tight, roomy) = (
        View::new(&camera, aspect, 1.0),
        View::new(&camera, aspect, MARGIN),
    );
    let (mut bounds, mut reach, mut fits) = (Bounds::EMPTY, Vec4::NEG_INFINITY, true);
    for seconds in animation.moments() {
        let scene = &animation.scene_at(seconds);
        let subjects = scene
            .instances()
            .iter()
            .filter(|it| !scene[it.material].shadow_catcher);
        let subjects: Vec<_> = subjects.cloned().collect();
        bounds = bounds.union(scene.extent(&subjects));
        reach = reach.max(roomy.reach(scene, &subjects, camera.target));
        fits = fits && tight.reach(scene, &subjects, camera.eye).max_element() <= tight.half_height;
    }
    let boxed = Camera {
        focus: camera.focus,
        ..camera.framing(&bounds, aspect)
    };
    let widened = match camera.projection {
        Projection::Orthographic { .. } => boxed,
        _ => roomy.around(reach, camera.target, boxed),
    };
    (!fits && crate::scene::validate::camera(&widened).is_ok()).then_some((widened, bounds))
}

/// Each side of a view is a plane, which is pushed in until it touches.
struct View {
    axes: [Vec3; 3],
    /// The slopes of the sides, across and up.
    slopes: [f32; 2],
    /// Of a parallel view.
    half_height: f32,
    /// The sides' normals, outwards.
    sides: [Vec3; 4],
}

impl View {
    fn new(camera: &Camera, aspect: f32, margin: f32) -> Self {
        let axes @ [right, up, ahead] = camera.axes();
        let (tall, half_height, right) = match camera.projection {
            Projection::Orthographic { height } => (0.0, 0.5 * height, right / aspect),
            other => (other.slope() / margin, 0.0, right),
        };
        let wide = tall * aspect;
        let sides = [
            right - wide * ahead,
            -right - wide * ahead,
            up - tall * ahead,
            -up - tall * ahead,
        ];
        Self {
            axes,
            slopes: [wide, tall],
            half_height,
            sides,
        }
    }

    /// How far the subjects reach from `center` along each side's normal.
    fn reach(&self, scene: &Scene, subjects: &[Instance], center: Vec3) -> Vec4 {
        let each = subjects
            .par_iter()
            .map(|it| support(scene, it, center, self.sides));
        each.reduce(|| Vec4::NEG_INFINITY, Vec4::max)
    }

    /// The camera `boxed`, moved so that its sides touch what reaches so far.
    fn around(&self, reach: Vec4, center: Vec3, boxed: Camera) -> Camera {
        let ([right, up, ahead], [wide, tall]) = (self.axes, self.slopes);
        let distance = ((reach.x + reach.y) / (2.0 * wide)).max((reach.z + reach.w) / (2.0 * tall));
        let target = center + 0.5 * ((reach.x - reach.y) * right + (reach.z - reach.w) * up);
        let eye = target - distance * ahead;
        if distance > 0.0 && eye != target {
            Camera {
                eye,
                target,
                ..boxed
            }
        } else {
            boxed
        }
    }
}

/// How far an instance reaches from `center` along each of four directions.
fn support(scene: &Scene, instance: &Instance, center: Vec3, directions: [Vec3; 4]) -> Vec4 {
    let transform = instance.transform;
    let local = directions.map(|d| transform.matrix3.transpose() * d);
    let offset = Vec4::from(directions.map(|d| d.dot(Vec3::from(transform.translation) - center)));
    offset
        + match scene.mesh_of(instance) {
            None => Vec4::from(local.map(Vec3::length)),
            Some(mesh) if mesh.has_curves() => {
                let along = |point: Vec3| Vec4::from(local.map(|d| d.dot(point)));
                mesh.used_positions()
                    .map(along)
                    .fold(Vec4::NEG_INFINITY, Vec4::max)
            }
            Some(mesh) => {
                let along = |&i: &u32| Vec4::from(local.map(|d| d.dot(mesh.positions[i as usize])));
                let some = |indices: &[u32]| {
                    indices
                        .iter()
                        .map(along)
                        .fold(Vec4::NEG_INFINITY, Vec4::max)
                };
                mesh.triangles
                    .as_flattened()
                    .par_chunks(1 << 16)
                    .map(some)
                    .reduce(|| Vec4::NEG_INFINITY, Vec4::max)
            }
        }
}
