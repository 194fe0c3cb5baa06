"""The package's own files, as ``manifest.txt`` lists them. A file that it omits is never shipped.

The build hook imports this module, so it uses only the standard library.
"""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent
MANIFEST = PACKAGE / "manifest.txt"
CLASSROOM = PACKAGE / "classroom"


def package_files() -> list[Path]:
    """Return the listed files that this copy has, other than the list itself."""
    names = MANIFEST.read_text(encoding="utf-8-sig").splitlines()
    paths = (PACKAGE / name.strip() for name in names)
    return [path for path in paths if path != MANIFEST and path.is_file()]


def library_files() -> list[Path]:
    """Return the absolute paths of the package's files that a student may have."""
    return [path for path in package_files() if not path.is_relative_to(CLASSROOM)]


def is_student_copy() -> bool:
    return not (CLASSROOM / "__init__.py").is_file()
