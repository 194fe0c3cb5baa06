"""Find the files that a page uses. To mention a name in prose or in a comment is not to use it."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from .contents import PAGE_SUFFIXES
from .errors import BookError

INERT = re.compile(
    r"<!--.*?-->|^%[^\n]*|^(`{3,})\w.*?^\1"  # comments, and listings of code
    r"|(?P<role>\{download\}`[^`]+`)|(?<!`)(`+)[^`\n]+\3",
    re.M | re.S,
)
DIRECTIVES = "(?:image|figure|include|literalinclude)"
EMBEDDED = re.compile(
    rf"(?:[`:~]{{3}} *\{{{DIRECTIVES}\}}|\.\. {DIRECTIVES}::) +([^\n]+)"
    r"|(?:\{download\}|:download:)`(?:[^`<]*<)?([^`>]+)>?`"
    r"""|<img\s[^>]*?\bsrc=["']([^"']+)"""
    r"|^ *:file: +([^\n]+)",
    re.M,
)
LINKED = re.compile(r"(?:\]\(|^ *\[[^\]\n]+\]:)\s*(?:<([^>\n]+)>|((?:[^\s()]|\(\S*?\))+))", re.M)
STRING_OR_COMMENT = re.compile(r"""#.*|"([^"\n]*)"|'([^'\n]*)'""")


def references(page: Path, content: bytes) -> Iterator[str]:
    """Yield what may be names of files: pictures, downloads, inclusions and strings in code."""
    for kind, source in _cells(page, content):
        if kind == "code":
            yield from (name for name in _found(STRING_OR_COMMENT, source) if "." in name)
        elif kind == "markdown":
            text = INERT.sub(lambda match: match["role"] or "", source)
            yield from _found(EMBEDDED, text)
            links = (unquote(link.partition("#")[0]) for link in _found(LINKED, text))
            # A link to a page does not publish it: only the contents can.
            yield from (link for link in links if not link.endswith(PAGE_SUFFIXES))


def _found(pattern: re.Pattern[str], text: str) -> Iterator[str]:
    return ("".join(groups).strip() for groups in pattern.findall(text))


def _cells(page: Path, content: bytes) -> list[tuple[str, str]]:
    if page.suffix != ".ipynb":
        return [("markdown", content.decode(errors="replace"))]
    try:
        cells = json.loads(content)["cells"]
        return [(cell["cell_type"], "".join(cell["source"])) for cell in cells]
    except (ValueError, LookupError, TypeError) as error:
        raise BookError(f"{page} is not a readable notebook: {error}") from error
