"""What an evaluated object's data becomes: shapes in claro's scene, each for one slot of materials."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import claro
import numpy as np

from . import curves, grids
from .bake import Baker, digest
from .images import Pixels
from .inputs import Atlas
from .materials import Shading
from .meshes import MeshReader, flipped, read
from .notes import Note
from .shaders import Settings
from .space import Floats

# Cycles' radius of a point that has none.
USUAL_RADIUS = 0.01


@dataclass(eq=False)
class Part:
    shape: claro.Mesh | Literal["sphere"]
    slot: int
    # It is placed once for each of these, in its object's space; without them, once.
    transforms: list[Floats] | None = None
    # One for each of its material's atlases.
    baked: list[Pixels] = field(default_factory=list)
    # Those of a volume, in place of its material's.
    settings: Settings | None = None

    def textures(self, shading: Shading) -> dict[Atlas, Pixels]:
        """What is not a mesh has no atlas, and is grey where it would read one."""
        grey = [Pixels(f"grey {it.is_normal}", np.array([[[0.5, 0.5, 1 if it.is_normal else 0.5]]])) for it in shading.atlases]
        return dict(zip(shading.atlases, self.baked or grey, strict=True))


class Shapes:
    """Adds meshes to a scene. One that is there already is not sent again."""

    def __init__(self, scene: claro.Scene, baker: Baker) -> None:
        self.scene, self.baker = scene, baker
        self.meshes: dict[str, claro.Mesh] = {}

    def add(self, arrays: dict[str, Any]) -> claro.Mesh:
        if (key := digest(arrays)) not in self.meshes:
            self.meshes[key] = self.scene.add_curves(**arrays) if "counts" in arrays else self.scene.add_mesh(**arrays)
        return self.meshes[key]

    def box(self, transform: Floats) -> claro.Mesh:
        if (key := digest({"box": transform})) not in self.meshes:
            self.meshes[key] = self.scene.add_box(transform)
        return self.meshes[key]

    def keep(self, used: set[Any]) -> None:
        for key in [key for key, it in self.meshes.items() if it not in used]:
            self.meshes.pop(key).remove()

    def parts(self, thing: Any, shadings: list[Shading], note: Note) -> Iterator[Part]:
        data, first = thing.data, shadings[0]
        if thing.type == "VOLUME":
            if found := grids.of_volume(data, thing.matrix_world, first.medium or grids.SMOKE, note):
                yield Part(self.box(found[1]), 0, settings=found[0])
        elif any(it.type == "FLUID" and it.fluid_type == "DOMAIN" and it.domain_settings.domain_type == "GAS" for it in thing.modifiers):
            note("Its simulation is left out. Import its OpenVDB cache as a volume object")
        elif thing.type == "MESH":
            yield from self.mesh_parts(thing, shadings)
        elif len(data.points):
            if first.atlases or first.colors is not None or len(shadings) > 1:
                note("It takes its first material alone, and grey for attributes and for nodes that need baking")
            yield self.spheres(data) if thing.type == "POINTCLOUD" else Part(self.add(curves.of_curves(data, first.uv_map is not None)), 0)

    def mesh_parts(self, thing: Any, shadings: list[Shading]) -> Iterator[Part]:
        reader = MeshReader(thing.data)
        for slot, triangles in reader.by_slot(len(shadings)).items():
            shading, baked = shadings[slot], list[Pixels]()
            arrays = reader.part(triangles, shading)
            if shading.atlases:
                outputs, are_normals = [it.output for it in shading.atlases], [it.is_normal for it in shading.atlases]
                uvs, baked = self.baker.on_mesh(thing.material_slots[slot].material, outputs, are_normals, reader.for_baking(triangles, thing.matrix_world))
                arrays["second_uvs"] = flipped(uvs)
            yield Part(self.add(arrays), slot, baked=baked)

    def spheres(self, cloud: Any) -> Part:
        centers, radii = read(cloud.attributes["position"].data, "vector", 3), cloud.attributes.get("radius")
        transforms = np.tile(np.eye(4, dtype=np.float32), (len(centers), 1, 1))
        transforms[:, :3, :3] *= read(radii.data, "value", 1)[:, None, None] if radii else USUAL_RADIUS
        transforms[:, :3, 3] = centers
        return Part("sphere", 0, list(transforms))

    def hair(self, thing: Any, slots: int, is_render: bool) -> Iterator[Part]:
        """Of its particle systems."""
        for modifier in (it for it in thing.modifiers if it.type == "PARTICLE_SYSTEM" and (it.show_render if is_render else it.show_viewport)):
            system = modifier.particle_system
            if (system.settings.type, system.settings.render_type) == ("HAIR", "PATH") and len(system.particles):
                yield Part(self.add(curves.of_particles(thing, system, is_render)), min(max(system.settings.material - 1, 0), slots - 1))
