"""The reference face: the symmetric mean of fitted heads, as a depth map with its landmarks."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.ndimage import distance_transform_edt

from pose_bench.faces import scheme
from pose_bench.faces.raster import interpolate, rasterise
from pose_bench.faces.reference import DEPTH_SQUARE, ReferenceFace
from training.fitting import Fit
from training.head import Head

_SIDE = 128


def mean_face(head: Head, fits: Sequence[Fit]) -> ReferenceFace:
    vertices = np.mean([fit.vertices for fit in fits], axis=0)
    landmarks = vertices[head.landmarks].astype(float)
    landmarks = (landmarks + landmarks[scheme.MIRROR] * (-1, 1, 1)) / 2

    index, weights = rasterise(
        DEPTH_SQUARE.pixels(vertices, _SIDE), vertices[:, 2], head.triangles, (_SIDE, _SIDE)
    )
    depth = interpolate(vertices[:, 2], head.triangles, index, weights)
    depth = depth[tuple(distance_transform_edt(depth < 3, return_indices=True)[1])]
    depth = cv2.GaussianBlur(cv2.medianBlur((depth + depth[:, ::-1]) / 2, 5), (0, 0), 1)
    return ReferenceFace(landmarks, depth)
