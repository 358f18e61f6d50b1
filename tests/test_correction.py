import cv2
import numpy as np
import pytest

from pose_bench.faces.camera import Pose
from pose_bench.faces.correction import FRAME, frontal_face
from pose_bench.faces.raster import interpolate, rasterise
from pose_bench.faces.reference import DEPTH_SQUARE, reference_face
from pose_bench.faces.rotation import rotation_matrix

BACKGROUND, SIZE = 255, 64


def symmetric(x, y):
    return 100 + 30 * np.cos(0.8 * x) + 40 * np.sin(y)


def lopsided(x, y):
    return 100 + 8 * x + 0 * y


def photograph(yaw, pitch=0, roll=0, paint=symmetric):
    """The reference face, painted with a pattern, and its landmarks."""
    side, face = 80, reference_face()
    x, y = (axis.ravel() for axis in np.broadcast_arrays(*DEPTH_SQUARE.grid(side)))
    vertices = face.surface(np.column_stack([x, y]))
    corners = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    triangles = np.concatenate([corners + np.array(steps) for steps in ((0, 1, side), (1, side + 1, side))])
    pose = Pose(rotation_matrix(yaw, pitch, roll), np.array([130.0, 130.0]), 8.0)
    index, weights = rasterise(pose.project(vertices), vertices @ pose.rotation[2], triangles, (260, 260))
    image = np.where(index >= 0, interpolate(paint(x, y), triangles, index, weights), BACKGROUND)
    return image.astype(np.uint8), np.column_stack([pose.project(face.landmarks), np.ones(45)])


def difference(face, paint=symmetric):
    return np.abs(face - paint(*FRAME.grid(SIZE)))[:, 10:-10].mean()


@pytest.mark.parametrize(
    ("angles", "most"),
    [
        ((0, 0, 0), 2),
        ((0, 20, 25), 2),
        ((20,), 3),
        ((-45, -15), 3),
        ((60, 15, 5), 5),
        ((90,), 13),
        ((-90,), 13),
    ],
)
def test_every_view_gives_the_frontal_pattern_and_no_background(angles, most):
    face = frontal_face(*photograph(*angles), SIZE)
    assert difference(face) < most
    assert face.max() < 180


def test_a_frontal_face_keeps_its_two_halves():
    assert difference(frontal_face(*photograph(3, paint=lopsided), SIZE), lopsided) < 2


@pytest.mark.parametrize("yaw", [-70, 70])
def test_the_hidden_half_comes_from_the_near_one(yaw):
    face = frontal_face(*photograph(yaw, paint=lopsided), SIZE)
    assert difference(face, lambda x, y: lopsided(-np.sign(yaw) * np.abs(x), y)) < 5


def test_without_fill_the_hidden_half_is_wrong():
    picture = photograph(80)
    assert difference(frontal_face(*picture, SIZE, fill=False)) > 1.5 * difference(
        frontal_face(*picture, SIZE)
    )


def test_the_warp_follows_landmarks_that_differ_from_the_reference():
    image, landmarks = photograph(0)
    wider = cv2.resize(image, None, fx=1.15, fy=1)
    assert difference(frontal_face(wider, landmarks * (1.15, 1, 1), SIZE)) < 2.5


def test_colour_planes_are_corrected_like_grey():
    image, landmarks = photograph(50)
    colour = frontal_face(np.dstack([image, image // 2, image]), landmarks, SIZE)
    np.testing.assert_allclose(colour[..., 0], frontal_face(image, landmarks, SIZE), atol=1)


@pytest.mark.parametrize(("scale", "shift"), [(1, -150), (1, 5000), (0, 20), (0.01, 0), (300, -30000)])
def test_landmarks_off_the_image_or_collapsed_still_give_a_picture(scale, shift):
    face = frontal_face(np.full((40, 30), 77, np.uint8), photograph(40)[1] * scale + shift, SIZE)
    np.testing.assert_array_equal(face, np.full((SIZE, SIZE), 77))
