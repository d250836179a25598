"""Blender's images as arrays, and the way that an Image Texture node lays one on a mesh."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from mathutils import Euler, Matrix
from numpy.typing import NDArray

from .sockets import Socket

LUMINANCE = np.array([0.2126, 0.7152, 0.0722], np.float32)
# Blender's V runs up an image, and claro's down.
FLIP = np.array([[1, 0, 0], [0, -1, 1], [0, 0, 1]])
WRAPS = {"REPEAT": "repeat", "EXTEND": "clamp", "MIRROR": "mirror", "CLIP": "clamp"}


class NeedsBaking(Exception):
    """claro has nothing that does what these nodes do."""


@dataclass(frozen=True)
class Placement:
    """An empty UV map is the mesh's own choice."""

    uv_map: str = ""
    transform: tuple[float, ...] = (1, 0, 0, 0, 1, 0)
    extension: str = "EXTEND"
    nearest: bool = False

    def settings(self, size: tuple[int, ...]) -> dict[str, Any]:
        """Of a texture whose image has this height and width."""
        matrix = FLIP @ np.reshape([*self.transform, 0, 0, 1], (3, 3)) @ FLIP
        if self.extension == "CLIP":
            height, width = size
            matrix = np.array([[(width - 2) / width, 0, 1 / width], [0, (height - 2) / height, 1 / height], [0, 0, 1]]) @ matrix
        wrap = WRAPS[self.extension]
        return {"transform": matrix[:2], "wrap_u": wrap, "wrap_v": wrap, "nearest": self.nearest}


@dataclass(frozen=True)
class Pixels:
    """Top row first. Those of one name are the same."""

    name: str
    values: NDArray[Any]
    is_srgb: bool = False

    def linear(self) -> NDArray[Any]:
        values = self.values.astype(np.float32) / (255 if self.values.dtype == np.uint8 else 1)
        if self.is_srgb:
            values[..., :3] = np.where(values[..., :3] > 0.04045, ((values[..., :3] + 0.055) / 1.055) ** 2.4, values[..., :3] / 12.92)
        return values

    def grey(self, channel: int | None) -> NDArray[Any]:
        """One channel, or the luminance."""
        return self.linear()[..., :3] @ LUMINANCE if channel is None else self.linear()[..., channel]

    def enlarged(self, mode: Literal["wrap", "edge"]) -> "Pixels":
        """Cycles blends sRGB texels as they are stored, and claro as light. That shows only where they are large."""
        values, factor = self.values.astype(np.float32), enlargement(self.values.shape[:2])
        for _ in range(2):
            at = (np.arange(factor * len(values)) + 0.5) / factor + 0.5
            padded, share = np.pad(values, ((1, 1), (0, 0), (0, 0)), mode), (at % 1)[:, None, None]
            values = ((1 - share) * padded[at.astype(int)] + share * padded[at.astype(int) + 1]).swapaxes(0, 1)
        return replace(self, values=values.round().astype(np.uint8))

    def with_border(self) -> "Pixels":
        return replace(self, name=f"{self.name}, clipped", values=np.pad(self.values, [(1, 1), (1, 1), (0, 0)][: self.values.ndim]))


def enlargement(size: tuple[int, ...]) -> int:
    """The odd factor that brings a small image near 256 texels."""
    return max(256 // max(size) - 1, 0) | 1


def raw_pixels(image: Any) -> NDArray[np.float32]:
    """As Blender keeps them, bottom row first."""
    values = np.empty((image.size[1], image.size[0], image.channels), np.float32)
    image.pixels.foreach_get(values.ravel())
    return values


def is_plain(image: Any) -> bool:
    """Whether `read` gives what Cycles shows."""
    space = image.colorspace_settings
    is_known = image.is_float or space.is_data or space.name in ("sRGB", "Linear Rec.709")
    return bool(is_known and image.source in ("FILE", "GENERATED") and image.channels == 4)


def read(image: Any, has_alpha_output: bool = False) -> Pixels:
    """Cycles gives a colour times its alpha, unless the node's Alpha is used too. Blender's floats are so already, and its bytes are not."""
    values = raw_pixels(image)[::-1]
    if image.alpha_mode == "NONE":
        values[..., 3] = 1
    elif image.alpha_mode != "CHANNEL_PACKED" and not image.colorspace_settings.is_data and image.is_float == has_alpha_output and (alpha := values[..., 3:]).min() < 1:
        values[..., :3] = values[..., :3] / np.where(alpha > 0, alpha, 1) if image.is_float else np.floor(255 * values[..., :3] * alpha + 1e-3) / 255
    if image.is_float:
        return Pixels(image.name_full, np.nan_to_num(values).clip(0, 1e12))
    return Pixels(image.name_full, (255 * values + 0.5).astype(np.uint8), image.colorspace_settings.name == "sRGB")


def mapping_matrix(mapping: Socket) -> Any:
    """What a Mapping node does to a vector."""
    inputs = [mapping.get(it) for it in ("Location", "Rotation", "Scale")]
    if any(it and it.kind for it in inputs) or mapping.node.vector_type == "NORMAL":
        raise NeedsBaking
    location, rotation, scale = (it and it.own.default_value for it in inputs)
    matrix = Matrix.LocRotScale(location, Euler(rotation), scale)
    return matrix.inverted_safe() if mapping.node.vector_type == "TEXTURE" else matrix


def unmapped(vector: Socket) -> tuple[Socket, Any]:
    """What feeds a run of Mapping nodes, and all that they do to it."""
    matrix = Matrix.Identity(4)
    while vector.kind == "MAPPING":
        matrix, vector = matrix @ mapping_matrix(vector), vector["Vector"]
    return vector, matrix


def placement_of(texture: Socket) -> Placement:
    node, (vector, matrix) = texture.node, unmapped(texture["Vector"])
    is_default = not vector.kind and vector.node == node
    is_uv = vector.kind == "UVMAP" or (vector.kind == "TEX_COORD" and vector.own.identifier == "UV")
    if node.projection != "FLAT" or not (is_default or is_uv):
        raise NeedsBaking
    transform = tuple(matrix[row][column] for row in (0, 1) for column in (0, 1, 3))
    return Placement(getattr(vector.node, "uv_map", ""), transform, node.extension, node.interpolation == "Closest")
