"""The errors that commands report without a traceback."""

import errno

DISK_FULL = "the disk is full. Make room, and run the command again."


class BookError(Exception):
    """Something that the user can mend. The message says what, and how."""


def is_disk_full(error: BaseException | None) -> bool:
    """Say whether a lack of room is behind an error, however a library has wrapped it."""
    if error is None:
        return False
    return (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(error, "sqlite_errorname", None) == "SQLITE_FULL"
        or is_disk_full(error.__cause__ or error.__context__)
    )
