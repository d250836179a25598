"""Does claro scatter light in volumes and under surfaces as Mitsuba 3's `volpath` does?

A scene passes when each channel's mean is within 2% of Mitsuba's. The exit status is 1 if one fails.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import mitsuba as mi
import numpy as np
from model import Array
from product import read_rgb

MEAN = 0.02
SIDE = 32
LOOK = (2.0, 1.5, 3.0)


def ours(binary: str, scene: Path, spp: int, folder: Path) -> Array:
    subprocess.run([binary, "render", scene, "-o", folder / "out.exr", "--spp", str(spp)], check=True, capture_output=True)
    return read_rgb(folder / "out.exr")


def pair(binary: str, material: str, box: Array, peer: dict[str, object], spp: int, folder: Path) -> tuple[Array, Array]:
    """A box of this size under a sun and a dim sky, seen from near enough to fill the picture."""
    eye, sun = tuple(float(it) for it in np.array(LOOK) * box.min() / 2), (-1.0, -1.0, 0.5)
    scene = folder / "box.ron"
    scene.write_text(f"""Scene(
        version: 1, size: ({SIDE}, {SIDE}), max_bounces: 1024, filter: Box, environment: Color(0.05),
        camera: (eye: {eye}, target: (0, 0, 0), fov: 25), lamps: [Directional(direction: {sun})],
        materials: {{"it": {material}}}, objects: [(shape: Box(size: {tuple(map(float, box))}), material: "it")])""")
    film = {"type": "hdrfilm", "width": SIDE, "height": SIDE, "filter": {"type": "box"}}
    view = mi.ScalarTransform4f().look_at(origin=eye, target=(0, 0, 0), up=(0, 1, 0))
    loaded = mi.load_dict({
        "type": "scene",
        "integrator": {"type": "volpath", "max_depth": -1, "rr_depth": 64},
        "sensor": {"type": "perspective", "fov": 25.0, "to_world": view, "film": film},
        "sky": {"type": "constant", "radiance": {"type": "rgb", "value": 0.05}},
        "sun": {"type": "directional", "direction": sun, "irradiance": {"type": "rgb", "value": 1.0}},
        "box": {"type": "cube", "to_world": mi.ScalarTransform4f().scale(list(box / 2)), **peer},
    })  # fmt: skip
    return ours(binary, scene, spp, folder), np.array(mi.render(loaded, spp=spp), np.float64)


def slab(binary: str, spp: int, folder: Path) -> tuple[Array, Array]:
    """Mitsuba's has the albedo that gives the colour, behind a surface that lets all light through diffusely."""
    color, radius = np.array([0.9, 0.6, 0.3]), np.array([0.08, 0.06, 0.05])
    albedo = 1 - (4.09712 + 4.20863 * color - np.sqrt(9.59217 + 41.6808 * color + 17.7126 * color**2)) ** 2
    medium = {"type": "homogeneous", "albedo": {"type": "rgb", "value": list(albedo)}, "scale": 20.0}
    medium["sigma_t"] = {"type": "rgb", "value": list(0.05 / radius)}
    surface = {"type": "principledthin", "base_color": {"type": "rgb", "value": 1.0}, "diff_trans": 2.0}
    material = f"Diffuse(color: {tuple(map(float, color))}, subsurface: 1, subsurface_radius: {tuple(map(float, radius))})"
    return pair(binary, material, np.array([4.0, 0.6, 4.0]), {"bsdf": surface, "interior": medium}, spp, folder)


def cloud(binary: str, file: Path, spp: int, folder: Path) -> tuple[Array, Array]:
    """Mitsuba reads no VDB, so it gets the dense grid that `claro convert` writes."""
    subprocess.run([binary, "convert", file, "-o", folder / "dense.ron"], check=True, capture_output=True)
    (dense,) = folder.glob("dense*/*.vol")
    voxels = np.array(mi.VolumeGrid(str(dense)).size(), np.float64)
    # A sparse grid's box ends at its outermost voxels' centres.
    box = (voxels - 1) / voxels.max()
    span = voxels / voxels.max()
    placed = mi.ScalarTransform4f().scale(list(span)).translate([-0.5] * 3)
    medium = {"type": "heterogeneous", "scale": 40.0, "albedo": 0.9, "phase": {"type": "hg", "g": 0.5}}
    medium["sigma_t"] = {"type": "gridvolume", "filename": str(dense), "to_world": placed}
    name = re.sub(r'(["\\])', r"\\\1", file.resolve().as_posix())
    material = f'Volume(density: 40, albedo: 0.9, phase_anisotropy: 0.5, density_grid: (file: "{name}"))'
    return pair(binary, material, box, {"bsdf": {"type": "null"}, "interior": medium}, spp, folder)


def judge(name: str, mine: Array, theirs: Array) -> bool:
    error = np.abs(mine.mean((0, 1)) / theirs.mean((0, 1)) - 1).max()
    print(f"{name:56} {'ok  ' if error <= MEAN else 'FAIL'} {error:.2%}", flush=True)
    return bool(error <= MEAN)


def check(binary: str, file: Path, spp: int, folder: Path) -> bool:
    if file.suffix != ".xml":
        return judge(file.name, *cloud(binary, file, spp, folder))
    theirs = np.array(mi.render(mi.load_file(str(file)), spp=spp), np.float64)
    return judge(file.name, ours(binary, file, spp, folder), theirs[..., :3])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="the claro program")
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="Mitsuba scenes, and VDB files of density")
    parser.add_argument("--spp", type=int, default=512)
    options = parser.parse_intermixed_args()
    mi.set_variant("scalar_rgb")
    results = []
    for path in [None, *options.files]:
        with tempfile.TemporaryDirectory() as scratch:
            work = Path(scratch)
            if path is None:
                results.append(judge("a subsurface slab", *slab(options.binary, options.spp, work)))
            else:
                results.append(check(options.binary, path, options.spp, work))
    sys.exit(not all(results))
