"""Read the problem bank: plain notebooks, in which a cell's first line says what it is for.

A cell that cannot be placed is an error, so that a mistyped label never publishes a secret.
"""

import difflib
import enum
import re
from dataclasses import dataclass
from pathlib import Path

from nbformat import NotebookNode

from ...course.errors import BookError
from ...course.execution import read_notebook
from ...course.sources import PACKAGE


class Role(enum.IntEnum):
    """What a cell is for, in the order that a problem's cells must follow."""

    STATEMENT = enum.auto()
    SETUP = enum.auto()
    ANSWER = enum.auto()
    CHECK = enum.auto()
    HIDDEN_TEST = enum.auto()
    SOLUTION = enum.auto()
    RUBRIC = enum.auto()
    OTHER_ANSWER = enum.auto()
    WRONG_ANSWER = enum.auto()


POINTS = r"\((?!0+(?:\.0+)? )(?P<points>\d+(?:\.\d+)?) points?\)"
# For each role: what makes a cell look like one, and the form that it must then have.
CODE_LABELS = {
    Role.CHECK: (r"#\s*visible test", r"# Visible tests"),
    Role.HIDDEN_TEST: (r"#\s*hidden[ -]?test", rf"# Hidden test {POINTS}: \S"),
    Role.OTHER_ANSWER: (r"#\s*another answer", r"# Another answer"),
    Role.WRONG_ANSWER: (r"#\s*wrong answer", r"# Wrong answer"),
}
TEXT_LABELS = {
    Role.SOLUTION: (r"\W*(solution\b|answer\s*[.:*(])", rf"\*\*Solution(?: {POINTS})?\.\*\*"),
    Role.RUBRIC: (r"\W*rubric\b", r"\*\*Rubric\.\*\*"),
}
HEADING = re.compile(
    r"## (?P<title>[^\n]+)\n+`(?P<id>[a-z][a-z0-9]*(?:-[a-z0-9]+)+)`, "
    r"(?P<difficulty>easy|medium|hard)[ \t]*(?:\n+|\Z)"
)
SOLUTION_REGION = re.compile(
    r"^([ \t]*)#+ BEGIN SOLUTION[ \t]*$.*?^[ \t]*#+ END SOLUTION[ \t]*$", re.M | re.S
)
NBGRADER_MARKER = re.compile(r"(BEGIN|END) (SOLUTION|HIDDEN TESTS|MARK SCHEME)")
BURIED_SECRET = re.compile(
    NBGRADER_MARKER.pattern
    + r"|^\s*(\*\*(Solution|Rubric)|# (Hidden test|Another answer|Wrong answer))",
    re.M | re.I,
)
GUIDE = "See docs/problems.md."


@dataclass(frozen=True)
class Part:
    role: Role
    source: str
    points: float = 0


@dataclass(frozen=True)
class Problem:
    id: str
    title: str
    difficulty: str
    path: Path
    parts: tuple[Part, ...]

    @property
    def chapter(self) -> str:
        return _chapter_name(self.path.stem.split("_")[0])

    @property
    def points(self) -> float:
        return sum(part.points for part in self.parts)

    @property
    def kind(self) -> str:
        is_written = any(part.points for part in self.having(Role.SOLUTION))
        return " and ".join(["code"] * bool(self.having(Role.ANSWER)) + ["proof"] * is_written)

    @property
    def caption(self) -> str:
        return f"`{self.id}` · {points_text(self.points)} · {self.difficulty}"

    def having(self, *roles: Role) -> list[Part]:
        return [part for part in self.parts if part.role in roles]


def points_text(points: float) -> str:
    return f"{points:g} point{'s' * (points != 1)}"


def without_solution(answer: str) -> str:
    """Return an answer cell as a student first sees it."""
    return SOLUTION_REGION.sub(r"\1# YOUR CODE HERE\n\1raise NotImplementedError()", answer)


def find_bank(given: Path | None) -> Path:
    places = [given] if given else [Path("exercises"), PACKAGE.parent / "exercises"]
    for place in places:
        if any(place.glob("[!.]*.ipynb")):
            return place
    raise BookError(
        f"there is no problem bank in {places[0].resolve()}. The bank is the 'exercises' folder "
        "of the instructor's copy of the book; point to one with --bank DIR."
    )


def read_bank(folder: Path) -> list[Problem]:
    problems: dict[str, Problem] = {}
    for path in sorted(folder.glob("[!.]*.ipynb")):
        for problem in read_problems(path):
            if (other := problems.setdefault(problem.id, problem)) is not problem:
                raise BookError(f"the id {problem.id} is used twice: in {other.path} and {path}.")
    return list(problems.values())


def select(problems: list[Problem], chapters: list[str], ids: list[str]) -> list[Problem]:
    """Return the chapters' problems and then the named ones, each once. No choice means all."""
    by_id = {problem.id: problem for problem in problems}
    chosen = []
    for chapter in chapters:
        found = [problem.id for problem in problems if problem.chapter == _chapter_name(chapter)]
        if not found:
            known = ", ".join(dict.fromkeys(problem.chapter for problem in problems))
            raise BookError(f"the bank has no chapter {chapter!r}. It has: {known}.")
        chosen += found
    for name in ids:
        if name not in by_id:
            close = difflib.get_close_matches(name, by_id, n=1)
            advice = f"Did you mean {close[0]}?" if close else "The command 'problems' lists them."
            raise BookError(f"the bank has no problem {name!r}. {advice}")
    return [by_id[name] for name in dict.fromkeys(chosen + ids)] or problems


def listing(problems: list[Problem]) -> str:
    rows = [("chapter", "id", "points", "difficulty", "kind", "title")]
    rows += [(p.chapter, p.id, f"{p.points:g}", p.difficulty, p.kind, p.title) for p in problems]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def read_problems(path: Path) -> list[Problem]:
    groups: list[list[tuple[str, NotebookNode]]] = []
    for number, cell in enumerate(read_notebook(path).cells, 1):
        place, cell.source = f"{path}, cell {number}", cell.source.replace("\r\n", "\n").strip()
        if cell.cell_type == "markdown" and cell.source.startswith("## "):
            groups.append([])
        if not cell.source:
            continue
        if groups:
            groups[-1].append((place, cell))
        elif cell.cell_type == "code" or re.search("^## ", cell.source, re.M):
            raise BookError(f"{place}: a problem must begin a cell with '## Title'. {GUIDE}")
    return [_problem(path, group) for group in groups]


def _chapter_name(text: str) -> str:
    return text.lstrip("0").lower()


def _problem(path: Path, cells: list[tuple[str, NotebookNode]]) -> Problem:
    start, first = cells[0]
    heading = HEADING.match(first.source)
    if heading is None:
        raise BookError(
            f"{start}: under the title, write the id and the difficulty (easy, medium or hard), "
            f"as in: `my-first-problem`, easy. An id is lower-case words joined by '-'. {GUIDE}"
        )
    first.source = first.source[heading.end() :]
    parts: list[Part] = []
    for place, cell in cells:
        part = _part(place, cell)
        if parts and part.role < parts[-1].role:
            raise BookError(
                f"{place} reads as a {_named(part.role)} cell, which cannot follow a "
                f"{_named(parts[-1].role)} cell. Is its first line mistyped? {GUIDE}"
            )
        parts.append(part)
    problem = Problem(heading["id"], heading["title"], heading["difficulty"], path, tuple(parts))
    if fault := _incomplete(problem):
        raise BookError(f"{start}: {problem.id} {fault}. {GUIDE}")
    return problem


def _named(role: Role) -> str:
    return role.name.lower().replace("_", " ")


def _part(place: str, cell: NotebookNode) -> Part:
    is_code = cell.cell_type == "code"
    if cell.get("attachments"):
        raise BookError(f"{place} has an attached image, which an assignment would lose.")
    for role, (likeness, form) in (CODE_LABELS if is_code else TEXT_LABELS).items():
        if re.match(likeness, cell.source, re.I):
            if not (label := re.match(form, cell.source)):
                line = cell.source.splitlines()[0][:40]
                raise BookError(f"{place} has a malformed {_named(role)} label, {line!r}. {GUIDE}")
            part = Part(role, cell.source, float(label.groupdict().get("points") or 0))
            break
    else:
        is_answer = is_code and SOLUTION_REGION.search(cell.source)
        role = Role.ANSWER if is_answer else Role.SETUP if is_code else Role.STATEMENT
        part = Part(role, cell.source)
    published = without_solution(part.source) if part.role is Role.ANSWER else part.source
    if part.role <= Role.CHECK and (secret := BURIED_SECRET.search(published)):
        raise BookError(f"{place} would be shown to students, but holds {secret[0]!r}. {GUIDE}")
    regions = SOLUTION_REGION.findall(part.source)
    if part.role is Role.ANSWER and part.source.count("BEGIN SOLUTION") > len(regions):
        raise BookError(f"{place} has a BEGIN SOLUTION without its END SOLUTION. {GUIDE}")
    # nbgrader would clear only the marked region of a solution, and publish the rest.
    is_marked_by_us = part.role in (Role.HIDDEN_TEST, Role.SOLUTION, Role.RUBRIC)
    if is_marked_by_us and (marker := NBGRADER_MARKER.search(part.source)):
        raise BookError(f"{place} is hidden as a whole. Remove its {marker[0]!r} markers. {GUIDE}")
    return part


def _incomplete(problem: Problem) -> str | None:
    answers, solutions = problem.having(Role.ANSWER), problem.having(Role.SOLUTION)
    if len(answers) > 1 or len(solutions) > 1:
        return "may have only one answer cell and one written solution"
    if bool(answers) != bool(problem.having(Role.HIDDEN_TEST)):
        return "needs both a cell with a BEGIN SOLUTION region and a hidden test, or neither"
    if not problem.points:
        return "has no points: give it a hidden test, or a '**Solution (4 points).**' cell"
    if "proof" in problem.kind and not problem.having(Role.RUBRIC):
        return "is marked by hand, so it needs a '**Rubric.**' cell"
    return None
