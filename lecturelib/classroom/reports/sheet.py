"""grades.csv. It is written from the gradebook, but never over a mark that someone typed into it.

A typed mark is not taken in either: a spreadsheet that was left open, and saved later, would
look just the same, and put old marks back.
"""

import csv
import io
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from ...course.errors import BookError
from ...course.files import write_file
from ..assignment import Assignment
from ..cells import is_graded, problem_of
from ..intake.tables import read_table
from ..marks.gradebook import Marks, class_marks

Row = dict[str, str | float]
Cells = dict[str, str]
PERSON_COLUMNS = ("student", "name", "lms_id", "late")
TOTAL_COLUMNS = ("total", "out_of", "awaiting_marking", "status")
MOST_LISTED = 20


def mark_columns(marks: Marks) -> Row:
    scores: Row = {problem_of(key): marks.score(problem_of(key)) for key in marks.cells}
    return scores | {"total": marks.score()}


class Sheet:
    def __init__(self, assignment: Assignment, release: NotebookNode) -> None:
        self.assignment = assignment
        self.path = assignment.reports / "grades.csv"
        self._as_written = assignment.reports / ".grades-as-written.csv"
        self._problems: list[str] = release.metadata.lecturelib.problems
        self._out_of = sum(c.metadata.nbgrader.points for c in filter(is_graded, release.cells))

    def write(self, rows: list[Row], gradebook: Any) -> None:
        self.require_untyped(gradebook)
        text = io.StringIO()
        writer = csv.DictWriter(text, [*PERSON_COLUMNS, *self._problems, *TOTAL_COLUMNS])
        writer.writeheader()
        for row in rows:
            writer.writerow({k: _field(v) for k, v in (row | {"out_of": self._out_of}).items()})
        content = text.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles accents
        try:
            self.assignment.replace(self.path, content)
        except PermissionError as error:
            raise BookError(
                f"cannot write {self.path}. Close it in the spreadsheet, and rerun."
            ) from error
        write_file(self._as_written, content)

    def require_untyped(self, gradebook: Any) -> None:
        if not self.path.is_file():
            return
        content = self.path.read_bytes()
        if self._as_written.is_file() and self._as_written.read_bytes() == content:
            return
        if typed := list(self._typed(dict(class_marks(gradebook, self.assignment.name)))):
            rest = [f"and {len(typed) - MOST_LISTED} more"] * (len(typed) > MOST_LISTED)
            raise BookError(
                "\n  ".join(
                    [f"{self.path} has marks that were typed in:", *typed[:MOST_LISTED], *rest]
                )
                + "\nMarks are kept in the gradebook. Give these with 'mark', and run this command "
                "again. To go on without them, rename the file."
            )
        write_file(self._as_written, content)

    def _typed(self, marks: dict[str, Marks]) -> Iterator[str]:
        """Describe each mark that is neither what we wrote nor what the gradebook holds."""
        columns = [*self._problems, "total"]
        written = self._read(self._as_written) if self._as_written.is_file() else []
        before = {_identity(row): row for _, row in written}
        now = self._read(self.path)
        # A spreadsheet may rewrite an id such as 007. Its marks are then those of a lost row.
        lost = before.keys() - {_identity(row) for _, row in now}
        unclaimed = Counter(tuple(_number(before[key].get(c)) for c in columns) for key in lost)
        for number, row in now:
            for column in row.keys() - {*PERSON_COLUMNS, *self._problems, *TOTAL_COLUMNS}:
                if row[column].strip() and column not in before.get(_identity(row), {}):
                    yield f"row {number}, {_identity(row)}, {column}: {row[column]}"
            student, old = _identity(row), before.get(_identity(row))
            values = tuple(_number(row.get(column)) for column in columns)
            if old is None and unclaimed[values]:
                unclaimed[values] -= 1
                continue
            known: list[Mapping[str, str | float]] = [old or {}]
            known += [mark_columns(marks[student])] if student in marks else []
            if not written and student in marks:  # format 1 kept no copy; marking may have followed
                known.append(_automatic(marks[student]))
            for column, value in zip(columns, values, strict=True):
                if value is not None and all(value != _number(k.get(column)) for k in known):
                    yield f"row {number}, {student}, {column}: {row[column]}"

    def _read(self, path: Path) -> list[tuple[int, Cells]]:
        try:
            table = read_table(path, [*PERSON_COLUMNS, *self._problems, *TOTAL_COLUMNS])
        except BookError as error:
            raise BookError(f"{error} It may hold typed marks; to go on, rename it.") from error
        return [(number, dict(zip(table.header, row, strict=True))) for number, row in table.rows]


def _identity(row: Cells) -> str:
    return row.get("student") or f"{row.get('name', '')} {row.get('lms_id', '')}".strip()


def _automatic(marks: Marks) -> Row:
    cells = {key: replace(mark, score=mark.automatic or 0) for key, mark in marks.cells.items()}
    return mark_columns(Marks(cells, {}))


def _number(cell: str | float | None) -> float | str | None:
    """Return a mark as a number if it is one, however a spreadsheet has spelled it."""
    text = "" if cell is None else _field(cell).strip()
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return text or None


def _field(value: str | float) -> str:
    if not isinstance(value, str):
        return f"{value:g}"
    is_formula = value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value
