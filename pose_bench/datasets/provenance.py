"""Telling synthetic faces from real ones, wherever the files have been copied."""

from collections.abc import Sequence
from pathlib import Path

from pose_bench.datasets.samples import Sample

MARK = b"posebench-synthetic"  # in the header of every synthetic image
_HEADER_BYTES = 1024
_FILES_TRIED = 32


def is_synthetic(samples: Sequence[Sample]) -> bool:
    """Whether any of a few files, spread evenly from the first to the last, carries the mark."""
    last = len(samples) - 1
    tried = {step * last // (_FILES_TRIED - 1) for step in range(_FILES_TRIED)} if samples else set()
    return any(_is_marked(samples[index].path) for index in tried)


def _is_marked(path: Path) -> bool:
    # In a .bz2 file the mark is also appended as plain bytes, so nothing need be unpacked.
    try:
        with path.open("rb") as file:
            return MARK in file.read(_HEADER_BYTES)
    except OSError:
        return False  # reported with the other unreadable files when the images are decoded
