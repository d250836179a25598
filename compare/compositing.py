"""Does OpenImageIO read claro's EXR as a compositor needs it?

It checks Cryptomatte against its specification (1.2.0), that the light groups and the light passes each add up to
the picture, and that the header's camera takes each position to its own pixel. The exit status is 1 if one fails.
"""

import argparse
import json
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import mmh3
import numpy as np
import OpenImageIO as oiio
from numpy.typing import NDArray

Channels = dict[str, NDArray[np.float32]]
SCENE = Path(__file__).parent.parent / "scenes" / "cornell.ron"
WIDTH, HEIGHT = 96, 64
CHANGES = [
    "camera.shift=(0.1, -0.05)",
    'lamps=[Sphere(name: "Füll", position: (0.5, 0.4, 0.7), radius: 0.1, intensity: 9)]',
]


def id_of(name: str) -> int:
    bits: int = mmh3.hash(name.encode(), signed=False)
    return bits ^ 1 << 23 if bits >> 23 & 255 in (0, 255) else bits


def matte_is_sound(spec: oiio.ImageSpec, channels: Channels, layer: str, wanted: str) -> bool:
    key = f"cryptomatte/{id_of(layer):08x}"[:-1]
    fields = [spec.getattribute(f"{key}/{it}") for it in ("name", "hash", "conversion")]
    manifest = json.loads(spec.getattribute(f"{key}/manifest"))
    ids, coverage = (np.stack([channels[f"{layer}{i:02}.{c}"] for i in range(3) for c in pair]) for pair in ("RB", "GA"))
    listed = [struct.unpack("<f", struct.pack("<I", int(it, 16)))[0] for it in manifest.values()]
    is_hit = channels["id.V"] > 0
    return bool(
        fields == [layer, "MurmurHash3_32", "uint32_to_float32"]
        and all(value == f"{id_of(name):08x}" for name, value in manifest.items())
        and (ids.view(np.uint32) == id_of(wanted)).any()
        and np.isin(ids[coverage > 0], np.array(listed, np.float32)).all()
        and (np.diff(coverage, axis=0) <= 0).all()
        and ((coverage.sum(0) > 0) == is_hit).all()
        and np.isclose(np.median(coverage.sum(0)[is_hit]), 1)
    )


def adds_up(channels: Channels, layers: list[str], tolerance: float) -> bool:
    sums = {c: sum(channels[f"{it}.{c}"] for it in layers) for c in "RGB"}
    return len(layers) > 2 and all(np.allclose(sums[c], channels[c], rtol=tolerance, atol=1e-6) for c in "RGB")


def camera_finds_the_pixels(spec: oiio.ImageSpec, channels: Channels) -> bool:
    points = np.stack([*(channels[f"position.{c}"] for c in "XYZ"), np.ones_like(channels["Z"])], axis=-1)
    seen, screen = (points @ np.reshape(spec.getattribute(it), (4, 4)) for it in ("worldtocamera", "worldtoNDC"))
    is_hit, pixels = channels["id.V"] > 0, np.stack(np.meshgrid(range(WIDTH), range(HEIGHT)), axis=-1) + 0.5
    off = screen[..., :2] / screen[..., 3:] * (WIDTH, HEIGHT) - pixels
    return bool(np.abs(off[is_hit]).max() < 0.501 and np.allclose(seen[is_hit, 2], channels["Z"][is_hit], rtol=1e-4))


def check(binary: str, flags: str, tolerance: float, path: Path) -> bool:
    common = f"--size {WIDTH}x{HEIGHT} --spp 8 --filter box --passes --light-groups {flags}".split()
    subprocess.run([binary, "render", SCENE, "-o", path, *common, *(f"--set={it}" for it in CHANGES)], check=True, capture_output=True)
    file = oiio.ImageInput.open(str(path))
    if file is None:
        sys.exit(oiio.geterror())
    spec = file.spec()
    channels = dict(zip(spec.channelnames, np.moveaxis(np.asarray(file.read_image("float")), -1, 0), strict=True))
    groups = [it.removesuffix(".R") for it in channels if it.startswith("light_") and it.endswith(".R")]
    results = {
        "objects": matte_is_sound(spec, channels, "CryptoObject", "Füll"),
        "materials": matte_is_sound(spec, channels, "CryptoMaterial", "red"),
        "groups": "light_Füll" in groups and adds_up(channels, groups, tolerance),
        "passes": adds_up(channels, ["diffuse", "specular", "transmission", "emission"], tolerance),
        "camera": camera_finds_the_pixels(spec, channels),
    }
    print(f"{flags or 'plain':32}", *(f"{name} {'ok' if passed else 'FAILED'}" for name, passed in results.items()), sep="  ")
    return all(results.values())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("claro")
    binary = parser.parse_args().claro
    cases = [("", 1e-5), ("--denoise fast --compression zip", 1e-5), ("--bit-depth 16 --clamp 2", 2e-3)]
    with tempfile.TemporaryDirectory() as folder:
        passed = [check(binary, flags, tolerance, Path(folder) / "out.exr") for flags, tolerance in cases]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
