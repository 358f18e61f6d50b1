"""Statistics of vectors grouped by person."""

import numpy as np

from pose_bench.errors import ConfigError


def person_means(vectors: np.ndarray, people: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each person's mean, in order of their numbers; each vector's row among them; and their counts."""
    _, rows, counts = np.unique(people, return_inverse=True, return_counts=True)
    sums = np.add.reduceat(vectors[np.argsort(rows, kind="stable")], np.cumsum(counts) - counts)
    return sums / counts[:, None].astype(vectors.dtype), rows, counts


def require_repeats(counts: np.ndarray) -> None:
    if counts.max() < 2:
        raise ConfigError(
            "it learns from several images of one person, but each training person has only one"
        )
