"""Races claro against Mitsuba 3 on the same machine, in one run.

`speed` is claro's samples per second over Mitsuba's. `to error` is how many times sooner
claro reaches the same error: (error x time) of Mitsuba over that of claro, at 256 samples,
against whichever of two Mitsuba samplers does better. Loading and compiling count for neither.
The error is noise alone, so the figures mean something only while accuracy.py passes.
"""

import argparse
import tempfile
import time
from pathlib import Path

import drjit as dr
import mitsuba as mi
import model
import numpy as np
import product
from model import Array, Scene
from scipy.ndimage import uniform_filter

import scenes

SPP = 256


def peer(scene: Scene, size: tuple[int, int], sampler: str) -> tuple[tuple[Array, ...], float]:
    """Three independent pictures, and the time of one (the best, less a four-sample run)."""
    with tempfile.TemporaryDirectory() as scratch:
        loaded = model.to_mitsuba(scene, *size, scratch, sampler)

    def run(spp: int, seed: int) -> tuple[float, Array]:
        start = time.perf_counter()
        image = mi.render(loaded, spp=spp, seed=seed)  # type: ignore[arg-type]
        dr.eval(image)
        dr.sync_thread()
        return time.perf_counter() - start, np.array(image, dtype=np.float64)

    overhead = min(run(4, seed)[0] for seed in (1, 2))
    times, images = zip(*(run(SPP, seed) for seed in (3, 4, 5)))
    return images, (min(times) - overhead) * SPP / (SPP - 4)


def error(first: Array, second: Array, weight: Array) -> float:
    """Relative variance of one picture, from two with different seeds.

    Each 8x8 tile counts for at most 1, so that a few fireflies do not decide the result.
    """
    terms = (first - second) ** 2 / 2 * weight
    rows, columns = (n // 8 for n in terms.shape[:2])
    tiles = terms[: rows * 8, : columns * 8].reshape(rows, 8, columns, 8, 3).mean((1, 3, 4))
    return float(np.minimum(tiles, 1).mean())


def ours(binary: str, scene: Scene, size: tuple[int, int]) -> tuple[tuple[Array, Array], float, float, float]:
    """Two pictures, the time of one (a long run less a one-sample run), and start-up times."""
    with tempfile.TemporaryDirectory() as scratch:
        glb = Path(scratch) / "scene.glb"
        model.write_glb(scene, glb)

        def run(spp: int, seed: int = 0) -> tuple[Array, float]:
            return product.render(binary, scene, glb, size, spp, seed)

        cold, warm = run(1)[1], min(run(1)[1], run(1)[1])
        (first, _), (second, seconds) = run(SPP, 1), run(SPP, 2)
        spp = SPP
        while seconds - warm < 3:
            spp *= 4
            seconds = run(spp)[1]
    return (first, second), (seconds - warm) * SPP / (spp - 1), cold, warm


def race(binary: str, name: str, scene: Scene, size: tuple[int, int]) -> tuple[float, float]:
    samples = size[0] * size[1] * SPP / 1e6
    runs = {sampler: peer(scene, size, sampler) for sampler in ("independent", "multijitter")}
    level = uniform_filter(runs["independent"][0][2], (9, 9, 1))
    weight = 1 / (level**2 + (0.1 * np.median(level)) ** 2 + 1e-12)
    costs = {s: error(images[0], images[1], weight) * t for s, (images, t) in runs.items()}
    sampler = min(costs, key=costs.__getitem__)
    fastest = min(t for _, t in runs.values())
    line = f"{name:12} Mitsuba {samples / fastest:7.1f} Msamples/s"
    line += f", error {costs[sampler] / runs[sampler][1]:.2e} ({sampler})"
    images, seconds, cold, warm = ours(binary, scene, size)
    brightness = np.mean(images) / np.mean(runs["independent"][0])
    if not abs(brightness - 1) < 0.02:
        raise SystemExit(f"{line} | claro's picture is {brightness:.3f} times as bright: no race")
    ours_error = error(*images, weight)
    ratios = fastest / seconds, costs[sampler] / (ours_error * seconds)
    line += f" | claro {samples / seconds:7.1f} Msamples/s, error {ours_error:.2e}"
    line += f", start {cold:.1f} s then {warm:.1f} s"
    print(line + " | speed {:.2f}x, to error {:.2f}x".format(*ratios), flush=True)
    return ratios


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="the claro program")
    parser.add_argument(
        "--cpu",
        action="store_true",
        help="Mitsuba on LLVM and Embree at 320x180, not on CUDA and OptiX at 1920x1080. "
        "Set DRJIT_LIBLLVM_PATH to libLLVM-19.so, from Debian's libllvm19",
    )
    scenes.add_arguments(parser)
    options = parser.parse_intermixed_args()
    mi.set_variant("llvm_ad_rgb" if options.cpu else "cuda_ad_rgb")
    pixels = (320, 180) if options.cpu else (1920, 1080)
    results = [race(options.binary, *it, pixels) for it in scenes.chosen(options, scenes.RACE)]
    print("geometric mean: speed {:.2f}x, to error {:.2f}x".format(*np.exp(np.log(results).mean(0))))
