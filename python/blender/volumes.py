"""Volume shaders as a medium."""

from dataclasses import dataclass, field

import numpy as np

from .inputs import Inputs, Value
from .shaders import Settings, number
from .sockets import Socket
from .space import Floats

# Cycles' radiance of a black body at 1,000 K, where that of a `claro.Grid` is 1.
BLACK_BODY = 5.670373e-2 / np.pi


def zeros() -> Floats:
    return np.zeros(3)


@dataclass
class Medium:
    """Coefficients for each unit of length, and the names of the grids that scale them."""

    scattering: Floats = field(default_factory=zeros)
    absorption: Floats = field(default_factory=zeros)
    emission: Floats = field(default_factory=zeros)
    anisotropy: float = 0
    density_grid: str = ""
    # With the kelvin that its values stand for, and the factor on its glow.
    flame: tuple[str, float, Floats] | None = None

    def settings(self, scale: float = 1) -> Settings:
        density = self.scattering + self.absorption
        values = {"density": scale * density, "albedo": self.scattering / np.maximum(density, 1e-30), "medium_emission": scale * self.emission}
        return {key: Value.of(it) for key, it in values.items()} | {"phase_anisotropy": float(np.clip(self.anisotropy, -0.99, 0.99))}

    def add(self, inputs: Inputs, shader: Socket, weight: float = 1) -> None:
        kind = shader.kind

        def color(name: str, otherwise: float) -> Floats:
            return np.maximum(inputs.constant(shader, name, otherwise).factor, 0)

        if kind == "ADD_SHADER":
            for it in shader.feeders():
                self.add(inputs, it, weight)
        elif kind == "MIX_SHADER":
            share = float(np.clip(number(inputs, shader, "Fac", 0.5), 0, 1))
            for it, own in zip(shader.feeders()[1:], (1 - share, share), strict=True):
                self.add(inputs, it, weight * own)
        elif kind == "EMISSION":
            self.emission += weight * color("Color", 1) * number(inputs, shader, "Strength", 1)
        elif kind == "VOLUME_ABSORPTION":
            self.absorption += weight * self.density(inputs, shader) * np.maximum(1 - color("Color", 0.8), 0)
        elif kind in ("VOLUME_SCATTER", "PRINCIPLED_VOLUME"):
            density, tint = weight * self.density(inputs, shader), color("Color", 0.5)
            self.scattering += density * tint
            self.anisotropy = number(inputs, shader, "Anisotropy", 0)
            if getattr(shader.node, "phase", "HENYEY_GREENSTEIN") != "HENYEY_GREENSTEIN":
                inputs.note(f"The phase function of {shader.node.name} is taken as Henyey-Greenstein")
            if kind == "PRINCIPLED_VOLUME":
                self.absorption += density * np.maximum(1 - tint, 0) * np.maximum(1 - np.sqrt(color("Absorption Color", 0)), 0)
                self.emission += weight * color("Emission Color", 1) * number(inputs, shader, "Emission Strength", 0)
                self.density_grid = self.density_grid or shader["Density Attribute"].own.default_value
                if shader["Color Attribute"].own.default_value:
                    inputs.note(f"The colour attribute of {shader.node.name} is left out")
                if glow := weight * number(inputs, shader, "Blackbody Intensity", 0):
                    name, kelvin = shader["Temperature Attribute"].own.default_value, number(inputs, shader, "Temperature", 1000)
                    self.flame = (name, kelvin, BLACK_BODY * glow * color("Blackbody Tint", 1))
        elif kind:
            inputs.note(f"{shader.node.name} is left out of the volume")

    def density(self, inputs: Inputs, shader: Socket) -> float:
        """A number, times perhaps a grid."""
        fed = shader["Density"]
        factors = fed.feeders()[:2] if fed.kind == "MATH" and fed.node.operation == "MULTIPLY" else [fed]
        grids = [it for it in factors if it.kind in ("ATTRIBUTE", "VOLUME_INFO")]
        if len(grids) != 1 or any(it.kind for it in factors if it not in grids):
            return max(number(inputs, shader, "Density", 1), 0)
        self.density_grid = grids[0].node.attribute_name if grids[0].kind == "ATTRIBUTE" else grids[0].own.name.lower()
        return max(float(np.prod([it.own.default_value for it in factors if not it.kind])), 0)
