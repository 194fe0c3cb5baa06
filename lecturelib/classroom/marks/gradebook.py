"""Store and fetch marks in nbgrader's gradebook, without disturbing those given by hand."""

from dataclasses import dataclass
from typing import Any

from nbformat import NotebookNode
from nbgrader.utils import determine_grade

from ..cells import grade_id, is_answer, is_graded, problem_of


@dataclass(frozen=True)
class Mark:
    score: float
    out_of: float
    is_awaited: bool
    is_manual: bool
    # What the hidden test gave, before any marker; None for a written answer that needs one.
    automatic: float | None


@dataclass(frozen=True)
class Comment:
    text: str
    # It was written before the student replaced the answer.
    is_about_earlier_answer: bool = False


@dataclass(frozen=True)
class Marks:
    """One student's marks and the marker's comments, by grade id."""

    cells: dict[str, Mark]
    comments: dict[str, Comment]

    def score(self, problem: str | None = None) -> float:
        return sum(m.score for key, m in self.cells.items() if problem in (None, problem_of(key)))

    @property
    def awaited(self) -> float:
        return sum(mark.out_of for mark in self.cells.values() if mark.is_awaited)


def store_marks(
    gradebook: Any, name: str, student: str, notebook: NotebookNode, before: NotebookNode | None
) -> None:
    """Score an executed notebook. A mark by hand stays, and is up for review if its answer changed.

    nbgrader's SaveAutoGrades would put every such mark up for review after each regrading.
    """
    gradebook.update_or_create_student(student)
    with gradebook.db.no_autoflush:  # or SQLAlchemy warns about nbgrader's half-made entry
        gradebook.update_or_create_submission(name, student)
    grades = {g.name: g for g in gradebook.find_submission_notebook(name, name, student).grades}
    old, new = _answers(before or notebook), _answers(notebook)
    for cell in filter(is_graded, notebook.cells):
        grade, answer = grades[grade_id(cell)], _answer_for(cell)
        grade.auto_score, _ = determine_grade(cell)
        if grade.manual_score is None:
            grade.needs_manual_grade = grade.auto_score is None
        elif old.get(answer) != new.get(answer):
            grade.needs_manual_grade = True
    gradebook.db.commit()


def fetch_marks(gradebook: Any, name: str, student: str) -> Marks:
    entry = gradebook.find_submission_notebook(name, name, student)
    cells = {
        g.name: Mark(
            g.score, g.max_score, g.needs_manual_grade, g.manual_score is not None, g.auto_score
        )
        for g in entry.grades
    }
    return Marks(
        cells, {c.name: Comment(c.manual_comment) for c in entry.comments if c.manual_comment}
    )


def _answers(notebook: NotebookNode) -> dict[str, list[str]]:
    return {grade_id(cell): cell.source.split() for cell in filter(is_answer, notebook.cells)}


def _answer_for(cell: NotebookNode) -> str:
    return grade_id(cell) if is_answer(cell) else f"{problem_of(grade_id(cell))}_answer1"
