"""Skin, eyes, brows, lips and hair, painted on a skull as functions of position in centimetres."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

EYE_X, NOSE_Y, MOUTH_X, MOUTH_Y = 3.15, -3.7, 2.45, -6.9


def ramp(value: np.ndarray, start: float, end: float) -> np.ndarray:
    """A smooth step from 0 at `start` to 1 at `end`."""
    part = np.clip((value - start) / (end - start), 0, 1)
    return part * part * (3 - 2 * part)


def blob(x: np.ndarray, y: np.ndarray, width: float, height: float) -> np.ndarray:
    # The floor keeps the tails clear of subnormal numbers, which are slow.
    return np.exp(np.maximum(-((x / width) ** 2) - (y / height) ** 2, -20))


def mottle(rng: np.random.Generator, shape: tuple[int, ...], grain: float, stretch: float = 1) -> np.ndarray:
    """Smooth noise of about unit strength, in patches `grain` wide and `stretch` times as tall."""
    coarse = rng.standard_normal((int(shape[0] / grain / stretch) + 2, int(shape[1] / grain) + 2), np.float32)
    return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)


def _between(one: tuple[float, ...], other: tuple[float, ...], part: float) -> np.ndarray:
    return (np.array(one) * (1 - part) + np.array(other) * part).astype(np.float32)


@dataclass(frozen=True)
class Looks:
    """A person's RGB colours, and how far their hair stands from the skull."""

    skin: np.ndarray
    hair: np.ndarray
    iris: np.ndarray
    cloth: np.ndarray
    hair_depth: float

    @classmethod
    def draw(cls, rng: np.random.Generator) -> Self:
        tan = rng.beta(1.2, 2)
        return cls(
            skin=_between((0.93, 0.76, 0.66), (0.45, 0.3, 0.22), tan),
            hair=_between((0.07, 0.06, 0.05), (0.55, 0.42, 0.26), rng.random() ** 2 * (1 - tan)),
            iris=_between((0.16, 0.1, 0.06), (0.3, 0.4, 0.46), rng.random() ** 2 * (1 - tan)),
            cloth=rng.uniform(0.1, 0.7, 3).astype(np.float32),
            hair_depth=rng.uniform(0.4, 1.6),
        )


Layer = tuple[np.ndarray, np.ndarray | tuple[float, ...]]  # opacity and colour


def paint_skull(
    skull: np.ndarray, looks: Looks, smile: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The (row, column, RGB) colours of a grid of points, and how much hair covers each."""
    across, y, z = skull[..., 0], skull[:, :1, 1], skull[..., 2]
    x, front = np.abs(across), ramp(z, 2, 4)
    patches = mottle(rng, x.shape, 11)
    complexion = 1 + 0.025 * (patches + patches[:, ::-1]) + 0.012 * mottle(rng, x.shape, 3)
    layers = _beard(x, y, looks, rng) + _eyes(x, y, looks, rng) + _nose_and_mouth(x, y, looks, smile, rng)
    for at_x, at_y in rng.uniform((-6, -9), (6, 5), (rng.integers(4), 2)).tolist():
        layers.append((0.6 * blob(across - at_x, y - at_y, 0.2, 0.2), looks.skin * 0.4))

    planes = looks.skin[:, None, None] * complexion
    for opacity, colour in layers:
        planes += (np.asarray(colour, np.float32)[:, None, None] - planes) * (opacity * front)
    hair = _hair(across, y, z, rng)
    strands = 1 + 0.22 * mottle(rng, x.shape, 1.5, stretch=9)
    planes += (looks.hair[:, None, None] * strands - planes) * hair
    return np.dstack(list(planes)), hair


def _eyes(x: np.ndarray, y: np.ndarray, looks: Looks, rng: np.random.Generator) -> list[Layer]:
    width, opening, slant = rng.normal((1.42, 0.48, 0.05), (0.09, 0.07, 0.06)).tolist()
    brow_y, arch, tilt, length = rng.normal((1.75, 0.09, 0.06, 2.2), (0.2, 0.035, 0.08, 0.2)).tolist()
    thickness, density, shadow, bags = rng.uniform((0.22, 0.6, 0.2, 0), (0.5, 1, 0.6, 0.35)).tolist()
    out = x - EYE_X
    up = y - slant * out
    lid = opening * (1 - (out / width) ** 2)
    aperture = ramp(lid - np.maximum(up, -1.2 * up), -0.06, 0.06)
    within = ramp(np.abs(out), width + 0.35, width - 0.1)
    radius = np.hypot(out, y - 0.04)
    from_brow = np.abs(y - brow_y + arch * (out - 0.3) ** 2 - tilt * out) / (1 - 0.3 * np.tanh(out))
    brow = ramp(from_brow, thickness + 0.18, thickness - 0.15) * ramp(np.abs(out), length + 0.4, length - 0.4)
    return [
        (shadow * blob(out + 0.2, y - 0.2, 1.9, 1.1), looks.skin * 0.55),
        (
            within * (0.5 * blob(up - lid - 0.42, up, 0.11, 9) + bags * blob(up + lid + 0.6, up, 0.2, 9)),
            looks.skin * 0.45,
        ),
        (aperture, (0.8, 0.77, 0.74)),
        (aperture * ramp(radius, 0.64, 0.52), looks.iris),
        (aperture * ramp(radius, 0.3, 0.18), (0.02, 0.02, 0.02)),
        (0.9 * within * blob(up - lid, up, 0.13, 9), (0.06, 0.04, 0.04)),
        (density * brow, looks.hair * 0.75),
    ]


def _nose_and_mouth(
    x: np.ndarray, y: np.ndarray, looks: Looks, smile: float, rng: np.random.Generator
) -> list[Layer]:
    upper, lower, droop, nostril = rng.normal((0.68, 0.9, 0, 0.85), (0.13, 0.15, 0.1, 0.09)).tolist()
    redness, folds = rng.uniform((0.45, 0.05), (0.95, 0.4)).tolist()
    taper = 1 - (x / MOUTH_X) ** 2
    up = y - MOUTH_Y - droop * taper.clip(0)
    bow = upper * taper - 0.16 * blob(x, up, 0.35, 9)
    gap = 0.32 * smile * taper
    lips = ramp(np.minimum(bow + gap - up, lower * taper + gap + up), -0.1, 0.1)
    from_fold = x - 1.9 - 1.3 * np.tanh((NOSE_Y - y) / 2)
    return [
        (0.4 * blob(x, y - NOSE_Y + 0.95, 1.6, 0.35), looks.skin * 0.45),
        (0.9 * blob(x - nostril, y - NOSE_Y + 0.68, 0.42, 0.22), (0.1, 0.05, 0.05)),
        ((folds + 0.25 * smile) * blob(from_fold, y - NOSE_Y + 1.2, 0.25, 1.8), looks.skin * 0.5),
        (0.3 * blob(x, up + lower + 0.45, 1.4, 0.35), looks.skin * 0.5),
        (redness * lips, looks.skin * np.array([0.8, 0.55, 0.6])),
        (
            0.85 * blob(np.abs(up) - gap, up, 0.11, 9) * ramp(x, MOUTH_X + 0.25, MOUTH_X - 0.1),
            (0.16, 0.06, 0.06),
        ),
        (ramp(gap - np.abs(up), 0.02, 0.14), (0.85, 0.83, 0.78)),
    ]


def _beard(x: np.ndarray, y: np.ndarray, looks: Looks, rng: np.random.Generator) -> list[Layer]:
    density = max(0.0, rng.uniform(-1.4, 0.65))
    edge = NOSE_Y - 1.3 + 2.5 * ramp(x, 4, 7)
    return [(density * ramp(edge - y, -0.3, 0.8) * (1 + 0.2 * mottle(rng, x.shape, 1.5)), looks.hair)]


def _hair(across: np.ndarray, y: np.ndarray, z: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    forehead, sweep, sideburn, nape = rng.normal((6.2, 0, -1, -6), (0.9, 0.13, 0.9, 1)).tolist()
    heights = [nape, nape + 1, 0.8, sideburn, sideburn, 3, forehead - 0.6, forehead]
    hairline = np.interp(z, [-5, -3, -1.2, 0.8, 2, 4.2, 6, 8], heights).astype(np.float32)
    ragged = 0.22 * mottle(rng, z.shape, 4, stretch=6)
    return ramp(y - hairline - sweep * across * ramp(z, 3, 6) + ragged, -0.35, 0.35)
