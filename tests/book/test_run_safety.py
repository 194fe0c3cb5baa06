"""run.py with real environments and processes. A stand-in takes pip's place."""

import os
import shutil
import signal
import subprocess
import sys
import time
import venv

import psutil
import pytest

from lecturelib.course.files import write_file
from lecturelib.course.manifest import library_files
from lecturelib.course.sources import TOOLS

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses links and signals")

SLEEP = "import os, pathlib, time; pathlib.Path(f'{os.getpid()}.pid').touch(); time.sleep(120)"


@pytest.fixture
def folder(root, tmp_path):
    """A copy of run.py. `python -m NAME` finds the stand-ins beside it before anything else."""
    folder = tmp_path.resolve() / "book"
    for path in [*library_files(), *(root / name for name in TOOLS)]:
        (folder / path.relative_to(root)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, folder / path.relative_to(root))
    write_file(folder / "pip.py", "")
    write_file(folder / "jupyterlab.py", "import sys; print('lab in', sys.prefix)")
    return folder


def lab(folder):
    command = [sys.executable, folder / "run.py", "lab"]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


def users_environment(place):
    venv.create(place, symlinks=True)
    write_file(place / "notes.txt", "mine")
    write_file(next(place.glob("lib/*/site-packages")) / "pip/__main__.py", "")
    return place


def listing(place):
    return sorted(place.rglob("*"))


@pytest.mark.slow
def test_a_user_s_environment_without_pip_is_used_and_kept(folder):
    venv.create(folder / ".venv", symlinks=True)
    write_file(folder / ".venv/notes.txt", "mine")
    assert f"lab in {folder / '.venv'}" in lab(folder).stdout
    assert (folder / ".venv/notes.txt").is_file()
    assert not (folder / ".venv/made-in").exists()


@pytest.mark.parametrize("lost", ["bin/python", "pyvenv.cfg"])
@pytest.mark.parametrize("is_linked", [False, True])
def test_a_broken_environment_that_is_not_ours_is_left_as_it_is(folder, lost, is_linked):
    place = users_environment(folder.with_name("other") if is_linked else folder / ".venv")
    if is_linked:
        (folder / ".venv").symlink_to(place)
        write_file(place / "made-in", "another copy of the book")
    (place / lost).unlink()
    before = listing(place)
    result = lab(folder)
    assert result.returncode == 1
    assert "Move it away" in result.stderr
    assert listing(place) == before


def test_a_link_to_a_working_environment_is_used_and_kept(folder):
    place = users_environment(folder.with_name("other"))
    write_file(place / "made-in", "another copy of the book")
    (folder / ".venv").symlink_to(place)
    assert "lab in" in lab(folder).stdout
    assert (place / "notes.txt").is_file()


@pytest.mark.slow
def test_our_own_broken_environment_is_remade_without_following_its_links(folder):
    write_file(folder / ".venv/made-in", str(folder))
    write_file(folder / ".venv/lib/old.py", "")
    write_file(folder / "data/notes.txt", "mine")
    (folder / ".venv/data").symlink_to(folder / "data")
    assert "lab in" in lab(folder).stdout
    assert not (folder / ".venv/lib/old.py").exists()
    assert (folder / "data/notes.txt").is_file()


def wait_for(condition, seconds):
    deadline = time.monotonic() + seconds
    while not (found := condition()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return found


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def survivors(command, folder, name):
    """Signal the command once something under it is asleep, and return what outlives it."""
    parent = psutil.Popen(command, cwd=folder)
    assert wait_for(lambda: list(folder.rglob("*.pid")), 120)
    family = [parent, *parent.children(recursive=True)]
    parent.send_signal(getattr(signal, name))
    wait_for(lambda: not any(map(is_running, family)), 20)
    left = list(filter(is_running, family))
    for process in left:
        process.kill()
    parent.wait()
    return left


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGKILL"])
@pytest.mark.parametrize("stage", ["install", "command"])
def test_ending_run_py_ends_what_it_started(folder, stage, name):
    users_environment(folder / ".venv")
    if stage == "install":  # an installer has children of its own
        write_file(
            folder / "pip.py", f"import subprocess; subprocess.run(['python', '-c', {SLEEP!r}])"
        )
    else:
        write_file(folder / "jupyterlab.py", SLEEP)
    assert survivors([sys.executable, "run.py", "lab"], folder, name) == []


@pytest.mark.slow
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_ending_a_build_ends_sphinx_and_its_kernels_and_keeps_the_site(book, name):
    book.write("_build/html/index.html", "the last good site")
    book.notebook("07_sums", "# Sums", SLEEP)
    book.notebook("b_plots", "# Plots")
    assert survivors([sys.executable, "-m", "lecturelib", "build"], book.root, name) == []
    # A killed build cannot tidy up, so the next one puts the site back.
    site = book.site if name == "SIGTERM" else book.site.with_name("previous-html")
    assert (site / "index.html").read_text(encoding="utf-8") == "the last good site"
