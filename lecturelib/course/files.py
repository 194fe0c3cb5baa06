"""Write files so that an interruption or a full disk leaves either the old ones or the new."""

import errno
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from .errors import BookError


def write_file(path: Path, content: bytes | str) -> None:
    with writing({path: content}):
        pass


@contextmanager
def writing(files: Mapping[Path, bytes | str]) -> Iterator[None]:
    """Draft all the files now, and put them in place if the block succeeds."""
    drafts = {path: path.with_name(f".{path.name}.part") for path in files}
    try:
        for path, content in files.items():
            _draft(path, drafts[path], content.encode() if isinstance(content, str) else content)
        yield
        for path, draft in drafts.items():
            draft.replace(path)
    finally:
        for draft in filter(Path.is_file, drafts.values()):
            draft.unlink()


def _draft(path: Path, draft: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())  # a network disk may say only now that it is full
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise BookError(
            f"the disk is full, so {path} was not written. The files that were there are whole. "
            "Make room, and run the command again."
        ) from error


def notebook_text(notebook: NotebookNode) -> str:
    return nbformat.writes(notebook) + "\n"
