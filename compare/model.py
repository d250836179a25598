"""A scene held in memory, and its two forms: a GLB file and a Mitsuba 3 scene."""

import io
import json
import struct
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Array = NDArray[Any]
Json = dict[str, Any]
Triple = tuple[float, ...]


@dataclass(frozen=True, eq=False)
class Material:
    """Only what glTF and Mitsuba define alike: diffuse, white metal, solid glass, a light."""

    kind: str = "diffuse"
    color: Triple = (0.0, 0.0, 0.0)
    roughness: float = 0.0
    emission: Triple | None = None
    texture: Array | None = None  # sRGB bytes, top row first


@dataclass(eq=False)
class Part:
    """A flat-shaded mesh, placed once for each 4x4 matrix."""

    vertices: Array
    faces: Array
    material: Material
    places: list[Array] = field(default_factory=lambda: [np.eye(4)])
    uv: Array | None = None


@dataclass
class Scene:
    parts: list[Part]
    eye: Triple
    target: Triple
    fov: float  # vertical, degrees
    environment: Path | None = None
    bounces: int = 8
    spp: int = 1024  # enough for the accuracy check


def png(pixels: Array) -> bytes:
    out = io.BytesIO()
    Image.fromarray(pixels).save(out, "PNG")
    return out.getvalue()


def camera_matrix(scene: Scene) -> Array:
    back = np.subtract(scene.eye, scene.target, dtype=float)
    back /= np.linalg.norm(back)
    right = np.cross((0, 1, 0), back)
    right /= np.linalg.norm(right)
    matrix = np.eye(4)
    matrix[:3] = np.column_stack([right, np.cross(back, right), back, scene.eye])
    return matrix


def near_plane(scene: Scene) -> float:
    return 1e-3 * float(np.linalg.norm(np.subtract(scene.eye, scene.target)))


def gltf_material(material: Material) -> Json:
    pbr: Json = {"metallicFactor": 0.0, "roughnessFactor": material.roughness}
    extensions: Json = {}
    out: Json = {"pbrMetallicRoughness": pbr}
    if material.kind == "diffuse":
        pbr.update(baseColorFactor=[*material.color, 1.0], roughnessFactor=1.0)
        extensions["KHR_materials_specular"] = {"specularFactor": 0.0}
    elif material.kind == "metal":
        pbr["metallicFactor"] = 1.0
    else:
        extensions["KHR_materials_transmission"] = {"transmissionFactor": 1.0}
        extensions["KHR_materials_volume"] = {"thicknessFactor": 1.0}
        extensions["KHR_materials_ior"] = {"ior": 1.5}
    if material.emission:
        peak = max(material.emission)
        out["emissiveFactor"] = [c / peak for c in material.emission]
        extensions["KHR_materials_emissive_strength"] = {"emissiveStrength": peak}
    if extensions:
        out["extensions"] = extensions
    return out


def write_glb(scene: Scene, path: Path) -> None:
    blob = bytearray()
    doc: Json = {k: [] for k in ["bufferViews", "accessors", "meshes", "materials", "nodes", "images", "textures"]}

    def add(kind: str, item: Json) -> int:
        doc[kind].append(item)
        return len(doc[kind]) - 1

    def view(data: bytes) -> int:
        index = add("bufferViews", {"buffer": 0, "byteOffset": len(blob), "byteLength": len(data)})
        blob.extend(data + bytes(-len(data) % 4))
        return index

    def accessor(values: Any, shape: str, dtype: str) -> int:
        values = np.ascontiguousarray(values, dtype)
        item: Json = {"bufferView": view(values.tobytes()), "count": len(values), "type": shape}
        item["componentType"] = 5126 if dtype == "<f4" else 5125
        if shape == "VEC3":
            item.update(min=values.min(0).tolist(), max=values.max(0).tolist())
        return add("accessors", item)

    def node(matrix: Array, **content: Any) -> None:
        if not np.array_equal(matrix, np.eye(4)):
            content["matrix"] = matrix.T.ravel().tolist()
        add("nodes", content)

    for part in scene.parts:
        material = gltf_material(part.material)
        attributes = {"POSITION": accessor(part.vertices, "VEC3", "<f4")}
        if part.material.texture is not None:
            attributes["TEXCOORD_0"] = accessor(part.uv, "VEC2", "<f4")
            image = {"bufferView": view(png(part.material.texture)), "mimeType": "image/png"}
            texture = add("textures", {"source": add("images", image)})
            material["pbrMetallicRoughness"].update(
                baseColorTexture={"index": texture}, baseColorFactor=[1.0] * 4
            )
        primitive = {
            "attributes": attributes,
            "indices": accessor(part.faces.ravel(), "SCALAR", "<u4"),
            "material": add("materials", material),
        }
        mesh = add("meshes", {"primitives": [primitive]})
        for place in part.places:
            node(place, mesh=mesh)
    node(camera_matrix(scene), camera=0)

    lens = {"yfov": float(np.radians(scene.fov)), "znear": near_plane(scene)}
    doc.update(
        asset={"version": "2.0"},
        cameras=[{"type": "perspective", "perspective": lens}],
        scene=0,
        scenes=[{"nodes": list(range(len(doc["nodes"])))}],
        buffers=[{"byteLength": len(blob)}],
        extensionsUsed=sorted({e for m in doc["materials"] for e in m.get("extensions", ())}),
    )
    text = json.dumps({k: v for k, v in doc.items() if v != []}).encode()
    text += b" " * (-len(text) % 4)
    body = struct.pack("<I4s", len(text), b"JSON") + text
    body += struct.pack("<I4s", len(blob), b"BIN\0") + blob
    Path(path).write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body)


def write_ply(path: Path, vertices: Array, faces: Array, uv: Array | None) -> None:
    columns = "xyz" if uv is None else "xyzuv"
    header = f"ply\nformat binary_little_endian 1.0\nelement vertex {len(vertices)}\n"
    header += "".join(f"property float {c}\n" for c in columns)
    header += f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    rows = np.zeros(len(faces), [("n", "u1"), ("i", "<i4", 3)])
    rows["n"], rows["i"] = 3, faces
    table = vertices if uv is None else np.hstack([vertices, uv])
    Path(path).write_bytes(header.encode() + table.astype("<f4").tobytes() + rows.tobytes())


def mitsuba_bsdf(material: Material, texture_path: Path) -> Json:
    side: Json
    if material.kind == "glass":
        return {"type": "dielectric", "int_ior": 1.5, "ext_ior": 1.0}
    if material.kind == "metal" and material.roughness == 0:
        side = {"type": "conductor"}
    elif material.kind == "metal":
        side = {"type": "roughconductor", "distribution": "ggx", "alpha": material.roughness**2}
    elif material.texture is not None:
        texture_path.write_bytes(png(material.texture))
        side = {"type": "diffuse", "reflectance": {"type": "bitmap", "filename": str(texture_path)}}
    else:
        side = {"type": "diffuse", "reflectance": {"type": "rgb", "value": material.color}}
    return {"type": "twosided", "side": side}


def to_mitsuba(scene: Scene, width: int, height: int, folder: str, sampler: str = "independent") -> Any:
    """Load the scene in Mitsuba's current variant; mesh files go to `folder`."""
    import mitsuba as mi  # The comparison with Cycles does without it.

    transform = mi.ScalarTransform4f
    out: Json = {
        "type": "scene",
        "integrator": {"type": "path", "max_depth": scene.bounces + 1},
        "sensor": {
            "type": "perspective",
            "fov": scene.fov,
            "fov_axis": "y",
            "near_clip": near_plane(scene),
            "far_clip": 1e9 * near_plane(scene),
            "to_world": transform().look_at(scene.eye, scene.target, (0, 1, 0)),
            "film": {"type": "hdrfilm", "width": width, "height": height, "rfilter": {"type": "box"}},
            "sampler": {"type": sampler},
        },
    }
    if scene.environment:
        # Mitsuba puts the middle of the map at +Z; glTF viewers and Blender put it at +X.
        turn = transform().rotate((0, 1, 0), 90)
        out["sky"] = {"type": "envmap", "filename": str(scene.environment), "to_world": turn}

    for index, part in enumerate(scene.parts):
        name = f"part{index}"
        path = Path(folder) / f"{name}.ply"
        bsdf = mitsuba_bsdf(part.material, path.with_suffix(".png"))
        shape: Json = {"type": "ply", "filename": str(path), "face_normals": True, "bsdf": bsdf}
        mirrored = [np.linalg.det(place) < 0 for place in part.places]
        # Mitsuba compiles code for each instance, so only big meshes are worth instancing.
        big = len(part.places) * len(part.faces) > 1_000_000
        if big and not part.material.emission and not any(mirrored):
            write_ply(path, part.vertices, part.faces, part.uv)
            out[name] = {"type": "shapegroup", "shape": shape}
            for copy, place in enumerate(part.places):
                group = {"type": "ref", "id": name}
                out[f"{name}_{copy}"] = {"type": "instance", "to_world": transform(place), "of": group}
            continue
        count = len(part.vertices)
        vertices = np.vstack([part.vertices @ p[:3, :3].T + p[:3, 3] for p in part.places])
        faces = np.vstack(
            [(part.faces[:, ::-1] if m else part.faces) + i * count for i, m in enumerate(mirrored)]
        )
        uv = None if part.uv is None else np.vstack([part.uv] * len(part.places))
        write_ply(path, vertices, faces, uv)
        if part.material.emission:
            radiance = {"type": "rgb", "value": part.material.emission}
            shape["emitter"] = {"type": "area", "radiance": radiance}
        out[name] = shape
    return mi.load_dict(out)
