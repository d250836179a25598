//! A scene's meshes and their instances as a GLB. Its materials have only names.

use crate::scene::error::{Error, Result, fault};
use crate::scene::{Bounds, Mesh, Scene};
use bytemuck::{Pod, cast_slice};
use serde_json::{Value, json};
use std::collections::HashMap;

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;

#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Buffer {
    /// The index of the new accessor.
    fn add<T: Pod>(&mut self, values: &[T], component: u32) -> usize {
        let kind = ["SCALAR", "VEC2", "VEC3", "VEC4"][size_of::<T>() / 4 - 1];
        let index = self.views.len();
        self.views.push(
            json!({"buffer": 0, "byteOffset": self.bytes.len(), "byteLength": size_of_val(values)}),
        );
        self.accessors.push(json!({"bufferView": index, "componentType": component, "count": values.len(), "type": kind}));
        self.bytes.extend(cast_slice::<T, u8>(values));
        index
    }

    fn primitive(&mut self, mesh: &Mesh) -> Value {
        let mut attributes = json!({});
        self.attribute(&mut attributes, "POSITION", &mesh.positions);
        let Bounds { min, max } = Bounds::around(mesh.positions.iter().copied());
        if let Some(positions) = self.accessors.last_mut() {
            (positions["min"], positions["max"]) = (json!(min), json!(max));
        }
        self.attribute(&mut attributes, "NORMAL", &mesh.normals);
        self.attribute(&mut attributes, "TANGENT", &mesh.tangents);
        self.attribute(&mut attributes, "TEXCOORD_0", &mesh.uvs[0]);
        self.attribute(&mut attributes, "TEXCOORD_1", &mesh.uvs[1]);
        self.attribute(&mut attributes, "COLOR_0", &mesh.colors);
        json!({"attributes": attributes, "indices": self.add(mesh.triangles.as_flattened(), UNSIGNED_INT)})
    }

    fn attribute<T: Pod>(&mut self, attributes: &mut Value, name: &str, values: &[T]) {
        if !values.is_empty() {
            attributes[name] = self.add(values, FLOAT).into();
        }
    }
}

pub fn meshes_to_glb(scene: &Scene) -> Result<Vec<u8>> {
    let (mut buffer, mut primitives, mut indices) =
        (Buffer::default(), HashMap::new(), HashMap::new());
    let (mut meshes, mut nodes) = (Vec::new(), Vec::new());
    for instance in scene.instances().iter() {
        let Some(mesh) = scene.mesh_of(instance) else {
            continue;
        };
        let index = *indices.entry((mesh, instance.material)).or_insert_with(|| {
            let mut primitive = primitives
                .entry(mesh)
                .or_insert_with(|| buffer.primitive(mesh))
                .clone();
            primitive["material"] = json!(scene.materials().position(instance.material));
            meshes.push(json!({"primitives": [primitive]}));
            meshes.len() - 1
        });
        nodes.push(json!({"name": instance.name, "mesh": index, "matrix": glam::Mat4::from(instance.transform)}));
    }
    let root = json!({
        "asset": {"version": "2.0", "generator": "claro"},
        "scene": 0,
        "scenes": [{"nodes": Vec::from_iter(0..nodes.len())}],
        "nodes": nodes,
        "meshes": meshes,
        "materials": Vec::from_iter(scene.materials().iter().map(|it| json!({"name": it.name}))),
        "accessors": buffer.accessors,
        "bufferViews": buffer.views,
        "buffers": [{"byteLength": buffer.bytes.len()}],
    });
    let mut text = serde_json::to_vec(&root).map_err(Error::new)?;
    text.resize(text.len().next_multiple_of(4), b' ');
    let size = u32::try_from(28 + text.len() + buffer.bytes.len());
    let size =
        size.map_err(|_| fault!("its meshes take over 4 GiB, which is the most that a GLB holds"))?;
    let [version, size, text_size, binary_size] =
        [2, size, text.len() as u32, buffer.bytes.len() as u32].map(u32::to_le_bytes);
    Ok([
        b"glTF",
        &version[..],
        &size,
        &text_size,
        b"JSON",
        &text,
        &binary_size,
        b"BIN\0",
        &buffer.bytes,
    ]
    .concat())
}
