from pathlib import Path

import click

from pose_bench.cli import options, report_options


@click.command("report")
@click.argument("names", metavar="RUN...", nargs=-1, required=True)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="The page. An earlier report there is replaced.  [default: results/<run names>.html]",
)
@click.option("--faces", is_flag=True, help="Show the worst confusions as face crops. This needs the data.")
@options.data
@report_options.results
def command(names: tuple[str, ...], out: Path | None, faces: bool, data: Path | None, results: Path) -> None:
    """Make one self-contained HTML page of runs.

    RUN is a run's folder, or its name: yours if you have one, and else the reference.
    """
    from pose_bench.reports.page import write_page
    from pose_bench.reports.runs import find_run
    from pose_bench.reports.wording import file_stem

    if data and not faces:
        raise click.UsageError("--data is only read with --faces")
    runs = [find_run(name, results) for name in dict.fromkeys(names)]
    path = out or results / f"{file_stem('+'.join(run.name for run in runs))}.html"
    write_page(runs, path, faces, data)
    click.echo(f"Wrote {path}")
