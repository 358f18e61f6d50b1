"""What every loader returns, and what it says about its database."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from pose_bench.datasets.walk import natural_order

NO_POSE = "all"

Poses = Collection[str] | None  # the wanted pose names; None for all


@dataclass(frozen=True)
class Sample:
    """One image file."""

    path: Path
    key: str  # unique in its database, and the same wherever the folder lies
    subject: str
    pose: str = NO_POSE
    attributes: Mapping[str, str] = field(default_factory=dict)  # protocols select on these


@dataclass(frozen=True)
class Database:
    """A loader and its facts.

    `load(root, poses, **options)` returns the samples in a fixed order. `poses` is a set of pose names,
    or None for all; the loader may use it to skip folders. The options are keyword-only, with annotations
    and defaults, and a protocol's `options` are validated against them.
    """

    title: str
    load: Callable[..., list[Sample]]
    obtain: str = ""  # how to get the data, in a sentence or two
    yaw: Mapping[str, float] = field(default_factory=dict)  # nominal degrees, positive to image right
    pose_name: Callable[[str], str] = str  # what a user typed to the database's own name: 05_1 to 051
    drop_top_rows: int = 0  # pixel rows that give the label away
    tight: bool = False  # the face fills the image, so the detector needs padding


def arrange(samples: Sequence[Sample], root: Path, poses: Poses) -> list[Sample]:
    """The samples of the wanted poses, by subject, pose and key. A key that repeats gives way to the path."""
    uses = Counter(sample.key for sample in samples)
    wanted = [
        sample if uses[sample.key] == 1 else replace(sample, key=_relative(sample.path, root))
        for sample in samples
        if poses is None or sample.pose in poses
    ]
    return sorted(wanted, key=lambda sample: (natural_order(sample.subject), sample.pose, sample.key))


def _relative(path: Path, root: Path) -> str:
    same_drive = path.absolute().drive == root.absolute().drive
    return Path(os.path.relpath(path, root) if same_drive else path).as_posix()
