//! What a compositor's passes need of the scene: names for the mattes, the file's coordinates, and motion.

use super::Request;
use crate::output::name_mattes;
use crate::pack::with_surfaces;
use crate::render::Picture;
use crate::render::records::{DeviceCamera, PASS_MOTION, PASS_POSITION};
use crate::scene::{Instance, Scene};
use glam::{UVec2, Vec2, Vec3, Vec4, Vec4Swizzles};
use std::borrow::Cow;

/// Finishes the passes of a picture of `now`. `around` gives the frames before it and after it, if it is a frame.
pub fn finish_passes(
    picture: &mut Picture,
    now: &Request,
    around: impl FnOnce() -> Option<[Request; 2]>,
) -> crate::scene::Result<()> {
    let layout = picture.compositing.layout.clone();
    if !layout.has_passes {
        return Ok(());
    }
    let (scene, around) = (with_surfaces(Cow::Borrowed(&now.scene))?, around());
    let fog = scene
        .fog()
        .map(|it| ["fog".to_owned(), scene[it].name.clone()]);
    let names = scene
        .instances()
        .iter()
        .map(|it| [it.name.clone(), scene[it.material].name.clone()]);
    name_mattes(
        &mut picture.compositing,
        &names.chain(fog).collect::<Vec<_>>(),
    );

    let pixels = picture
        .compositing
        .pixels_mut()
        .zip(picture.aovs.iter().flatten());
    for (pixel, aovs) in pixels.filter(|(_, aovs)| aovs.id > 0) {
        let hit = pixel[layout.pass(PASS_POSITION)];
        let (point, id) = (
            hit.xyz(),
            now.scene.instances().ids().get(aovs.id as usize - 1),
        );
        let moved = |other: &Request| {
            let both = id.and_then(|id| Some([&now.scene[*id], other.scene.get(*id).ok()?]));
            let carry = |both| carried(point, hit.w.to_bits(), [&now.scene, &other.scene], both);
            let (from, to) = (
                on_screen(now, point)?,
                on_screen(other, both.map_or(point, carry))?,
            );
            Some((to - from) * Vec2::new(1.0, -1.0)).filter(|it| it.is_finite())
        };
        if let Some(around) = &around {
            let [back, on] = around.each_ref().map(|it| moved(it).unwrap_or_default());
            pixel[layout.pass(PASS_MOTION)] = Vec4::from((back, on));
        }
        pixel[layout.pass(PASS_POSITION)] =
            (scene.offset() + point.as_dvec3()).as_vec3().extend(0.0);
    }
    Ok(())
}

/// In pixels from the top left.
fn on_screen(
    Request {
        shutter: [camera, _],
        settings,
        ..
    }: &Request,
    point: Vec3,
) -> Option<Vec2> {
    let at = DeviceCamera::of(camera, settings.size).place(point, camera)?;
    Some(at * UVec2::from(settings.size).as_vec2())
}

/// Where a point on a triangle of an instance is in another version of the scene.
fn carried(point: Vec3, triangle: u32, scenes: [&Scene; 2], [from, to]: [&Instance; 2]) -> Vec3 {
    let meshes = scenes[0]
        .mesh_of(from)
        .zip(scenes[1].mesh_of(to))
        .filter(|(a, b)| a != b);
    if meshes.is_none() && from.transform == to.transform {
        return point;
    }
    let (mut own, triangle) = (
        from.transform.inverse().transform_point3(point),
        triangle as usize,
    );
    if let Some((old, new)) =
        meshes.filter(|(a, b)| triangle < a.triangles.len().min(b.triangles.len()))
    {
        let ([a, b, c], [p, q, r]) = (old.corners(triangle), new.corners(triangle));
        let normal = (b - a).cross(c - a);
        let weights = Vec2::new(
            (own - a).cross(c - a).dot(normal),
            (b - a).cross(own - a).dot(normal),
        ) / normal.length_squared();
        own = p + weights.x * (q - p) + weights.y * (r - p);
    }
    to.transform.transform_point3(own)
}
