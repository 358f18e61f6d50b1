"""A run's data, ready for methods: samples, crops and folds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pose_bench.cache import Cache, digest
from pose_bench.config.load import Config
from pose_bench.config.setting import Align, Channel
from pose_bench.datasets.embeddings import read_embeddings
from pose_bench.datasets.provenance import is_synthetic
from pose_bench.datasets.samples import Sample
from pose_bench.errors import abridge
from pose_bench.protocols.splits import Fold, make_folds, number_people
from pose_bench.runner.crops import Cropped, Crops, crop_all
from pose_bench.runner.data import Collection, require_complete
from pose_bench.runner.embeddings import IMPORTED


@dataclass(frozen=True)
class Study:
    samples: list[Sample]
    digests: list[str]
    people: np.ndarray
    crops: dict[Align, Crops]
    folds: list[Fold]
    synthetic: bool
    shortfalls: list[str]
    warnings: list[str]

    @property
    def fingerprint(self) -> str:
        return digest([(sample.key, sample.subject, sample.pose) for sample in self.samples], self.digests)

    def material(self, channel: Channel) -> Crops:
        """What the channel's feature is given."""
        if channel.feature.name != IMPORTED:
            return self.crops[channel.align]
        embeddings = read_embeddings(channel.feature.options["file"], self.samples)
        return Crops(embeddings, np.isfinite(embeddings).all(axis=1), 0.0)


def make_study(
    config: Config,
    collections: Sequence[Collection],
    aligns: Sequence[Align],
    cache: Cache,
    allow_partial: bool,
) -> Study:
    if not allow_partial:
        require_complete(collections)
    cropped = crop_all(collections, aligns, cache)
    cropped.require_readable()

    found = [sample for collection in collections for sample in collection.samples]
    copies, warnings = find_copies(collections, cropped)
    dropped = {found[number].key for number in copies}
    collections = [_without(collection, dropped) for collection in collections]
    if not allow_partial:
        require_complete(collections, warnings)
    if copies:
        kept = np.setdiff1d(np.arange(len(found)), copies)
        cropped.crops = {align: crops.take(kept) for align, crops in cropped.crops.items()}

    samples = [sample for collection in collections for sample in collection.samples]
    digests = [name for collection in collections for name in collection.digests]
    people = number_people(samples)
    folds = make_folds(samples, config.protocol, config.seed, len(samples) - len(collections[0].samples))
    if strangers := _people_without_gallery(folds, people):
        names = list(dict.fromkeys(samples[number].subject for number in strangers))
        warnings.append(
            f"these people have probes but no gallery image, which count as wrong: {abridge(names)}"
        )
    synthetic = any(is_synthetic(collection.samples) for collection in collections)
    shortfalls = [problem for collection in collections for problem in collection.shortfalls()]
    return Study(samples, digests, people, cropped.crops, folds, synthetic, shortfalls, warnings)


def find_copies(collections: Sequence[Collection], cropped: Cropped) -> tuple[list[int], list[str]]:
    """Samples that repeat an earlier picture of their person, or a tested one in another database."""
    samples = [sample for collection in collections for sample in collection.samples]
    tested = len(collections[0].samples)
    firsts: dict[str, int] = {}
    own_firsts: dict[tuple[str, str], int] = {}
    copies, repeats, conflicts = [], [], []
    for number, (sample, picture) in enumerate(zip(samples, cropped.pictures, strict=True)):
        first, own = (
            firsts.setdefault(picture, number),
            own_firsts.setdefault((picture, sample.subject), number),
        )
        if picture and (own < number or first < tested <= number):
            copies.append(number)
            repeats.append(f"{sample.key} = {samples[own if own < number else first].key}")
        elif picture and first < number:
            conflicts.append(f"{sample.key} = {samples[first].key}")
    warnings = []
    if repeats:
        warnings.append(f"left out {len(repeats):,} duplicates of other images: {abridge(repeats)}")
    if conflicts:
        warnings.append(f"duplicate images are filed under different people: {abridge(conflicts)}")
    return copies, warnings


def _without(collection: Collection, keys: set[str]) -> Collection:
    kept = [number for number, sample in enumerate(collection.samples) if sample.key not in keys]
    return replace(
        collection,
        samples=[collection.samples[number] for number in kept],
        digests=[collection.digests[number] for number in kept],
    )


def _people_without_gallery(folds: Sequence[Fold], people: np.ndarray) -> list[int]:
    strangers = set()
    for trial in (trial for fold in folds for trial in fold.trials):
        enrolled = np.bincount(people[trial.gallery], minlength=people.max() + 1)[people[trial.probes]]
        strangers.update(trial.probes[enrolled <= np.isin(trial.probes, trial.gallery)].tolist())
    return sorted(strangers)
