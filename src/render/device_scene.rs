//! A scene's tables in a device's memory.

use super::Result;
use crate::device::{Buffer, Device, Program, Value, kernel_arguments};
use crate::pack::records::*;
use crate::pack::{self, Geometry, Tables};
use crate::scene::Features;
use bytemuck::Pod;
use glam::Vec4;
use std::sync::Arc;

kernel_arguments! {
    /// Clones share their memory.
    #[derive(Clone)]
    struct SceneArguments as "SCENE" {
        nodes: Arc<Buffer<Node>> = "global const Node *restrict",
        primitives: Arc<Buffer<Primitive>> = "global const Primitive *restrict",
        attributes: Arc<Buffer<u32>> = "global const uint *restrict",
        instances: Arc<Buffer<Instance>> = "global const Instance *restrict",
        materials: Arc<Buffer<u32>> = "global const Material *restrict",
        textures: Arc<Buffer<Texture>> = "global const Texture *restrict",
        texels: Arc<Buffer<[u8; 4]>> = "global const uint *restrict",
        lights: Arc<Buffer<Light>> = "global const Light *restrict",
        light_nodes: Arc<Buffer<LightNode>> = "global const LightNode *restrict",
        light_of_primitive: Arc<Buffer<u32>> = "global const uint *restrict",
        environment_texels: Arc<Buffer<Vec4>> = "global const float4 *restrict",
        environment_cdf: Arc<Buffer<CdfEntry>> = "global const CdfEntry *restrict",
        albedos: Arc<Buffer<[f32; 2]>> = "global const float2 *restrict",
        sequence: Arc<Buffer<[u16; 8]>> = "global const uint4 *restrict",
        light_params: Value<LightParams> = "LightParams",
    }
}

pub struct DeviceScene {
    pub tables: SceneArguments,
    /// The first of each run of albedo slices that has been filled.
    tabulated: Vec<u32>,
}

impl DeviceScene {
    /// With no scene yet.
    pub fn new(device: &Device) -> Result<Self> {
        let tables = SceneArguments {
            nodes: upload(device, &[])?,
            primitives: upload(device, &[])?,
            attributes: upload(device, &[])?,
            instances: upload(device, &[])?,
            materials: upload(device, &[])?,
            textures: upload(device, &[])?,
            texels: upload(device, &[])?,
            lights: upload(device, &[])?,
            light_nodes: upload(device, &[])?,
            light_of_primitive: upload(device, &[])?,
            environment_texels: upload(device, &[])?,
            environment_cdf: upload(device, &[])?,
            albedos: Arc::new(device.zeroed((ALBEDO_SLICES * ALBEDO_SIDE * ALBEDO_SIDE) as usize)?),
            sequence: upload(device, &pack::sequence::table())?,
            light_params: Value(LightParams::default()),
        };
        Ok(Self {
            tables,
            tabulated: Vec::new(),
        })
    }

    /// Takes in what changed. After an error it is as it was.
    pub fn update(&mut self, tables: &Tables) -> Result<()> {
        let (device, mut next) = (self.tables.nodes.device(), self.tables.clone());
        if tables.trees_changed {
            next.upload_trees(device, tables.geometry)?;
        }
        if let Some(attributes) = &tables.attributes {
            next.attributes = upload(device, attributes)?;
        }
        next.instances = upload(device, &tables.instances)?;
        next.materials = upload(device, &tables.materials)?;
        next.textures = upload(device, &tables.textures.records)?;
        if tables.images_changed {
            next.texels = Arc::new(device.zeroed(tables.textures.words)?);
            let mut start = 0;
            for words in tables.textures.images.iter().map(pack::textures::words) {
                next.texels.write(start, &words)?;
                start += words.len();
            }
        }
        if let Some(lights) = &tables.lights {
            next.lights = upload(device, &lights.records)?;
            next.light_nodes = upload(device, &lights.nodes)?;
            next.light_of_primitive = upload(device, &lights.of_primitive)?;
        }
        if let Some(environment) = &tables.environment {
            next.environment_texels = upload(device, &environment.texels)?;
            next.environment_cdf = upload(device, &environment.cdf)?;
        }
        next.light_params = Value(tables.light_params);
        next.nodes.write(0, &tables.geometry.top)?;
        self.tables = next;
        Ok(())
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
                features.contains(Features::GLASS),
                ALBEDO_GLASS..ALBEDO_SLICES,
            ),
        ];
        for (wanted, slices) in runs {
            if wanted && !self.tabulated.contains(&slices.start) {
                let entries = slices.len() * (ALBEDO_SIDE * ALBEDO_SIDE) as usize;
                // One size of group, because PoCL compiles a kernel again for each.
                let mut kernel = program.kernel("tabulate_albedos")?;
                let group = 1 << kernel.max_group_size().min(64).ilog2();
                kernel.launch(
                    &[&*self.tables.albedos, &Value(slices.start)],
                    &[entries],
                    Some(&[group]),
                )?;
                self.tabulated.push(slices.start);
            }
        }
        Ok(())
    }

    pub fn geometry_bytes(&self) -> u64 {
        (self.tables.nodes.len() * size_of::<Node>()
            + self.tables.primitives.len() * size_of::<Primitive>()) as u64
    }
}

impl SceneArguments {
    fn upload_trees(&mut self, device: &Device, geometry: &Geometry) -> Result<()> {
        /// Small trees are gathered into writes of about this many primitives.
        const BATCH: usize = 1 << 16;
        let [nodes, primitives] = geometry.lengths();
        self.nodes = Arc::new(device.zeroed(nodes)?);
        self.primitives = Arc::new(device.zeroed(primitives)?);
        let trees: Vec<_> = geometry.trees().collect();
        let small = |tree: &pack::Bvh| tree.primitives.len() < BATCH;
        for run in trees.chunk_by(|a, b| small(a.0) && small(b.0)) {
            let [first_node, first_primitive] = run[0].1.map(|first| first as usize);
            let nodes = run
                .iter()
                .flat_map(|(tree, start)| tree.nodes.iter().map(|node| node.moved(*start)));
            self.nodes.write(first_node, &nodes.collect::<Vec<_>>())?;
            let primitives: Vec<&[Primitive]> =
                run.iter().map(|(tree, _)| &tree.primitives[..]).collect();
            match primitives[..] {
                [only] => self.primitives.write(first_primitive, only)?,
                _ => self
                    .primitives
                    .write(first_primitive, &primitives.concat())?,
            }
        }
        Ok(())
    }
}

fn upload<T: Pod>(device: &Device, table: &[T]) -> Result<Arc<Buffer<T>>> {
    Ok(Arc::new(device.upload(table)?))
}
