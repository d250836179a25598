"""The settings that a .blend file keeps, and what they mean to a render."""

import functools
from typing import Any

import bpy
import claro
from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    StringProperty,
)

DENOISERS = [
    ("NONE", "None", "Show the samples as they are"),
    ("NEURAL", "Neural", "A small network, on the device"),
    ("FAST", "Fast", "A simple filter, for slow devices"),
]


@functools.cache
def find_devices() -> tuple[list[str], str]:
    """Their names, and why there are none."""
    try:
        return claro.devices(), ""
    except claro.Error as error:
        return [], str(error)


def refresh_passes(_: Any, context: Any) -> None:
    context.view_layer.update_render_passes()


class SceneSettings(bpy.types.PropertyGroup):  # type: ignore[misc]
    __annotations__ = {
        "device": StringProperty(name="Device", description="Part of its name. If it is empty, the fastest GPU", search=lambda _own, _context, _text: find_devices()[0]),
        "samples": IntProperty(name="Samples", description="Of each pixel of a render", default=256, min=1, max=1 << 24),
        "viewport_samples": IntProperty(name="Viewport Samples", description="Of each pixel of the viewport", default=256, min=1, max=1 << 24),
        "noise": FloatProperty(name="Noise", description="Stop each part of a render at this relative error. At 0, never", min=0, max=1, step=0.1, precision=3),
        "bounces": IntProperty(name="Bounces", description="As in Cycles, 0 is direct light alone", default=12, min=0, max=1023),
        "clamp": FloatProperty(name="Clamp", description="Limit the light of a sample, which removes fireflies. At 0, there is no limit", min=0, max=1e12),
        "caustics": BoolProperty(name="Photon Caustics", description="Trace photons for the light that glass, water and mirrors cast"),
        "seed": IntProperty(name="Seed", description="Another gives other noise", min=0),
        "denoiser": EnumProperty(name="Denoiser", items=DENOISERS, default="NEURAL"),
        "viewport_denoiser": EnumProperty(name="Viewport Denoiser", items=DENOISERS, default="FAST"),
        "bake_size": IntProperty(name="Baked Textures", description="The side of the textures that other node trees become", subtype="PIXEL", default=1024, min=16, max=8192),
    }


class LayerSettings(bpy.types.PropertyGroup):  # type: ignore[misc]
    __annotations__ = {
        "use_pass_albedo": BoolProperty(name="Albedo", description="The colour of surfaces, as the Denoise node takes it", update=refresh_passes),
        "use_pass_direct": BoolProperty(name="Direct and Indirect", description="Two passes that add up to the picture", update=refresh_passes),
        "use_pass_lobes": BoolProperty(name="By Lobe", description="Diffuse, specular, transmission and emission, which add up to the picture", update=refresh_passes),
    }


CLASSES = (SceneSettings, LayerSettings)


def of_file(scene: Any) -> dict[str, Any]:
    """The keywords that both `claro.Renderer.render` and `claro.Scene.save` take."""
    own = scene.claro
    return {
        "spp": own.samples,
        "noise": max(own.noise, 1e-5) if own.noise else None,
        "max_bounces": own.bounces + 1,
        "clamp": max(own.clamp, 1e-6) if own.clamp else None,
        "caustics": own.caustics,
        "transparent": scene.render.film_transparent,
    }


def denoiser(choice: str) -> str | None:
    return None if choice == "NONE" else choice.lower()
