#!/usr/bin/env python3
"""Times `claro info` on one grid of triangles in each format, beside trimesh. Needs numpy and trimesh."""

import argparse
import json
import os
import struct
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import trimesh


def lines(start: bytes, rows: Any, digits: int, before: bytes) -> bytes:
    """Rows of whole numbers as text of a fixed width, which numpy can write quickly."""
    pattern = start + (b" " + before + b"0" * digits) * 3 + b"\n"
    text = np.tile(np.frombuffer(pattern, np.uint8), (len(rows), 1))
    step = 1 + len(before) + digits
    for place in range(digits):
        text[:, len(start) + step - 1 - place : -1 : step] += (rows // 10**place % 10).astype(np.uint8)
    return bytes(text.tobytes())


def glb(points: bytes, indices: bytes) -> bytes:
    tree = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": len(points) // 12},
            {"bufferView": 1, "componentType": 5125, "type": "SCALAR", "count": len(indices) // 4},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": len(points)},
            {"buffer": 0, "byteOffset": len(points), "byteLength": len(indices)},
        ],
        "buffers": [{"byteLength": len(points) + len(indices)}],
    }
    text, size = json.dumps(tree).encode().ljust(1024), len(points) + len(indices)
    head = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + size, len(text), b"JSON")
    return b"".join([head, text, struct.pack("<I4s", size, b"BIN"), points, indices])


def files(side: int) -> Iterator[tuple[str, bytes]]:
    """A rough square of `side` cells a side. Its coordinates are millionths."""
    z, x = np.divmod(np.arange((side + 1) ** 2, dtype=np.uint32), side + 1)
    points = np.stack([x, (x * 7 + z * 13) % 5, z], axis=1) * (999_999 // side)
    first = np.flatnonzero((x < side) & (z < side)).astype(np.uint32)
    faces = (first[:, None] + np.array([0, side + 1, 1, 1, side + 1, side + 2], np.uint32)).reshape(-1, 3)
    floats = (points * 1e-6).astype("<f4").tobytes()
    header = (
        f"ply\nformat %s 1.0\nelement vertex {len(points)}\nproperty float x\nproperty float y\nproperty float z\n"
        f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    ).encode()
    lists = np.insert(faces.view(np.uint8), 0, 3, axis=1).tobytes()
    yield "grid.glb", glb(floats, faces.tobytes())
    yield "binary.ply", header % b"binary_little_endian" + floats + lists
    yield "text.ply", header % b"ascii" + lines(b"", points, 6, b"0.") + lines(b"3", faces, 7, b"")
    yield "grid.obj", lines(b"v", points, 6, b"0.") + lines(b"f", faces + 1, 7, b"")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("claro", type=os.path.abspath)
    parser.add_argument("--millions", type=int, nargs="+", default=[1, 10], choices=range(1, 20))
    parser.add_argument("--peer-up-to", type=int, default=1, metavar="MILLIONS")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for millions in args.millions:
            side = round((millions * 5e5) ** 0.5)
            for name, contents in files(side):
                path = Path(scratch, name)
                path.write_bytes(contents)
                start = time.monotonic()
                facts = json.loads(subprocess.check_output([args.claro, "info", "--json", path]))
                report = f"{name:12}{facts['triangles']:>11,} triangles  claro {time.monotonic() - start:5.2f} s"
                assert facts["triangles"] == 2 * side**2
                if millions <= args.peer_up_to:
                    start = time.monotonic()
                    trimesh.load(path, process=False)
                    report += f"  trimesh {time.monotonic() - start:5.2f} s"
                print(report, flush=True)
                path.unlink()


if __name__ == "__main__":
    main()
