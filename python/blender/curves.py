"""Hair as arrays: the keywords of `claro.Scene.add_curves`."""

from typing import Any

import numpy as np

from .bake import Arrays
from .meshes import flipped, read

# The straight segments between two points of a smooth strand.
STEPS = 3
# Cycles' radius of a curve that has none.
USUAL_RADIUS = 0.005


def of_curves(curves: Any, has_uvs: bool) -> Arrays:
    """Cycles takes each strand as a Catmull-Rom spline."""
    offsets, radii = read(curves.curve_offset_data, "value", 1, np.int32), curves.attributes.get("radius")
    points = read(curves.attributes["position"].data, "vector", 3)
    strands = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    widths = read(radii.data, "value", 1) if radii else np.full(len(points), USUAL_RADIUS, np.float32)
    points = np.column_stack([points, widths[strands] if radii and radii.domain == "CURVE" else widths])
    counts = np.maximum(STEPS * (np.diff(offsets) - 1) + 1, 0)
    strand = np.repeat(np.arange(len(counts)), counts)
    span, step = np.divmod(np.arange(len(strand)) - (np.cumsum(counts) - counts)[strand], STEPS)
    t = (step / STEPS).astype(np.float32)[:, None]
    weights = [t * (t * (2 - t) - 1), 2 + t * t * (3 * t - 5), t * (1 + t * (4 - 3 * t)), t * t * (t - 1)]
    first, last = offsets[strand], offsets[strand + 1] - 1
    smooth = np.sum([0.5 * weight * points[np.clip(first + span + it - 1, first, last)] for it, weight in enumerate(weights)], 0)
    arrays = {"positions": smooth[:, :3], "radii": smooth[:, 3].clip(0), "counts": counts}
    roots = curves.attributes.get("surface_uv_coordinate")
    if has_uvs and roots and roots.domain == "CURVE":
        arrays["uvs"] = flipped(read(roots.data, "vector", 2))[strand]
    return arrays


def of_particles(emitter: Any, system: Any, is_render: bool) -> Arrays:
    """The paths of a hair particle system, in its emitter's space."""
    settings = system.settings
    steps, parents = 1 << (settings.render_step if is_render else settings.display_step), len(system.particles)
    # Where there are children, they stand for their parents.
    numbers = range(parents if len(system.child_particles) else 0, parents + len(system.child_particles))
    points = np.array([system.co_hair(emitter, particle_no=it, step=step) for it in numbers for step in range(steps + 1)], np.float32).reshape(-1, 3)
    to_object = np.array(emitter.matrix_world.inverted_safe())
    power = 1 + settings.shape if settings.shape < 0 else 1 / max(1 - settings.shape, 1e-3)
    radii = 0.5 * settings.radius_scale * (settings.tip_radius + (settings.root_radius - settings.tip_radius) * np.linspace(1, 0, steps + 1) ** power)
    radii[-1] *= not settings.use_close_tip
    # A strand that is cut short has zeros for its last points.
    is_there = points.any(1)
    return {
        "positions": points[is_there] @ to_object[:3, :3].T + to_object[:3, 3],
        "radii": np.tile(radii, len(numbers))[is_there],
        "counts": is_there.reshape(-1, steps + 1).sum(1),
    }
