"""Turn a notebook's Markdown into inert HTML, for the marking screen and the feedback alike."""

from functools import lru_cache
from itertools import count, pairwise

from markupsafe import Markup
from nbformat import NotebookNode

from ..cells import OWN_CELL, grade_id, is_answer
from .equations import formula_html, labels_of
from .markdown import MAX_CHARACTERS, PLACEHOLDER, Draft, parse
from .sanitizer import sanitize

_parse_given = lru_cache(maxsize=128)(parse)  # every student's page repeats the statements


def is_students(cell: NotebookNode) -> bool:
    return is_answer(cell) or OWN_CELL in cell.metadata


def is_for_marker(cell: NotebookNode) -> bool:
    """Tell if this is the solution and rubric that follow a proof, which the student never had."""
    return not grade_id(cell) and OWN_CELL not in cell.metadata


def render(markdown: str, *, is_comment: bool = False) -> Markup:
    """Render text that stands alone, and so has no equation numbers but its own tags."""
    draft = parse(markdown, is_comment=is_comment)
    return _finish(draft, {}, _labels(draft, {}))


def render_cells(cells: list[NotebookNode]) -> dict[int, Markup]:
    """Render a submission's Markdown cells, by position, with the numbers that the student saw."""
    drafts, counter, unseen = _drafts(cells), count(1), _unseen(cells)
    numbers: dict[int, dict[str, int]] = {}
    given_labels: dict[str, str] = {}
    all_labels: dict[str, str] = {}
    for index, draft in drafts.items():
        keys = [key for key, formula in draft.formulas.items() if formula.is_numbered]
        numbers[index] = {} if index in unseen else {key: next(counter) for key in keys}
        labels = _labels(draft, numbers[index])
        all_labels |= labels
        if not is_students(cells[index]):
            given_labels |= labels
    # Students reuse a label from problem to problem, so a cell's own comes first.
    return {
        index: _finish(
            draft,
            numbers[index],
            (all_labels if is_students(cells[index]) else given_labels)
            | _labels(draft, numbers[index]),
        )
        for index, draft in drafts.items()
    }


def _drafts(cells: list[NotebookNode]) -> dict[int, Draft]:
    drafts, room = {}, MAX_CHARACTERS
    for index, cell in enumerate(cells):
        if cell.cell_type == "markdown" and is_students(cell):
            drafts[index] = parse(cell.source, room=room)
            room -= drafts[index].characters_parsed
        elif cell.cell_type == "markdown":
            drafts[index] = _parse_given(cell.source)
    return drafts


def _unseen(cells: list[NotebookNode]) -> set[int]:
    """Return the cells that the student's notebook lacked: solutions, and statements put back."""
    restored = {
        index
        for index, (edited, cell) in enumerate(pairwise(cells), 1)
        if OWN_CELL in edited.metadata
        and not is_students(cell)
        and edited.source.partition("\n")[0] == cell.source.partition("\n")[0]
    }
    return restored | {index for index, cell in enumerate(cells) if is_for_marker(cell)}


def _labels(draft: Draft, numbers: dict[str, int]) -> dict[str, str]:
    return {
        label: target
        for key, formula in draft.formulas.items()
        for label, target in labels_of(formula, numbers.get(key)).items()
    }


def _finish(draft: Draft, numbers: dict[str, int], labels: dict[str, str]) -> Markup:
    formulas = {
        key: formula_html(formula, numbers.get(key), labels)
        for key, formula in draft.formulas.items()
    }
    html = sanitize(PLACEHOLDER.sub(lambda key: formulas.pop(key[0], key[0]), draft.html))
    # Base64 is safe anywhere. Each picture goes in once, or a short text could make a vast page.
    pictures = dict(draft.pictures)
    return Markup(PLACEHOLDER.sub(lambda key: pictures.pop(key[0], ""), html))
