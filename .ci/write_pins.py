"""Write requirements.txt and requirements-dev.txt from pyproject.toml.

A pin that still fits is kept. Arguments go to `uv pip compile`, as in --upgrade-package numpy.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
STUDENTS, DEVELOPERS = ROOT / "requirements.txt", ROOT / "requirements-dev.txt"
STUDENTS_EXTRAS = ("--extra=book", "--extra=lab", "--extra=test")
COMPILE = (sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml", "--quiet")
OPTIONS = ("--universal", "--python-version=3.11", "--no-header", "--no-annotate")
HEADER = "# Pins for {}. To update them, see docs/development.md."


def read(path: Path) -> list[str]:
    return [line for line in path.read_text(encoding="utf-8").splitlines() if line[:1].isalnum()]


def write(path: Path, *lines: str) -> None:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8", newline="\n")


def resolve(output: Path, *arguments: str) -> list[str]:
    """uv prefers the versions that it finds in its output file."""
    subprocess.run([*COMPILE, *OPTIONS, "-o", output, *arguments], cwd=ROOT, check=True)
    return read(output)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        pins = Path(folder, "pins.txt")
        write(pins, *read(STUDENTS), *read(DEVELOPERS))
        everything = resolve(pins, "--all-extras", *sys.argv[1:])
        students = resolve(Path(folder, "students.txt"), *STUDENTS_EXTRAS, f"--constraints={pins}")
    rest = [line for line in everything if line not in students]
    write(STUDENTS, HEADER.format("building, running and validating the book"), *students, "-e .")
    write(DEVELOPERS, HEADER.format("the tests and linters"), f"-r {STUDENTS.name}", *rest)


if __name__ == "__main__":
    main()
