"""Head pose from the 45 landmarks: perspective-n-point against the reference face."""

import numpy as np

from pose_bench.errors import PoseBenchError
from pose_bench.faces import scheme
from pose_bench.faces.camera import Pose, solve_pose
from pose_bench.faces.reference import reference_face

# The cascade infers hidden and vague points from the rest. They count for less, but they steady the yaw.
_HIDDEN_WEIGHT = 0.6
_WEIGHTS = np.where(scheme.VAGUE, 0.5, 1.0)


def estimate_pose(landmarks: np.ndarray) -> Pose:
    """The pose of one face from `locate`'s landmarks (45, 3)."""
    if landmarks.shape != (scheme.COUNT, 3):
        raise PoseBenchError(
            f"pose needs {scheme.COUNT} landmarks of x, y and visibility, not {landmarks.shape}"
        )
    weights = _WEIGHTS * np.maximum(landmarks[:, 2], _HIDDEN_WEIGHT)
    return solve_pose(reference_face().landmarks, landmarks[:, :2].astype(float), weights)
