"""Rules for what is committed."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest
from sphinx_external_toc.parsing import parse_toc_yaml

from lecturelib.course.execution import read_notebook
from lecturelib.course.refresh import stripped

ROOT = Path(__file__).resolve().parents[2]
NOTEBOOKS = sorted([*ROOT.glob("chapters/*.ipynb"), *ROOT.glob("exercises/*.ipynb")])
OUR_IMPORTS = {"bounds", "classroom", "course", "display"}


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_notebook_is_in_the_contents_and_stores_only_text(path):
    assert path.parent.name == "exercises" or f"chapters/{path.stem}" in parse_toc_yaml(
        ROOT / "_toc.yml"
    )
    notebook = read_notebook(path)
    is_lean = stripped(notebook) == notebook
    assert is_lean, f"It was saved with images or state. Run: python3 run.py refresh {path.stem}"


def imported_names(path):
    """Return the absolute dotted names that a module imports."""
    package = path.relative_to(ROOT).parts[:-1]
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) - node.level + 1] if node.level else ()
            module = node.module.split(".") if node.module else []
            yield from ([*base, *module, alias.name] for alias in node.names)


def test_imports_run_one_way():
    modules = [path for path in (ROOT / "lecturelib").rglob("*.py") if path.stem != "__main__"]
    for path in modules:
        part = path.relative_to(ROOT).parts[1]
        if part in ("cli", "classroom", "course", "display"):
            continue
        for top, *rest in imported_names(path):
            if top != "lecturelib":
                assert top in {"numpy", "scipy", *sys.stdlib_module_names}, path
            elif part == "bounds":
                assert rest[0] == "bounds", path
            else:
                assert rest[0] not in OUR_IMPORTS, path


def test_importing_the_mathematics_loads_no_plotting_or_jupyter():
    program = (
        "import sys; from lecturelib import bounds, datasets, logistic, privacy\n"
        "print({'matplotlib', 'IPython', 'sphinx'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
