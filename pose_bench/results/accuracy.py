"""Counts of correct answers, in long form and as gallery x probe matrices."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pose_bench.results.model import Result


@dataclass(frozen=True)
class Counts:
    """One cell for each fold, gallery and probe pose."""

    folds: np.ndarray
    galleries: np.ndarray
    probes: np.ndarray
    correct: np.ndarray  # (settings, cells)
    total: np.ndarray

    def percent(self, setting: int, cells: np.ndarray) -> float | None:
        total = self.total[cells].sum()
        return float(100 * self.correct[setting, cells].sum() / total) if total else None


def count(result: Result) -> Counts:
    correct, poses = result.correct(), np.array(result.poses)
    cells = []
    for block, span in result.spans():
        for pose in result.record["poses"]:
            if (asked := poses[block.probes] == pose).any():
                cells.append(
                    (block.fold, block.gallery, pose, correct[:, span][:, asked].sum(axis=1), asked.sum())
                )
    folds, galleries, probes, hits, total = map(np.array, zip(*cells, strict=True))
    return Counts(folds, galleries, probes, hits.T, total)


def long_rows(result: Result, counts: Counts) -> list[list[Any]]:
    """accuracy.csv, with its header."""
    columns = list(
        dict.fromkeys(name for setting in result.record["settings"] for name in setting["columns"])
    )
    rows = [[*columns, "data", "fold", "gallery", "probe", "correct", "total", "accuracy"]]
    places = list(zip(counts.folds.tolist(), counts.galleries.tolist(), counts.probes.tolist(), strict=True))
    for setting in result.settings:
        values = [*(setting["columns"].get(name) for name in columns), result.record["data"]["kind"]]
        for place, hits, total in zip(
            places, counts.correct[setting["id"]].tolist(), counts.total.tolist(), strict=True
        ):
            rows.append([*values, *place, hits, total, round(100 * hits / total, 4)])
    return rows


def matrix_rows(result: Result, counts: Counts, setting: int, decimals: int) -> list[list[str]]:
    """Galleries down and probe poses across, pooled over folds. `mean` covers all of a gallery's probes."""
    poses = [pose for pose in result.record["poses"] if pose in counts.probes]
    rows = [[f"gallery ({result.caveat})" if result.caveat else "gallery", *poses, "mean"]]
    for gallery in dict.fromkeys(counts.galleries.tolist()):
        cells = counts.galleries == gallery
        figures = [counts.percent(setting, cells & (counts.probes == pose)) for pose in poses]
        figures.append(counts.percent(setting, cells))
        rows.append([gallery, *("" if figure is None else f"{figure:.{decimals}f}" for figure in figures)])
    return rows
