"""A tree of mixed and added shaders as one chain of blended materials. Only its first has emission and opacity."""

import numpy as np

from .images import NeedsBaking
from .inputs import ONE, ZERO, Inputs, Value
from .shaders import BLACK, SHADERS, Settings, base, product
from .sockets import Socket

WHOLE = ("emission", "opacity")
# The parameters that scale what a simple shader scatters.
TINTS = ("color", "diffuse_transmission_color")


def surface(inputs: Inputs, shader: Socket) -> Settings:
    kind, name = shader.kind, shader.node.name
    if kind == "MIX_SHADER":
        factor, first, second = shader.feeders()
        return mix_shader(inputs, factor, first, second)
    if kind == "ADD_SHADER":
        return add(inputs, *(surface(inputs, it) for it in shader.feeders()))
    if kind in SHADERS:
        return SHADERS[kind](inputs, shader)
    if not kind:
        return BLACK
    if shader.own.type != "SHADER":
        return BLACK | {"emission": inputs.read(shader)}
    is_diffuse = shader.get("Color") and shader.get("Normal")
    inputs.note(f"{name} is taken as {'diffuse' if is_diffuse else 'black'}")
    return base(inputs, shader) if is_diffuse else BLACK


def mix_shader(inputs: Inputs, factor: Socket, first: Socket, second: Socket) -> Settings:
    output = factor.own.identifier
    if factor.kind == "LIGHT_PATH":
        inputs.note(f"All rays take the side of {factor.node.name} that camera rays take")
        return surface(inputs, second if output == "Is Camera Ray" else first)
    if factor.kind in ("FRESNEL", "LAYER_WEIGHT") and (first.kind, second.kind) == ("BSDF_DIFFUSE", "BSDF_GLOSSY") and output != "Facing":
        inputs.note(f"The mix by {factor.node.name} is taken as a Principled BSDF")
        ior = inputs.constant(factor, "IOR", 1.5).number if factor.kind == "FRESNEL" else 1 / max(1 - inputs.constant(factor, "Blend", 0.5).number, 0.01)
        shine = {"cycles_lobes": True, "specular": Value.of(0.5), "ior": max(ior, 1), "specular_color": inputs.read(second["Color"])}
        return surface(inputs, first) | shine | {"roughness": inputs.read(second["Roughness"])}
    a, b = surface(inputs, first), surface(inputs, second)
    if factor.kind == "NEW_GEOMETRY" and output == "Backfacing" and "second" not in a:
        if any(a.get(it) != b.get(it) for it in WHOLE):
            inputs.note("The back has the emission and the opacity of the front")
        return a | {"second": scattering_of(b), "second_on_back": True}
    share = inputs.read(factor)
    return mix(inputs, a, b, Value.of(np.clip(share.number, 0, 1)) if share.is_constant else share)


def scattering_of(settings: Settings) -> Settings:
    return {key: it for key, it in settings.items() if key not in WHOLE}


def complement(inputs: Inputs, share: Value) -> Value:
    try:
        return share.complement()
    except NeedsBaking:
        inputs.note("A textured mix of textured mixes is taken as an even one")
        return Value.of(0.5)


def total(inputs: Inputs, a: Value, b: Value, what: str) -> Value:
    if not any(a.factor) or not any(b.factor):
        return a if any(a.factor) else b
    if (a.map, a.colors) != (b.map, b.colors):
        inputs.note(f"{what} is the sum of two textures, and takes the pattern of one")
    return Value(Value.of(np.add(a.factor, b.factor)).factor, a.map or b.map)


def mix(inputs: Inputs, a: Settings, b: Settings, share: Value) -> Settings:
    if share in (ZERO, ONE):
        return a if share == ZERO else b
    rest, opacities = complement(inputs, share), [it.get("opacity", ONE) for it in (a, b)]
    if ZERO in opacities:
        seen, own = (a, rest) if opacities[1] == ZERO else (b, share)
        return seen | {"opacity": product(inputs, seen.get("opacity", ONE), own, "The opacity")}

    def mixed(key: str, usual: Value) -> Value:
        ends, what = [it.get(key, usual) for it in (a, b)], f"The {key}"
        if ends[0] == ends[1] or (ends[0].map and ends[1].map and ends[0].map.source is ends[1].map.source and ends[0].factor == ends[1].factor):
            return Value(ends[0].factor, ends[0].map)
        return total(inputs, product(inputs, ends[0], rest, what), product(inputs, ends[1], share, what), what)

    return blend(inputs, scattering_of(a), scattering_of(b), share) | {"emission": mixed("emission", ZERO), "opacity": mixed("opacity", ONE)}


def blend(inputs: Inputs, a: Settings, b: Settings, share: Value) -> Settings:
    if "second" not in a:
        return a | {"second": b, "blend": share}
    if "second" not in b:
        return b | {"second": a, "blend": complement(inputs, share)}
    inner = a.get("blend", Value.of(0.5))
    if not (share.is_constant and inner.is_constant):
        inputs.note("A textured mix of two mixes is taken as an even one")
    outer, later = (it.number if it.is_constant else 0.5 for it in (share, inner))
    rest = 1 - (1 - outer) * (1 - later)
    return a | {"second": blend(inputs, a["second"], b, Value.of(outer / rest)), "blend": Value.of(rest)}


def add(inputs: Inputs, a: Settings, b: Settings) -> Settings:
    glow = {"emission": total(inputs, a.get("emission", ZERO), b.get("emission", ZERO), "The emission")}
    for own, other in ((a, b), (b, a)):
        if scattering_of(other) == BLACK and other.get("opacity", ONE) == ONE:
            return own | glow
    # An even mix of the two at twice their colour is their sum.
    doubled = [it | {key: it[key] * Value.of(2) for key in TINTS if key in it} for it in (a, b)]
    if any(max(it[key].factor) > 1 for it in doubled for key in TINTS if key in it) or any("second" in it or "ior" in it or "opacity" in it for it in doubled):
        inputs.note("Added shaders are taken as an even mix, which cannot give more light than it gets")
    return mix(inputs, doubled[0], doubled[1], Value.of(0.5)) | glow
