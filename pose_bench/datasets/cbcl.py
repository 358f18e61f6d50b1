"""The MIT-CBCL face recognition database. A file's first four digits are its subject."""

import re
from pathlib import Path
from typing import Literal, get_args

from pose_bench.datasets.samples import Database, Poses, Sample, arrange
from pose_bench.datasets.walk import find_named

_STEM = re.compile(r"(?P<subject>\d{4})_.*")

Part = Literal["test", "training-synthetic", "training-originals"]


def load(root: Path, poses: Poses = None, *, part: Part = "test") -> list[Sample]:
    others = set(get_args(Part)) - {part}
    found = find_named(root, _STEM, skip=lambda folder: folder.name in others)
    samples = [
        Sample(path, name[0], name["subject"]) for path, name in found if path.parent.name not in others
    ]
    return arrange(samples, root, poses)


DATABASE = Database(
    title="MIT-CBCL",
    load=load,
    obtain="Download the MIT-CBCL face recognition database (not the 19 x 19 detection set) from "
    "http://cbcl.mit.edu/software-datasets/heisele/facerecognition-database.html and unpack it.",
    drop_top_rows=1,
    tight=True,
)
