"""Read a class list as a spreadsheet or an LMS saves it, and match submissions to it."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from ...course.errors import BookError
from ..assignment import Record
from .senders import name_words

# Headings, without case, spaces or punctuation. In each group the earlier is preferred.
FULL_NAME = ("student", "fullname", "studentname", "name")
FIRST_NAME = ("firstname", "givenname", "first", "forename")
LAST_NAME = ("lastname", "surname", "familyname", "last")
IDS = ("id", "identifier", "lmsid", "studentid", "userid", "idnumber", "sisuserid", "studentnumber")
LOGINS = ("sisloginid", "username", "login", "netid", "email", "emailaddress")
HEADINGS = {*FULL_NAME, *FIRST_NAME, *LAST_NAME, *IDS, *LOGINS}
NOT_STUDENTS = (["points", "possible"], ["student", "test"], ["test", "student"])


@dataclass(frozen=True)
class Enrolled:
    name: str
    lms_id: str = ""
    aliases: tuple[str, ...] = ()  # other ids and logins, which may name a student's file


def read_roster(path: Path) -> list[Enrolled]:
    text = _decoded(path)
    try:
        tables = [list(csv.reader(io.StringIO(text, newline=""), delimiter=d)) for d in ",;\t"]
    except csv.Error as error:
        raise BookError(f"{path} is not a readable CSV file: {error}.") from error
    # The header is the row with the most known headings, under any delimiter.
    rows, start = max(
        ((rows, start) for rows in tables for start in range(min(len(rows), 20))),
        key=lambda choice: len(HEADINGS.intersection(map(_heading, choice[0][choice[1]]))),
    )
    header = list(map(_heading, rows[start]))
    if not HEADINGS.intersection(header):
        raise BookError(
            f"{path} has no heading that names students. Give it a first row with 'Name' (or "
            f"'First name' and 'Last name'), 'ID', 'Username' or 'Email'; it begins {text[:60]!r}."
        )
    people = []
    for number, row in enumerate(rows[start + 1 :], start + 2):
        names = [cell for key, cell in zip(header, row, strict=False) if key in HEADINGS]
        if any(re.search(r"[\r\n].*[,;\t]", cell) for cell in names):
            raise BookError(f"{path}, row {number}, has a quotation mark that is never closed.")
        is_shifted = len(row) > len(header) and row[1].startswith(" ") and row[1].strip()
        if is_shifted or any(cell.strip() for cell in row[len(header) :]):
            raise BookError(
                f"{path}, row {number}, has more cells than the header. "
                "Put a name that has a comma in quotation marks."
            )
        if list(map(_heading, row)) != header and (person := _person(header, row)):
            people.append(person)
    if not people:
        raise BookError(f"{path} lists no students.")
    return people


def _decoded(path: Path) -> str:
    if not path.is_file():
        raise BookError(f"there is no roster at {path}.")
    content = path.read_bytes()
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise BookError(f"{path} is a workbook. Save it from the spreadsheet as CSV.")
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = content.decode("utf-16" if is_wide else "utf-8-sig")
    except UnicodeError:
        text = content.decode("cp1252", errors="replace")  # Excel's plain "CSV" on Windows
    if not text.strip() or "\0" in text:
        raise BookError(f"{path} is empty, or is not text. Save it as CSV in UTF-8.")
    return text


def _heading(cell: str) -> str:
    return "".join(name_words(cell))


def _person(header: list[str], row: list[str]) -> Enrolled | None:
    cells = {key: " ".join(cell.split()) for key, cell in zip(header, row, strict=False)}

    def values(headings: Iterable[str]) -> list[str]:
        return [cells[heading] for heading in headings if cells.get(heading)]

    # Moodle writes "Participant 123", in the site's language; a spreadsheet may write 123.0.
    ids = [re.sub(r"^\D+ (?=\d+$)|(?<=\d)\.0$", "", value) for value in values(IDS)]
    logins = [alias for login in values(LOGINS) for alias in (login, login.partition("@")[0])]
    first, last = values(FIRST_NAME)[:1], values(LAST_NAME)[:1]
    if last and not first and cells.get("name") and last[0] not in cells["name"]:
        first = [cells["name"]]  # beside "Surname", it is the given name
    parts = [" ".join(first + last)] if first or last else []
    names = parts + values(FULL_NAME) if first and last else values(FULL_NAME) + parts
    names.sort(key=str.isdigit)  # "Student" may be a number
    labels = names + logins + ids
    if not any(map(name_words, labels)) or name_words(labels[0]) in NOT_STUDENTS:
        return None
    return Enrolled(labels[0], "".join(ids[:1]), tuple(ids + logins + names[1:]))


def match_roster(records: list[Record], roster: list[Enrolled]) -> dict[str, list[int]]:
    """Return the rows that each submission fits best: by LMS id, then by login, then by name."""
    by_alias = _index(roster, lambda person: map(str.casefold, person.aliases))
    by_exact_name = _index(roster, lambda person: [person.name.casefold()])
    by_name = _index(roster, lambda person: _spellings(person.name))

    def named(record: Record) -> list[int]:
        name = record.name.casefold()
        return by_alias.get(name) or by_exact_name.get(name) or by_name.get(_heading(name), [])

    def numbered(record: Record) -> list[int]:
        """A roster may number students in its own way, so an id counts only if the name agrees."""
        rows = by_alias.get(record.lms_id.casefold(), [])
        if alike := named(record):
            return [row for row in rows if row in alike]
        return [row for row in rows if _may_be_one(record.name, roster[row])]

    from_lms = [record for record in records if record.lms_id]
    shares_ids = 2 * sum(bool(numbered(record)) for record in from_lms) >= len(from_lms)
    # Where the ids are the LMS's, another id is another person, however alike the names.
    return {
        record.student: numbered(record) or ([] if record.lms_id and shares_ids else named(record))
        for record in records
    }


def _may_be_one(name: str, person: Enrolled) -> bool:
    is_anonymous = name.lower() in ("", "participant") or person.name in person.aliases
    return is_anonymous or any(word in _heading(name) for word in name_words(person.name))


def _index(
    roster: list[Enrolled], keys: Callable[[Enrolled], Iterable[str]]
) -> dict[str, list[int]]:
    index: dict[str, list[int]] = {}
    for row, person in enumerate(roster):
        for key in set(filter(None, keys(person))):
            index.setdefault(key, []).append(row)
    return index


def _spellings(name: str) -> list[str]:
    """Run a name's words together, starting from each: Canvas writes "lastfirst"."""
    words = name_words(name)
    return ["".join(words[i:] + words[:i]) for i in range(len(words))]
