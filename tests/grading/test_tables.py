"""Tables as people and spreadsheets save them."""

import csv
import io
import zipfile
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lecturelib.classroom.intake import tables
from lecturelib.classroom.intake.roster import as_csv, read_roster
from lecturelib.classroom.intake.tables import read_table
from lecturelib.course.errors import BookError

QUICK = settings(derandomize=True, database=None, deadline=None, max_examples=100)
OPENXML = "http://schemas.openxmlformats.org"
RELATIONS = f"{OPENXML}/officeDocument/2006/relationships"
OPENDOCUMENT = "urn:oasis:names:tc:opendocument:xmlns"


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def xlsx(*sheets, hidden=(), stray=""):
    def cell(value, place):
        if isinstance(value, str):
            return f'<c r="{place}" t="inlineStr"><is><t>{escape(value)}</t></is></c>'
        return f'<c r="{place}"><v>{value}</v></c>'

    files, listed, links = {}, "", ""
    for n, rows in enumerate(sheets, 1):
        data = "".join(
            "<row>"
            + "".join(cell(v, f"{'ABCDE'[c]}{r}") for c, v in enumerate(row) if v != "")
            + "</row>"
            for r, row in enumerate(rows, 1)
        )
        data += f"<row>{cell('x', stray)}</row>" * bool(stray)
        files[f"xl/worksheets/{n}.xml"] = f"<worksheet><sheetData>{data}</sheetData></worksheet>"
        state = "hidden" if n in hidden else "visible"
        listed += f'<sheet name="Sheet{n}" sheetId="{n}" state="{state}" r:id="r{n}"/>'
        links += (
            f'<Relationship Id="r{n}" Type="{RELATIONS}/worksheet" Target="worksheets/{n}.xml"/>'
        )
    root = f'<Relationship Id="r" Type="{RELATIONS}/officeDocument" Target="xl/workbook.xml"/>'
    book = f'<workbook xmlns:r="{RELATIONS}"><sheets>{listed}</sheets></workbook>'
    files["_rels/.rels"] = f"<Relationships>{root}</Relationships>"
    files["xl/_rels/workbook.xml.rels"] = f"<Relationships>{links}</Relationships>"
    return zipped(files | {"xl/workbook.xml": book})


def ods(*sheets):
    def cell(value):
        if value == "":
            return "<table:table-cell/>"
        kind = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
        text = f"<text:p>{escape(str(value))}</text:p>"
        return f"<table:table-cell office:value-type={kind}>{text}</table:table-cell>"

    body = "".join(
        f'<table:table table:name="Sheet{n}">'
        + "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
        + "</table:table>"
        for n, rows in enumerate(sheets, 1)
    )
    spaces = " ".join(f'xmlns:{s}="{OPENDOCUMENT}:{s}:1.0"' for s in ("office", "table", "text"))
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f"{body}</office:spreadsheet></office:body></office:document-content>",
        }
    )


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "table"

    def save(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.mark.parametrize("workbook", [xlsx, ods])
def test_a_workbook_s_table_is_found_and_its_numbers_are_whole(saved, workbook):
    rows = [[""], ["Autumn"], ["", "Name", "ID", "hw-1"], ["", "Żak & Co", 123456789012, 2.5]]
    path = saved(workbook([["Notes"]], rows))
    table = read_table(path, ["NAME", "hw 1"])
    assert table.header == ["", "Name", "ID", "hw-1"]
    assert table.rows == [(4, ["", "Żak & Co", "123456789012", "2.5"])]
    people = read_roster(path)
    assert [(person.name, person.lms_id) for person in people] == [("Żak & Co", "123456789012")]
    assert read_roster(saved(as_csv(path))) == people


@pytest.mark.parametrize("workbook", [xlsx, ods])
def test_an_id_longer_than_a_spreadsheet_keeps_is_refused(saved, workbook):
    with pytest.raises(BookError, match=r"row 2.*rounded"):
        read_roster(saved(workbook([["Name", "ID"], ["Ann Lee", 1234567890123450000]])))


def test_no_sheet_of_students_is_passed_over_unless_it_is_hidden(saved):
    sheets = [["Name"], ["Ann Lee"]], [["Name", "ID"], ["Bo Kim", 2]]
    with pytest.raises(BookError, match="'Sheet1', 'Sheet2'"):
        read_table(saved(xlsx(*sheets)), ["name", "id"])
    assert read_table(saved(xlsx(*sheets, hidden=[2])), ["name", "id"]).rows == [(2, ["Ann Lee"])]


@pytest.mark.parametrize(
    "content",
    [xlsx([["Name"]])[:200], zipped({"word/document.xml": ""}), tables.OLD_EXCEL + bytes(600)],
    ids=["cut short", "a letter", "old Excel"],
)
def test_what_only_begins_like_a_workbook_is_refused(saved, content):
    with pytest.raises(BookError, match="is damaged"):
        read_table(saved(content), ["name"])


def test_a_table_past_the_stated_size_is_refused(saved, monkeypatch):
    monkeypatch.setattr(tables, "MAX_MB", 1)
    monkeypatch.setattr(tables, "MAX_UNPACKED_MB", 1)
    long, wide = xlsx([["Name"], ["x" * 10**6]]), xlsx([["Name"], ["Ann"]], stray="ZZ2000")
    for content in ("Name\n" + "Ann\n" * 300_000, long, wide):
        with pytest.raises(BookError, match="too large"):
            read_table(saved(content), ["name"])


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("Student\n\nstudent;total\nann;2,5\n;\nbo\n", [(4, ["ann", "2,5"]), (6, ["bo", ""])]),
        ("student,total\nann,1,\nbo,2,\n", [(2, ["ann", "1"]), (3, ["bo", "2"])]),
        ('student, total\nann, "2,5"', [(2, ["ann", "2,5"])]),
        (
            'student,note\nann,"a\nb, c"\nbo,5" tall',
            [(2, ["ann", "a\nb, c"]), (3, ["bo", '5" tall'])],
        ),
    ],
)
def test_rows_are_numbered_as_in_a_spreadsheet_and_fit_the_header(saved, text, rows):
    assert read_table(saved(text), ["student"]).rows == rows


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('student,note\nann,"late\nbo,\n', "row 2, has a quotation mark"),
        ('student,note\nann,"late\nbo,"ill"\n', "row 2, has a quotation mark"),
        ('student,note\nann,\n"bo,', "row 3, has a quotation mark"),
        ("student,total,status\nann,2,\nbo,2,5,\n", "row 3, has more cells"),
        ("student,total\nann,2,5\n", "row 2, has more cells"),
    ],
)
def test_rows_that_ran_together_or_slid_are_refused(saved, text, message):
    with pytest.raises(BookError, match=message):
        read_table(saved(text), ["student"])


@pytest.mark.parametrize(
    ("written", "named", "message"),
    [
        ("utf-8", "klingon", "'klingon' is not an encoding"),
        ("utf-8", "hex", "'hex' is not an encoding"),
        ("utf-8", "", "'' is not an encoding"),
        ("cp1250", "utf-8", "is not in utf-8"),
        ("utf-16", "latin-1", "is not text in latin-1"),
        ("utf-8-sig", "cp1250", "no heading"),
    ],
)
def test_a_wrong_encoding_is_refused(saved, written, named, message):
    with pytest.raises(BookError, match=message):
        read_table(saved("Name\nŻak\n".encode(written)), ["name"], named)


def test_an_accent_far_down_a_long_table_decides_its_encoding(saved):
    text = "Name,Note\n" + f"Ann Lee,{'x' * 500}\n" * 500 + "Zoë Roy,\n"
    assert read_table(saved(text), ["name"]).rows[-1][1] == ["Zoë Roy", ""]


@QUICK
@given(
    st.lists(st.lists(st.text("aŻ王1 ,;|\t\"'\r\n", max_size=6), min_size=3, max_size=3)),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_whatever_is_written_as_csv_is_read_back(saved, rows, delimiter, encoding):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([["Title"], ["Name", "ID", "x"], *rows])
    table = read_table(saved(text.getvalue().encode(encoding)), ["name", "id"])
    assert table.rows == [(n, row) for n, row in enumerate(rows, 3) if "".join(row).strip()]


PIECES = [
    b"Name",
    b"ID",
    b"Email",
    b"Vorname",
    b"Ann",
    b"12",
    b",",
    b";",
    b"\n",
    b'"',
    b" ",
    b"\xe9",
]


@QUICK
@given(st.sampled_from([b"", b"Name,ID\n", b"ID;Name\n"]), st.lists(st.sampled_from(PIECES)))
def test_any_roster_is_refused_plainly_or_kept_as_it_was_read(saved, header, pieces):
    path = saved(header + b"".join(pieces))
    try:
        people = read_roster(path)
    except BookError:
        return
    assert read_roster(saved(as_csv(path))) == people
