//! What a valid scene is: finite numbers in range, indices in bounds, and handles of things that exist.
//! The builder applies all of it.

use super::error::{Result, bail};
use super::limits::{self, MAGNITUDE};
use super::parameter::{Range, Value};
use super::*;
use glam::{Vec3, Vec4};
use rayon::prelude::*;

/// Whether every number is finite and within the limit. NaN fails the comparison.
pub fn is_in_range(numbers: &[f32]) -> bool {
    numbers.iter().all(|x| x.abs() <= MAGNITUDE)
}

pub fn numbers(what: impl std::fmt::Display, numbers: &[f32]) -> Result<()> {
    let wild = numbers
        .par_chunks(1 << 16)
        .find_first(|some| !is_in_range(some));
    match wild.and_then(|some| some.iter().find(|&&x| !is_in_range(&[x]))) {
        Some(x) => bail!("{what} holds {x:e}; expected a finite number within ±{MAGNITUDE:e}"),
        None => Ok(()),
    }
}

/// Refuses a broken mesh, and gives the rest unit normals and usable tangents.
pub(super) fn mesh(mesh: &mut Mesh) -> Result<()> {
    let count = mesh.positions.len();
    limits::TRIANGLES.check(mesh.triangles.len())?;
    limits::VERTICES.check(count)?;
    indices(mesh.triangles.as_flattened(), count)?;
    let attributes: [(&str, usize, &[f32]); 5] = [
        ("position", 3, bytemuck::cast_slice(&mesh.positions)),
        ("normal", 3, bytemuck::cast_slice(&mesh.normals)),
        ("texture coordinate", 2, bytemuck::cast_slice(&mesh.uvs[0])),
        ("texture coordinate", 2, bytemuck::cast_slice(&mesh.uvs[1])),
        ("colour", 4, bytemuck::cast_slice(&mesh.colors)),
    ];
    for (name, width, values) in attributes {
        if !values.is_empty() && values.len() != width * count {
            bail!(
                "it has {} {name}s for {count} vertices",
                values.len() / width
            );
        }
        numbers(format_args!("a vertex's {name}"), values)?;
    }
    mend_normals(mesh);
    let unit = |c: &mut Vec4| *c = c.clamp(Vec4::ZERO, Vec4::ONE);
    mesh.colors.par_iter_mut().for_each(unit);
    // Exporters leave NaN tangents on collapsed UVs. They can be derived again, so drop them.
    let usable = |t: &Vec4| t.is_finite() && t.truncate().try_normalize().is_some();
    if mesh.tangents.len() != mesh.normals.len() || !mesh.tangents.par_iter().all(usable) {
        mesh.tangents = Vec::new();
    }
    let unit = |t: &mut Vec4| *t = t.truncate().normalize().extend(t.w.signum());
    mesh.tangents.par_iter_mut().for_each(unit);
    Ok(())
}

fn indices(indices: &[u32], count: usize) -> Result<()> {
    match indices.par_iter().max() {
        Some(&i) if i as usize >= count => {
            bail!("a face uses vertex {i}, but there are only {count}")
        }
        _ => Ok(()),
    }
}

/// A zero normal stands for none, and takes the mean of the faces around it.
fn mend_normals(mesh: &mut Mesh) {
    mesh.normals
        .par_iter_mut()
        .for_each(|n| *n = n.normalize_or_zero());
    if mesh.normals.par_iter().all(|&n| n == Vec3::ZERO) {
        mesh.normals = Vec::new();
    } else if mesh.normals.par_iter().any(|&n| n == Vec3::ZERO) {
        let mut sums = vec![glam::DVec3::ZERO; mesh.normals.len()];
        for (index, triangle) in mesh.triangles.iter().enumerate() {
            let [a, b, c] = mesh.corners(index).map(|p| p.as_dvec3());
            for &i in triangle {
                sums[i as usize] += (b - a).cross(c - a);
            }
        }
        for (normal, sum) in mesh.normals.iter_mut().zip(sums) {
            *normal = normal.normalize_or(sum.normalize_or(glam::DVec3::Y).as_vec3());
        }
    }
}

/// Refuses numbers that are not finite, and clamps the rest to their ranges.
pub(super) fn material(mut material: Material, scene: &Scene) -> Result<Material> {
    limits::BLENDED.check(material.chain().count())?;
    material
        .textures()
        .try_for_each(|id| scene.get(*id).map(drop))?;
    clamp_parameters(&format!("material {:?}", material.name), &mut material)?;
    Ok(material)
}

fn clamp_parameters(what: &str, material: &mut Material) -> Result<()> {
    for (parameter, field) in material.fields_mut() {
        let clamp = |x: f32| match parameter.range.clamp(x) {
            far @ f32::INFINITY if parameter.range == Range::Distance => Ok(far),
            near => numbers(format_args!("the {} of {what}", parameter.name), &[x]).map(|()| near),
        };
        field.set_value(match field.value() {
            Value::Float(x) => Value::Float(clamp(x)?),
            Value::Rgb(c) => Value::Rgb(Vec3::new(clamp(c.x)?, clamp(c.y)?, clamp(c.z)?)),
            Value::Alpha(Alpha::Mask { cutoff }) => Value::Alpha(Alpha::Mask {
                cutoff: clamp(cutoff)?,
            }),
            other => other,
        });
    }
    material
        .second
        .iter_mut()
        .try_for_each(|it| clamp_parameters(what, it))
}

pub(super) fn texture(texture: &Texture) -> Result<()> {
    if texture.channel > 3 || texture.uv_set > 1 {
        bail!("a texture's channel is from 0 to 3, and its UV set is 0 or 1");
    }
    numbers("a texture's transform", &texture.transform.to_cols_array())
}

/// For texels that no decoder has vouched for.
pub(super) fn image(image: &Image) -> Result<()> {
    let (Image { width, height, .. }, count) = (image, image.texels.count());
    limits::IMAGE_SIDE.check(*width.max(height))?;
    limits::IMAGE_TEXELS.check(count)?;
    if count == 0 || count != *width as usize * *height as usize {
        bail!("an image of {width}x{height} cannot have {count} texels");
    }
    match image.texels.are_floats() {
        true => amounts("an image", bytemuck::cast_slice(image.texels.as_bytes())),
        false => Ok(()),
    }
}

pub(super) fn instance(instance: &Instance, scene: &Scene) -> Result<()> {
    scene.get(instance.material)?;
    if let Shape::Mesh(mesh) = instance.shape {
        scene.get(mesh)?;
    }
    let Bounds { min, max } = scene.extent_of(instance);
    let is_near = is_in_range(bytemuck::cast_slice(&[min, max]));
    if !(instance.transform.is_finite() && (is_near || placement::is_hidden(scene, instance))) {
        bail!("a transform is not finite, or puts an object beyond ±{MAGNITUDE:e}");
    }
    Ok(())
}

pub(super) fn environment(environment: &Environment) -> Result<()> {
    if !(environment.color.is_finite() && environment.color.min_element() >= 0.0) {
        bail!(
            "the environment's colour is {}; expected finite numbers from 0 up",
            environment.color
        );
    }
    if !environment.tilt.is_normalized() {
        bail!("the environment's tilt is not a rotation");
    }
    numbers("the environment's rotation", &[environment.rotation])
}

fn amounts(what: &str, values: &[f32]) -> Result<()> {
    match values.iter().find(|x| **x < 0.0) {
        Some(x) => bail!("{what} holds {x}; expected no light below 0"),
        None => numbers(what, values),
    }
}

pub(super) fn light(light: &Light) -> Result<()> {
    let vectors = match light.kind {
        LightKind::Point { position: v } | LightKind::Directional { direction: v } => [v; 3],
        LightKind::Spot {
            position,
            direction,
            inner,
            outer,
        } => [position, direction, Vec3::new(inner, outer, 0.0)],
    };
    let what = format!("light {:?}", light.name);
    numbers(&what, bytemuck::cast_slice(&vectors))?;
    amounts(&what, light.intensity.as_ref())
}

pub fn camera(camera: &Camera) -> Result<()> {
    let vectors = [camera.eye, camera.target, camera.up];
    if !vectors.iter().all(|v| v.is_finite()) || !is_in_range(&[camera.aperture]) {
        bail!("the camera's place or lens is not finite");
    } else if !(camera.near_clip >= 0.0 && camera.near_clip < camera.far_clip) {
        bail!(
            "the camera sees from {} to {}; expected 0 or more, and then more",
            camera.near_clip,
            camera.far_clip
        );
    } else if camera.eye == camera.target {
        bail!(
            "the camera's eye and target are the same point, {}",
            camera.eye
        );
    }
    match camera.projection {
        Projection::Perspective { fov } if !(fov > 0.0 && fov < 180.0) => {
            bail!(
                "the camera's field of view is {fov} degrees; expected more than 0 and less than 180"
            )
        }
        Projection::Orthographic { height } if !(height > 0.0 && height.is_finite()) => {
            bail!("the camera's view is {height} high; expected a positive height")
        }
        _ => Ok(()),
    }
}
