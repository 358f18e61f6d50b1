from pathlib import Path

import click

from pose_bench.cli import report_options


@click.command("compare")
@click.argument("first", metavar="RUN")
@click.argument("second", metavar="[RUN]", required=False)
@click.option(
    "--method",
    "methods",
    multiple=True,
    metavar="NAME",
    help="A method's label, or a setting's full name. Give it twice to choose A and then B.",
)
@click.option("--gallery", metavar="POSE", help="Only the probes of this gallery.")
@click.option("--probe", "probes", multiple=True, metavar="POSE,...", help="Only probes of these poses.")
@report_options.results
@report_options.form
def command(
    first: str,
    second: str | None,
    methods: tuple[str, ...],
    gallery: str | None,
    probes: tuple[str, ...],
    results: Path,
    form: str,
) -> None:
    """Test whether one result is better than another.

    The test is paired, so both must have the same probes. RUN is a run's folder, or its name: yours if you
    have one, and else the reference. Two runs are compared method by method. With one run, its first method
    is compared with each of its others.
    """
    from pose_bench.reports.comparison import compare, render
    from pose_bench.reports.runs import find_run

    if len(methods) > 2:
        raise click.UsageError("give --method at most twice: for A, and for B")
    poses = [pose.strip() for listed in probes for pose in listed.split(",")]
    runs = find_run(first, results), find_run(second or first, results)
    click.echo(render(compare(*runs, methods, gallery, poses), form), nl=False)
