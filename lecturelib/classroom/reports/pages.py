"""Feedback and answer keys, each as one HTML file that reads offline.

Feedback is built from the cells that a student may see, and shows no output: a student's code is
given the hidden inputs and could print them. nbgrader's own feedback shows the tests themselves.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from nbformat import NotebookNode

from ..cells import TITLE_ID, grade_id, is_answer, is_graded, problem_of
from ..marks.gradebook import Comment, Mark, Marks
from .markup import is_for_marker, is_students, render, render_cells
from .mathjax import TEMPLATES, typesetter
from .wording import mishap

ENVIRONMENT = Environment(
    loader=FileSystemLoader(TEMPLATES),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
ENVIRONMENT.filters["points"] = "{:g}".format
ENVIRONMENT.filters["comment"] = lambda text: render(text, is_comment=True)
ENVIRONMENT.filters["typesetter"] = typesetter


@dataclass(frozen=True)
class Entry:
    """What the student is told of one cell. A hidden test has a name, and no code."""

    test: str | None
    code: str | None
    prose: Markup | None
    is_students: bool
    failure: str | None
    mark: Mark | None
    comment: Comment | None


@dataclass(frozen=True)
class Subtotal:
    score: float
    out_of: float
    awaited: float


def feedback_page(
    name: str, student: str, remarks: list[str], notebook: NotebookNode, marks: Marks
) -> str:
    problems = notebook.metadata.lecturelib.problems
    return ENVIRONMENT.get_template("feedback.html").render(
        name=name,
        student=student,
        remarks=remarks,
        total=_subtotal(marks),
        problems={problem: _subtotal(marks, problem) for problem in problems},
        entries=_entries(notebook.cells, marks),
    )


def refusal_page(name: str, student: str, reason: str) -> str:
    template = ENVIRONMENT.get_template("refusal.html")
    return template.render(name=name, student=student, reason=reason)


def key_page(name: str, key: NotebookNode) -> str:
    cells = [(c, None if c.cell_type == "code" else render(c.source)) for c in key.cells[1:]]
    return ENVIRONMENT.get_template("key.html").render(name=name, cells=cells, is_answer=is_answer)


def _subtotal(marks: Marks, problem: str | None = None) -> Subtotal:
    own = [mark for key, mark in marks.cells.items() if problem in (None, problem_of(key))]
    return Subtotal(
        score=sum(mark.score for mark in own),
        out_of=sum(mark.out_of for mark in own),
        awaited=sum(mark.out_of for mark in own if mark.is_awaited),
    )


def _entries(cells: list[NotebookNode], marks: Marks) -> Iterator[Entry]:
    shown = [cell for cell in cells if not is_for_marker(cell)]
    prose = render_cells(shown)
    for index, cell in enumerate(shown):
        identifier, is_test = grade_id(cell), is_graded(cell) and not is_answer(cell)
        if identifier != TITLE_ID:
            yield Entry(
                test=cell.source.partition("\n")[0].partition(": ")[2] if is_test else None,
                code=None if is_test or index in prose else cell.source,
                prose=prose.get(index),
                is_students=is_students(cell),
                failure=mishap(cell),
                mark=marks.cells.get(identifier),
                comment=marks.comments.get(identifier),
            )
