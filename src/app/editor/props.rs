//! Adding a model, a backdrop or a plain shape, at a size and in a place that suit the scene.

use super::Editor;
use super::compose::object_names;
use crate::app::command::Prop;
use crate::app::names::unused_name;
use crate::formats::common::model::stem;
use crate::formats::ron::schema::{self, Named, Object, Shape};
use crate::formats::ron::values::Valid;
use crate::formats::ron::{dialect, material::Material};
use crate::load::{Loaded, ReadModel};
use crate::scene::Bounds;
use glam::{DAffine3, DQuat, DVec3, Vec2, Vec3};
use std::f32::consts::TAU;

/// A model that differs from the scene by more than this factor in size is taken to be in another unit.
const OTHER_UNIT: f32 = 8.0;

fn lathe(profile: impl IntoIterator<Item = [f32; 2]>) -> Shape {
    let profile = profile
        .into_iter()
        .map(|[radius, y]| (radius.into(), y.into()))
        .collect();
    Shape::Lathe(Valid(schema::Lathe {
        profile,
        ..Default::default()
    }))
}

impl Prop {
    /// Its name, its shape, and the height of that. Its width is 1.
    fn shape(self) -> (&'static str, Shape, f32) {
        let ring = |i: u32| {
            (0.35 * Vec2::X + 0.15 * Vec2::from_angle(TAU * ((i % 32) as f32 / 32.0 - 0.25))).into()
        };
        let sweep = schema::Backdrop {
            width: Some(20.0.into()),
            height: Some(8.0.into()),
            depth: Some(12.0.into()),
            radius: Some(2.5.into()),
        };
        match self {
            Self::Backdrop => ("backdrop", Shape::Backdrop(sweep), 0.0),
            Self::Plane => ("plane", Shape::Quad(Default::default()), 0.0),
            Self::ShadowFloor => ("floor", Shape::Quad(Default::default()), 0.0),
            Self::Box => ("box", Shape::Box(Default::default()), 1.0),
            Self::Sphere => (
                "sphere",
                Shape::Sphere(schema::Sphere {
                    radius: Some(0.5.into()),
                }),
                1.0,
            ),
            Self::Cylinder => (
                "cylinder",
                lathe([[0.0, -0.5], [0.5, -0.5], [0.5, 0.5], [0.0, 0.5]]),
                1.0,
            ),
            Self::Cone => ("cone", lathe([[0.0, -0.5], [0.5, -0.5], [0.0, 0.5]]), 1.0),
            Self::Torus => ("torus", lathe((0..=32).map(ring)), 0.3),
        }
    }
}

impl Editor {
    /// Around the subjects, or a unit cube where there are none; with the lowest point that they really have.
    pub(super) fn stage(&self) -> Bounds {
        let bounds = Some(self.scene().bounds_around(self.document.subjects()))
            .filter(|it| !it.is_empty() && it.radius() > 0.0);
        bounds.unwrap_or(Bounds::around([
            Vec3::new(-0.5, 0.0, -0.5),
            Vec3::new(0.5, 1.0, 0.5),
        ]))
    }

    /// Where a thing of this size has its foot: beside the subjects, or for one who is among them, on the floor ahead.
    fn free_spot(&self, size: Vec3) -> Vec3 {
        let (stage, [right, _]) = (self.stage(), self.level_axes());
        let spot = match self.is_among(&stage) {
            true => self.camera.target,
            false => stage.center() + 0.53 * (stage.size() + size).dot(right.abs()) * right,
        };
        spot.with_y(stage.min.y)
    }

    pub(super) fn is_among(&self, stage: &Bounds) -> bool {
        self.camera.eye.cmpgt(stage.min).all() && self.camera.eye.cmplt(stage.max).all()
    }

    /// The radius of what the camera is looking at: all the subjects, or from among them a part.
    pub(super) fn subject_radius(&self) -> f32 {
        let stage = self.stage();
        match self.is_among(&stage) {
            true => (0.3 * self.camera.eye.distance(self.camera.target)).min(stage.radius()),
            false => stage.radius(),
        }
    }

    /// `transform` is to the scene's coordinates.
    fn add_object(
        &mut self,
        from: &Loaded,
        name: &str,
        transform: DAffine3,
        material: Option<Material>,
        shape: impl FnOnce(&crate::formats::ron::write::Described) -> crate::scene::Result<Shape>,
    ) {
        let (names, scene) = (object_names(from), self.document.history.scene().clone());
        self.restructure(from, Default::default(), |described| {
            let mut object = Object {
                shape: shape(described)?,
                name: Some(unused_name(name, |it| names.contains(it))),
                ..Object::default()
            };
            let offset = scene.offset();
            object.place(
                &(DAffine3::from_translation(offset) * transform),
                Some(DVec3::ZERO),
            );
            if let Some(material) = material {
                let name = unused_name(name, |name| {
                    scene.materials().iter().any(|it| it.name == name)
                });
                object.material = Some((&name).into());
                described
                    .file
                    .materials
                    .get_or_insert(Named(Vec::new()))
                    .0
                    .push((name.into(), material));
            }
            described.objects().push(object);
            Ok(vec![described.objects().len() - 1])
        });
    }

    pub(super) fn add_prop(&mut self, prop: Prop) {
        let Some(loaded) = self.document.loaded().cloned() else {
            return;
        };
        let ((name, shape, height), stage, [right, toward]) =
            (prop.shape(), self.stage(), self.level_axes());
        let (radius, foot) = (self.subject_radius(), stage.center().with_y(stage.min.y));
        let (scale, position, material) = match prop {
            Prop::Backdrop => (
                stage.radius(),
                foot + 2.0 * stage.radius() * toward,
                "Diffuse(color: 0.6)",
            ),
            Prop::Plane => (24.0 * stage.radius(), foot, "Diffuse(color: 0.6)"),
            Prop::ShadowFloor => (24.0 * stage.radius(), foot, "ShadowCatcher()"),
            _ => (
                radius,
                self.free_spot(Vec3::splat(radius)) + 0.5 * radius * height * Vec3::Y,
                "Plastic()",
            ),
        };
        let turn = if prop == Prop::Backdrop {
            (-right.z).atan2(right.x)
        } else {
            0.0
        };
        let transform = DAffine3::from_scale_rotation_translation(
            DVec3::splat(scale.into()),
            DQuat::from_rotation_y(turn.into()),
            position.into(),
        );
        self.add_object(
            &loaded,
            name,
            transform,
            dialect().from_str(material).ok(),
            |_| Ok(shape),
        );
        if height > 0.0 {
            self.keep_all_in_view(&stage);
        }
    }

    pub(super) fn add_model(&mut self, model: &ReadModel) {
        let Some(loaded) = self.document.loaded().map(|it| it.including(model)) else {
            return;
        };
        let ratio = self.subject_radius() / model.bounds.radius();
        let is_alike = (1.0 / OTHER_UNIT..=OTHER_UNIT).contains(&ratio) || !ratio.is_normal();
        let scale = if is_alike {
            1.0
        } else {
            10f32.powf(ratio.log10().round())
        };
        let (stage, foot) = (
            self.stage(),
            model.offset + model.bounds.center().with_y(model.bounds.min.y).as_dvec3(),
        );
        let transform =
            DAffine3::from_translation(self.free_spot(scale * model.bounds.size()).into())
                * DAffine3::from_scale(DVec3::splat(scale.into()))
                * DAffine3::from_translation(-foot);
        let name = stem(&model.path);
        let changes = [
            (!is_alike).then(|| format!("is scaled by {scale} to suit the scene")),
            model.has_lamps.then(|| "comes without its lamps".into()),
        ];
        let changes: Vec<_> = changes.into_iter().flatten().collect();
        if !changes.is_empty() {
            self.show_notice(format!("{name} {}", changes.join(", and ")));
        }
        self.add_object(&loaded, &name, transform, None, |described| {
            Ok(Shape::Model(schema::Model {
                file: described.name_of(&model.path)?,
                // They are for another exposure, and may outshine the scene's a thousandfold.
                lamps: model.has_lamps.then_some(false),
                ..Default::default()
            }))
        });
        self.keep_all_in_view(&stage);
    }

    /// `before` is the stage without what was added.
    fn keep_all_in_view(&mut self, before: &Bounds) {
        if !self.is_among(before) {
            self.camera = self.camera.framing(&self.document.bounds, self.aspect());
        }
    }
}
