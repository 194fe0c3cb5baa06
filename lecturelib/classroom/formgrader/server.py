"""Serve formgrader."""

import os
import subprocess
import sys
from pathlib import Path

from ..._progress import say
from ...course.errors import BookError
from ...course.files import write_file
from ...course.sources import mathjax_folder


def serve(course: Path, arguments: list[str]) -> None:
    if any(character in str(course.resolve()) for character in "[*?"):
        raise BookError(
            f"formgrader cannot search a path with '[', '*' or '?': {course.resolve()}. "
            "Move the course folder, and name its new place with --course."
        )
    _quiet_formgrader(course)
    say("Starting formgrader. When you have finished, press Ctrl-C twice.")
    settings = ["--ServerApp.default_url=/formgrader/gradebook"]
    settings += [f"--ServerApp.extra_static_paths={mathjax_folder()}"]
    settings += ["--ServerApp.open_browser=True"] * ("--no-browser" not in arguments)
    command = [sys.executable, "-P", "-m", "jupyter_server", *settings, *arguments]
    templates = filter(None, [str(Path(__file__).parent / "jupyter"), os.getenv("JUPYTER_PATH")])
    environment = {**os.environ, "JUPYTER_PATH": os.pathsep.join(templates)}
    server = subprocess.Popen(command, cwd=course, env=environment)
    while server.returncode is None:
        try:
            server.wait()
        except KeyboardInterrupt:
            continue  # The server got Ctrl-C too, and asks before it stops.
    if server.returncode:
        raise BookError("formgrader stopped with an error; the cause is above.")


def _quiet_formgrader(course: Path) -> None:
    """nbgrader logs alarms if it has no settings, or no exchange folder, though neither is used."""
    if not (course / "nbgrader_config.py").exists():
        (course / "exchange").mkdir(exist_ok=True)
        write_file(course / "nbgrader_config.py", 'c.Exchange.root = "exchange"\n')
