"""Compare names and headings however they were typed."""

import unicodedata


def name_words(name: str) -> list[str]:
    """Split a name into words, without case, accents or punctuation."""
    letters = unicodedata.normalize("NFKD", name).casefold()
    bare = "".join(c for c in letters if not unicodedata.combining(c) and c not in "'\u2019")
    # Many scripts write vowels as marks, which belong to the word though they are not letters.
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in bare).split()


def name_key(name: str) -> str:
    """Return a name's words, run together."""
    return "".join(name_words(name))
