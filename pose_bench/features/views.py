"""Mirrored and shifted copies of a crop, which let one image stand for several."""

from typing import NamedTuple

import numpy as np


class View(NamedTuple):
    mirror: bool = False
    right: float = 0.0  # shifts, as shares of the crop's side
    down: float = 0.0


def view_of(crops: np.ndarray, view: View) -> np.ndarray:
    """(images, rows, columns) moved by whole pixels, with the edge repeated."""
    if view.mirror:
        crops = crops[:, :, ::-1]
    for axis, share in ((1, view.down), (2, view.right)):
        if share:
            side = crops.shape[axis]
            step = int(np.sign(share)) * max(1, round(abs(share) * side))
            crops = crops.take(np.arange(side) - step, axis=axis, mode="clip")
    return np.ascontiguousarray(crops)
