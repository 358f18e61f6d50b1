"""The reference face: the symmetric mean of fitted heads, as a depth map with its landmarks."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.ndimage import distance_transform_edt

from pose_bench.faces import scheme
from pose_bench.faces.raster import interpolate, rasterise
from pose_bench.faces.reference import ReferenceFace, frame_pixels
from training.fitting import Fit
from training.head import Head

_SIDE = 128
# Half of the face proper in centimetres: below most fringes, and inside the jaw line and the sideburns.
_OUTLINE = np.array([(0, 8.3), (3.2, 8.1), (5.2, 7.1), (6.2, 5.2), (6.5, 2), (6.3, -1), (5.5, -3.8), (4, -5.9), (2, -7.2), (0, -7.5)])  # fmt: skip


def mean_face(head: Head, fits: Sequence[Fit]) -> ReferenceFace:
    vertices = np.mean([fit.vertices for fit in fits], axis=0)
    landmarks = vertices[head.landmarks].astype(float)
    landmarks = (landmarks + landmarks[scheme.MIRROR] * (-1, 1, 1)) / 2

    index, weights = rasterise(frame_pixels(vertices, _SIDE), vertices[:, 2], head.triangles, (_SIDE, _SIDE))
    depth = interpolate(vertices[:, 2], head.triangles, index, weights)
    depth = depth[tuple(distance_transform_edt(depth < 3, return_indices=True)[1])]
    depth = cv2.GaussianBlur(cv2.medianBlur((depth + depth[:, ::-1]) / 2, 5), (0, 0), 1)

    half = np.zeros((_SIDE, _SIDE), np.uint8)
    cv2.fillPoly(half, [np.rint(frame_pixels(_OUTLINE, _SIDE)).astype(np.int32)], 1)
    return ReferenceFace(landmarks, depth, (half | half[:, ::-1]).astype(bool))
