//! Placing a camera so that a model's outline, rather than its box, fills the picture.

use crate::scene::{Camera, Instance, Projection, Scene};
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
    let Projection::Perspective { fov } = camera.projection else {
        return Camera {
            projection: camera.projection,
            ..boxed
        };
    };
    if triangles > MOST_TRIANGLES || bounds.is_empty() || bounds.radius() == 0.0 {
        return boxed;
    }
    // Each side of the view is a plane, which is pushed in until it touches.
    let [right, up, ahead] = camera.axes();
    let tall = (0.5 * fov.to_radians()).tan() / MARGIN;
    let wide = tall * aspect;
    let sides = [
        right - wide * ahead,
        -right - wide * ahead,
        up - tall * ahead,
        -up - tall * ahead,
    ];
    let center = bounds.center();
    let reach = subjects
        .par_iter()
        .map(|instance| support(scene, instance, center, sides));
    let reach = reach.reduce(|| Vec4::NEG_INFINITY, Vec4::max);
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

/// How far an instance reaches from `center` along each of four directions.
fn support(scene: &Scene, instance: &Instance, center: Vec3, directions: [Vec3; 4]) -> Vec4 {
    let transform = instance.transform;
    let local = directions.map(|d| transform.matrix3.transpose() * d);
    let offset = Vec4::from(directions.map(|d| d.dot(Vec3::from(transform.translation) - center)));
    offset
        + match scene.mesh_of(instance) {
            None => Vec4::from(local.map(Vec3::length)),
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
