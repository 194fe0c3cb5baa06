import io
from contextlib import redirect_stdout

import pytest

from lecturelib.cli.main import main


def test_new_writes_the_sources(root, tmp_path):
    assert main(["new", str(tmp_path / "é b")]) == 0
    for name in ("_toc.yml", "chapters/references.bib", "chapters/10_logistic_regression.ipynb"):
        assert (tmp_path / "é b" / name).read_bytes() == (root / name).read_bytes()


@pytest.mark.parametrize("name", ["chapters/notation.md", "chapters"])
def test_new_writes_nothing_if_anything_is_in_the_way(tmp_path, capsys, name):
    mine = tmp_path / name
    mine.parent.mkdir(exist_ok=True)
    mine.write_text("mine", encoding="utf-8")
    assert main(["new", str(tmp_path)]) == 1
    assert mine.name in capsys.readouterr().err
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [mine]
    assert mine.read_text(encoding="utf-8") == "mine"


def test_a_path_that_the_output_cannot_spell_is_no_error(tmp_path):
    output = io.TextIOWrapper(io.BytesIO(), encoding="cp1252", write_through=True)
    with redirect_stdout(output):
        assert main(["new", str(tmp_path / "书")]) == 0
    assert rb"\u4e66" in output.buffer.getvalue()


@pytest.mark.parametrize("slip", ["- fle:", "\t- file:"])
def test_handout_explains_a_slip_in_the_contents(book, monkeypatch, capsys, slip):
    book.edit(book.root / "_toc.yml", "- file:", slip)
    monkeypatch.chdir(book.root)
    assert main(["handout", "copy"]) == 1
    assert "_toc.yml is not a valid table of contents" in capsys.readouterr().err


def test_build_explains_a_folder_without_a_book(tmp_path, capsys):
    assert main(["build", str(tmp_path)]) == 1
    assert "lecturelib new" in capsys.readouterr().err
