"""What a run found, as plain arrays."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Block:
    """The probes of one gallery in one fold. Every setting of a run is tried on the same blocks."""

    fold: int
    gallery: str
    probes: np.ndarray  # sample numbers
    people: np.ndarray  # numbers of the enrolled people, rising


@dataclass(frozen=True)
class Result:
    record: dict[str, Any]  # run.json
    keys: list[str]  # these four have an item for each sample
    subjects: list[str]
    poses: list[str]
    digests: list[str]
    blocks: list[Block]
    # These two are (settings, probes of all blocks in turn), and all -1 or 0 for a setting that was not run.
    predicted: np.ndarray  # a person's number, or -1 for no answer
    rank: np.ndarray  # of the true person's score, or 0 for none

    @property
    def settings(self) -> list[dict[str, Any]]:
        """The settings that were run. Each has its row number as `id`."""
        return [setting for setting in self.record["settings"] if not setting["not_run"]]

    @property
    def people(self) -> list[str]:
        """Subjects by their numbers."""
        return list(dict.fromkeys(self.subjects))

    @property
    def caveat(self) -> str:
        """Why the figures cannot stand beside a paper's, if the data is the reason."""
        data = self.record["data"]
        reasons = ["synthetic faces"] * data["synthetic"] + ["partial data"] * data["partial"]
        return ", ".join(reasons)

    def spans(self) -> Iterator[tuple[Block, slice]]:
        """Each block, and its columns in `predicted` and `rank`."""
        start = 0
        for block in self.blocks:
            yield block, slice(start, start := start + len(block.probes))

    @cached_property
    def sample_people(self) -> np.ndarray:
        """The person's number of each sample."""
        numbers = {subject: number for number, subject in enumerate(self.people)}
        return np.array([numbers[subject] for subject in self.subjects])

    @cached_property
    def probes(self) -> np.ndarray:
        """The sample of each column in `predicted` and `rank`."""
        return np.concatenate([block.probes for block in self.blocks])

    def correct(self) -> np.ndarray:
        return np.asarray(self.predicted == self.sample_people[self.probes])
