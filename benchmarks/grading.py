"""Time `grade` on synthetic classes, and watch its memory."""

import argparse
import csv
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from lecturelib.classroom.bank.catalog import read_bank, select
from lecturelib.classroom.bank.problems import Problem, Role
from lecturelib.classroom.cells import grade_id, is_answer, problem_of
from lecturelib.course.execution import read_notebook
from lecturelib.course.files import notebook_text, write_file

BANK = Path(__file__).resolve().parent.parent / "exercises"
LECTURELIB = (sys.executable, "-m", "lecturelib")


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="run.py bench grading", description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[30, 300])
    parser.add_argument("--chapter", default="10", help="assign this chapter's problems")
    options = parser.parse_args(arguments)
    problems = select(read_bank(BANK), [options.chapter], [])
    print("students  seconds  a student  grader MB  with kernels MB")
    for size in options.sizes:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            assign = ("assign", "hw", "--bank", str(BANK), "--chapters", options.chapter)
            subprocess.run([*LECTURELIB, *assign], cwd=folder, check=True, capture_output=True)
            _hand_in(folder, problems, size)
            seconds, own, total = _grade(folder)
            with (folder / "course/grades/hw/grades.csv").open(encoding="utf-8-sig") as file:
                if [row["status"] for row in csv.DictReader(file)] != ["graded"] * size:
                    raise SystemExit("The class was not graded cleanly, so its time means nothing.")
        print(f"{size:8}  {seconds:7.0f}  {seconds / size:9.2f}  {own:9.0f}  {total:15.0f}")
    return 0


def _hand_in(folder: Path, problems: list[Problem], size: int) -> None:
    """Every third student gives the bank's wrong answers, and the rest its solutions."""
    by_id = {problem.id: problem for problem in problems}
    for student in range(size):
        notebook = read_notebook(folder / "course/release/hw/hw.ipynb")
        for cell in filter(is_answer, notebook.cells):
            code = Role.ANSWER if student % 3 else Role.WRONG_ANSWER
            role = code if cell.cell_type == "code" else Role.SOLUTION
            cell.source = by_id[problem_of(grade_id(cell))].having(role)[0].source
        write_file(folder / "inbox" / f"student{student}.ipynb", notebook_text(notebook))


def _grade(folder: Path) -> tuple[float, float, float]:
    """Return the seconds taken, and the peak resident MB without and with the kernels."""
    started, own, total = time.monotonic(), 0.0, 0.0
    command = [*LECTURELIB, "grade", "hw", "inbox"]
    process = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            sizes = [p.memory_info().rss / 1e6 for p in (process, *process.children(True))]
            own, total = max(own, sizes[0]), max(total, sum(sizes))
        time.sleep(0.2)
    return time.monotonic() - started, own, total
