//! A scene becomes the flat tables that kernels read. This is plain CPU code.

mod area_lights;
mod attributes;
mod background;
mod bvh;
mod by_address;
pub mod declare;
mod environment;
mod features;
mod filter;
mod geometry;
mod grids;
mod layout;
mod light_tree;
mod lights;
mod materials;
mod media;
mod precedence;
mod primitives;
pub mod records;
pub mod sequence;
pub mod targets;
pub mod textures;
pub mod wavelengths;

pub use area_lights::with_surfaces;
pub use bvh::Bvh;
pub use geometry::Geometry;
pub use materials::declarations as material_declarations;
pub use media::Solids;

use crate::geometry::Tangents;
use crate::scene::grid::Voxels;
use crate::scene::{self, Features, Image, Scene, SharedMesh, color::luminance};
use by_address::{ByAddress, distinct};
use glam::{Mat3A, Vec3A, Vec4};
use layout::Allowance;
use records::LightParams;
use std::borrow::Cow;
use std::collections::HashMap;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Scene(#[from] scene::Error),
    #[error("the object `{0}` reaches past {limit:e} units from the origin, or is not finite. Scale or move it", limit = geometry::FARTHEST)]
    TooFar(String),
    #[error("the scene has {0} different solids and volumes, and the limit is {limit}", limit = materials::MOST_MEDIA)]
    TooManyMedia(usize),
    #[error("the scene's {0} take more than the limit of 16 GiB")]
    TooLong(&'static str),
    #[error("cannot start the threads that build the BVH: {0}")]
    Threads(#[from] rayon::ThreadPoolBuildError),
}

/// The first picture waits for good trees of up to this many primitives.
pub const MOST_AWAITED: usize = 1_000_000;
/// An edit in the window waits for fewer, which take a few milliseconds.
const MOST_AWAITED_IN_AN_EDIT: usize = 1000;

/// Remembers the last scene's tables, so that the next redoes only what changed.
#[derive(Default)]
pub struct Packer {
    tangents: Tangents,
    background: background::BackgroundPacker,
    layout: layout::InstanceLayout,
    geometry: Geometry,
    meshes: Option<Vec<SharedMesh>>,
    places: attributes::Places,
    images: Option<Vec<textures::Stored>>,
    voxels: Option<Vec<ByAddress<Voxels>>>,
    grid_roots: Vec<u32>,
    light_inputs: Option<lights::LightInputs>,
    light_starts: Vec<u32>,
    environment_map: Option<Option<ByAddress<Image>>>,
    environment_luminance: f32,
    distant_light: f32,
    light_params: LightParams,
}

/// The quick first step of packing, which tells what program to compile during the slow second one.
pub struct Analysis<'a> {
    scene: Cow<'a, Scene>,
    layout: layout::InstanceLayout,
    materials: materials::Materials,
    background: u32,
    most_awaited: usize,
    /// Whether the attributes of meshes that have gone may stay, for as long as the world's tree does.
    keeps_spare_meshes: bool,
    pub features: Features,
}

/// A table that is `None` is as it was.
pub struct Tables<'a> {
    pub geometry: &'a Geometry,
    /// False where only the top level changed.
    pub trees_changed: bool,
    pub attributes: Option<Vec<u32>>,
    pub instances: Vec<records::Instance>,
    pub motions: Vec<Vec4>,
    pub materials: Vec<u32>,
    pub grids: Vec<records::Grid>,
    pub voxels: Option<Vec<u32>>,
    pub textures: textures::Textures,
    pub images_changed: bool,
    pub lights: Option<lights::Lights>,
    pub environment: Option<environment::EnvironmentMap>,
    pub light_params: LightParams,
    pub solids: Solids,
}

impl Tables<'_> {
    /// The bytes of each table that is new, but for the BVH and the texels.
    pub fn sizes(&self) -> Vec<u64> {
        let mut sizes = vec![
            size_of_val(self.attributes.as_deref().unwrap_or_default()),
            size_of_val(&*self.instances),
            size_of_val(&*self.motions),
            size_of_val(&*self.materials),
            size_of_val(&*self.grids),
            size_of_val(self.voxels.as_deref().unwrap_or_default()),
            size_of_val(&*self.textures.records),
        ];
        if let Some(it) = &self.lights {
            sizes.extend([
                size_of_val(&*it.records),
                size_of_val(&*it.nodes),
                size_of_val(&*it.of_primitive),
                size_of_val(&*it.profiles),
            ]);
        }
        if let Some(environment) = &self.environment {
            sizes.extend([
                size_of_val(&*environment.texels),
                size_of_val(&*environment.cdf),
            ]);
        }
        sizes.into_iter().map(|size| size as u64).collect()
    }
}

impl Packer {
    /// More primitives than `most_awaited` get quick trees at first.
    pub fn analyse<'a>(
        &mut self,
        scene: &'a Scene,
        most_awaited: usize,
    ) -> Result<Analysis<'a>, Error> {
        self.analyse_with(scene, most_awaited, Allowance::Nothing)
    }

    /// The same for someone who waits at a window, and whose program may have no instance nodes.
    pub fn analyse_edit<'a>(
        &mut self,
        scene: &'a Scene,
        most_awaited: usize,
        has_instance_nodes: bool,
    ) -> Result<Analysis<'a>, Error> {
        let allowance = match has_instance_nodes {
            true => Allowance::Additions,
            false => Allowance::Removals,
        };
        Ok(Analysis {
            most_awaited: most_awaited.min(MOST_AWAITED_IN_AN_EDIT),
            keeps_spare_meshes: true,
            ..self.analyse_with(scene, most_awaited, allowance)?
        })
    }

    fn analyse_with<'a>(
        &mut self,
        scene: &'a Scene,
        most_awaited: usize,
        allowance: Allowance,
    ) -> Result<Analysis<'a>, Error> {
        let scene = area_lights::with_surfaces(self.tangents.supply(scene)?)?;
        let layout = self.layout.next(&scene, allowance);
        let mut materials = materials::pack(&scene)?;
        let background = self.background.add(&scene, &mut materials.textures);
        fits(materials.textures.words, "textures")?;
        let mut features = features::of(
            &scene,
            layout.has_instance_nodes(),
            !materials.textures.images.is_empty(),
        );
        features.set(Features::BACKGROUND, background != records::NONE);
        features.set(Features::STABLE_TIES, layout.primitives() > most_awaited);
        Ok(Analysis {
            scene,
            layout,
            materials,
            background,
            most_awaited,
            keeps_spare_meshes: false,
            features,
        })
    }

    /// After an error, or if the tables are not used, the packer must be replaced.
    pub fn pack(&mut self, analysis: Analysis) -> Result<Tables<'_>, Error> {
        let Analysis {
            scene,
            layout,
            materials,
            background,
            most_awaited,
            keeps_spare_meshes,
            ..
        } = analysis;
        let scene = &*scene;
        let meshes = scene.instances().iter().filter_map(|i| scene.mesh_of(i));
        let meshes = distinct(meshes.filter(|mesh| attributes::has_any(mesh)).cloned());
        let map = scene.environment().map.as_ref();
        let has_all = meshes.iter().all(|it| self.places.contains_key(it));
        let new_meshes = match keeps_spare_meshes && layout.keeps_world && has_all {
            true => None,
            false => renewed(&mut self.meshes, meshes),
        };
        let new_lights = renewed(&mut self.light_inputs, lights::LightInputs::of(scene));
        let new_environment = renewed(&mut self.environment_map, map.map(ByAddress::to));
        let shading = || {
            let environment =
                new_environment.map(|_| map.map(|map| environment::pack(map)).unwrap_or_default());
            (
                new_meshes.map(|meshes| attributes::pack(meshes)),
                new_lights.map(|_| lights::pack(scene)),
                environment,
            )
        };
        let (trees_changed, (attributes, mut lights, environment)) = rayon::join(
            || self.geometry.update(&layout, scene, most_awaited),
            shading,
        );
        self.layout = layout;

        let attributes = attributes.map(|(words, places)| {
            self.places = places;
            words
        });
        fits(attributes.as_ref().map_or(0, Vec::len), "vertices")?;
        if let Some(lights) = &mut lights {
            self.light_starts = std::mem::take(&mut lights.starts);
            self.distant_light = lights.distant_light;
            self.light_params.distant_lights = lights.distant;
            self.light_params.lights = lights.records.len() as u32 - lights.distant;
        }
        self.environment_luminance = environment
            .as_ref()
            .map_or(self.environment_luminance, |environment| {
                environment.luminance
            });
        self.light_params.background = background;
        self.light_from_afar(scene);
        let (grids, voxels) = self.pack_grids(scene, &materials.with_grids)?;
        let mut motions = Vec::new();
        let links = self.light_starts.iter().zip(&materials.of_instance);
        let instances = scene.instances().iter().zip(links);
        let instances = instances.map(|(i, (&lights, &[material, _]))| {
            let places = scene.mesh_of(i).and_then(|mesh| self.places.get(mesh));
            records::Instance {
                precedence: precedence::of(scene, i),
                motion: attributes::add_motion(i, &mut motions),
                ..attributes::instance(i, places, material, lights)
            }
        });
        Ok(Tables {
            geometry: &self.geometry,
            trees_changed: trees_changed?,
            attributes,
            instances: instances.collect(),
            motions,
            grids,
            voxels,
            solids: Solids::of(scene, &materials),
            images_changed: renewed(&mut self.images, materials.textures.images.clone()).is_some(),
            materials: materials.words,
            textures: materials.textures,
            lights,
            environment,
            light_params: self.light_params,
        })
    }

    /// Three records for each of these instances, and the voxels if they are not the last ones.
    fn pack_grids(
        &mut self,
        scene: &Scene,
        instances: &[usize],
    ) -> Result<(Vec<records::Grid>, Option<Vec<u32>>), Error> {
        let instances = instances.iter().map(|it| &scene.instances()[*it]);
        let placed =
            instances.flat_map(|it| scene[it.material].grids.each().map(|grid| (grid, it)));
        let all = placed.clone().flat_map(|it| it.0);
        let all = distinct(all.map(|it| ByAddress::to(&it.voxels)));
        let words = renewed(&mut self.voxels, all.clone()).map(|all| {
            let words;
            (words, self.grid_roots) = grids::pack(all);
            words
        });
        fits(words.as_ref().map_or(0, Vec::len), "grids")?;
        let roots: HashMap<_, _> = all.into_iter().zip(&self.grid_roots).collect();
        let records = placed.map(|(grid, instance)| match grid {
            Some(it) => grids::record(it, &instance.transform, *roots[&ByAddress::to(&it.voxels)]),
            None => records::Grid::default(),
        });
        Ok((records.collect(), words))
    }

    pub fn begin_good_trees(&mut self) -> Result<(), Error> {
        self.geometry.begin_good_trees()
    }

    /// Once the good trees are built, offers them, and keeps them if `take` says that it has.
    pub fn offer_good_trees<E>(
        &mut self,
        wait: bool,
        take: impl FnOnce(&Geometry) -> Result<bool, E>,
    ) -> Result<(), E> {
        if let Some(good) = self.geometry.with_good_trees(&self.layout, wait)
            && take(&good)?
        {
            self.geometry = good;
        }
        Ok(())
    }

    fn light_from_afar(&mut self, scene: &Scene) {
        let environment = scene.environment();
        let from_map =
            std::f32::consts::PI * self.environment_luminance * luminance(environment.color);
        let infinite_irradiance = from_map + self.distant_light;
        self.light_params = LightParams {
            environment_color: environment.color.extend(0.0),
            environment_size: environment
                .map
                .as_ref()
                .map_or([0; 2], |map| [map.width, map.height]),
            environment_tilt: [0, 1, 2].map(|axis| {
                let turn = glam::Quat::from_rotation_y(environment.rotation.to_radians());
                let axis = glam::Vec3::AXES[axis];
                match environment.tilt == glam::Quat::IDENTITY {
                    true => axis.extend(0.0),
                    false => (environment.orientation() * turn.inverse() * axis).extend(0.0),
                }
            }),
            environment_rotation: (environment.rotation / 360.0).rem_euclid(1.0),
            environment_pmf: match (from_map > 0.0, self.distant_light > 0.0) {
                (true, true) => (from_map / infinite_irradiance).clamp(0.1, 0.9),
                (only_environment, _) => only_environment.into(),
            },
            infinite_irradiance,
            ..self.light_params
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
