"""Saves what PyTorch makes of a held-out picture with the built-in weights. The kernels' test must give the same."""

import argparse
from pathlib import Path

import network
import numpy as np
import torch
from safetensors.torch import load_file, save_file

ROOT = Path(__file__).parents[1]
# Widths and heights, from the top left corner.
SIZES = [(45, 35), (1, 1), (2, 19), (33, 3)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the pairs")
    options = parser.parse_args()
    weights = {name: it.float() for name, it in load_file(ROOT / "src/post/neural/weights.safetensors").items()}
    width, height = SIZES[0]
    views = torch.from_numpy(np.load(options.folder / "0.npy"))[:, 1, :, :height, :width]
    planes = views[views[:, 9:12].float().std((2, 3)).sum(1).argmax()].contiguous()
    case = {f"{width}x{height}": network.denoise(weights, planes[None, :, :height, :width].float())[0].contiguous() for width, height in SIZES}
    save_file({"planes": planes, **case}, ROOT / "tests/fixtures/neural.safetensors")


if __name__ == "__main__":
    main()
