"""Reads a table of delay and recall, as people type it or spreadsheets save it."""

from __future__ import annotations

import csv
import io
import math
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..scheduler.errors import InputError
from ..scheduler.files import read_limited
from ..scheduler.table import Floats
from .table_headings import counts_failures, named_columns, surely_means_recall

LARGEST_TABLE_MB = 2
_SEPARATORS = "\t;,| "  # on a tie the earlier wins, because a comma may be a decimal mark
_NUMBER = re.compile(r"[-+]?[.,]?\d(?:[\d.,]|[\s'’](?=\d{3}))*(?:e[-+]?\d+)?\s?%?", re.IGNORECASE)
_MAYBE_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*")
_COMMENT = re.compile(r"#(\s|$)")  # but "#DIV/0!" is a value, and must be refused
_PERCENT = re.compile(r"%|percent", re.IGNORECASE)
_SUMMARY = re.compile(r"(grand )?(totals?|sum|mean|average):?", re.IGNORECASE)
_POSITIONS = ("delay", "recalled", "trials")  # of the columns that no heading explains


@dataclass(frozen=True)
class RecallTable:
    delay: Floats
    recalled: Floats
    trials: Floats


@dataclass(frozen=True)
class _Line:
    number: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def numbers(self) -> int:
        return sum(bool(_NUMBER.fullmatch(cell)) for cell in self.cells)

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


def read_recall_table(path: Path, trials: int | None) -> RecallTable:
    text = read_limited(path, megabytes=LARGEST_TABLE_MB).decode("utf-8-sig", errors="replace")
    text = unicodedata.normalize("NFKC", text)  # full-width digits, no-break spaces
    splits = {separator: _split(text, separator) for separator in _SEPARATORS}
    separator = max(splits, key=lambda s: sum(line.numbers >= 2 for line in splits[s]))
    header, rows = _header_and_rows(splits[separator])
    if not rows:
        raise InputError(
            f"{path.name} has no row with both a delay and a recall. It must be CSV, in UTF-8."
        )
    columns = _columns(header, rows, check_width=separator == ",")
    mark = _decimal_mark([row.cell(c) for row in rows for c in columns.values()], separator)
    values = {
        name: np.array([_parse(row, column, name, mark) for row in rows])
        for name, column in columns.items()
        if name != "forgotten"
    }
    heading = header.cell(columns["recalled"]) if header else ""
    in_percent = np.array([row.cell(columns["recalled"]).endswith("%") for row in rows])
    if _PERCENT.search(heading) and values["recalled"][~in_percent].max(initial=0) > 1:
        in_percent[:] = True
    recall = np.where(in_percent, values["recalled"] / 100, values["recalled"])
    is_share = in_percent.any() or (np.any(recall % 1 != 0) and recall.max() <= 1)
    if "forgotten" in columns and not is_share:
        failures = np.array([_parse(row, columns["forgotten"], "forgotten", mark) for row in rows])
        _refuse(rows, failures < 0, "the number forgotten cannot be negative")
        values["trials"] = recall + failures

    if "trials" in values:
        counts = values["trials"]
        _refuse(rows, (counts < 1) | (counts % 1 != 0), "trials must be a whole number above 0")
        if trials is not None:
            _refuse(rows, counts != trials, f"the trials differ from --trials {trials}")
    elif trials is None:
        raise InputError("The table has no column of trials. Give their number with --trials.")
    else:
        counts = np.full(len(rows), float(trials))

    _refuse(rows, values["delay"] <= 0, "a zero or negative delay has no place on a power curve")
    counted = "forgotten" if counts_failures(heading) else "recalled"
    _refuse(rows, recall < 0, f"the amount {counted} cannot be negative")
    if "trials" not in values or is_share:
        _refuse(rows, recall > 1, f"the share {counted} is above 1; write 94 in 100 as 0.94 or 94%")
        recall = recall * counts
    _refuse(rows, recall > counts, f"more were {counted} than there were trials")
    table = RecallTable(
        values["delay"], counts - recall if counted == "forgotten" else recall, counts
    )
    # No list holds every word for failure in every language, but failures rise with the delay.
    if _rises(table) and not surely_means_recall(heading, text):
        column = repr(heading[:30]) if heading else f"column {columns['recalled'] + 1}"
        raise InputError(
            f"With {column} read as {counted}, recall would rise with the delay. Head that column "
            '"forgotten" if it holds failures that grow, or give successes headed "recalled".'
        )
    return table


def _rises(table: RecallTable) -> bool:
    surplus = table.recalled - table.trials * table.recalled.sum() / table.trials.sum()
    # Each curve has its own scale of delay, and may rise where the other does not.
    scales = (table.delay / table.delay.max(), np.log(table.delay))
    return any(surplus @ scale > 1e-6 for scale in scales)


def _split(text: str, separator: str) -> list[_Line]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    try:
        lines = [_Line(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise InputError(f"Line {reader.line_num} is not a row of a table: {error}.") from error
    return [line for line in lines if line.filled and not _COMMENT.match(line.cells[0])]


def _header_and_rows(lines: list[_Line]) -> tuple[_Line | None, list[_Line]]:
    """Leaves out titles above the header, and notes and totals below it."""
    first_row = next((k for k, line in enumerate(lines) if line.numbers >= 2), None)
    if first_row is None:
        return None, []
    headers = [k for k in range(first_row) if lines[k].filled >= 2 and not lines[k].numbers]
    # A row of units may sit below the row that names the columns.
    best = max(reversed(headers), key=lambda k: len(named_columns(lines[k].cells)), default=None)
    rows = [
        line
        for line in lines[0 if best is None else best + 1 :]
        if line.numbers and not any(_SUMMARY.fullmatch(cell) for cell in line.cells[:2])
    ]
    return None if best is None else lines[best], rows


def _columns(header: _Line | None, rows: list[_Line], *, check_width: bool) -> dict[str, int]:
    """Has "forgotten" only where that column and "recalled" must add up to the trials."""
    numeric = sorted({c for row in rows for c, t in enumerate(row.cells) if _NUMBER.fullmatch(t)})
    if header and check_width and numeric[-1] >= len(header.cells):
        raise InputError(
            "A row has more numbers than the header has columns. "
            "If commas are decimal marks, separate the columns with semicolons."
        )
    named = {
        name: found
        for name, columns in (named_columns(header.cells) if header else {}).items()
        if (found := [column for column in columns if column in numeric])
    }
    if "recalled" not in named and "forgotten" in named:
        named["recalled"] = named.pop("forgotten")  # its heading says to turn it round
    elif "trials" in named or not _are_counts(header, rows, named.get("forgotten", [])):
        named.pop("forgotten", None)
    if "delay" in named and "recalled" in named:
        for name, found in named.items():
            if len(found) > 1:
                raise InputError(f"Several columns could hold the {name} values. Keep one.")
        return {name: found[0] for name, found in named.items()}
    if len(numeric) > len(_POSITIONS):
        raise InputError(
            f"There are {len(numeric)} columns of numbers. "
            "Head those to use with delay, recalled and trials."
        )
    columns = {name: found[0] for name, found in named.items() if len(found) == 1}
    unclaimed = [column for column in numeric if column not in columns.values()]
    columns |= dict(zip([n for n in _POSITIONS if n not in columns], unclaimed, strict=False))
    if "delay" not in columns or "recalled" not in columns:
        raise InputError("The table needs a column of delays and a column of recall.")
    if header and "trials" in columns and counts_failures(header.cell(columns["trials"])):
        raise InputError("The table has a column of failures in the place of the trials.")
    return columns


def _are_counts(header: _Line | None, rows: list[_Line], columns: list[int]) -> bool:
    lines = [header, *rows] if header else rows
    return not any(_PERCENT.search(line.cell(column)) for line in lines for column in columns)


def _decimal_mark(cells: list[str], separator: str) -> str | None:
    """The mark that the table's own numbers show, or None where they leave it open."""
    marks = {
        found[-1]
        for cell in cells
        if _NUMBER.fullmatch(cell) and not _MAYBE_THOUSANDS.fullmatch(cell)
        if (found := re.findall(r"[.,]", cell))
    }
    if len(marks) == 1:
        return str(marks.pop())
    return "." if separator != ";" and not any("," in cell for cell in cells) else None


def _parse(row: _Line, column: int, name: str, mark: str | None) -> float:
    cell = row.cell(column)
    digits = re.sub(r"[\s'’%]", "", cell)
    if grouped := _MAYBE_THOUSANDS.match(digits):
        if mark is None:
            raise InputError(
                f"Line {row.number}: in {cell!r}, {grouped[1]!r} may mark decimals or thousands. "
                "Use a decimal point and no thousands mark."
            )
        if grouped[1] != mark:
            digits = digits.replace(grouped[1], "")
    try:
        value = float(digits.replace(",", ".")) if _NUMBER.fullmatch(cell) else math.nan
    except ValueError:
        value = math.nan
    if not abs(value) < 1e15:
        problem = f"{cell[:30]!r} is not a usable number" if cell else "is missing"
        raise InputError(f"Line {row.number}: the {name} value {problem}.")
    return value


def _refuse(rows: list[_Line], wrong: Floats, problem: str) -> None:
    if wrong.any():
        row = rows[int(wrong.argmax())]
        raise InputError(f"Line {row.number} ({' | '.join(filter(None, row.cells))}): {problem}.")
