"""Does claro read Mitsuba's plugins as Mitsuba 3 does?

Both render the same small XML files. A picture is a grid of cells, each with one plugin. A cell passes when each
channel's mean is within 2% of Mitsuba's, and each of its ninths within 8%. The exit status is 1 if one fails.
"""

import argparse
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import mitsuba as mi
import numpy as np
from model import Array
from product import read_rgb

COLUMNS, CELL = 4, 18
MEAN, NINTH = 0.02, 0.08


def tag(element: str, kind: str, *inside: str, name: str = "", **properties: float | str | tuple[float, ...]) -> str:
    """A plugin. A property's Python type gives its XML tag."""
    tags = {bool: "boolean", int: "integer", float: "float", str: "string", tuple: "rgb"}
    for key, value in properties.items():
        text = " ".join(map(str, value)) if isinstance(value, tuple) else str(value)
        inside += (f'<{tags[type(value)]} name="{key}" value="{text.lower() if isinstance(value, bool) else text}"/>',)
    named = f' name="{name}"' if name else ""
    return f'<{element} type="{kind}"{named}>{"".join(inside)}</{element}>'


def bsdf(kind: str, *inside: str, **properties: float | str | tuple[float, ...]) -> str:
    return tag("bsdf", kind, *inside, name="", **properties)


def shape(kind: str, *inside: str, steps: str = "", **properties: float | str | tuple[float, ...]) -> str:
    """PLACE stands for the step into its cell."""
    return tag("shape", kind, f'<transform name="to_world">{steps}PLACE</transform>', *inside, name="", **properties)


def bitmap(name: str, file: str = "colors.png", *inside: str, **properties: float | str) -> str:
    return tag("texture", "bitmap", *inside, name=name, filename=file, **properties)


def view(kind: str, steps: str, **properties: float | str) -> str:
    return tag("sensor", kind, f'<transform name="to_world">{steps}</transform>FILM', name="", **properties)


@dataclass
class Sheet:
    cells: dict[str, str]
    light: str
    # Without one, the cells are seen in parallel from +Z.
    sensor: str = ""
    integrator: str = "path"


def sheets() -> dict[str, Sheet]:
    orange, blue = (0.8, 0.4, 0.1), (0.2, 0.4, 0.9)
    matte, gold = bsdf("diffuse", reflectance=orange), bsdf("roughconductor", material="Au", alpha=0.3)
    pictured = bsdf("diffuse", bitmap("reflectance"))
    leaning, behind = '<rotate x="0.8" y="0.6" angle="35"/>', '<rotate y="1" angle="160"/>'
    mirrored, small = '<scale x="-1"/>', '<scale value="0.7"/>'
    uv = '<transform name="to_uv"><scale x="2" y="1.5"/><rotate z="1" angle="20"/><translate x="0.3"/></transform>'
    sky = tag("emitter", "envmap", filename="sky.exr")
    tilted = '<transform name="to_world"><rotate x="0.96" z="0.28" angle="70"/></transform>'
    unshadowed = {"use_shadowing_function": False}
    balls = {
        "conductor": bsdf("conductor", material="Cu"),
        "beckmann": gold,
        "ggx": bsdf("roughconductor", distribution="ggx", alpha=0.6, eta=blue, k=(3.0, 2.0, 1.0)),
        "anisotropic": bsdf("roughconductor", alpha_u=0.1, alpha_v=0.5, specular_reflectance=orange),
        "dielectric": bsdf("dielectric", int_ior="water", specular_transmittance=orange),
        "bubble": bsdf("dielectric", int_ior=1.0, ext_ior=1.4, specular_reflectance=blue),
        "rough dielectric": bsdf("roughdielectric", alpha=0.4),
        "thin dielectric": bsdf("thindielectric", int_ior=2.2),
        "plastic": bsdf("plastic", diffuse_reflectance=orange, int_ior=1.9),
        "nonlinear plastic": bsdf("plastic", diffuse_reflectance=(0.95, 0.6, 0.2), nonlinear=True),
        "rough plastic": bsdf("roughplastic", diffuse_reflectance=blue, alpha=0.4),
        "ggx plastic": bsdf("roughplastic", diffuse_reflectance=(1.0, 0.8, 0.3), distribution="ggx", nonlinear=True),
        "blend": bsdf("blendbsdf", matte, gold, weight=0.3),
        "blends": bsdf("blendbsdf", bsdf("blendbsdf", matte, gold, weight=0.6), pictured, bitmap("weight")),
        "mask": bsdf("mask", bsdf("twosided", matte), bitmap("opacity")),
        "bumpy ball": bsdf("bumpmap", matte, bitmap("height", "heights.exr", raw=True), scale=0.3, **unshadowed),
    }
    sides = {
        "back": shape("rectangle", matte, steps=behind),
        "two-sided": shape("rectangle", bsdf("twosided", matte), steps=behind),
        "two materials": shape("rectangle", bsdf("twosided", matte, gold), steps=behind),
        "flipped": shape("rectangle", pictured, steps=behind, flip_normals=True),
        "bump": shape("rectangle", bsdf("bumpmap", gold, bitmap("height", "heights.exr", raw=True), scale=0.3, **unshadowed)),
        "normal map": shape("rectangle", bsdf("normalmap", matte, bitmap("normalmap", "normals.png", raw=True), **unshadowed)),
        "checkerboard": shape("rectangle", bsdf("diffuse", tag("texture", "checkerboard", uv, name="reflectance"))),
        "raw, mirrored": shape("rectangle", bsdf("diffuse", bitmap("reflectance", "colors.png", uv, raw=True, wrap_mode="mirror"))),
        "sphere": shape("sphere", pictured, steps=leaning),
        "cube": shape("cube", pictured, steps=small + leaning),
        "cube's back": shape("cube", pictured, steps=small + behind + '<rotate x="1" angle="-40"/>'),
        "disk": shape("disk", pictured, steps=leaning),
        "cylinder": shape("cylinder", pictured, steps='<translate z="-0.5"/><rotate x="0.6" y="0.8" angle="70"/>', radius=0.7),
        "obj": shape("obj", pictured, steps=leaning, filename="dome.obj"),
        "mirrored obj": shape("obj", pictured, steps=mirrored + behind, filename="dome.obj", face_normals=True),
        "ply": shape("ply", pictured, steps=leaning, filename="dome.ply"),
    }
    spectrum = '<spectrum name="{}" value="400:0.1, 500:0.7, 600:0.3, 700:0.9"/>'
    down = '<transform name="to_world"><translate z="-1"/><rotate x="1" angle="180"/>PLACE</transform>'
    lights = {
        "point": tag("emitter", "point", down, intensity=blue),
        "spot": tag("emitter", "spot", down, intensity=orange, cutoff_angle=50.0, beam_width=15.0),
        "area": shape("rectangle", tag("emitter", "area", bitmap("radiance")), steps='<translate z="0.3"/>'),
        "area, facing away": shape("disk", tag("emitter", "area", radiance=blue), steps=small + behind + '<translate z="0.5"/>'),
        "spectrum": shape("sphere", tag("emitter", "area", spectrum.format("radiance"))),
        "uniform": shape("sphere", tag("emitter", "area", '<spectrum name="radiance" value="0.5"/>')),
        "reflectance": shape("sphere", bsdf("diffuse", spectrum.format("reflectance"))),
        "instance": tag("shape", "shapegroup", tag("shape", "cube", gold)).replace(">", ' id="group">', 1)
        + shape("instance", '<ref id="group"/>', steps=small + leaning),
    }
    # Mitsuba gives a linear curve no tangent, so its hair is right only on a B-spline.
    curves = {
        "linear curve": shape("linearcurve", matte, filename="curls.txt"),
        "scaled curve": shape("linearcurve", gold, steps=small + leaning, filename="curls.txt"),
        "b-spline": shape("bsplinecurve", matte, filename="curls.txt"),
        "brown hair": shape("bsplinecurve", bsdf("hair"), filename="curls.txt"),
        "blond hair": shape("bsplinecurve", bsdf("hair", eumelanin=0.2, scale_tilt=6.0), steps=leaning, filename="curls.txt"),
        "red hair": shape("bsplinecurve", bsdf("hair", eumelanin=0.1, pheomelanin=1.5), steps=behind, filename="curls.txt"),
        "dyed hair": shape("bsplinecurve", bsdf("hair", sigma_a=orange, azimuthal_roughness=0.7), filename="curls.txt"),
        "rough hair": shape("bsplinecurve", bsdf("hair", longitudinal_roughness=0.8, int_ior=1.9), filename="curls.txt"),
    }

    def inside(kind: str, *parts: str, **properties: float | tuple[float, ...]) -> str:
        return tag("medium", kind, *parts, name="interior", **properties)

    null, milky = bsdf("null"), inside("homogeneous", albedo=orange, scale=3.0)
    cube = '<transform name="to_world"><translate value="-0.5"/><scale value="2"/>PLACE</transform>'
    puff, hues = (tag("volume", "gridvolume", cube, name=name, filename=f"{name}.vol") for name in ("sigma_t", "albedo"))
    media = {
        "fog": shape("sphere", null, milky),
        "forwards": shape("sphere", null, inside("homogeneous", tag("phase", "hg", g=0.7), scale=3.0)),
        "backwards": shape("sphere", null, inside("homogeneous", tag("phase", "hg", g=-0.5), sigma_t=blue, scale=2.0)),
        "in glass": shape("sphere", bsdf("dielectric"), milky),
        "in a thin wall": shape("sphere", bsdf("thindielectric"), milky),
        "ink": shape("sphere", null, inside("homogeneous", sigma_t=orange, albedo=0.0)),
        "grid": shape("cube", null, inside("heterogeneous", puff, scale=4.0)),
        "coloured grid": shape("cube", null, inside("heterogeneous", puff, hues, scale=4.0)),
    }
    wall = tag("shape", "rectangle", '<transform name="to_world"><scale value="20"/></transform>')
    sun = tag("emitter", "directional", '<vector name="direction" value="1 -1 -2"/>', irradiance=(0.5, 0.4, 0.3))
    room = tag("shape", "rectangle", pictured, '<transform name="to_world"><scale value="3"/></transform>')
    room += tag("shape", "sphere", gold) + tag("shape", "sphere", matte, '<point name="center" value="1 -1.5 1"/>', radius=0.6)
    whole = {f"cell {i}": "" for i in range(8)}
    look = '<lookat origin="2, -5, 3" target="0, 0, 0.3" up="0, 0, 1"/>'
    return {
        "bsdfs": Sheet({name: shape("sphere", it) for name, it in balls.items()}, sky),
        "shapes": Sheet(sides, tag("emitter", "envmap", tilted, filename="sky.exr", scale=0.7)),
        "lights": Sheet(lights, wall + sun + tag("emitter", "constant", radiance=(0.05, 0.1, 0.15))),
        "curves": Sheet(curves, sky),
        "media": Sheet(media, sky + sun, integrator="volpath"),
        "mirrored": Sheet(whole, room + sky, view("perspective", mirrored + look, fov=30.0, fov_axis="smaller")),
        "clipped": Sheet(whole, room + sky, view("perspective", look, focal_length="30mm", near_clip=4.8, far_clip=7.0)),
        "lens": Sheet(whole, room + sky, view("thinlens", look, fov=60.0, aperture_radius=0.8, focus_distance=3.0)),
        "sunsky": Sheet(whole, room + tag("emitter", "sunsky", turbidity=4.0), view("perspective", look, fov=120.0)),
    }


def write_files(folder: Path) -> None:
    """The images and meshes that the scenes name."""
    v, u = (np.mgrid[:32, :64] + 0.5) / np.array([32, 64])[:, None, None]
    sky = np.dstack([0.2 + u, 1.2 - v, 0.3 + u * v]) + 6 * np.exp(-60 * ((u - 0.6) ** 2 + (v - 0.3) ** 2))[..., None]
    images = {
        "sky.exr": sky.astype("f4"),
        "heights.exr": (np.sin(2 * np.pi * u) * np.sin(np.pi * v) ** 2 / 2 + 0.5).astype("f4")[..., None],
        "colors.png": (255 * np.dstack([0.2 + 0.8 * u, 0.2 + 0.8 * v, 1 - 0.8 * u * v])).astype("u1"),
        "normals.png": (255 * np.dstack([0.3 + 0.4 * u, 0.7 - 0.3 * v, 0.95 + 0 * u])).astype("u1"),
    }
    for name, texels in images.items():
        mi.Bitmap(texels).write(str(folder / name))
    z, y, x = np.mgrid[:6, :12, :20] / np.array([5, 11, 19])[:, None, None, None]
    mi.VolumeGrid((x * y * (1.2 - z)).astype("f4")[..., None]).write(str(folder / "sigma_t.vol"))
    mi.VolumeGrid(np.stack([x, y, 1 - x * z], -1).astype("f4")).write(str(folder / "albedo.vol"))
    # They end in points, because Mitsuba leaves a B-spline's ends open.
    along = list(zip(np.linspace(-1.2, 1.2, 14), [0.001] * 3 + [0.09] * 8 + [0.001] * 3, strict=True))
    curls = ["".join(f"{t} {y + 0.2 * np.sin(3 * t + y)} {y * t} {r}\n" for t, r in along) for y in np.linspace(-0.7, 0.7, 7)]
    (folder / "curls.txt").write_text("\n".join(curls))
    side = 9
    points = [(x, y) for y in np.linspace(0, 1, side) for x in np.linspace(0, 1, side)]
    rows = [(2 * x - 1, 2 * y - 1, 2 * (x * (1 - x) + y * (1 - y)) - 0.5, x, y) for x, y in points]
    firsts = [y * side + x for y in range(side - 1) for x in range(side - 1)]
    faces = [face for i in firsts for face in ((i, i + 1, i + side + 1), (i, i + side + 1, i + side))]
    lines = ["v {} {} {}\nvt {} {}".format(*row) for row in rows]
    lines += ["f " + " ".join(f"{i + 1}/{i + 1}" for i in face) for face in faces]
    (folder / "dome.obj").write_text("\n".join(lines) + "\n")
    lines = ["ply", "format ascii 1.0", f"element vertex {len(rows)}", *(f"property float {it}" for it in "xyzuv")]
    lines += [f"element face {len(faces)}", "property list uchar int vertex_indices", "end_header"]
    lines += [" ".join(map(str, row)) for row in rows] + ["3 {} {} {}".format(*face) for face in faces]
    (folder / "dome.ply").write_text("\n".join(lines) + "\n")


def to_xml(sheet: Sheet, spp: int) -> str:
    rows = len(sheet.cells) // COLUMNS
    film = tag("film", "hdrfilm", tag("rfilter", "box"), width=COLUMNS * CELL, height=rows * CELL)
    parallel = f'<scale x="{1.2 * COLUMNS}" y="{1.2 * COLUMNS}"/><lookat origin="0, 0, 9" target="0, 0, 0" up="0, 1, 0"/>'
    sensor = (sheet.sensor or view("orthographic", parallel)).replace("FILM", film + tag("sampler", "multijitter", sample_count=spp))
    cells = ""
    for i, cell in enumerate(sheet.cells.values()):
        x, y = 2.4 * (i % COLUMNS - (COLUMNS - 1) / 2), 2.4 * ((rows - 1) / 2 - i // COLUMNS)
        cells += cell.replace("PLACE", f'<translate x="{x}" y="{y}"/>')
    return f'<scene version="3.0.0">{tag("integrator", sheet.integrator, max_depth=12)}{sensor}{sheet.light}{cells}</scene>'


def errors(ours: Array, theirs: Array, side: int) -> Array:
    """For each cell, the worst error of a channel in its squares of this side."""
    floor = 0.2 * theirs.mean()
    mine, true = (it.reshape(-1, CELL // side, side, COLUMNS, CELL // side, side, 3).mean((2, 5)) for it in (ours, theirs))
    worst: Array = (np.abs(mine - true) / np.maximum(true, floor)).max((1, 3, 4)).ravel()
    return worst


def check(binary: str, name: str, sheet: Sheet, folder: Path, spp: int) -> bool:
    scene, out = folder / f"{name}.xml", folder / f"{name}.exr"
    scene.write_text(to_xml(sheet, spp))
    subprocess.run([binary, "render", scene, "-o", out], check=True)
    theirs = np.array(mi.render(mi.load_file(str(scene), optimize=False)), np.float64)
    mi.Bitmap(theirs.astype("f4")).write(str(folder / f"{name}-mitsuba.exr"))
    means, ninths = (errors(read_rgb(out), theirs, side) for side in (CELL, CELL // 3))
    passed = (means <= MEAN) & (ninths <= NINTH)
    print(f"{name:10} {passed.sum()} of {len(passed)} cells; worst mean {means.max():.2%}, worst ninth {ninths.max():.2%}")
    for cell, is_right, mean, ninth in zip(sheet.cells, passed, means, ninths, strict=True):
        if not is_right:
            print(f"  FAIL {cell}: mean {mean:.2%}, ninth {ninth:.2%}", flush=True)
    return bool(passed.all())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="the claro program")
    parser.add_argument("sheets", nargs="*", metavar="SHEET", help=f"some of {', '.join(sheets())} [default: all]")
    parser.add_argument("--spp", type=int, default=1024)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the files and pictures there")
    options = parser.parse_intermixed_args()
    mi.set_variant("scalar_rgb")
    with tempfile.TemporaryDirectory() as scratch:
        work = options.keep or Path(scratch)
        work.mkdir(exist_ok=True)
        write_files(work)
        results = [check(options.binary, it, sheets()[it], work, options.spp) for it in options.sheets or sheets()]
    sys.exit(not all(results))
