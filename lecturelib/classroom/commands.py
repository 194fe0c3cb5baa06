"""What the commands ``assign``, ``grade``, ``mark`` and ``problems --check`` do."""

from argparse import Namespace
from multiprocessing.pool import ThreadPool

from .._progress import say
from ..course.errors import BookError
from ..course.execution import KERNELS
from .assignment import Assignment
from .bank.catalog import find_bank, read_bank, select
from .bank.check import faults
from .bank.problems import Problem, points_text
from .bank.release import assign
from .formgrader.server import serve
from .grade import grade
from .intake.receive import receive
from .intake.roster import read_roster
from .judging.kernel import Limits
from .reports.grades import report


def run_assign(options: Namespace) -> None:
    assignment = Assignment(options.course, options.name)
    if not (options.chapters or options.problems):
        raise BookError("choose the problems, with --chapters 4 5 or --problems ID...")
    problems = select(read_bank(find_bank(options.bank)), options.chapters, options.problems)
    say("Running the solutions ...")
    limits = assignment.limits(options.timeout, options.memory)
    assign(assignment, problems, limits, force=options.force)
    assignment.save_limits(limits)
    print(f"Problems: {len(problems)}, worth {points_text(sum(p.points for p in problems))}.")
    print(f"For students: {assignment.notebook('release')}")
    print(f"Answer key:   {assignment.notebook('solution')} and .html")


def run_grade(options: Namespace) -> None:
    assignment = Assignment(options.course, options.name)
    assignment.read("source")
    kept_roster = assignment.reports / "roster.csv"
    if options.roster:
        read_roster(options.roster)
        assignment.replace(kept_roster, options.roster.read_bytes())
    roster = read_roster(kept_roster) if kept_roster.is_file() else None
    if options.path:
        receive(assignment, options.path, options.student)
    elif options.student:
        raise BookError("--student says whose a file is: give that file's path too.")
    elif not assignment.records():
        raise BookError(f"{assignment.name} has no submissions yet. Give their folder or zip.")
    limits = assignment.limits(options.timeout, options.memory)
    assignment.save_limits(limits)
    grade(assignment, limits, again=options.again)
    say("Writing the feedback ...")
    path, rows = report(assignment, roster)
    remarks = sum(row["status"] != "graded" for row in rows)
    print(f"Students: {len(rows)}, of whom {remarks} have a remark in the status column.")
    print(f"Grades:   {path}\nFeedback: {assignment.page('feedback', 'STUDENT')}")
    if awaiting := sum(bool(row.get("awaiting_marking")) for row in rows):
        print(f"Awaiting marking: {awaiting}. Run 'mark', and then 'grade {assignment.name}'.")


def run_mark(options: Namespace) -> None:
    if not (options.course / "gradebook.db").is_file():
        raise BookError(f"{options.course} has no gradebook. Run 'assign' and 'grade' first.")
    serve(options.course, options.jupyter)


def run_check(problems: list[Problem], options: Namespace) -> None:
    limits, failed = Limits.given(options.timeout, options.memory), []
    with ThreadPool(KERNELS) as pool:
        results = pool.imap(lambda problem: list(faults(problem, limits)), problems)
        for problem, found in zip(problems, results, strict=True):
            print(f"{problem.id}: " + ("\n  ".join(["FAILED", *found]) if found else "ok"))
            failed += [problem.id] * bool(found)
    if failed:
        raise BookError(f"these problems need mending: {', '.join(failed)}.")
