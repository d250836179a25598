"""Blender's cameras and views as claro's."""

import math
from typing import Any

import claro
import numpy as np

from .notes import Note
from .space import placed


def from_matrices(to_world: Any, projection: Any, clip: tuple[float, float]) -> claro.Camera:
    matrix = placed(to_world)
    eye, ahead = matrix[:3, 3], -matrix[:3, 2] / np.linalg.norm(matrix[:3, 2])
    aspect = projection[1][1] / projection[0][0]
    lens: dict[str, Any] = {"fov": math.degrees(2 * math.atan(1 / projection[1][1])), "shift": (aspect * projection[0][2] / 2, projection[1][2] / 2)}
    if projection[3][3]:
        lens = {"projection": "orthographic", "height": 2 / projection[1][1], "shift": (-aspect * projection[0][3] / 2, -projection[1][3] / 2)}
    # An orthographic view also sees what is behind it.
    behind = min(clip[0], 0)
    eye = eye + behind * ahead
    # A target nearer than the origin is would lose the direction to rounding.
    target = eye + ahead * max(float(np.linalg.norm(eye)), 1)
    near, far = clip[0] - behind, max(clip[1] - behind, 1.001 * clip[0])
    return claro.Camera(eye, target, up=matrix[:3, 1], mirrored=bool(np.linalg.det(matrix) < 0), near_clip=near, far_clip=far, **lens)


def with_lens(camera: claro.Camera, thing: Any, note: Note) -> claro.Camera:
    """With the panorama and the depth of field of a camera object."""
    data, dof = thing.data, thing.data.dof
    if data.type == "PANO":
        is_fisheye = data.panorama_type.startswith("FISHEYE")
        is_whole = np.allclose([data.latitude_min, data.latitude_max, data.longitude_min, data.longitude_max], np.pi * np.array([-0.5, 0.5, -1, 1]), atol=1e-3)
        if not (data.panorama_type == "FISHEYE_EQUIDISTANT" or (data.panorama_type == "EQUIRECTANGULAR" and is_whole)):
            note(f"Its panorama is taken as {'an equidistant fisheye' if is_fisheye else 'a whole equirectangular one'}")
        return camera.replace(projection="fisheye" if is_fisheye else "panorama", fov=min(math.degrees(data.fisheye_fov), 360), shift=0)
    if data.type not in ("PERSP", "ORTHO"):
        note("Its custom lens is taken as a perspective one")
    if not dof.use_dof:
        return camera
    focus = dof.focus_distance
    if target := dof.focus_object:
        bone = target.pose and target.pose.bones.get(dof.focus_subtarget)
        point = target.matrix_world @ bone.head if bone else target.matrix_world.translation
        focus = abs((point - thing.matrix_world.translation).dot(thing.matrix_world.col[2].xyz.normalized()))
    if dof.aperture_ratio != 1:
        note("The ratio of its aperture is left out")
    diameter = (1 if data.type == "ORTHO" else 1e-3 * data.lens) / max(dof.aperture_fstop, 1e-5)
    blades = dof.aperture_blades if dof.aperture_blades > 2 else 0
    return camera.replace(aperture=diameter / 2, focus=max(focus, 1e-5), blades=blades, blade_rotation=math.degrees(dof.aperture_rotation) + 90)


def of_render(thing: Any, depsgraph: Any, size: tuple[int, int], note: Note) -> claro.Camera:
    render = depsgraph.scene.render
    if render.pixel_aspect_x != render.pixel_aspect_y:
        note("Pixels are taken as square")
    if thing.data.type == "PANO" and thing.data.panorama_type == "FISHEYE_EQUIDISTANT" and size[0] != size[1]:
        note("Its fisheye stays round, where Cycles stretches it to the picture")
    projection = thing.calc_matrix_camera(depsgraph, x=size[0], y=size[1])
    return with_lens(from_matrices(thing.matrix_world, projection, (thing.data.clip_start, thing.data.clip_end)), thing, note)


def of_view(context: Any, depsgraph: Any) -> claro.Camera:
    view, space = context.region_data, context.space_data
    thing = space.camera.evaluated_get(depsgraph) if view.view_perspective == "CAMERA" and space.camera and space.camera.type == "CAMERA" else None
    limits = thing.data if thing else space
    clip = (limits.clip_start, limits.clip_end) if thing or view.is_perspective else (-space.clip_end / 2, space.clip_end / 2)
    camera = from_matrices(view.view_matrix.inverted(), view.window_matrix, clip)
    return with_lens(camera, thing, lambda _: None) if thing else camera
