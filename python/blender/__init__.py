"""claro as one of Blender's render engines. docs/blender.md is its manual."""

import bpy

from . import engine, export, panels, properties, viewport

CLASSES = (*properties.CLASSES, engine.ClaroEngine, export.ExportScene, *panels.CLASSES)


def register() -> None:
    for it in CLASSES:
        bpy.utils.register_class(it)
    bpy.types.Scene.claro = bpy.props.PointerProperty(type=properties.SceneSettings)
    bpy.types.ViewLayer.claro = bpy.props.PointerProperty(type=properties.LayerSettings)
    bpy.types.TOPBAR_MT_file_export.append(export.add_to_menu)
    for it in panels.borrowed():
        it.COMPAT_ENGINES.add("CLARO")
    for handlers in (bpy.app.handlers.render_complete, bpy.app.handlers.render_cancel):
        handlers.append(engine.release)


def unregister() -> None:
    viewport.stop_all()
    engine.release()
    for handlers in (bpy.app.handlers.render_complete, bpy.app.handlers.render_cancel):
        handlers.remove(engine.release)
    for it in panels.borrowed():
        it.COMPAT_ENGINES.discard("CLARO")
    bpy.types.TOPBAR_MT_file_export.remove(export.add_to_menu)
    del bpy.types.Scene.claro, bpy.types.ViewLayer.claro
    for it in reversed(CLASSES):
        bpy.utils.unregister_class(it)
