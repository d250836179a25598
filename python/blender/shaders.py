"""Shader nodes as the settings of claro's materials."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from .images import NeedsBaking
from .inputs import ONE, ZERO, Atlas, Inputs, Value
from .sockets import Socket

# The keywords of `claro.Scene.add_material`. A `Value` stands for a parameter and its map, and "second" holds more settings.
Settings = dict[str, Any]

BLACK: Settings = {"color": ZERO}
# Cycles' random walk goes this share of a subsurface radius between collisions.
FREE_PATH = 1 / (4 * math.pi)


def number(inputs: Inputs, shader: Socket, name: str, otherwise: float) -> float:
    return inputs.constant(shader, name, otherwise).number if shader.get(name) else otherwise


def product(inputs: Inputs, first: Value, second: Value, what: str) -> Value:
    try:
        return first * second
    except NeedsBaking:
        inputs.note(f"{what} is the product of two textures, and takes only the first")
        return first * Value(second.factor)


def normal(inputs: Inputs, socket: Socket, key: str = "normal") -> Settings:
    kind, node = socket.kind, socket.node
    if not kind or (kind == "NEW_GEOMETRY" and socket.own.identifier == "Normal"):
        return {}
    try:
        if kind == "NORMAL_MAP" and node.space == "TANGENT":
            color, strength = inputs.without_atlas(socket["Color"]), inputs.without_atlas(socket["Strength"])
            if color.is_constant and not socket["Color"].kind:
                return {}
            if color.map and color.factor == ONE.factor and strength.is_constant:
                return {key: color * strength}
        if kind == "BUMP" and key == "normal":
            height = inputs.without_atlas(socket["Height"])
            scale = inputs.without_atlas(socket["Strength"]) * inputs.without_atlas(socket["Distance"]) * Value.of(-1 if node.invert else 1)
            under = normal(inputs, socket["Normal"])
            if height.colors is None and scale.is_constant and "height" not in under:
                return under | ({"height": height * scale} if height.map else {})
        if kind == "BEVEL" and key == "normal":
            return normal(inputs, socket["Normal"]) | {"bevel": number(inputs, socket, "Radius", 0.05)}
    except NeedsBaking:
        pass
    return {key: inputs.from_atlas(Atlas(socket, is_normal=True))}


def base(inputs: Inputs, shader: Socket, color: str = "Color") -> Settings:
    return {"color": inputs.read(shader[color], takes_colors=True), **normal(inputs, shader["Normal"])}


def index(inputs: Inputs, shader: Socket, name: str = "IOR") -> float:
    if (ior := number(inputs, shader, name, 1.5)) < 1:
        inputs.note(f"{name} of {shader.node.name} is under 1, and is taken as 1")
    return max(ior, 1)


def anisotropy(inputs: Inputs, shader: Socket, along: float, across: float, turns: float) -> Settings:
    """From the factors on the roughness's square, to glTF's strength."""
    if along == across:
        return {}
    if (tangent := shader["Tangent"]).kind and (tangent.kind != "TANGENT" or (tangent.node.direction_type, tangent.node.axis) != ("RADIAL", "Z")):
        inputs.note(f"The tangent of {shader.node.name} is taken as radial about Z")
    alpha = number(inputs, shader, "Roughness", 0.5) ** 2
    narrow, wide = (min(alpha * it, 1) for it in sorted((along, across)))
    strength = math.sqrt((wide - narrow) / max(1 - narrow, 1e-6))
    return {"roughness": Value.of(math.sqrt(narrow)), "anisotropy": Value.of(strength), "anisotropy_rotation": 360 * turns + 90 * (across > along)}


def subsurface(inputs: Inputs, shader: Socket, prefix: str, method: str) -> Settings:
    if method != "RANDOM_WALK":
        inputs.note(f"The subsurface method of {shader.node.name} is taken as Random Walk")
    if number(inputs, shader, f"{prefix}Anisotropy", 0):
        inputs.note(f"The subsurface anisotropy of {shader.node.name} is left out")
    radius = inputs.constant(shader, f"{prefix}Radius", (1, 0.2, 0.1))
    return {"subsurface_radius": radius, "subsurface_scale": FREE_PATH * number(inputs, shader, f"{prefix}Scale", 0.05)}


def principled_anisotropy(inputs: Inputs, shader: Socket, amount: str, rotation: str) -> Settings:
    """From the inputs of these names."""
    aspect = math.sqrt(1 - 0.9 * min(max(number(inputs, shader, amount, 0), 0), 1))
    return anisotropy(inputs, shader, 1 / aspect, aspect, number(inputs, shader, rotation, 0))


def principled(inputs: Inputs, shader: Socket) -> Settings:
    def read(**names: str) -> Settings:
        return {key: inputs.read(shader[name]) for key, name in names.items()}

    it: Settings = base(inputs, shader, "Base Color") | {"cycles_lobes": True, "solid": True, "ior": index(inputs, shader)}
    it |= read(metallic="Metallic", roughness="Roughness", opacity="Alpha", specular="Specular IOR Level", specular_color="Specular Tint")
    it |= read(transmission="Transmission Weight", subsurface="Subsurface Weight", clearcoat="Coat Weight")
    if it["subsurface"] != ZERO:
        it |= subsurface(inputs, shader, "Subsurface ", shader.node.subsurface_method)
    if it["clearcoat"] != ZERO:
        it |= read(clearcoat_roughness="Coat Roughness") | normal(inputs, shader["Coat Normal"], "clearcoat_normal")
        it |= {"clearcoat_ior": index(inputs, shader, "Coat IOR"), "clearcoat_tint": inputs.constant(shader, "Coat Tint", 1)}
    if (sheen := inputs.read(shader["Sheen Weight"])) != ZERO:
        it |= read(sheen_roughness="Sheen Roughness") | {"sheen_color": product(inputs, inputs.read(shader["Sheen Tint"]), sheen, "The sheen")}
    if (strength := inputs.read(shader["Emission Strength"])) != ZERO:
        it["emission"] = product(inputs, inputs.read(shader["Emission Color"]), strength, "The emission")
    if (thickness := number(inputs, shader, "Thin Film Thickness", 0)) > 0.1:
        it |= {"iridescence": ONE, "iridescence_thickness": Value.of(thickness), "iridescence_ior": index(inputs, shader, "Thin Film IOR")}
    if number(inputs, shader, "Diffuse Roughness", 0):
        inputs.note(f"The diffuse roughness of {shader.node.name} is left out")
    if shader.node.distribution == "GGX" and it["roughness"].number > 0.3 and (it["metallic"], it["transmission"]) != (ZERO, ZERO):
        inputs.note(f"{shader.node.name} is taken as Multiscatter GGX, which is brighter where it is rough")
    return it | principled_anisotropy(inputs, shader, "Anisotropic", "Anisotropic Rotation")


def diffuse(inputs: Inputs, shader: Socket) -> Settings:
    if number(inputs, shader, "Roughness", 0):
        inputs.note(f"The roughness of {shader.node.name} is left out")
    it = base(inputs, shader)
    # Its bumps shadow each other, as those of a Principled BSDF do.
    return it | {"cycles_lobes": len(it) > 1}


def microfacets(inputs: Inputs, shader: Socket) -> Settings:
    distribution = shader.node.distribution
    if distribution == "ASHIKHMIN_SHIRLEY":
        inputs.note(f"The distribution of {shader.node.name} is taken as Beckmann's")
    roughness = inputs.read(shader["Roughness"])
    return {"roughness": roughness, "cycles_lobes": distribution == "MULTI_GGX" or roughness == ZERO, "beckmann": "GGX" not in distribution}


def glossy(inputs: Inputs, shader: Socket) -> Settings:
    amount = min(max(number(inputs, shader, "Anisotropy", 0), -0.99), 0.99)
    along = 1 / (1 + amount) if amount < 0 else 1 - amount
    it = base(inputs, shader) | microfacets(inputs, shader) | {"bsdf": "conductor"}
    return it | anisotropy(inputs, shader, along, 1 / along, number(inputs, shader, "Rotation", 0))


def metallic(inputs: Inputs, shader: Socket) -> Settings:
    it = microfacets(inputs, shader) | normal(inputs, shader["Normal"])
    it |= principled_anisotropy(inputs, shader, "Anisotropy", "Rotation")
    if shader.node.fresnel_type == "F82":
        return it | {"color": inputs.read(shader["Base Color"], True), "specular_color": inputs.read(shader["Edge Tint"]), "metallic": ONE, "cycles_lobes": True}
    return it | {"bsdf": "conductor", "color": ONE, "eta": inputs.read(shader["IOR"]), "k": inputs.read(shader["Extinction"])}


def glass(inputs: Inputs, shader: Socket) -> Settings:
    it: Settings = base(inputs, shader) | microfacets(inputs, shader) | {"bsdf": "dielectric", "solid": True, "ior": index(inputs, shader)}
    return it | {"specular_color": ZERO if shader.kind == "BSDF_REFRACTION" else Value(it["color"].factor, it["color"].map)}


def refraction(inputs: Inputs, shader: Socket) -> Settings:
    inputs.note(f"{shader.node.name} loses the light that glass would reflect")
    return glass(inputs, shader)


def transparent(inputs: Inputs, shader: Socket) -> Settings:
    color = inputs.read(shader["Color"], takes_colors=True)
    return {"color": ZERO, "opacity": ZERO} if color == ONE else {"color": color, "transmission": ONE, "roughness": ZERO, "ior": 1}


def translucent(inputs: Inputs, shader: Socket) -> Settings:
    return {"diffuse_transmission": ONE, "diffuse_transmission_color": inputs.read(shader["Color"]), **normal(inputs, shader["Normal"])}


def sheen(inputs: Inputs, shader: Socket) -> Settings:
    if shader.node.distribution != "MICROFIBER":
        inputs.note(f"The distribution of {shader.node.name} is taken as Microfiber")
    return {"color": ZERO, "cycles_lobes": True, "sheen_color": inputs.read(shader["Color"]), "sheen_roughness": inputs.read(shader["Roughness"])}


def scattering(inputs: Inputs, shader: Socket) -> Settings:
    return base(inputs, shader) | {"subsurface": ONE} | subsurface(inputs, shader, "", shader.node.falloff)


def emission(inputs: Inputs, shader: Socket) -> Settings:
    return BLACK | {"emission": product(inputs, inputs.read(shader["Color"]), inputs.read(shader["Strength"]), "The emission")}


def hair(inputs: Inputs, shader: Socket) -> Settings:
    node, around = shader.node, number(inputs, shader, "Radial Roughness", 0.3)
    if node.model != "CHIANG" or any(number(inputs, shader, it, 0) for it in ("Coat", "Random Color", "Random Roughness")):
        inputs.note(f"{node.name} is taken as Chiang's model, without a coat or randomness")
    it = {"bsdf": "hair", "roughness": inputs.read(shader["Roughness"]), "azimuthal_roughness": around, "ior": index(inputs, shader)}
    it["cuticle_tilt"] = -math.degrees(number(inputs, shader, "Offset", 0))
    if node.parametrization == "COLOR":
        return it | {"color": inputs.read(shader["Color"], takes_colors=True)}
    # Chiang et al.'s fit between the colour and the absorption, and Cycles' absorption of each pigment.
    fit = np.polyval([0.245, 5.574, -10.73, 2.532, -0.215, 5.969], around)
    if node.parametrization == "ABSORPTION":
        absorption = np.maximum(inputs.constant(shader, "Absorption Coefficient", 0.5).factor, 0)
    else:
        amount, redness = -math.log(max(1 - number(inputs, shader, "Melanin", 0.8), 1e-4)), number(inputs, shader, "Melanin Redness", 1)
        absorption = amount * np.array([1 - redness, redness]) @ [(0.506, 0.841, 1.653), (0.343, 0.733, 1.924)]
        absorption += (np.log(np.maximum(inputs.constant(shader, "Tint", 1).factor, 1e-4)) / fit) ** 2
    return it | {"color": Value.of(np.exp(-fit * np.sqrt(np.maximum(absorption, 0))))}


SHADERS: dict[str, Callable[[Inputs, Socket], Settings]] = {
    "BSDF_PRINCIPLED": principled,
    "BSDF_DIFFUSE": diffuse,
    "BSDF_GLOSSY": glossy,
    "BSDF_METALLIC": metallic,
    "BSDF_GLASS": glass,
    "BSDF_REFRACTION": refraction,
    "BSDF_TRANSPARENT": transparent,
    "BSDF_TRANSLUCENT": translucent,
    "BSDF_SHEEN": sheen,
    "SUBSURFACE_SCATTERING": scattering,
    "EMISSION": emission,
    "BSDF_HAIR_PRINCIPLED": hair,
}
