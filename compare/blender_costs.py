"""In Blender as the module `bpy`: the time to hand over a million triangles, beside that of Cycles; and the memory of a hundred renders."""

import argparse
import time
from pathlib import Path

import blender_cases as cases
import bpy
import in_blender as it
from in_blender import Node


def resident() -> int:
    """In MB, on Linux."""
    return int(Path("/proc/self/statm").read_text().split()[1]) >> 8


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("extension", type=Path, help="the zip")
    extension = it.install(parser.parse_args().extension)
    scene = it.reset(samples=1)
    it.camera()
    it.primitive("grid", it.material(Node("BsdfDiffuse", cases.texture())), x_subdivisions=708, y_subdivisions=708)
    bpy.ops.object.shade_smooth()
    graph, began = bpy.context.evaluated_depsgraph_get(), time.monotonic()
    (sync := extension.sync.SceneSync()).update(graph)
    print(f"{sync.scene}, smooth and with UVs, is handed over in {time.monotonic() - began:.2f} s")
    for engine in ("CLARO", "CLARO", "CYCLES"):
        began = time.monotonic()
        it.render(engine)
        print(f"{engine} renders one sample of it in {time.monotonic() - began:.2f} s")

    del sync
    scene = it.reset((320, 240), 1)
    cases.ball(Node("BsdfPrincipled", cases.texture()))
    scene.claro.denoiser = "NEURAL"
    for number in range(1, 101):
        it.render()
        if number in (1, 10, 25, 50, 75, 100):
            print(f"{resident()} MB after render {number}")


if __name__ == "__main__":
    main()
