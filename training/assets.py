"""Random textures, meshes and environment maps, which the training scenes share."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import OpenEXR
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image, ImageDraw

Array = NDArray[np.float64]

# How many there are of each kind.
COUNT = 96
SIDE = 512


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def noise(rng: Generator, slope: float, shape: tuple[int, int] = (SIDE, SIDE)) -> Array:
    """It tiles, has a deviation of 1, and its amplitudes fall as this power of the frequency."""
    frequency = np.hypot(np.fft.fftfreq(shape[0])[:, None] * log_uniform(rng, 0.3, 3), np.fft.rfftfreq(shape[1]))
    frequency[0, 0] = np.inf
    field = np.fft.irfft2(np.fft.rfft2(rng.normal(size=shape)) * frequency**-slope, shape)
    return np.asarray(field / field.std(), dtype=np.float64)


def dead_leaves(rng: Generator) -> Array:
    """Shapes of all sizes that cover one another, which have a photograph's statistics (Lee, Mumford and Huang 2001)."""
    image = Image.new("L", (2 * SIDE, 2 * SIDE), 128)
    draw = ImageDraw.Draw(image)
    least, shape = log_uniform(rng, 3, 30), rng.choice(["ellipse", "rectangle", "line"])
    for _ in range(int(log_uniform(rng, 0.05, 1) * 3e5 / least**2)):
        (x, y), reach = rng.uniform(0, 2 * SIDE, 2), min(least * (1 + rng.pareto(2)), SIDE / 2)
        wide, high = reach * rng.uniform(0.3, 2, 2)
        getattr(draw, shape)((x - wide, y - high, x + wide, y + high), fill=int(rng.integers(256)))
    return np.asarray(image.reduce(2), dtype=np.float64) / 255


def tiles(rng: Generator) -> Array:
    rows, columns = 2 ** rng.integers(1, 6, 2)
    y, x = np.mgrid[:SIDE, :SIDE] / SIDE
    y = y * rows
    x = (x * columns + rng.choice([0, 0.5]) * np.floor(y)) % columns
    is_joint = (y % 1 < log_uniform(rng, 0.02, 0.3)) | (x % 1 < log_uniform(rng, 0.01, 0.3))
    return np.where(is_joint, 0.0, rng.uniform(0.5, 1, (rows, columns))[y.astype(int), x.astype(int)])


def rings(rng: Generator) -> Array:
    return np.asarray(0.5 + 0.5 * np.sin(log_uniform(rng, 2, 20) * noise(rng, rng.uniform(1.8, 2.6))))


def clouds(rng: Generator) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh(log_uniform(rng, 0.3, 5) * noise(rng, rng.uniform(0.7, 2))))


def pattern(rng: Generator) -> Array:
    kinds: list[Callable[[Generator], Array]] = [dead_leaves, dead_leaves, tiles, rings, clouds]
    field = kinds[rng.integers(len(kinds))](rng)
    return np.asarray(np.clip(field + log_uniform(rng, 0.005, 0.15) * noise(rng, rng.uniform(0.6, 1.5)), 0, 1))


def write_textures(rng: Generator, folder: Path, number: int) -> None:
    """A grey one, and a coloured one with the same features."""
    grey = pattern(rng)
    palette = rng.uniform(0.15, 0.95, (5, 1)) + log_uniform(rng, 0.02, 0.3) * rng.normal(size=(5, 3))
    palette += rng.uniform(0, 0.8) * (palette.mean(0) - palette)
    color = np.stack([np.interp(grey, np.linspace(0, 1, 5), it) for it in palette.T], -1)
    color *= 1 - rng.uniform(0, 0.4) * pattern(rng)[..., None]
    for name, values in (("grey", grey), ("color", color)):
        Image.fromarray((255 * values.clip(0, 1)).astype(np.uint8)).save(folder / f"{name}{number}.png", compress_level=1)


def write_mesh(rng: Generator, path: Path) -> None:
    """A sphere, a torus or a sheet, dented, of about unit radius."""
    side, kind = int(rng.choice([6, 12, 32, 64])), rng.integers(3)
    v, u = np.mgrid[: side + 1, : side + 1] / side
    dents = log_uniform(rng, 0.01, 0.15) * np.pad(noise(rng, rng.uniform(1.2, 2.5), (side, side)), (0, 1), "wrap")
    around = 2 * np.pi * u
    if kind == 0:
        radius = 1 + dents * np.sin(np.pi * v)
        out, up = radius * np.sin(np.pi * v), -radius * np.cos(np.pi * v)
    else:
        radius = rng.uniform(0.05, 0.35) * (1 + 2 * dents)
        out, up = 0.7 + radius * np.cos(2 * np.pi * v), radius * np.sin(2 * np.pi * v) + 0.3 * np.sin(rng.integers(4) * around)
    points = np.stack([out * np.sin(around), up, out * np.cos(around)], -1)
    if kind == 2:
        points = np.stack([2 * u - 1, 2 * v - 1, dents + 0.1 * np.sin(rng.integers(6) * around)], -1)
    corners = 1 + np.arange((side + 1) ** 2).reshape(side + 1, -1)[:-1, :-1].reshape(-1, 1) + [0, 1, side + 2, side + 1]
    with path.open("w") as file:
        np.savetxt(file, points.reshape(-1, 3), "v %.5f %.5f %.5f")
        np.savetxt(file, np.stack([u, v], -1).reshape(-1, 2), "vt %.4f %.4f")
        np.savetxt(file, corners.repeat(2, 1), "f" + " %d/%d" * 4)


def write_environment(rng: Generator, path: Path) -> None:
    """Clouds, a skyline and a few bright spots, with a mean near 1."""
    shape = (SIDE // 2, SIDE)
    y, x = np.mgrid[: shape[0], : shape[1]]
    level = np.exp(rng.uniform(0.1, 1) * noise(rng, rng.uniform(1.3, 2.2), shape))
    is_ground = y > shape[0] * (0.48 + 0.05 * noise(rng, 1.5, shape)[0])
    light = np.where(is_ground[..., None], pattern(rng)[: shape[0], :, None] * rng.uniform(0.1, 0.6, 3), level[..., None] * rng.uniform(0.6, 1, 3))
    for _ in range(rng.integers(4)):
        spot = np.hypot(y - rng.uniform(0.1, 0.45) * shape[0], x - rng.uniform(0, shape[1])) < log_uniform(rng, 1, 25)
        light += spot[..., None] / spot.mean() * log_uniform(rng, 0.2, 4) * rng.uniform(0.6, 1, 3)
    OpenEXR.File({}, {"RGB": (light / light.mean()).astype(np.float32)}).write(str(path))


def write_assets(folder: Path, seed: int, number: int) -> None:
    """One of each kind."""
    rng = np.random.default_rng([seed, number, 0])
    write_textures(rng, folder, number)
    write_mesh(rng, folder / f"mesh{number}.obj")
    write_environment(rng, folder / f"environment{number}.exr")
