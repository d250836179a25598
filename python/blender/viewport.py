"""The rendered viewport. Blender's thread reads the scene and draws; another one renders."""

import atexit
import threading
import time
import weakref
from dataclasses import dataclass
from typing import Any

import bpy
import claro
import gpu
import numpy as np
from gpu_extras.presets import draw_texture_2d

from . import camera, notes, passes, properties
from .space import Floats
from .sync import SceneSync

# The seconds that the first picture after a change should take, and those between later ones.
FIRST, LATER = 0.04, 0.5
# It is smaller than the viewport by one of these factors.
SCALES = (1, 2, 4, 8, 16)


@dataclass(frozen=True)
class Request:
    """`version` counts the scene's updates."""

    version: int
    camera: claro.Camera
    size: tuple[int, int]
    device: str
    settings: dict[str, Any]


class Worker:
    """Renders the latest request, with more and more samples."""

    def __init__(self) -> None:
        self.changed = threading.Condition()
        self.waiting: tuple[Request, claro.Scene] | None = None
        self.is_stopped = False
        self.renderers: dict[str, claro.Renderer] = {}
        self.scale = 4
        # The latest picture, bottom row first; and what to say of it.
        self.shown: tuple[Floats | None, str] = (None, "Starting")
        self.thread = threading.Thread(target=self.run, name="claro viewport", daemon=True)
        self.thread.start()

    def ask(self, request: Request, scene: claro.Scene) -> None:
        with self.changed:
            self.waiting = request, scene
            self.changed.notify()

    def stop(self) -> None:
        with self.changed:
            self.is_stopped = True
            self.changed.notify()

    def is_current(self, _: float = 0) -> bool:
        return self.waiting is None and not self.is_stopped

    def run(self) -> None:
        while True:
            with self.changed:
                self.changed.wait_for(lambda: not self.is_current())
                job, self.waiting = self.waiting, None
            if self.is_stopped or job is None:
                return self.renderers.clear()
            try:
                self.refine(*job)
            except Exception as error:  # noqa: BLE001 - Any failure becomes a message.
                self.shown = (None, notes.describe(error))

    def refine(self, request: Request, scene: claro.Scene) -> None:
        if request.device not in self.renderers:
            self.renderers = {request.device: claro.Renderer(request.device or None)}
        renderer, total, scene.camera = self.renderers[request.device], request.settings["spp"], request.camera

        def show(spp: int, scale: int, progress: Any) -> float:
            began, size = time.monotonic(), [max(it // scale, 1) for it in request.size]
            settings: dict[str, Any] = request.settings | {"spp": spp}
            picture = renderer.render(scene, **settings, size=size, progress=progress)
            if progress is False or self.is_current():
                self.shown = (np.ascontiguousarray(passes.combined(picture)[::-1]), "Done" if (spp, scale) == (total, 1) else f"Sample {spp}/{total}")
            return time.monotonic() - began

        # The first is never broken off, so that a view that keeps moving is seen.
        whole = show(1, self.scale, False) * self.scale**2
        done, spp = 0, 1
        self.scale = next((it for it in SCALES if whole / it**2 < FIRST), SCALES[-1])
        with self.changed:
            self.changed.wait_for(lambda: not self.is_current(), 0.1)
        while done < total and self.is_current():
            step = int((spp - done) * LATER / show(spp, 1, self.is_current))
            done, spp = spp, min(spp + min(max(step, spp // 4, 1), 3 * spp), total)


workers: "weakref.WeakSet[Worker]" = weakref.WeakSet()


@atexit.register
def stop_all() -> None:
    for it in list(workers):
        it.stop()
        it.thread.join()


class Viewport:
    def __init__(self, engine: Any) -> None:
        self.sync, self.worker = SceneSync(), Worker()
        self.version, self.is_synced, self.error = 0, False, ""
        self.listed: list[Any] = []
        self.request: Request | None = None
        self.drawn: tuple[Floats | None, str] | None = None
        self.texture: Any = None
        workers.add(worker := self.worker)
        owner, seen = weakref.ref(engine), worker.shown

        # Only Blender's own thread may touch the engine, and nothing tells it when the engine is gone.
        def poll() -> float | None:
            nonlocal seen
            try:
                if (own := owner()) is not None and own.as_pointer() and not worker.is_stopped:
                    if seen is not worker.shown:
                        seen = worker.shown
                        own.tag_redraw()
                    return 0.01
            except ReferenceError:
                pass
            worker.stop()
            return None

        bpy.app.timers.register(poll, persistent=True)

    def update(self, context: Any, depsgraph: Any) -> None:
        # Selecting something changes no picture.
        if self.is_synced and not any(it.is_updated_geometry or it.is_updated_transform or it.id.id_type != "SCENE" for it in depsgraph.updates) and self.listed == listing(context, depsgraph):
            return
        follows_updates, self.is_synced = self.is_synced, False
        try:
            self.sync.update(depsgraph, follows_updates, lambda it: bool(it.visible_in_viewport_get(context.space_data)))
            self.listed = listing(context, depsgraph)
            self.version, self.is_synced, self.error, notes.latest, notes.error = self.version + 1, True, "", self.sync.notes, ""
        except Exception as error:  # noqa: BLE001 - Any failure becomes a message.
            self.sync, self.error = SceneSync(), notes.describe(error)

    def draw(self, engine: Any, context: Any, depsgraph: Any) -> None:
        scene, size = depsgraph.scene_eval, (context.region.width, context.region.height)
        settings = properties.of_file(scene) | {"spp": scene.claro.viewport_samples, "noise": None, "denoise": properties.denoiser(scene.claro.viewport_denoiser)}
        try:
            request = Request(self.version, camera.of_view(context, depsgraph), size, scene.claro.device, settings)
        except (ValueError, ZeroDivisionError) as error:
            engine.update_stats("claro", f"This view cannot be shown: {error}")
            return
        if request != self.request and self.is_synced:
            self.request = request
            self.worker.ask(request, self.sync.scene.copy())
        if (shown := self.worker.shown) is not self.drawn:
            self.drawn, pixels = shown, shown[0]
            self.texture = None if pixels is None else gpu.types.GPUTexture(pixels.shape[1::-1], format="RGBA32F", data=gpu.types.Buffer("FLOAT", pixels.size, pixels.ravel()))
        engine.update_stats("", self.error or shown[1])
        if self.texture:
            gpu.state.blend_set("ALPHA_PREMULT")
            engine.bind_display_space_shader(scene)
            draw_texture_2d(self.texture, (0, 0), *size)
            engine.unbind_display_space_shader()
            gpu.state.blend_set("NONE")


def listing(context: Any, depsgraph: Any) -> list[Any]:
    """What can change in a scene with no other update than the scene's own."""
    scene = depsgraph.scene_eval
    owners = [scene.world, depsgraph.view_layer_eval.material_override, *(it for it in depsgraph.objects if it.visible_in_viewport_get(context.space_data))]
    return [scene.claro.bake_size, *(it and it.name_full for it in owners)]
