"""The databases, by the name that protocols use."""

from pose_bench.datasets import cbcl, feret, lfwa, london, multipie, own, pointing04
from pose_bench.datasets.samples import Database

DATABASES: dict[str, Database] = {
    "feret": feret.DATABASE,
    "multipie": multipie.DATABASE,
    "lfwa": lfwa.DATABASE,
    "cbcl": cbcl.DATABASE,
    "london": london.DATABASE,
    "pointing04": pointing04.DATABASE,
    "own": own.DATABASE,
}
