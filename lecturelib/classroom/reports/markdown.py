"""Read Markdown as JupyterLab does, with or without jupyterlab-myst.

Formulas are lifted out first, so that none of their `*`, `|` or `<` is taken for markup.
"""

import re
import secrets
from dataclasses import dataclass, replace
from html import escape, unescape
from urllib.parse import unquote

from markdown_it import MarkdownIt
from mdit_py_plugins.amsmath import ENVIRONMENTS

from .equations import Formula
from .sanitizer import PICTURE, TAGS

# Of all one student's Markdown, pictures apart. More would let one notebook hold up the class.
MAX_CHARACTERS = 100_000
# Stands for what was lifted out. It is random, so that no text can hold it.
KEY = f"k{secrets.token_hex(8)}"
PLACEHOLDER = re.compile(rf"{KEY}(\d+)z")
TAG = rf"""</?(?i:{"|".join(sorted(TAGS))})
    (?:\s+(?:open|[\w-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s"'<>]+)))*+\s*/?>"""
SYNTAX = re.compile(
    rf"""
      ^(?P<margin>[ \t>]*+)(?P<fence>`{{3,}}+|~{{3,}}+|:{{3,}}+)(?P<info>[^`\n]*+)\n
        (?P<body>.{{0,20000}}?)^[ \t>]*+(?P=fence)[ \t]*$
    | (?:\{{(?P<role>eq|math)\}})?(?P<ticks>`++)(?P<code>(?:(?!\n\n).){{1,2000}}?)(?P=ticks)
    | \$\$(?P<dollars>.{{1,10000}}?)\$\$(?:[ ]*\((?P<label>[^()$\s]+)\)[ \t]*$)?
    | \$(?P<inline>(?:\\text\{{[^{{}}]*+\}}|\\.|(?!\n\s*\n)[^$\\])++)\$
    | (?P<environment>\\begin\{{(?P<name>[a-zA-Z]+\*?)\}}.{{0,10000}}?\\end\{{(?P=name)\}})
    | \\\\\[(?P<brackets>.{{1,2000}}?)\\\\\] | \\\\\((?P<parentheses>.{{1,2000}}?)\\\\\)
    | (?P<reference>\\(?:eq)?ref\{{[^{{}}]*+\}}) | \[\]\(\#(?P<target>[^()\s]++)\)
    | \\. | (?:\]\(|\]:[ ]*)< | <https?://[^\s<>]*+>
    | (?P<tag>{TAG}|<!--.{{0,10000}}?-->) | (?P<less><)
    """,
    re.VERBOSE | re.MULTILINE | re.DOTALL,
)
VERBATIM = re.compile(r"<code\b[^<>]*+>[^<]*+</code>|<[a-zA-Z][^<>]*+>")
IMAGE = re.compile(r"""<img\b[^<>]*?\ssrc\s*=\s*("[^"]*"|'[^']*'|[^\s<>]+)[^<>]*>""", re.I)
CELLS = MarkdownIt("commonmark").enable(["table", "strikethrough"])
COMMENTS = MarkdownIt("commonmark", {"breaks": True}).enable(["table", "strikethrough"])


@dataclass(frozen=True)
class Draft:
    """HTML that is not yet safe, with placeholders for its formulas and its pictures' data."""

    html: str
    formulas: dict[str, Formula]
    pictures: dict[str, str]
    characters_parsed: int


def parse(markdown: str, *, is_comment: bool = False, room: int = MAX_CHARACTERS) -> Draft:
    """A comment was typed in a plain box: it keeps its line breaks, and its tags are text."""
    lifter = _Lifter(allows_tags=not is_comment)
    # The parser would spend seconds on a photograph's data.
    text = re.sub(rf"({PICTURE})([A-Za-z0-9+/=]+)", lifter.lift_picture, markdown)
    if len(text) > room or _could_explode(text):
        return Draft(f"<pre>{escape(PLACEHOLDER.sub('…', text))}</pre>", {}, {}, 0)
    parser = COMMENTS if is_comment else CELLS
    tokens = parser.parse(SYNTAX.sub(lifter.lift, text))
    lifter.unnumber("".join(token.content for token in tokens if token.type == "html_block"))
    html = parser.renderer.render(tokens, parser.options, {})
    html = VERBATIM.sub(lambda found: PLACEHOLDER.sub(lifter.source, found[0]), html)
    html = IMAGE.sub(_picture_or_note, html.replace(f"{KEY}lt", "&lt;"))
    shown = (found[0] for found in PLACEHOLDER.finditer(html))
    formulas = {key: lifter.formulas[key] for key in shown if key in lifter.formulas}
    return Draft(html, formulas, lifter.pictures, len(text))


class _Lifter:
    def __init__(self, *, allows_tags: bool) -> None:
        self.allows_tags = allows_tags
        self.formulas: dict[str, Formula] = {}
        self.sources: dict[str, str] = {}
        self.pictures: dict[str, str] = {}

    def _new_key(self) -> str:
        return f"{KEY}{len(self.formulas) + len(self.pictures)}z"

    def lift_picture(self, found: re.Match[str]) -> str:
        key = self._new_key()
        self.pictures[key] = found[2]
        return found[1] + key

    def lift(self, found: re.Match[str]) -> str:
        if formula := _formula(found):
            key = self._new_key()
            self.formulas[key], self.sources[key] = formula, found[0]
            return (found["margin"] or "") + key
        if directive := re.match(r"\s*\{(?:prf:)?(?!code)([\w-]+)\}(.*)", found["info"] or ""):
            margin, title = found["margin"], directive[1].capitalize()
            text = f"{margin}**{title}**{directive[2]}\n{margin}\n{found['body']}"
            return SYNTAX.sub(self.lift, text)
        # What only resembles a tag, as in "a<b and c>d", must not swallow the student's words.
        if found["less"] or (found["tag"] and not self.allows_tags):
            return found[0].replace("<", f"{KEY}lt")
        return found[0]

    def unnumber(self, html: str) -> None:
        """Only plain JupyterLab looks for formulas in a block of HTML."""
        for key in self.formulas.keys() & {found[0] for found in PLACEHOLDER.finditer(html)}:
            self.formulas[key] = replace(self.formulas[key], is_numbered=False)

    def source(self, found: re.Match[str]) -> str:
        return escape(self.sources.get(found[0], found[0]))


def _formula(found: re.Match[str]) -> Formula | None:
    def tex(group: str) -> str:
        return re.sub(r"\n[ \t>]*", "\n", found[group]) if ">" in margin else found[group]

    before = found.string[found.string.rfind("\n", 0, found.start()) + 1 : found.start()]
    words = before.lstrip(" \t>-*+.0123456789")
    margin = found["margin"] or before.removesuffix(words)
    if found["dollars"]:
        is_numbered = not re.search(r"\n[ \t]*\n|\\begin\{equation\*", found["dollars"])
        return Formula(tex("dollars"), True, is_numbered, found["label"] or "")
    if name := found["name"]:
        is_numbered = not words and name.rstrip("*") in ENVIRONMENTS and name != "equation*"
        return Formula(tex("environment"), True, is_numbered)
    if found["brackets"]:
        return Formula(tex("brackets"), True)
    if (found["info"] or "").strip() in ("math", "{math}"):
        body = tex("body").lstrip(" \t>")
        label = re.match(r":label: *(\S+)", body)
        return Formula(
            body[label.end() :] if label else body, True, True, label[1] if label else ""
        )
    if found["target"] or found["role"] == "eq":
        return Formula(rf"\eqref{{{found['target'] or found['code']}}}")
    if found["role"]:
        return Formula(found["code"])
    group = next(filter(found.group, ("inline", "parentheses", "reference")), None)
    return Formula(tex(group)) if group else None


def _picture_or_note(image: re.Match[str]) -> str:
    address = unescape(image[1].strip("\"'"))
    if re.match(PICTURE, address):
        return image[0]
    name = unquote(address).removeprefix("attachment:")[:80]
    return f'<span class="no-picture">The picture {escape(name)} is missing.</span>'


def _could_explode(text: str) -> bool:
    """Tell if filling in a table, repeating a link or reopening tags could make the text vast."""
    lines = text.split("\n")
    table_cells = len(lines) * max(line.count("|") for line in lines)
    link_characters = len(text) * text.count("[") if "]:" in text else 0
    tags = len(re.findall(r"<[a-zA-Z]+(?:>|\s+[\w-]+\s*=)", text))
    reopened = tags * (tags + len(lines))
    return table_cells > 50_000 or link_characters > 20_000_000 or reopened > 250_000
