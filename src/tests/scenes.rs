//! Scenes and materials for the tests.

use super::Dice;
use crate::scene::*;
use glam::{Affine3A, Quat, Vec3};
use std::sync::Arc;

impl Scene {
    pub(super) fn with(
        mut self,
        mesh: Option<Mesh>,
        transform: Affine3A,
        material: InlineMaterial,
    ) -> Self {
        let shape = mesh.map_or(Shape::Sphere, |it| Shape::Mesh(self.add(it).unwrap()));
        let material = self.add_inline(&material).unwrap();
        self.add(Instance::new(shape, material, transform)).unwrap();
        self
    }

    pub(super) fn under(mut self, environment: Environment) -> Self {
        self.set_environment(environment).unwrap();
        self
    }

    pub(super) fn seen_from(mut self, eye: Vec3) -> Self {
        self.set_camera(Camera {
            eye,
            ..self.camera()
        })
        .unwrap();
        self
    }

    pub(super) fn with_quad(
        self,
        corner: [f32; 3],
        u: [f32; 3],
        v: [f32; 3],
        material: InlineMaterial,
    ) -> Self {
        let quad = Mesh::quad(corner.into(), u.into(), v.into());
        self.with(Some(quad), Affine3A::IDENTITY, material)
    }

    pub(super) fn with_box(
        self,
        center: [f32; 3],
        size: [f32; 3],
        material: InlineMaterial,
    ) -> Self {
        self.with(Some(Mesh::cube()), at(center, size), material)
    }

    /// A square about the Z axis, which faces +Z.
    pub(super) fn with_wall(self, z: f32, side: f32, material: InlineMaterial) -> Self {
        let corner = [-0.5 * side, -0.5 * side, z];
        self.with_quad(corner, [side, 0., 0.], [0., side, 0.], material)
    }

    pub(super) fn with_light(mut self, kind: LightKind, intensity: f32) -> Self {
        self.add(Light::new(kind, Vec3::splat(intensity))).unwrap();
        self
    }

    /// The same objects and camera, somewhere else.
    pub(super) fn transformed(mut self, by: Affine3A) -> Self {
        for id in self.instances().ids().to_vec() {
            self.edit(id, |it| it.transform = by * it.transform)
                .unwrap();
        }
        self.set_camera(placement::place_camera(&self.camera(), &by))
            .unwrap();
        self
    }
}

pub const SPHERE: Option<Mesh> = None;

pub fn white() -> Environment {
    Environment::constant(Vec3::ONE)
}

pub fn at(place: [f32; 3], scale: impl Into<Vec3>) -> Affine3A {
    Affine3A::from_scale_rotation_translation(scale.into(), Quat::IDENTITY, place.into())
}

/// Scales, and distances from the origin of up to a thousand widths, with a turn that leaves no plane exact.
pub fn places() -> impl Iterator<Item = Affine3A> {
    let turn = Quat::from_scaled_axis(Vec3::new(0.3, 0.5, 0.2));
    [
        (1.0, 0.0),
        (1e-3, 0.0),
        (1e4, 0.0),
        (1.0, 500.0),
        (1e-3, 2.0),
        (1e4, 2e7),
    ]
    .map(|(scale, away)| {
        Affine3A::from_scale_rotation_translation(
            Vec3::splat(scale),
            turn,
            away * Vec3::new(0.8, 0.36, -0.48),
        )
    })
    .into_iter()
}

pub fn matte(albedo: f32) -> InlineMaterial {
    Material {
        base_color: Vec3::splat(albedo).into(),
        ..Material::default()
    }
}

pub fn glowing(radiance: f32) -> InlineMaterial {
    Material {
        emission: Vec3::splat(radiance).into(),
        ..matte(0.0)
    }
}

pub fn plastic(roughness: f32) -> InlineMaterial {
    Material {
        specular: 1.0.into(),
        roughness: roughness.into(),
        ..matte(1.0)
    }
}

pub fn metal(roughness: f32) -> InlineMaterial {
    Material {
        metallic: 1.0.into(),
        ..plastic(roughness)
    }
}

pub fn glass(roughness: f32, ior: f32) -> InlineMaterial {
    Material {
        transmission: 1.0.into(),
        solid: true,
        ior,
        ..plastic(roughness)
    }
}

/// A solid that bends no ray, and leaves this share of the light after each unit.
pub fn tinted(left: f32) -> InlineMaterial {
    Material {
        attenuation_color: Vec3::splat(left),
        attenuation_distance: 1.0,
        ..glass(0.0, 1.0)
    }
}

/// A white material for each lobe, and one with all of them.
pub fn of_every_lobe(roughness: f32) -> Vec<(&'static str, InlineMaterial)> {
    let changed = |mut material: InlineMaterial, change: &dyn Fn(&mut InlineMaterial)| {
        change(&mut material);
        material
    };
    let coat = |m: &mut InlineMaterial| {
        (m.clearcoat.factor, m.clearcoat_roughness.factor) = (1.0, roughness)
    };
    let sheen = |m: &mut InlineMaterial| {
        (m.sheen_color.factor, m.sheen_roughness.factor) = (Vec3::ONE, roughness)
    };
    let all = |m: &mut InlineMaterial| {
        coat(m);
        sheen(m);
        (
            m.metallic.factor,
            m.transmission.factor,
            m.iridescence.factor,
        ) = (0.3, 0.5, 1.0);
    };
    let cycles = |m: &mut InlineMaterial| m.cycles_lobes = true;
    vec![
        ("matte", matte(1.0)),
        ("plastic", plastic(roughness)),
        ("metal", metal(roughness)),
        (
            "brushed",
            changed(metal(roughness), &|m| m.anisotropy.factor = 0.7),
        ),
        ("glass", glass(roughness, 1.5)),
        (
            "sheet",
            changed(glass(roughness, 1.5), &|m| m.solid = false),
        ),
        ("coat", changed(matte(1.0), &coat)),
        ("sheen", changed(matte(1.0), &sheen)),
        (
            "film",
            changed(plastic(roughness), &|m| m.iridescence.factor = 1.0),
        ),
        ("Cycles' plastic", changed(plastic(roughness), &cycles)),
        ("Cycles' glass", changed(glass(roughness, 1.5), &cycles)),
        (
            "Cycles' layers",
            changed(changed(glass(roughness, 1.5), &all), &cycles),
        ),
        ("all", changed(glass(roughness, 1.5), &all)),
    ]
}

pub fn classic(bsdf: Bsdf, roughness: f32, beckmann: bool) -> InlineMaterial {
    Material {
        roughness: roughness.into(),
        beckmann,
        separable_masking: beckmann,
        ..Material::of_kind(bsdf)
    }
}

/// White ones that lose light where they are rough.
pub fn of_every_classic_lobe(roughness: f32) -> Vec<(&'static str, InlineMaterial)> {
    let brushed = Material {
        anisotropy: (0.8 * roughness).into(),
        ..classic(Bsdf::Conductor, roughness, true)
    };
    vec![
        ("GGX conductor", classic(Bsdf::Conductor, roughness, false)),
        (
            "Beckmann conductor",
            classic(Bsdf::Conductor, roughness, true),
        ),
        ("brushed Beckmann conductor", brushed),
        (
            "GGX dielectric",
            classic(Bsdf::Dielectric, roughness, false),
        ),
        (
            "Beckmann dielectric",
            classic(Bsdf::Dielectric, roughness, true),
        ),
        (
            "thin dielectric",
            Material {
                solid: false,
                ..classic(Bsdf::Dielectric, roughness, false)
            },
        ),
        (
            "GGX coated diffuse",
            classic(Bsdf::CoatedDiffuse, roughness, false),
        ),
        (
            "Beckmann coated diffuse",
            classic(Bsdf::CoatedDiffuse, roughness, true),
        ),
        (
            "Oren-Nayar",
            Material {
                diffuse_roughness: roughness.into(),
                ..matte(1.0)
            },
        ),
        (
            "translucent",
            Material {
                diffuse_transmission: 0.4.into(),
                ..matte(1.0)
            },
        ),
    ]
}

/// A closed unit sphere of `4 * rings * rings` triangles or so, with the true normals.
pub fn globe(rings: u32) -> Mesh {
    let (mut mesh, around) = (Mesh::default(), 2 * rings);
    for ring in 0..=rings {
        let (sine, cosine) = (std::f32::consts::PI * ring as f32 / rings as f32).sin_cos();
        for step in 0..around {
            let turn = glam::Vec2::from_angle(std::f32::consts::TAU * step as f32 / around as f32);
            let turn = turn * if ring % rings == 0 { 0.0 } else { sine };
            mesh.positions.push(Vec3::new(turn.x, cosine, turn.y));
            let [a, b] = [step, (step + 1) % around].map(|step| ring * around + step);
            if ring < rings {
                mesh.triangles
                    .extend([[a, b, b + around], [a, b + around, a + around]]);
            }
        }
    }
    mesh.normals = mesh.positions.clone();
    mesh
}

pub fn faceted(mesh: Mesh) -> Option<Mesh> {
    Some(Mesh {
        normals: Vec::new(),
        ..mesh
    })
}

pub fn image([width, height]: [u32; 2], texel: impl FnMut(u32) -> Vec3) -> Arc<Image> {
    let texels = (0..width * height)
        .map(texel)
        .map(|rgb| rgb.extend(1.0).into());
    Arc::new(Image {
        width,
        height,
        texels: Texels::Floats(texels.collect()),
    })
}

/// Mostly dim, with a few bright texels.
pub fn patchy_sky() -> Environment {
    let mut dice = Dice(5);
    Environment {
        tilt: glam::Quat::IDENTITY,
        color: Vec3::ONE,
        map: Some(image([16, 8], |_| 8.0 * dice.three().powf(6.0))),
        rotation: 25.0,
        source: None,
    }
}

/// Nothing but a camera that looks down Z at a square of this side.
pub fn facing(side: f32) -> Scene {
    let (mut scene, projection) = (Scene::new(), Projection::Orthographic { height: side });
    scene
        .set_camera(Camera {
            projection,
            ..Camera::default()
        })
        .unwrap();
    scene.seen_from(5.0 * Vec3::Z)
}

/// The same, with a radiance of 1 from everywhere.
pub fn furnace(side: f32) -> Scene {
    facing(side).under(white())
}

/// An open box with a light and a block.
pub fn room() -> Scene {
    Scene::default()
        .with_quad([-1., -1., 1.], [2., 0., 0.], [0., 0., -2.], matte(0.7))
        .with_quad([-1., 1., -1.], [2., 0., 0.], [0., 0., 2.], matte(0.7))
        .with_quad([-1., -1., -1.], [2., 0., 0.], [0., 2., 0.], matte(0.7))
        .with_quad([-1., -1., 1.], [0., 0., -2.], [0., 2., 0.], matte(0.3))
        .with_quad([1., -1., -1.], [0., 0., 2.], [0., 2., 0.], matte(0.5))
        .with_quad(
            [-0.3, 0.98, -0.3],
            [0.6, 0., 0.],
            [0., 0., 0.6],
            glowing(10.0),
        )
        .with(
            Some(Mesh::cube()),
            at([-0.3, -0.5, -0.2], [0.6, 1.0, 0.6]),
            matte(0.7),
        )
        .seen_from(3.3 * Vec3::Z)
}

/// The room, with something of every feature.
pub fn everything() -> Scene {
    let mut dice = Dice(1);
    let mut painted = of_every_lobe(0.4).pop().unwrap().1;
    painted.base_color.texture = Some(Texture::new(image([3, 5], |_| dice.three()), false));
    (painted.alpha, painted.opacity.factor) = (Alpha::Blend, 0.7);
    let mut blend = Material {
        one_sided: true,
        ..matte(0.5)
    };
    blend.height = Textured {
        factor: 0.02,
        texture: painted.base_color.texture.clone(),
    };
    for (_, material) in of_every_classic_lobe(0.5) {
        blend = Material {
            blend: 0.8.into(),
            second: Some(Box::new(blend)),
            ..material
        };
    }
    let spot = LightKind::Spot {
        position: Vec3::ZERO,
        direction: Vec3::NEG_Y,
        inner: 10.0,
        outer: 40.0,
    };
    let mut scene = room();
    scene
        .add(Light {
            falloff: Falloff::Linear,
            ..Light::new(spot, Vec3::splat(0.1))
        })
        .unwrap();
    scene
        .set_camera(Camera {
            far_clip: 100.0,
            ..scene.camera()
        })
        .unwrap();
    scene
        .with(SPHERE, at([-0.5, 0.4, 0.2], [0.2; 3]), blend)
        .with(
            faceted(globe(3)),
            at([0.7, 0.7, 0.5], [0.05; 3]),
            glowing(2.0),
        )
        .with(Some(globe(8)), at([0.5, -0.6, 0.3], [0.35; 3]), painted)
        .with(
            SPHERE,
            at([0.3, 0.3, -0.3], [0.4, 0.2, 0.3]),
            glass(0.0, 1.5),
        )
        .under(Environment {
            tilt: Quat::from_rotation_x(0.3),
            ..patchy_sky()
        })
}

pub fn fog(density: impl Into<Vec3>, albedo: f32) -> InlineMaterial {
    Material {
        density: density.into(),
        ..Material::volume(0.0, Vec3::splat(albedo))
    }
}

/// Rising from 0 at its back to 2 at its front, over a few bricks.
pub fn ramp() -> Grid {
    let values: Vec<_> = (0..9 * 9 * 20).map(|it| (it / 81) as f32 / 9.5).collect();
    Grid::dense([9, 9, 20], &values).unwrap()
}

pub fn with_grid(mut material: InlineMaterial, density: Grid) -> InlineMaterial {
    material.grids.density = Some(density);
    material
}

pub fn strand(points: &[[f32; 3]], radius: f32) -> Option<Mesh> {
    let mut mesh = Mesh::default();
    mesh.add_strand(points.iter().map(|it| (Vec3::from(*it), radius)));
    Some(mesh)
}

impl Scene {
    /// Its last instance goes through these transforms, which act in the world.
    pub(super) fn moving(mut self, by: &[Affine3A]) -> Self {
        let (last, rest) = (self.instances().len() - 1, [Affine3A::IDENTITY]);
        let own = self.instances()[last].transform;
        let places: Vec<_> = rest
            .iter()
            .chain(by)
            .map(|it| (*it * own).as_daffine3())
            .collect();
        let id = self.instances().ids()[last];
        self.edit(id, |it| it.motion = Motion::through(&places))
            .unwrap();
        self
    }

    pub(super) fn with_lamp(mut self, light: Light) -> Self {
        self.add(light).unwrap();
        self
    }
}

/// The room, with something of each costly feature, and of those that few scenes have.
pub fn everything_costly() -> Scene {
    let mut deforming = globe(3);
    deforming.end_positions = deforming.positions.iter().map(|it| 1.5 * *it).collect();
    let profile = Profile::new(vec![0.0, 90.0], vec![0.0, 360.0], vec![1.0; 4]).unwrap();
    let (position, direction, across) = (Vec3::ZERO, Vec3::NEG_Y, Vec3::X);
    let prism = Material {
        abbe: 20.0,
        ..glass(0.0, 1.5)
    };
    let pane = Material {
        solid: false,
        ..glass(0.0, 1.5)
    };
    let decal = Material {
        decal_right: Vec3::X,
        decal_up: Vec3::Y,
        ..matte(0.5)
    };
    let mut machined = Material {
        bevel: 0.01,
        triplanar: 0.1,
        reflection: 0.1,
        second: Some(Box::new(decal)),
        ..matte(0.5)
    };
    machined.emission.texture = Some(Texture::new(image([1, 1], |_| Vec3::ONE), false));
    let mut scene = room()
        .with_box([0.5, -0.9, -0.5], [0.1; 3], machined)
        .with_box(
            [0.4, 0.4, 0.0],
            [0.5; 3],
            with_grid(fog([2.0; 3], 0.9), ramp()),
        )
        .with(
            SPHERE,
            at([0.5, -0.7, 0.5], [0.2; 3]),
            Material::subsurface(Vec3::splat(0.8), Vec3::splat(0.05)),
        )
        .with(SPHERE, at([-0.5, 0.5, 0.5], [0.2; 3]), prism)
        .moving(&[Affine3A::from_translation(0.1 * Vec3::X)])
        .with(Some(deforming), at([0.0, 0.5, -0.5], [0.1; 3]), pane)
        .with(
            strand(&[[0., -1., 0.8], [0.1, 0., 0.8]], 0.02),
            Affine3A::IDENTITY,
            Material::hair(Vec3::splat(0.5)),
        )
        .with_lamp(Light {
            spread: 90.0,
            ..Light::new(
                LightKind::Disc {
                    position,
                    direction,
                    radius: 0.1,
                },
                Vec3::ONE,
            )
        })
        .with_lamp(Light {
            angle: 5.0,
            ..Light::new(LightKind::Directional { direction }, Vec3::ONE)
        })
        .with_lamp(Light {
            profile: Some(profile.into()),
            ..Light::new(
                LightKind::Photometric {
                    position,
                    direction,
                    across,
                },
                Vec3::ONE,
            )
        })
        .under(patchy_sky());
    scene
        .set_camera(Camera {
            blades: 5,
            ..scene.camera()
        })
        .unwrap();
    scene
        .set_background(Some(Background::Color(Vec3::ONE)))
        .unwrap();
    scene
}
