"""The render engine: F12 and animations. It hands the viewport to `viewport.py`."""

import time
from typing import Any

import bpy
import claro
import numpy as np

from . import camera, export, notes, passes, properties
from .sync import SceneSync
from .viewport import Viewport

# The seconds between two pictures of a render in progress, at most.
SHOWN_EVERY = 2

# They last from one frame or layer to the next, so that what has not changed is not built again.
renderers: dict[str, claro.Renderer] = {}
syncs: dict[str, SceneSync] = {}


@bpy.app.handlers.persistent  # type: ignore[untyped-decorator]
def release(*_: Any) -> None:
    """Frees the scene's memory, once the last frame is done."""
    syncs.clear()
    for it in renderers.values():
        it.clear()


def size_of(render: Any) -> tuple[int, int]:
    return max(render.resolution_x * render.resolution_percentage // 100, 1), max(render.resolution_y * render.resolution_percentage // 100, 1)


def region_of(render: Any) -> tuple[int, int, int, int]:
    """Left, top, width and height. Blender rounds the border down, in floats."""
    width, height = size_of(render)
    border = (render.border_min_x, render.border_min_y, render.border_max_x, render.border_max_y) if render.use_border else (0, 0, 1, 1)
    left, bottom, right, top = (np.array(border, np.float32) * np.array([width, height] * 2, np.float32)).astype(int).tolist()
    return left, height - top, right - left, top - bottom


class ClaroEngine(bpy.types.RenderEngine):  # type: ignore[misc]
    bl_idname, bl_label = "CLARO", "claro"
    bl_use_eevee_viewport, bl_use_shading_nodes_custom = True, False
    viewport: Viewport | None = None

    def update_render_passes(self, scene: Any = None, renderlayer: Any = None) -> None:
        self.register_pass(scene, renderlayer, "Combined", 4, "RGBA", "COLOR")
        for it in passes.wanted(scene, renderlayer):
            self.register_pass(scene, renderlayer, it.name, len(it.channels), it.channels, it.socket_type)

    def render(self, depsgraph: Any) -> None:
        notes.error = ""
        try:
            sync = self.synced(depsgraph)
            if export.path:
                sync.scene.exposure = depsgraph.scene.view_settings.exposure
                sync.scene.save(export.path, size=size_of(depsgraph.scene.render), **properties.of_file(depsgraph.scene_eval))
            elif not self.test_break():
                self.trace(depsgraph, sync)
        except Exception as error:  # noqa: BLE001 - Any failure becomes a message.
            release()
            self.error_set(message := notes.describe(error))
            self.report({"ERROR"}, message)

    def synced(self, depsgraph: Any) -> SceneSync:
        scene = depsgraph.scene_eval
        self.update_stats("", "Reading the scene")
        sync = syncs.setdefault(depsgraph.view_layer.name, SceneSync())
        sync.update(depsgraph)
        thing = (self.camera_override or scene.camera).evaluated_get(depsgraph)
        sync.scene.camera = camera.of_render(thing, depsgraph, size_of(scene.render), sync.note_on(f"Object {thing.name_full}"))
        for is_on, what in ((scene.render.use_motion_blur, "Motion blur"), (scene.render.use_multiview, "Stereoscopy")):
            if is_on:
                sync.note_on(f"Scene {scene.name_full}")(f"{what} is left out")
        notes.latest = sync.notes
        for owner, texts in sync.notes.items():
            self.report({"WARNING"}, f"claro: {owner}: {'. '.join(texts)}")
        return sync

    def trace(self, depsgraph: Any, sync: SceneSync) -> None:
        scene, layer = depsgraph.scene_eval, depsgraph.view_layer
        own, wanted, region = scene.claro, passes.wanted(scene, layer), region_of(scene.render)
        if own.device not in renderers:
            renderers.clear()
            renderers[own.device] = claro.Renderer(own.device or None)
        settings: dict[str, Any] = properties.of_file(scene) | {"size": size_of(scene.render), "region": region, "seed": own.seed} | {it.needs: True for it in wanted}
        settings["denoise"] = properties.denoiser(own.denoiser)
        for it in wanted:
            self.add_pass(it.name, len(it.channels), it.channels, layer=layer.name)
        result = self.begin_result(0, 0, *region[2:], layer=layer.name)
        done, spp, total = 0, own.samples if bpy.app.background else 1, own.samples

        def goes_on(fraction: float) -> bool:
            self.update_progress((samples := done + fraction * (spp - done)) / total)
            self.update_stats(renderers[own.device].device, f"Sample {samples:.0f}/{total}")
            return not self.test_break()

        def fill(name: str, values: Any) -> None:
            result.layers[0].passes[name].rect.foreach_set(np.ascontiguousarray(values[::-1], np.float32).ravel())

        try:
            self.update_stats(renderers[own.device].device, "Starting")
            while True:
                began, settings["spp"] = time.monotonic(), spp
                picture = renderers[own.device].render(sync.scene, **settings, progress=goes_on)
                fill("Combined", passes.combined(picture))
                if spp == total or self.test_break():
                    break
                self.update_result(result)
                step = min(int((spp - done) * SHOWN_EVERY / (time.monotonic() - began)), 8 * spp)
                done, spp = spp, min(spp + max(step, spp // 4, 1), total)
            for it in wanted:
                fill(it.name, it.read(picture, sync))
            for key, text in passes.matte_fields(layer, picture).items():
                self.get_result().stamp_data_add_field(key, text)
        finally:
            self.end_result(result)

    def view_update(self, context: Any, depsgraph: Any) -> None:
        self.viewport = self.viewport or Viewport(self)
        self.viewport.update(context, depsgraph)

    def view_draw(self, context: Any, depsgraph: Any) -> None:
        if self.viewport is None:
            self.view_update(context, depsgraph)
        if self.viewport:
            self.viewport.draw(self, context, depsgraph)
