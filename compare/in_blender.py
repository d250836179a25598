"""Building and rendering scenes in Blender, as the module `bpy`, with claro's extension installed."""

import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

# scripts/in-bpy names a new one, so that the user's own Blender stays as it is.
FOLDER = Path(os.environ["BLENDER_USER_RESOURCES"])
EXTENSION = "bl_ext.user_default.claro_render"
Pixels = NDArray[np.float32]


def install(archive: Path) -> Any:
    """Gives the extension's module."""
    bpy.ops.extensions.package_install_files(filepath=str(archive.resolve()), repo="user_default", enable_on_install=True)
    return sys.modules[EXTENSION]


def reset(size: tuple[int, int] = (64, 48), samples: int = 64) -> Any:
    """An empty, dark scene, in which neither engine clamps, blurs or denoises."""
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.render.image_settings.file_format, scene.render.image_settings.color_depth = "OPEN_EXR", "32"
    scene.render.image_settings.color_mode = "RGBA"
    cycles = scene.cycles
    cycles.use_denoising = cycles.use_adaptive_sampling = False
    cycles.sample_clamp_indirect = cycles.blur_glossy = 0
    cycles.diffuse_bounces = cycles.glossy_bounces = cycles.transmission_bounces = cycles.volume_bounces = cycles.transparent_max_bounces = 64
    cycles.max_bounces, cycles.samples = scene.claro.bounces, samples
    scene.claro.samples, scene.claro.denoiser, scene.claro.bake_size = samples, "NONE", 256
    return scene


def add(data: Any, location: Any = (0, 0, 0), toward: Any = None, **settings: Any) -> Any:
    """An object. A camera or a light faces `toward`."""
    thing = bpy.data.objects.new(data.name if data else "Empty", data)
    bpy.context.scene.collection.objects.link(thing)
    thing.location = location
    if toward is not None:
        thing.rotation_euler = (thing.location - type(thing.location)(toward)).to_track_quat("Z", "Y").to_euler()
    return changed(thing, **settings)


def changed(owner: Any, **settings: Any) -> Any:
    for name, value in settings.items():
        setattr(owner, name, value)
    return owner


def camera(location: Any = (0, -5, 2), toward: Any = (0, 0, 0), **settings: Any) -> Any:
    bpy.context.scene.camera = add(changed(bpy.data.cameras.new("Camera"), **settings), location, toward)
    return bpy.context.scene.camera


def light(kind: str, energy: float, location: Any = (2, -2, 3), **settings: Any) -> Any:
    return add(changed(bpy.data.lights.new("Light", kind), energy=energy, **settings), location, (0, 0, 0))


def primitive(kind: str, material: Any = None, **settings: Any) -> Any:
    getattr(bpy.ops.mesh, f"primitive_{kind}_add")(**settings)
    if "sphere" in kind:
        bpy.ops.object.shade_smooth()
    bpy.context.object.data.materials.append(material)
    return bpy.context.object


class Node:
    """A node to be made. A keyword with a capital is an input, with `_` for a space, and the rest are its properties. `inputs` go by their order."""

    def __init__(self, kind: str, *inputs: Any, output: str | int = 0, **settings: Any) -> None:
        self.kind, self.inputs, self.output, self.settings = kind, inputs, output, settings

    def make(self, tree: Any) -> Any:
        node = changed(tree.nodes.new(f"ShaderNode{self.kind}"), **{name: it for name, it in self.settings.items() if name.islower()})
        sockets = [it for it in node.inputs if it.enabled]
        named = [(next(it for it in sockets if it.name == name.replace("_", " ")), value) for name, value in self.settings.items() if not name.islower()]
        for socket, value in [*zip(sockets, self.inputs, strict=False), *named]:
            if isinstance(value, Node):
                tree.links.new(value.make(tree), socket)
            else:
                socket.default_value = (*np.broadcast_to(value, 3), 1) if socket.type == "RGBA" else value
        outputs = [it for it in node.outputs if it.enabled]
        return outputs and (outputs[self.output] if isinstance(self.output, int) else node.outputs[self.output])


def with_nodes(owner: Any, **outputs: Node) -> Any:
    if bpy.app.version < (5, 0) or not owner.node_tree:
        owner.use_nodes = True
    owner.node_tree.nodes.clear()
    Node(f"Output{owner.id_type.title()}", **outputs).make(owner.node_tree)  # type: ignore[arg-type]
    return owner


def material(surface: Node | None = None, name: str = "Material", /, **more: Node) -> Any:
    return with_nodes(bpy.data.materials.new(name), **({"Surface": surface} if surface else {}), **more)


def world(color: Any, strength: float = 1) -> Any:
    bpy.context.scene.world = with_nodes(bpy.data.worlds.new("World"), Surface=Node("Background", color, strength))
    return bpy.context.scene.world


def image(values: Any, is_data: bool = False, is_float: bool = False) -> Any:
    """From grey, RGB or RGBA, bottom row first."""
    values = np.atleast_3d(np.asarray(values, np.float32))
    rgba = np.ones((*values.shape[:2], 4), np.float32)
    rgba[..., : max(values.shape[2], 3)] = values
    new = bpy.data.images.new("Image", *rgba.shape[1::-1], alpha=True, float_buffer=is_float, is_data=is_data)
    new.pixels.foreach_set(rgba.ravel())
    return new


@contextlib.contextmanager
def quietly() -> Iterator[None]:
    """Blender prints each step of a render."""
    sys.stdout.flush()
    kept = os.dup(1)
    with open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), 1)
    try:
        yield
    finally:
        os.dup2(kept, 1)
        os.close(kept)


def read(path: Path) -> Pixels:
    """RGBA, top row first."""
    loaded = bpy.data.images.load(str(path))
    pixels = np.array(loaded.pixels[:], np.float32).reshape(loaded.size[1], loaded.size[0], 4)[::-1]
    bpy.data.images.remove(loaded)
    return pixels


def render(engine: str = "CLARO") -> Pixels:
    bpy.context.scene.render.engine = engine
    with quietly():
        bpy.ops.render.render()
        bpy.data.images["Render Result"].save_render(str(FOLDER / "render.exr"))
    return read(FOLDER / "render.exr")
