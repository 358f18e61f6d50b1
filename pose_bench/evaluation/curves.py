"""Beyond rank 1: the CMC, the ROC and its usual points, as shares. The conventions are bob.measure's."""

from dataclasses import dataclass

import numpy as np


def cmc(ranks: np.ndarray, people: int) -> np.ndarray:
    """The share of probes whose person is among the best 1, 2, ... `people`. Rank 0 is never found."""
    return np.bincount(ranks, minlength=people + 1)[1:].cumsum() / len(ranks)


@dataclass(frozen=True)
class Verification:
    """Rising scores of probes against their own person and against others. -inf is never accepted."""

    genuine: np.ndarray
    impostor: np.ndarray

    @classmethod
    def of(cls, scores: np.ndarray, same_person: np.ndarray) -> "Verification":
        return cls(np.sort(scores[same_person]), np.sort(scores[~same_person]))

    @property
    def is_defined(self) -> bool:
        return bool(len(self.genuine) and len(self.impostor))

    def equal_error_rate(self) -> float:
        """The mean of the two error rates where they are nearest; of two such thresholds, the higher."""
        thresholds = np.concatenate([self.genuine, self.impostor, [np.inf]])
        thresholds = np.unique(thresholds[thresholds > -np.inf])[::-1]
        false_accepts = _accepted(self.impostor, thresholds)
        false_rejects = 1 - _accepted(self.genuine, thresholds)
        nearest = np.abs(false_accepts - false_rejects).round(12).argmin()
        return float(false_accepts[nearest] + false_rejects[nearest]) / 2

    def true_accepts(self, false_accept_rates: np.ndarray) -> np.ndarray:
        """The ROC: at the lowest impostor score that keeps within each rate, or else above them all."""
        candidates = np.unique(self.impostor[self.impostor > -np.inf])
        candidates = np.append(candidates, np.nextafter(self.impostor[-1], np.inf))
        rates = _accepted(self.impostor, candidates)
        return _accepted(self.genuine, candidates[np.searchsorted(-rates, -false_accept_rates)])


def _accepted(rising_scores: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    return (len(rising_scores) - np.searchsorted(rising_scores, thresholds)) / len(rising_scores)
