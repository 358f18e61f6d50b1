"""What every loader returns, and what it says about its database."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

NO_POSE = "all"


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
