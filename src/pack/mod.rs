//! A scene becomes the flat tables that kernels read. This is plain CPU code.

mod attributes;
mod bvh;
pub mod declare;
mod features;
mod filter;
mod geometry;
mod lamp_tree;
mod lamps;
mod materials;
mod plan;
pub mod records;
mod same;
pub mod sequence;
mod sky;
pub mod textures;

pub use bvh::Tree;
pub use features::Features;
pub use filter::Filter;
pub use geometry::Geometry;

use crate::scene::{Image, Mesh, Scene, color::luminance};
use glam::{Mat3A, Vec3A, Vec4};
use records::Lighting;
use same::{Same, distinct};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the object `{0}` reaches past {limit:e} units from the origin, or is not finite. Scale or move it", limit = geometry::FARTHEST)]
    TooFar(String),
    #[error("the scene has {0} solids of different glass, and the limit is {limit}", limit = materials::MOST_MEDIA)]
    TooManyMedia(usize),
    #[error("the scene's {0} take more than the limit of 16 GiB")]
    TooLong(&'static str),
}

/// Remembers the last scene's tables, so that the next redoes only what changed.
#[derive(Default)]
pub struct Packer {
    plan: plan::Plan,
    geometry: Geometry,
    meshes: Option<Vec<Same<Mesh>>>,
    places: attributes::Places,
    images: Option<Vec<textures::Stored>>,
    lamp_sources: Option<lamps::Sources>,
    lamp_starts: Vec<u32>,
    sky_map: Option<Option<Same<Image>>>,
    sky_luminance: f32,
    distant_light: f32,
    lighting: Lighting,
}

/// The quick first step of packing, which tells what program to compile during the slow second one.
pub struct Survey<'a> {
    scene: &'a Scene,
    plan: plan::Plan,
    materials: materials::Materials,
    pub features: Features,
}

/// A table that is `None` is as it was.
pub struct Tables<'a> {
    pub geometry: &'a Geometry,
    /// False where only the top level changed.
    pub trees_changed: bool,
    pub attributes: Option<Vec<u32>>,
    pub instances: Vec<records::Instance>,
    pub materials: Vec<records::Material>,
    pub textures: textures::Textures,
    pub images_changed: bool,
    pub lamps: Option<lamps::Lamps>,
    pub sky: Option<sky::Sky>,
    pub lighting: Lighting,
}

impl Tables<'_> {
    /// The bytes of each table that is new.
    pub fn sizes(&self) -> Vec<u64> {
        let [nodes, primitives] = self
            .geometry
            .lengths()
            .map(|n| n * usize::from(self.trees_changed));
        let mut sizes = vec![
            nodes * size_of::<records::Node>(),
            primitives * size_of::<records::Primitive>(),
            size_of_val(self.attributes.as_deref().unwrap_or_default()),
            size_of_val(&*self.instances),
            size_of_val(&*self.materials),
            size_of_val(&*self.textures.records),
            size_of::<u32>() * self.textures.words * usize::from(self.images_changed),
        ];
        if let Some(it) = &self.lamps {
            sizes.extend([
                size_of_val(&*it.records),
                size_of_val(&*it.nodes),
                size_of_val(&*it.of_primitive),
            ]);
        }
        if let Some(sky) = &self.sky {
            sizes.extend([size_of_val(&*sky.texels), size_of_val(&*sky.cdf)]);
        }
        sizes.into_iter().map(|size| size as u64).collect()
    }
}

impl Packer {
    pub fn survey<'a>(&self, scene: &'a Scene) -> Result<Survey<'a>, Error> {
        let plan = self.plan.next(&scene.instances);
        let materials = materials::pack(&scene.materials)?;
        fits(materials.textures.words, "textures")?;
        let features = Features::of(
            scene,
            plan.has_portals(),
            !materials.textures.records.is_empty(),
        );
        Ok(Survey {
            scene,
            plan,
            materials,
            features,
        })
    }

    /// After an error, or if the tables are not used, the packer must be replaced.
    pub fn pack(&mut self, survey: Survey) -> Result<Tables<'_>, Error> {
        let Survey {
            scene,
            plan,
            materials,
            ..
        } = survey;
        let meshes = scene.instances.iter().filter_map(|i| i.shape.mesh());
        let meshes = distinct(
            meshes
                .filter(|mesh| attributes::has_any(mesh))
                .map(Same::to),
        );
        let map = scene.environment.map.as_ref();
        let new_meshes = renewed(&mut self.meshes, meshes);
        let new_lamps = renewed(&mut self.lamp_sources, lamps::Sources::of(scene));
        let new_sky = renewed(&mut self.sky_map, map.map(Same::to));
        let shading = || {
            let sky = new_sky.map(|_| map.map(|map| sky::pack(map)).unwrap_or_default());
            (
                new_meshes.map(|meshes| attributes::pack(meshes)),
                new_lamps.map(|_| lamps::pack(scene)),
                sky,
            )
        };
        let (trees_changed, (attributes, mut lamps, sky)) =
            rayon::join(|| self.geometry.update(&plan, &scene.instances), shading);
        self.plan = plan;

        let attributes = attributes.map(|(words, places)| {
            self.places = places;
            words
        });
        fits(attributes.as_ref().map_or(0, Vec::len), "vertices")?;
        if let Some(lamps) = &mut lamps {
            self.lamp_starts = std::mem::take(&mut lamps.starts);
            self.distant_light = lamps.distant_light;
            self.lighting.distant_lamps = lamps.distant;
            self.lighting.lamps = lamps.records.len() as u32 - lamps.distant;
        }
        self.sky_luminance = sky.as_ref().map_or(self.sky_luminance, |sky| sky.luminance);
        self.light_from_afar(scene);
        let instances = scene.instances.iter().zip(&self.lamp_starts);
        let instances = instances.map(|(i, &lamps)| {
            attributes::instance(i, &self.places, materials.indices[i.material], lamps)
        });
        Ok(Tables {
            geometry: &self.geometry,
            trees_changed: trees_changed?,
            attributes,
            instances: instances.collect(),
            images_changed: renewed(&mut self.images, materials.textures.images.clone()).is_some(),
            materials: materials.records,
            textures: materials.textures,
            lamps,
            sky,
            lighting: self.lighting,
        })
    }

    fn light_from_afar(&mut self, scene: &Scene) {
        let environment = &scene.environment;
        let sky = std::f32::consts::PI * self.sky_luminance * luminance(environment.color);
        let far_light = sky + self.distant_light;
        self.lighting = Lighting {
            sky_color: environment.color.extend(0.0),
            sky_size: environment
                .map
                .as_ref()
                .map_or([0; 2], |map| [map.width, map.height]),
            sky_turn: (environment.rotation / 360.0).rem_euclid(1.0),
            sky_share: match (sky > 0.0, self.distant_light > 0.0) {
                (true, true) => (sky / far_light).clamp(0.1, 0.9),
                (only_sky, _) => only_sky.into(),
            },
            far_light,
            ..self.lighting
        };
    }
}

/// Stores a value, and gives it if it differs from the last.
fn renewed<T: PartialEq>(last: &mut Option<T>, now: T) -> Option<&T> {
    (last.as_ref() != Some(&now)).then(|| &*last.insert(now))
}

/// Kernels count a table's words in 32 bits.
fn fits(words: usize, what: &'static str) -> Result<(), Error> {
    (words < records::NONE as usize)
        .then_some(())
        .ok_or(Error::TooLong(what))
}

/// The sum of the bits whose conditions hold.
pub fn flags(bits: &[(bool, u32)]) -> u32 {
    bits.iter()
        .filter(|(holds, _)| *holds)
        .map(|(_, bit)| bit)
        .sum()
}

fn rows(matrix: Mat3A, translation: Vec3A) -> [Vec4; 3] {
    [0, 1, 2].map(|i| matrix.row(i).extend(translation[i]))
}
