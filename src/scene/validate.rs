//! Holds what files say to the invariants of `scene`: finite numbers in range, indices in bounds.

use super::error::{Result, bail};
use super::limits::{self, MAGNITUDE};
use super::{Alpha, Camera, Light, LightKind, Material, Mesh, Projection, Texture};
use glam::{Vec3, Vec4};
use rayon::prelude::*;

/// Whether every number is finite and within the limit. NaN fails the comparison.
pub fn is_in_range(numbers: &[f32]) -> bool {
    numbers.iter().all(|x| x.abs() <= MAGNITUDE)
}

fn numbers(what: &str, numbers: &[f32]) -> Result<()> {
    let wild = numbers
        .par_chunks(1 << 16)
        .find_first(|some| !is_in_range(some));
    match wild.and_then(|some| some.iter().find(|&&x| !is_in_range(&[x]))) {
        Some(x) => bail!("{what} holds {x:e}; expected a finite number within ±{MAGNITUDE:e}"),
        None => Ok(()),
    }
}

/// Refuses a broken mesh, and gives the rest unit normals and usable tangents.
pub fn mesh(mesh: &mut Mesh) -> Result<()> {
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
        numbers(&format!("a vertex's {name}"), values)?;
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

pub fn positions(positions: &[Vec3]) -> Result<()> {
    numbers("a vertex's position", bytemuck::cast_slice(positions))
}

pub fn indices(indices: &[u32], count: usize) -> Result<()> {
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
pub fn material(material: &mut Material) -> Result<()> {
    let m = material;
    let what = format!("material {:?}", m.name);
    let clamp = |values: &mut [f32], least: f32, most: f32| {
        numbers(&what, values)?;
        values.iter_mut().for_each(|x| *x = x.clamp(least, most));
        Ok(())
    };
    let one = |value: &mut f32, least, most| clamp(std::slice::from_mut(value), least, most);
    let texture =
        |t: Option<&Texture>| t.map_or(Ok(()), |t| numbers(&what, &t.transform.to_cols_array()));
    for (color, most) in [
        (&mut m.base_color, 1.0),
        (&mut m.sheen_color, 1.0),
        (&mut m.specular_color, MAGNITUDE),
        (&mut m.emission, MAGNITUDE),
    ] {
        clamp(color.factor.as_mut(), 0.0, most)?;
        texture(color.texture.as_ref())?;
    }
    for (scalar, most) in [
        (&mut m.metallic, 1.0),
        (&mut m.roughness, 1.0),
        (&mut m.opacity, 1.0),
        (&mut m.specular, 1.0),
        (&mut m.transmission, 1.0),
        (&mut m.clearcoat, 1.0),
        (&mut m.clearcoat_roughness, 1.0),
        (&mut m.sheen_roughness, 1.0),
        (&mut m.anisotropy, 1.0),
        (&mut m.iridescence, 1.0),
        (&mut m.iridescence_thickness, MAGNITUDE),
    ] {
        one(&mut scalar.factor, 0.0, most)?;
        texture(scalar.texture.as_ref())?;
    }
    for map in [&m.normal, &m.clearcoat_normal].into_iter().flatten() {
        numbers(&what, &[map.scale])?;
        texture(Some(&map.texture))?;
    }
    if let Alpha::Mask { cutoff } = &mut m.alpha {
        one(cutoff, 0.0, MAGNITUDE)?;
    }
    if m.ior != 0.0 {
        one(&mut m.ior, 1.0, MAGNITUDE)?;
    }
    // Exporters write the largest float for "no absorption".
    if m.attenuation_distance > MAGNITUDE || m.attenuation_distance <= 0.0 {
        m.attenuation_distance = f32::INFINITY;
    } else {
        numbers(&what, &[m.attenuation_distance])?;
    }
    clamp(m.attenuation_color.as_mut(), 0.0, 1.0)?;
    numbers(&what, &[m.anisotropy_rotation])?;
    one(&mut m.iridescence_ior, 1.0, MAGNITUDE)?;
    one(&mut m.iridescence_least_thickness, 0.0, MAGNITUDE)
}

pub fn light(light: &Light) -> Result<()> {
    let vectors = match light.kind {
        LightKind::Point { position: v } | LightKind::Directional { direction: v } => [v, v],
        LightKind::Spot {
            position,
            direction,
            ..
        } => [position, direction],
    };
    let what = format!("lamp {:?}", light.name);
    numbers(&what, bytemuck::cast_slice(&vectors))?;
    numbers(&what, light.intensity.as_ref())
}

pub fn camera(camera: &Camera) -> Result<()> {
    let vectors = [camera.eye, camera.target, camera.up];
    if !vectors.iter().all(|v| v.is_finite()) || !is_in_range(&[camera.aperture]) {
        bail!("the camera's place or lens is not finite");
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
