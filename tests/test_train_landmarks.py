import re
import shutil

import numpy as np
import pytest
from PIL import Image

from pose_bench.faces.annotated import find_annotated
from pose_bench.faces.model import load_model
from pose_bench.faces.shapes import to_points
from pose_bench.synthetic.head import make_head
from pose_bench.synthetic.render import Camera, photograph


def write_pts(path, points):
    lines = "\n".join(f"{x + 1} {y + 1}" for x, y in points)
    path.write_text(f"version: 1\nn_points: {len(points)}\n{{\n{lines}\n}}\n")


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    top, random = tmp_path_factory.mktemp("faces"), np.random.default_rng(0)
    for name, count in (("train", 14), ("test", 4)):
        (top / name).mkdir()
        for number in range(count):
            image, points = photograph(
                make_head(random), Camera(150, 150, 5), random.normal(0, 10), 0, 1, random
            )
            Image.fromarray(image).save(top / name / f"{number}.png")
            write_pts(top / name / f"{number}.pts", points)
    return top


@pytest.fixture
def top(originals, tmp_path):
    return shutil.copytree(originals, tmp_path / "faces")


def mean_error(result, length):
    return float(re.search(rf"Test error: mean ([\d.]+)%.*{length}", result.stdout)[1])


def test_training_scores_on_new_images_and_reports_what_it_left_out(posebench, top, detector_model):
    Image.new("L", (150, 150)).save(top / "test/3.png")
    for suffix in (".png", ".pts"):
        shutil.copy(top / f"test/0{suffix}", top / f"train/copy{suffix}")
    result = posebench(
        "train-landmarks", top / "train", "--out", top / "new/model.npz", "--test", top / "test"
    )
    assert result.exit_code == 0
    assert "trained on 14 of 15 images" in result.stdout and "3 faces found, 1 missed" in result.stdout
    assert "3.png" in result.stderr and "1 training images that are also in" in result.stderr
    assert mean_error(result, "diagonal") < 3
    assert load_model(top / "new/model.npz").point_count == 8


def test_a_model_is_replaced_and_is_the_same_with_any_jobs(posebench, top, detector_model):
    weights = []
    for jobs in (1, 2):
        result = posebench(
            "train-landmarks", top / "train", "--out", top / "m.npz", "--views", 2, "--jobs", jobs
        )
        assert result.exit_code == 0
        weights.append(load_model(top / "m.npz").stages[-1].weights)
    np.testing.assert_array_equal(*weights)


def test_pts_tem_and_csv_give_the_same_points(top):
    folder = top / "test"
    expected = find_annotated(folder)
    table = ["\ufeffpath;" + ";".join(f"{axis}{number}" for number in range(8) for axis in "xy")]
    for (path, shape), name in zip(
        expected, ("test/0.png", "test\\1.png", "test/2.png", "test/3.png"), strict=True
    ):
        path.with_suffix(".pts").unlink()
        path.with_suffix(".tem").write_text("8\n" + "".join(f"{z.real} {z.imag}\n" for z in shape) + "0\n")
        table.append(";".join([name, *map(str, to_points(shape).ravel())]))
    (top / "landmarks.csv").write_text("\r\n".join(table), encoding="utf-8")
    for data in (folder, top, top / "landmarks.csv"):
        for found, wanted in zip(find_annotated(data), expected, strict=True):
            assert found.path == wanted.path
            np.testing.assert_allclose(found.shape, wanted.shape)


@pytest.mark.parametrize("name", ["0.png", "0.pts", "other.npz"])
def test_no_other_file_is_replaced(posebench, top, name):
    np.savez(top / "train/other.npz", values=np.arange(3))
    before = (top / "train" / name).read_bytes()
    result = posebench("train-landmarks", top / "train", "--out", top / "train" / name)
    assert result.exit_code == 2 and "not a landmark model" in result.stderr
    assert (top / "train" / name).read_bytes() == before


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda top: [path.unlink() for path in top.glob("train/*.pts")], "no annotated images"),
        (lambda top: (top / "train/2.png").unlink(), "no image lies beside 2.pts"),
        (lambda top: write_pts(top / "train/2.pts", np.eye(5, 2) * 9), "2.png do not have 8 points"),
        (lambda top: write_pts(top / "train/2.pts", np.full((8, 2), np.nan)), "2.png have blank points"),
        (lambda top: write_pts(top / "train/2.pts", np.zeros((8, 2))), "2.png have all their points in one"),
        (lambda top: (top / "train/2.pts").write_text("words"), "2.pts does not start with"),
        (lambda top: [write_pts(path, np.eye(5, 2) * 9) for path in top.glob("test/*.pts")], "has 5 points"),
        (lambda top: (top / "train/landmarks.csv").write_text("x.png,1,2,3,4,9,9"), "is named x.png"),
        (lambda top: (top / "train/landmarks.csv").write_text("1,1,2,30,40"), "the limits are 3 and 300"),
    ],
)
def test_bad_annotations_are_named(posebench, top, spoil, message):
    spoil(top)
    result = posebench("train-landmarks", top / "train", "--out", top / "model.npz", "--test", top / "test")
    assert result.exit_code == 1 and message in result.stderr
    assert not (top / "model.npz").exists()


def test_every_unreadable_image_is_named(posebench, top, detector_model):
    for name in ("2.png", "5.png"):
        (top / "train" / name).write_bytes(b"")
    result = posebench("train-landmarks", top / "train", "--out", top / "model.npz")
    assert result.exit_code == 1 and "2.png" in result.stderr and "5.png" in result.stderr


def test_too_few_faces(posebench, top, detector_model):
    result = posebench("train-landmarks", top / "test", "--out", top / "model.npz")
    assert result.exit_code == 1 and "needs 10 faces, and has 4" in result.stderr
