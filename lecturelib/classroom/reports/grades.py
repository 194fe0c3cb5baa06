"""Write grades.csv and the feedback pages from what the gradebook now holds."""

import csv
import io
from dataclasses import replace
from pathlib import Path

from ...course.errors import BookError
from ...course.execution import read_notebook
from ...course.files import write_file
from ..assignment import Assignment, Record
from ..cells import is_graded, problem_of
from ..intake.matching import match_roster, possible_duplicates
from ..intake.names import name_words
from ..intake.roster import Enrolled
from ..intake.senders import Sender
from ..marks.gradebook import Marks, fetch_marks
from .pages import feedback_page, refusal_page

Row = dict[str, str | float]
PERSON_COLUMNS = ("student", "name", "lms_id", "late")
TOTAL_COLUMNS = ("total", "out_of", "awaiting_marking", "status")


def report(assignment: Assignment, roster: list[Enrolled] | None) -> tuple[Path, list[Row]]:
    release = assignment.read("release")
    problems = release.metadata.lecturelib.problems
    out_of = sum(cell.metadata.nbgrader.points for cell in filter(is_graded, release.cells))
    records = list(assignment.records().values())
    senders = {record.student: Sender(record.name, record.lms_id) for record in records}
    matches = match_roster(senders, roster or [])
    doubts = possible_duplicates(senders, matches)
    rows = []
    for record in records:
        people = [(roster or [])[index] for index in matches[record.student]]
        shown = _as_enrolled(record, people[0]) if len(people) == 1 else record
        row = _row(shown, _write_feedback(assignment, shown), problems)
        notes = [str(row["status"]), *record.file_notes]
        notes += [f"may be the same student as {other}" for other in doubts[record.student]]
        if roster is not None and len(people) != 1:
            notes.append("fits several on the roster" if people else "not on the roster")
        rows.append(row | {"status": "; ".join(notes)})
    rows += _missing(roster or [], matches)
    rows.sort(key=lambda row: (name_words(str(row["name"])), str(row.get("student", ""))))
    path = assignment.reports / "grades.csv"
    columns = [*PERSON_COLUMNS, *problems, *TOTAL_COLUMNS]
    try:
        assignment.replace(path, _csv(columns, [row | {"out_of": out_of} for row in rows]))
    except PermissionError as error:
        raise BookError(f"cannot write {path}. Close it in the spreadsheet, and rerun.") from error
    return path, rows


def _as_enrolled(record: Record, person: Enrolled) -> Record:
    return replace(record, name=person.name, lms_id=record.lms_id or person.lms_id)


def _write_feedback(assignment: Assignment, record: Record) -> Marks | None:
    path = assignment.page("feedback", record.student)
    if record.refusal:
        write_file(
            path, refusal_page(assignment.name, record.name or record.student, record.refusal)
        )
        return None
    with assignment.gradebook() as gradebook:
        marks = fetch_marks(gradebook, assignment.name, record.student)
    notebook = read_notebook(assignment.notebook("autograded", record.student))
    write_file(
        path,
        feedback_page(
            assignment.name, record.name or record.student, record.run_notes, notebook, marks
        ),
    )
    return marks


def _row(record: Record, marks: Marks | None, problems: list[str]) -> Row:
    """A notebook that could not be graded gets empty cells, which no one will take for zeros."""
    row: Row = {"student": record.student, "name": record.name, "lms_id": record.lms_id}
    row |= {"late": "yes" if record.late else "", "status": record.refusal}
    if marks is None:
        return row
    stale = [key for key, mark in marks.cells.items() if mark.is_awaited and mark.is_manual]
    notes = [f"{problem_of(key)}: changed since it was marked" for key in stale]
    high = [key for key, mark in marks.cells.items() if mark.score > mark.out_of]
    notes += [f"{problem_of(key)}: marked above its maximum" for key in high]
    notes += ["replaced an earlier notebook"] * (len(record.versions) > 1)
    status = "; ".join(dict.fromkeys(["graded", *record.run_notes, *notes]))
    row |= {problem: marks.score(problem) for problem in problems}
    return row | {"total": marks.score(), "awaiting_marking": marks.awaited, "status": status}


def _missing(roster: list[Enrolled], matches: dict[str, list[int]]) -> list[Row]:
    found = {rows[0] for rows in matches.values() if len(rows) == 1}
    doubtful = {row: student for student, rows in matches.items() for row in rows}
    return [
        {
            "name": person.name,
            "lms_id": person.lms_id,
            "status": "missing" + (f"; may be {doubtful[row]}" if row in doubtful else ""),
        }
        for row, person in enumerate(roster)
        if row not in found
    ]


def _csv(columns: list[str], rows: list[Row]) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, columns)
    writer.writeheader()
    writer.writerows({column: _field(value) for column, value in row.items()} for row in rows)
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles accents


def _field(value: str | float) -> str:
    if not isinstance(value, str):
        return f"{value:g}"
    is_formula = value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value
