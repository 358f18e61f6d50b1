"""The Pointing'04 head pose database: `Person01/person01145+0-15.jpg`."""

import re
from pathlib import Path

from pose_bench.datasets.samples import Database, Poses, Sample, arrange
from pose_bench.datasets.walk import find_named

_STEM = re.compile(r"person(?:ne)?(?P<subject>\d\d)(?P<series>\d)\d\d(?P<tilt>[+-]\d+)(?P<pan>[+-]\d+)")


def _angle_name(typed: str) -> str:
    return typed.removeprefix("+")


def load(root: Path, poses: Poses = None) -> list[Sample]:
    samples = []
    # `Front` repeats the frontal images.
    for path, name in find_named(root, _STEM, skip=lambda folder: folder.name == "Front"):
        attributes = {field: _angle_name(name[field]) for field in ("tilt", "pan", "series")}
        samples.append(Sample(path, name[0], name["subject"], attributes["pan"], attributes))
    return arrange(samples, root, poses)


DATABASE = Database(
    title="Pointing'04",
    load=load,
    obtain="Download the Head Pose Image Database of Gourier, Hall and Crowley "
    "(http://crowley-coutaz.fr/Head%20Pose%20Image%20Database.html) and unpack every PersonNN folder.",
    yaw={str(pan): -pan for pan in range(90, -91, -15)},  # negative pan faces image right
    pose_name=_angle_name,
)
