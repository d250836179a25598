"""A fast path tracer for any OpenCL device.

    scene = claro.load("model.glb")
    picture = claro.Renderer().render(scene, size=(640, 480), spp=64)
    picture.save("model.png")

Space is right-handed with Y up, light is linear Rec. 709, and pictures have their top row first.
"""

from ._claro import (
    Camera,
    Grid,
    Handle,
    Instance,
    Light,
    Material,
    Mesh,
    Picture,
    Renderer,
    Scene,
    Texture,
    __version__,
    devices,
    load,
)
from .errors import DeviceError, Error, SceneError, Warning

__all__ = [
    "Camera",
    "DeviceError",
    "Error",
    "Grid",
    "Handle",
    "Instance",
    "Light",
    "Material",
    "Mesh",
    "Picture",
    "Renderer",
    "Scene",
    "SceneError",
    "Texture",
    "Warning",
    "__version__",
    "devices",
    "load",
]
