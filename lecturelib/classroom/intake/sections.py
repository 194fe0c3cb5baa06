"""Recognize a section of the class in the name of a folder or a zip."""

import re
from collections.abc import Iterable

from .names import name_words

# A lone letter past F needs a separator, or "Secs" and "sections" would be sections.
SECTION = re.compile(
    r"(?<![^\W\d_])(?P<kind>sec(?:t|tion)?|recitation|tutorial|discussion)[ _.#-]*"
    r"(?P<label>[a-z]?\d+[a-z]?|[a-f]|(?<=[ _.-])[a-z])(?![^\W_])",
    re.I,
)


def section_of(folders: Iterable[str]) -> str:
    """Return "section 2" for "Sec-02" or "hw1 section 2.zip". An inner folder overrules."""
    labels = {}
    for folder in folders:
        for match in SECTION.finditer(folder):
            kind = match["kind"].lower()
            labels["section" if kind.startswith("sec") else kind] = _label(match["label"])
    return " ".join(f"{kind} {label}" for kind, label in sorted(labels.items()))


def is_same_section(folder: str, listed: str) -> bool:
    """Compare a folder's section with a roster's, which may read "2" or "STAT 101-002"."""
    ours, theirs = name_words(folder), name_words(section_of([listed]) or listed)
    return bool(ours and theirs) and ours[-1] == _label(theirs[-1])


def _label(text: str) -> str:
    return re.sub(r"(?<!\d)0+(?=\d)", "", text.lower())
