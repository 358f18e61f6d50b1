"""From scores to answers. A tie for the best score, or a missing score, is never a hit."""

import numpy as np

from pose_bench.methods.base import Ties

NO_ANSWER = -1
_ROUNDING = 1e-6  # equal vectors can score this differently, by their place in a matrix product


def person_scores(scores: np.ndarray, owners: np.ndarray, people: np.ndarray) -> np.ndarray:
    """Each person's best template: (probes, templates) to (probes, people), -inf where there is none."""
    best = np.full((len(scores), len(people)), -np.inf, np.float32)
    order = np.argsort(owners, kind="stable")
    enrolled, starts = np.unique(owners[order], return_index=True)
    if len(enrolled) < len(owners):
        best[:, np.searchsorted(people, enrolled)] = np.maximum.reduceat(scores[:, order], starts, axis=1)
    else:
        best[:, np.searchsorted(people, owners)] = scores
    top = best.max(axis=1, keepdims=True)
    return np.where(best >= top - _ROUNDING * np.abs(top), top, best)


def predict(
    scores: np.ndarray, owners: np.ndarray, best: np.ndarray, people: np.ndarray, neighbours: int, ties: Ties
) -> np.ndarray:
    """The person whom most of the nearest templates belong to. `best` is from `person_scores`."""
    winners, undecided = _leaders(best)
    if (nearest_count := min(neighbours, len(owners))) > 1:
        nearest = np.argpartition(-scores, nearest_count - 1, axis=1)[:, :nearest_count]
        rows, votes = np.arange(len(scores))[:, None], np.zeros(best.shape, int)
        np.add.at(votes, (rows, np.searchsorted(people, owners[nearest])), np.isfinite(scores[rows, nearest]))
        if ties == "lowest-label":
            winners = votes.argmax(axis=1)
        else:
            winners, level = _leaders(np.where(votes == votes.max(axis=1, keepdims=True), best, -np.inf))
            undecided |= level
    return np.where(undecided, NO_ANSWER, people[winners])


def true_ranks(best: np.ndarray, people: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The true person's place, counting ties against it; 0 where that person has no score."""
    columns = np.searchsorted(people, truth).clip(max=len(people) - 1)
    genuine = best[np.arange(len(best)), columns]
    scored = (people[columns] == truth) & np.isfinite(genuine)
    return np.where(scored, (best >= genuine[:, None]).sum(axis=1), 0)


def _leaders(best: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    top = best.max(axis=1, keepdims=True)
    return best.argmax(axis=1), ((best == top).sum(axis=1) > 1) | np.isinf(top[:, 0])
