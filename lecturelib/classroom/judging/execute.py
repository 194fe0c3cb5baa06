"""Run a student's cells and the hidden tests, so that one bad cell costs nothing but itself."""

import base64
import re
from collections.abc import Iterator
from contextlib import closing, suppress

from nbformat import NotebookNode
from nbformat.v4 import new_output

from ..bank.problems import without_solution
from ..cells import grade_id, is_answer, is_check, is_setup, is_test, owner, set_failure
from ..status import Note, Status
from .failures import NAMES, STATUSES
from .limits import NOTEBOOK_FACTOR, OUTPUT_CHARACTERS
from .messages import Prepare, Result
from .session import FATAL, Bench, Session

MAX_OUTPUTS = 100
NOTEBOOK_CHARACTERS = 20_000_000  # of all the outputs that are stored
# What a test fails with when the answer needs something that a later cell defines.
TOO_EARLY = (Note(Status.RAISED, "NameError"), Note(Status.UNFINISHED))
BINDING = re.compile(r"^(?:def|class) (\w+)|^(\w+) *=", re.M)
# The worker is the student's to command, so it may choose only among these.
FAILURES = {
    *map(Note, (*STATUSES.values(), *FATAL, Status.NOT_RUN)),
    *(Note(Status.RAISED, name) for name in NAMES.values()),
}


def results(
    cells: list[NotebookNode], source: NotebookNode, bench: Bench
) -> Iterator[tuple[NotebookNode, Result]]:
    """Run code cells in the order given. `source` is the assignment, with its solutions."""
    last = max((index for index, cell in enumerate(cells) if not is_test(cell)), default=0)
    postponed = []
    with closing(Session(bench)) as session:
        for index, cell in enumerate(cells):
            if is_test(cell):
                result = session.test(_problem(source, owner(cell)), cell.source)
                is_early = result.failure in TOO_EARLY and index < last
                if is_early or (result.failure and _is_revised_later(cells, index)):
                    postponed.append(cell)
                    continue
            elif grade_id(cell) or session.seconds < NOTEBOOK_FACTOR * bench.limits.seconds:
                result = session.run(cell.source)
            else:
                result = Result(Note(Status.NOT_RUN))
            yield cell, result
        for cell in postponed:
            yield cell, session.test(_problem(source, owner(cell)), cell.source)


def execute(cells: list[NotebookNode], source: NotebookNode, bench: Bench) -> list[Note]:
    """Store in each cell its outputs, and its failure if it has one. Return what was amiss."""
    notes, room = [], NOTEBOOK_CHARACTERS
    for count, (cell, result) in enumerate(results(cells, source, bench), 1):
        size = sum(len(output.text) + len(output.png) for output in result.outputs)
        cell.execution_count, cell.outputs = count, _outputs(result) if size <= room else []
        room -= size if size <= room else 0
        if result.failure:
            failure = result.failure if result.failure in FAILURES else Note(Status.RAISED)
            set_failure(cell, failure)
            name, trace = failure.detail or failure.status.value, result.trace[-OUTPUT_CHARACTERS:]
            cell.outputs.append(
                new_output("error", ename=name, evalue="", traceback=[trace or name])
            )
            if failure.status is not Status.WRONG_RESULT:
                notes.append(Note(failure.status, failure.detail, owner(cell)))
        if result.has_skipped_install:
            notes.append(Note(Status.INSTALL_SKIPPED, problem=owner(cell)))
        if result.is_cut_short:
            notes.append(Note(Status.PRINTED_TOO_MUCH, problem=owner(cell)))
    return notes


def _is_revised_later(cells: list[NotebookNode], test: int) -> bool:
    """Say whether a cell that the student added below a test sets a name in that problem's work."""
    work = [c for c in cells[:test] if owner(c) == owner(cells[test]) and _is_the_student_s(c)]
    used = set(re.findall(r"\w+", "\n".join(cell.source for cell in work)))
    later = "\n".join(cell.source for cell in cells[test:] if not grade_id(cell))
    return not used.isdisjoint(map("".join, BINDING.findall(later)))


def _is_the_student_s(cell: NotebookNode) -> bool:
    return is_answer(cell) or not grade_id(cell)


def _problem(source: NotebookNode, problem: str) -> Prepare:
    code = [cell for cell in source.cells if cell.cell_type == "code" and not is_test(cell)]
    own = [cell for cell in code if owner(cell) == problem]
    return Prepare(
        setup=[cell.source for cell in own if is_setup(cell)],
        solution=next(cell.source for cell in own if is_answer(cell)),
        checks=[cell.source for cell in own if is_check(cell)],
        given=[without_solution(cell.source) for cell in code[: code.index(own[-1]) + 1]],
    )


def _outputs(result: Result) -> list[NotebookNode]:
    outputs = []
    for output in result.outputs[:MAX_OUTPUTS]:
        text = output.text[:OUTPUT_CHARACTERS]
        if not output.png:
            outputs.append(new_output("stream", name="stdout", text=text))
            continue
        with suppress(ValueError):
            png = base64.b64encode(base64.b64decode(output.png)).decode()
            outputs.append(new_output("display_data", data={"text/plain": text, "image/png": png}))
    if result.is_cut_short:
        outputs.append(new_output("stream", name="stdout", text="\n[output cut short]\n"))
    return outputs
