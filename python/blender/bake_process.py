"""The second Blender, which bakes. It reads one job a line from `bake.py`, and answers with a line that is empty or an error."""

import json
import math
import sys
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

MARK = "claro baked: "
Arrays = dict[str, NDArray[Any]]


def trees_along(tree: Any, address: dict[str, Any]) -> list[Any]:
    trees = [tree]
    for name in address["groups"]:
        trees.append(trees[-1].nodes[name].node_tree)
    return trees


def reach(tree: Any, address: dict[str, Any], socket_type: str) -> Any:
    """An output of the outermost tree with the value of the one at this address."""
    trees = trees_along(tree, address)
    output = next(it for it in trees[-1].nodes[address["node"]].outputs if it.identifier == address["output"])
    for outer, inner, name in reversed(list(zip(trees, trees[1:], address["groups"], strict=False))):
        new = inner.interface.new_socket("baked", in_out="OUTPUT", socket_type=socket_type).identifier
        end = next(it for it in inner.nodes if it.type == "GROUP_OUTPUT" and it.is_active_output)
        inner.links.new(output, next(it for it in end.inputs if it.identifier == new))
        output = next(it for it in outer.nodes[name].outputs if it.identifier == new)
    return output


def as_material(owner: Any, job: dict[str, Any]) -> Any:
    """The nodes of a light or a world are copied, since only a material can be baked."""
    if job["type"] == "MATERIAL":
        return owner
    material = bpy.data.materials.new("nodes")
    material.use_nodes = True
    nodes, copies = material.node_tree.nodes, {}
    nodes.clear()
    for node in (it for it in owner.node_tree.nodes if it.outputs):
        copies[node.name] = copy = nodes.new(node.bl_idname)
        for it in node.bl_rna.properties:
            if not it.is_readonly and not it.identifier.startswith("bl_") and it.identifier != "parent":
                setattr(copy, it.identifier, getattr(node, it.identifier))
        for old, new in zip([*node.inputs, *node.outputs], [*copy.inputs, *copy.outputs], strict=True):
            if hasattr(old, "default_value"):
                new.default_value = old.default_value
    for link in (it for it in owner.node_tree.links if it.to_node.name in copies and not it.is_muted):
        start, end = list(link.from_node.outputs).index(link.from_socket), list(link.to_node.inputs).index(link.to_socket)
        material.node_tree.links.new(copies[link.from_node.name].outputs[start], copies[link.to_node.name].inputs[end])
    return material


def only_output(tree: Any, kind: str) -> Any:
    for node in [it for it in tree.nodes if it.type.startswith("OUTPUT_")]:
        tree.nodes.remove(node)
    return tree.nodes.new(kind).inputs["Surface"]


def pixels_of(image: Any) -> NDArray[np.float32]:
    values = np.empty((image.size[1], image.size[0], 4), np.float32)
    image.pixels.foreach_get(values.ravel())
    return np.asarray(np.nan_to_num(values[::-1, :, :3]).clip(0, 1e12))


def bake(material: Any, job: dict[str, Any]) -> Arrays:
    """Onto the active UV map of the active object."""
    tree, found = material.node_tree, {}
    bpy.context.object.data.materials.append(material)
    surface, target = only_output(tree, "ShaderNodeOutputMaterial"), tree.nodes.new("ShaderNodeTexImage")
    target.image = bpy.data.images.new("baked", *job["size"], float_buffer=True, is_data=True)
    for index, (address, is_normal) in enumerate(zip(job["outputs"], job.get("are_normals", [False]), strict=True)):
        shader = tree.nodes.new("ShaderNodeBsdfDiffuse" if is_normal else "ShaderNodeEmission")
        tree.links.new(reach(tree, address, "NodeSocketVector" if is_normal else "NodeSocketColor"), shader.inputs["Normal" if is_normal else "Color"])
        tree.links.new(shader.outputs[0], surface)
        tree.nodes.active, target.select = target, True
        bpy.ops.object.bake(type="NORMAL" if is_normal else "EMIT", margin=16, margin_type="EXTEND")
        found[str(index)] = pixels_of(target.image)
    return found


def on_plane(owner: Any, job: dict[str, Any], _: Arrays) -> Arrays:
    material = as_material(owner, job)
    for address in job["textures"]:
        tree = trees_along(material.node_tree, address)[-1]
        node = tree.nodes[address["node"]]
        node.interpolation = "Closest" if node.image.size[:] == tuple(job["size"]) else node.interpolation
        for link in node.inputs["Vector"].links:
            tree.links.remove(link)
    bpy.ops.mesh.primitive_plane_add()
    bpy.context.scene.cycles.samples = 1
    return bake(material, job)


def on_mesh(material: Any, job: dict[str, Any], arrays: Arrays) -> Arrays:
    mesh = bpy.data.meshes.new("mesh")
    mesh.from_pydata(arrays["positions"].tolist(), [], arrays["triangles"].tolist())
    mesh.shade_smooth()
    mesh.normals_split_custom_set(arrays["normals"].tolist())
    mesh.use_auto_texspace = False
    mesh.texspace_location, mesh.texspace_size = arrays["texture space"].tolist()
    for key, values in arrays.items():
        kind, _, name = key.partition(" ")
        if kind == "uv":
            mesh.uv_layers.new(name=name).uv.foreach_set("vector", values.ravel())
        elif kind == "attribute":
            mesh.attributes.new(name, "FLOAT_COLOR", "CORNER").data.foreach_set("color", values.ravel())
    if mesh.color_attributes:
        mesh.color_attributes.render_color_index = 0
    if not mesh.uv_layers:
        mesh.uv_layers.new(do_init=False)
    atlas = mesh.uv_layers.new(name="claro atlas").name
    mesh.uv_layers.active = mesh.uv_layers[atlas]
    target = bpy.data.objects.new("mesh", mesh)
    target.matrix_world = arrays["matrix"].T.tolist()
    bpy.context.scene.collection.objects.link(target)
    bpy.context.view_layer.objects.active = target
    target.select_set(True)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.uv.smart_project(margin_method="SCALED", island_margin=min(8 / job["size"][0], 0.05))
    bpy.ops.object.mode_set(mode="OBJECT")
    uvs = np.empty((len(mesh.loops), 2), np.float32)
    mesh.uv_layers[atlas].uv.foreach_get("vector", uvs.ravel())
    bpy.context.scene.cycles.samples = 4
    return {"uvs": uvs, **bake(material, job)}


def panorama(world: Any, job: dict[str, Any], _: Arrays) -> Arrays:
    scene, tree = bpy.context.scene, world.node_tree
    tree.links.new(reach(tree, job["outputs"][0], "NodeSocketShader"), only_output(tree, "ShaderNodeOutputWorld"))
    world.cycles.sampling_method, world.cycles_visibility.camera = "NONE", True
    bpy.ops.object.camera_add(rotation=(math.pi / 2, 0, -math.pi / 2))
    scene.world, scene.camera = world, bpy.context.object
    scene.camera.data.type, scene.camera.data.panorama_type = "PANO", "EQUIRECTANGULAR"
    # The edge of a sun takes many samples, and the rest few.
    scene.cycles.samples, scene.cycles.adaptive_min_samples, scene.cycles.pixel_filter_type = 128, 8, "BOX"
    scene.render.resolution_x, scene.render.resolution_y = job["size"]
    scene.render.image_settings.file_format, scene.render.image_settings.color_depth = "OPEN_EXR", "32"
    bpy.ops.render.render()
    path = str(Path(job["folder"], "world.exr"))
    bpy.data.images["Render Result"].save_render(path)
    return {"0": pixels_of(bpy.data.images.load(path))}


def run(job: dict[str, Any]) -> None:
    folder, scene = Path(job["folder"]), bpy.context.scene
    for kind in (bpy.data.objects, bpy.data.meshes, bpy.data.materials, bpy.data.worlds, bpy.data.lights, bpy.data.node_groups, bpy.data.images):
        bpy.data.batch_remove(list(kind))
    scene.render.engine, scene.cycles.use_denoising = "CYCLES", False
    kind = f"{job['type'].lower()}s"
    with bpy.data.libraries.load(str(folder / "nodes.blend")) as (_, wanted):
        setattr(wanted, kind, [job["name"]])
    with np.load(folder / "in.npz") as file:
        arrays = {name: file[f"arr_{index}"] for index, name in enumerate(job["arrays"])}
    for image in bpy.data.images:
        if (pixels := arrays.get(f"image {image.name}")) is not None:
            image.pixels.foreach_set(pixels.ravel())
            image.pack()
    scene.frame_current = job["frame"]
    work = {"plane": on_plane, "mesh": on_mesh, "world": panorama}[job["kind"]]
    found: dict[str, Any] = work(getattr(wanted, kind)[0], job, arrays)
    np.savez(folder / "out.npz", **found)


if __name__ == "__main__":
    for line in sys.stdin:
        try:
            run(json.loads(line))
            print(f"\n{MARK}", flush=True)
        except Exception as error:  # noqa: BLE001 - The first Blender reports it.
            print(f"\n{MARK}{error!r}", flush=True)
