"""The ``lecturelib`` command. Heavy packages are imported only by the commands that need them."""

import importlib.util
import io
import signal
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..course.copies import write_copy
from ..course.errors import DISK_FULL, BookError, is_disk_full
from ..course.manifest import is_student_copy
from ..course.sources import book_files, source_root
from .arguments import parse

EXTRAS = {"book": "jupyter_book", "grade": "nbgrader", "pdf": "pypdf"}
STUDENT_COMMANDS = ("new", "build", "pdf", "refresh")


def main(arguments: list[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows cannot spell every path
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        if arguments and is_student_copy():
            _refuse_if_for_instructors(arguments[0])
        options = parse(arguments)
        COMMANDS[options.command](options)
    except BookError as error:
        print(f"lecturelib: {error}", file=sys.stderr)
        return 1
    except OSError as error:
        print(f"lecturelib: {DISK_FULL if is_disk_full(error) else error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("lecturelib: interrupted. Run the command again to finish.", file=sys.stderr)
        return 130
    return 0


def _refuse_if_for_instructors(command: str) -> None:
    if command in COMMANDS and command not in STUDENT_COMMANDS:
        raise BookError(
            f"this is the student's copy of the book. '{command}' needs the instructor's copy."
        )


@contextmanager
def _tidy_if_ended() -> Iterator[None]:
    """Take a request to end as Ctrl-C, so that a command puts the old files back first."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    fatal = [n for n in numbers if signal.getsignal(n) == signal.SIG_DFL]  # not so under nohup
    for number in fatal:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)


def _require(*extras: str) -> None:
    """Ask for the first extra, unless any of them is installed."""
    if not any(importlib.util.find_spec(EXTRAS[extra]) for extra in extras):
        raise BookError(
            f"this command needs the '{extras[0]}' extra. Install lecturelib again with "
            f'[{extras[0]}] after its path, as in: pip install ".[{extras[0]}]"'
        )


@_tidy_if_ended()
def _new(options: Namespace) -> None:
    files = book_files(source_root())
    write_copy(options.directory, files)
    print(f"Wrote {len(files)} files. Next: lecturelib build {options.directory}")


@_tidy_if_ended()
def _build(options: Namespace) -> None:
    _require("book")
    from ..course.build import build

    build(options.directory, hide_solutions=options.hide_solutions)


def _pdf(options: Namespace) -> None:
    _require("pdf")
    from ..course.browser import find_browser
    from ..course.pdf import write_pdf

    browser = find_browser()
    _build(options)
    print(f"Wrote {write_pdf(options.directory, browser)}")


def _refresh(options: Namespace) -> None:
    _require("book")
    from ..course.refresh import find_notebooks, refresh

    refresh(find_notebooks(options.notebooks, Path()))
    if not is_student_copy():
        from ..classroom.bank.pages import write_problem_pages

        for change in write_problem_pages(Path()):
            print(change)


@_tidy_if_ended()
def _handout(options: Namespace) -> None:
    _require("book")
    from ..course.handout import write_handout

    root = Path() if Path("_toc.yml").is_file() else source_root()
    written = write_handout(root, options.directory, hide_solutions=options.hide_solutions)
    print(f"Wrote {written} files to {options.directory}.")


def _problems(options: Namespace) -> None:
    _require(*(["grade"] if options.check else ["grade", "book"]))
    from ..classroom.bank.catalog import find_bank, listing, read_bank, select

    problems = select(read_bank(find_bank(options.bank)), options.chapters, options.problems)
    if options.check:
        from ..classroom.commands import run_check

        run_check(problems, options)
    else:
        print(listing(problems))


def _grading(options: Namespace) -> None:
    _require("grade")
    from ..classroom.commands import run_assign, run_grade, run_mark

    {"assign": run_assign, "grade": run_grade, "mark": run_mark}[options.command](options)


COMMANDS = {
    "new": _new,
    "build": _build,
    "pdf": _pdf,
    "refresh": _refresh,
    "handout": _handout,
    "problems": _problems,
    **dict.fromkeys(("assign", "grade", "mark"), _grading),
}
