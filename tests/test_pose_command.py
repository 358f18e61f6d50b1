import csv
import io
import shutil

import numpy as np
import pytest
from PIL import Image

from pose_bench.synthetic.head import make_head
from pose_bench.synthetic.render import Camera, photograph

pytestmark = pytest.mark.usefixtures("detector_model")


@pytest.fixture
def folder(tmp_path):
    random = np.random.default_rng(0)
    head = make_head(random)
    for name, yaw in (("a/face.png", -45), ("b é/face.png", 45)):
        (tmp_path / "in" / name).parent.mkdir(parents=True)
        Image.fromarray(photograph(head, Camera(200, 200, 5), yaw, 0, 0, random)[0]).save(
            tmp_path / "in" / name
        )
    Image.new("L", (80, 80)).save(tmp_path / "in" / "blank.jpg")
    return tmp_path / "in"


def rows(result):
    return list(csv.DictReader(io.StringIO(result.stdout)))


def test_each_image_has_a_row_which_is_empty_without_a_face(posebench, folder):
    result = posebench("pose", folder)
    left, right, blank = rows(result)
    assert result.exit_code == 0
    assert (float(left["yaw"]), float(right["yaw"])) == pytest.approx((-45, 45), abs=10)
    assert blank == {"path": str(folder / "blank.jpg"), "yaw": "", "pitch": "", "roll": ""}
    assert "No face was found in 1 of 3" in result.stderr


def test_overlays_keep_apart_and_are_never_taken_for_input(posebench, folder):
    first, again = (posebench("pose", folder, "--overlay", folder / "drawn") for _ in range(2))
    assert (again.exit_code, again.stdout) == (0, first.stdout)
    drawn = sorted(path.relative_to(folder / "drawn").as_posix() for path in folder.rglob("*.pose.png"))
    assert drawn == ["a/face.png.pose.png", "b é/face.png.pose.png"]


def test_an_overlay_never_replaces_another_file(posebench, folder, tmp_path):
    own = shutil.copy(folder / "a/face.png", tmp_path / "face.png.pose.png")
    result = posebench("pose", folder / "a", "--overlay", tmp_path)
    assert result.exit_code == 2
    assert own.read_bytes() == (folder / "a/face.png").read_bytes()


def test_unreadable_images_are_all_named_and_the_rest_are_measured(posebench, folder):
    (folder / "empty.jpg").touch()
    (folder / "text.png").write_text("no picture")
    result = posebench("pose", folder)
    assert result.exit_code == 1
    assert "empty.jpg" in result.stderr and "text.png" in result.stderr
    assert [bool(row["yaw"]) for row in rows(result)] == [True, True, False, False, False]


def test_a_name_like_a_formula_stays_text(posebench, folder, monkeypatch):
    monkeypatch.chdir(folder)
    (folder / "blank.jpg").rename("=1+1,x.jpg")
    assert rows(posebench("pose", "=1+1,x.jpg"))[0]["path"] == "'=1+1,x.jpg"


def test_wrong_arguments(posebench, folder, tmp_path):
    (tmp_path / "nothing").mkdir()
    assert posebench("pose").exit_code == 2
    assert posebench("pose", tmp_path / "absent").exit_code == 2
    assert "holds no images" in posebench("pose", tmp_path / "nothing").stderr
    assert "cannot read" in posebench("pose", folder, "--model", folder / "blank.jpg").stderr


def test_londons_five_views(posebench, real_data):
    paths = sorted(real_data("london").glob("*/004_*.jpg"), key=lambda path: path.name)
    yaws = [float(row["yaw"]) for row in rows(posebench("pose", *paths))]
    assert yaws == pytest.approx([-90, -45, 0, 45, 90] * 2, abs=15)


def test_yaw_follows_the_pan_of_pointing04(posebench, real_data):
    paths = sorted((real_data("pointing04") / "Person03").glob("person031??+0*.jpg"))
    pans = [int(path.stem[len("person03100+0") :]) for path in paths]
    yaws = [float(row["yaw"]) for row in rows(posebench("pose", *paths))]
    assert np.corrcoef(pans, yaws)[0, 1] < -0.98
