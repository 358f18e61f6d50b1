"""Drawing charts, at the size of a journal's column or page."""

import io
import textwrap
import warnings
from collections.abc import Sequence
from itertools import cycle
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator

from pose_bench.reports.charts import Chart, Curve, HeatMaps, Lines

DPI = 250
_STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "0.9",
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.2,
    "lines.markersize": 3.5,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "savefig.dpi": DPI,
    "text.parse_math": False,  # a dollar in a user's label stays a dollar
    "text.usetex": False,
}
# Okabe and Ito's colours suit colour-blind readers; markers and dashes tell curves apart in grey print.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
_MARKERS = "os^DvPX"
_DASHES = ("-", "--", "-.", ":")
_PAGE_INCHES = 7.0
_MOST_TICKS = 13


def picture(chart: Chart, form: str) -> bytes:
    """The file's bytes; `form` is png or pdf. The same chart gives the same bytes."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = Figure(layout="constrained")
        if isinstance(chart, HeatMaps):
            _heat_maps(figure, chart)
        elif isinstance(chart, Lines):
            _lines(figure, chart)
        if chart.stamp:
            figure.suptitle(textwrap.fill(chart.stamp, 60), color="#B00020", fontsize=8)
        file = io.BytesIO()
        metadata = {"CreationDate": None} if form == "pdf" else None
        figure.savefig(file, format=form, metadata=metadata, bbox_inches="tight", pad_inches=0.04)
    return file.getvalue()


def _grid(figure: Figure, count: int, most_across: int) -> tuple[list[Axes], int, int]:
    """Axes for that many panels, with the number of rows and of columns."""
    rows = -(-count // most_across)
    columns = -(-count // rows)
    return [figure.add_subplot(rows, columns, number + 1) for number in range(count)], rows, columns


def _lines(figure: Figure, chart: Lines) -> None:
    all_axes, rows, columns = _grid(figure, len(chart.panels), 3)
    names = list(dict.fromkeys(name for curves in chart.panels.values() for name in curves))
    looks = dict(zip(names, zip(cycle(_COLOURS), cycle(_MARKERS), cycle(_DASHES)), strict=False))
    every_curve = [curve for curves in chart.panels.values() for curve in curves.values()]
    ticks = np.unique(np.concatenate([curve.x for curve in every_curve]))
    handles = {}
    for number, (axes, (title, curves)) in enumerate(zip(all_axes, chart.panels.items(), strict=True)):
        for name, curve in curves.items():
            # Side by side, so that one method's bars do not hide another's.
            nudge = (names.index(name) - (len(names) - 1) / 2) * np.ptp(ticks) * min(0.008, 0.05 / len(names))
            handles[name] = _curve(axes, curve, nudge, *looks[name])
        _frame(axes, chart, ticks, crowded=columns > 1)
        axes.set(title=title, xlabel=chart.x_label * (number >= len(all_axes) - columns))
        axes.set(ylabel=chart.y_label * (number % columns == 0))
    width = _PAGE_INCHES if columns > 1 else 4.0
    labels = [textwrap.fill(name, 60) for name in names]
    lengths, room = [len(name) + 7 for name in names], int(width * 16)  # in letters, with the line's sample
    across = len(names) if sum(lengths) <= room else max(1, room // max(lengths))
    figure.set_size_inches(
        width, rows * (1.9 if columns > 1 else 2.7) + 0.17 * -(-len(names) // across) + 0.2
    )
    figure.legend(
        [handles[name] for name in names], labels, loc="outside lower center", ncols=across, handlelength=2.8
    )


def _curve(axes: Axes, curve: Curve, nudge: float, colour: str, marker: str, dashes: str) -> Any:
    if curve.limits is None:
        return axes.plot(curve.x, curve.y, color=colour, linestyle=dashes, clip_on=False)[0]
    x = curve.x + nudge
    axes.vlines(x, curve.limits[0], curve.limits[1], color=colour, linewidth=0.7, alpha=0.7)
    return axes.plot(x, curve.y, color=colour, linestyle=dashes, marker=marker, clip_on=False)[0]


def _frame(axes: Axes, chart: Lines, ticks: np.ndarray, crowded: bool) -> None:
    axes.set_ylim(0, 100)
    axes.grid(True)
    axes.set_axisbelow(True)
    if chart.log_x:
        axes.set(xscale="log", xlim=(ticks[0], ticks[-1]))
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if ticks[-1] < 300 * ticks[0] else (1,)))
    elif len(ticks) <= _MOST_TICKS and np.ptp(ticks) > 0:
        if np.diff(ticks).min() / np.ptp(ticks) > (0.12 if crowded else 0.06):
            axes.set_xticks(ticks)
        else:
            axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 3, 5, 10], integer=True))
        axes.set_xlim(ticks[0] - 0.05 * np.ptp(ticks), ticks[-1] + 0.05 * np.ptp(ticks))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: f"{x:g}".replace("-", "\N{MINUS SIGN}")))
    axes.xaxis.set_minor_formatter("")
    axes.tick_params(axis="x", labelsize=6 if crowded else 8)


def _heat_maps(figure: Figure, chart: HeatMaps) -> None:
    across, down = len(chart.probes), len(chart.galleries)
    all_axes, rows, columns = _grid(figure, len(chart.panels), 3 if across <= 9 else 2)
    side = 2.0 if across <= 9 else 3.0
    margin = 0.05 * max(map(len, chart.probes))
    figure.set_size_inches(columns * side + 1 + margin, rows * (side * down / across + 0.25) + 0.4 + margin)
    for number, (axes, (name, matrix)) in enumerate(zip(all_axes, chart.panels.items(), strict=True)):
        colours = matplotlib.colormaps["viridis"].with_extremes(bad="0.93")
        mesh = axes.pcolormesh(
            np.ma.masked_invalid(matrix), cmap=colours, vmin=0, vmax=100, edgecolors="w", lw=0.3
        )
        if (size := min(8, 30 * side / across)) >= 4:
            for (row, column), value in np.ndenumerate(matrix):
                text, colour = ("" if np.isnan(value) else f"{value:.0f}"), "k" if value > 60 else "w"
                axes.text(column + 0.5, row + 0.55, text, ha="center", va="center", color=colour, size=size)
        is_low, is_left = number >= len(all_axes) - columns, number % columns == 0
        _name_poses(axes, chart.probes if is_low else [], chart.galleries if is_left else [])
        axes.set(title=textwrap.fill(name, 26), aspect="equal", ylim=(down, 0), frame_on=False)
    bar = all_axes[columns - 1].inset_axes((1.05, 0, 0.05, 1), frame_on=False)
    figure.colorbar(mesh, cax=bar, label="Accuracy (%)")


def _name_poses(axes: Axes, probes: Sequence[str], galleries: Sequence[str]) -> None:
    slanted: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    is_long = max(map(len, probes), default=0) > 3
    axes.set_xticks(np.arange(len(probes)) + 0.5, probes, **(slanted if is_long else {}))
    axes.set_yticks(np.arange(len(galleries)) + 0.5, galleries)
    axes.set(xlabel="Probe pose" * bool(probes), ylabel="Gallery pose" * bool(galleries))
    axes.tick_params(length=0, labelsize=7)
