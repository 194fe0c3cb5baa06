"""Give the site its own scripts, styles and MathJax, so that it works from file://."""

import shutil
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx
from sphinx.config import Config

from ..manifest import library_files
from ..sources import mathjax_folder

STATIC = Path(__file__).resolve().with_name("static")
# All that this build of MathJax loads while its menu is off: 1.7 MB of the package's 24.
MATHJAX_SCRIPT = "tex-chtml-full.js"
MATHJAX_FONTS = "output/chtml/fonts/woff-v2"


def connect(app: Sphinx) -> None:
    app.add_css_file("book.css", priority=900)
    app.add_js_file("slider.js", defer="defer")
    app.connect("config-inited", _configure)
    app.connect("html-page-context", _drop_broken_scripts, priority=900)
    app.connect("build-finished", _copy_mathjax)


def _configure(app: Sphinx, config: Config) -> None:
    ours = [str(path) for path in library_files() if path.parent == STATIC]
    config.html_static_path = [*config.html_static_path, *ours]
    config.mathjax_path = f"mathjax/{MATHJAX_SCRIPT}"


def _drop_broken_scripts(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: object
) -> None:
    """Thebe is unused, and some inline scripts come twice; both raise errors in the console."""
    seen = set()
    kept = []
    for script in context.get("script_files", []):
        identity = (str(script.filename), script.attributes.get("body", ""))
        if identity not in seen and "thebe" not in "".join(identity).lower():
            kept.append(script)
        seen.add(identity)
    context["script_files"][:] = kept


def _copy_mathjax(app: Sphinx, error: Exception | None) -> None:
    if error is not None or app.builder.format != "html":
        return
    source = mathjax_folder()
    target = Path(app.outdir) / "_static" / "mathjax"
    shutil.copytree(source / MATHJAX_FONTS, target / MATHJAX_FONTS, dirs_exist_ok=True)
    shutil.copyfile(source / MATHJAX_SCRIPT, target / MATHJAX_SCRIPT)
