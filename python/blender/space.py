"""Blender has Z up, and claro has Y up."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]

TO_Y_UP = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]], np.float32)


def placed(matrix: Any) -> Floats:
    """From an object's space to claro's world."""
    return TO_Y_UP @ np.array(matrix, np.float32)


def to_z_up(vectors: Floats) -> Floats:
    return vectors @ TO_Y_UP[:3, :3]
