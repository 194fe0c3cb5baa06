"""The one gate for HTML that a student may have written. It keeps what a proof can use."""

import re
from html import escape

import nh3

TAGS = {
    *("p", "div", "span", "br", "hr", "blockquote", "center", "pre", "details", "summary"),
    *("a", "b", "i", "u", "s", "em", "strong", "del", "ins", "strike", "mark", "font", "img"),
    *("sub", "sup", "small", "big", "code", "kbd", "tt", "var", "cite", "figure", "figcaption"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "li", "dl", "dt", "dd"),
    *("table", "caption", "thead", "tbody", "tfoot", "tr", "th", "td"),
}
PICTURE = r"data:image/(?:png|jpeg|gif|webp);base64,"
ADDRESSES = {"src": PICTURE, "href": r"(?i:https?://|mailto:)"}


def _checked_attribute(tag: str, name: str, value: str) -> str | None:
    return value if re.match(ADDRESSES.get(name, ""), value) else None


# No ids, and no classes but these: the marking screen finds its boxes by id and by class.
CLEANER = nh3.Cleaner(
    tags=TAGS,
    attributes={
        "*": {"style", "align"},
        "a": {"href"},
        "img": {"src", "alt", "width", "height"},
        "font": {"color"},
        "ol": {"start", "type"},
        "details": {"open"},
        "th": {"colspan", "rowspan"},
        "td": {"colspan", "rowspan"},
    },
    allowed_classes={"span": {"tex", "display", "equation", "equation-number", "no-picture"}},
    filter_style_properties={
        *("color", "font-weight", "font-style", "text-align", "text-decoration", "width")
    },
    attribute_filter=_checked_attribute,
    url_schemes={"http", "https", "mailto", "data"},
    set_tag_attribute_values={"a": {"target": "_blank"}},
)


def sanitize(html: str) -> str:
    """Return HTML that runs nothing, fetches nothing, and closes only its own tags."""
    # Dropping a tag can leave a nesting that a browser reads otherwise, with an end tag to spare.
    for _ in range(4):
        html, before = CLEANER.clean(html), html
        if html == before:
            return html
    return f"<pre>{escape(html)}</pre>"
