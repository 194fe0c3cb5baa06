"""Time `grade` against plain `nbgrader autograde` on a synthetic class, and watch its memory."""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from lecturelib.classroom.assignment import Assignment
from lecturelib.classroom.bank.catalog import read_bank, select
from lecturelib.classroom.bank.problems import Problem, Role
from lecturelib.classroom.cells import grade_id, is_answer, problem_of
from lecturelib.classroom.marks.custody import open_gradebook
from lecturelib.classroom.marks.gradebook import class_marks
from lecturelib.course.execution import read_notebook
from lecturelib.course.files import notebook_text, write_file

BANK = Path(__file__).resolve().parent.parent / "exercises"
NAME = "hw"
LECTURELIB = (sys.executable, "-m", "lecturelib")
GRADERS = {
    "grade": (*LECTURELIB, "grade", NAME, "submitted", "--course", "."),
    "nbgrader": (sys.executable, "-m", "nbgrader", "autograde", NAME),
}


@dataclass(frozen=True)
class Timing:
    seconds: float
    own_mb: float
    total_mb: float


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="run.py bench grading", description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100])
    parser.add_argument("--chapter", default="10", help="assign this chapter's problems")
    parser.add_argument("--alone", action="store_true", help="leave out nbgrader")
    options = parser.parse_args(arguments)
    problems = select(read_bank(BANK), [options.chapter], [])
    print("grader    students  seconds  a student  grader MB  all processes MB")
    for size in options.sizes:
        with tempfile.TemporaryDirectory() as name:
            course = Path(name, "course")
            assign = ("assign", NAME, "--bank", str(BANK), "--chapters", options.chapter)
            subprocess.run([*LECTURELIB, *assign], cwd=name, check=True, capture_output=True)
            _hand_in(Assignment(course, NAME), problems, size)
            totals = []
            for grader in ["grade"] if options.alone else GRADERS:
                folder = shutil.copytree(course, Path(name, grader))
                run = _timed(GRADERS[grader], folder)
                print(
                    f"{grader:8}  {size:8}  {run.seconds:7.0f}  {run.seconds / size:9.2f}  "
                    f"{run.own_mb:9.0f}  {run.total_mb:16.0f}",
                    flush=True,
                )
                with open_gradebook(folder) as gradebook:
                    totals.append({who: m.score() for who, m in class_marks(gradebook, NAME)})
            if len(totals[0]) != size or totals[0] != totals[-1]:
                raise SystemExit("Marks are missing, or they differ, so these times mean nothing.")
    return 0


def _hand_in(assignment: Assignment, problems: list[Problem], size: int) -> None:
    """Every third student gives the bank's wrong answers, and the rest its solutions."""
    by_id = {problem.id: problem for problem in problems}
    for student in range(size):
        notebook = read_notebook(assignment.notebook("release"))
        for cell in filter(is_answer, notebook.cells):
            code = Role.ANSWER if student % 3 else Role.WRONG_ANSWER
            role = code if cell.cell_type == "code" else Role.SOLUTION
            cell.source = by_id[problem_of(grade_id(cell))].having(role)[0].source
        write_file(assignment.notebook("submitted", f"student{student}"), notebook_text(notebook))


def _timed(command: tuple[str, ...], folder: Path) -> Timing:
    """Memory is the peak proportional size, which counts a page that forks share once."""
    started, own, total = time.monotonic(), 0.0, 0.0
    with (folder / "log").open("wb") as log:
        process = psutil.Popen(command, cwd=folder, stdout=log, stderr=log)
    while True:
        with suppress(psutil.TimeoutExpired):
            if process.wait(0.5):
                raise SystemExit((folder / "log").read_text(encoding="utf-8")[-2000:])
            return Timing(time.monotonic() - started, own, total)
        with suppress(psutil.Error):
            found = [p.memory_full_info() for p in (process, *process.children(recursive=True))]
            sizes = [getattr(memory, "pss", memory.rss) / 1e6 for memory in found]
            own, total = max(own, sizes[0]), max(total, sum(sizes))
