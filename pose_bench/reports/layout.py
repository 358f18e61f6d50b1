"""A table as lines of text with footnotes, which every format but CSV then draws."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from pose_bench.reports.table import Cell, Key, Table
from pose_bench.reports.wording import INTERVALS, NOT_RUN


class Text(NamedTuple):
    text: str = ""
    marks: str = ""  # of footnotes: "a,c"
    span: int = 1
    minor: bool = False  # an interval, which is drawn more quietly


Line = list[Text]


@dataclass(frozen=True)
class Layout:
    name: str
    title: str
    stub_width: int  # this many columns hold names
    header: list[Line]
    groups: list[list[Line]]  # lines that belong together; none if there is no figure to show
    notes: list[Text]


def _measured(cell: Cell) -> str:
    if not cell.measured:
        return "not run" if cell.not_run else ""
    deviation = "" if cell.deviation is None else f" ± {cell.deviation:.{cell.decimals}f}"
    return f"{cell.measured.value:.{cell.decimals}f}{deviation}"


def _difference(cell: Cell) -> str:
    return "" if cell.difference is None else f"{cell.difference:+.{cell.decimals}f}"


def _interval(cell: Cell) -> str:
    if not cell.measured or cell.measured.low is None:
        return ""
    return f"[{cell.measured.low:.1f}, {cell.measured.high:.1f}]"


_INTERVAL = "95% interval"
_PARTS: dict[str, Callable[[Cell], str]] = {
    "published": lambda cell: cell.published,
    "measured": _measured,
    "difference": _difference,
    _INTERVAL: _interval,
}


def lay_out(table: Table) -> Layout:
    """The parts of a cell stand side by side in a table of one column, and else above each other."""
    cells = [cell for _, _, cell in table.places()]
    if not any(cell.measured or cell.published for cell in cells):
        reasons = dict.fromkeys(note for cell in cells for note in cell.notes if note.startswith(NOT_RUN))
        return Layout(table.name, table.title, 0, [], [], [Text(reason) for reason in reasons])
    footnotes = _Footnotes(table)
    parts = [name for name, part in _PARTS.items() if any(map(part, cells))]
    side_by_side = len(table.columns) == 1
    names_parts = not side_by_side and "published" in parts
    stub = [Text(name) for name in table.stub] + [Text()] * names_parts
    groups: list[list[Line]] = []
    previous: Key = ()
    for row in table.cells:
        names = [Text("" if (name,) == previous[:1] else name) for name in row[:-1]]
        names.append(Text(row[-1], footnotes.marks(row=row)))
        if not groups or names_parts or row[:-1] != previous[:-1] or not (side_by_side or row[:-1]):
            groups.append([])
        if side_by_side:
            (cell,) = table.cells[row].values()
            groups[-1].append(names + [Text(_PARTS[part](cell), minor=part == _INTERVAL) for part in parts])
        else:
            groups[-1] += _stacked(table, row, names, footnotes, names_parts)
        previous = row
    if side_by_side:
        header = [stub + [Text(part.capitalize()) for part in parts]]
    else:
        header = _header(table.columns, stub, footnotes)
    general = list(footnotes.general)
    if _INTERVAL in parts:
        general.append(
            INTERVALS if side_by_side or names_parts else f"{INTERVALS[:-1]}, and are in brackets."
        )
    general += table.notes
    if sources := dict.fromkeys(cell.source for cell in cells if cell.source):
        general.append(f"Measured: {'; '.join(sources)}.")
    notes = [Text(note, mark) for note, mark in footnotes.letters.items()] + [Text(note) for note in general]
    return Layout(table.name, table.title, len(stub), header, groups, notes)


def _stacked(table: Table, row: Key, names: Line, footnotes: "_Footnotes", names_parts: bool) -> list[Line]:
    lines: list[Line] = []
    cells = table.cells[row]
    unmarked = {column: footnotes.marks(row, column) for column in cells}
    for name, part in _PARTS.items():
        if any(texts := [part(cell) for cell in cells.values()]):
            line = ([Text()] * len(names) if lines else names) + [Text(name, minor=True)] * names_parts
            for column, text in zip(cells, texts, strict=True):
                # A note on a cell that has both parts is most often about the measurement.
                is_marked = name == "measured" or not _measured(cells[column])
                marks = unmarked.pop(column, "") if text and is_marked else ""
                line.append(Text(text, marks, minor=name == _INTERVAL))
            lines.append(line)
    return lines


def _header(columns: Sequence[Key], stub: Line, footnotes: "_Footnotes") -> list[Line]:
    last = stub + [Text(column[-1], footnotes.marks(column=column)) for column in columns]
    if len(columns[0]) == 1:
        return [last]
    spans = [Text(name, span=len(list(group))) for name, group in groupby(column[0] for column in columns)]
    return [[Text()] * len(stub) + spans, last]


class _Footnotes:
    """Each note is marked on the widest thing that it is true of: the table, rows, columns or cells."""

    def __init__(self, table: Table) -> None:
        self.general: list[str] = []
        self.letters: dict[str, str] = {}
        self._marks: dict[tuple[Key, Key], list[str]] = defaultdict(list)
        filled = {(row, column): cell for row, column, cell in table.places() if cell.status}
        noted = defaultdict(set)
        for place, cell in filled.items():
            for note in cell.notes:
                noted[note].add(place)
        for note, places in noted.items():
            others = filled.keys() - places
            if not others:
                self.general.append(note)
                continue
            letter = self.letters[note] = _letter(len(self.letters))
            mixed_rows, mixed_columns = map(set, zip(*others, strict=True))
            by_row = {(row, column if row in mixed_rows else ()) for row, column in places}
            by_column = {(row if column in mixed_columns else (), column) for row, column in places}
            for place in by_row if len(table.columns) == 1 else min(by_row, by_column, key=len):
                self._marks[place].append(letter)

    def marks(self, row: Key = (), column: Key = ()) -> str:
        return ",".join(self._marks.get((row, column), ()))


def _letter(number: int) -> str:
    return (_letter(number // 26 - 1) if number >= 26 else "") + chr(ord("a") + number % 26)
