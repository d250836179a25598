"""Small scenes in Blender, each of one kind of light, camera, object, node or Principled setting."""

import itertools
import math
from collections.abc import Callable
from typing import Any

import bpy
import in_blender as it
import numpy as np
from in_blender import Node

Build = Callable[[], object]

Y, X = np.mgrid[0:1:32j, 0:1:32j]
RED, GOLD = (0.7, 0.15, 0.1), (0.9, 0.6, 0.2)
ANGLES = np.arange(0, 91, 5)
CANDELAS = 900 * np.cos(np.radians(ANGLES)) ** [[1], [3], [8]]
PROFILE = "IESNA:LM-63-2002\nTILT=NONE\n1 -1 1 19 3 1 2 0 0 0\n1 1 10\n" + " ".join(f"{it:.2f}" for it in [*ANGLES, 0, 45, 90, *CANDELAS.ravel()])


def colors() -> Any:
    return it.image(np.dstack([X, Y, (X * 4 // 1 + Y * 2 // 1) % 2, 1 - 0.9 * X * Y]))


def texture(image: Any = None, **settings: Any) -> Node:
    return Node("TexImage", image=image or colors(), **settings)


def ramp() -> Node:
    return texture(it.image(X * Y, is_data=True))


def mapped(coordinates: str = "UV", **settings: Any) -> Node:
    return Node("Mapping", Node("TexCoord", output=coordinates), **settings)


def sky_map() -> Any:
    return it.image(np.dstack([0.2 + X, 0.1 + Y * Y, 0.5 + 0 * X]) + 20 * (np.hypot(X - 0.7, Y - 0.8) < 0.05)[..., None], is_float=True)


def ball(surface: Node | None = None, **more: Node) -> Any:
    """Alone in the picture, under a sky and a soft light."""
    it.camera((0, -3.2, 0.8))
    bpy.context.scene.render.film_transparent = True
    it.world(Node("TexEnvironment", image=it.image(0.1 + 0.9 * Y, is_float=True)))
    it.light("AREA", 150, (3, -3, 3), size=2)
    return it.primitive("uv_sphere", it.material(surface, **more))


def stage(color: Any = 0.6) -> Any:
    """A box on a floor."""
    it.camera()
    grey = it.material(Node("BsdfDiffuse", color))
    it.primitive("plane", grey, size=12, location=(0, 0, -0.5))
    return it.primitive("cube", grey, size=1, rotation=(0, 0, 0.5))


def lit(kind: str, energy: float = 200, **settings: Any) -> Build:
    return lambda: (stage(), it.light(kind, energy, **settings))


def light_nodes(color: Any, strength: Callable[[], Any]) -> Build:
    return lambda: (stage(), it.with_nodes(it.light("POINT", 100).data, Surface=Node("Emission", color, strength())))


def profile() -> Node:
    text = bpy.data.texts.new("profile")
    text.write(PROFILE)
    return Node("TexIES", ies=text, Strength=0.05)


def under(color: Callable[[], Any], strength: float = 1) -> Build:
    return lambda: (stage(), it.world(color(), strength))


def seen_by(focus: float = 0, **settings: Any) -> Build:
    def build() -> None:
        stage(texture(Vector=mapped(Scale=(3, 3, 3))))
        it.world(1)
        it.changed(it.camera((0.5, -4, 2), **settings).data.dof, use_dof=focus > 0, focus_distance=focus, aperture_fstop=0.1)

    return build


def principled(**inputs: Any) -> Build:
    return lambda: ball(Node("BsdfPrincipled", **inputs))


def shaded(surface: Callable[[], Node]) -> Build:
    return lambda: ball(surface())


def painted(color: Callable[[], Node]) -> Build:
    return lambda: ball(Node("BsdfDiffuse", color()))


def bumped(normal: Callable[[], Node]) -> Build:
    return lambda: ball(Node("BsdfDiffuse", Normal=normal()))


def filled(volume: Node) -> Build:
    return lambda: ball(Volume=volume)


def vertex_colors() -> None:
    mesh = ball(Node("BsdfDiffuse", Node("Mix", 1, texture(), Node("VertexColor"), data_type="RGBA", blend_type="MULTIPLY"))).data
    values = [(abs(vertex.co.x), 0.5 + 0.5 * vertex.co.z, 1, 1) for vertex in mesh.vertices]
    mesh.color_attributes.new("Colour", "FLOAT_COLOR", "POINT").data.foreach_set("color", np.ravel(values))
    mesh.color_attributes.render_color_index = 0


def group() -> Node:
    tree = bpy.data.node_groups.new("Group", "ShaderNodeTree")
    tree.interface.new_socket("Color", socket_type="NodeSocketColor")
    tree.interface.new_socket("Shader", in_out="OUTPUT", socket_type="NodeSocketShader")
    shader = Node("BsdfDiffuse", Node("Invert")).make(tree)
    tree.links.new(tree.nodes.new("NodeGroupInput").outputs[0], tree.nodes["Invert Color"].inputs["Color"])
    tree.links.new(shader, tree.nodes.new("NodeGroupOutput").inputs[0])
    return Node("Group", texture(), node_tree=tree)


def modified() -> None:
    cube = stage()
    it.world(1)
    cube.data.materials.append(it.material(Node("BsdfDiffuse", RED)))
    cube.data.polygons.foreach_set("material_index", [0, 1] * 3)
    cube.modifiers.new("", "SUBSURF").render_levels = 3
    cube.modifiers.new("", "ARRAY")


def instances() -> None:
    cube = stage()
    it.light("SUN", 3)
    collection = bpy.data.collections.new("Cubes")
    collection.objects.link(cube)
    for x in (-1.5, 1.5):
        it.add(None, (x, 1, 0), instance_type="COLLECTION", instance_collection=collection, scale=(x, 1, 1))
    it.add(it.changed(bpy.data.curves.new("Text", "FONT"), body="claro", extrude=0.1), (-1, -1.5, 0))


def hair(surface: Node) -> Build:
    def build() -> None:
        bpy.data.objects.remove(ball())
        curves, roots = bpy.data.hair_curves.new("Hair"), np.random.default_rng(0).uniform(-0.8, 0.8, (300, 1, 3)) * (1, 1, 0)
        curves.add_curves([4] * len(roots))
        curves.attributes["position"].data.foreach_set("vector", np.ravel(roots + np.array([(0, 0, -1), (0.2, 0, -0.3), (0, 0.1, 0.3), (0.2, 0, 1)])))
        curves.attributes.new("radius", "FLOAT", "POINT").data.foreach_set("value", [0.01] * 4 * len(roots))
        curves.materials.append(it.material(surface))
        bpy.context.scene.cycles_curves.shape = "THICK"
        it.add(curves)

    return build


def particle_hair() -> None:
    system = ball(Node("BsdfDiffuse", GOLD)).modifiers.new("", "PARTICLE_SYSTEM").particle_system
    it.changed(system.settings, type="HAIR", count=300, hair_length=0.4, radius_scale=0.03)
    bpy.context.scene.cycles_curves.shape = "THICK"


def from_nodes(kind: str, volume: Node | None = None, **inputs: Any) -> Build:
    """What one geometry node makes."""

    def build() -> None:
        thing, tree = ball(None if volume else Node("BsdfDiffuse", GOLD), **({"Volume": volume} if volume else {})), bpy.data.node_groups.new("Nodes", "GeometryNodeTree")
        for side in ("INPUT", "OUTPUT"):
            tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
        nodes = [tree.nodes.new(name) for name in ("NodeGroupInput", f"GeometryNode{kind}", "GeometryNodeSetMaterial", "NodeGroupOutput")]
        for first, second in itertools.pairwise(nodes):
            tree.links.new(first.outputs[0], second.inputs[0])
        for name, value in inputs.items():
            nodes[1].inputs[name].default_value = value
        nodes[2].inputs["Material"].default_value = thing.active_material
        thing.modifiers.new("", "NODES").node_group = tree

    return build


def blades() -> None:
    it.primitive("uv_sphere", it.material(Node("Emission", 1, 9)), radius=0.2)
    it.changed(it.camera((0, -5, 0)).data.dof, use_dof=True, focus_distance=2, aperture_fstop=0.03, aperture_blades=3, aperture_rotation=0.3)
    bpy.context.scene.cycles.samples = bpy.context.scene.claro.samples = 2048


LIGHTS: dict[str, Build] = {
    "point": lit("POINT"),
    "point with a radius": lit("POINT", shadow_soft_size=0.3),
    "spot": lit("SPOT", 500, spot_size=0.8, spot_blend=0.5),
    "sun": lit("SUN", 3, color=GOLD),
    "wide sun": lit("SUN", 3, angle=0.5),
    "square": lit("AREA", size=1),
    "rectangle with a spread": lit("AREA", shape="RECTANGLE", size=2, size_y=0.3, spread=1),
    "disc": lit("AREA", shape="DISK", size=1),
    "ellipse": lit("AREA", shape="ELLIPSE", size=1, size_y=0.5),
    "black body": light_nodes(Node("Blackbody", 3000), lambda: 2),
    "IES profile": light_nodes(1, profile),
    "world colour": under(lambda: GOLD, 2),
    "world map, turned": under(lambda: Node("TexEnvironment", mapped("Generated", Rotation=(0.2, 0, 1)), image=sky_map())),
    "world volume": lambda: (lit("POINT")(), it.with_nodes(it.world(0), Volume=Node("VolumeScatter", 1, 0.05))),
    "world nodes": under(lambda: Node("TexChecker", Scale=2)),
    "sky": under(lambda: Node("TexSky", sun_elevation=0.6, sun_rotation=2, sun_size=0.1), 0.05),
}
CAMERAS: dict[str, Build] = {
    "shift": seen_by(shift_x=0.2, shift_y=-0.1, lens=30),
    "vertical sensor": seen_by(sensor_fit="VERTICAL", shift_x=0.1),
    "orthographic": seen_by(type="ORTHO", ortho_scale=5, shift_x=0.2, shift_y=0.1),
    "depth of field": seen_by(focus=2),
    "blades": blades,
    "clipping": seen_by(clip_start=4, clip_end=6),
    "panorama": seen_by(type="PANO", panorama_type="EQUIRECTANGULAR"),
}
OBJECTS: dict[str, Build] = {
    "modifiers and two materials": modified,
    "instances and text": instances,
    "unseen glow": lambda: (stage(), it.changed(it.primitive("plane", it.material(Node("Emission", 1, 5)), location=(0, 0, 1)), visible_camera=False)),
    "points": from_nodes("MeshToPoints", Radius=0.06),
    "curves": hair(Node("BsdfDiffuse", GOLD)),
    "particle hair": particle_hair,
    "volume grid": from_nodes("MeshToVolume", Node("VolumePrincipled", Density=3)),
}
NODES: dict[str, Build] = {
    "diffuse": shaded(lambda: Node("BsdfDiffuse", RED)),
    "glossy": shaded(lambda: Node("BsdfAnisotropic", GOLD, 0.6)),
    "glossy, GGX": shaded(lambda: Node("BsdfAnisotropic", GOLD, 0.4, distribution="GGX")),
    "glossy, anisotropic": shaded(lambda: Node("BsdfAnisotropic", GOLD, 0.3, 0.5)),
    "conductor": shaded(lambda: Node("BsdfMetallic", fresnel_type="PHYSICAL_CONDUCTOR")),
    "sheen": shaded(lambda: Node("BsdfSheen")),
    "subsurface scattering": shaded(lambda: Node("SubsurfaceScattering")),
    "glass": shaded(lambda: Node("BsdfGlass", GOLD, 0)),
    "rough glass": shaded(lambda: Node("BsdfGlass", GOLD, 0.5)),
    "translucent": shaded(lambda: Node("MixShader", 0.5, Node("BsdfTranslucent"), Node("BsdfDiffuse"))),
    "emission": shaded(lambda: Node("Emission", texture(), 2)),
    "three mixed": shaded(lambda: Node("MixShader", 0.3, Node("MixShader", ramp(), Node("BsdfDiffuse", RED), Node("BsdfAnisotropic")), Node("Emission", GOLD))),
    "cut out": shaded(lambda: Node("MixShader", ramp(), Node("BsdfDiffuse"), Node("BsdfTransparent"))),
    "added": shaded(lambda: Node("AddShader", Node("AddShader", Node("BsdfDiffuse", 0.4), Node("BsdfAnisotropic", 0.3)), Node("Emission", RED, 0.2))),
    "image": painted(texture),
    "image, mapped": painted(lambda: texture(Vector=mapped(Location=(0.2, 0.1, 0), Rotation=(0, 0, 0.5), Scale=(3, 1, 1)), extension="MIRROR")),
    "image, clipped": painted(lambda: texture(Vector=mapped(vector_type="TEXTURE", Location=(0.1, 0.3, 0), Scale=(0.3, 0.4, 1)), extension="CLIP")),
    "image's alpha and channel": shaded(lambda: Node("BsdfPrincipled", Alpha=texture(output="Alpha"), Metallic=Node("SeparateColor", texture(), output="Blue"))),
    "vertex colours": vertex_colors,
    "normal map": bumped(lambda: Node("NormalMap", Color=texture(it.image(np.dstack([0.2 + 0.5 * X, 0.8 - 0.3 * Y, 0.9 + 0 * X]), is_data=True)))),
    "bump": bumped(lambda: Node("Bump", Distance=0.1, Height=texture(it.image(0.5 + 0.5 * np.sin(4 * math.pi * Y), is_float=True)))),
    "group, baked": shaded(group),
    "noise, baked": painted(lambda: Node("TexNoise", Scale=3, output="Color")),
    "box projection, baked": painted(lambda: texture(Vector=mapped("Object"), projection="BOX")),
    "bump, baked": bumped(lambda: Node("Bump", Distance=0.1, Height=Node("TexNoise", Scale=3, Detail=0))),
    "displacement, baked": lambda: ball(Node("BsdfDiffuse"), Displacement=Node("Displacement", Node("TexNoise", Scale=3, Detail=0), Scale=0.2)),
    "hair": hair(Node("BsdfHairPrincipled", GOLD)),
    "hair, by melanin": hair(Node("BsdfHairPrincipled", parametrization="MELANIN", Melanin=0.3, Melanin_Redness=0.5)),
    "scattering volume": filled(Node("VolumeScatter", GOLD, 2, 0.3)),
    "principled volume": filled(Node("VolumePrincipled", RED, Density=2, Emission_Strength=0.1)),
}
PRINCIPLED: dict[str, Build] = {
    "plastic": principled(Base_Color=RED),
    **{f"black plastic {rough}": principled(Base_Color=0, Roughness=rough) for rough in (0, 0.4, 1)},
    "specular level": principled(Base_Color=0.02, Specular_IOR_Level=1, Roughness=0.2),
    "specular tint": principled(Base_Color=0.02, Specular_Tint=GOLD, IOR=2),
    **{f"metal {rough}": principled(Base_Color=GOLD, Metallic=1, Roughness=rough) for rough in (0, 0.5, 1)},
    "metal's edge tint": principled(Base_Color=0.5, Metallic=1, Specular_Tint=RED),
    "anisotropic": principled(Base_Color=GOLD, Metallic=1, Roughness=0.4, Anisotropic=0.8, Anisotropic_Rotation=0.25),
    **{f"glass {rough}": principled(Base_Color=GOLD, Transmission_Weight=1, Roughness=rough) for rough in (0, 0.4, 1)},
    "white glass 1": principled(Base_Color=1, Transmission_Weight=1, Roughness=1),
    "half of each": principled(Base_Color=GOLD, Metallic=0.5, Transmission_Weight=0.5, Roughness=0.3),
    "alpha": principled(Base_Color=RED, Alpha=0.5),
    "coat": principled(Base_Color=0.02, Coat_Weight=1),
    "tinted coat": principled(Coat_Weight=0.8, Coat_Roughness=0.3, Coat_IOR=1.8, Coat_Tint=GOLD),
    **{f"sheen {rough}": principled(Base_Color=0.05, Sheen_Weight=1, Sheen_Roughness=rough) for rough in (0.2, 0.5, 1)},
    "glow": principled(Emission_Color=GOLD, Emission_Strength=1, Coat_Weight=1),
    "subsurface": principled(Base_Color=GOLD, Subsurface_Weight=1, Subsurface_Scale=0.2),
    "diffuse roughness": principled(Diffuse_Roughness=1),
    "thin film": principled(Base_Color=0.1, Roughness=0.2, Thin_Film_Thickness=400),
}
