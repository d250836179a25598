"""Fits the fast denoiser's weights by CMA-ES, starting from those in src/post/weights.json.

It minimises the mean logarithm of the relative squared error at 1, 8 and 64 samples. Each scene gives
two pictures of 128x96: the whole, and the middle of one of 1024x768. The reference is claro's own
picture at another seed. Without names it takes the scenes of accuracy.py and four of scenes/.
"""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import cma
import model
import numpy as np
from model import Array

import scenes

ROOT = Path(__file__).resolve().parent.parent
WEIGHTS = ROOT / "src/post/weights.json"
SHOWCASE = ("lanterns", "materials", "rotunda", "still-life")
VIEWS = (["--size", "128x96"], ["--size", "1024x768", "--region", "128x96+448+336"])


def subjects(options: argparse.Namespace, folder: Path) -> Iterator[list[str]]:
    """The arguments that render each scene."""
    for name, scene in scenes.chosen(options, scenes.ACCURACY):
        glb = folder / f"{name}.glb"
        model.write_glb(scene, glb)
        yield [str(glb), "--max-bounces", str(scene.bounces), "--environment", str(scene.environment or "none")]
    for name in () if options.scenes else SHOWCASE:
        yield [str(ROOT / f"scenes/{name}.ron")]


def pairs(options: argparse.Namespace, folder: Path) -> Iterator[str]:
    """Noisy pictures, each followed by its reference."""

    def render(name: str, *flags: str) -> str:
        path = str(folder / f"{name}.exr")
        subprocess.run([options.build / "claro", "render", "--filter", "box", "-o", path, *flags], check=True)
        return path

    for index, flags in enumerate(subject + view for subject in subjects(options, folder) for view in VIEWS):
        reference = render(f"{index}", *flags, "--seed", "1", "--spp", str(options.reference_spp))
        for spp in ("1", "8", "64"):
            yield render(f"{index}-{spp}", *flags, "--seed", "2", "--spp", spp, "--layers")
            yield reference


def rounded(logarithms: Array) -> list[list[float]]:
    """Weights are searched by their logarithms, which keeps them positive, and kept to three digits."""
    return [[float(f"{weight:.3g}") for weight in part] for part in np.exp(logarithms).reshape(2, -1)]


def fit(options: argparse.Namespace, files: list[str]) -> list[list[float]]:
    command = [options.build / "examples/denoise_error", *files]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as measure:

        def error(logarithms: Array) -> float:
            assert measure.stdin and measure.stdout
            print(json.dumps(rounded(logarithms)), file=measure.stdin, flush=True)
            return float(np.nan_to_num(float(measure.stdout.readline()), nan=1e9))

        start = np.log(json.loads(WEIGHTS.read_text())).ravel()
        before = error(start)
        search = cma.CMAEvolutionStrategy(start, 0.3, {"seed": 1, "verb_log": 0})
        search.optimize(error, iterations=options.generations)
    gain = np.exp(before - search.result.fbest)
    print(f"The best weights that were tried cut the error {gain:.3f} times as much as the present ones.")
    return rounded(search.result.xbest if gain > 1 else start)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="Cargo's folder with claro and its examples")
    parser.add_argument("--generations", type=int, default=150)
    parser.add_argument("--reference-spp", type=int, default=16384)
    parser.add_argument("-o", "--output", type=Path, default=WEIGHTS)
    scenes.add_arguments(parser)
    arguments = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as scratch:
        weights = fit(arguments, list(pairs(arguments, Path(scratch))))
    arguments.output.write_text("[\n" + ",\n".join(f"  {json.dumps(part)}" for part in weights) + "\n]\n")
