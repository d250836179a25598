"""The neural denoiser. `kernels/neural` does the same, and docs/denoising.md describes it."""

import torch
from torch import Tensor
from torch.nn import functional

Weights = dict[str, Tensor]

FEATURES = 16
# What the network says of each pixel of each level, as logits: nine taps and four of the coarser level, nine taps
# over the result of those, and the pixel's weight in the coarser level.
GATHER, SMOOTH, POOL = slice(0, 13), slice(13, 22), slice(22, 23)
# Of the finest alone: the shares of direct and indirect light that stay unfiltered, and the modulation.
KEEP, ALBEDO_POWER, GAIN, TINT = slice(23, 25), slice(25, 26), slice(26, 27), slice(27, 30)
LOGITS = 32
# The side of the cells that the light's scale is taken in.
CELL = 16
# A pixel that is this many times brighter than its surroundings is left as it is.
OUTLIER = 1e6
# The weights of a neighbourhood, which comes out with no more light than it had, fall to 0 at this many cells.
NEIGHBOURHOOD = 4


def initial(widths: list[int]) -> Weights:
    """Each convolution's weights are a matrix: a row for each output, by input, then row, then column."""
    weights = {}

    def add(name: str, inputs: int, outputs: int, side: int, gain: float = 1.4) -> None:
        weights[f"{name}.weight"] = torch.randn(outputs, inputs * side**2) * gain / (side * inputs**0.5)
        weights[f"{name}.bias"] = torch.zeros(outputs)

    for level, width in enumerate(widths):
        if level > 0:
            add(f"down{level}", widths[level - 1], width, 2)
            add(f"up{level}", width, 4 * widths[level - 1], 1, 0.5)
        add(f"encode{level}", width if level > 0 else FEATURES, width, 3)
        add(f"decode{level}", width, width, 3)
        add(f"head{level}", width, LOGITS, 1, 0.05)
    weights["head0.bias"][KEEP] = -2
    weights["head0.bias"][ALBEDO_POWER] = 1
    return weights


def convolve(weights: Weights, name: str, image: Tensor, side: int) -> Tensor:
    matrix = weights[f"{name}.weight"].view(-1, image.shape[1], side, side)
    return functional.conv2d(image, matrix, weights[f"{name}.bias"], stride=2 if side == 2 else 1, padding=side // 3)


def to_even(image: Tensor) -> Tensor:
    height, width = image.shape[2:]
    return functional.pad(image, (0, width % 2, 0, height % 2)) if height % 2 or width % 2 else image


def cropped(image: Tensor, like: Tensor) -> Tensor:
    return image[..., : like.shape[2], : like.shape[3]]


def predict(weights: Weights, features: Tensor) -> list[Tensor]:
    """A U-Net. Gives the logits of each level, the finest first."""
    encoded = [convolve(weights, "encode0", features, 3).relu()]
    while f"down{(level := len(encoded))}.weight" in weights:
        halved = convolve(weights, f"down{level}", to_even(encoded[-1]), 2).relu()
        encoded.append(convolve(weights, f"encode{level}", halved, 3).relu())
    logits, image = [], encoded[-1]
    for level in reversed(range(len(encoded))):
        image = convolve(weights, f"decode{level}", image, 3).relu()
        logits.append(convolve(weights, f"head{level}", image, 1).float().contiguous())
        if level > 0:
            doubled = functional.pixel_shuffle(convolve(weights, f"up{level}", image, 1), 2)
            image = (encoded[level - 1] + cropped(doubled, encoded[level - 1])).relu()
    return logits[::-1]


def luminance(color: Tensor) -> Tensor:
    return 0.2126 * color[:, 0:1] + 0.7152 * color[:, 1:2] + 0.0722 * color[:, 2:3]


def sum_cells(image: Tensor) -> Tensor:
    return functional.avg_pool2d(image, CELL, ceil_mode=True, divisor_override=1)


def between_cells(cells: Tensor, like: Tensor) -> Tensor:
    return cropped(functional.interpolate(cells, scale_factor=CELL, mode="bilinear"), like)


def scale_of(color: Tensor) -> Tensor:
    """The geometric mean of the luminances nearby that are not 0."""
    light = luminance(color)
    is_lit = (light > 1e-30).float()
    sums = between_cells(sum_cells(torch.cat([is_lit * light.clamp(min=1e-30).log(), is_lit], 1)), color)
    return (sums[:, :1] / sums[:, 1:].clamp(min=1e-6)).exp()


def features_of(color: Tensor, direct: Tensor, guides: Tensor, error: Tensor) -> Tensor:
    """The light is in units of its scale."""
    albedo, normal, log_depth, _, samples = guides.split([3, 3, 1, 1, 1], 1)
    light = torch.cat([color, luminance(direct), luminance(color - direct)], 1)
    level = (luminance(color) + 0.05).log()
    contrast = level - functional.avg_pool2d(functional.pad(level, (1, 1, 1, 1), mode="replicate"), 3, 1)
    beside = functional.pad(log_depth, (0, 1, 0, 1), mode="replicate")
    slopes = torch.cat([beside[..., :-1, 1:], beside[..., 1:, :-1]], 1) - log_depth
    return torch.cat(
        [
            0.6 * (light + 0.05).log(),
            0.4 * (20 * contrast).asinh(),
            0.4 * (error + 0.005).log() + 0.8,
            0.5 * samples.clamp(1, 256).log() - 1,
            2 * albedo.clamp(0, 1).sqrt() - 1,
            normal,
            0.2 * (100 * slopes.clamp(-1, 1)).asinh(),
        ],
        1,
    )


def nine_taps(signal: Tensor, weights: Tensor) -> Tensor:
    (height, width), padded = signal.shape[2:], functional.pad(signal, (1, 1, 1, 1))
    total = weights[:, 4:5] * signal
    for tap in (0, 1, 2, 3, 5, 6, 7, 8):
        total = total + weights[:, tap : tap + 1] * padded[..., tap // 3 : tap // 3 + height, tap % 3 : tap % 3 + width]
    return total


def filter_pyramid(signal: Tensor, logits: list[Tensor]) -> Tensor:
    """A linear filter with positive weights. What lies outside the picture is 0."""
    own, (height, width) = logits[0], signal.shape[2:]
    weights = own[:, GATHER].softmax(1)
    gathered = nine_taps(signal, weights)
    if len(logits) > 1:
        coarse = filter_pyramid(functional.avg_pool2d(to_even(2 * own[:, POOL].sigmoid() * signal), 2), logits[1:])
        # The pixels before and after one, in the doubled picture, are the two coarse ones that are nearest to it.
        doubled = functional.pad(functional.interpolate(coarse, scale_factor=2), (1, 1, 1, 1))
        for tap in range(4):
            y, x = 2 * (tap // 2), 2 * (tap % 2)
            gathered = gathered + weights[:, 9 + tap : 10 + tap] * doubled[..., y : y + height, x : x + width]
    return nine_taps(gathered, own[:, SMOOTH].softmax(1))


def prepare(planes: Tensor) -> tuple[Tensor, Tensor]:
    """The features, and whether each pixel is filtered."""
    color, direct, guides = planes.split([3, 3, 9], 1)
    scale = scale_of(color)
    is_filtered = luminance(color) < OUTLIER * scale
    color, direct, error = (torch.where(is_filtered, it / scale, 0) for it in (color, direct.minimum(color), guides[:, 7:8]))
    return features_of(color, direct, guides, error).contiguous(memory_format=torch.channels_last), is_filtered.float()


def filter_light(planes: Tensor, is_filtered: Tensor, logits: list[Tensor]) -> tuple[Tensor, Tensor]:
    """The light that is filtered, before and after. It and the modulation go through one filter, and their ratio is modulated again."""
    color, albedo, own = planes[:, :3], planes[:, 6:9].clamp(0, 1), logits[0]
    direct, moved = planes[:, 3:6].minimum(color), is_filtered * (-own[:, KEEP]).sigmoid()
    light = moved[:, :1] * direct + moved[:, 1:] * (color - direct)
    exponent = own[:, ALBEDO_POWER].sigmoid() * (albedo + 0.02).log() + 4 * (0.25 * (own[:, GAIN] + 0.25 * own[:, TINT])).tanh()
    modulation = exponent.exp() * (moved[:, :1] + moved[:, 1:] - moved[:, :1] * moved[:, 1:])
    filtered = filter_pyramid(torch.cat([light, modulation], 1), logits)
    return light, modulation * filtered[:, :3] / (filtered[:, 3:] + 1e-12)


def factor_of(before: Tensor, after: Tensor) -> Tensor:
    """What scales each neighbourhood back to the light that it had."""
    tent = (NEIGHBOURHOOD - torch.arange(1 - NEIGHBOURHOOD, NEIGHBOURHOOD).abs()).to(before)
    had, has = (functional.conv2d(sum_cells(it.sum(1, keepdim=True)), tent.outer(tent)[None, None], padding="same") for it in (before, after))
    return between_cells(torch.where(had < has, had / has, 1), before)


def denoise(weights: Weights, planes: Tensor) -> Tensor:
    """The planes are colour, direct light, albedo, normal, the depth's logarithm, the luminance's standard error, and the samples."""
    features, is_filtered = prepare(planes)
    before, after = filter_light(planes, is_filtered, predict(weights, features))
    return planes[:, :3] - before + factor_of(before, after) * after
