"""The passes that a view layer asks for, and how each comes from a picture's layers."""

import json
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import claro
import numpy as np

from .space import Floats, to_z_up
from .sync import SceneSync

# Cycles' depth where nothing is hit.
FAR = 1e10


@dataclass
class RenderPass:
    name: str
    channels: str
    # The keyword of `claro.Renderer.render` that it needs.
    needs: str
    read: Callable[[claro.Picture, SceneSync], Floats]

    @property
    def socket_type(self) -> str:
        return "VALUE" if len(self.channels) == 1 else "VECTOR" if self.channels == "XYZ" else "COLOR"


def combined(picture: claro.Picture) -> Floats:
    color = picture["color"]
    return np.dstack([color, picture["alpha"] if "alpha" in picture.layers else np.ones(color.shape[:2], np.float32)])


def plain(name: str, needs: str) -> RenderPass:
    return RenderPass(name, "RGB", needs, lambda picture, _: picture[name.lower()])


def matte(kind: str, number: int) -> RenderPass:
    return RenderPass(f"{kind}{number:02}", "rgba", "passes", lambda picture, _: picture[kind][:, :, 2 * number : 2 * number + 2].reshape(*picture.size[::-1], 4))


def light_group(name: str, world: Any) -> RenderPass:
    layers = [f"light_group_{name}", *(["light_environment"] if world and world.lightgroup == name else [])]
    return RenderPass(f"Combined_{name}", "RGB", "light_groups", lambda picture, _: sum((picture[it] for it in layers if it in picture.layers), 0 * picture["color"]))


def mattes(layer: Any) -> list[str]:
    return ["CryptoObject"] * layer.use_pass_cryptomatte_object + ["CryptoMaterial"] * layer.use_pass_cryptomatte_material


def wanted(scene: Any, layer: Any) -> list[RenderPass]:
    """All but the combined one."""
    choices = [
        (layer.use_pass_z, RenderPass("Depth", "Z", "layers", lambda picture, _: np.minimum(picture["depth"], FAR))),
        (layer.use_pass_normal, RenderPass("Normal", "XYZ", "layers", lambda picture, _: to_z_up(picture["normal"]))),
        (layer.use_pass_position, RenderPass("Position", "XYZ", "passes", lambda picture, _: to_z_up(picture["position"]))),
        (layer.use_pass_object_index, RenderPass("Object Index", "X", "layers", lambda picture, sync: sync.pass_indices().take(picture["id"], mode="clip"))),
        (layer.claro.use_pass_albedo, plain("Albedo", "layers")),
        *((layer.claro.use_pass_direct, plain(it, "layers")) for it in ("Direct", "Indirect")),
        *((layer.claro.use_pass_lobes, plain(it, "passes")) for it in ("Diffuse", "Specular", "Transmission", "Emission")),
    ]
    found = [it for is_wanted, it in choices if is_wanted] + [matte(kind, it) for kind in mattes(layer) for it in range(3)]
    return found + [light_group(it.name, scene.world) for it in layer.lightgroups]


def matte_fields(layer: Any, picture: claro.Picture) -> dict[str, str]:
    """The metadata that Cryptomatte's specification asks for."""
    fields: dict[str, str] = {}
    for kind in mattes(layer):
        name, manifest = f"{layer.name}.{kind}", {name: f"{bits:08x}" for name, bits in picture.manifests[kind].items()}
        own = {"name": name, "hash": "MurmurHash3_32", "conversion": "uint32_to_float32", "manifest": json.dumps(manifest)}
        fields |= {f"cryptomatte/{zlib.crc32(name.encode()) >> 4:07x}/{key}": it for key, it in own.items()}
    return fields
