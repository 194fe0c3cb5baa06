"""Read a table as a spreadsheet or an LMS saves it: delimited text, or a workbook."""

import codecs
import csv
import io
import zipfile
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import chardet
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from ...course.errors import BookError
from .names import name_key

MAX_MB = 10
MAX_UNPACKED_MB = 100
MAX_CELLS = 1_000_000
HEADER_ROWS = 50  # the header must be among the first so many
DELIMITERS = ",;\t|"
ZIP, OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# Names give a detector little to go on, so it chooses only among what spreadsheets write.
ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp932", "cp949", "gb18030"),
)

Rows = list[list[str]]


@dataclass(frozen=True)
class Table:
    header: list[str]
    # Each row that is not blank: its number in a spreadsheet, and as many cells as the header has.
    rows: list[tuple[int, list[str]]]
    # The encoding, if it had to be guessed. Unicode's and ASCII leave no doubt.
    guessed_encoding: str | None = None


class NoHeader(BookError):
    """No row of a table has any of the expected headings."""


def read_table(path: Path, headings: Collection[str], encoding: str | None = None) -> Table:
    """Read the table whose header has the most of `headings`, ignoring case and punctuation."""
    content, keys = _content(path), set(map(name_key, headings)) - {""}
    if content.startswith((ZIP, OLD_EXCEL)):
        return _table(path, _sheet(path, content, keys), keys)
    text, used = _decoded(path, content, encoding)
    table = _table(path, _delimited(path, text, keys), keys)
    is_certain = encoding or used.startswith(("ascii", "utf"))
    return table if is_certain else replace(table, guessed_encoding=used)


def _content(path: Path) -> bytes:
    if not path.is_file():
        raise BookError(f"there is no file at {path}.")
    try:
        if path.stat().st_size > MAX_MB * 10**6:
            raise BookError(f"{path} is too large: a table may have up to {MAX_MB} MB.")
        return path.read_bytes()
    except OSError as error:
        raise BookError(f"cannot read {path}: {error.strerror}.") from error


def _decoded(path: Path, content: bytes, encoding: str | None) -> tuple[str, str]:
    if encoding is None:
        encoding = chardet.detect(
            content, max_bytes=MAX_MB * 10**6, include_encodings=ENCODINGS, no_match_encoding=None
        )["encoding"]
    if encoding is None:
        raise BookError(f"{path} is not text, or not in a usual encoding. Save it as CSV in UTF-8.")
    try:
        text = content.decode(encoding).lstrip("\ufeff")
    except LookupError as error:
        raise BookError(
            f"{encoding!r} is not an encoding. Give one such as utf-8 or windows-1250."
        ) from error
    except UnicodeError as error:
        raise BookError(
            f"{path} is not in {encoding}. Name its encoding with --encoding, "
            "or save it as CSV in UTF-8."
        ) from error
    if "\0" in text:
        raise BookError(f"{path} is not text in {encoding}. Save it as CSV in UTF-8.")
    return text, codecs.lookup(encoding).name


def _delimited(path: Path, text: str, keys: set[str]) -> Rows:
    lines = io.StringIO(text + "\n", newline="").readlines()

    def top(delimiter: str) -> Rows:
        rows: Rows = []
        with suppress(csv.Error):  # reported below, if this is the delimiter
            rows.extend(islice(csv.reader(lines, delimiter=delimiter), HEADER_ROWS))
        return rows

    delimiter, header = max(
        ((delimiter, row) for delimiter in DELIMITERS for row in top(delimiter)),
        key=lambda choice: (*_merit(choice[1], keys), len(choice[1])),
        default=(",", []),
    )
    is_spaced = len(header) > 1 and header[1].startswith(" ")
    return list(_records(path, lines, delimiter, is_spaced=is_spaced))


def _records(
    path: Path, lines: list[str], delimiter: str, *, is_spaced: bool
) -> Iterator[list[str]]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=is_spaced)
    start = number = 0
    try:
        for row in reader:
            # A stray quotation mark swallows the rows below it, so here none is forgiven.
            if any("\n" in cell or "\r" in cell for cell in row):
                next(csv.reader(lines[start : reader.line_num], reader.dialect, strict=True))
            start, number = reader.line_num, number + 1
            yield row
    except csv.Error as error:
        raise BookError(
            f"{path}, row {number + 1}, has a quotation mark that is never closed, "
            "or a cell that is far too long."
        ) from error


def _sheet(path: Path, content: bytes, keys: set[str]) -> Rows:
    try:
        if content.startswith(ZIP):
            entries = zipfile.ZipFile(io.BytesIO(content)).infolist()
            if sum(entry.file_size for entry in entries) > MAX_UNPACKED_MB * 10**6:
                raise BookError(
                    f"{path} is too large: a workbook may have up to {MAX_UNPACKED_MB} MB unpacked."
                )
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = {
            sheet.name: _sheet_rows(path, book.get_sheet_by_name(sheet.name))
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible
        }
    except (CalamineError, zipfile.BadZipFile) as error:
        raise BookError(
            f"{path} is damaged, has a password, or is not an .xlsx or .ods workbook ({error}). "
            "Save it again from the spreadsheet, or as CSV."
        ) from error
    fitting = [name for name, rows in sheets.items() if _header_index(rows, keys) is not None]
    if len(fitting) > 1:
        raise BookError(
            f"{path} has a table on each of the sheets {', '.join(map(repr, fitting))}. "
            "Put all the rows on one sheet, and save that alone."
        )
    return sheets[fitting[0]] if fitting else next(filter(None, sheets.values()), [])


def _sheet_rows(path: Path, sheet: CalamineSheet) -> Rows:
    height, width = (index + 1 for index in sheet.end or (0, 0))
    if height * width > MAX_CELLS:
        raise BookError(
            f"{path} is too large: the sheet {sheet.name!r} reaches row {height:,} and column "
            f"{width:,}, and may span {MAX_CELLS:,} cells. Delete what lies outside the table."
        )
    return [list(map(_cell_text, row)) for row in sheet.to_python(skip_empty_area=False)]


def _cell_text(value: object) -> str:
    if isinstance(value, float | int) and not isinstance(value, bool):
        return f"{value:.15G}"  # a spreadsheet keeps 15 digits, so no more are claimed
    return str(value)


def _merit(row: list[str], keys: set[str]) -> tuple[int, bool]:
    """A title may be a known heading too, but stands alone in its row."""
    return len(keys.intersection(map(name_key, row))), sum(bool(c.strip()) for c in row) > 1


def _header_index(rows: Rows, keys: set[str]) -> int | None:
    merits = [_merit(row, keys) for row in rows[:HEADER_ROWS]]
    return merits.index(max(merits)) if merits and max(merits)[0] else None


def _table(path: Path, rows: Rows, keys: set[str]) -> Table:
    filled = [(number, row) for number, row in enumerate(rows, 1) if "".join(row).strip()]
    if not filled:
        raise BookError(f"{path} is empty.")
    if (index := _header_index(rows, keys)) is None:
        first = ", ".join(filled[0][1])[:60]
        raise NoHeader(f"{path} has no heading that is known; it begins {first!r}.")
    header, width = rows[index], len(rows[index])
    body = [(number, row) for number, row in filled if number > index + 1]
    # Some programs end every row with a delimiter. In only some rows, it shows that cells moved.
    usual = max(width, min((len(row) for _, row in body if len(row) > 1), default=0))
    for number, row in body:
        if len(row) > usual or "".join(row[width:]).strip():
            raise BookError(
                f"{path}, row {number}, has more cells than the header: {', '.join(row)[:60]!r}. "
                "Put a name that has a comma in quotation marks."
            )
    return Table(header, [(number, (row + [""] * width)[:width]) for number, row in body])
