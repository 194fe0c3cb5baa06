"""Name an error in words that can carry nothing of a hidden test away."""

import builtins
import traceback

from IPython.core.error import StdinNotImplementedError

from ..status import Note, Status
from .limits import OUTPUT_CHARACTERS

STATUSES: dict[type[BaseException], Status] = {
    AssertionError: Status.WRONG_RESULT,
    NotImplementedError: Status.UNFINISHED,
    SyntaxError: Status.SYNTAX_ERROR,
    ModuleNotFoundError: Status.MISSING_PACKAGE,
    PermissionError: Status.FORBIDDEN,
    StdinNotImplementedError: Status.CALLED_INPUT,
    SystemExit: Status.CALLED_EXIT,
    MemoryError: Status.OUT_OF_MEMORY,
}
# Any other name was chosen by the student's code, which has seen the hidden inputs.
NAMES = {
    kind: name
    for name, kind in vars(builtins).items()
    if isinstance(kind, type) and issubclass(kind, Exception) and name == kind.__name__
} | {Exception: "", BaseException: ""}


def failure(error: BaseException) -> Note:
    kind = next(kind for kind in type(error).__mro__ if kind in STATUSES or kind in NAMES)
    return Note(STATUSES[kind]) if kind in STATUSES else Note(Status.RAISED, NAMES[kind])


def trace(error: BaseException) -> str:
    """Return a traceback for the marker, without the grader's own frames."""
    summary = traceback.TracebackException.from_exception(error, limit=-30)
    summary.stack[:] = [frame for frame in summary.stack if not _is_ours(frame.filename)]
    return "".join(summary.format())[-OUTPUT_CHARACTERS:].encode(errors="replace").decode()


def _is_ours(filename: str) -> bool:
    return filename.startswith(__file__.removesuffix("failures.py")) or "IPython" in filename
