"""What the benchmarks share: a scratch folder, and timing whole processes."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

_SCRATCH = TemporaryDirectory(prefix="posebench-bench-")
SCRATCH = Path(_SCRATCH.name)
REPEATS = 3


class Line(NamedTuple):
    """One comparison. The ratio is `slow / fast`."""

    what: str
    slow: float
    fast: float
    target: str
    note: str = ""


class MissingDataError(Exception):
    """A benchmark needs real faces that are not here."""


@dataclass(frozen=True)
class Timing:
    seconds: float
    gigabytes: float  # peak resident memory
    output: str


def python(*arguments: object) -> Timing:
    environment = os.environ | {"POSEBENCH_CACHE": str(SCRATCH / "cache")}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # or every process would compile its libraries anew
    with TemporaryFile("w+") as output, TemporaryFile("w+") as messages:
        start = time.perf_counter()
        command = [sys.executable, *map(str, arguments)]
        process = subprocess.Popen(command, stdout=output, stderr=messages, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - start, status
        output.seek(0)
        messages.seek(0)
        if status:
            raise SystemExit(f"{' '.join(command)} failed:\n{messages.read()}")
        return Timing(
            seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9, output.read()
        )


def posebench(*arguments: object) -> Timing:
    return python("-m", "pose_bench", *arguments)


def run(config: str, data: Path, *overrides: str, flags: tuple[str, ...] = ("--no-cache",)) -> Timing:
    sets = (word for override in overrides for word in ("--set", override))
    return posebench("run", config, "--data", data, "--out", SCRATCH / config, *sets, *flags)


def typical(measure: Callable[[], Timing], repeats: int = REPEATS) -> Timing:
    """The median time and the highest memory."""
    timings = [measure() for _ in range(repeats)]
    return Timing(median(t.seconds for t in timings), max(t.gigabytes for t in timings), timings[-1].output)


def seconds_of(work: Callable[[], object]) -> float:
    """The median time of some work in this process."""

    def once() -> Timing:
        start = time.perf_counter()
        work()
        return Timing(time.perf_counter() - start, 0, "")

    return typical(once).seconds


@cache
def synthetic_crops(database: str, *options: object) -> Path:
    folder = SCRATCH / "-".join(map(str, ("data", database, *options)))
    posebench("synth", database, folder, "--cropped", *options)
    return folder


def feret_crops(people: int = 200) -> Path:
    return synthetic_crops("feret", "--people", people, "--poses", "ba,bb,bc,bd,be,bf,bg,bh,bi")


def real_data(database: str) -> Path:
    folder = Path(os.environ.get("POSEBENCH_DATA") or "data") / database
    if not folder.is_dir():
        raise MissingDataError(f"needs the real faces in $POSEBENCH_DATA/{database}")
    return folder
