"""Export claro scene."""

from typing import Any

import bpy
from bpy_extras.io_utils import ExportHelper

from . import notes

# While it is set, the engine saves its scene there, and renders nothing. Only an engine is given the scene as a render sees it.
path = ""


class ExportScene(bpy.types.Operator, ExportHelper):  # type: ignore[misc]
    """Save this frame as a scene file, for claro render and claro farm"""

    bl_idname, bl_label = "claro.export_scene", "Export claro scene"
    filename_ext = ".ron"
    __annotations__ = {"filter_glob": bpy.props.StringProperty(default="*.ron", options={"HIDDEN"})}

    def execute(self, context: Any) -> set[str]:
        global path
        render = context.scene.render
        before = render.engine, render.use_compositing, render.use_sequencer
        path, (render.engine, render.use_compositing, render.use_sequencer) = bpy.path.abspath(self.filepath), ("CLARO", False, False)
        try:
            bpy.ops.render.render(layer=context.view_layer.name)
        except RuntimeError as error:
            self.report({"ERROR"}, notes.error or str(error))
            return {"CANCELLED"}
        finally:
            path, (render.engine, render.use_compositing, render.use_sequencer) = "", before
        self.report({"INFO"}, f"Saved {self.filepath}")
        return {"FINISHED"}


def add_to_menu(menu: Any, _: Any) -> None:
    menu.layout.operator(ExportScene.bl_idname, text="claro Scene (.ron)")
