"""Name what went wrong in a cell, in words that give nothing of a hidden test away."""

import builtins

from nbformat import NotebookNode

from ..cells import grade_id, problem_of
from ..intake.restore import OWN_CELL
from .execute import INSTALL
from .guard import CUT_SHORT
from .kernel import DIED, TIMED_OUT, error_name

WRONG_RESULT = "gave a wrong result"
UNFINISHED = "is unfinished"
PHRASES = {
    TIMED_OUT: "ran out of time",
    DIED: "killed the kernel",
    "MemoryError": "ran out of memory",
    "_ArrayMemoryError": "ran out of memory",
    "StdinNotImplementedError": "called input()",
    "ModuleNotFoundError": "imported a package that the book does not install",
    "SystemExit": "called exit()",
    "AssertionError": WRONG_RESULT,
    "NotImplementedError": UNFINISHED,
    **dict.fromkeys(
        ("SyntaxError", "IndentationError", "TabError", "_IncompleteInputError"),
        "has a syntax error",
    ),
}


def mishap(cell: NotebookNode) -> str | None:
    name = error_name(cell.get("outputs", []))
    if name is None or name in PHRASES:
        return name and PHRASES[name]
    # Any other name was chosen by the student's code, which has seen the hidden inputs.
    return f"raised {name if hasattr(builtins, name) else 'an error'}"


def run_notes(notebook: NotebookNode, known: list[str]) -> list[str]:
    """Add to the `known` notes each problem's mishaps, other than a plainly wrong answer."""
    notes = list(known)
    for cell in notebook.cells:
        problem = cell.metadata.get(OWN_CELL) or problem_of(grade_id(cell))
        phrase = mishap(cell)
        if phrase not in (None, WRONG_RESULT) and f"{problem}: not answered" not in known:
            notes.append(f"{problem}: {phrase}")
        if cell.cell_type == "code" and INSTALL.search(cell.source):
            notes.append(f"{problem}: an install command was skipped")
        if any(CUT_SHORT in output.get("text", "") for output in cell.get("outputs", [])):
            notes.append(f"{problem}: printed too much")
    return list(dict.fromkeys(notes))
