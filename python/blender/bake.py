"""Baking nodes to textures. Cycles does it in a second Blender, because operators cannot run during a render."""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import bpy
import claro
import numpy as np
from numpy.typing import NDArray

from . import images
from .images import Pixels
from .sockets import Socket

Arrays = dict[str, NDArray[Any]]
# What the second Blender prints before each answer.
MARK = "claro baked: "
SCRIPT = str(Path(__file__).with_name("bake_process.py"))
# The bytes of results that are kept from one render to the next.
MOST_KEPT = 1 << 30

kept: dict[str, Arrays] = {}


def digest(arrays: Arrays) -> str:
    total = hashlib.sha1()
    for name, it in arrays.items():
        total.update(f"{name} {it.shape}".encode())
        total.update(np.ascontiguousarray(it).data)
    return total.hexdigest()


def state_of(image: Any, frame: int) -> Any:
    """It changes with the pixels of an image that is as its file has it."""
    path = Path(bpy.path.abspath(image.filepath, library=image.library))
    generated = (image.generated_type, image.generated_color[:], image.size[:]) if image.source == "GENERATED" else None
    return image.session_uid, image.alpha_mode, generated, os.path.isfile(path) and path.stat().st_mtime_ns, image.source in ("SEQUENCE", "MOVIE") and frame


class Baker:
    """It starts the second Blender when it first needs it."""

    def __init__(self) -> None:
        self.process: subprocess.Popen[str] | None = None
        self.frame, self.size = 1, 1024

    def on_plane(self, owner: Any, output: Socket, textures: list[Socket], size: tuple[int, int]) -> Pixels:
        """With these image textures each filling the result."""
        name, found = self.bake("plane", owner, [output], {}, size=size, textures=[it.address() for it in textures])
        return Pixels(name, found["0"])

    def on_mesh(self, owner: Any, outputs: list[Socket], are_normals: list[bool], mesh: Arrays) -> tuple[NDArray[Any], list[Pixels]]:
        """The new UVs of each corner of each triangle, and a texture for each output."""
        name, found = self.bake("mesh", owner, outputs, mesh, size=(self.size, self.size), are_normals=are_normals)
        return found["uvs"], [Pixels(f"{name} {it}", found[str(it)]) for it in range(len(outputs))]

    def panorama(self, world: Any, output: Socket) -> Pixels:
        name, found = self.bake("world", world, [output], {}, size=(2 * self.size, self.size))
        return Pixels(name, found["0"])

    def bake(self, kind: str, owner: Any, outputs: list[Socket], mesh: Arrays, **more: Any) -> tuple[str, Arrays]:
        nodes = [it.node for output in outputs for it in output.upstream() if it.kind]
        used = {it.image.name_full: it.image.original for it in nodes if getattr(it, "image", None)}
        arrays = mesh | {f"image {it.name}": images.raw_pixels(it) for it in used.values() if it.is_dirty}
        # Only what is read in the world's space changes when the object moves.
        is_placed = any(it.type in ("NEW_GEOMETRY", "OBJECT_INFO", "VECT_TRANSFORM") or getattr(it, "object", None) for it in nodes)
        felt = {name: it for name, it in arrays.items() if is_placed or name != "matrix"}
        states = [state_of(it, self.frame) for it in used.values()]
        name = hashlib.sha1(repr((kind, [it.digest() for it in outputs], more, states, digest(felt))).encode()).hexdigest()
        if (found := kept.pop(name, None)) is None:
            job = {"kind": kind, "type": owner.id_type, "name": owner.name, "frame": self.frame, "outputs": [it.address() for it in outputs], **more}
            found = self.run(job, owner.original, arrays)
        kept[name] = found
        while len(kept) > 1 and sum(it.nbytes for each in list(kept.values()) for it in each.values()) > MOST_KEPT:
            del kept[next(iter(kept))]
        return name, found

    def run(self, job: dict[str, Any], owner: Any, arrays: Arrays) -> Arrays:
        if self.process is None:
            # As a Python module, Blender has no program of its own.
            command = [bpy.app.binary_path, "--background", "--factory-startup", "--python", SCRIPT] if bpy.app.binary_path else [sys.executable, "-P", SCRIPT]
            command[1:1] = ["--python-use-system-env"] * ("--python-use-system-env" in sys.argv)
            self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
        assert self.process.stdin and self.process.stdout
        with tempfile.TemporaryDirectory() as folder:
            bpy.data.libraries.write(str(Path(folder, "nodes.blend")), {owner}, path_remap="ABSOLUTE", fake_user=True)
            np.savez(Path(folder, "in.npz"), *arrays.values())
            print(json.dumps({**job, "folder": folder, "arrays": list(arrays)}), file=self.process.stdin, flush=True)
            answer = next((it.partition(MARK)[2].strip() for it in self.process.stdout if MARK in it), "Blender stopped")
            if answer:
                self.close()
                raise claro.Error(f"Cycles could not bake it: {answer}")
            with np.load(Path(folder, "out.npz")) as found:
                return dict(found)

    def close(self) -> None:
        if self.process:
            process, self.process = self.process, None
            process.communicate()
