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
    curves(mesh)?;
    let attributes: [(&str, usize, &[f32]); 7] = [
        ("end position", 3, bytemuck::cast_slice(&mesh.end_positions)),
        ("radius value", 1, &mesh.curves.radii),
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

fn curves(mesh: &mut Mesh) -> Result<()> {
    let Curves {
        segments, radii, ..
    } = &mut mesh.curves;
    limits::SEGMENTS.check(segments.len())?;
    if segments.is_empty() {
        radii.clear();
    } else if mesh.triangles.len() + mesh.end_positions.len() > 0 {
        bail!("a mesh with curves can have neither triangles nor end positions");
    } else if let Some(last) = segments.iter().find(|it| **it as usize + 1 >= radii.len()) {
        bail!(
            "a segment begins at vertex {last}, but only {} have a radius",
            radii.len()
        );
    } else if let Some(radius) = radii.iter().find(|it| **it < 0.0) {
        bail!("a curve's radius is {radius}; expected 0 or more");
    } else {
        (mesh.normals, mesh.tangents) = Default::default();
    }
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
    for grid in material.grids.each().into_iter().flatten() {
        if !(grid.transform.is_finite() && grid.transform.inverse().is_finite()) {
            bail!("a grid's transform is not finite, or flattens it");
        }
    }
    clamp_parameters(&format!("material {:?}", material.name), &mut material)?;
    Ok(material)
}

pub(super) fn fog(material: &Material) -> Result<()> {
    if !material.grids.is_empty() {
        bail!(
            "fog that fills all space cannot have a grid; give {:?} to an object",
            material.name
        );
    }
    Ok(())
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
pub fn image(image: &Image) -> Result<()> {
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
    let keys = instance.motion.as_ref().map_or(&[][..], Motion::keys);
    limits::MOTION_KEYS.check(keys.len())?;
    let is_sound = |key: &glam::Affine3A| {
        is_in_range(&key.to_cols_array())
            && key.matrix3.determinant() > 0.0
            && key.inverse().is_finite()
    };
    if !keys.iter().all(is_sound) {
        bail!("a motion is not finite, or flattens an object or turns it inside out");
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

pub(super) fn background(background: &Background) -> Result<()> {
    match background {
        Background::Color(color) => amounts("the background", color.as_ref()),
        Background::Gradient { top, bottom } => {
            amounts("the background", bytemuck::cast_slice(&[*top, *bottom]))
        }
        Background::Picture { strength: it, .. } | Background::Blurred(it) => {
            amounts("the background", &[*it])
        }
    }
}

pub(super) fn amounts(what: &str, values: &[f32]) -> Result<()> {
    match values.iter().find(|x| **x < 0.0) {
        Some(x) => bail!("{what} holds {x}; expected no light below 0"),
        None => numbers(what, values),
    }
}

pub(super) fn light(light: &Light) -> Result<()> {
    let what = format!("light {:?}", light.name);
    let mut kind = light.kind;
    for vector in kind.vectors_mut().into_iter().flatten() {
        numbers(&what, vector.as_ref())?;
    }
    let sizes = match kind {
        LightKind::Spot { inner, outer, .. } => {
            numbers(&what, &[inner, outer]).map(|()| [0.0; 2])?
        }
        LightKind::Rectangle { size, .. } => size.into(),
        LightKind::Disc { radius, .. } | LightKind::Sphere { radius, .. } => [radius; 2],
        _ => [0.0; 2],
    };
    if !sizes.iter().all(|it| (0.0..=MAGNITUDE).contains(it)) {
        bail!("the size of {what} is below 0, or not finite");
    } else if !(1.0..=180.0).contains(&light.spread) || !(0.0..=180.0).contains(&light.angle) {
        bail!("expected the spread of {what} from 1 to 180 degrees, and its angle from 0 to 180");
    }
    amounts(&what, light.intensity.as_ref())
}

pub fn camera(camera: &Camera) -> Result<()> {
    let vectors = [camera.eye, camera.target, camera.up];
    if !vectors.iter().all(|v| v.is_finite())
        || !is_in_range(&[
            camera.aperture,
            camera.blade_rotation,
            camera.shift.x,
            camera.shift.y,
        ])
        || !(f32::MIN_POSITIVE..=f32::MAX).contains(&camera.sensor)
    {
        bail!("the camera's place or lens is not finite");
    } else if !(camera.near_clip >= 0.0 && camera.near_clip < camera.far_clip) {
        bail!(
            "the camera sees from {} to {}; expected 0 or more, and then more",
            camera.near_clip,
            camera.far_clip
        );
    } else if (1..3).contains(&camera.blades) {
        bail!("an aperture has at least 3 blades, or 0 to be round");
    } else if camera.eye == camera.target {
        bail!(
            "the camera's eye and target are the same point, {}",
            camera.eye
        );
    }
    limits::BLADES.check(camera.blades)?;
    match camera.projection {
        Projection::Fisheye { fov } if !(fov > 0.0 && fov <= 360.0) => {
            bail!("the fisheye's field of view is {fov} degrees; expected more than 0, up to 360")
        }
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
