"""Embeddings computed elsewhere: a CSV of `name,value,...` rows, or an .npz of `names` and `embeddings`."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pose_bench.datasets.names import SampleIndex
from pose_bench.datasets.samples import Sample
from pose_bench.datasets.text import read_table
from pose_bench.errors import PoseBenchError
from pose_bench.files import read_arrays, unguard


def read_embeddings(path: Path, samples: Sequence[Sample]) -> np.ndarray:
    """(samples, values), NaN for a sample that the file lacks."""
    if path.suffix.lower() == ".npz":
        names, vectors = read_arrays(path, ("names", "embeddings")).values()
    else:
        rows = [cells for _, cells in read_table(path, _is_embedding)]
        if rows and rows[0][1:] == list(map(str, range(len(rows[0]) - 1))):
            rows.pop(0)  # pandas numbers the columns in its header
        rows = [cells for cells in rows if len(cells) > 1]
        names = np.array([unguard(cells[0]) for cells in rows])
        try:
            vectors = np.array([cells[1:] for cells in rows], np.float32)
        except ValueError as error:
            raise PoseBenchError(
                f"{path}: each row needs a name and equally many numbers ({error})"
            ) from error
    if vectors.ndim != 2 or vectors.dtype.kind not in "fiu" or names.shape != (len(vectors),):
        raise PoseBenchError(f"{path} does not hold one name and one row of numbers for each image")

    index, rows_of = SampleIndex(samples), dict[int, int]()
    for row, name in enumerate(map(str, names)):
        if (number := index.find(name, path)) is not None and rows_of.setdefault(number, row) != row:
            raise PoseBenchError(f"{path} has two rows for the image {samples[number].key}")
    if not rows_of:
        raise PoseBenchError(f"{path} names none of the images, such as {samples[0].key}")
    embeddings = np.full((len(samples), vectors.shape[1]), np.nan, np.float32)
    embeddings[list(rows_of)] = vectors[list(rows_of.values())]
    return embeddings


def _is_embedding(cells: list[str]) -> bool:
    try:
        return np.array(cells[1:], float).size > 1
    except ValueError:
        return False
