"""Installs outside the checkout. These tests need the package index."""

import os
import shutil
import subprocess
import sys
import tarfile
import zipfile

import pytest

import lecturelib

pytestmark = pytest.mark.slow

SCRIPTS = "Scripts" if os.name == "nt" else "bin"
UV = (sys.executable, "-m", "uv")
GIT = (
    *("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"),
    *("-c", "commit.gpgsign=false"),
)
SECRETS = (
    "exercises/01_key.ipynb",
    "exercises/_toc.yml",
    "_exam.yml",
    "NOTICE-exam.md",
    "requirements-exam.txt",
    "other/chapters/01_a.ipynb",
    "chapters/hw1.ipynb",
    "chapters/hw/a.md",
    "chapters/04_solutions.ipynb",
    "chapters/notes.md",
    "chapters/problems-exam-draft.md",
    "lecturelib/exam_solutions.py",
    "lecturelib/classroom/notes.py",
    "lecturelib/datasets/data/grades.csv",
)


def run(*command, cwd, succeeds=True):
    result = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8")
    assert (result.returncode == 0) == succeeds, result.stdout + result.stderr
    return result.stdout + result.stderr


def install(requirement, place):
    run(*UV, "venv", "--python", sys.executable, "env", cwd=place)
    run(*UV, "pip", "install", "--python", "env", requirement, cwd=place)
    return place / "env" / SCRIPTS


@pytest.fixture(scope="module")
def checkout(root, tmp_path_factory):
    copy = tmp_path_factory.mktemp("checkout")
    litter = shutil.ignore_patterns(".*", "__pycache__")  # where other workers' files come and go
    for folder in ("lecturelib", "chapters"):
        shutil.copytree(root / folder, copy / folder, ignore=litter)
    for file in root.iterdir():
        if file.is_file() and file.name != ".git":
            shutil.copy(file, copy)
    for secret in SECRETS:
        (copy / secret).parent.mkdir(parents=True, exist_ok=True)
        (copy / secret).write_text("PLANTED", encoding="utf-8")
    with (copy / "chapters/notation.md").open("a", encoding="utf-8") as page:
        page.write("![A picture of the instructor's own](figures/mine.svg)\n")
    (copy / "chapters/figures").mkdir()
    (copy / "chapters/figures/mine.svg").write_text("<svg/>", encoding="utf-8")
    return copy


def test_the_plain_wheel_works_without_the_book_tools(checkout, tmp_path):
    run(*UV, "build", "--out-dir", tmp_path, cwd=checkout)  # the wheel is built from the sdist
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as sdist:
        packed = [sdist.extractfile(member).read() for member in sdist]
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed += map(wheel.read, wheel.namelist())
    assert len(packed) > 200
    assert not any(b"PLANTED" in content for content in packed)
    scripts = install(next(tmp_path.glob(f"*-{lecturelib.__version__}-*.whl")), tmp_path)
    program = (
        "from lecturelib import datasets, display, logistic\n"
        "data = datasets.adult_small()\n"
        "print(logistic.fit(data.X, data.y, lam=1).shape)"
    )
    assert "(8,)" in run(scripts / "python", "-c", program, cwd=tmp_path)
    run(scripts / "lecturelib", "new", "book", cwd=tmp_path)
    assert (tmp_path / "book/chapters/figures/mine.svg").is_file()
    refusal = run(scripts / "lecturelib", "build", "book", cwd=tmp_path, succeeds=False)
    assert "'book' extra" in refusal


def test_a_git_install_writes_out_the_sources_and_builds(checkout, root, tmp_path, book):
    for step in (["init"], ["add", "."], ["commit", "-m", "Everything"]):
        run(*GIT, *step, cwd=checkout)
    command = install(f"lecturelib[book] @ git+{checkout.as_uri()}", tmp_path) / "lecturelib"
    run(command, "new", "my book", cwd=tmp_path)
    run(command, "handout", "handout", cwd=tmp_path)
    for source in [*root.glob("_*.yml"), *root.glob("chapters/[!.]*")]:
        for folder in ("my book", "handout"):
            copy = tmp_path / folder / source.relative_to(root)
            assert copy.read_bytes() == (checkout / source.relative_to(root)).read_bytes()
    assert not (tmp_path / "my book/chapters/hw1.ipynb").exists()
    assert "--bank DIR" in run(command, "problems", cwd=tmp_path, succeeds=False)
    # Same settings, but two short chapters in place of the real ones.
    run(command, "build", book.root, cwd=tmp_path)
    assert "book-slider" in book.page("b_plots")
