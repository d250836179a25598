"""A data set of random views of a model, each with its colour, depth, normals, mask and camera."""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import claro
import numpy as np


def render_views(options: argparse.Namespace, scene: claro.Scene, views: range) -> None:
    """The mask counts the scene's instances from 1. Where it is 0, so is the depth."""
    renderer, middle, radius = claro.Renderer(), scene.bounds.mean(0), np.linalg.norm(np.ptp(scene.bounds, axis=0)) / 2
    for view in views:
        random = np.random.default_rng(view)
        direction = random.normal(size=3)
        scene.camera = camera = claro.Camera(middle + random.uniform(2, 3) * radius * direction / np.linalg.norm(direction), middle)
        picture = renderer.render(scene, size=(options.side, options.side), spp=options.spp, seed=view, layers=True, guiding=False, progress=False)
        color, normal, mask = picture["color"].astype(np.float16), picture["normal"].astype(np.float16), picture["id"]
        np.savez(options.folder / f"{view:04}.npz", color=color, normal=normal, depth=picture["depth"] * (mask > 0), mask=mask, to_world=camera.to_world, fov=camera.fov)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("folder", type=Path, help="it gets a .npz file for each view")
    parser.add_argument("--views", type=int, default=1000, help="how many")
    parser.add_argument("--side", type=int, default=512, help="of a picture, in pixels")
    parser.add_argument("--spp", type=int, default=64, help="the samples of a pixel")
    parser.add_argument("--threads", type=int, default=3, help="while one reads and saves its view, the others keep the device busy")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    scene, began = claro.load(options.model), time.monotonic()
    with ThreadPoolExecutor(options.threads) as pool:
        list(pool.map(lambda first: render_views(options, scene.copy(), range(first, options.views, options.threads)), range(options.threads)))
    print(f"{options.views} views, {options.views / (time.monotonic() - began):.1f} a second")


if __name__ == "__main__":
    main()
