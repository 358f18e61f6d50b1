"""The 3D reference face: the mean of heads that `training` fitted to London photographs.

Centimetres from a point between the ears, with the axes of `rotation`. The face is exactly symmetric.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pose_bench.files import read_arrays

DATA = Path(__file__).with_name("data")
# The square that the frontal rendering shows: from mid-forehead to the chin.
FRAME_TOP, FRAME_WIDTH = 8.4, 16.0


class ReferenceFace(NamedTuple):
    landmarks: np.ndarray  # (45, 3)
    depth: np.ndarray  # (rows, columns): z at the pixels of the frame, continued past the face's edge
    mask: np.ndarray  # (rows, columns): true on the face proper


@cache
def reference_face() -> ReferenceFace:
    arrays = read_arrays(DATA / "reference_face.npz")
    return ReferenceFace(*(arrays[name] for name in ReferenceFace._fields))


def frame_pixels(points: np.ndarray, size: int) -> np.ndarray:
    """Where points of the head (..., 3) lie in a frontal rendering of this size: (..., 2)."""
    return (points[..., :2] * (1, -1) + (FRAME_WIDTH / 2, FRAME_TOP)) * (size / FRAME_WIDTH) - 0.5
