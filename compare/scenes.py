"""The scenes that claro and Mitsuba 3 both render. Three need files of other people's, which are arguments."""

import argparse
import inspect
import zipfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from model import Array, Material, Part, Scene, Triple

WHITE = Material(color=(0.73, 0.73, 0.73))
RED = Material(color=(0.63, 0.065, 0.05))
GREEN = Material(color=(0.14, 0.45, 0.091))
GLASS = Material("glass")
MIRROR = Material("metal")


def place(at: Any = (0, 0, 0), scale: Any = 1.0, turn: float = 0.0, axis: Triple = (0, 1, 0)) -> Array:
    matrix: Array = trimesh.transformations.rotation_matrix(np.radians(turn), axis)  # type: ignore[no-untyped-call]
    matrix[:3, :3] *= np.broadcast_to(scale, 3)
    matrix[:3, 3] = at
    return matrix


def quad(corner: Any, u: Any, v: Any, material: Material) -> Part:
    """Faces along u x v."""
    vertices = np.add(corner, [(0, 0, 0), u, np.add(u, v), v], dtype=float)
    uv = np.array([(0, 1), (1, 1), (1, 0), (0, 0)], float)
    return Part(vertices, np.array([(0, 1, 2), (0, 2, 3)]), material, uv=uv)


def solid(mesh: Any, material: Material, *places: Array) -> Part:
    return Part(np.array(mesh.vertices), np.array(mesh.faces), material, list(places))


def box(material: Material, *places: Array) -> Part:
    return solid(trimesh.creation.box(), material, *places)


def ball(material: Material, *places: Array, detail: int = 3) -> Part:
    return solid(trimesh.creation.icosphere(detail), material, *places)


def ground(half: float, material: Material = WHITE) -> Part:
    return quad((-half, 0, half), (2 * half, 0, 0), (0, 0, -2 * half), material)


def statue(path: Path) -> Any:
    """A scan, one unit tall, standing on the origin."""
    mesh: Any
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            name = next(n for n in archive.namelist() if n.endswith(".ply"))
            mesh = trimesh.load(archive.open(name), "ply", process=False)
    else:
        mesh = trimesh.load(path, process=False)
    low, high = mesh.bounds
    foot = ((low[0] + high[0]) / 2, low[1], (low[2] + high[2]) / 2)
    return trimesh.Trimesh((mesh.vertices - foot) / (high - low)[1], mesh.faces, process=False)


def room(*contents: Part, back: Material = WHITE) -> Scene:
    walls = [
        ground(1),
        quad((-1, 2, -1), (2, 0, 0), (0, 0, 2), WHITE),
        quad((-1, 0, -1), (2, 0, 0), (0, 2, 0), back),
        quad((-1, 0, 1), (0, 0, -2), (0, 2, 0), RED),
        quad((1, 0, -1), (0, 0, 2), (0, 2, 0), GREEN),
        quad((-0.24, 1.98, -0.2), (0.48, 0, 0), (0, 0, 0.4), Material(emission=(17, 12, 4))),
    ]
    return Scene(walls + list(contents), (0, 1, 2.9), (0, 1, 0), 40)


def cornell() -> Scene:
    """Diffuse bounces and one area light."""
    scene = room(
        box(WHITE, place((-0.33, 0.6, -0.29), (0.6, 1.2, 0.6), 18)),
        box(WHITE, place((0.33, 0.3, 0.37), 0.6, -17)),
    )
    scene.eye = (0, 1, 3.3)
    return scene


def glass() -> Scene:
    """Refraction, total reflection, a mirror, and the caustics of both."""
    scene = room(
        ball(GLASS, place((0.42, 0.41, 0.3), 0.4)),
        box(MIRROR, place((-0.45, 0.6, -0.3), (0.55, 1.18, 0.55), 30)),
    )
    scene.eye, scene.bounces = (0, 1, 3.3), 16
    return scene


def plates() -> Scene:
    """Glossy plates under emitters of four sizes: needs multiple importance sampling."""
    parts = [ground(12, Material(color=(0.3, 0.3, 0.3)))]
    eye, emitters = np.array((0, 3, 10.0)), np.array((0, 5, -3.0))
    for row, roughness in enumerate((0.08, 0.14, 0.21, 0.3)):
        middle = np.array((0, 2.0 - 0.55 * row, 1.15 * row))
        normal = sum((p - middle) / np.linalg.norm(p - middle) for p in (eye, emitters))
        along = np.cross(normal / np.linalg.norm(normal), (1, 0, 0))
        metal = Material("metal", roughness=roughness)
        parts.append(quad(middle - (3.5, 0, 0) - along / 2, (7, 0, 0), along, metal))
    colors = ((1, 0.3, 0.2), (0.3, 1, 0.2), (0.2, 0.4, 1), (1, 0.9, 0.6))
    for column, (radius, color) in enumerate(zip((0.04, 0.1, 0.3, 0.7), colors)):
        emitter = Material(emission=tuple(c / radius**2 for c in color))
        parts.append(ball(emitter, place(emitters + (2 * column - 3, 0, 0), radius), detail=1))
    return Scene(parts, tuple(eye), (0, 0.6, 1), 30, bounces=1, spp=8192)


def textured() -> Scene:
    """An sRGB texture, and emitters and blocks instanced with uneven and mirrored scales."""
    y, x = np.mgrid[:256, :256]
    picture = np.dstack([x, 40 + 180 * ((x // 64 + y // 32) % 2), y]).astype("u1")
    emitter = quad((-0.5, -0.5, 0), (0, 1, 0), (1, 0, 0), Material(emission=(2, 5, 9)))
    emitter.places = [place((-0.6, 0.3, 0), (0.3, 0.4, 1)), place((0.6, 0.5, 0), (-0.2, 0.7, 1), 20)]
    blocks = box(
        WHITE,
        place((0, 0.15, 0.4), (0.7, 0.3, 0.2), 35),
        place((-0.5, 1.2, -0.5), (-0.2, 0.5, 0.3), 50, (1, 1, 0)),
    )
    scene = room(emitter, blocks, back=Material(texture=picture))
    scene.eye = (0, 1, 3.3)
    return scene


def lights() -> Scene:
    """4,096 small emitters of very unequal power over a town of blocks."""
    random = np.random.default_rng(1)
    grid = [(x, z) for x in range(-31, 32, 2) for z in range(-31, 32, 2)]
    heights = random.uniform(0.4, 2.5, len(grid))
    blocks = box(WHITE, *[place((x, h / 2, z), (1, h, 1)) for (x, z), h in zip(grid, heights)])
    parts = [ground(40), blocks]
    for _ in range(16):
        glow = random.uniform(0.2, 1, 3) * 10 ** random.uniform(0.7, 2.5)
        emitter = quad((-0.05, 0, -0.05), (0.1, 0, 0), (0, 0, 0.1), Material(emission=tuple(glow)))
        streets = random.integers(-15, 16, 256) * 2.0
        spots = np.column_stack([streets, random.uniform(0.8, 3, 256), random.uniform(-32, 32, 256)])
        emitter.places = [place(spot) for spot in spots]
        parts.append(emitter)
    return Scene(parts, (3, 12, 22), (0, 0, 8), 45)


def sky(bunny: Path, environment: Path) -> Scene:
    """A scan under a map with a hard sun: the map's orientation and its sampling."""
    scan = solid(statue(bunny), Material(color=(0.7, 0.5, 0.3)), place())
    probe = ball(Material("metal", roughness=0.3), place((1, 0.3, 0.2), 0.3))
    return Scene([ground(3), scan, probe], (0.6, 1.1, 3.2), (0.2, 0.45, 0), 35, environment)


def sponza(sponza: Path, environment: Path) -> Scene:
    """An interior of 262,205 triangles, lit by sun and sky through its roof."""
    parts = []
    atrium: Any = trimesh.load_scene(sponza, process=False)
    for mesh in atrium.dump():
        color = tuple(float(c) / 255 for c in mesh.visual.material.baseColorFactor[:3])
        parts.append(solid(mesh, Material(color=color), place()))
    return Scene(parts, (-120, 20, -4), (100, 40, -4), 60, environment)


def armadillos(armadillo: Path, environment: Path) -> Scene:
    """100 instances of a 345,944-triangle scan in clay, metal and glass."""
    mesh = statue(armadillo)
    random = np.random.default_rng(2)
    spots = [place((x - 4.5, 0, z - 4.5), 1, random.uniform(0, 360)) for x in range(10) for z in range(10)]
    materials = (Material(color=(0.7, 0.35, 0.2)), Material("metal", roughness=0.25), GLASS)
    parts = [solid(mesh, m, *spots[i::3]) for i, m in enumerate(materials)]
    return Scene([ground(20), *parts], (0.5, 3, 7), (0, 0, 1.5), 40, environment)


SCENES: dict[str, Callable[..., Scene]] = {
    build.__name__: build for build in (cornell, glass, plates, textured, lights, sky, sponza, armadillos)
}
ACCURACY = ("cornell", "glass", "plates", "textured", "lights", "sky", "sponza")
RACE = ("cornell", "sponza", "armadillos", "lights")
FILES = {
    "bunny": "the Stanford bunny: a PLY, or a ZIP with one",
    "armadillo": "the Stanford armadillo, likewise",
    "sponza": "Crytek's Sponza as GLB, with a base colour factor for each material",
    "environment": "an HDR map with a hard sun",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("scenes", nargs="*", metavar="SCENE", help=", ".join(SCENES))
    for name, meaning in FILES.items():
        parser.add_argument(f"--{name}", type=Path, metavar="FILE", help=meaning)


def chosen(options: argparse.Namespace, usual: Sequence[str]) -> Iterator[tuple[str, Scene]]:
    """The scenes that were named; or else those of the usual ones whose files were given."""
    for name in options.scenes or usual:
        if name not in SCENES:
            raise SystemExit(f"unknown scene {name!r}; expected one of {', '.join(SCENES)}")
        files = {file: getattr(options, file) for file in inspect.signature(SCENES[name]).parameters}
        lacking = " and ".join(f"--{file}" for file, path in files.items() if not (path and path.is_file()))
        if not lacking:
            yield name, SCENES[name](**files)
        elif options.scenes or any(path and not path.is_file() for path in files.values()):
            raise SystemExit(f"{name} needs a file for {lacking}")
        else:
            print(f"{name:12} is left out: it needs {lacking}", flush=True)
