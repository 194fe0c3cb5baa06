"""Feedback and answer keys, each as one HTML file that reads offline.

Feedback is built from the cells that a student may see, and shows no output: a student's code runs
beside the hidden tests and could print them. nbgrader's own feedback shows the tests themselves.
"""

from collections.abc import Iterator
from html import escape

from nbformat import NotebookNode

from ..cells import TITLE_ID, grade_id, is_answer, is_graded, problem_of
from ..intake.restore import OWN_CELL
from ..judging.mishaps import mishap
from ..marks.gradebook import Mark, Marks
from .markup import render

POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
STYLE = """
:root { color-scheme: light dark; }
body { font: 1rem/1.55 system-ui, sans-serif; max-width: 48rem; margin: auto; padding: 1rem; }
h2 { margin-top: 2.5rem; }
pre, .written { background: #8882; padding: 0.1rem 0.8rem; border-radius: 0.3rem; }
pre { padding: 0.8rem; font-size: 0.78rem; }
pre, .math { overflow-x: auto; overflow-y: hidden; }
.math.inline { overflow: visible; }
p, li { overflow-wrap: anywhere; }
img { max-width: 100%; }
th, td { text-align: left; padding: 0.2rem 1.5rem 0.2rem 0; }
mtd[columnalign=left] { text-align: -webkit-left; text-align: left; }
mtd[columnalign=right] { text-align: -webkit-right; text-align: right; }
.full, .short, .comment { border-left: 0.3rem solid #0072b2; padding-left: 0.7rem; }
.full { border-color: #009e73; }
.short { border-color: #d55e00; }
"""


def feedback_page(
    name: str, student: str, remarks: list[str], notebook: NotebookNode, marks: Marks
) -> str:
    def summary(problem: str | None) -> str:
        own = [mark for key, mark in marks.cells.items() if problem in (None, problem_of(key))]
        pending = sum(mark.out_of for mark in own if mark.is_awaited)
        total = f"{marks.score(problem):g} of {sum(mark.out_of for mark in own):g}"
        return total + (f", with {pending:g} still to be marked" if pending else "")

    body = [f"<p><strong>Total: {summary(None)}.</strong></p><table>"]
    for problem in notebook.metadata.lecturelib.problems:
        body.append(f"<tr><td>{escape(problem)}</td><td>{summary(problem)}</td></tr>")
    body += ["</table><ul>", *(f"<li>{escape(note)}</li>" for note in remarks), "</ul>"]
    for cell in notebook.cells:
        body += _feedback(cell, marks)
    return _page(_title(name, student), body)


def refusal_page(name: str, student: str, reason: str) -> str:
    text = f"Your submission could not be graded ({reason}). Ask your instructor what to do."
    return _page(_title(name, student), [f"<p>{escape(text)}</p>"])


def key_page(name: str, key: NotebookNode) -> str:
    return _page(f"{name}: answer key", [_shown(cell) for cell in key.cells[1:]])


def _feedback(cell: NotebookNode, marks: Marks) -> Iterator[str]:
    identifier, failure = grade_id(cell), mishap(cell)
    if is_graded(cell) and not is_answer(cell):
        label = cell.source.partition("\n")[0].partition(": ")[2]
        outcome = f" Your code {failure}." if failure else ""
        yield _mark(f"Hidden test ({label})", marks.cells[identifier], outcome)
    elif identifier not in ("", TITLE_ID) or OWN_CELL in cell.metadata:
        yield _shown(cell)
        if failure:
            yield f'<p class="short">In this cell, your code {escape(failure)}.</p>'
        if identifier in marks.cells:
            yield _mark("Written answer", marks.cells[identifier])
        if identifier in marks.comments:
            comment = render(marks.comments[identifier].text)
            yield f'<div class="comment"><strong>The marker says:</strong>{comment}</div>'


def _mark(label: str, mark: Mark, outcome: str = "") -> str:
    if mark.is_awaited and not mark.is_manual:
        return f'<p class="comment">{escape(label)}: still to be marked.</p>'
    text = f"{label}: {mark.score:g} of {mark.out_of:g}.{outcome}"
    return f'<p class="{"full" if mark.score >= mark.out_of else "short"}">{escape(text)}</p>'


def _shown(cell: NotebookNode) -> str:
    if cell.cell_type == "code":
        return f"<pre>{escape(cell.source)}</pre>"
    is_written = is_answer(cell) or OWN_CELL in cell.metadata
    return f'<div class="{"written" * is_written}">{render(cell.source)}</div>'


def _title(name: str, student: str) -> str:
    return f"{name}: feedback for {student}"


def _page(title: str, body: list[str]) -> str:
    head = (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">'
        f"<title>{escape(title)}</title><style>{STYLE}</style><h1>{escape(title)}</h1>"
    )
    return "\n".join([head, *body, "</html>\n"])
