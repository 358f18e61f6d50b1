"""Our own method: whiten away what varies within a person, over mirrored and shifted views."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar

import numpy as np
from annotated_types import Ge, Gt, Le

from pose_bench.features.views import View
from pose_bench.methods.base import Dims, Inputs, Method, unit_length
from pose_bench.methods.scatter import person_means, within_whitener


@dataclass(kw_only=True)
class WithinWhitening(Method):
    """Within-person whitening of square-rooted features, matched to each person's mean (ours)."""

    config_defaults: ClassVar[dict[str, Any]] = {
        "feature": {"name": "sift", "block": 4, "keypoint_size": 2, "blur": 0.8, "root": True},
    }

    dims: Dims = 1000
    shrinkage: Annotated[float, Gt(0), Le(1)] = 0.3
    shift: Annotated[float, Ge(0), Le(0.25)] = 0.0
    mirror: bool = True

    @property
    def inputs(self) -> Inputs:
        shifts = (0.0, -self.shift, self.shift) if self.shift else (0.0,)
        mirrors = (False, True) if self.mirror else (False,)
        views = tuple(View(mirror, right) for right in shifts for mirror in mirrors)
        return Inputs(self.dims, fewer_dims_will_do=True, views=views)

    def fit(self, vectors: np.ndarray, people: np.ndarray) -> None:
        self.whitener = within_whitener(
            np.concatenate(vectors), people.repeat(vectors.shape[1]), self.shrinkage
        )

    def transform(self, vectors: np.ndarray) -> np.ndarray:
        return unit_length(vectors.mean(axis=1) @ self.whitener)

    def enrol(self, gallery: np.ndarray, people: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return person_means(gallery, people)[0], np.unique(people)
