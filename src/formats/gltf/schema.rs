//! The parts of glTF's JSON that are read. Materials stay untyped, for `material` to walk.

use crate::scene::error::{Result, fault};
use serde::Deserialize;
use std::collections::BTreeMap;

/// Declares structs whose fields are in camel case and may all be absent.
macro_rules! objects {
    ($($name:ident { $($(#[$meta:meta])* $field:ident: $type:ty),* $(,)? })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub struct $name { $($(#[$meta])* pub $field: $type),* }
    )*};
}

/// From an attribute's name to its accessor.
pub type Attributes = BTreeMap<String, usize>;

/// Some exporters write `null` for no name.
type Name = Option<String>;

objects! {
    Root {
        asset: Asset,
        extensions_used: Vec<String>,
        extensions_required: Vec<String>,
        extensions: RootExtensions,
        scene: Option<usize>,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        meshes: Vec<Mesh>,
        skins: Vec<Skin>,
        cameras: Vec<Camera>,
        animations: Vec<Animation>,
        materials: Vec<serde_json::Value>,
        textures: Vec<Texture>,
        samplers: Vec<Sampler>,
        images: Vec<Image>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<CameraTrack>,
        buffers: Vec<Buffer>,
    }
    Asset { version: String, min_version: Option<String> }
    RootExtensions {
        #[serde(rename = "KHR_lights_punctual")] lights: Lights,
        #[serde(rename = "KHR_materials_variants")] variants: Variants,
    }
    Lights { lights: Vec<Light> }
    Light { name: Name, r#type: String, color: Option<[f32; 3]>, intensity: Option<f32>, spot: Spot }
    Spot { inner_cone_angle: f32, outer_cone_angle: Option<f32> }
    Variants { variants: Vec<Variant>, mappings: Vec<Mapping> }
    Variant { name: String }
    Mapping { material: usize, variants: Vec<usize> }

    Scene { nodes: Vec<usize> }
    Node {
        name: Name,
        children: Vec<usize>,
        matrix: Option<[f64; 16]>,
        translation: [f64; 3],
        rotation: Option<[f32; 4]>,
        scale: Option<[f32; 3]>,
        mesh: Option<usize>,
        skin: Option<usize>,
        camera: Option<usize>,
        weights: Option<Vec<f32>>,
        extensions: NodeExtensions,
    }
    NodeExtensions {
        #[serde(rename = "KHR_lights_punctual")] light: NodeLight,
        #[serde(rename = "EXT_mesh_gpu_instancing")] instancing: Instancing,
        #[serde(rename = "KHR_node_visibility")] visibility: Visibility,
    }
    NodeLight { light: Option<usize> }
    Instancing { attributes: Attributes }
    Visibility { visible: Option<bool> }
    Skin { joints: Vec<usize>, inverse_bind_matrices: Option<usize> }
    Camera { name: Name, perspective: Option<Perspective>, orthographic: Option<Orthographic> }
    Perspective { yfov: f32 }
    Orthographic { ymag: f32 }

    Mesh { name: Name, primitives: Vec<Primitive>, weights: Vec<f32> }
    Primitive {
        attributes: Attributes,
        indices: Option<usize>,
        material: Option<usize>,
        mode: Option<u32>,
        targets: Vec<Attributes>,
        extensions: PrimitiveExtensions,
    }
    PrimitiveExtensions {
        #[serde(rename = "KHR_draco_mesh_compression")] draco: Option<Draco>,
        #[serde(rename = "KHR_materials_variants")] variants: Variants,
    }
    Draco { buffer_view: usize, attributes: BTreeMap<String, u32> }

    Animation { name: Name, channels: Vec<Channel>, samplers: Vec<Curve> }
    Channel { sampler: usize, target: Target }
    Target { node: Option<usize>, path: String }
    Curve { input: usize, output: usize, interpolation: Option<String> }

    Texture { sampler: Option<usize>, source: Option<usize>, extensions: TextureExtensions }
    TextureExtensions {
        #[serde(rename = "EXT_texture_webp")] webp: SourceText,
        #[serde(rename = "KHR_texture_basisu")] basis: SourceText,
    }
    SourceText { source: Option<usize> }
    Sampler { mag_filter: u32, wrap_s: u32, wrap_t: u32 }
    Image { uri: Option<String>, mime_type: String, buffer_view: Option<usize> }

    Accessor {
        buffer_view: Option<usize>,
        byte_offset: usize,
        component_type: u32,
        normalized: bool,
        count: usize,
        r#type: String,
        sparse: Option<Sparse>,
    }
    Sparse { count: usize, indices: SparseData, values: SparseData }
    SparseData { buffer_view: usize, byte_offset: usize, component_type: u32 }
    CameraTrack {
        buffer: usize,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: usize,
        extensions: ViewExtensions,
    }
    ViewExtensions {
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
        meshopt: Option<Meshopt>,
    }
    Meshopt {
        buffer: usize,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: usize,
        count: usize,
        mode: String,
        filter: Option<String>,
    }
    Buffer { uri: Option<String>, byte_length: usize }
}

/// Follows one of the file's references.
pub fn get<'a, T>(items: &'a [T], index: usize, kind: &str) -> Result<&'a T> {
    let missing = || {
        fault!(
            "it refers to {kind} {index}, but the file has only {}",
            items.len()
        )
    };
    items.get(index).ok_or_else(missing)
}
