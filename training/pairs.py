"""Renders random scenes with claro: each view at several low sample counts, and once at a high one. It goes on where it stopped."""

import argparse
import functools
import multiprocessing
import time
from pathlib import Path

import assets
import claro
import numpy as np
from numpy.typing import NDArray
from random_scene import RandomScene


@functools.cache
def renderer() -> claro.Renderer:
    return claro.Renderer()


def render(scene: claro.Scene, spp: int, seed: int, layers: bool) -> NDArray[np.float32]:
    """The planes that `network.denoise` takes. Without layers, all but the colour are 0."""
    picture = renderer().render(scene, spp=spp, seed=seed, layers=layers, guiding=False, progress=False)
    if not layers:
        return np.pad(picture["color"].transpose(2, 0, 1), ((0, 12), (0, 0), (0, 0)))
    colors = [picture[it] for it in ("color", "direct", "albedo", "normal")]
    return np.dstack([*colors, np.log(picture["depth"].clip(1e-30)), np.sqrt(picture["variance"]), picture["samples"]]).astype(np.float32).transpose(2, 0, 1)


def write_assets(options: argparse.Namespace, number: int) -> None:
    if not (options.folder / "assets" / f"environment{number}.exr").exists():
        assets.write_assets(options.folder / "assets", options.seed, number)


def write_pairs(options: argparse.Namespace, end: float, number: int) -> None:
    """An array of views, pictures and planes, in half floats. The last picture of a view is its reference."""
    if time.time() > end or (options.folder / f"{number}.npy").exists():
        return
    rng = np.random.default_rng([options.seed, number, 1])
    path = options.folder / "scenes" / f"{number}.ron"
    path.write_text(RandomScene(rng, costly=number % 5 == 4).text(options.views, options.side))
    scene = claro.load(path)
    ranges = [(1, 2), (2, 6), (6, 24), (24, max(options.reference_spp // 6, 40))]
    pictures = np.zeros((options.views, len(ranges) + 1, 15, options.side, options.side), np.float32)
    # The references come last, because they take another program.
    for picture, samples in enumerate([*ranges, None]):
        for view, camera in enumerate(scene.cameras.values()):
            scene.camera = camera
            spp = int(assets.log_uniform(rng, *samples)) if samples else options.reference_spp
            pictures[view, picture] = render(scene, spp, int(rng.integers(1 << 31)), samples is not None)
    # The network heeds neither the scale of the light nor that of the depth, so both are brought to where halves are precise.
    level = np.median(pictures[:, -1, :3].mean(1), axis=(1, 2))
    pictures, level = pictures[level > 0], level[level > 0]
    pictures[:, :, [0, 1, 2, 3, 4, 5, 13]] /= level[:, None, None, None, None]
    pictures[:, :-1, 12] -= pictures[:, -2:-1, 12].min(axis=(2, 3), keepdims=True)
    unfinished = options.folder / f"{number}.part"
    with unfinished.open("wb") as file:
        np.save(file, pictures.clip(-6e4, 6e4).astype(np.float16))
    unfinished.rename(unfinished.with_suffix(".npy"))
    print(f"scene {number} is rendered", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("folder", type=Path, help="where the pairs go")
    parser.add_argument("--scenes", type=int, default=600, help="how many")
    parser.add_argument("--views", type=int, default=5, help="of each scene")
    parser.add_argument("--side", type=int, default=160, help="of a picture, in pixels")
    parser.add_argument("--reference-spp", type=int, default=1536, help="the samples of a reference")
    parser.add_argument("--seed", type=int, default=0, help="another gives other scenes")
    parser.add_argument("--jobs", type=int, default=12, help="the renders that run at once")
    parser.add_argument("--minutes", type=float, default=float("inf"), help="no scene is begun after this long")
    options = parser.parse_args()
    end = time.time() + 60 * options.minutes
    for name in ("assets", "scenes"):
        (options.folder / name).mkdir(parents=True, exist_ok=True)
    with multiprocessing.Pool(options.jobs) as pool:
        pool.map(functools.partial(write_assets, options), range(assets.COUNT))
        pool.map(functools.partial(write_pairs, options, end), range(options.scenes), chunksize=1)


if __name__ == "__main__":
    main()
