"""What the commands ``assign``, ``grade``, ``mark`` and ``problems --check`` do."""

from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor

from .._progress import say
from ..course.errors import BookError
from .assignment import Assignment
from .bank.catalog import find_bank, read_bank, select
from .bank.check import faults
from .bank.problems import Problem, points_text
from .bank.release import assign
from .grade import grade, require_in_step
from .intake.roster import Enrolled, as_csv, read_roster
from .judging.bench import open_bench, require_sandbox, seats
from .judging.limits import Limits
from .marks.custody import hold, open_gradebook
from .marks.filing import receive
from .marks.records import read_limits, read_records
from .reports.grades import report
from .reports.sheet import Sheet


def run_assign(options: Namespace) -> None:
    assignment = Assignment(options.course, options.name)
    if not (options.chapters or options.problems):
        raise BookError("choose the problems, with --chapters 4 5 or --problems ID...")
    problems = select(read_bank(find_bank(options.bank)), options.chapters, options.problems)
    say("Running the solutions ...")
    limits = read_limits(assignment).changed(options.timeout, options.memory)
    assign(assignment, problems, limits, force=options.force)
    print(f"Problems: {len(problems)}, worth {points_text(sum(p.points for p in problems))}.")
    print(f"For students: {assignment.notebook('release')}")
    print(f"Answer key:   {assignment.notebook('solution')} and .html")


def run_grade(options: Namespace) -> None:
    assignment, is_confined = Assignment(options.course, options.name), not options.no_sandbox
    notebooks = assignment.notebooks()
    if options.student and not options.path:
        raise BookError("--student says whose a file is: give that file's path too.")
    if options.encoding and not options.roster:
        raise BookError("--encoding says how a roster was saved: give --roster FILE too.")
    if options.path and is_confined:
        require_sandbox()
    with hold(assignment.course), open_gradebook(assignment.course) as gradebook:
        require_in_step(assignment, gradebook, notebooks)
        sheet = Sheet(assignment, notebooks.release)
        sheet.require_untyped(gradebook)
        roster = _roster(assignment, options)
        if options.path:
            receive(assignment, options.path, options.student, roster)
        elif not read_records(assignment):
            raise BookError(f"{assignment.name} has no submissions yet. Give their folder or zip.")
        limits = read_limits(assignment).changed(options.timeout, options.memory)
        grade(assignment, gradebook, limits, again=options.again, is_confined=is_confined)
        say("Writing the feedback ...")
        rows = report(sheet, gradebook, roster)
    remarks = sum(row["status"] != "graded" for row in rows)
    print(f"Students: {len(rows)}, of whom {remarks} have a remark in the status column.")
    print(f"Grades:   {sheet.path}\nFeedback: {assignment.page('feedback', 'STUDENT')}")
    if awaiting := sum(bool(row.get("awaiting_marking")) for row in rows):
        print(f"Awaiting marking: {awaiting}. Run 'mark', and then 'grade {assignment.name}'.")


def _roster(assignment: Assignment, options: Namespace) -> list[Enrolled] | None:
    kept = assignment.reports / "roster.csv"
    if not options.roster:
        return read_roster(kept) if kept.is_file() else None
    people = read_roster(options.roster, options.encoding)
    assignment.replace(kept, as_csv(options.roster, options.encoding))
    return people


def run_mark(options: Namespace) -> None:
    from .formgrader.server import serve  # no other command needs a web server

    with hold(options.course):
        serve(options.course, options.jupyter)


def run_check(problems: list[Problem], options: Namespace) -> None:
    limits, failed = Limits().changed(options.timeout, options.memory), []
    with ThreadPoolExecutor(seats(limits)) as pool, open_bench(limits) as bench:
        results = pool.map(lambda problem: list(faults(problem, bench)), problems)
        for problem, found in zip(problems, results, strict=True):
            print(f"{problem.id}: " + ("\n  ".join(["FAILED", *found]) if found else "ok"))
            failed += [problem.id] * bool(found)
    if failed:
        raise BookError(f"these problems need mending: {', '.join(failed)}.")
