"""Blender's materials: what each says, and the materials and textures that they become in a scene."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import claro
import numpy as np

from . import images, sockets, surfaces
from .bake import Baker
from .images import Pixels
from .inputs import ONE, ZERO, Atlas, Inputs, Map, Value
from .notes import Note
from .shaders import Settings
from .volumes import Medium

# The parameters that hold a colour, and those that may pass 1.
COLORS = {
    *("color", "specular_color", "emission", "eta", "k", "sheen_color", "clearcoat_tint", "diffuse_transmission_color"),
    *("subsurface_radius", "density", "albedo", "medium_emission"),
}
UNBOUNDED = {"specular_color", "emission", "eta", "k", "subsurface_radius", "density", "medium_emission", "iridescence_thickness"}
NORMALS = {"normal", "clearcoat_normal"}
DEFAULT: Settings = {"color": Value.of(0.8), "roughness": Value.of(0.5), "specular": Value.of(0.5), "cycles_lobes": True}


@dataclass(eq=False)
class Shading:
    """What a material says. Without a surface it is only the boundary of its medium."""

    name: str
    surface: Settings | None
    medium: Medium | None = None
    notes: list[str] = field(default_factory=list)
    # What it needs of a mesh.
    uv_map: str | None = None
    colors: str | None = None
    atlases: list[Atlas] = field(default_factory=list)
    is_anisotropic: bool = False

    def needs(self) -> tuple[Any, ...]:
        return self.uv_map, self.colors, self.is_anisotropic, tuple(it.output.digest() for it in self.atlases)


def shading_of(material: Any, baker: Baker) -> Shading:
    if material is None:
        return Shading("", DEFAULT)
    it = Shading(material.name_full, DEFAULT)
    if (output := sockets.output_of(material)) is None:
        plain = {"color": material.diffuse_color, "metallic": material.metallic, "roughness": material.roughness, "specular": material.specular_intensity}
        it.surface = DEFAULT | {key: Value.of(value) for key, value in plain.items()}
        return it
    inputs = Inputs(material, baker, it.notes.append)
    if output["Volume"].kind:
        it.medium = Medium()
        it.medium.add(inputs, output["Volume"])
    it.surface = layer = surfaces.surface(inputs, output["Surface"])
    if it.medium and (not output["Surface"].kind or layer.get("opacity") == ZERO):
        it.surface = None
    if output["Displacement"].kind:
        displace(inputs, output["Displacement"], it)
    while layer:
        it.is_anisotropic |= "anisotropy" in layer
        layer = layer.get("second", {})
    it.uv_map, it.colors, it.atlases = inputs.uv_map, inputs.colors, inputs.atlases
    return it


def displace(inputs: Inputs, displacement: sockets.Socket, shading: Shading) -> None:
    if displacement.kind != "DISPLACEMENT" or not shading.surface or "height" in shading.surface:
        return inputs.note("The displacement is left out")
    if inputs.owner.displacement_method != "BUMP":
        inputs.note("The displacement is taken as a bump; a Displace modifier moves the mesh")
    if (height := inputs.read(displacement["Height"]) * inputs.constant(displacement, "Scale", 1)).map:
        shading.surface = shading.surface | {"height": height}
    return None


class Materials:
    """Adds materials to a scene, each image once."""

    def __init__(self, scene: claro.Scene) -> None:
        self.scene = scene
        # A texture that holds each image, by the name of its pixels; and the image's height and width.
        self.images: dict[str, tuple[claro.Texture, tuple[int, ...]]] = {}
        # Those that each material has added or used.
        self.textures: dict[claro.Material, list[tuple[str, claro.Texture]]] = {}

    def add(self, settings: Settings, baked: Mapping[Atlas, Pixels], note: Note) -> claro.Material:
        textures: list[tuple[str, claro.Texture]] = []
        try:
            material = self.layer(settings, baked, textures)
        except claro.Error as error:
            note(f"It is taken as grey: {error}")
            material = self.layer(DEFAULT, baked, textures)
        self.textures[material] = textures
        return material

    def layer(self, settings: Settings, baked: Mapping[Atlas, Pixels], textures: list[tuple[str, claro.Texture]]) -> claro.Material:
        keywords = {"double_sided": True, **settings}
        for key, value in settings.items():
            if isinstance(value, Value):
                factor = np.nan_to_num(value.factor if key in COLORS else value.number)
                keywords[key] = factor.clip(-1e12 if key in ("height", *NORMALS) else 0, 1e12 if key in {*UNBOUNDED, *NORMALS, "height"} else 1)
                if value.map:
                    textures.append(self.texture(value.map, baked, key in COLORS | NORMALS))
                    keywords[f"{key}_map"] = textures[-1][1]
        if "second" not in settings:
            return self.scene.add_material(**keywords)
        second = keywords["second"] = self.layer(settings["second"], baked, textures)
        try:
            return self.scene.add_material(**keywords)
        finally:
            second.remove()

    def texture(self, used: Map, baked: Mapping[Atlas, Pixels], is_color: bool) -> tuple[str, claro.Texture]:
        source = baked[used.source] if isinstance(used.source, Atlas) else used.source
        # Each of these needs pixels of its own.
        is_grey = used.inverted is not None or is_color != (used.channel is None)
        own = source.name if isinstance(source, Pixels) else source.name_full
        name = f"{own}\n{is_grey and (used.channel, used.inverted)} {used.has_alpha_output} {used.placement.extension} {used.placement.nearest}"
        if name not in self.images:
            pixels = source if isinstance(source, Pixels) else images.read(source, used.has_alpha_output)
            if pixels.is_srgb and not used.placement.nearest and images.enlargement(pixels.values.shape[:2]) > 1:
                pixels = pixels.enlarged("wrap" if used.placement.extension == "REPEAT" else "edge")
            if is_grey:
                grey = pixels.grey(used.channel)
                pixels = Pixels(name, grey if used.inverted is None else (1 - used.inverted * grey).clip(0))
            pixels = pixels.with_border() if used.placement.extension == "CLIP" else pixels
            self.images[name] = self.scene.add_texture(pixels.values, srgb=pixels.is_srgb), pixels.values.shape[:2]
        image, size = self.images[name]
        channel, uv_set = 0 if is_grey else used.channel or 0, int(isinstance(used.source, Atlas))
        return name, self.scene.add_texture(image, channel=channel, uv_set=uv_set, **used.placement.settings(size))

    def forget_image(self, name: str) -> None:
        """Its pixels have changed. The materials that have the old ones keep them."""
        for it in [it for it in self.images if it.partition("\n")[0] == name]:
            self.images.pop(it)[0].remove()

    def keep(self, used: set[claro.Material]) -> None:
        """Removes the other materials, and the images that only they had."""
        for material in self.textures.keys() - used:
            material.remove()
            for _, texture in self.textures.pop(material):
                texture.remove()
        for name in self.images.keys() - {name for it in self.textures.values() for name, _ in it}:
            self.images.pop(name)[0].remove()


def emits(settings: Settings) -> bool:
    return any(settings.get("emission", ZERO).factor) and settings.get("opacity", ONE) != ZERO
