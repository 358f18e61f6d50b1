"""Plane shapes as complex vectors: a point is x + iy, so a turn, scaling and shift is `a * shape + b`."""

import numpy as np


def to_complex(points: np.ndarray) -> np.ndarray:
    return points[..., 0].astype(float) + 1j * points[..., 1]


def to_points(shapes: np.ndarray) -> np.ndarray:
    return np.stack([shapes.real, shapes.imag], axis=-1)


def centred(shapes: np.ndarray) -> np.ndarray:
    return shapes - shapes.mean(axis=-1, keepdims=True)


def unit(shapes: np.ndarray) -> np.ndarray:
    """Centred and of length 1. The size of the inner product of two such shapes is their likeness."""
    shapes = centred(shapes)
    return shapes / np.maximum(np.linalg.norm(shapes, axis=-1, keepdims=True), 1e-12)


def reflected(shapes: np.ndarray, mirror: np.ndarray) -> np.ndarray:
    """The shapes in the mirror image about x = 0, where point k plays the part of point `mirror[k]`."""
    return -shapes[..., mirror].conj()


def aligned(shapes: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Each shape turned, scaled and moved as near to the target as it goes."""
    shapes = unit(shapes)
    return shapes * (shapes.conj() @ target)[..., None] + target.mean()


def find_mirror(mean_shape: np.ndarray) -> np.ndarray:
    """Each point's counterpart on the other side of an upright face; empty if the scheme is one-sided."""
    from scipy.optimize import linear_sum_assignment

    shape = unit(mean_shape)
    other = -shape.conj()
    for _ in range(3):
        mirror = linear_sum_assignment(np.abs(shape[:, None] - other) ** 2)[1]
        other = other * np.exp(1j * np.angle(np.vdot(other[mirror], shape)))
    return mirror if is_mirror(shape, mirror) else mirror[:0]


def is_mirror(mean_shape: np.ndarray, mirror: np.ndarray) -> bool:
    """Whether the points swap in pairs, and the shape is then nearly its own mirror image."""
    shape = unit(mean_shape)
    in_pairs = np.array_equal(mirror[mirror], np.arange(len(shape)))
    return in_pairs and bool(abs(np.vdot(shape, reflected(shape, mirror))) > 0.995)
