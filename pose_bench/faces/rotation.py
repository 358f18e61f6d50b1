"""Head rotations. Axes: x to image right, y up, z toward the camera. Angles are in degrees."""

from math import cos, radians, sin

import numpy as np


def rotation_matrix(yaw: float, pitch: float = 0.0, roll: float = 0.0) -> np.ndarray:
    """R = Rz(roll) Ry(yaw) Rx(pitch): equations 8 to 11 of Li & Huang.

    Positive yaw turns the nose to image right, positive pitch lowers it, and positive roll turns the
    picture anticlockwise.
    """
    x, y, z = radians(pitch), radians(yaw), radians(roll)
    about_x = np.array([[1, 0, 0], [0, cos(x), -sin(x)], [0, sin(x), cos(x)]])
    about_y = np.array([[cos(y), 0, sin(y)], [0, 1, 0], [-sin(y), 0, cos(y)]])
    about_z = np.array([[cos(z), -sin(z), 0], [sin(z), cos(z), 0], [0, 0, 1]])
    return about_z @ about_y @ about_x
