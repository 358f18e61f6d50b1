"""Telling synthetic faces from real ones, wherever the files have been copied."""

import bz2
from collections.abc import Sequence
from pathlib import Path

from pose_bench.datasets.samples import Sample

MARK = "posebench-synthetic"  # in the header of every synthetic image
_HEADER_BYTES = 1024
_FILES_TRIED = 32


def is_synthetic(samples: Sequence[Sample]) -> bool:
    """Whether any of a few files, spread evenly from the first to the last, carries the mark."""
    if not samples:
        return False
    steps = range(_FILES_TRIED)
    paths = list(dict.fromkeys(samples[step * (len(samples) - 1) // steps[-1]].path for step in steps))
    packed = [path for path in paths if _is_packed(path)]
    # A header in a .bz2 file costs as much as the whole image, so only the first and last are tried.
    return any(_is_marked(path) for path in paths if path not in packed[1:-1])


def _is_packed(path: Path) -> bool:
    return path.suffix.lower() == ".bz2"


def _is_marked(path: Path) -> bool:
    try:
        with bz2.open(path) if _is_packed(path) else path.open("rb") as file:
            return MARK.encode() in file.read(_HEADER_BYTES)
    except (OSError, EOFError):
        return False  # reported with the other unreadable files when the images are decoded
