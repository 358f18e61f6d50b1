"""The scripts that make the shipped model and measure it."""

import runpy
import shutil
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from pose_bench.datasets import london
from pose_bench.faces import scheme
from pose_bench.faces.model import find_landmarks, load_pose_model
from pose_bench.faces.reference import reference_face

REPOSITORY = Path(__file__).parents[1]

pytestmark = pytest.mark.usefixtures("detector_model")


def test_a_fitted_head_gives_the_views_and_true_landmarks_for_new_ones(real_data, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(REPOSITORY)
    script = import_module("training.shipped_model")
    for path in real_data("london").glob("*/004_*"):
        shutil.copy(path, tmp_path)
    head = script.load_head(real_data("ict-facekit") / "head.npz")
    fits = script.fit_all_views(head, load_pose_model(), script.load_people(tmp_path, first_half=False)[0])
    for fit in fits:
        assert fit.pose.angles[0] == pytest.approx(london.YAW[fit.photograph.view], abs=15)
    assert np.abs(script.mean_face(head, fits).landmarks - reference_face().landmarks).mean() < 0.5

    errors = []
    for image, truth in script.final_pictures(head, fits, 20, np.random.default_rng(0)):
        if (found := find_landmarks(load_pose_model(), image)) is not None:
            errors.append(np.linalg.norm(found[:, :2] - truth, axis=1)[~scheme.VAGUE].mean())
    assert len(errors) > 15 and np.median(errors) < 2


def test_the_pointing04_benchmark_takes_tilts_within_30(real_data):
    main = runpy.run_path(str(REPOSITORY / "benchmarks" / "pose_accuracy.py"))["main"]
    result = CliRunner().invoke(main, [str(real_data("pointing04") / "Person03")], catch_exceptions=False)
    assert "130 images, 0 faces missed" in result.stdout and "Wrong direction: 0 of" in result.stdout
