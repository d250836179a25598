"""Drives the rendered viewport and F12 in a Blender that has a window. scripts/test-python runs it under Xvfb.

Its arguments, after `--`, are the extension's zip and a folder for screenshots.
"""

import os
import subprocess
import sys
import time
import traceback
from pathlib import Path

import bpy
import numpy as np

sys.path.insert(0, str(Path(__file__).parents[2] / "compare"))
import in_blender as it

ARCHIVE, FOLDER = map(Path, sys.argv[sys.argv.index("--") + 1 :])
PATIENCE = 180


def until(what, is_so):
    end = time.monotonic() + PATIENCE
    while not is_so():
        assert time.monotonic() < end, f"waited in vain for {what}"
        yield


def steps():
    extension, scene, window = it.install(ARCHIVE), bpy.context.scene, bpy.context.window_manager.windows[0]
    view = next(area for area in window.screen.areas if area.type == "VIEW_3D")
    next(area for area in window.screen.areas if area.type == "PROPERTIES").spaces[0].context = "RENDER"
    region, cube, read = view.regions[-1], scene.objects["Cube"], []
    parts = extension.geometry.Shapes.parts
    extension.geometry.Shapes.parts = lambda own, thing, *more: read.append(thing.name) or parts(own, thing, *more)

    def shown(name, change):
        """The colour in the middle of the view on the screen, once a change is rendered."""
        before = [own.shown for own in extension.viewport.workers]
        change()
        yield from until(name, lambda: any(own.shown[1] == "Done" and all(own.shown is not old for old in before) for own in extension.viewport.workers))
        yield from [None] * 10
        subprocess.run(["ffmpeg", "-v", "error", "-y", "-f", "x11grab", "-draw_mouse", "0", "-i", os.environ["DISPLAY"], "-frames:v", "1", FOLDER / f"{name}.png"], check=True)
        assert not extension.notes.error, extension.notes.error
        x, y = region.x + region.width // 2, region.y + region.height // 2 + 20
        return np.median(it.read(FOLDER / f"{name}.png")[::-1][y - 8 : y + 8, x - 8 : x + 8, :3], (0, 1))

    scene.render.engine, scene.view_settings.view_transform = "CLARO", "Standard"
    scene.claro.viewport_samples, scene.claro.bake_size = 2, 64
    it.world((0, 0, 0.2))
    cube.active_material = it.material(it.Node("Emission", (0.5, 0, 0)))
    # These are the sRGB of 0.5 and of 0.2.
    np.testing.assert_allclose((yield from shown("red", lambda: it.changed(view.spaces[0].shading, type="RENDERED"))), (0.735, 0, 0), atol=0.02)
    read.clear()
    color = cube.active_material.node_tree.nodes["Emission"].inputs[0]
    np.testing.assert_allclose((yield from shown("green", lambda: it.changed(color, default_value=(0, 0.5, 0, 1)))), (0, 0.735, 0), atol=0.02)
    read.clear()
    np.testing.assert_allclose((yield from shown("moved", lambda: it.changed(cube, location=(0, 0, -4)))), (0, 0, 0.485), atol=0.02)
    followed = yield from shown("followed", lambda: it.changed(view.spaces[0].region_3d, view_location=(0, 0, -4), view_perspective="ORTHO"))
    assert followed[1] > 0.7 and not read
    assert (yield from shown("hidden", lambda: cube.hide_set(True)))[1] < 0.05
    cube.hide_set(False)
    cube.active_material = it.material(it.Node("BsdfToon", it.Node("TexChecker")), "Cartoon")
    yield from shown("baked", lambda: it.world(1))
    assert "Material Cartoon" in extension.notes.latest

    view.spaces[0].shading.type = "SOLID"
    yield from until("the worker to end", lambda: not any(own.thread.is_alive() for own in extension.viewport.workers))
    cube.location, scene.claro.samples, scene.render.resolution_percentage = (0, 0, 0), 1 << 20, 10
    cube.active_material = it.material(it.Node("Emission", it.Node("Blackbody", 1500)))
    bpy.context.preferences.view.render_display_type, combined, shows = "AREA", extension.passes.combined, []
    extension.passes.combined = lambda picture: shows.append(combined(picture)) or shows[-1]
    with bpy.context.temp_override(window=window, area=view):
        bpy.ops.render.render("INVOKE_DEFAULT")
    yield from until("two pictures of F12", lambda: len(shows) > 1)
    subprocess.run(["xdotool", "mousemove", "400", "400", "search", "--name", "Blender", "windowfocus", "sleep", "0.5", "key", "--window", "0", "Escape"], check=True)
    yield from until("Esc", lambda: not bpy.app.is_job_running("RENDER"))
    red, _, blue, _ = shows[-1][54, 96]
    assert red > 1 and blue < 0.1 and not extension.notes.error


def advance(running=steps()):  # noqa: B008
    try:
        next(running)
        return 0.05
    except StopIteration:
        print(f"The viewport works in Blender {bpy.app.version_string}.", flush=True)
        bpy.ops.wm.quit_blender()
    except Exception:  # noqa: BLE001 - Blender would go on running.
        traceback.print_exc()
        os._exit(1)


bpy.context.preferences.view.show_splash = False
bpy.app.timers.register(advance, first_interval=0.5)
