"""Write an assignment: nbgrader's source and release notebooks, and an answer key."""

import copy

from nbformat import NotebookNode
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import IncludeHeaderFooter, InstantiateTests

from ...course.errors import BookError
from ...course.files import notebook_text, write_file
from ..assignment import Assignment
from ..cells import grade_id, source_notebook
from ..judging.execute import execute
from ..judging.kernel import Limits, error_name
from ..reports.pages import key_page
from .problems import Problem

# nbgrader's own steps, less two that read files and start kernels for features that are unused.
RELEASE_STEPS = [
    step
    for step in GenerateAssignment.class_traits()["preprocessors"].default()
    if step not in (IncludeHeaderFooter, InstantiateTests)
]
STEPS = ("source", "solution", "release")


def assign(assignment: Assignment, problems: list[Problem], limits: Limits, *, force: bool) -> None:
    existing = [path for step in STEPS if (path := assignment.notebook(step)).exists()]
    if existing and not force:
        raise BookError(f"{existing[0]} exists. Choose another name, or replace it with --force.")
    source = source_notebook(assignment.name, problems)
    key = _executed_key(assignment.name, problems, limits)
    release = _release(assignment, source)
    for step, notebook in zip(STEPS, (source, key, release), strict=True):
        assignment.replace(assignment.notebook(step), notebook_text(notebook).encode())
    write_file(assignment.page("solution"), key_page(assignment.name, key))


def _executed_key(name: str, problems: list[Problem], limits: Limits) -> NotebookNode:
    key = source_notebook(name, problems, explained=True)
    execute(key, limits)
    for cell in key.cells:
        if failure := error_name(cell.get("outputs", [])):
            raise BookError(
                f"the bank's own solution fails in the cell {grade_id(cell)}, with {failure}. "
                "Nothing was written. For the details, run: problems --check"
            )
    return key


def _release(assignment: Assignment, source: NotebookNode) -> NotebookNode:
    """Enter the assignment in the gradebook, and return the students' version."""
    assignment.course.mkdir(parents=True, exist_ok=True)
    with assignment.gradebook() as gradebook:
        entry = gradebook.update_or_create_assignment(assignment.name)
        if entry.submissions:
            entered = {cell.name for cell in entry.notebooks[0].source_cells}
            if entered != set(map(grade_id, source.cells)):
                raise BookError(
                    f"{assignment.name} has been graded, so its problems and cells can be edited "
                    "but not added or removed. Assign the new set under another name."
                )
    names = {"assignment": assignment.name, "notebook": assignment.name}
    resources = {"nbgrader": {**names, "db_url": assignment.database_url}}
    notebook = copy.deepcopy(source)
    for step in RELEASE_STEPS:
        notebook, resources = step().preprocess(notebook, resources)
    return notebook
