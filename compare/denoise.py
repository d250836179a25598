"""claro's denoisers beside Open Image Denoise, by PSNR after tone mapping. It needs CLARO_OIDN.

The truth is claro's own picture with another seed. In brackets is a picture's mean over the raw picture's.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path

import mitsuba as mi
import model
import numpy as np
import product
from model import Array
from PIL import Image

import scenes

DENOISERS = ("fast", "neural", "oidn")


def shown(image: Array, grey: float) -> Array:
    light = np.maximum(image, 0)
    return (light / (light + grey)) ** (1 / 2.2)


def compare(options: argparse.Namespace, name: str, words: list[str], scratch: Path) -> tuple[list[float], Array]:
    """How far the neural denoiser is behind at each count up to 64; and the pictures of 4 samples, side by side."""

    def claro(output: str, *arguments: str) -> Array:
        done = subprocess.run([options.binary, *arguments, "-o", scratch / output], check=False, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(done.stderr.strip())
        return product.read_rgb(scratch / output)

    def render(spp: int, *flags: str) -> Array:
        return claro("raw.exr", "render", *words, f"--size={options.size}", f"--spp={spp}", *flags)

    truth = render(options.reference_spp, "--seed=2")
    grey, behind, row = 4 * float(np.median(truth)), [], []
    for spp in (1, 4, 16, 64, *([1024] if options.reference_spp > 2048 else [])):
        images = {"raw": render(spp, "--seed=1", "--layers")}
        images |= {it: claro("clean.exr", "post", str(scratch / "raw.exr"), f"--denoise={it}") for it in DENOISERS}
        psnr = {how: -10 * np.log10(((shown(it, grey) - shown(truth, grey)) ** 2).mean()) for how, it in images.items()}
        figures = (f"{it} {psnr[it]:.1f} ({images[it].mean() / images['raw'].mean():.3f})" for it in DENOISERS)
        print(f"{name:9} {spp:3} samples: raw {psnr['raw']:.1f}, {', '.join(figures)}", flush=True)
        behind += [psnr["oidn"] - psnr["neural"]] if spp <= 64 else []
        if spp == 4:
            row = [*images.values(), truth]
    return behind, shown(np.hstack(row), grey)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", help="the claro program")
    parser.add_argument("--size", default="1280x720")
    parser.add_argument("--reference-spp", type=int, default=8192, metavar="N")
    parser.add_argument("--helmet", metavar="FILE", help="Khronos's DamagedHelmet, which is lit by --environment")
    parser.add_argument("--montage", metavar="PNG", help="a row for each scene at 4 samples: raw, each denoiser, the truth")
    scenes.add_arguments(parser)
    options = parser.parse_intermixed_args()
    mi.set_variant("scalar_rgb")
    with tempfile.TemporaryDirectory() as scratch:
        cases = {"helmet": [options.helmet, "--floor", f"--environment={options.environment or 'studio'}"]} if options.helmet else {}
        for name, scene in scenes.chosen(options, ("sponza", "glass", "sky", "lights")):
            model.write_glb(scene, glb := Path(scratch, f"{name}.glb"))
            cases[name] = [str(glb), f"--environment={scene.environment or 'none'}"]
        behind, rows = zip(*(compare(options, *it, Path(scratch)) for it in cases.items()), strict=True)
    if options.montage:
        Image.fromarray((255 * np.vstack(rows)).astype(np.uint8)).save(options.montage)
    print(f"neural is behind Open Image Denoise by {np.mean(behind):.1f} dB on average, and {np.max(behind):.1f} dB at most")


if __name__ == "__main__":
    main()
