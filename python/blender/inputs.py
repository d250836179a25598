"""What feeds a shader's input, as claro takes it: a factor, times an image, times a mesh's colours."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from . import images
from .bake import Baker
from .images import NeedsBaking, Pixels, Placement
from .notes import Note
from .sockets import Socket

# These nodes depend on their inputs alone.
POINTWISE = {
    *("", "RGB", "VALUE", "MATH", "VECT_MATH", "MIX", "MIX_RGB", "MAP_RANGE", "CLAMP", "VALTORGB", "CURVE_RGB", "CURVE_VEC", "CURVE_FLOAT"),
    *("INVERT", "GAMMA", "HUE_SAT", "BRIGHTCONTRAST", "RGBTOBW", "SEPARATE_COLOR", "COMBINE_COLOR", "SEPXYZ", "COMBXYZ", "BLACKBODY", "WAVELENGTH"),
}
# The outputs that differ with the view or the instance, which one texture cannot hold.
VARYING_NODES = {"FRESNEL", "LAYER_WEIGHT", "LIGHT_PATH", "LIGHT_FALLOFF", "CAMERA", "OBJECT_INFO", "PARTICLE_INFO", "HAIR_INFO", "POINT_INFO", "SHADERTORGB", "SCRIPT"}
VARYING_OUTPUTS = {"Incoming", "Backfacing", "Position", "Camera", "Window", "Reflection"}

Rgb = tuple[float, ...]


@dataclass(frozen=True)
class Atlas:
    """An output that is baked for each mesh, which gets a second UV set for it."""

    output: Socket
    is_normal: bool = False


@dataclass(frozen=True, eq=False)
class Map:
    """`source` may also be an image of Blender's. Without a channel, it is RGB. With `inverted`, it is 1 less that times its value."""

    source: Pixels | Atlas | Any
    placement: Placement
    channel: int | None = None
    has_alpha_output: bool = False
    inverted: float | None = None


@dataclass(frozen=True)
class Value:
    factor: Rgb
    map: Map | None = None
    colors: str | None = None

    @staticmethod
    def of(number: Any) -> "Value":
        return Value(tuple(np.broadcast_to(np.ravel(number)[:3], 3).tolist()))

    @property
    def number(self) -> float:
        return self.factor[0] if len(set(self.factor)) == 1 else float(images.LUMINANCE @ self.factor)

    @property
    def is_constant(self) -> bool:
        return self.map is None and self.colors is None

    def __mul__(self, other: "Value") -> "Value":
        if (self.map and other.map) or (self.colors is not None and other.colors is not None):
            raise NeedsBaking
        return Value(tuple(np.multiply(self.factor, other.factor).tolist()), self.map or other.map, other.colors if self.colors is None else self.colors)

    def complement(self) -> "Value":
        """Of a number."""
        if self.map and self.map.inverted is not None:
            raise NeedsBaking
        return Value((1, 1, 1), replace(self.map, inverted=self.number)) if self.map else Value.of(1 - self.number)


ZERO, ONE = Value.of(0), Value.of(1)


class Inputs:
    """Reads the inputs of one material, world or light, and notes what it needs of a mesh."""

    def __init__(self, owner: Any, baker: Baker, note: Note) -> None:
        self.owner, self.baker, self.note = owner, baker, note
        self.uv_map: str | None = None
        self.colors: str | None = None
        self.atlases: list[Atlas] = []

    def read(self, socket: Socket, takes_colors: bool = False) -> Value:
        try:
            value = self.without_atlas(socket)
            if value.colors is not None and not (takes_colors and self.colors in (None, value.colors)):
                raise NeedsBaking
        except NeedsBaking:
            return self.from_atlas(Atlas(socket))
        self.colors = self.colors if value.colors is None else value.colors
        return value

    def constant(self, socket: Socket, name: str, otherwise: Any) -> Value:
        """For an input of the socket's node that can take no texture."""
        try:
            if (value := self.without_atlas(socket[name])).is_constant:
                return value
        except NeedsBaking:
            pass
        self.note(f"{name} of {socket.node.name} cannot vary, and is taken as {otherwise}")
        return Value.of(otherwise)

    def from_atlas(self, atlas: Atlas) -> Value:
        for it in atlas.output.upstream():
            if it.kind in VARYING_NODES or (it.kind in ("NEW_GEOMETRY", "TEX_COORD") and it.own.identifier in VARYING_OUTPUTS):
                self.note(f"{it.own.name} of {it.node.name} is baked once for each mesh, as seen head on")
        self.atlases += [atlas] * (atlas not in self.atlases)
        return Value((1, 1, 1), Map(atlas, Placement()))

    def without_atlas(self, socket: Socket) -> Value:
        try:
            return self.exactly(socket)
        except NeedsBaking:
            return self.from_plane(socket)

    def exactly(self, socket: Socket) -> Value:
        kind, node = socket.kind, socket.node
        if kind in ("", "RGB", "VALUE"):
            return Value.of(socket.own.default_value)
        if kind == "TEX_IMAGE":
            return self.image(socket)
        if kind == "VERTEX_COLOR" and socket.own.identifier == "Color":
            return Value((1, 1, 1), colors=node.layer_name)
        if kind == "SEPARATE_COLOR" and node.mode == "RGB":
            color, channel = self.exactly(socket["Color"]), list(node.outputs).index(socket.own)
            if color.colors is None:
                own = color.map and replace(color.map, channel=channel if color.map.channel is None else color.map.channel)
                return Value((color.factor[channel],) * 3, own)
        if kind == "MATH" and node.operation == "MULTIPLY" and not node.use_clamp:
            first, second = socket.feeders()[:2]
            if first.own.type == second.own.type == "VALUE":
                return self.exactly(first) * self.exactly(second)
        if kind == "MIX" and (node.data_type, node.blend_type, node.clamp_result) == ("RGBA", "MULTIPLY", False) and self.exactly(socket["Factor"]) == ONE:
            return self.exactly(socket["A"]) * self.exactly(socket["B"])
        raise NeedsBaking

    def image(self, socket: Socket) -> Value:
        image, is_alpha = socket.node.image, socket.own.identifier == "Alpha"
        if image is None or 0 in image.original.size:
            self.note(f"{socket.node.name} has no image, or its file is missing")
            return ONE if is_alpha else Value.of((1, 0, 1))
        if not images.is_plain(image.original):
            raise NeedsBaking
        return Value((1, 1, 1), Map(image.original, self.claim(images.placement_of(socket)), 3 if is_alpha else None, socket.node.outputs["Alpha"].is_linked))

    def claim(self, placement: Placement) -> Placement:
        """A material has one UV map of the mesh's own."""
        if self.uv_map not in (None, placement.uv_map):
            raise NeedsBaking
        self.uv_map = placement.uv_map
        return placement

    def from_plane(self, socket: Socket) -> Value:
        """Bakes what depends on nothing, or only on images that lie alike. It keeps their detail, however often they repeat."""
        textures, waiting, seen = [], [socket], set()
        while waiting:
            if (it := waiting.pop()) in seen:
                continue
            seen.add(it)
            if it.kind == "TEX_IMAGE" and it.node.image and it.node.image.source != "TILED" and it.node.extension != "CLIP":
                textures.append(it)
            elif it.kind in POINTWISE:
                waiting += it.feeders()
            else:
                raise NeedsBaking
        if not textures:
            return Value.of(self.baker.on_plane(self.owner, socket, [], (1, 1)).values)
        placement, *others = {images.placement_of(it) for it in textures}
        if others:
            raise NeedsBaking
        width, height = np.max([(1, 1), *(it.node.image.original.size for it in textures)], 0).tolist()
        factor = 1 if self.claim(placement).nearest else images.enlargement((width, height))
        return Value((1, 1, 1), Map(self.baker.on_plane(self.owner, socket, textures, (factor * width, factor * height)), placement))
