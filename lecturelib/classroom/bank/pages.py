"""Derive the site's pages of problem statements from the bank, so that no build reads the bank."""

import re
from pathlib import Path

from ...course.execution import read_notebook
from ...course.files import write_file
from .problems import Problem, Role, read_problems, without_solution

NOTICE = "% Derived from the problem bank by `python3 run.py refresh`. Do not edit."


def problem_pages(root: Path) -> dict[Path, str]:
    """Return a page for each of the bank's notebooks that is named as a chapter."""
    pages = {}
    for path in sorted((root / "exercises").glob("[!.]*.ipynb")):
        chapter = root / "chapters" / path.name
        if chapter.is_file():
            page = chapter.with_name(f"problems-{path.stem.partition('_')[0]}.md")
            pages[page] = _page(chapter, read_problems(path))
    return pages


def write_problem_pages(root: Path) -> None:
    if not (root / "exercises").is_dir():
        return
    pages = problem_pages(root)
    for old in (root / "chapters").glob("problems-*.md"):
        if old not in pages and old.read_text(encoding="utf-8").startswith(NOTICE):
            old.unlink()
    for path, text in pages.items():
        write_file(path, text)


def _page(chapter: Path, problems: list[Problem]) -> str:
    title = read_notebook(chapter).cells[0].source.partition("\n")[0].lstrip("# ")
    number = chapter.stem.partition("_")[0].lstrip("0").upper()
    blocks = [NOTICE, f"# Chapter {number} problems", f"These go with [{title}]({chapter.name})."]
    for problem in problems:
        blocks += [f"## {problem.title}", f"{problem.caption} · {problem.kind}"]
        blocks += [part.source for part in problem.having(Role.STATEMENT)]
        parts = problem.having(Role.SETUP, Role.ANSWER, Role.CHECK)
        if code := "\n\n\n".join(without_solution(part.source) for part in parts):
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
            opening = ":::{admonition} Starting code\n:class: dropdown"
            blocks.append(f"{opening}\n{fence}python\n{code}\n{fence}\n:::")
    return "\n\n".join(blocks) + "\n"
