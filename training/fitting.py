"""One head for each person, fitted to all their photographs at once.

The evidence is the makers' points on the neutral front view, a cascade's landmarks on the others, and the
outline of the face against the backdrop. Sharing the head makes the labels of the ten views agree.
"""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from scipy.linalg import solve
from scipy.ndimage import map_coordinates

from pose_bench.faces import scheme
from pose_bench.faces.camera import Pose, rough_pose, solve_pose
from training.head import Head, combine
from training.photographs import Photograph

# The makers' points whose mean is a landmark (image left, image right), and its doubt in x and y (cm).
_SHARP, _ONLY_X = (0.03, 0.03), (0.06, 3)
_ANNOTATED: dict[str, tuple[list[tuple[int, ...]], tuple[float, float]]] = {
    "nose_root": ([(50, 51, 56, 57)], _ONLY_X), "nose_bridge": ([(52, 58)], _ONLY_X),
    "nose_tip": ([(54, 60)], _ONLY_X), "nose_base": ([(55,)], (0.05, 0.08)),
    "upper_lip": ([(89, 90, 91)], _SHARP), "upper_lip_inside": ([(96,)], _SHARP),
    "lower_lip_inside": ([(101,)], (0.05, 0.08)), "lower_lip": ([(106,)], _SHARP),
    "chin": ([(129,)], (0.15, 3)),
    "brow_outer": ([(72, 83), (81, 86)], (0.25, 0.08)), "brow_middle": ([(74, 84), (79, 85)], (0.25, 0.05)),
    "brow_inner": ([(75, 76), (77, 78)], (0.12, 0.08)), "eye_outer": ([(18,), (27,)], _SHARP),
    "eye_top": ([(20,), (25,)], (0.15, 0.03)), "eye_inner": ([(22,), (23,)], _SHARP),
    "eye_bottom": ([(29,), (32,)], (0.15, 0.03)), "nose_wing": ([(62, 63), (67, 68)], (0.04, 0.08)),
    "nostril": ([(64,), (69,)], (0.1, 0.05)), "mouth_corner": ([(87,), (93,)], _SHARP),
    "upper_lip_side": ([(88,), (92,)], (0.1, 0.05)),
    "lower_lip_side": ([(104, 105), (107, 108)], (0.1, 0.05)),
    "ear_lobe": ([(119,), (124,)], (0.25, 0.25)),
}  # fmt: skip
_JAW_LINE = [109, 110, 111, *range(125, 134), 114, 113, 112]
_STEPS = 8


@dataclass(frozen=True)
class Fit:
    photograph: Photograph
    vertices: np.ndarray
    pose: Pose


class _Evidence(NamedTuple):
    """Each row says that a vertex's pixel, measured along a direction, has a value, give or take a doubt."""

    vertices: np.ndarray
    directions: np.ndarray
    values: np.ndarray
    doubts: np.ndarray  # centimetres; a row that misses by much more than `reach` is taken for a mistake
    reach: np.ndarray


def fit_person(head: Head, photographs: list[Photograph], located: list[np.ndarray | None]) -> list[Fit]:
    """`located` holds a cascade's landmarks (45, 2) for each photograph that has no annotation."""
    shape_modes, expression_modes = head.shapes.shape[2], head.expressions.shape[2]
    own = 6 + expression_modes  # unknowns of each photograph: its pose, then its expression
    fixed, poses = zip(*map(lambda *pair: _first_evidence(head, *pair), photographs, located), strict=True)
    outlines = [_signed_distances(photograph.sitter) for photograph in photographs]
    prior = np.ones(shape_modes + own * len(photographs))
    for stiffness, photograph in zip(prior[shape_modes:].reshape(-1, own), photographs, strict=True):
        stiffness[:6] = 0
        stiffness[6:] = 0.3 if photograph.smiling else 10 if photograph.annotation is None else 1000
    unknowns = np.zeros(len(prior))

    def current() -> list[Fit]:
        neutral = head.mean + combine(head.shapes, unknowns[:shape_modes])
        expressions = unknowns[shape_modes:].reshape(-1, own)[:, 6:]
        faces = [neutral + combine(head.expressions, expression) for expression in expressions]
        return list(map(Fit, photographs, faces, poses))

    for step in range(_STEPS):
        normal, right_side = np.diag(prior), -prior * unknowns
        for number, fit in enumerate(current()):
            evidence = [fixed[number]]
            if fit.photograph.annotation is not None:
                evidence.append(_jaw_line(head, fit, fit.photograph.annotation))
            elif fit.photograph.view != "front" and step:
                evidence.append(_outline(head, fit, outlines[number]))
            rows = _Evidence(*map(np.concatenate, zip(*evidence, strict=True)))
            slopes, errors = _linearise(head, fit, rows, patience=max(1, 3 - step / 2))
            columns = np.r_[:shape_modes, shape_modes + own * number + np.arange(own)]
            normal[np.ix_(columns, columns)] += slopes.T @ slopes
            right_side[columns] += slopes.T @ errors
        change = solve(normal, right_side, assume_a="pos")
        unknowns += change
        poses = tuple(map(Pose.moved, poses, change[shape_modes:].reshape(-1, own)[:, :6]))
    return current()


def _linearise(head: Head, fit: Fit, rows: _Evidence, patience: float) -> tuple[np.ndarray, np.ndarray]:
    """Weighted slopes (rows, shape + pose + expression) and errors, in centimetres."""
    points, pose = fit.vertices[rows.vertices], fit.pose
    errors = (rows.values - np.sum(pose.project(points) * rows.directions, axis=1)) / pose.scale
    weights = 1 / (rows.doubts * (1 + (errors / (patience * rows.reach)) ** 2))
    in_head = (rows.directions * (1, -1)) @ pose.rotation[:2]
    slopes = [
        np.einsum("ri,rim->rm", in_head, head.shapes[rows.vertices]),
        np.einsum("ri,rim->rm", rows.directions, pose.derivatives(points)) / pose.scale,
        np.einsum("ri,rim->rm", in_head, head.expressions[rows.vertices]),
    ]
    return np.hstack(slopes) * weights[:, None], errors * weights


def _first_evidence(head: Head, photograph: Photograph, pixels: np.ndarray | None) -> tuple[_Evidence, Pose]:
    """Landmarks as evidence, and the pose that they suggest for the mean head."""
    if pixels is None:
        assert photograph.annotation is not None
        known = np.flatnonzero(np.isin(scheme.PARTS, list(_ANNOTATED)))
        vertices = head.landmarks[known]
        sources = [_ANNOTATED[scheme.PARTS[number]][0][int(scheme.HALF[number] > 0)] for number in known]
        pixels = np.array([photograph.annotation[list(source)].mean(axis=0) for source in sources])
        doubts = np.array([_ANNOTATED[scheme.PARTS[number]][1] for number in known])
        pose = solve_pose(head.mean[vertices], pixels, 1 / np.maximum(doubts[:, 1], 0.2))
    else:
        vertices = head.landmarks
        pose = rough_pose(head.mean[vertices], pixels)
        yaw = pose.angles[0]
        seen = scheme.visible(yaw) | (scheme.HALF * yaw < 0)
        doubts = (np.where(scheme.VAGUE, 0.5, 0.1) * np.where(seen, 1, 4))[:, None].repeat(2, axis=1)
    axes = np.tile(np.eye(2), (len(vertices), 1))
    return _Evidence(vertices.repeat(2), axes, pixels.ravel(), doubts.ravel(), 0.4 + 2 * doubts.ravel()), pose


def _jaw_line(head: Head, fit: Fit, annotation: np.ndarray) -> _Evidence:
    """The face reaches each point of the annotated jaw line, and no further."""
    line = annotation[_JAW_LINE]
    along = np.gradient(line, axis=0)
    outward = along[:, ::-1] * (-1, 1) / np.linalg.norm(along, axis=1, keepdims=True)
    _, y, z = head.mean.T
    face = np.flatnonzero((z > 2.8) & (y < 3.5) & (y + 0.85 * z > -1.8))
    offsets = fit.pose.project(fit.vertices[face])[:, None] - line
    beside = np.abs(np.sum(offsets * outward[:, ::-1] * (1, -1), axis=2)) > 0.5 * fit.pose.scale
    furthest = face[np.argmax(np.sum(offsets * outward, axis=2) - 1e3 * beside, axis=0)]
    return _Evidence(
        furthest, outward, np.sum(line * outward, axis=1), *np.outer((0.12, 1), np.ones(len(line)))
    )


def _signed_distances(sitter: np.ndarray) -> np.ndarray:
    """Pixels from the sitter's outline, positive outside, with the slopes in x and y."""
    outside, inside = (
        cv2.distanceTransform(mask.astype(np.uint8), cv2.DIST_L2, 5) for mask in (~sitter, sitter)
    )
    distances = cv2.GaussianBlur(np.where(sitter, 0.5 - inside, outside - 0.5), (0, 0), 0.8)
    return np.stack([distances, *np.gradient(distances)[::-1]])


def _outline(head: Head, fit: Fit, distances: np.ndarray) -> _Evidence:
    """The leading edge of a turned face, from forehead to chin, lies on the sitter's outline."""
    _, y, z = head.mean.T
    face = np.flatnonzero((z > 4) & (y < 8) & (y + 0.85 * z > -1.8) & ~head.in_mouth)
    pixels = fit.pose.project(fit.vertices[face])
    forward = np.sign(fit.pose.rotation[0, 2])
    bands = np.floor(pixels[:, 1] / (0.4 * fit.pose.scale))
    order = np.lexsort((-forward * pixels[:, 0], bands))
    edge = order[np.unique(bands[order], return_index=True)[1]][1:]
    distance, *slopes = (
        map_coordinates(plane, pixels[edge, ::-1].T, order=1, mode="nearest") for plane in distances
    )
    outward = np.stack(slopes, axis=1) / (np.hypot(*slopes)[:, None] + 1e-6)
    values = np.sum(pixels[edge] * outward, axis=1) - distance
    return _Evidence(face[edge], outward, values, *np.outer((0.08, 0.3), np.ones(len(edge))))
