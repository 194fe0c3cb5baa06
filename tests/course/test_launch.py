"""Kernels start on a new machine, and when another program takes one of their ports."""

import asyncio
import socket

import pytest
from jupyter_client.connect import LocalPortCache

from lecturelib.course.errors import BookError
from lecturelib.course.refresh import refresh

pytestmark = pytest.mark.slow

TAKE_A_PORT = """
import pathlib, socket
from jupyter_client.connect import LocalPortCache

busy, find = socket.create_server(("127.0.0.1", 0)), LocalPortCache.find_available_port

def first(*arguments):
    LocalPortCache.find_available_port = find
    pathlib.Path("taken").touch()
    return busy.getsockname()[1]

LocalPortCache.find_available_port = first
"""


@pytest.fixture
def taken(monkeypatch):
    """Return a list of busy ports, which Jupyter will pick before any free one."""
    find = LocalPortCache.find_available_port
    with socket.create_server(("127.0.0.1", 0)) as busy:
        ports = [busy.getsockname()[1]]
        monkeypatch.setattr(
            LocalPortCache, "find_available_port", lambda *a: ports.pop() if ports else find(*a)
        )
        yield ports


def test_a_taken_port_does_not_stop_a_chapter(taken, book):
    refresh([book.sums])
    assert taken == []
    assert '"2\\n"' in book.sums.read_text(encoding="utf-8")


def test_a_taken_port_does_not_stop_nbval(book, root):
    refresh([book.sums])
    book.write("conftest.py", TAKE_A_PORT)
    options = ("-c", root / "pyproject.toml", "--rootdir=.", "--confcutdir=.", "-n0")
    result = book.python("-m", "pytest", *options, "-p", "no:cacheprovider", book.sums)
    assert result.returncode == 0, result.stdout
    assert (book.root / "taken").exists()


def test_a_chapter_runs_where_the_default_loop_cannot_watch_sockets(book, monkeypatch):
    class WindowsLoop(asyncio.SelectorEventLoop):
        def add_reader(self, *arguments):
            raise NotImplementedError

    for module in (asyncio, asyncio.events):
        monkeypatch.setattr(module, "new_event_loop", WindowsLoop)
    refresh([book.sums])
    assert '"2\\n"' in book.sums.read_text(encoding="utf-8")


def test_a_kernel_that_never_starts_is_reported(book, monkeypatch):
    book.write("broken/ipykernel_launcher.py", "raise SystemExit(1)")
    monkeypatch.setenv("PYTHONPATH", str(book.root / "broken"))
    with pytest.raises(BookError, match="kernel could not start"):
        refresh([book.sums])


def test_no_cell_builds_the_font_cache(book, tmp_path):
    """Matplotlib warns if that is slow, and a warning fails the build."""
    book.environment["MPLCONFIGDIR"] = str(tmp_path)
    code = f"import os\nassert any('fontlist' in name for name in os.listdir({str(tmp_path)!r}))"
    book.succeed("refresh", book.notebook("fonts", "# Fonts", code))
