"""Renders random scenes with claro: each view at several low sample counts, and once at a high one. It goes on where it stopped."""

import argparse
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import assets
import numpy as np
import OpenEXR
from numpy.typing import NDArray
from random_scene import RandomScene

CHANNELS = ["R", "G", "B", "direct.R", "direct.G", "direct.B", "albedo.R", "albedo.G", "albedo.B", "normal.X", "normal.Y", "normal.Z", "Z", "claro.square", "samples.V"]


def read_layers(path: Path) -> NDArray[np.float32]:
    """The planes that `network.denoise` takes."""
    channels = OpenEXR.File(str(path), separate_channels=True).channels()
    planes = np.stack([channels[name].pixels.astype(np.float32) for name in CHANNELS])
    luminance = np.tensordot([0.2126, 0.7152, 0.0722], planes[:3], 1)
    planes[12] = np.log(planes[12])
    planes[13] = np.sqrt(np.maximum(planes[13] - luminance**2, 0) / np.maximum(planes[14] - 1, 1))
    return planes


def render(options: argparse.Namespace, scene: Path, spp: int, seed: int) -> NDArray[np.float32]:
    """Every view."""
    with tempfile.TemporaryDirectory() as folder:
        flags = f"--camera all --layers --compression none --spp {spp} --seed {seed}".split()
        done = subprocess.run([options.claro, "render", scene, *flags, "-o", Path(folder, "out.exr")], capture_output=True, text=True, check=False)
        if done.returncode:
            raise RuntimeError(done.stderr)
        return np.stack([read_layers(Path(folder, f"out-v{view}.exr")) for view in range(options.views)])


def write_pairs(options: argparse.Namespace, number: int) -> None:
    """An array of views, pictures and planes, in half floats. The last picture of a view is its reference."""
    rng = np.random.default_rng([options.seed, number, 1])
    scene = options.folder / "scenes" / f"{number}.ron"
    scene.write_text(RandomScene(rng, costly=number % 5 == 4).text(options.views, options.side))
    ranges = [(1, 2), (2, 6), (6, 20), (20, max(options.reference_spp // 6, 40))]
    counts = [int(assets.log_uniform(rng, *it)) for it in ranges] + [options.reference_spp]
    pictures = np.stack([render(options, scene, spp, int(rng.integers(1 << 31))) for spp in counts], 1)
    # The network heeds neither the scale of the light nor that of the depth, so both are brought to where halves are precise.
    level = np.median(pictures[:, -1, :3].mean(1), axis=(1, 2))
    pictures, level = pictures[level > 0], level[level > 0]
    pictures[:, :, [0, 1, 2, 3, 4, 5, 13]] /= level[:, None, None, None, None]
    pictures[:, :, 12] -= pictures[:, -1:, 12].min(axis=(2, 3), keepdims=True)
    unfinished = options.folder / f"{number}.part"
    with unfinished.open("wb") as file:
        np.save(file, pictures.clip(-6e4, 6e4).astype(np.float16))
    unfinished.rename(unfinished.with_suffix(".npy"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("claro", type=Path, help="the program")
    parser.add_argument("folder", type=Path, help="where the pairs go")
    parser.add_argument("--scenes", type=int, default=400, help="how many")
    parser.add_argument("--views", type=int, default=8, help="of each scene")
    parser.add_argument("--side", type=int, default=192, help="of a picture, in pixels")
    parser.add_argument("--reference-spp", type=int, default=2048, help="the samples of a reference")
    parser.add_argument("--seed", type=int, default=0, help="another gives other scenes")
    parser.add_argument("--jobs", type=int, default=8, help="the renders that run at once")
    parser.add_argument("--minutes", type=float, default=float("inf"), help="no scene is begun after this long")
    options = parser.parse_args()
    end = time.monotonic() + 60 * options.minutes
    for name in ("assets", "scenes"):
        (options.folder / name).mkdir(parents=True, exist_ok=True)

    def write_assets(number: int) -> None:
        if not (options.folder / "assets" / f"environment{number}.exr").exists():
            assets.write_assets(options.folder / "assets", options.seed, number)

    def write_scene(number: int) -> None:
        if time.monotonic() < end and not (options.folder / f"{number}.npy").exists():
            write_pairs(options, number)
            print(f"scene {number} is rendered", flush=True)

    with ThreadPoolExecutor(options.jobs) as pool:
        list(pool.map(write_assets, range(assets.COUNT)))
        list(pool.map(write_scene, range(options.scenes)))


if __name__ == "__main__":
    main()
