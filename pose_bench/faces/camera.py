"""A head before a pinhole camera, and perspective-n-point: finding the one from its projected points."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from pose_bench.faces.rotation import rotation_angles

PORTRAIT_DISTANCE = 150.0  # centimetres; a picture of a face alone says little about the lens
_Y_DOWN = np.array([1.0, -1.0])


@dataclass(frozen=True)
class Pose:
    """Equation 6. The camera looks at the head's origin, so the angles are those that it sees."""

    rotation: np.ndarray  # (3, 3)
    centre: np.ndarray  # the pixel of the head's origin, which lies between the ears
    scale: float  # pixels to a centimetre at that depth: the focal length over the distance
    distance: float = PORTRAIT_DISTANCE

    @property
    def angles(self) -> tuple[float, float, float]:
        """Yaw, pitch and roll in degrees."""
        return rotation_angles(self.rotation)

    def project(self, points: np.ndarray) -> np.ndarray:
        """Points of the head (..., 3) in centimetres to pixels (..., 2)."""
        turned = points @ self.rotation.T
        return turned[..., :2] * (self.scale / (1 - turned[..., 2:] / self.distance)) * _Y_DOWN + self.centre

    def derivatives(self, points: np.ndarray) -> np.ndarray:
        """How the pixels follow the six numbers of `moved`: (points, 2, 6)."""
        x, y, z = self.rotation @ points.T
        gain = 1 / (1 - z / self.distance)
        u, v = x * gain / self.distance, y * gain / self.distance
        zero, one = np.zeros_like(x), 1 / gain
        slopes = [[u * y, z - u * x, -y, x, one, zero], [z - v * y, v * x, -x, -y, zero, one]]
        return (np.array(slopes) * (self.scale * gain)).transpose(2, 0, 1)

    def moved(self, change: np.ndarray) -> "Pose":
        """After a small turn (three radians), growth (a logarithm) and shift (two centimetres)."""
        return replace(
            self,
            rotation=cv2.Rodrigues(change[:3])[0] @ self.rotation,
            centre=self.centre + self.scale * change[4:],
            scale=self.scale * float(np.exp(change[3].clip(-1, 1))),
        )


def rough_pose(points: np.ndarray, pixels: np.ndarray) -> Pose:
    """The pose for a distant camera, in closed form.

    The points of a head are far from one plane, so there is one answer and no mirror image of it.
    """
    design = np.column_stack([points, np.ones(len(points))])
    affine = np.linalg.solve(design.T @ design, design.T @ pixels)
    left, scales, right = np.linalg.svd((affine[:3] * _Y_DOWN).T)
    rows = left @ right[:2]
    rotation = np.vstack([rows, right[2]])
    rotation[2] *= np.sign(np.linalg.det(rotation))
    return Pose(rotation, affine[3], max(float(scales.mean()), 1e-6))


def solve_pose(points: np.ndarray, pixels: np.ndarray, weights: np.ndarray) -> Pose:
    """The pose that brings points (n, 3) nearest to their pixels (n, 2), by Gauss-Newton steps."""
    pose = rough_pose(points, pixels)
    for _ in range(3):
        slopes = (pose.derivatives(points) * weights[:, None, None]).reshape(-1, 6)
        errors = ((pixels - pose.project(points)) * weights[:, None]).ravel()
        pose = pose.moved(np.linalg.solve(slopes.T @ slopes, slopes.T @ errors))
    return pose
