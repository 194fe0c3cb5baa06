"""The arguments of the ``lecturelib`` command."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path


def parse(arguments: list[str] | None) -> Namespace:
    parser = ArgumentParser(
        prog="lecturelib", description="Work with the book Stability, Generalization and Privacy."
    )
    commands = parser.add_subparsers(required=True, dest="command", metavar="COMMAND")

    def command(name: str, text: str) -> ArgumentParser:
        return commands.add_parser(name, help=text, description=text)

    new = command("new", "write out the book's sources, never over a file")
    new.add_argument("directory", type=Path, metavar="DIR")

    for build in (
        command("build", "execute what changed and write DIR/_build/html"),
        command("pdf", "build the site and print it to DIR/_build/book.pdf"),
    ):
        build.add_argument("directory", type=Path, nargs="?", default=Path(), metavar="DIR")
        _add_hiding(build)

    refresh = command("refresh", "execute notebooks and store their text outputs")
    refresh.add_argument(
        "notebooks",
        nargs="*",
        metavar="NOTEBOOK",
        help="a path, or the start of a name, such as 10; by default, all chapters and the bank",
    )

    handout = command("handout", "write the student's copy of the book, without the bank")
    handout.add_argument("directory", type=Path, metavar="DIR")
    _add_hiding(handout)

    problems = command("problems", "list the problem bank")
    problems.add_argument("--check", action="store_true", help="try the answers against the tests")
    _add_selection(problems)
    _add_limits(problems)

    assign = command("assign", "write a notebook for students, and its answer key")
    assign.add_argument("name", metavar="NAME")
    assign.add_argument("--force", action="store_true", help="replace an assignment of this name")
    _add_selection(assign)
    _add_course(assign)
    _add_limits(assign)

    grade = command("grade", "grade submissions; write grades.csv and feedback pages")
    grade.add_argument("name", metavar="NAME")
    grade.add_argument(
        "path",
        type=Path,
        nargs="?",
        metavar="PATH",
        help="a folder or zip of submissions; without it, report on those already received",
    )
    grade.add_argument(
        "--roster", type=Path, metavar="FILE", help="a list of the class: .csv, .xlsx or .ods"
    )
    grade.add_argument(
        "--encoding", metavar="NAME", help="of a CSV roster, such as windows-1250; else guessed"
    )
    grade.add_argument("--student", metavar="ID", help="PATH is this one student's work")
    grade.add_argument("--again", action="store_true", help="also rerun unchanged notebooks")
    grade.add_argument(
        "--no-sandbox",
        action="store_true",
        help="run students' code with your own rights, where no sandbox can be had",
    )
    _add_course(grade)
    _add_limits(grade)

    mark = command("mark", "open nbgrader's formgrader; other options go to the Jupyter server")
    _add_course(mark)

    options, rest = parser.parse_known_args(arguments)
    if options.command == "grade" and options.path is None and rest and rest[0][:1] != "-":
        options.path = Path(rest.pop(0))  # argparse misses an optional positional after a flag
    if rest and options.command != "mark":
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    options.jupyter = rest
    return options


def _add_hiding(parser: ArgumentParser) -> None:
    text = "leave out the solutions of the chapters' own exercises"
    parser.add_argument("--hide-solutions", action="store_true", help=text)


def _add_selection(parser: ArgumentParser) -> None:
    for flag, name, text in (
        ("--chapters", "N", "all the problems of these chapters"),
        ("--problems", "ID", "these problems"),
    ):
        parser.add_argument(flag, nargs="+", action="extend", default=[], metavar=name, help=text)
    parser.add_argument("--bank", type=Path, metavar="DIR", help="by default, exercises")


def _add_course(parser: ArgumentParser) -> None:
    text = "the folder of assignments, submissions and grades; by default, course"
    parser.add_argument("--course", type=Path, default="course", metavar="DIR", help=text)


def _add_limits(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--timeout", type=_count, metavar="SECONDS", help="of CPU time for a cell; at first 30"
    )
    parser.add_argument("--memory", type=_count, metavar="MB", help="for a notebook; at first 2048")


def _count(text: str) -> int:
    if not (text.isascii() and text.isdigit() and 0 < int(text) < 10**9):
        raise ArgumentTypeError(f"must be a positive whole number; got {text!r}")
    return int(text)
