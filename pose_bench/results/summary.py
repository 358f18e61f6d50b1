"""What a run prints when it ends."""

from collections.abc import Sequence

import numpy as np

from pose_bench.results.accuracy import Counts, count, matrix_rows
from pose_bench.results.model import Result

_MOST_MATRICES = 6


def summarise(result: Result) -> str:
    record, counts = result.record, count(result)
    data, fold = record["data"], record["folds"][0]
    folds = len(record["folds"])
    lines = [
        f"{record['name']}: {data['people']:,} people, {data['images']:,} images, "
        f"{folds} fold{'s' * (folds > 1)}",
        f"{'Fold 1: ' * (folds > 1)}{fold['train_images']:,} images for training and "
        f"{fold['test_images']:,} for testing; "
        f"{fold['same_person_pairs']:,} same-person pairs (S), "
        f"{fold['different_person_pairs']:,} pairs of people (D)",
    ]
    if result.caveat:
        lines.append(f"{result.caveat.upper()}: these figures are not comparable with a paper's.")
    galleries = list(dict.fromkeys(counts.galleries.tolist()))
    if len(galleries) > 1 and len(result.settings) <= _MOST_MATRICES:
        for setting in result.settings:
            lines += ["", f"{setting['name']}: accuracy (%), gallery down, probe across"]
            lines += aligned(matrix_rows(result, counts, setting["id"], 1))
    else:
        across = "the mean of each gallery" if len(galleries) > 1 else f"gallery {galleries[0]}, probe across"
        title = "Accuracy (%)" + f", {across}" * (len(record["poses"]) > 1)
        lines += ["", title, *aligned(_row_a_setting(result, counts, len(galleries) > 1))]
    lines += [
        f"{setting['name']}: not run: {setting['not_run']}"
        for setting in record["settings"]
        if setting["not_run"]
    ]
    return "\n".join(lines)


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """The first column to the left and the others to the right."""
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return [
        "  ".join(
            [
                name.ljust(first),
                *((cell or "-").rjust(width) for cell, width in zip(cells, widths, strict=True)),
            ]
        )
        for name, *cells in rows
    ]


def _row_a_setting(result: Result, counts: Counts, by_gallery: bool) -> list[list[str]]:
    across = counts.galleries if by_gallery else counts.probes
    names = [name for name in result.record["poses"] if name in across and len(set(across)) > 1]
    folds = np.unique(counts.folds)
    rows = [["method", *names, "mean", *["sd of folds"] * (len(folds) > 1)]]
    for setting in result.settings:
        figures = [
            counts.percent(setting["id"], cells)
            for cells in (*(across == n for n in names), counts.total > 0)
        ]
        if len(folds) > 1:
            by_fold = np.array([counts.percent(setting["id"], counts.folds == fold) for fold in folds])
            figures.append(float(by_fold.std(ddof=1)))
        rows.append([setting["name"], *(f"{figure:.1f}" for figure in figures)])
    return rows
