"""Where an assignment's files live: nbgrader's usual folders, and ``grades`` for ours."""

import hashlib
import json
import os
import re
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from nbformat import NotebookNode
from nbgrader.api import Gradebook
from sqlalchemy import URL
from sqlalchemy.exc import DatabaseError

from ..course.errors import BookError
from ..course.execution import read_notebook
from ..course.files import write_file
from .judging.kernel import Limits

FORMAT = 1  # of the JSON files written here, and of the metadata of an assignment's notebook

Stored = TypeVar("Stored")


@dataclass
class Record:
    """What the gradebook does not hold about one student's submission."""

    student: str
    name: str
    lms_id: str = ""
    late: bool = False
    # Why there is nothing to grade, if that is so.
    refusal: str = ""
    # Digests of the notebooks filed so far; the last is the one in use.
    versions: list[str] = field(default_factory=list)
    # These may name other students' files, so they stay out of the feedback.
    file_notes: list[str] = field(default_factory=list)
    run_notes: list[str] = field(default_factory=list)
    # A digest of all that the stored marks depend on.
    graded: str = ""


@dataclass(frozen=True)
class Assignment:
    course: Path
    name: str

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w[\w-]{0,59}", self.name):
            raise BookError(
                "an assignment's name may have up to 60 letters, digits, '-' and '_', "
                f"as in hw1; got {self.name!r}."
            )

    def notebook(self, step: str, student: str = "") -> Path:
        return self.course / step / student / self.name / f"{self.name}.ipynb"

    def page(self, step: str, student: str = "") -> Path:
        return self.notebook(step, student).with_suffix(".html")

    @property
    def reports(self) -> Path:
        return self.course / "grades" / self.name

    @property
    def database_url(self) -> URL:
        return URL.create("sqlite", database=str(self.course.resolve() / "gradebook.db"))

    @contextmanager
    def gradebook(self) -> Iterator[Any]:
        # To create one, nbgrader runs alembic by name, even if this environment is not activated.
        scripts, path = sysconfig.get_path("scripts"), os.environ.get("PATH", "")
        if scripts not in path.split(os.pathsep):
            os.environ["PATH"] = os.pathsep.join([scripts, path])
        try:
            with Gradebook(self.database_url) as gradebook:
                yield gradebook
        except DatabaseError as error:
            raise BookError(
                f"cannot use {self.course / 'gradebook.db'}: {error.orig}. Close any other program "
                "that has it open. If it is damaged, restore a backup: it holds the proofs' marks."
            ) from error

    def read(self, step: str) -> NotebookNode:
        """Return the assignment's "source" or "release" notebook."""
        path = self.notebook(step)
        if not path.is_file():
            known = ", ".join(sorted(p.name for p in self.course.glob(f"{step}/*"))) or "none"
            raise BookError(
                f"there is no {path}. The assignments in {self.course} are: {known}. "
                "Make one with 'assign', or name another folder with --course DIR."
            )
        notebook = read_notebook(path)
        ours = notebook.metadata.get("lecturelib", {})
        _require_known_format(path, ours.get("format"))
        # macOS and Windows open hw1's files under the name HW1, but the gradebook tells them apart.
        if ours.assignment != self.name:
            raise BookError(f"{path} was assigned as {ours.assignment}. Use that name.")
        return notebook

    def limits(self, seconds: int | None, memory_mb: int | None) -> Limits:
        """Return the limits last used to grade, with any new ones in their place."""
        path = self.reports / "limits.json"
        return Limits.given(seconds, memory_mb, _load(Limits, path) if path.exists() else None)

    def save_limits(self, limits: Limits) -> None:
        fields = {"seconds": limits.seconds, "memory_mb": limits.memory_mb}
        _write_fields(self.reports / "limits.json", fields)

    def records(self) -> dict[str, Record]:
        paths = sorted(self.reports.glob("records/[!.]*.json"))  # macOS adds ._NAME on some disks
        records = [_load(Record, path) for path in paths]
        return {record.student: record for record in records}

    def save(self, record: Record) -> None:
        _write_fields(self.reports / "records" / f"{record.student}.json", asdict(record))

    def replace(self, path: Path, content: bytes, student: str = "") -> None:
        """Write `path`. If that changes it, keep what it held among the earlier files."""
        old = path.read_bytes() if path.is_file() else None
        if old == content:
            return
        if old is not None:
            name = f"{path.stem}-{hashlib.sha256(old).hexdigest()[:8]}{path.suffix}"
            write_file(self.reports / "earlier" / student / name, old)
        write_file(path, content)


def _write_fields(path: Path, fields: dict[str, Any]) -> None:
    write_file(path, json.dumps({"format": FORMAT, **fields}, indent=1))


def _load(kind: type[Stored], path: Path) -> Stored:
    try:
        fields = json.loads(path.read_bytes())
        _require_known_format(path, fields.pop("format"))
        return kind(**fields)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise BookError(
            f"{path} is damaged. Delete it and grade the submissions again; marks are kept."
        ) from error


def _require_known_format(path: Path, version: object) -> None:
    if version is None:
        raise BookError(f"{path} was not written by 'assign'.")
    if version != FORMAT:
        raise BookError(f"{path} has format {version}, from a later lecturelib. Upgrade.")
