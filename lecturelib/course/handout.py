"""The student's copy of the book. It is made from a list of what belongs, never by exclusion."""

import io
import zipfile
from pathlib import Path

from sphinx_external_toc.parsing import MalformedError, parse_toc_yaml
from yaml import YAMLError

from .copies import write_copy
from .errors import BookError
from .manifest import MANIFEST, PACKAGE, library_files
from .solutions import without_solutions
from .sources import TOOLS, book_files, require_book, source_root

FOLDER = "stability-generalization-privacy"
README = """\
# Stability, Generalization and Privacy

This is the student's copy of the book. With Python 3.11 or later, in this folder:

```sh
python3 run.py lab      # run the chapters, and your assignments, in JupyterLab
python3 run.py build    # write the book as a site; then open _build/html/index.html
```

On Windows, type `py` for `python3`. The first command installs what it needs into `.venv`.
To work on an assignment, put its notebook in `chapters`, where JupyterLab opens.

To use another editor, install the book's library with `pip install ".[estimators]"` in this folder.
"""


def handout_files(root: Path, *, hide_solutions: bool) -> dict[str, bytes]:
    require_book(root)
    try:
        parse_toc_yaml(root / "_toc.yml")
    except (MalformedError, YAMLError) as error:
        raise BookError(f"{root / '_toc.yml'} is not a valid table of contents: {error}") from error
    files = book_files(root, without_solutions if hide_solutions else Path.read_bytes)
    files["README.md"] = README.encode()
    files |= {name: (source_root() / name).read_bytes() for name in TOOLS}
    library = {path.relative_to(PACKAGE).as_posix(): path.read_bytes() for path in library_files()}
    library[MANIFEST.name] = "".join(f"{name}\n" for name in library).encode()
    return files | {f"lecturelib/{name}": content for name, content in library.items()}


def write_handout(root: Path, directory: Path, *, hide_solutions: bool) -> int:
    if directory.exists() and (not directory.is_dir() or any(directory.iterdir())):
        raise BookError(f"{directory} exists and is not an empty folder. Choose a new one.")
    files = handout_files(root, hide_solutions=hide_solutions)
    write_copy(directory, files)
    return len(files)


def handout_zip(root: Path) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in handout_files(root, hide_solutions=False).items():
            entry = zipfile.ZipInfo(f"{FOLDER}/{name}")  # its fixed date makes builds repeatable
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
