"""Trains the neural denoiser on the pairs of pairs.py. Run again, it goes on from its checkpoint."""

import argparse
import time
from pathlib import Path
from typing import Any

import network
import numpy as np
import torch
from safetensors.torch import save_file
from torch import Tensor

# The planes that hold light, and of those the colours.
LIGHT = [0, 1, 2, 3, 4, 5, 13]
# One scene in this many is held out.
HELD_OUT = 16


def load(folder: Path, device: torch.device) -> tuple[Tensor, Tensor]:
    """The views to train on, and those that are held out."""
    files = sorted(folder.glob("*.npy"))
    parts = [[torch.from_numpy(np.load(it)).to(device) for it in files if (int(it.stem) % HELD_OUT == 0) == held] for held in (False, True)]
    if not all(parts):
        raise SystemExit(f"{folder} has too few scenes. pairs.py renders them")
    trained, held_out = (views[views.isfinite().flatten(1).all(1)] for views in map(torch.cat, parts))
    print(f"{len(trained)} views to train on, and {len(held_out)} held out", flush=True)
    return trained, held_out


def draw_batch(views: Tensor, count: int, side: int) -> tuple[Tensor, Tensor]:
    """Noisy pieces and their references: turned, tinted, and with the normals in another frame."""
    device, pictures = views.device, views.shape[1]
    y, x = torch.randint(views.shape[-1] - side + 1, (2,)).tolist()
    pieces = views[..., y : y + side, x : x + side]
    view, noisy = torch.randint(len(views), (count,), device=device), torch.randint(pictures - 1, (count,), device=device)
    both = torch.cat([pieces[view, noisy], pieces[view, pictures - 1, :3]], 1).float()
    flips, order = torch.randint(2, (3,)).tolist(), torch.randperm(3).tolist()
    both = both.flip([2 + axis for axis in range(2) if flips[axis]])
    both = both.transpose(2, 3) if flips[2] else both
    both = both[:, [*(first + it for first in (0, 3, 6) for it in order), *range(9, 15), *(15 + it for it in order)]]
    both[:, [0, 1, 2, 3, 4, 5, 15, 16, 17]] *= (0.15 * torch.randn(count, 3, 1, 1, device=device)).exp().repeat(1, 3, 1, 1)
    frame = torch.linalg.qr(torch.randn(3, 3)).Q.to(device)
    both[:, 9:12] = torch.einsum("ij,bjyx->biyx", frame, both[:, 9:12])
    # Far brighter fireflies than a small set has, up to those that are left alone.
    is_firefly = torch.rand(count, 1, side, side, device=device) < 5e-6
    both[:, LIGHT] *= torch.where(is_firefly, 10 ** (3 + 3 * torch.rand(count, 1, 1, 1, device=device)), 1)
    return both[:, :15].contiguous(), both[:, 15:].contiguous()


def shown(light: Tensor, grey: Tensor | float) -> Tensor:
    light = light.clamp(min=0)
    return (light / (light + grey) + 1e-3) ** (1 / 2.2)


def loss_of(planes: Tensor, is_filtered: Tensor, logits: list[Tensor], reference: Tensor, grey: Tensor) -> Tensor:
    """The error after tone mapping, and the change of the mean, which tone mapping does not see in highlights."""
    before, after = network.filter_light(planes, is_filtered, logits)
    result = planes[:, :3] - before + after
    error = (shown(result, grey) - shown(reference, grey)).square().mean((1, 2, 3))
    gain = ((result.mean((1, 2, 3)) + 1e-2) / (planes[:, :3].mean((1, 2, 3)) + 1e-2)).log()
    # No picture needs more light than it has, but a lone firefly is better dropped than kept.
    return ((error + 1e-6).sqrt() + 0.1 * (gain.relu() + 0.05 * (20 * (-gain).relu()).log1p())).mean()


def report(weights: network.Weights, views: Tensor) -> str:
    """The PSNR, and the brightness over the noisy picture's, for each range of samples."""
    reference, words = views[:, -1, :3].float(), []
    with torch.no_grad():
        for noisy in views[:, :-1].unbind(1):
            result = torch.cat([network.denoise(weights, it.float()) for it in noisy.split(16)])
            psnr = -10 * ((shown(result, 4) - shown(reference, 4)).square().mean((1, 2, 3)) + 1e-6).log10().mean()
            words.append(f"{psnr:.2f} dB, {(result.mean((1, 2, 3)) / noisy[:, :3].float().mean((1, 2, 3)).clamp(min=1e-6)).mean():.3f}")
    return "; ".join(words)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("folder", type=Path, help="the pairs")
    parser.add_argument("-o", "--output", type=Path, default=Path(__file__).parents[1] / "src/post/neural/weights.safetensors", help="the weights")
    parser.add_argument("--checkpoint", type=Path, help="by default checkpoint.pt in the folder")
    parser.add_argument("--widths", type=int, nargs=5, default=[32, 48, 64, 96, 128], help="the channels of each level, in multiples of 16")
    parser.add_argument("--total-minutes", type=float, default=15, help="of all runs together; the learning rate falls over them")
    parser.add_argument("--minutes", type=float, default=float("inf"), help="of this run")
    parser.add_argument("--batch", type=int, default=48, help="the pieces of a step")
    parser.add_argument("--side", type=int, default=128, help="of a piece, in pixels")
    parser.add_argument("--rate", type=float, default=2e-3, help="the highest learning rate")
    options = parser.parse_args()
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    views, held_out = load(options.folder, device)
    checkpoint = options.checkpoint or options.folder / "checkpoint.pt"
    saved: dict[str, Any] = torch.load(checkpoint, map_location=device) if checkpoint.exists() else {"steps": 0, "seconds": 0.0, "optimizers": []}
    steps, seconds = saved["steps"], saved["seconds"]
    torch.manual_seed(steps)
    weights = {name: it.to(device).requires_grad_() for name, it in (saved.get("weights") or network.initial(options.widths)).items()}
    hidden = [name for name, it in weights.items() if it.dim() == 2 and not name.startswith("head")]
    optimizers = [
        torch.optim.Muon([weights[it] for it in hidden], weight_decay=0.02, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW([it for name, it in weights.items() if name not in hidden], betas=(0.9, 0.99), weight_decay=0),
    ]
    for optimizer, state in zip(optimizers, saved["optimizers"], strict=False):
        optimizer.load_state_dict(state)

    def save() -> None:
        plain = {name: it.detach() for name, it in weights.items()}
        torch.save({"steps": steps, "seconds": seconds, "weights": plain, "optimizers": [it.state_dict() for it in optimizers]}, checkpoint.with_suffix(".part"))
        checkpoint.with_suffix(".part").replace(checkpoint)
        save_file({name: it.half().cpu() for name, it in plain.items()}, options.output)
        print(f"{steps} steps, {seconds / 60:.1f} minutes: {report(weights, held_out)}", flush=True)

    total, saved_at = 60 * options.total_minutes, seconds
    end = min(total, seconds + 60 * options.minutes)
    while seconds < end:
        began = time.monotonic()
        planes, reference = draw_batch(views, options.batch, options.side)
        features, is_filtered = network.prepare(planes)
        with torch.autocast(device.type, torch.bfloat16):
            logits = network.predict(weights, features)
        grey = 4 * torch.randn(options.batch, 1, 1, 1, device=device).exp2()
        loss_of(planes, is_filtered, logits, reference, grey).backward()
        is_finite = torch.nn.utils.clip_grad_norm_(weights.values(), 0.1).isfinite()
        steps += 1
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = options.rate * min(steps / 100, 1, (1 - seconds / total) / 0.8)
            if is_finite:
                optimizer.step()
            optimizer.zero_grad()
        seconds += time.monotonic() - began
        if seconds > saved_at + 120:
            saved_at = seconds
            save()
    save()


if __name__ == "__main__":
    main()
