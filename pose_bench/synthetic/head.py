"""A procedural head: a skull, two ears and a neck, each a grid of points with a colour.

Lengths are centimetres, x to image right, y up and z towards the camera, with the eyes at y = 0.
Features are modelled and painted at fixed places; a smooth deformation then gives each person their own.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from pose_bench.synthetic.paint import EYE_X, MOUTH_X, MOUTH_Y, NOSE_Y, Looks, blob, mottle, paint_skull, ramp

# Both grids are finest on the face.
_AROUND = np.linspace(-1, 1, 193, dtype=np.float32)
_ANGLES = np.pi * (0.36 * _AROUND + 0.64 * _AROUND**5)
_HEIGHTS = np.interp(range(161), [0, 8, 28, 148, 160], [11.5, 10, 3.5, -10.5, -11.8]).astype(np.float32)

# At each height: half the width, and how far the front and the back lie from the axis of turning.
_OUTLINE = np.array([
    (-11.8, 0.05, 6.0, 5.9), (-11.4, 1.9, 7.7, 3.6), (-10.3, 3.3, 8.6, 1.2), (-8.5, 5.0, 8.7, -2.0),
    (-6.0, 6.2, 9.0, -5.2), (-3.0, 6.9, 8.9, -7.4), (0.0, 7.2, 8.8, -9.0), (3.0, 7.4, 9.1, -9.6),
    (6.0, 7.1, 8.5, -9.0), (8.5, 5.9, 6.9, -7.6), (10.3, 4.0, 4.4, -5.4), (11.2, 2.0, 1.8, -3.0),
    (11.5, 0.05, -0.5, -0.6),
])  # fmt: skip

# Eyes, nose tip, mouth corners, upper lip, lower lip and chin, in the order of Idiap's eight points.
_LANDMARKS = np.array([
    (-EYE_X, 0), (EYE_X, 0), (0, NOSE_Y), (-MOUTH_X, MOUTH_Y), (MOUTH_X, MOUTH_Y),
    (0, MOUTH_Y + 0.7), (0, MOUTH_Y - 0.9), (0, -11.2),
])  # fmt: skip

# Where people differ: (x, y), reach, and the typical shift outwards, upwards and forwards.
_DEFORMATIONS = (
    ((EYE_X, 0), 2.6, (0.22, 0.15, 0.2)), ((3, 2.2), 2.2, (0.1, 0.25, 0.2)), ((0, NOSE_Y), 2, (0, 0.3, 0.25)),
    ((MOUTH_X, MOUTH_Y), 2.4, (0.22, 0.22, 0.2)), ((0, -11), 3.5, (0, 0.45, 0.4)),
    ((5.5, -7.5), 3.5, (0.4, 0.3, 0.2)), ((5.5, -2.5), 3, (0.25, 0.2, 0.3)), ((0, 7), 5, (0, 0.4, 0.35)),
)  # fmt: skip


@dataclass(frozen=True)
class Head:
    vertices: np.ndarray  # (vertex, xyz)
    triangles: np.ndarray  # (triangle, 3) vertex numbers, anticlockwise from outside
    texels: np.ndarray  # (vertex, 2): column and row in the two maps
    colours: np.ndarray  # (row, column, RGB), 0 to 1
    normals: np.ndarray  # (row, column, xyz)
    landmarks: np.ndarray  # (8, xyz)


def make_head(rng: np.random.Generator, smile: float = 0) -> Head:
    """A random person. Generators in the same state give the same person, whatever the smile."""
    looks = Looks.draw(rng)
    skull = _skull(rng)
    colours, hair = paint_skull(skull, looks, smile, rng)
    outwards = skull / np.linalg.norm(skull, axis=-1, keepdims=True)
    skull += outwards * (looks.hair_depth * cv2.GaussianBlur(hair, (0, 0), 2.5))[..., None]
    landmark_texels = _texels_of(_LANDMARKS, skull)
    _deform(skull, smile, rng)

    ear_size, ear_flare = rng.normal(1, 0.08), rng.uniform(0.25, 0.6)
    ears = [_ear(side, skull, ear_size, ear_flare, looks) for side in (-1, 1)]
    parts = [(skull, colours, (4, 4)), (*_neck(looks, rng), (4, 12)), *((*ear, (4, 16)) for ear in ears)]
    proportions = rng.normal(1, (0.035, 0.03, 0.035)).astype(np.float32)
    points = np.concatenate([part[0] for part in parts]) * proportions
    texels, triangles = _mesh([(len(part[0]), *part[2]) for part in parts])
    columns, rows = landmark_texels.T[:, None]
    return Head(
        vertices=points[texels[:, 1], texels[:, 0]],
        triangles=triangles,
        texels=texels.astype(np.float32),
        colours=np.concatenate([part[1] for part in parts], dtype=np.float32),
        normals=np.concatenate([_normals(part[0]) for part in parts]),
        landmarks=cv2.remap(points, columns, rows, cv2.INTER_LINEAR)[0],
    )


def _skull(rng: np.random.Generator) -> np.ndarray:
    outline = np.stack([np.interp(_HEIGHTS, _OUTLINE[:, 0], column) for column in _OUTLINE.T[1:]], axis=1)
    outline[4:-4] = cv2.blur(outline, (1, 9))[4:-4]
    width, front, back = outline.astype(np.float32).T[..., None]
    x, y, facing = width * np.sin(_ANGLES), _HEIGHTS[:, None], np.cos(_ANGLES)
    z = (front + back) / 2 + (front - back) / 2 * np.sign(facing) * np.abs(facing) ** 0.95
    return np.dstack([x, np.broadcast_to(y, x.shape), z + (facing > 0) * _relief(np.abs(x), y, rng)])


def _relief(x: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """How far the features stand out from a smooth skull."""
    tip, bridge, breadth, wings, socket, brow, lips, chin, cheek = map(float, rng.normal(1, 0.13, 9))
    heights = [NOSE_Y - 1.1, NOSE_Y - 0.5, NOSE_Y, NOSE_Y + 0.6, -1.5, 0.5, 2]
    ridge = np.interp(y, heights, [0, 1.6 * tip, 2.3 * tip, 2.2 * tip, 1.2 * bridge, 0.1, 0]).astype(
        np.float32
    )
    spread = breadth * (0.75 + 0.4 * ramp(-y, 1, 4))
    return (
        cv2.blur(ridge, (1, 5)) * np.exp(-((x / spread) ** 2))
        + 0.75 * blob(x - 1.35 * wings, y - NOSE_Y + 0.25, 0.55, 0.65)
        - 1.0 * socket * blob(x - EYE_X + 0.3, y - 0.15, 2.0, 1.35)
        + 0.45 * blob(x - EYE_X, y, 1.2, 0.75)
        + 0.25 * brow * blob(x - 2.6, y - 2.0, 2.4, 0.8)
        + 0.4 * cheek * blob(x - 4.3, y + 2.9, 1.9, 1.7)
        + 0.3 * blob(x, y - MOUTH_Y - 0.6, 2.6, 1.8)
        + 0.45 * lips * blob(x, y - MOUTH_Y - 0.5, 1.9, 0.42)
        + 0.55 * lips * blob(x, y - MOUTH_Y + 0.55, 1.7, 0.48)
        + 0.55 * chin * blob(x, y + 10.1, 1.9, 1.1)
    )


def _deform(skull: np.ndarray, smile: float, rng: np.random.Generator) -> None:
    x, y, frontal = skull[..., 0].copy(), skull[..., 1].copy(), ramp(skull[..., 2], -2, 5)
    shifts = [rng.normal(0, typical) for _, _, typical in _DEFORMATIONS]
    places = [(centre, reach) for centre, reach, _ in _DEFORMATIONS]
    shifts.append(smile * np.array([0.6, 0.65, -0.2]))
    places.append(((MOUTH_X + 0.7, MOUTH_Y), 1.9))
    weights = np.dstack([blob(np.abs(x) - at_x, y - at_y, reach, reach) for (at_x, at_y), reach in places])
    shift = (weights @ np.array(shifts, np.float32)) * frontal[..., None]
    shift[..., 0] *= np.tanh(x)
    skull += shift


def _texels_of(places: np.ndarray, skull: np.ndarray) -> np.ndarray:
    """The (column, row) of each (x, y) on the face."""
    rows = np.interp(-places[:, 1], -_HEIGHTS, range(len(_HEIGHTS)))
    face = np.flatnonzero(np.abs(_ANGLES) < 1)
    columns = [
        np.interp(x, skull[round(row), face, 0], face) for x, row in zip(places[:, 0], rows, strict=True)
    ]
    return np.stack([columns, rows], axis=1).astype(np.float32)


def _neck(looks: Looks, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    y, angle = np.meshgrid(np.linspace(-4, -28, 33, dtype=np.float32), np.pi * _AROUND, indexing="ij")
    radius, shoulders = float(rng.normal(4.9, 0.3)), ramp(-y, 13, 22)
    x, z = (radius + 13 * shoulders) * np.sin(angle), (radius + 4 * shoulders) * np.cos(angle) - 1.2
    skin = looks.skin * (0.5 + 0.42 * ramp(-y, 9, 16))[..., None]  # in the shadow of the jaw
    cloth = looks.cloth * (1 + 0.1 * mottle(rng, y.shape, 2))[..., None]
    dressed = ramp(-y - 1.5 * np.cos(angle), 15, 15.6)[..., None]
    return np.dstack([x, y, z]), skin + (cloth - skin) * dressed


def _ear(
    side: int, skull: np.ndarray, size: float, flare: float, looks: Looks
) -> tuple[np.ndarray, np.ndarray]:
    """A flat ellipsoid whose poles point out of and into the head, so that its folds are rings."""
    polar, angle = np.meshgrid(np.linspace(0.02, 3.12, 17, dtype=np.float32), np.pi * _AROUND, indexing="ij")
    ring = np.sin(polar)
    up, forwards = 2.9 * size * ring * np.cos(angle), 1.6 * size * ring * np.sin(angle) * side
    root = float(np.abs(skull[np.abs(_HEIGHTS + 2).argmin(), :, 0]).max())
    x = side * (root + 0.35 * np.cos(polar) - flare * (forwards - 0.8) + 0.08 * up)
    shade = (
        0.9 - 0.45 * blob(forwards - 0.4, up + 0.4, 0.7, 0.9) - 0.25 * np.exp(-(((ring - 0.72) / 0.1) ** 2))
    )
    return np.dstack([x, up - 1.6, forwards - 0.18 * up - 0.8]).astype(np.float32), looks.skin * shade[
        ..., None
    ]


def _normals(grid: np.ndarray) -> np.ndarray:
    normals = np.cross(np.gradient(grid, axis=0), np.gradient(grid, axis=1))
    return normals / (np.linalg.norm(normals, axis=-1, keepdims=True) + 1e-9)


def _mesh(parts: list[tuple[int, int, int]]) -> tuple[np.ndarray, np.ndarray]:
    """Texels and triangles for grids stacked in one map, from each one's (rows, row step, column step)."""
    texels, triangles = [], []
    top = first = 0
    for height, row_step, column_step in parts:
        grid = np.dstack(np.meshgrid(range(0, len(_AROUND), column_step), range(top, top + height, row_step)))
        number = first + np.arange(grid[..., 0].size).reshape(grid.shape[:2])
        a, b, c, d = number[:-1, :-1], number[1:, :-1], number[1:, 1:], number[:-1, 1:]
        texels.append(grid.reshape(-1, 2))
        triangles += [np.dstack(corners).reshape(-1, 3) for corners in ((a, b, c), (a, c, d))]
        top, first = top + height, first + number.size
    return np.concatenate(texels), np.concatenate(triangles)
