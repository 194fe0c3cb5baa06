"""What nbgrader's handlers ask of a course, answered from the gradebook alone."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook
from nbgrader.apps.api import NbGraderAPI
from nbgrader.coursedir import CourseDirectory
from sqlalchemy import URL


class Course(NbGraderAPI):  # type: ignore[misc]
    """Reads no nbgrader_config.py, needs no exchange, and never takes a path for a pattern."""

    exchange_is_functional = False

    def __init__(self, root: Path) -> None:
        # NbGraderAPI's own constructor looks for an exchange, and logs alarms.
        super(NbGraderAPI, self).__init__()
        self.coursedir = CourseDirectory(root=str(root))
        # In this mode SQLite never makes an empty gradebook in place of a lost one.
        options = {"uri": "true", "mode": "rw", "timeout": "2"}
        url = URL.create("sqlite", database=(root / "gradebook.db").as_uri(), query=options)
        self.book = Gradebook(url)

    @property
    def gradebook(self) -> AbstractContextManager[Any]:
        return nullcontext(self.book)

    def get_source_assignments(self) -> set[str]:
        names = (assignment.name for assignment in self.book.assignments)
        return {name for name in names if Path(self.coursedir.root, "source", name).is_dir()}

    def get_submitted_students(self, assignment_id: str) -> set[str]:
        return {entry.student_id for entry in self.book.assignment_submissions(assignment_id)}

    def close(self) -> None:
        self.book.close()
