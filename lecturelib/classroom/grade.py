"""Grade every filed notebook whose marks are missing or stale, several at a time."""

import hashlib
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice

from nbformat import NotebookNode

from .._progress import say
from ..course.errors import BookError
from ..course.execution import KERNELS, read_notebook
from ..course.files import notebook_text, write_file
from .assignment import Assignment, Record
from .cells import grade_id
from .intake.inbox import Unusable
from .intake.restore import other_assignment, read_submission, restore
from .judging.execute import execute
from .judging.kernel import Limits
from .judging.mishaps import run_notes
from .marks.gradebook import store_marks

Outcome = tuple[NotebookNode, list[str]]


def grade(assignment: Assignment, limits: Limits, *, again: bool) -> None:
    """Each student's marks are stored as they arrive, so an interrupted run can be resumed."""
    source, release = assignment.read("source"), assignment.read("release")
    _require_in_step(assignment, source, release)

    def digest(record: Record) -> str:
        content = assignment.notebook("submitted", record.student).read_bytes()
        return hashlib.sha256(content + repr((source.cells, limits)).encode()).hexdigest()

    def run(record: Record) -> Outcome:
        content = assignment.notebook("submitted", record.student).read_bytes()
        notebook, notes = restore(read_submission(content, release), source, release)
        notes += other_assignment(content, assignment.name)
        execute(notebook, limits)
        return notebook, run_notes(notebook, notes)

    def is_current(record: Record) -> bool:
        is_kept = assignment.notebook("autograded", record.student).is_file()
        return is_kept and record.student in entered and record.graded == digest(record)

    usable = _usable_records(assignment)
    with assignment.gradebook() as gradebook:
        entered = {s.student_id for s in gradebook.assignment_submissions(assignment.name)}
    due = [record for record in usable if again or not is_current(record)]
    say(f"Grading {len(due)} of {len(usable)} notebooks; any others are unchanged ...")
    waiting, finished = iter(due), 0
    running: dict[Future[Outcome], Record] = {}
    with ThreadPoolExecutor(KERNELS) as pool:
        try:
            while finished < len(due):
                # Only as many notebooks as there are kernels are ever in memory.
                for record in islice(waiting, KERNELS - len(running)):
                    running[pool.submit(run, record)] = record
                for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
                    record, finished = running.pop(future), finished + 1
                    _store(assignment, record, future, digest(record))
                    verdict = record.refusal or "; ".join(record.run_notes) or "ok"
                    say(f"[{finished}/{len(due)}] {record.student}: {verdict}")
        except BaseException:
            limits.cancelled.set()
            raise


def _usable_records(assignment: Assignment) -> list[Record]:
    records = assignment.records().values()
    for record in records:
        if not (record.refusal or assignment.notebook("submitted", record.student).is_file()):
            record.refusal = "no notebook: it was deleted from the course folder"
            assignment.save(record)
    return [record for record in records if not record.refusal]


def _require_in_step(assignment: Assignment, source: NotebookNode, release: NotebookNode) -> None:
    with assignment.gradebook() as gradebook:
        entries = [entry for entry in gradebook.assignments if entry.name == assignment.name]
        entered = {cell.name for e in entries for n in e.notebooks for cell in n.source_cells}
    ids = list(map(grade_id, source.cells))
    if ids != list(map(grade_id, release.cells)) or set(ids) != entered:
        raise BookError(
            f"the source, the release and the gradebook disagree about {assignment.name}'s cells. "
            "Run 'assign' again, with the same problems and --force."
        )


def _store(assignment: Assignment, record: Record, future: Future[Outcome], digest: str) -> None:
    try:
        notebook, record.run_notes = future.result()
    except Unusable as error:  # the filed copy was replaced by hand
        record.refusal = str(error)
    else:
        path = assignment.notebook("autograded", record.student)
        before = read_notebook(path) if path.is_file() else None
        with assignment.gradebook() as gradebook:
            store_marks(gradebook, assignment.name, record.student, notebook, before)
        write_file(path, notebook_text(notebook).encode(errors="replace"))
        record.graded = digest
    assignment.save(record)
