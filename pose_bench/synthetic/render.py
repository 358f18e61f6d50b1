"""Photographing a procedural head: an orthographic camera, one lamp and a plain wall."""

from dataclasses import dataclass

import cv2
import numpy as np

from pose_bench.faces.raster import interpolate, rasterise
from pose_bench.faces.rotation import rotation_matrix
from pose_bench.synthetic.head import Head
from pose_bench.synthetic.paint import mottle

_FINEST_PIXELS_PER_CM = 7  # the model has no more detail; larger pictures are enlarged
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)


@dataclass(frozen=True)
class Camera:
    width: int
    height: int
    pixels_per_cm: float
    colour: bool = False
    on_face: bool = False  # aim between the eyes and the mouth, rather than at the head
    shake_cm: float = 0.6  # the typical error of that aim


def photograph(
    head: Head, camera: Camera, yaw: float, pitch: float, disorder: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """A uint8 picture and its exact (8, xy) landmarks, hidden ones included.

    `disorder` scales the chance changes of angle, distance, light and background: 1 suits a studio.
    """
    yaw_error, pitch_error, roll = rng.normal(0, np.multiply(disorder, (1.5, 2, 1)))
    rotation = rotation_matrix(yaw + yaw_error, pitch + pitch_error, roll).astype(np.float32)
    vertices, landmarks = head.vertices @ rotation.T, head.landmarks @ rotation.T
    aim = landmarks[[0, 1, 3, 4], :2].mean(axis=0) * (1 if camera.on_face else 0.4)
    aim[0] *= 0.7  # so that a profile keeps its cheek in view
    aim += rng.normal(0, camera.shake_cm, 2)
    scale = camera.pixels_per_cm * np.exp(rng.normal(0, 0.01 * disorder))

    def project(points: np.ndarray, size: np.ndarray) -> np.ndarray:
        return ((points[:, :2] - aim) * (scale, -scale) / full_size + 0.5) * size - 0.5

    full_size = np.array([camera.width, camera.height])
    size = np.rint(full_size * min(1, _FINEST_PIXELS_PER_CM / camera.pixels_per_cm)).astype(int)
    texels, covered = _visible_texels(head, project(vertices, size), vertices[:, 2], (size[1], size[0]))
    picture = _expose(head, texels, covered, rotation, camera.colour, disorder, rng)
    picture = cv2.resize(picture, (camera.width, camera.height), interpolation=cv2.INTER_CUBIC)
    return picture, project(landmarks, full_size)


def _visible_texels(
    head: Head, points: np.ndarray, depth: np.ndarray, shape: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray]:
    a, b, c = points.take(head.triangles.T, axis=0)
    facing = head.triangles[(b - a)[:, 0] * (c - a)[:, 1] < (b - a)[:, 1] * (c - a)[:, 0]]
    index, weights = rasterise(points, depth, np.asfortranarray(facing), shape)  # quicker by columns
    return interpolate(head.texels, facing, index, weights), index >= 0


def _expose(
    head: Head,
    texels: np.ndarray,
    covered: np.ndarray,
    rotation: np.ndarray,
    colour: bool,
    disorder: float,
    rng: np.random.Generator,
) -> np.ndarray:
    lamp = np.array([*rng.normal((0, 0.45), 0.12 * disorder), 1])
    lamp = (lamp / np.linalg.norm(lamp) @ rotation).astype(np.float32)  # in the head's own axes
    lit = (0.36 + 0.7 * (head.normals @ lamp).clip(0)) * float(np.exp(rng.normal(0, 0.04 * disorder)))
    surface = head.colours * lit[..., None] if colour else head.colours @ _LUMA * lit
    picture = cv2.remap(surface, texels[..., 0], texels[..., 1], cv2.INTER_LINEAR)
    wall = rng.uniform(0.65, 0.85) + 0.012 * disorder**2 * mottle(rng, covered.shape, 30)
    np.copyto(np.atleast_3d(picture), wall[..., None], where=~covered[..., None])
    grain = 0.008 * rng.standard_normal(covered.shape, np.float32) * covered
    picture = cv2.GaussianBlur(picture, (3, 3), 0.55) + (grain[..., None] if colour else grain)
    return (255 * picture + 0.5).clip(0, 255).astype(np.uint8)
