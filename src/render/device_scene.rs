//! A scene's tables in a device's memory.

use super::Result;
use super::banks::{self, Banks};
use super::guide::GuideTables;
use super::photons::PhotonTables;
use super::reservoirs::{ReservoirTables, Reservoirs};
use crate::device::{
    Arg, Buffer, Device, Info, Program, Value, kernel_arguments, parameter_macros,
};
use crate::pack::records::*;
use crate::pack::{self, Geometry, Tables};
use crate::scene::Features;
use bytemuck::Pod;
use glam::Vec4;
use std::sync::Arc;

kernel_arguments! {
    /// Clones share their memory.
    #[derive(Clone)]
    struct PlainTables as "PLAIN" {
        attributes: Arc<Buffer<u32>> = "global const uint *restrict",
        instances: Arc<Buffer<Instance>> = "global const Instance *restrict",
        materials: Arc<Buffer<u32>> = "global const Material *restrict",
        textures: Arc<Buffer<Texture>> = "global const Texture *restrict",
        lights: Arc<Buffer<Light>> = "global const Light *restrict",
        light_nodes: Arc<Buffer<LightNode>> = "global const LightNode *restrict",
        light_of_primitive: Arc<Buffer<u32>> = "global const uint *restrict",
        environment_texels: Arc<Buffer<Vec4>> = "global const float4 *restrict",
        environment_cdf: Arc<Buffer<CdfEntry>> = "global const CdfEntry *restrict",
        profiles: Arc<Buffer<f32>> = "global const float *restrict",
        motions: Arc<Buffer<Vec4>> = "global const float4 *restrict",
        grids: Arc<Buffer<Grid>> = "global const Grid *restrict",
        voxels: Arc<Buffer<u32>> = "global const uint *restrict",
        albedos: Arc<Buffer<[f32; 2]>> = "global const float2 *restrict",
        sequence: Arc<Buffer<[u16; 8]>> = "global const uint4 *restrict",
        light_params: Value<LightParams> = "LightParams",
        medium_bits: Value<u32> = "uint",
        /// The medium that fills all space, or 0.
        fog: Value<u32> = "uint",
    }
}

/// `SCENE_PARAMETERS`, `SCENE_FIELDS` and `SCENE_VALUES`, in the order of [`DeviceScene::arguments`].
pub fn macros() -> String {
    let [several, one] = [true, false].map(|banked| {
        let tables = [
            ("nodes", "Node"),
            ("primitives", "Primitive"),
            ("texels", "uint"),
        ];
        let all = tables
            .map(|(table, entry)| banks::parameters(table, entry, banked))
            .concat();
        let all: Vec<_> = all.iter().map(|(kind, name)| (&**kind, &**name)).collect();
        parameter_macros("BANKED", &all)
    });
    let parts = ["BANKED", "PLAIN", "GUIDE", "PHOTON", "RESERVOIR"];
    let joined = |(list, between)| {
        format!(
            "#define SCENE_{list} {}\n",
            parts.map(|it| format!("{it}_{list}")).join(between)
        )
    };
    [
        PlainTables::macros(),
        GuideTables::macros(),
        PhotonTables::macros(),
        ReservoirTables::macros(),
        format!("#if BANKS\n{several}#else\n{one}#endif\n"),
        [("PARAMETERS", ", "), ("FIELDS", " "), ("VALUES", ", ")]
            .map(joined)
            .concat(),
    ]
    .concat()
}

/// The bytes of each allocation of the nodes, and of the primitives.
fn tree_sizes(info: &Info, geometry: &Geometry) -> [Vec<u64>; 2] {
    let [nodes, primitives] = geometry.lengths();
    [
        Banks::<Node>::sizes(info, nodes),
        Banks::<Primitive>::sizes(info, primitives),
    ]
}

/// The same, and those of the texels.
fn bank_sizes(info: &Info, tables: &Tables) -> [Vec<u64>; 3] {
    let [nodes, primitives] = tree_sizes(info, tables.geometry);
    let texels = Banks::<[u8; 4]>::sizes(info, tables.textures.words);
    [nodes, primitives, texels]
}

pub fn needs_banks(info: &Info, tables: &Tables) -> bool {
    bank_sizes(info, tables).iter().any(|banks| banks.len() > 1)
}

/// The bytes of each allocation that an update makes.
pub fn allocations(info: &Info, tables: &Tables) -> Vec<u64> {
    let is_new = [
        tables.trees_changed,
        tables.trees_changed,
        tables.images_changed,
    ];
    let banks = bank_sizes(info, tables).into_iter().zip(is_new);
    let new = banks
        .filter(|(_, is_new)| *is_new)
        .flat_map(|(sizes, _)| sizes);
    new.chain(tables.sizes()).collect()
}

#[derive(Clone)]
pub struct DeviceScene {
    nodes: Banks<Node>,
    primitives: Banks<Primitive>,
    texels: Banks<[u8; 4]>,
    plain: PlainTables,
    /// What earlier launches have found out, for the next.
    pub guide: GuideTables,
    pub photons: PhotonTables,
    pub reservoirs: Reservoirs,
    /// The first of each run of albedo slices that has been filled.
    tabulated: Vec<u32>,
}

impl DeviceScene {
    /// With no scene yet.
    pub fn new(device: &Device) -> Result<Self> {
        let plain = PlainTables {
            attributes: upload(device, &[])?,
            instances: upload(device, &[])?,
            materials: upload(device, &[])?,
            textures: upload(device, &[])?,
            lights: upload(device, &[])?,
            light_nodes: upload(device, &[])?,
            light_of_primitive: upload(device, &[])?,
            environment_texels: upload(device, &[])?,
            environment_cdf: upload(device, &[])?,
            profiles: upload(device, &[])?,
            motions: upload(device, &[])?,
            grids: upload(device, &[])?,
            voxels: upload(device, &[])?,
            albedos: Arc::new(device.zeroed((ALBEDO_SLICES * ALBEDO_SIDE * ALBEDO_SIDE) as usize)?),
            sequence: upload(device, &pack::sequence::table())?,
            light_params: Value(LightParams::default()),
            medium_bits: Value(1),
            fog: Value(0),
        };
        Ok(Self {
            nodes: Banks::zeroed(device, 0)?,
            primitives: Banks::zeroed(device, 0)?,
            texels: Banks::zeroed(device, 0)?,
            plain,
            guide: GuideTables::none(device)?,
            photons: PhotonTables::new(device, 0)?,
            reservoirs: Reservoirs::none(device)?,
            tabulated: Vec::new(),
        })
    }

    pub fn device(&self) -> &Device {
        self.plain.albedos.device()
    }

    /// Takes in what changed. After an error it is as it was.
    pub fn update(&mut self, tables: &Tables) -> Result<()> {
        let (device, mut next) = (self.device(), self.clone());
        if tables.trees_changed {
            next.upload_trees(device, tables.geometry)?;
        }
        if let Some(attributes) = &tables.attributes {
            next.plain.attributes = upload(device, attributes)?;
        }
        next.plain.instances = upload(device, &tables.instances)?;
        next.plain.motions = upload(device, &tables.motions)?;
        next.plain.grids = upload(device, &tables.grids)?;
        if let Some(voxels) = &tables.voxels {
            next.plain.voxels = upload(device, voxels)?;
        }
        next.plain.materials = upload(device, &tables.materials)?;
        next.plain.textures = upload(device, &tables.textures.records)?;
        if tables.images_changed {
            next.texels = Banks::zeroed(device, tables.textures.words)?;
            for (start, words) in tables.textures.contents() {
                next.texels.write(start, &words)?;
            }
        }
        if let Some(lights) = &tables.lights {
            next.plain.lights = upload(device, &lights.records)?;
            next.plain.profiles = upload(device, &lights.profiles)?;
            next.plain.light_nodes = upload(device, &lights.nodes)?;
            next.plain.light_of_primitive = upload(device, &lights.of_primitive)?;
        }
        if let Some(environment) = &tables.environment {
            next.plain.environment_texels = upload(device, &environment.texels)?;
            next.plain.environment_cdf = upload(device, &environment.cdf)?;
        }
        next.plain.light_params = Value(tables.light_params);
        next.nodes.write(0, &tables.geometry.top)?;
        next.plain.medium_bits = Value(tables.solids.medium_bits);
        next.plain.fog = Value(tables.solids.fog);
        next.reservoirs = Reservoirs::none(device)?;
        *self = next;
        Ok(())
    }

    /// Takes other trees of the same scene, and says so, unless there is no room for them.
    pub fn replace_trees(&mut self, geometry: &Geometry) -> Result<bool> {
        let device = &self.device().clone();
        let (info, sizes) = (device.info(), tree_sizes(device.info(), geometry).concat());
        let total = device.memory_in_use() - self.geometry_bytes() + sizes.iter().sum::<u64>();
        let fits = total < info.memory && sizes.iter().all(|size| *size <= info.max_alloc);
        if fits {
            // The old ones go first, so that both need not fit.
            device.finish()?;
            (self.nodes, self.primitives) = (Banks::zeroed(device, 0)?, Banks::zeroed(device, 0)?);
            self.upload_trees(device, geometry)?;
            self.nodes.write(0, &geometry.top)?;
        }
        Ok(fits)
    }

    pub fn has_banks(&self) -> bool {
        self.nodes.is_split() || self.primitives.is_split() || self.texels.is_split()
    }

    /// Enqueues filling the albedo tables that these features read, unless that is done.
    pub fn tabulate(&mut self, program: &Program, features: &Features) -> Result<()> {
        let runs = [
            (
                features.contains(Features::SPECULAR),
                ALBEDO_GLOSS..ALBEDO_SHEEN,
            ),
            (
                features.contains(Features::COATS),
                ALBEDO_SHEEN..ALBEDO_GLASS,
            ),
            (
                features.contains(Features::GLASS | Features::PRINCIPLED),
                ALBEDO_GLASS..ALBEDO_GGX_LAYER,
            ),
            (
                features.contains(Features::COATED_DIFFUSE),
                ALBEDO_GGX_LAYER..ALBEDO_BECKMANN_LAYER,
            ),
            (
                features.contains(Features::COATED_DIFFUSE | Features::BECKMANN),
                ALBEDO_BECKMANN_LAYER..ALBEDO_EXACT_GLOSS,
            ),
            (
                features.contains(Features::CYCLES_LOBES),
                ALBEDO_EXACT_GLOSS..ALBEDO_SLICES,
            ),
        ];
        for (wanted, slices) in runs {
            if wanted && !self.tabulated.contains(&slices.start) {
                let entries = slices.len() * (ALBEDO_SIDE * ALBEDO_SIDE) as usize;
                // One size of group, because PoCL compiles a kernel again for each.
                let mut kernel = program.kernel("tabulate_albedos")?;
                let group = 1 << kernel.max_group_size().min(64).ilog2();
                kernel.launch(
                    &[&*self.plain.albedos, &Value(slices.start)],
                    &[entries],
                    Some(&[group]),
                )?;
                self.tabulated.push(slices.start);
            }
        }
        Ok(())
    }

    pub fn geometry_bytes(&self) -> u64 {
        self.nodes.bytes() + self.primitives.bytes()
    }

    /// For a program with these features.
    pub fn arguments(&self, features: Features) -> Vec<&dyn Arg> {
        let banked = features.contains(Features::BANKS);
        [
            self.nodes.arguments(banked),
            self.primitives.arguments(banked),
            self.texels.arguments(banked),
            self.plain.arguments(),
            self.guide.arguments(),
            self.photons.arguments(),
            self.reservoirs.tables.arguments(),
        ]
        .concat()
    }

    fn upload_trees(&mut self, device: &Device, geometry: &Geometry) -> Result<()> {
        /// The nodes of trees of fewer primitives are gathered into one write.
        const BATCH: usize = 1 << 16;
        let [nodes, primitives] = geometry.lengths();
        self.nodes = Banks::zeroed(device, nodes)?;
        self.primitives = Banks::zeroed(device, primitives)?;
        let trees: Vec<_> = geometry.trees().collect();
        let small = |tree: &pack::Bvh| tree.primitives.len() < BATCH;
        for run in trees.chunk_by(|a, b| small(a.0) && small(b.0)) {
            let first_node = run[0].1[0] as usize;
            let nodes = run
                .iter()
                .flat_map(|(tree, start)| tree.nodes.iter().map(|node| node.moved(*start)));
            self.nodes.write(first_node, &nodes.collect::<Vec<_>>())?;
        }
        Ok(geometry.write_primitives(|start, run| self.primitives.write(start, run))?)
    }
}

fn upload<T: Pod>(device: &Device, table: &[T]) -> Result<Arc<Buffer<T>>> {
    Ok(Arc::new(device.upload(table)?))
}
