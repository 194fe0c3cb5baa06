"""Which files make up a book, for the handout, the site's zip, `new`, the wheel and the sdist."""

import pytest

from lecturelib.course.contents import NOTICE
from lecturelib.course.errors import BookError
from lecturelib.course.manifest import PACKAGE, library_files
from lecturelib.course.solutions import without_solutions
from lecturelib.course.sources import book_files

BARE = {
    *("_config.yml", "_toc.yml", "chapters/references.bib"),
    *("chapters/index.md", "chapters/07_sums.ipynb", "chapters/b_plots.ipynb"),
}


def extras(book, *read):
    files = set(book_files(book.root, *read))
    assert files >= BARE
    return {name.removeprefix("chapters/") for name in files - BARE}


def add_to_contents(book, entry):
    book.edit(book.root / "_toc.yml", "b_plots\n", f"b_plots\n- {entry}\n")


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ('![A *cat*](cat.png "title")', "cat.png"),
        ("![](<my figures/café.gif>)", "my figures/café.gif"),
        ("![](a%20cat(1).png)", "a cat(1).png"),
        ("![cat][1]\n\n[1]: /chapters/cat.png", "cat.png"),
        ("```{figure} ../pictures/cat.jpeg\nA `cat`.\n```", "../pictures/cat.jpeg"),
        ("```python\nx\n```\n:::{image} cat.svg\n:::\n```python\ny\n```", "cat.svg"),
        ('<img width="9" src="cat.png">', "cat.png"),
        ("Get {download}`the sheet <sheet.ipynb>`.", "sheet.ipynb"),
        ("[Slides](slides.pdf#page=2)", "slides.pdf"),
        ("```{literalinclude} demo.py\n```", "demo.py"),
    ],
)
def test_a_file_that_a_page_uses_goes_in(book, text, name):
    book.notebook("07_sums", text)
    book.write(f"chapters/{name}", '{"cells": []}')
    assert extras(book) == {name.removeprefix("../")}


@pytest.mark.parametrize(
    "text",
    [
        "Hand in key.png, or `key.png`.",
        "<!--\n![](key.png)\n-->",
        "% ![](key.png)",
        "Write `![](key.png)`.",
        "```markdown\n![](key.png)\n```",
        "[A page outside the contents](key.md)",
        "![](../../key.png)",
        "```{literalinclude} ../lecturelib/classroom/key.py\n```",
    ],
)
def test_a_file_that_is_only_mentioned_or_is_not_the_book_s_stays_out(book, text):
    book.notebook("07_sums", text)
    for name in (
        "chapters/key.png",
        "chapters/key.md",
        "../key.png",
        "lecturelib/classroom/key.py",
    ):
        book.write(name, "")
    assert extras(book) == set()


def test_code_settings_and_included_pages_bring_their_files(book):
    long = f"'{'a.' * 3000}'"
    book.notebook("07_sums", "```{include} part.md\n```", "open('a.csv')  # not 'b.csv'", long)
    book.write("chapters/part.md", "![](part.png)")
    book.edit(book.root / "_config.yml", "title:", "logo: logo.png\ntitle:")
    for name in ("chapters/a.csv", "chapters/b.csv", "chapters/part.png", "logo.png"):
        book.write(name, "")
    assert extras(book) == {"a.csv", "part.md", "part.png", "logo.png"}


def test_a_solution_s_picture_is_hidden_with_it(book):
    book.notebook("07_sums", "# Sums\n\n:::{solution} a\n![](answer.png)\n:::")
    book.write("chapters/answer.png", "")
    assert extras(book) == {"answer.png"}
    assert extras(book, without_solutions) == set()


def test_the_glob_takes_only_the_derived_pages_of_chapters_in_the_contents(book):
    add_to_contents(book, "glob: chapters/problems-*")
    book.notebook("09_left_out", "# Left out")
    book.notebook("problems-07", "# Solutions")
    book.write("chapters/problems-b.md", "# A draft")
    for name in ("07", "07-solutions", "09"):
        book.write(f"chapters/problems-{name}.md", NOTICE)
    assert extras(book) == {"problems-07.md"}
    add_to_contents(book, "file: chapters/problems-b")
    assert extras(book) == {"problems-07.md", "problems-b.md"}


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("glob: chapters/*", "Name each page"),
        ("file: chapters/lost", "no such page"),
        ("file: ../twin", "outside the book"),
        ("file: chapters/twin", "twin.ipynb or twin.md"),
    ],
)
def test_contents_that_leave_a_doubt_are_refused(book, entry, message):
    book.notebook("twin", "# Twin")
    book.write("chapters/twin.md", "# Twin")
    add_to_contents(book, entry)
    with pytest.raises(BookError, match=message):
        book_files(book.root)


def test_a_student_s_library_has_the_data_and_not_the_classroom():
    names = {path.relative_to(PACKAGE).as_posix() for path in library_files()}
    assert {"convex.py", "datasets/data/adult.data.gz"} <= names
    assert not [name for name in names if name.startswith("classroom/")]
