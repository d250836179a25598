"""Evaluated meshes as arrays, one set for each material."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .bake import Arrays
from .materials import Shading

# The property that holds each type of attribute, and its numbers.
TYPES = {"FLOAT": ("value", 1), "FLOAT2": ("vector", 2), "FLOAT_VECTOR": ("vector", 3), "FLOAT_COLOR": ("color", 4), "BYTE_COLOR": ("color", 4)}


def read(items: Any, name: str, width: int, dtype: Any = np.float32) -> NDArray[Any]:
    values = np.empty(len(items) * width, dtype)
    items.foreach_get(name, values)
    return values.reshape(-1, width) if width > 1 else values


def flipped(uvs: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(np.nan_to_num(uvs) * (1, -1) + (0, 1), np.float32)


class MeshReader:
    """Reads each of a mesh's arrays once at most."""

    def __init__(self, mesh: Any) -> None:
        self.mesh = mesh
        self.positions = read(mesh.attributes["position"].data, "vector", 3) if mesh.vertices else np.zeros((0, 3), np.float32)
        # The three corners of each triangle, and the vertex of each corner.
        self.corners = read(mesh.loop_triangles, "loops", 3, np.int32)
        self.vertices = read(mesh.attributes[".corner_vert"].data, "value", 1, np.int32) if mesh.loops else np.zeros(0, np.int32)

    @cached_property
    def faces(self) -> NDArray[Any]:
        return read(self.mesh.loop_triangle_polygons, "value", 1, np.int32)

    @cached_property
    def normals(self) -> NDArray[Any]:
        return read(self.mesh.corner_normals, "vector", 3)

    def by_slot(self, slots: int) -> dict[int, NDArray[Any] | slice]:
        """The triangles of each material that has some."""
        if (indices := self.mesh.attributes.get("material_index")) is None or slots < 2:
            return {0: slice(None)} if len(self.corners) else {}
        own = read(indices.data, "value", 1, np.int32).clip(0, slots - 1)[self.faces]
        return {slot: np.flatnonzero(own == slot) for slot in np.unique(own).tolist()}

    def uv_maps(self) -> list[Any]:
        """The one that is used by default is first."""
        return sorted(self.mesh.uv_layers, key=lambda it: not it.active_render)

    def attribute(self, attribute: Any, corners: NDArray[Any]) -> NDArray[Any]:
        """As RGBA, at these corners."""
        values = read(attribute.data, *TYPES[attribute.data_type])
        if attribute.domain == "FACE":
            values = values[np.searchsorted(read(self.mesh.polygons, "loop_start", 1, np.int32), corners, "right") - 1]
        else:
            values = values[self.vertices[corners] if attribute.domain == "POINT" else corners]
        rgba = np.tile(np.array([0, 0, 0, 1], np.float32), (len(corners), 1))
        rgba[:, : 3 if values.ndim == 1 else values.shape[1]] = values.reshape(len(corners), -1)
        return np.nan_to_num(rgba)

    def part(self, triangles: NDArray[Any] | slice, shading: Shading) -> Arrays:
        """The keywords of `claro.Scene.add_mesh`. With atlases, each triangle has three vertices of its own, in order."""
        mesh, corners = self.mesh, self.corners[triangles]
        uvs = next((it for it in self.uv_maps() if shading.uv_map in ("", it.name)), None)
        colors = None if shading.colors is None else mesh.color_attributes.get(shading.colors or mesh.color_attributes.default_color_name)
        is_smooth = mesh.normals_domain != "FACE" or shading.is_anisotropic
        if shading.atlases:
            used, indices = corners.ravel(), np.arange(corners.size, dtype=np.int32).reshape(-1, 3)
        else:
            # Corners with the same vertex are one, unless their attributes may differ.
            are_apart = uvs or (colors and colors.domain == "CORNER") or (is_smooth and mesh.normals_domain != "POINT")
            keys = corners if are_apart else self.vertices[corners]
            corner_of = np.full(len(self.vertices) if are_apart else len(self.positions), -1, np.int32)
            corner_of[keys] = corners
            used, indices = corner_of[corner_of >= 0], (np.cumsum(corner_of >= 0, dtype=np.int32) - 1)[keys]
        arrays = {"positions": self.positions[self.vertices[used]], "triangles": indices}
        if is_smooth:
            arrays["normals"] = self.normals[used]
        if uvs:
            arrays["uvs"] = flipped(read(uvs.uv, "vector", 2)[used])
        if colors:
            arrays["colors"] = self.attribute(colors, used)[:, :3]
        if shading.is_anisotropic and "normal" not in (shading.surface or {}):
            x, y, _ = ((arrays["positions"] - mesh.texspace_location) / np.array(mesh.texspace_size)).T
            arrays["tangents"] = np.column_stack([-y, x + 1e-9 * (x == 0), 0 * x])
        return arrays

    def for_baking(self, triangles: NDArray[Any] | slice, matrix: Any) -> Arrays:
        """What `bake_process.py` makes a mesh of."""
        mesh, corners = self.mesh, self.corners[triangles].ravel()
        arrays = {"positions": self.positions, "triangles": self.vertices[corners].reshape(-1, 3), "normals": self.normals[corners]}
        arrays |= {"matrix": np.array(matrix), "texture space": np.array([mesh.texspace_location, mesh.texspace_size])}
        # A mesh has eight UV maps at most, and the atlas is one.
        arrays |= {f"uv {it.name}": read(it.uv, "vector", 2)[corners] for it in self.uv_maps()[:7]}
        for it in sorted(mesh.attributes, key=lambda it: it.name != mesh.color_attributes.default_color_name):
            if it.data_type in TYPES and it.domain != "EDGE" and not (it.is_internal or it.is_required or it.name in mesh.uv_layers):
                arrays[f"attribute {it.name}"] = self.attribute(it, corners)
        return arrays
