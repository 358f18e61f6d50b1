"""`posebench check`"""

from pathlib import Path

import click

from pose_bench.cli import options


@click.command()
@click.argument("config")
@options.data
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The contact sheet, a PNG file.  [default: results/<config name>_crops.png]",
)
@options.overrides
@options.jobs
@options.no_cache
@options.allow_partial
def command(
    config: str,
    data: Path | None,
    out: Path | None,
    overrides: tuple[str, ...],
    jobs: int | None,
    no_cache: bool,
    allow_partial: bool,
) -> None:
    """Check a config and its data, and draw the crops.

    Nothing is trained. The exit code is 1 if something is found that would stop a run.
    """
    from pose_bench.config.load import load_config
    from pose_bench.runner.check import check_experiment

    loaded = load_config(config, overrides)
    sheet = out or Path("results", f"{loaded.name}_crops.png")
    for line in check_experiment(loaded, data, sheet, jobs, not no_cache, allow_partial):
        click.echo(line)
