"""Does claro show what Cycles shows? Both render the same scenes, in Blender as the module `bpy`.

A scene passes when each channel's mean is within 2% of Cycles', or 5% for a Principled setting, and no more than 5% of its tiles are off by over 15%.
"""

import argparse
import functools
import sys
from pathlib import Path

import blender_cases as cases
import bpy
import in_blender as it
import model
import numpy as np
from in_blender import Node, Pixels
from PIL import Image

import scenes

TILE = 8
# docs/blender.md says why these miss that. They must stay within 15%.
DIFFERING = {"rough glass", "glass 1", "white glass 1", "subsurface", "hair", "hair, by melanin"}


def imported(scene: model.Scene) -> None:
    model.write_glb(scene, it.FOLDER / "scene.glb")
    with it.quietly():
        bpy.ops.import_scene.gltf(filepath=str(it.FOLDER / "scene.glb"), loglevel=40)
    own = bpy.context.scene
    own.camera = next(thing for thing in own.objects if thing.type == "CAMERA")
    own.cycles.max_bounces = own.claro.bounces = scene.bounces - 1
    own.cycles.samples = own.claro.samples = 4 * own.claro.samples
    if scene.environment:
        it.world(Node("TexEnvironment", image=bpy.data.images.load(str(scene.environment.resolve()))))


def judge(ours: Pixels, theirs: Pixels) -> tuple[float, float]:
    """The bias of the channel with the most, and the share of tiles that are off."""
    biases = ours.mean((0, 1), float) / theirs.mean((0, 1), float) - 1
    own, other = (image.reshape(len(image) // TILE, TILE, -1, TILE, 3).mean((1, 3)) for image in (ours, theirs))
    is_off = np.abs(own - other).sum(2) > 0.15 * (other.sum(2) + 0.5 * other.sum(2).mean())
    return float(max(biases, key=abs)), float(is_off.mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("extension", type=Path, help="the zip")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="of scenes, or of the groups accuracy, lamps, cameras, objects, nodes and principled")
    parser.add_argument("--spp", type=int, default=128, help="the samples of a pixel; the accuracy scenes have four times as many")
    parser.add_argument("--montage", type=Path, metavar="FILE.png", help="shows each of claro's pictures above that of Cycles")
    scenes.add_arguments(parser)
    options = parser.parse_args()
    extension = it.install(options.extension)
    accuracy: dict[str, cases.Build] = {name: functools.partial(imported, scene) for name, scene in scenes.chosen(options, scenes.ACCURACY)}
    groups = {"accuracy": accuracy, "lamps": cases.LIGHTS, "cameras": cases.CAMERAS, "objects": cases.OBJECTS, "nodes": cases.NODES, "principled": cases.PRINCIPLED}
    chosen = [(group, name, build) for group, own in groups.items() for name, build in own.items() if not options.only or {group, name} & {*options.only}]
    print(f"Blender {bpy.app.version_string}")
    failed, pairs, matches = [], [], 0
    for group, name, build in chosen:
        it.reset(samples=options.spp)
        if bpy.app.version < (4, 3) and name in ("conductor", "diffuse roughness"):
            continue
        build()
        try:
            pairs.append([it.render(engine)[..., :3] for engine in ("CLARO", "CYCLES")])
        except RuntimeError as error:
            failed.append(name)
            print(f"{group:11}{name:28} FAIL {error}", flush=True)
            continue
        bias, off = judge(*pairs[-1])
        passes = abs(bias) <= (0.05 if group == "principled" else 0.02) and off <= 0.05
        verdict = "ok" if passes else "differs" if name in DIFFERING and abs(bias) <= 0.15 else "FAIL"
        matches += passes
        failed += [name] * (verdict == "FAIL")
        notes = "; ".join(text for texts in extension.notes.latest.values() for text in texts)
        print(f"{group:11}{name:28} {verdict:7} bias {bias:+7.2%}  tiles off {off:6.1%}  {notes}", flush=True)
    if options.montage:
        shown = [np.vstack(pair) for pair in pairs] + [np.vstack(pairs[0]) * 0] * (-len(pairs) % 16)
        sheet = np.vstack([np.hstack(shown[first : first + 16]) for first in range(0, len(shown), 16)])
        Image.fromarray((255 * (sheet / (sheet + 0.5)) ** (1 / 1.5)).astype(np.uint8)).save(options.montage)
    print(f"{matches} of {len(pairs)} scenes match", *failed, sep="; ")
    sys.exit(bool(failed) or not chosen)


if __name__ == "__main__":
    main()
