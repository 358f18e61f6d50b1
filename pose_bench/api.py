"""Experiments from Python, with accuracy.csv as a DataFrame."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pose_bench.config.load import load_config
from pose_bench.results.accuracy import count, long_rows
from pose_bench.results.model import Result
from pose_bench.results.store import read_result
from pose_bench.runner.run import run_experiment


def run(
    config: str | Path,
    data: str | Path | None = None,
    *,
    overrides: Mapping[str, Any] | None = None,
    out: str | Path | None = None,
    jobs: int | None = None,
    cache: bool = True,
    allow_partial: bool = False,
    scheduler: str | None = None,
) -> pd.DataFrame:
    """`posebench run`, with `overrides` for `--set`. A folder is written only if `out` names one."""
    # JSON is YAML.
    assignments = [
        f"{key}={json.dumps(value, default=_plain, ensure_ascii=False)}"
        for key, value in (overrides or {}).items()
    ]
    loaded = load_config(config, assignments)
    return _frame(run_experiment(loaded, _path(data), _path(out), jobs, cache, allow_partial, scheduler))


def load(folder: str | Path) -> pd.DataFrame:
    """What `run` returned, or would have, for the run in this folder."""
    return _frame(read_result(Path(folder).expanduser()))


def _frame(result: Result) -> pd.DataFrame:
    header, *rows = long_rows(result, count(result))
    frame = pd.DataFrame(rows, columns=header)
    frame.attrs["run"] = result.record
    return frame


def _path(given: str | Path | None) -> Path | None:
    return None if given is None else Path(given).expanduser()


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic | range):
        return np.asarray(value).tolist()
    if callable(value):  # a user's feature or method
        return f"{value.__module__}:{value.__qualname__}"
    return str(value)
