"""Blender's lights, in the units of claro's."""

import math
import tempfile
from pathlib import Path
from typing import Any

import bpy
import claro
import numpy as np

from . import sockets
from .inputs import Inputs
from .space import Floats

# Cycles takes a candela of an IES file as this share of a light's strength.
CANDELA = 4 * math.pi / 177.83


def emission(inputs: Inputs) -> tuple[Floats, Any]:
    """What a light's nodes multiply it by, and its IES node."""
    output = sockets.output_of(inputs.owner)
    if output is None:
        return np.ones(3), None
    if (shader := output["Surface"]).kind != "EMISSION":
        inputs.note("Its nodes are left out, because they do not end in one Emission")
        return np.ones(3), None
    color = np.array(inputs.constant(shader, "Color", 1).factor)
    if (profile := shader["Strength"]).kind == "TEX_IES" and inputs.owner.type in ("POINT", "SPOT"):
        return color * inputs.constant(profile, "Strength", 1).number, profile.node
    return color * inputs.constant(shader, "Strength", 1).number, None


def add_light(scene: claro.Scene, thing: Any, matrix: Floats, inputs: Inputs) -> claro.Light:
    light, (tint, profile) = thing.data, emission(inputs)
    # These three came with Blender 4.5.
    tint = tint * (light.temperature_color if getattr(light, "use_temperature", False) else 1) * 2 ** getattr(light, "exposure", 0)
    is_normalized = getattr(light, "normalize", True)
    if light.energy < 0:
        inputs.note("A light cannot take light away, so it is off")
    power = np.maximum(tint * light.color * light.energy, 0)
    position, direction, across = matrix[:3, 3], -matrix[:3, 2], matrix[:3, 0]
    common = {"name": thing.name_full, "group": f"group_{thing.lightgroup}"}
    seen = {"visible": thing.visible_camera}
    if light.type == "SUN":
        area = 1 if is_normalized or not light.angle else math.pi * math.sin(light.angle / 2) ** 2
        return scene.add_light("directional", direction=direction, angle=min(math.degrees(light.angle), 180), intensity=power * area, visible=False, **common)
    if light.type == "AREA":
        size = np.linalg.norm(matrix[:3, :2], axis=0) * (light.size, light.size_y if light.shape in ("RECTANGLE", "ELLIPSE") else light.size)
        area = max(float(size.prod()), 1e-12) * (math.pi / 4 if light.shape in ("DISK", "ELLIPSE") else 1)
        flat = {"position": position, "direction": direction, "spread": min(max(math.degrees(light.spread), 1), 180), **common, **seen}
        flat["intensity"] = np.minimum(power / math.pi / (area if is_normalized else 1), 1e12)
        if light.shape in ("SQUARE", "RECTANGLE"):
            return scene.add_light("rectangle", across=across, size=np.maximum(size, 1e-6), **flat)
        if math.isclose(*size, rel_tol=0.01):
            return scene.add_light("disc", radius=math.sqrt(area / math.pi), **flat)
        inputs.note("Its ellipse is taken as a rectangle of the same area")
        return scene.add_light("rectangle", across=across, size=size * math.sqrt(math.pi / 4), **flat)
    radius = light.shadow_soft_size
    intensity = power / (4 * math.pi) * (1 if is_normalized else 4 * math.pi * radius**2 if radius else 4)
    if radius and (profile or light.type == "SPOT"):
        inputs.note("Its radius is left out, so its shadows are sharp")
    if profile:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "profile.ies") if profile.mode == "INTERNAL" else Path(bpy.path.abspath(profile.filepath, library=light.library))
            if profile.mode == "INTERNAL":
                path.write_text(profile.ies.as_string() if profile.ies else "")
            return scene.add_light("ies", position=position, direction=direction, across=-matrix[:3, 1], profile=path, intensity=CANDELA * intensity, **common)
    if light.type == "SPOT":
        edge = math.cos(light.spot_size / 2)
        cone = {"outer": math.degrees(light.spot_size / 2), "inner": math.degrees(math.acos(min(edge + light.spot_blend * (1 - edge), 1)))}
        if not math.isclose(*np.linalg.norm(matrix[:3, :2], axis=0), rel_tol=0.01):
            inputs.note("Its cone is taken as round")
        return scene.add_light("spot", position=position, direction=direction, falloff="smoothstep", intensity=intensity, **cone, **common)
    if radius:
        return scene.add_light("sphere", position=position, radius=radius, intensity=np.minimum(intensity / (math.pi * radius**2), 1e12), **seen, **common)
    return scene.add_light("point", position=position, intensity=intensity, **common)
