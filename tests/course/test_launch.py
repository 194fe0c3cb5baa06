"""Kernels start on a new machine, and when another program takes one of their ports."""

import socket

import pytest
from jupyter_client.connect import LocalPortCache
from lecturelib.classroom.judging.kernel import Kernel, Limits
from nbval.kernel import CURRENT_ENV_KERNEL_NAME, RunningKernel

from lecturelib.course.errors import BookError
from lecturelib.course.refresh import refresh

pytestmark = pytest.mark.slow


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


def test_a_taken_port_does_not_stop_the_grader(taken):
    kernel = Kernel(Limits())
    outputs = kernel.run("1 + 1")
    kernel.close()
    assert (outputs[0].data["text/plain"], taken) == ("2", [])


def test_a_taken_port_does_not_stop_a_chapter(taken, book):
    refresh([book.sums])
    assert taken == []
    assert '"2\\n"' in book.sums.read_text(encoding="utf-8")


def test_a_taken_port_does_not_stop_nbval(taken):
    kernel = RunningKernel(CURRENT_ENV_KERNEL_NAME)
    is_alive = kernel.is_alive()
    kernel.stop()
    assert is_alive and taken == []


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
