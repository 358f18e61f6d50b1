"""Users' own features and methods, and every example of docs/extending.md."""

import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest

import pose_bench

PAGE = (Path(__file__).parents[1] / "docs" / "extending.md").read_text("utf-8")
OPTIONS = """
from pathlib import Path
from typing import Literal
from pose_bench import Method

SEEN = []

class Mine(Method):
    def __init__(self, rate=0.5, name="", on=False, sizes=(), order: Literal[1, 2] = 1, file: Path = None):
        SEEN.append((rate, name, on, sizes, order, file))
"""


def examples(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE)


@pytest.fixture
def example_files(lab):
    for text in (examples("python")[0], *examples("yaml")):
        Path(text.split()[1]).write_text(text)


def test_the_complete_example(example_files, posebench):
    outcome = posebench(*shlex.split(examples("sh")[0])[1:])
    assert outcome.exit_code == 0, outcome.output
    frame = pose_bench.load("results/mine")
    assert set(zip(frame["label"], frame["feature"], strict=True)) == {
        ("subtraction", "edges"),
        ("steady", "edges"),
    }
    assert set(frame["floor"].dropna()) == {0.1, 1}
    assert frame[frame["label"] == "steady"]["accuracy"].mean() > 20  # twice chance


def test_the_entry_points_of_the_example(example_files, lab, posebench, monkeypatch):
    groups = tomllib.loads(examples("toml")[0])["project"]["entry-points"]
    (folder := Path("mine-1.dist-info")).mkdir()
    (folder / "METADATA").write_text("Name: mine\nVersion: 1\n")
    lines = (f"[{group}]\n{name} = {path}\n" for group in groups for name, path in groups[group].items())
    (folder / "entry_points.txt").write_text("".join(lines))
    monkeypatch.syspath_prepend(Path.cwd())
    rows = lab.run("methods=steady", "feature={name: edges, cell: 4}")
    assert (rows[0]["method"], rows[0]["feature"]) == ("steady", "edges")
    assert "mine:Steady" in posebench("list", "methods").stdout


@pytest.mark.parametrize(
    ("number", "printed"),
    [(1, r"whitened-pca +10 .*synthetic"), (2, r"Manhattan +\d.*pca +\d"), (3, r"^[01]\.\d+$")],
)
def test_the_api_examples_run_as_in_a_notebook(lab, posebench, number, printed):
    assert len(examples("python")) == 4
    if '"crops"' in (code := examples("python")[number]):
        posebench(*shlex.split(examples("sh")[1])[1:])
    outcome = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=300)
    assert outcome.returncode == 0, outcome.stderr
    assert re.search(printed, outcome.stdout, re.DOTALL)


def test_every_name_of_the_api_exists_and_is_documented():
    for name in pose_bench.__all__:
        assert getattr(pose_bench, name).__name__ == name
        assert re.search(rf"[`.(]{name}\b", PAGE)


def test_run_returns_the_rows_of_the_file_and_writes_nothing_unasked(lab):
    frame = pose_bench.run("tiny.yaml", "faces", overrides={"dims": np.arange(3, 5), "alpha": 1e-5})
    assert not Path("results").exists()
    rows = lab.run("dims=[3, 4]", "alpha=1e-5")
    assert list(frame) == list(rows[0])
    assert frame["correct"].tolist() == [int(row["correct"]) for row in rows]
    with pytest.raises(pose_bench.PoseBenchError, match="did you mean 'dims'"):
        pose_bench.run("tiny.yaml", overrides={"dim": 3})


def test_options_arrive_with_their_types_from_a_module_beside_the_config(lab, posebench, tmp_path):
    Path("study").mkdir()
    Path("study/typed.py").write_text(OPTIONS)
    Path("study/a.yaml").write_text(
        "protocol: own_people\nalign: {mode: none}\nfeature: pixels\nmethods:\n"
        "  typed:Mine: {rate: 1e-4, name: 051, on: true, sizes: [[1, 2]], order: 2, file: w.npz}"
    )
    assert posebench("run", "study/a.yaml", "--data", "faces").exit_code == 0
    assert sys.modules["typed"].SEEN[0] == (1e-4, "051", True, [1, 2], 2, tmp_path / "study/w.npz")


@pytest.mark.parametrize(
    ("body", "code", "cause"),
    [
        ("def fit(self, vectors, people): 1 / 0", 1, "faulty.py, line 3: ZeroDivisionError"),
        ("def fit(self, vectors): pass", 1, "takes 2 positional arguments"),
        ("def transform(self, vectors): pass", 1, "faulty:Mine failed"),
        ("def score(self, probes, templates): return probes", 1, "not (probes, templates)"),
        ("def __init__(self): raise ValueError('no')", 1, "ValueError: no"),
        ("def __init__(self, rate): pass", 2, "'rate' is required"),
        ("def __init__(self, fold=1): pass", 2, "rename that option"),
        ("def fit(self", 2, "SyntaxError"),
    ],
)
def test_a_fault_in_a_method_is_one_line(lab, body, code, cause):
    Path("faulty.py").write_text(f"from pose_bench import Method\nclass Mine(Method):\n    {body}\n")
    outcome = lab.attempt("methods=faulty:Mine")
    (line,) = outcome.stderr.splitlines()
    assert outcome.exit_code == code
    assert cause in line


def test_a_feature_of_the_wrong_shape(lab):
    Path("faulty.py").write_text("def mean(crops):\n    return crops.mean()\n")
    assert "not (crops, [blocks,] values)" in lab.attempt("feature=faulty:mean").stderr


def test_a_module_that_another_would_hide_is_refused(lab):
    Path("statistics.py").write_text("def mean(crops):\n    return crops.mean(axis=1)\n")
    outcome = lab.attempt("feature=statistics:mean")
    assert outcome.exit_code == 2
    assert "rename it" in outcome.stderr
