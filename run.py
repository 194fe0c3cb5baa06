#!/usr/bin/env python3
"""Build, test and run the book. The first use installs what it needs into .venv.

usage: python3 run.py COMMAND [ARGUMENTS]

  build                  execute the notebooks that changed and write the site to _build/html
  pdf                    build, and print the whole book to _build/book.pdf
  lab                    open JupyterLab on the chapters
  test [--quick]         run the tests and validate every notebook; other arguments go to pytest
  refresh [NOTEBOOK...]  execute notebooks (all by default) and store their text outputs
  lint                   run ruff, mypy and import-linter
  bench [SUITE]          measure speed and memory: library (the default), book or grading

For instructors; add --help to any of these for its options:

  problems               list the problem bank
  assign NAME ...        write an assignment, with --chapters 4 5 or --problems ID...
  grade NAME PATH        grade a folder or zip of submissions
  mark                   mark proofs in the browser
  handout DIR            write the student's copy of the book
"""

# Old interpreters must get as far as the version check.
from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
UNFINISHED = VENV / "unfinished"
MADE_IN = VENV / "made-in"
OLDEST_PYTHON = (3, 11)
BASIC = ("requirements.txt",)
DEVELOPER = ("requirements.txt", "requirements-dev.txt")
TEACHING = ("problems", "assign", "grade", "mark", "handout")
NOT_FOR_STUDENTS = (*TEACHING, "lint", "bench")
# import-linter cannot be run with -m.
LINT_IMPORTS = "from importlinter.cli import lint_imports_command as run; run(['--no-cache'])"
# Unless it is told that all is well, this ends a process and its children when its input closes.
WATCHDOG = """
import os, subprocess, sys
if not os.read(0, 1):
    if os.name == "nt":
        subprocess.run(["taskkill", "/F", "/T", "/PID", sys.argv[1]])
    else:
        os.killpg(int(sys.argv[1]), 9)
"""


class SetupError(Exception):
    """The environment could not be made."""


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def tethered(child: subprocess.Popen[bytes]) -> Iterator[None]:
    """End the child if this block does not finish, even if this process is killed outright."""
    with subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", WATCHDOG, str(child.pid)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        # Out of reach of Ctrl-C, on POSIX and on Windows.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    ) as watchdog:
        yield
        watchdog.communicate(b".")


def succeeds(*command: str | Path, quiet: bool = False) -> bool:
    output = subprocess.DEVNULL if quiet else None
    try:
        child = subprocess.Popen(
            command,
            cwd=ROOT,
            env=environment(),
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    except OSError:
        return False
    with tethered(child):
        return child.wait() == 0


def environment() -> dict[str, str]:
    path = os.pathsep.join([str(PYTHON.parent), os.environ.get("PATH", "")])
    return {**os.environ, "PATH": path, "PYTHONUTF8": "1"}


def stamp_path(requirements: str) -> Path:
    return VENV / f"installed-{requirements}"


def stamp(requirements: str) -> str:
    """Digest what an install depends on. The folder counts: a moved venv points at the old one."""
    try:
        content = (ROOT / requirements).read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    except OSError as error:
        raise SetupError(f"cannot read {error.filename}: {error.strerror}") from error
    return hashlib.sha256(content + os.fsencode(ROOT)).hexdigest()


def is_installed(requirements: str) -> bool:
    path = stamp_path(requirements)
    return path.is_file() and path.read_bytes() == stamp(requirements).encode()


def is_ours() -> bool:
    """Say whether this script made .venv. What a link leads to is never this script's to delete."""
    return MADE_IN.is_file() and os.path.realpath(VENV) == str(VENV)


def is_vacant() -> bool:
    is_folder = VENV.is_dir() and os.path.realpath(VENV) == str(VENV)
    return not any(VENV.iterdir()) if is_folder else not os.path.lexists(VENV)


def runs(program: str) -> bool:
    """Try .venv's Python. One that has lost its environment would install into the system's."""
    check = (
        f"import os, sys; assert sys.version_info >= {OLDEST_PYTHON}; "
        "assert os.path.samefile(sys.prefix, sys.argv[1])"
    )
    return succeeds(PYTHON, "-I", "-c", f"{check}; {program}", VENV, quiet=True)


def create_venv() -> None:
    say(f"Creating {VENV} ...")
    VENV.mkdir(exist_ok=True)
    # The marker comes first and stays, so that an interrupted attempt is still known to be ours.
    MADE_IN.write_bytes(b"")
    for path in set(VENV.iterdir()) - {MADE_IN}:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()
    if not succeeds(sys.executable, "-m", "venv", VENV):
        raise SetupError(
            "Python could not create a virtual environment (see above). Check that the folder "
            "is writable; on Debian or Ubuntu, install the python3-venv package."
        )
    MADE_IN.write_bytes(os.fsencode(ROOT))


def adopt_venv() -> None:
    """Get an environment that the user made ready for an install."""
    advice = "Move it away, and run.py will make its own."
    if not runs("pass"):
        raise SetupError(
            f"{VENV} is not a working environment of Python 3.11 or later. "
            f"It is not run.py's own, so it was left as it is. {advice}"
        )
    say(f"Using your own environment, {VENV}.")
    if not (runs("import pip.__main__") or succeeds(PYTHON, "-m", "ensurepip")):
        raise SetupError(f"{VENV} has no pip, and Python could not add it (see above). {advice}")


def install(requirements: str) -> None:
    say(f"Installing {requirements} (once; this can take a few minutes) ...")
    # An install that was cut short can leave packages that look complete and are not.
    mend = UNFINISHED.exists()
    UNFINISHED.touch()
    pip = (PYTHON, "-m", "pip", "--disable-pip-version-check", "install")
    uv: tuple[str | Path, ...] = (PYTHON, "-m", "uv", "pip", "install", "--python", PYTHON)
    if requirements not in BASIC:
        uv += ("--compile-bytecode",)  # confined code cannot store it, and would pay each time
    arguments = ("-r", requirements, *(["--force-reinstall"] if mend else []))
    # uv is much faster, but only pip knows about a mirror set in pip's own configuration.
    if not (succeeds(*pip, "--quiet", "uv") and succeeds(*uv, *arguments)):
        say("The fast installer failed. Trying pip ...")
        if not succeeds(*pip, *arguments):
            raise SetupError(
                f"pip could not install {requirements}; its message is above. "
                "The usual causes are no network and a full disk."
            )
    stamp_path(requirements).write_text(stamp(requirements), encoding="utf-8")
    UNFINISHED.unlink()


def prepare(needed: tuple[str, ...]) -> None:
    """Make .venv hold the given requirements files, doing nothing if it already does."""
    # An environment's programs name its interpreter by its full path, so a move breaks them.
    is_stale = is_ours() and MADE_IN.read_bytes() != os.fsencode(ROOT)
    if not is_stale and all(map(is_installed, needed)) and runs("pass"):
        return
    if not (is_ours() or is_vacant()):
        adopt_venv()
    elif is_stale or not runs("import pip.__main__"):
        create_venv()
    for requirements in needed:
        if not is_installed(requirements):
            install(requirements)


def plan(command: str, arguments: list[str]) -> tuple[tuple[str, ...], list[list[str]]] | None:
    """Return the requirements that a command needs and Python's arguments for each of its steps."""
    if command == "build":
        return BASIC, [["-m", "lecturelib", "build", str(ROOT), *arguments]]
    if command == "pdf":
        return DEVELOPER, [["-m", "lecturelib", "pdf", str(ROOT), *arguments]]
    if command == "bench":
        return DEVELOPER, [["-m", "benchmarks", *arguments]]
    if command == "refresh":
        # The work is done from ROOT, so pin down paths that are relative to the caller.
        named = [str(Path(name).resolve()) if Path(name).is_file() else name for name in arguments]
        return BASIC, [["-m", "lecturelib", "refresh", *named]]
    if command in ("assign", "grade", "mark"):
        # The folder that git ignores, wherever this is run from. A later --course overrides it.
        arguments = ["--course", str(ROOT / "course"), *arguments]
    if command in TEACHING:
        needed = BASIC if command == "handout" else DEVELOPER
        # Paths given to these commands are the caller's. -P keeps that folder's modules unimported.
        return needed, [["-P", "-m", "lecturelib", command, *arguments]]
    if command == "lab":
        return BASIC, [["-m", "jupyterlab", str(ROOT / "chapters"), *arguments]]
    if command == "test":
        return DEVELOPER, [["-m", "pytest", *arguments]]
    if command == "lint":
        ruff = [["-m", "ruff", "check", *arguments], ["-m", "ruff", "format", "--check"]]
        return DEVELOPER, [*ruff, ["-c", LINT_IMPORTS], ["-m", "mypy"]]
    return None


def hand_over(step: list[str], folder: Path) -> int:
    """Become the last step, so that whatever ends this process ends that too."""
    command = [str(PYTHON), *step]
    os.chdir(folder)
    if os.name == "posix":
        os.execve(PYTHON, command, environment())
    child = subprocess.Popen(command, env=environment())
    with tethered(child):
        while True:
            try:
                return child.wait()
            except KeyboardInterrupt:
                continue  # The child got Ctrl-C too, and JupyterLab asks before it stops.


def main(arguments: list[str]) -> int:
    if sys.version_info < OLDEST_PYTHON:
        say(f"The book needs Python 3.11 or later; this is {sys.version.split()[0]}.")
        return 1
    if not arguments or arguments[0] in ("-h", "--help", "help"):
        print(__doc__)
        return 0
    planned = plan(arguments[0], arguments[1:])
    if planned is None:
        say(f"Unknown command {arguments[0]!r}.\n\n{__doc__}")
        return 2
    if (
        arguments[0] in NOT_FOR_STUDENTS
        and not (ROOT / "lecturelib/classroom/__init__.py").exists()
    ):
        say(
            f"This is the student's copy of the book. {arguments[0]!r} needs the instructor's copy."
        )
        return 1
    needed, steps = planned
    try:
        prepare(needed)
    except (SetupError, OSError) as error:
        say(f"Set-up failed: {error}\nRun the same command again to finish it.")
        return 1
    except KeyboardInterrupt:
        say("Set-up was interrupted. Run the same command again to finish it.")
        return 130
    try:
        if not all(succeeds(PYTHON, *step) for step in steps[:-1]):
            return 1
    except KeyboardInterrupt:
        return 130
    return hand_over(steps[-1], Path() if arguments[0] in TEACHING else ROOT)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
