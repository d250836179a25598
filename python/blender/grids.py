"""The voxels of volume objects."""

import tempfile
from pathlib import Path
from typing import Any

import claro
import numpy as np

from .inputs import Value
from .notes import Note
from .shaders import Settings
from .space import Floats
from .volumes import Medium

# What Cycles gives a volume without a material.
SMOKE = Medium(scattering=np.full(3, 0.5), absorption=np.full(3, 0.5), density_grid="density")


def of_volume(volume: Any, matrix: Any, medium: Medium, note: Note) -> tuple[Settings, Floats] | None:
    """A material's settings, and the transform of the box around its grids."""
    if not volume.grids.load():
        note(f"It cannot be read: {volume.grids.error_message}")
        return None
    names = [it.name for it in volume.grids]
    # In object space it looks the same at any size.
    scale = 1 / max(abs(matrix.determinant()) ** (1 / 3), 1e-12) if volume.render.space == "OBJECT" else 1
    settings, flame = medium.settings(scale), medium.flame
    with tempfile.TemporaryDirectory() as folder:
        # Modifiers and nodes make grids that no file has.
        path = Path(folder, "grids.vdb")
        if not names or not volume.grids.save(str(path)):
            return None
        density = claro.Grid(path, name=medium.density_grid if medium.density_grid in names else None)
        if flame and flame[0] in names:
            settings |= {"emission_grid": claro.Grid(path, name=flame[0], kelvin=flame[1]), "medium_emission": Value.of(scale * flame[2])}
    if medium.density_grid not in names:
        note(f"Its material names none of its grids, and takes the first: {', '.join(names)}")
    boxes = [it.box for it in (density, settings.get("emission_grid")) if it]
    corners = np.hstack([it[:3] @ np.vstack([np.indices((2, 2, 2)).reshape(3, -1) - 0.5, np.ones(8)]) for it in boxes])
    low, high = corners.min(1), corners.max(1)
    return settings | {"density_grid": density}, np.column_stack([np.diag(high - low), (low + high) / 2])
