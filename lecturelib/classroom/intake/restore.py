"""Put a student's work into the assignment's own cells.

The notebook that results is in the assignment's order, for the marker. Its code runs in the
student's order, as it did for them. nbgrader's OverwriteCells would need the metadata to be whole.
"""

import copy
import enum
import re
from collections import defaultdict
from dataclasses import dataclass

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from ..cells import (
    OWN_CELL,
    TITLE_ID,
    grade_id,
    is_answer,
    is_check,
    is_setup,
    is_test,
    owner,
    problem_of,
)
from ..status import Note, Status
from .notebook import Sent, Submission


class Effort(enum.IntEnum):
    NONE = 0
    # Only cells that were added beside untouched answers, perhaps by an editor.
    STRAY = 1
    ANSWERS = 2


@dataclass(frozen=True)
class Work:
    notebook: NotebookNode
    # The code cells to run, hidden tests included.
    order: list[NotebookNode]
    notes: list[Note]
    effort: Effort


def restore(submission: Submission, source: NotebookNode, release: NotebookNode) -> Work:
    restorer = _Restorer(submission.cells, source, release)
    notes = restorer.faults()
    if submission.released_as not in (None, source.metadata.lecturelib.assignment):
        notes.append(Note(Status.RELEASED_AS_OTHER, str(submission.released_as)))
    effort = Effort.STRAY if restorer.written else Effort.NONE
    for answer in filter(is_answer, source.cells):
        is_code = answer.cell_type == "code"
        found = restorer.take_code(answer) if is_code else restorer.take_proof(answer)
        notes += [Note(Status.NOT_ANSWERED, problem=owner(answer))] * (found is Effort.NONE)
        effort = max(effort, found)
    notebook = copy.deepcopy(source)
    notebook.cells = restorer.shown()
    return Work(notebook, restorer.order(), list(dict.fromkeys(notes)), effort)


class _Restorer:
    """A submitted cell is known by its position. Ours get positions among them, to run at."""

    def __init__(self, sent: list[Sent], source: NotebookNode, release: NotebookNode) -> None:
        self._sent, self._source = sent, source
        self._given = {
            grade_id(ours): copy.deepcopy(blank if is_answer(ours) else ours)
            for ours, blank in zip(source.cells, release.cells, strict=True)
        }
        self._copies: dict[str, list[int]] = defaultdict(list)
        for position, cell in enumerate(sent):
            self._copies[cell.place] += [position] * (not cell.is_added)
        # All that the student wrote, until an answer takes it.
        self.written = {
            position: self._own_cell(cell)
            for position, cell in enumerate(sent)
            if cell.source.strip() and not cell.is_untouched
        }
        self._code = [p for p, cell in self.written.items() if cell.cell_type == "code"]
        self._edited = set(self.written)
        self._answered_at: dict[str, int] = {}
        self._unseen: list[tuple[float, NotebookNode]] = []

    def faults(self) -> list[Note]:
        notes = []
        for identifier, cell in self._given.items():
            copies = self._copies[identifier]
            found = {
                # A lost answer cell is either found again among the added cells, or not answered.
                Status.CELL_DELETED: not copies and not is_answer(cell),
                Status.CELL_COPIED: len(copies) > 1,
                Status.CELL_EDITED: self._edits(identifier) and not is_answer(cell),
            }
            if identifier != TITLE_ID:  # students write their names there
                notes += [Note(status, problem=owner(cell)) for status in found if found[status]]
        return notes

    def take_code(self, solution: NotebookNode) -> Effort:
        """Find the cell that answers a problem: the last to define what the tests call."""
        identifier, problem = grade_id(solution), owner(solution)
        tests = "\n".join(
            c.source for c in self._source.cells if is_test(c) and owner(c) == problem
        )
        defined = re.findall(r"^(?:def|class) (\w+)", solution.source, re.M)
        names = "|".join(name for name in defined if re.search(rf"\b{name}\b", tests)) or "(?!)"
        defines = re.compile(rf"^(?:def|class) (?:{names})\b|^(?:{names}) *= *lambda", re.M).search

        near = [p for p in self._code if problem_of(self._sent[p].place) == problem]
        definers = [p for p in self._code if defines(self._sent[p].source)]
        edits = [p for p in self._edits(identifier) if p in self._code]
        # Far from an answer that is there, the same name is more likely a helper than a correction.
        found = [p for p in definers if p in near] or edits or definers or near
        blanks = [p for p in self._copies[identifier] if self._sent[p].is_untouched]
        if not found:
            return Effort.NONE
        if blanks and not edits:  # it may hold helpers, but must not undo the answer
            blank = new_code_cell(self._given[identifier].source)
            self._unseen.append((min(blanks[0], found[0] - 0.5), blank))
        self._answered_at[identifier] = found[-1]
        self._given[identifier].source = self._sent[found[-1]].source
        self.written.pop(found[-1], None)  # one cell may answer two problems
        return Effort.ANSWERS if edits or definers or not blanks else Effort.STRAY

    def take_proof(self, solution: NotebookNode) -> Effort:
        identifier, problem = grade_id(solution), owner(solution)
        near = [p for p in self.written if problem_of(self._sent[p].place) == problem]
        edits = self._edits(identifier)
        found = edits + [p for p in near if self._sent[p].is_added and not self._sent[p].is_code]
        if not found and f"{problem}_answer1" not in self._given:
            found = near  # whatever the student wrote in this problem, a person must see it
        if not found and self._copies[problem]:  # it may have been typed just above the heading
            above = self._copies[problem][0] - 1
            is_prose = above in self.written and self.written[above].cell_type == "markdown"
            found = [above] * (is_prose and self._sent[above].is_added)
        if not found:
            return Effort.NONE
        self._given[identifier].source = "\n\n".join(self._sent[p].source for p in sorted(found))
        for position in found:
            cell = self.written.pop(position, None)
            if cell and cell.cell_type == "code" and position not in edits:
                self._unseen.append((position, cell))
        is_blank = any(self._sent[p].is_untouched for p in self._copies[identifier])
        return Effort.STRAY if is_blank and not edits else Effort.ANSWERS

    def shown(self) -> list[NotebookNode]:
        before: dict[str, list[NotebookNode]] = defaultdict(list)
        after: dict[str, list[NotebookNode]] = defaultdict(list)
        for position, cell in self.written.items():
            sent = self._sent[position]
            is_above = position < self._answered_at.get(sent.place, -1) or not sent.is_added
            (before if is_above else after)[sent.place].append(cell)
        cells = []
        for ours in self._source.cells:
            identifier = grade_id(ours)
            cells += [*before[identifier], self._given[identifier]]
            if is_answer(ours) and ours.cell_type == "markdown":
                cells.append(new_markdown_cell(f"*For the marker only.*\n\n{ours.source}"))
            cells += after[identifier]
        return cells

    def order(self) -> list[NotebookNode]:
        steps: list[tuple[float, NotebookNode]] = [*self.written.items(), *self._unseen]
        for problem in self._source.metadata.lecturelib.problems:
            steps += self._steps(problem)
        steps.sort(key=lambda step: step[0])
        return [cell for _, cell in steps if cell.cell_type == "code"]

    def _steps(self, problem: str) -> list[tuple[float, NotebookNode]]:
        """Place a problem's given cells. The tests come before a later problem can reuse a name."""
        code = {
            k: c for k, c in self._given.items() if owner(c) == problem and c.cell_type == "code"
        }
        if not code:
            return []
        answer = f"{problem}_answer1"
        near = [p for p, cell in enumerate(self._sent) if problem_of(cell.place) == problem]
        blanks = [*self._copies[answer], *near[-1:], len(self._sent)]
        answered = self._answered_at.get(answer, blanks[0])
        first = min([answered, *(p for p in near if self._sent[p].is_code)])
        last = max([answered, *(self._copies[k][0] for k in code if self._copies[k])])
        steps: list[tuple[float, NotebookNode]] = []
        for identifier, cell in code.items():
            copies = self._copies[identifier]
            if is_setup(cell):
                # After any edit, which may hold an import; and never after the answer.
                steps.append((min(copies[0] if copies else first - 0.75, answered - 0.75), cell))
            elif is_check(cell):
                steps += [(p, cell) for p in copies[:1] if self._sent[p].is_untouched]
            else:
                steps.append((answered if is_answer(cell) else last + 0.1, cell))
        return steps

    def _edits(self, identifier: str) -> list[int]:
        return [position for position in self._copies[identifier] if position in self._edited]

    def _own_cell(self, cell: Sent) -> NotebookNode:
        # An answer is code even if the student turned its cell into text by accident.
        # A copy beside an answer that is code was switched off on purpose.
        copies = (self._sent[position] for position in self._copies[cell.place])
        is_draft = any(other.is_code and not other.is_untouched for other in copies)
        is_code = cell.is_code or (not cell.is_added and "_answer" in cell.place and not is_draft)
        new_cell = new_code_cell if is_code else new_markdown_cell
        return new_cell(cell.source, metadata={OWN_CELL: problem_of(cell.place)})
