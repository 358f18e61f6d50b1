"""LFW-a: `lfw2/Some_Name/Some_Name_0001.jpg`."""

import re
from pathlib import Path

from pose_bench.datasets.samples import Database, Poses, Sample, arrange
from pose_bench.datasets.walk import find_named

_STEM = re.compile(r"(?P<subject>.+)_\d{4}")


def load(root: Path, poses: Poses = None) -> list[Sample]:
    # Other editions of LFW, with the same file names, are often unpacked beside it.
    found = find_named(root / "lfw2" if (root / "lfw2").is_dir() else root, _STEM)
    return arrange([Sample(path, name[0], name["subject"]) for path, name in found], root, poses)


DATABASE = Database(
    title="LFW-a",
    load=load,
    obtain="Download lfwa.tar.gz from Tal Hassner's page (https://talhassner.github.io/home/projects/lfwa/) "
    "and unpack it; it holds the folder lfw2.",
)
