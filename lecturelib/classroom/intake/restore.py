"""Put a student's work into the assignment's own cells, whatever an editor has done to them.

nbgrader's OverwriteCells trusts a submission's metadata to be whole. Here nothing is taken from a
submission but the text of its cells, so no edit to a test or to its points can count.
"""

import copy
import json
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_code_cell, new_markdown_cell
from nbgrader.utils import compute_checksum

from ..cells import TITLE_ID, grade_id, is_answer, is_graded, problem_of
from .inbox import Unusable

MAX_CELLS = 2000
OWN_CELL = "own_cell"  # metadata: the problem in which a student added this cell
IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")
# The usual way to resize a pasted picture.
IMAGE_TAG = re.compile(r"""<img\s[^<>]*?src=["']((?:attachment:|data:image/)[^"']+)["'][^<>]*>""")


@dataclass(frozen=True)
class Sent:
    """A submitted cell. `origin` is the grade id of the cell that it came from, if any."""

    source: str
    is_code: bool
    origin: str
    # Its checksum shows it untouched, though the assignment may have been revised since.
    is_as_released: bool = False


Cells = dict[str, list[Sent]]


def read_submission(content: bytes, release: NotebookNode) -> list[Sent]:
    try:
        raw_cells = json.loads(content)["cells"]
        if len(raw_cells) > MAX_CELLS:
            raise Unusable(f"unreadable: the notebook has over {MAX_CELLS} cells")
        cells = [_sent(raw, release) for raw in raw_cells]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise Unusable("unreadable: the file is not a whole notebook") from error
    if not {cell.origin for cell in cells} - {"", TITLE_ID}:
        raise Unusable("wrong assignment: the notebook has none of this one's problems")
    return cells


def other_assignment(content: bytes, name: str) -> list[str]:
    """Return a note if the notebook was released as another assignment, with shared problems."""
    try:
        released_as = json.loads(content)["metadata"]["lecturelib"]["assignment"]
    except (KeyError, TypeError):
        return []
    return [f"wrong assignment? This notebook is {released_as!s:.60}"] * (released_as != name)


def _sent(raw: dict[str, Any], release: NotebookNode) -> Sent:
    source = "".join(raw.get("source") or "").replace("\r\n", "\n")
    if raw["cell_type"] == "markdown":
        source = _with_pictures(source, raw.get("attachments") or {})
    source = source.encode(errors="replace").decode()
    metadata = raw.get("metadata") or {}
    labels = metadata.get("nbgrader") or {}
    for cell in release.cells:
        # Colab keeps a cell's id in its metadata. Headings name their problem, so they are unique.
        is_heading = cell.cell_type == "markdown" and not is_answer(cell)
        if (
            labels.get("grade_id") == grade_id(cell)
            or cell.id in (raw.get("id"), metadata.get("id"))
            or (is_heading and _is_same(source, cell.source))
        ):
            is_as_released = _checksum_holds(source, cell, labels)
            return Sent(source, raw["cell_type"] == "code", grade_id(cell), is_as_released)
    return Sent(source, raw["cell_type"] == "code", "")


def _with_pictures(markdown: str, attachments: dict[str, Any]) -> str:
    """Put pictures, such as a photograph of a proof, into the text, which is all that is kept."""
    markdown = IMAGE_TAG.sub(r"![](\1)", markdown)
    for name, formats in attachments.items():
        for kind in formats.keys() & IMAGE_TYPES:
            data = "".join("".join(formats[kind]).split())
            links = (f"attachment:{name}", f"<attachment:{name}>", f"attachment:{quote(name)}")
            for link in links:
                markdown = markdown.replace(f"({link})", f"(data:{kind};base64,{data})")
    return markdown


def _checksum_holds(source: str, given: NotebookNode, labels: dict[str, Any]) -> bool:
    cell = NotebookNode(source=source, cell_type=given.cell_type, metadata={"nbgrader": labels})
    try:
        return compute_checksum(from_dict(cell)) == labels["checksum"]
    except (KeyError, TypeError, ValueError, AttributeError):
        return False


def _is_same(text: str, other: str) -> bool:
    return text.split() == other.split()


def restore(
    sent: list[Sent], source: NotebookNode, release: NotebookNode
) -> tuple[NotebookNode, list[str]]:
    """Return the notebook to execute, and notes on what was amiss."""
    copies, added = _sorted_out(sent, release)
    changed = {grade_id(given): _changed(copies[grade_id(given)], given) for given in release.cells}
    notes = [
        f"{problem_of(grade_id(given))}: {fault}"
        for given in release.cells
        for fault in _faults(given, len(copies[grade_id(given)]), bool(changed[grade_id(given)]))
    ]
    for given in filter(is_answer, release.cells):
        identifier = grade_id(given)
        changed[identifier] += _stray_work(given, changed, added, release)
        if not changed[identifier]:
            notes.append(f"{problem_of(identifier)}: not answered")

    notebook = copy.deepcopy(source)
    notebook.cells = []
    for ours, given in zip(source.cells, release.cells, strict=True):
        identifier = grade_id(given)
        notebook.cells += _filled(ours, given, changed[identifier])
        notebook.cells += [_own_cell(cell, identifier) for cell in added[identifier]]
    return notebook, list(dict.fromkeys(notes))


def _sorted_out(sent: list[Sent], release: NotebookNode) -> tuple[Cells, Cells]:
    """Return the copies of each given cell, and the new cells that follow each."""
    copies: Cells = defaultdict(list)
    added: Cells = defaultdict(list)
    last = TITLE_ID
    for cell in sent:
        twins = (
            grade_id(given)
            for given in release.cells
            if problem_of(grade_id(given)) == problem_of(last)
            and _is_same(cell.source, given.source)
        )
        if origin := cell.origin or next(twins, ""):
            copies[origin].append(cell)
            last = origin
        elif cell.source.strip():
            added[last].append(cell)
    return copies, added


def _changed(copies: list[Sent], given: NotebookNode) -> list[Sent]:
    texts = {
        cell.source: cell for cell in copies if cell.source.strip() and not cell.is_as_released
    }
    return [cell for text, cell in texts.items() if not _is_same(text, given.source)]


def _faults(given: NotebookNode, copies: int, is_changed: bool) -> list[str]:
    if grade_id(given) == TITLE_ID:  # students write their names here
        return []
    found = {
        # A lost answer cell is either found again among the new cells, or "not answered".
        "a cell was deleted": copies == 0 and not is_answer(given),
        "a cell was copied": copies > 1,
        "a read-only cell was edited": is_changed and not is_answer(given),
    }
    return [fault for fault, is_found in found.items() if is_found]


def _stray_work(
    answer: NotebookNode, changed: Cells, added: Cells, release: NotebookNode
) -> list[Sent]:
    """Return the part of an answer that was written elsewhere in its problem, and move it out."""
    identifier, problem = grade_id(answer), problem_of(grade_id(answer))
    cells = [cell for cell in release.cells if problem_of(grade_id(cell)) == problem]

    def take(is_wanted: Callable[[Sent], object], start: int = 0) -> list[Sent]:
        taken: list[Sent] = []
        for place in map(grade_id, cells[start:]):
            taken += filter(is_wanted, added[place])
            added[place] = [cell for cell in added[place] if not is_wanted(cell)]
        return taken

    if answer.cell_type == "code":
        if not changed[identifier]:
            return take(lambda cell: cell.is_code)
        # Nothing tells a student that a correction below the hidden tests comes too late.
        names = "|".join(re.findall(r"^def (\w+)", answer.source, re.M)) or "(?!)"
        redefines = re.compile(rf"^def ({names})\(", re.M)
        return take(lambda c: c.is_code and redefines.search(c.source), cells.index(answer))
    prose = take(lambda cell: not cell.is_code)
    if prose or changed[identifier] or sum(map(is_answer, cells)) > 1:
        return prose
    # Whatever the student wrote in this problem, a person must see it.
    in_statement, changed[problem] = changed[problem], []
    return in_statement + take(lambda cell: True)


def _filled(ours: NotebookNode, given: NotebookNode, changed: list[Sent]) -> list[NotebookNode]:
    identifier = grade_id(given)
    if not is_answer(given):
        # An edited statement may hold an answer, and an edited set-up an import.
        is_test = is_graded(given) or "_check" in identifier
        edits = [] if is_test else [_own_cell(cell, identifier) for cell in changed]
        return [*edits, copy.deepcopy(ours)]
    answer = copy.deepcopy(given)
    if given.cell_type == "markdown":
        answer.source = "\n\n".join(_inert(cell.source) for cell in changed) or given.source
        return [answer, new_markdown_cell(f"*For the marker only.*\n\n{ours.source}")]
    # Each copy runs as a cell of its own, so that an abandoned one cannot spoil the rest.
    code = [Sent(cell.source, True, "") for cell in changed]
    answer.source = code.pop().source if code else given.source
    return [*(_own_cell(cell, identifier) for cell in code), answer]


def _own_cell(cell: Sent, near: str) -> NotebookNode:
    metadata = {OWN_CELL: problem_of(near)}
    if cell.is_code:
        return new_code_cell(cell.source, metadata=metadata)
    return new_markdown_cell(_inert(cell.source), metadata=metadata)


def _inert(markdown: str) -> str:
    """Break up HTML tags, which formgrader would obey. In a formula the space changes nothing."""
    return re.sub(r"<(?=[A-Za-z/!?])", "< ", markdown)
