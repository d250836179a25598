"""Keeps a `claro.Scene` the same as a dependency graph, changing only what differs."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import claro
import numpy as np

from . import lights, world
from .bake import Baker
from .geometry import Part, Shapes
from .inputs import ZERO, Inputs
from .materials import DEFAULT, Materials, Shading, emits, shading_of
from .notes import Note
from .space import Floats, placed

SHAPES = {"MESH", "CURVES", "POINTCLOUD", "VOLUME"}
RAYS = ("camera", "diffuse", "glossy", "transmission", "volume_scatter", "shadow")


@dataclass
class Geometry:
    parts: list[Part]
    notes: list[str]


@dataclass
class Placed:
    instance: claro.Instance
    # What it was last given, but for its transform.
    settings: dict[str, Any]
    transform: bytes
    pass_index: int


@dataclass
class Pass:
    """What one update has found so far. What it does not find is removed."""

    depsgraph: Any
    # The original data blocks whose geometry has changed; `None` if any may have.
    stale: set[int] | None
    shadings: dict[str, Shading] = field(default_factory=dict)
    needs: dict[str, tuple[Any, ...]] = field(default_factory=dict)
    geometries: dict[Any, Geometry] = field(default_factory=dict)
    materials: dict[Any, claro.Material] = field(default_factory=dict)
    placed: set[Any] = field(default_factory=set)


class SceneSync:
    def __init__(self) -> None:
        self.scene, self.baker = claro.Scene(), Baker()
        self.shapes, self.library = Shapes(self.scene, self.baker), Materials(self.scene)
        self.geometries: dict[Any, Geometry] = {}
        self.materials: dict[Any, claro.Material] = {}
        # In the order of the scene's instances.
        self.placed: dict[Any, Placed] = {}
        self.world: str | None = None
        self.world_notes: list[str] = []
        self.fog: claro.Material | None = None
        self.notes: dict[str, list[str]] = {}

    def note_on(self, owner: str) -> Note:
        def note(text: str) -> None:
            if text not in self.notes.setdefault(owner, []):
                self.notes[owner].append(text)

        return note

    def update(self, depsgraph: Any, follows_updates: bool = False, is_shown: Callable[[Any], bool] = lambda _: True) -> None:
        """With `follows_updates`, it trusts the graph to list all that has changed since the last call."""
        updates = list(depsgraph.updates) if follows_updates else []
        changed = {(it.id.id_type, it.id.name_full) for it in updates}
        now = Pass(depsgraph, {it.id.original.as_pointer() for it in updates if it.is_updated_geometry} if follows_updates else None)
        for name in [it.partition("\n")[0] for it in self.library.images]:
            if not follows_updates or ("IMAGE", name) in changed:
                self.library.forget_image(name)
        # An image or a group of nodes may be in any material.
        is_any_stale = not follows_updates or any(kind in ("IMAGE", "NODETREE") for kind, _ in changed)
        self.materials = {key: it for key, it in self.materials.items() if not is_any_stale and ("MATERIAL", key[0]) not in changed}
        self.notes, self.baker.frame, self.baker.size = {}, depsgraph.scene.frame_current, depsgraph.scene.claro.bake_size
        for light in reversed(self.scene.lights):
            light.remove()
        try:
            name = depsgraph.scene.world and depsgraph.scene.world.name_full
            if not follows_updates or name != self.world or ("WORLD", name) in changed:
                self.update_world(depsgraph)
            for text in self.world_notes:
                self.note_on(f"World {name}")(text)
            for instance in depsgraph.object_instances:
                if is_shown(instance.parent or instance.object):
                    self.update_object(instance, now)
        finally:
            self.baker.close()
        self.remove_the_rest(now)

    def update_world(self, depsgraph: Any) -> None:
        owner = depsgraph.scene_eval.world
        self.world, self.world_notes = owner and owner.name_full, []
        try:
            medium = world.set_environment(self.scene, Inputs(owner, self.baker, self.world_notes.append))
        except claro.Error as error:
            medium = None
            self.scene.set_environment("none")
            self.world_notes.append(f"It is left out: {error}")
        self.fog = self.library.add(medium.settings() | {"bsdf": "null"}, {}, self.world_notes.append) if medium else None
        self.scene.set_fog(self.fog)

    def update_object(self, instance: Any, now: Pass) -> None:
        thing = instance.object
        note = self.note_on(f"Object {thing.name_full}")
        try:
            if thing.type == "LIGHT" and instance.show_self:
                lights.add_light(self.scene, thing, placed(instance.matrix_world), Inputs(thing.data, self.baker, note))
                note_rays(thing, RAYS[1:-1], note)
            elif thing.type in SHAPES:
                self.place(instance, now, note)
        except claro.Error as error:
            note(f"It is left out: {error}")

    def shading(self, material: Any, now: Pass) -> Shading:
        name = material.name_full if material else ""
        if name not in now.shadings:
            try:
                now.shadings[name] = shading_of(material, self.baker)
            except claro.Error as error:
                now.shadings[name] = Shading(name, DEFAULT, notes=[f"It is taken as grey: {error}"])
            now.needs[name] = now.shadings[name].needs()
            for text in now.shadings[name].notes:
                self.note_on(f"Material {name}")(text)
        return now.shadings[name]

    def geometry(self, instance: Any, shadings: list[Shading], now: Pass) -> Geometry:
        thing = instance.object
        has_hair = instance.show_particles and len(thing.particle_systems) > 0
        key = (thing.data.as_pointer(), instance.show_self, has_hair and thing.name_full, self.baker.size, *(now.needs[it.name] for it in shadings))
        # A volume's parts hold its medium.
        key += (repr(shadings[0].medium), thing.matrix_world.determinant()) if thing.type == "VOLUME" else ()
        owners = {it.original.as_pointer() for it in (thing, thing.data, instance.parent) if it}
        if key in now.geometries:
            return now.geometries[key]
        if key in self.geometries and now.stale is not None and not owners & now.stale:
            return now.geometries.setdefault(key, self.geometries[key])
        found = Geometry([], [])
        found.parts += self.shapes.parts(thing, shadings, found.notes.append) if instance.show_self else []
        found.parts += self.shapes.hair(thing, len(shadings), now.depsgraph.mode == "RENDER") if has_hair else []
        return now.geometries.setdefault(key, found)

    def material(self, thing: Any, part: Part, shading: Shading, now: Pass, note: Note) -> claro.Material:
        is_unseen_light = not thing.visible_camera and emits(shading.surface or {})
        note_rays(thing, RAYS[1:-1] if is_unseen_light else RAYS, note)
        key = (shading.name, tuple(it.name for it in part.baked), part.settings and part, thing.is_shadow_catcher, is_unseen_light)
        if key not in now.materials and key not in self.materials:
            settings = part.settings or (shading.medium.settings() if shading.medium else {})
            settings = settings | ({"bsdf": "null"} if part.settings or not shading.surface else shading.surface)
            settings |= {"name": shading.name, "shadow_catcher": thing.is_shadow_catcher}
            if is_unseen_light:
                settings = {"name": shading.name, "bsdf": "null", "color": ZERO, "emission": settings["emission"]}
            self.materials[key] = self.library.add(settings, part.textures(shading), self.note_on(f"Material {shading.name}"))
        return now.materials.setdefault(key, self.materials[key])

    def place(self, instance: Any, now: Pass, note: Note) -> None:
        thing, override = instance.object, now.depsgraph.view_layer_eval.material_override
        materials = [override or it.material for it in thing.material_slots] or [override]
        shadings = [self.shading(it, now) for it in materials]
        geometry, matrix = self.geometry(instance, shadings, now), placed(instance.matrix_world)
        for text in geometry.notes:
            note(text)
        if thing.is_holdout:
            note("It is no holdout, and shows as it is")
        identity = (thing.name_full, instance.is_instance and (instance.parent.name_full, instance.persistent_id[:]))
        for number, (part, transform) in enumerate(placements(geometry, matrix)):
            settings = {"shape": part.shape, "material": self.material(thing, part, shadings[part.slot], now, note), "name": thing.name_full}
            key = (identity, number)
            if (known := self.placed.get(key)) is None:
                self.placed[key] = Placed(self.scene.add_instance(transform=transform, **settings), settings, transform.tobytes(), thing.pass_index)
            else:
                if (known.settings, known.transform) != (settings, transform.tobytes()):
                    known.instance.edit(transform=transform, **settings)
                self.placed[key] = Placed(known.instance, settings, transform.tobytes(), thing.pass_index)
            now.placed.add(key)

    def remove_the_rest(self, now: Pass) -> None:
        # The last is the cheapest to remove.
        for key in [it for it in reversed(self.placed) if it not in now.placed]:
            self.placed.pop(key).instance.remove()
        self.geometries, self.materials = now.geometries, now.materials
        self.shapes.keep({part.shape for it in now.geometries.values() for part in it.parts})
        self.library.keep({*now.materials.values(), *([self.fog] if self.fog else [])})

    def pass_indices(self) -> Floats:
        """For each id of a picture's layer. Those past the instances are lights."""
        return np.array([0, *(it.pass_index for it in self.placed.values()), 0], np.float32)


def placements(geometry: Geometry, matrix: Floats) -> Iterator[tuple[Part, Floats]]:
    for part in geometry.parts:
        for transform in [matrix] if part.transforms is None else (matrix @ it for it in part.transforms):
            yield part, transform


def note_rays(thing: Any, rays: tuple[str, ...], note: Note) -> None:
    if hidden := [it.replace("_", " ") for it in rays if not getattr(thing, f"visible_{it}")]:
        note(f"It is not hidden from these rays: {', '.join(hidden)}")
    if thing.light_linking.receiver_collection or thing.light_linking.blocker_collection:
        note("Its light linking is left out")
