"""Does claro converge to the same picture as Mitsuba 3?

A scene passes when each channel's mean is within 1.5% of the reference and no more than 2% of its
16x12 tiles are off by over 8%. The exit status is 1 if one fails. A reference that is missing is
rendered first, with 131,072 samples a pixel, which is for a CUDA GPU.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import mitsuba as mi
import model
import numpy as np
import product
from model import Array, Scene

import scenes

SIZE, TILE = (128, 96), 8


def judge(image: Array, reference: Array) -> tuple[bool, float, float]:
    """Whether it passes, the worst channel's bias, and the share of tiles that are off."""
    if image.shape != reference.shape or not np.isfinite(image).all():
        return False, np.inf, 1.0
    bias = np.abs(image.mean((0, 1)) / reference.mean((0, 1)) - 1).max()
    shape = (SIZE[1] // TILE, TILE, SIZE[0] // TILE, TILE, 3)
    ours, theirs = (x.reshape(shape).mean((1, 3)) for x in (image, reference))
    floor = 0.25 * np.median(theirs.sum(2))
    off = (np.abs(ours - theirs).sum(2) / (theirs.sum(2) + floor) > 0.08).mean()
    return bool(bias <= 0.015 and off <= 0.02), bias, off


def make_reference(scene: Scene, path: Path) -> None:
    print(f"rendering {path} with Mitsuba", flush=True)
    mi.set_variant("cuda_ad_rgb", "scalar_rgb")
    with tempfile.TemporaryDirectory() as scratch:
        loaded = model.to_mitsuba(scene, *SIZE, scratch)
    passes = [np.array(mi.render(loaded, spp=4096, seed=seed)) for seed in range(32)]  # type: ignore[arg-type]
    mi.Bitmap(np.mean(passes, 0, np.float64).astype("f4")).write(str(path))


def check(binary: str, name: str, scene: Scene, references: Path) -> bool:
    reference = references / f"{name}.exr"
    if not reference.exists():
        make_reference(scene, reference)
    with tempfile.TemporaryDirectory() as scratch:
        glb = Path(scratch) / f"{name}.glb"
        model.write_glb(scene, glb)
        try:
            image, seconds = product.render(binary, scene, glb, SIZE, scene.spp)
        except (OSError, RuntimeError) as error:
            print(f"{name:12} FAIL {error}", flush=True)
            return False
    passed, bias, off = judge(image, product.read_rgb(reference))
    verdict = "ok  " if passed else "FAIL"
    print(f"{name:12} {verdict} bias {bias:6.2%}  tiles off {off:6.1%}  {seconds:.1f} s", flush=True)
    return passed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="the claro program")
    parser.add_argument("--references", type=Path, default=Path(__file__).parent / "reference", metavar="FOLDER")
    scenes.add_arguments(parser)
    options = parser.parse_intermixed_args()
    mi.set_variant("scalar_rgb")
    results = [check(options.binary, *it, options.references) for it in scenes.chosen(options, scenes.ACCURACY)]
    print(f"{sum(results)} of {len(results)} scenes match")
    sys.exit(not all(results))
