from pathlib import Path

import click

from pose_bench.cli import report_options


@click.command("export")
@click.argument("name", metavar="RUN")
@click.option("--method", metavar="NAME", help="Only this label or setting.  [default: all]")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="A new or empty folder.  [default: results/scores/<run name>]",
)
@report_options.results
def command(name: str, method: str | None, out: Path | None, results: Path) -> None:
    """Write a run's scores as CSV files that Bob reads.

    RUN is a run's folder or name. There is one file for each method, gallery and fold.
    """
    from pose_bench.reports.export import SUMMARY, export_scores
    from pose_bench.reports.runs import find_run
    from pose_bench.reports.wording import file_stem

    run = find_run(name, results)
    folder = out or results / "scores" / file_stem(run.name)
    count = export_scores(run, run.choose(method), folder)
    click.echo(f"Wrote {count:,} score files of {run.origin} to {folder}; {SUMMARY} has the rates of each")
