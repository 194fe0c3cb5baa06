"""The ``lecturelib`` command. Heavy packages are imported only by the commands that need them."""

import importlib.util
import io
import sys
from argparse import Namespace
from pathlib import Path

from ..course.errors import BookError
from ..course.sources import source_root, write_sources
from .arguments import parse

EXTRAS = {"book": "jupyter_book", "grade": "nbgrader", "pdf": "pypdf"}


def main(arguments: list[str] | None = None) -> int:
    options = parse(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows cannot spell every path
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        COMMANDS[options.command](options)
    except (BookError, OSError) as error:
        print(f"lecturelib: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("lecturelib: interrupted. Run the command again to finish.", file=sys.stderr)
        return 130
    return 0


def _require(*extras: str) -> None:
    """Ask for the first extra, unless any of them is installed."""
    if not any(importlib.util.find_spec(EXTRAS[extra]) for extra in extras):
        raise BookError(
            f"this command needs the '{extras[0]}' extra. Install lecturelib again with "
            f'[{extras[0]}] after its path, as in: pip install ".[{extras[0]}]"'
        )


def _new(options: Namespace) -> None:
    written = write_sources(options.directory)
    print(f"Wrote {written} files. Next: lecturelib build {options.directory}")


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
    from ..classroom.bank.pages import write_problem_pages
    from ..course.refresh import find_notebooks, refresh

    refresh(find_notebooks(options.notebooks, Path("chapters"), Path("exercises")))
    write_problem_pages(Path())


def _handout(options: Namespace) -> None:
    _require("book")
    from ..course.handout import write_handout

    root = Path() if Path("_toc.yml").is_file() else source_root()
    written = write_handout(root, options.directory, hide_solutions=options.hide_solutions)
    print(f"Wrote {written} files to {options.directory}.")


def _problems(options: Namespace) -> None:
    _require(*(["grade"] if options.check else ["grade", "book"]))
    from ..classroom.bank.problems import find_bank, listing, read_bank, select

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
