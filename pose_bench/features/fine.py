"""Square-rooted SIFT and LPQ of a face's fine detail, which changes less with pose than its shading does."""

from collections.abc import Callable
from functools import partial
from typing import Annotated

import cv2
import numpy as np
from annotated_types import Ge, Le

from pose_bench.features.lpq import lpq
from pose_bench.features.sift import dense_sift

Side = Annotated[int, Ge(16), Le(512)]
Block = Annotated[int, Ge(2), Le(255)]

_LOGARITHMS = (200 * np.log(np.arange(256) + 8)).astype(np.float32)  # the 8 quietens the noise of black


def fine_sift(
    crops: np.ndarray,
    *,
    side: Side = 96,
    block: Block = 12,
    keypoint_size: Annotated[float, Ge(0.5), Le(64)] = 3.5,
    shading: Annotated[float, Ge(0), Le(32)] = 2.5,
    fold: bool = True,
    root: bool = True,
) -> np.ndarray:
    """Unblurred SIFT of the crop without its shading: (images, rows, columns) to (images, blocks, 128).

    Crops are first resized to `side`, so the other options mean the same for any crop. Shading is whatever
    a Gaussian of `shading` pixels leaves; 0 keeps it. `fold` adds each block to its mirror image's.
    """
    faces = _resized(crops, side)
    describe = partial(dense_sift, block=block, keypoint_size=keypoint_size, blur=0, root=root)
    return _described(without_shading(faces, shading) if shading else faces, describe, fold)


def fine_lpq(
    crops: np.ndarray,
    *,
    side: Side = 96,
    block: Block = 12,
    window: Annotated[int, Ge(3), Le(15)] = 7,
    fold: bool = True,
    root: bool = True,
) -> np.ndarray:
    """Decorrelated LPQ: (images, rows, columns) to (images, blocks, 256). Options are as for `fine_sift`."""
    describe = partial(lpq, block=block, window=window, decorrelate=True, root=root)
    return _described(_resized(crops, side), describe, fold)


def without_shading(faces: np.ndarray, sigma: float) -> np.ndarray:
    """Each pixel's ratio to its surroundings, as greys around 128."""
    flat = np.empty_like(faces)
    for face, result in zip(faces, flat, strict=True):
        logarithms = cv2.LUT(face, _LOGARITHMS)
        blurred = cv2.GaussianBlur(logarithms, (0, 0), sigma)
        cv2.addWeighted(logarithms, 1, blurred, -1, 128, dst=result, dtype=cv2.CV_8U)
    return flat


def _resized(crops: np.ndarray, side: int) -> np.ndarray:
    interpolation = cv2.INTER_CUBIC if side > crops.shape[1] else cv2.INTER_AREA
    return np.stack([cv2.resize(crop, (side, side), interpolation=interpolation) for crop in crops])


def _described(faces: np.ndarray, describe: Callable[[np.ndarray], np.ndarray], fold: bool) -> np.ndarray:
    if not fold:
        return describe(faces)
    half = faces.shape[2] // 2
    return describe(faces[:, :, :half]).astype(np.uint16) + describe(faces[:, :, ::-1][:, :, :half])
