"""Say which of the package's extras a command lacks, before an import fails."""

import importlib.util

from ..course.errors import BookError

TELLTALES = {"book": "jupyter_book", "grade": "nbgrader", "pdf": "pypdf"}


def require(*extras: str) -> None:
    """Ask for the first extra, unless any of them is installed."""
    if extras and not any(importlib.util.find_spec(TELLTALES[extra]) for extra in extras):
        raise BookError(
            f"this command needs the '{extras[0]}' extra. Install lecturelib again with "
            f'[{extras[0]}] after its path, as in: pip install ".[{extras[0]}]"'
        )
