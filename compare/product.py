"""Runs `claro render` on a scene and reads the picture back."""

import subprocess
import time
from pathlib import Path

import mitsuba as mi
import numpy as np
from model import Array, Scene


def read_rgb(path: Path) -> Array:
    """The R, G and B channels of an EXR, whatever other layers it has."""
    bitmap = mi.Bitmap(str(path))
    names = [field.name for field in bitmap.struct_()]  # type: ignore[attr-defined]
    return np.array(bitmap, dtype=np.float64)[..., [names.index(channel) for channel in "RGB"]]


def render(binary: str, scene: Scene, glb: Path, size: tuple[int, int], spp: int, seed: int = 0) -> tuple[Array, float]:
    """The picture, and the seconds that the whole process took."""
    out = Path(glb).with_suffix(".exr")
    out.unlink(missing_ok=True)
    call = [binary, "render", str(glb), "-o", str(out), "--size", "{}x{}".format(*size)]
    call += ["--spp", str(spp), "--max-bounces", str(scene.bounces), "--seed", str(seed)]
    call += ["--filter", "box", "--environment", str(scene.environment or "none")]
    start = time.perf_counter()
    done = subprocess.run(call, check=False, capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if done.returncode:
        raise RuntimeError(f"exit {done.returncode}: {done.stderr.strip()[-300:]}")
    return read_rgb(out), seconds
