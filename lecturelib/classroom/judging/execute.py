"""Execute a submission so that one bad cell costs nothing but itself.

This takes the place of nbgrader's Execute, which gives up on the notebook when a kernel is lost.
"""

import ast
import re

from IPython.core.inputtransformer2 import TransformerManager
from nbformat import NotebookNode

from ..cells import is_graded
from .kernel import TIMED_OUT, Kernel, Limits, apart, error_name

DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)
# Colab's users often leave these in, and they would change the packages for the whole class.
INSTALL = re.compile(
    r"^([ \t]*)(?:[!%].*\b)?(?:pip3?|conda|mamba|apt(?:-get)?) (?:-\S+ )*(?:un)?install\b.*", re.M
)


def execute(notebook: NotebookNode, limits: Limits) -> None:
    """Run the code cells in order and store their outputs, replacing the kernel when it fails."""
    history: list[str] = []
    kernel = None
    try:
        code = [cell for cell in notebook.cells if cell.cell_type == "code"]
        for count, cell in enumerate(code, 1):
            kernel = kernel or _restored_kernel(history, limits)
            source = apart(cell.source) if is_graded(cell) else INSTALL.sub(r"\1pass", cell.source)
            cell.outputs, cell.execution_count = kernel.run(source), count
            if not is_graded(cell):
                is_harmless = kernel.is_usable and error_name(cell.outputs) != TIMED_OUT
                history.append(source if is_harmless else _definitions(source))
            if not kernel.is_usable:
                kernel.close()
                kernel = None
    finally:
        if kernel is not None:
            kernel.close()


def _restored_kernel(history: list[str], limits: Limits) -> Kernel:
    """Return a new kernel that has run `history`, less any cell that now brings it down."""
    while True:
        kernel = Kernel(limits)
        try:
            for index, source in enumerate(history):
                kernel.run(source)
                if not kernel.is_usable:
                    del history[index]
                    break
            else:
                return kernel
        except BaseException:
            kernel.close()
            raise
        kernel.close()


def _definitions(source: str) -> str:
    """Keep what later cells may need from a fatal cell: imports, definitions, plain constants."""
    try:
        statements = ast.parse(TransformerManager().transform_cell(source)).body
    except (SyntaxError, ValueError):
        return ""
    return "\n".join(ast.unparse(node) for node in statements if _is_definition(node))


def _is_definition(node: ast.stmt) -> bool:
    is_constant = isinstance(node, ast.Assign) and not any(
        isinstance(inner, ast.Call | ast.comprehension) for inner in ast.walk(node)
    )
    return is_constant or isinstance(node, DEFINITIONS)
