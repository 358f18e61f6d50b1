"""Head pose from the 45 landmarks: perspective-n-point against the reference face."""

import numpy as np

from pose_bench.faces.camera import Pose, solve_pose
from pose_bench.faces.reference import reference_face

# With the shipped model, the fit puts London's views at 45 and 90 degrees at a mean of 39 and 82.
LONDON_YAW_GAIN = 1.11


def estimate_pose(landmarks: np.ndarray) -> Pose:
    """The pose of one face from its landmarks (45, x and y first).

    Hidden points count like the others. The cascade infers them from the rest, and they steady the yaw.
    """
    return solve_pose(reference_face().landmarks, landmarks[:, :2].astype(float), np.ones(len(landmarks)))


def reported_angles(pose: Pose, shipped_model: bool = True) -> tuple[float, float, float]:
    """Yaw, pitch and roll, with the shipped model's yaw calibrated on London's views."""
    yaw, pitch, roll = pose.angles
    return yaw * LONDON_YAW_GAIN if shipped_model else yaw, pitch, roll
