"""The engine's panels."""

import textwrap
from typing import Any

import bpy

from . import notes, properties
from .export import ExportScene

# Of Blender's own panels, those that are not for every engine, but serve this one; and those that do not.
BORROWED = (
    *("EEVEE_MATERIAL_PT_context_material", "EEVEE_MATERIAL_PT_surface", "EEVEE_MATERIAL_PT_volume", "EEVEE_WORLD_PT_surface", "EEVEE_WORLD_PT_volume"),
    *("DATA_PT_EEVEE_light", "DATA_PT_spot", "DATA_PT_camera_dof", "DATA_PT_camera_dof_aperture", "VIEWLAYER_PT_layer_passes_lightgroups"),
)
LEFT_OUT = ("DATA_PT_light", "VIEWLAYER_PT_layer_passes", "VIEWLAYER_PT_filter", "RENDER_PT_freestyle", "VIEWLAYER_PT_freestyle")


def borrowed() -> list[Any]:
    panels = [it for it in bpy.types.Panel.__subclasses__() if hasattr(it, "COMPAT_ENGINES")]
    return [it for it in panels if it.__name__ in BORROWED or ("BLENDER_RENDER" in it.COMPAT_ENGINES and it.__name__ not in LEFT_OUT)]


def paragraph(layout: Any, context: Any, text: str, icon: str = "NONE") -> None:
    """A label does not wrap."""
    letters = max(int(context.region.width / (6.5 * context.preferences.system.ui_scale or 6.5)) - 12, 16)
    column = layout.column(align=True)
    for number, line in enumerate(textwrap.wrap(text, letters)):
        column.label(text=line, icon=icon if number == 0 else "BLANK1", translate=False)


def show(layout: Any, owner: Any, *names: str) -> None:
    column = layout.column(align=True)
    for name in names:
        column.prop(owner, name)


class Panel:
    bl_space_type, bl_region_type, bl_context = "PROPERTIES", "WINDOW", "render"
    layout: Any

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.engine == "CLARO")


class CLARO_PT_render(Panel, bpy.types.Panel):  # type: ignore[misc]
    bl_label = "claro"

    def draw(self, context: Any) -> None:
        layout, own = self.layout, context.scene.claro
        layout.use_property_split, layout.use_property_decorate = True, False
        if error := properties.find_devices()[1] or notes.error:
            paragraph(layout.box(), context, error, "ERROR")
        layout.prop(own, "device", placeholder="The fastest GPU")
        show(layout, own, "samples", "noise", "denoiser")
        show(layout, own, "viewport_samples", "viewport_denoiser")
        show(layout, own, "bounces", "clamp", "seed", "caustics")
        show(layout, context.scene.render, "film_transparent")
        show(layout, own, "bake_size")
        layout.operator(ExportScene.bl_idname, icon="EXPORT")


class CLARO_PT_notes(Panel, bpy.types.Panel):  # type: ignore[misc]
    bl_label = "Not Carried Over"

    def draw(self, context: Any) -> None:
        if not notes.latest:
            paragraph(self.layout, context, "Nothing, as of the last render or rendered viewport", "CHECKMARK")
        for owner, texts in sorted(notes.latest.items()):
            kind, _, name = owner.partition(" ")
            box = self.layout.box()
            box.label(text=name, icon=f"{kind.upper()}_DATA", translate=False)
            for text in texts:
                paragraph(box, context, text, "DOT")


class CLARO_PT_passes(Panel, bpy.types.Panel):  # type: ignore[misc]
    bl_label, bl_context = "Passes", "view_layer"

    def draw(self, context: Any) -> None:
        layout, layer = self.layout, context.view_layer
        layout.use_property_split, layout.use_property_decorate = True, False
        show(layout, layer, "use_pass_z", "use_pass_normal", "use_pass_position", "use_pass_object_index")
        show(layout, layer.claro, "use_pass_albedo", "use_pass_direct", "use_pass_lobes")
        show(layout, layer, "use_pass_cryptomatte_object", "use_pass_cryptomatte_material")


CLASSES = (CLARO_PT_render, CLARO_PT_notes, CLARO_PT_passes)
