"""The world's surface, as claro's environment."""

from typing import Any

import claro
import numpy as np

from . import images, sockets
from .images import NeedsBaking
from .inputs import Inputs
from .sockets import Socket
from .space import TO_Y_UP
from .volumes import Medium


def set_environment(scene: claro.Scene, inputs: Inputs) -> Medium | None:
    """Gives the medium that fills the world."""
    world = inputs.owner
    if world is None or (output := sockets.output_of(world)) is None:
        scene.set_environment(np.maximum(world.color, 0) if world else "none")
        return None
    shader = output["Surface"]
    while shader.kind == "MIX_SHADER" and (factor := shader["Fac"]).kind == "LIGHT_PATH":
        inputs.note(f"The camera sees the side of {factor.node.name} that lights the scene")
        shader = shader.feeders()[2 if factor.own.identifier == "Is Diffuse Ray" else 1]
    try:
        source, strength, rotation = exactly(inputs, shader) if shader.kind else ("none", 1, 0)
    except NeedsBaking:
        source, strength, rotation = inputs.baker.panorama(world, shader).values, 1, 0
    scene.set_environment(source, strength=max(strength, 0), rotation=rotation)
    if not output["Volume"].kind:
        return None
    medium = Medium()
    medium.add(inputs, output["Volume"])
    return medium


def exactly(inputs: Inputs, shader: Socket) -> tuple[Any, float, Any]:
    """A colour or a map, its strength and its rotation."""
    if shader.kind not in ("BACKGROUND", "EMISSION") or not (strength := inputs.without_atlas(shader["Strength"])).is_constant:
        raise NeedsBaking
    color = shader["Color"]
    if color.kind != "TEX_ENVIRONMENT":
        if not (value := inputs.without_atlas(color)).is_constant:
            raise NeedsBaking
        return np.maximum(value.factor, 0), strength.number, 0
    image, (vector, matrix) = color.node.image, images.unmapped(color["Vector"])
    if image is None or 0 in image.original.size:
        inputs.note(f"{color.node.name} has no image, or its file is missing")
        return (1, 0, 1), strength.number, 0
    is_direction = (not vector.kind and vector.node == color.node) or (vector.kind == "TEX_COORD" and vector.own.identifier == "Generated")
    is_rotation = np.allclose(np.array(matrix).T @ matrix, np.eye(4), atol=1e-4) and matrix.determinant() > 0
    if not (is_direction and is_rotation and color.node.projection == "EQUIRECTANGULAR" and images.is_plain(image.original)):
        raise NeedsBaking
    return images.read(image.original).linear()[..., :3], strength.number, TO_Y_UP @ np.array(matrix).T @ TO_Y_UP.T
