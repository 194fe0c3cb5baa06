"""Write a new copy of many files: all of them or none, and never over anything."""

import os
from contextlib import ExitStack, suppress
from pathlib import Path

from .errors import BookError


def write_copy(directory: Path, files: dict[str, bytes]) -> None:
    paths = {directory / name: content for name, content in files.items()}
    folders = sorted({folder for path in paths for folder in path.parents if not folder.is_dir()})
    if blocked := [folder for folder in folders if os.path.lexists(folder)]:
        raise BookError(f"{blocked[0]} exists and is not a folder. Choose another place.")
    if clashes := [name for name in files if os.path.lexists(directory / name)]:
        raise BookError(
            f"{directory} already holds {', '.join(clashes)}. Nothing was written; "
            "choose a new folder."
        )
    # Half a copy would look whole, and would stand in the way of the next attempt.
    with ExitStack() as undo:
        for folder in folders:
            if not folder.is_dir():  # as in new/..
                folder.mkdir()
                undo.callback(_remove_if_empty, folder)
        for path, content in paths.items():
            with path.open("xb") as file:
                undo.callback(path.unlink)
                file.write(content)
        undo.pop_all()


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
