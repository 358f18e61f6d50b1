"""Head pose against the nominal angles of Pointing'04, for tilts within 30 degrees.

python benchmarks/pose_accuracy.py data/pointing04
"""

from pathlib import Path

import click
import numpy as np
import pandas as pd

from pose_bench.datasets import pointing04
from pose_bench.datasets.images import read_image
from pose_bench.datasets.samples import Sample
from pose_bench.faces.model import find_landmarks, load_pose_model
from pose_bench.faces.pose import estimate_pose
from pose_bench.parallel import parallel_map, use_jobs

MOST_TILT = 30


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--model", type=click.Path(exists=True, path_type=Path), help="[default: the shipped one]")
def main(folder: Path, model: Path | None) -> None:
    cascade = load_pose_model(model)
    samples = [s for s in pointing04.load(folder) if abs(int(s.attributes["tilt"])) <= MOST_TILT]
    if not samples:
        raise click.ClickException(f"{folder} holds no Pointing'04 images")

    def measure(sample: Sample) -> dict[str, float]:
        landmarks = find_landmarks(cascade, read_image(sample.path))
        # A missed face counts as a guess that it looks straight ahead.
        yaw, pitch, _ = (0, 0, 0) if landmarks is None else estimate_pose(landmarks).angles
        nominal = pointing04.DATABASE.yaw[sample.pose]
        return {
            "nominal": nominal,
            "missed": landmarks is None,
            "yaw": yaw,
            "yaw_error": abs(yaw - nominal),
            "pitch_error": abs(pitch + int(sample.attributes["tilt"])),  # positive tilt looks up
        }

    with use_jobs(None):
        table = pd.DataFrame(parallel_map(measure, samples, "pose"))
    by_yaw = table.groupby("nominal").agg({"missed": "sum", "yaw": "mean", "yaw_error": "mean"})
    turned = table[table.nominal.abs() >= 30]
    click.echo(by_yaw.round(1).reset_index().to_string(index=False))
    click.echo(f"{len(table):,} images, {table.missed.sum()} faces missed")
    click.echo(f"Mean absolute error: yaw {table.yaw_error.mean():.2f}, pitch {table.pitch_error.mean():.2f}")
    flips = np.sum(turned.yaw * turned.nominal < 0)
    click.echo(f"Wrong direction: {flips} of the {len(turned):,} faces turned by 30 degrees or more")


if __name__ == "__main__":
    main()
