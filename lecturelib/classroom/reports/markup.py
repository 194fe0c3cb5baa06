"""Render Markdown and TeX as HTML that needs no script. A student's text stays text."""

import html
import re
from functools import lru_cache
from typing import Any
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

LAYOUT_ATTRIBUTES = {
    *("accent", "columnalign", "display", "displaystyle", "fence", "form", "linethickness"),
    *("lspace", "mathvariant", "maxsize", "minsize", "movablelimits", "rspace", "stretchy"),
    "width",
}


@lru_cache(maxsize=32)  # every student's page repeats the statements
def render(markdown: str) -> str:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    parser.use(amsmath_plugin, renderer=lambda tex: _formula(tex, {"display_mode": True}))
    return parser.use(dollarmath_plugin, double_inline=True, renderer=_formula).render(markdown)


def _formula(tex: str, options: dict[str, Any]) -> str:
    display = "block" if options["display_mode"] else "inline"
    # Only with braces does the converter choose the letter's own character, which Chromium needs.
    known = re.sub(r"(\\math(?:bb|cal|bf))\s+(\w)", r"\1{\2}", tex).replace("{aligned}", "{split}")
    try:
        return _serialized(convert_to_element(known, display=display))
    except Exception:  # the converter's errors have no common class
        return f"<code>{html.escape(tex)}</code>"


def _serialized(element: Element) -> str:
    """The converter's own serializer leaves the contents of \\text{...} unescaped."""
    kept = {key: value for key, value in element.attrib.items() if key in LAYOUT_ATTRIBUTES}
    attributes = "".join(f' {key}="{html.escape(value)}"' for key, value in kept.items())
    inside = html.escape(html.unescape(element.text or "")) + "".join(map(_serialized, element))
    return f"<{element.tag}{attributes}>{inside}</{element.tag}>"
