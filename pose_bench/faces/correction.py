"""Pose correction: the face as the reference face would show it from the front."""

from functools import cache, lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from pose_bench.faces import scheme
from pose_bench.faces.camera import Pose
from pose_bench.faces.pose import estimate_pose
from pose_bench.faces.pyramid import Pyramid
from pose_bench.faces.reference import FRAME_TOP, FRAME_WIDTH, frame_pixels, reference_face

_GRID = 64  # the warp is worked out at this size, and enlarged
_STEP = FRAME_WIDTH / _GRID
_WARPED = ~np.isin(scheme.PARTS, ("ear", "ear_lobe", "jaw_angle"))  # the landmarks that lie on the face
_WARP_REACH = 2.5  # centimetres
_NUGGET = 1e-3
_FADE = 10.0, 35.0  # degrees above the horizon between which a spot goes from hidden to well seen
_INSET = 0.2
_TOTAL = 200


class _Surface(NamedTuple):
    points: np.ndarray  # (grid x grid, 3)
    anchors: np.ndarray  # (landmarks, 3): the surface at each landmark that steers the warp
    spread: np.ndarray  # (grid x grid, landmarks): each landmark's share in each point's residual shift
    horizon: np.ndarray  # (grid, grid): the yaw to image right at which a point goes out of sight


def frontal_face(
    image: np.ndarray, landmarks: np.ndarray, size: int, fill: bool = True, pose: Pose | None = None
) -> np.ndarray:
    """The frontal rendering (size, size) of a grey image, from `locate`'s landmarks (45, 3).

    Each pixel is a point of the reference face, and takes the grey at its projection. A smooth residual
    warp then puts the landmarks on `frontal_landmarks`. With `fill`, what the turn hides comes from the
    other half of the face. `pose` saves estimating it again.
    """
    pose = pose or estimate_pose(landmarks)
    surface, yaw = _surface(), pose.angles[0]
    residuals = (landmarks[_WARPED, :2] - pose.project(surface.anchors)).astype(np.float32)
    sources = (pose.project(surface.points) + surface.spread @ residuals).reshape(_GRID, _GRID, 2)

    # Degrees by which the camera clears each point's horizon.
    clearance = np.minimum(surface.horizon - yaw, surface.horizon[:, ::-1] + yaw)
    # Near the outline, a small error would sample the background. So look a little further in.
    inward = pose.rotation[:2, 2] * (-1, 1) * (_INSET * pose.scale)
    sources += np.clip(1 - clearance / _FADE[1], 0, 1)[..., None] * inward

    step = pose.scale * FRAME_WIDTH / size
    middle = complex(*landmarks[:, :2].mean(axis=0))
    pixels, scale, shift = Pyramid(image, middle, FRAME_WIDTH * pose.scale, step).level(step)
    sources = _enlarged(sources * scale + (shift.real, shift.imag), size)
    face = cv2.remap(pixels, sources, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    if not fill:
        return face
    seen = np.clip((clearance - _FADE[0]) / (_FADE[1] - _FADE[0]), 0, 1)
    borrowed = _enlarged(np.maximum(seen[:, ::-1] - seen, 0) / np.maximum(seen[:, ::-1], 1e-3), size)
    return cv2.blendLinear(face, cv2.flip(face, 1), 1 - borrowed, borrowed)


@lru_cache(maxsize=8)
def face_mask(size: int) -> np.ndarray:
    """True on the face proper in a frontal rendering: no hair, ears, clothes or background. Read-only."""
    mask = (
        cv2.resize(reference_face().mask.astype(np.float32), (size, size), interpolation=cv2.INTER_AREA) > 0.5
    )
    mask.flags.writeable = False
    return mask


def frontal_landmarks(size: int) -> np.ndarray:
    """Where the 45 landmarks lie in every frontal rendering: (45, 2)."""
    return frame_pixels(reference_face().landmarks, size)


def _enlarged(grid: np.ndarray, size: int) -> np.ndarray:
    return cv2.resize(grid.astype(np.float32), (size, size))


@cache
def _surface() -> _Surface:
    reference = reference_face()
    depth = cv2.resize(reference.depth, (_GRID, _GRID), interpolation=cv2.INTER_AREA)
    centres = (np.arange(_GRID) + 0.5) * _STEP
    points = np.stack([*np.meshgrid(centres - FRAME_WIDTH / 2, FRAME_TOP - centres), depth], axis=2).reshape(
        -1, 3
    )
    anchors = reference.landmarks[_WARPED].copy()
    spots = frame_pixels(anchors, _GRID).astype(np.float32)[None]
    anchors[:, 2] = cv2.remap(depth, spots, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)[0]

    def likeness(others: np.ndarray) -> np.ndarray:
        distances = np.linalg.norm(others[:, None] - anchors, axis=2) / _WARP_REACH
        return (1 + distances) * np.exp(-distances)

    spread = likeness(points) @ np.linalg.inv(likeness(anchors) + _NUGGET * np.eye(len(anchors)))

    # As the nose turns right, the camera moves to the left. A point is hidden by the steepest rise there.
    steepest = np.full_like(depth, -np.inf)
    for columns in range(1, _GRID):
        rise = (depth[:, :-columns] - depth[:, columns:]) / (columns * _STEP)
        steepest[:, columns:] = np.maximum(steepest[:, columns:], rise)
    horizon = cv2.GaussianBlur(90 - np.degrees(np.arctan(steepest)), (0, 0), 1)
    return _Surface(points, anchors, spread.astype(np.float32), horizon)
