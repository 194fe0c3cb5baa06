import pytest

from lecturelib.classroom.intake.roster import as_csv, read_roster
from lecturelib.course.errors import BookError


@pytest.fixture
def roster(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "roster.csv").write_bytes(text.encode(encoding))
        return read_roster(tmp_path / "roster.csv")

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        'Student,ID,SIS Login ID\n    Points Possible,,\nZoë Roy,12,zr\n"Student, Test",9,x\n',
        'Identifier,"Full name","Email address"\r\n"Participant 12","Zoë Roy",zr@example.org\r\n',
        "sep=;\nAutumn term;;\n\nLast name;First name;ID number\n Roy ;Zoë;12\n;;\n",
        "Name,Surname,Student Number\nZoë,Roy,12.0",
        "Student,Name,ID\n7,Zoë Roy,12",
        "```csv\nName,ID\n---,---\nZoë Roy,12\n```\n",
        "Student Last Name,Student First Name,Student ID\nRoy,Zoë,12",
        "Name;Vorname;Matrikelnummer\nRoy;Zoë;12",
        "Prénom;Nom;ID\nZoë;Roy;12",
        "Name,First name,ID\nZoë Roy,Zoë,12",
        "Name,Last name,ID\nZoë Roy,Roy,12",
        "Name,ID,Name,ID\nZoë Roy,12,Zoë Roy,",
        "Name,ID,SIS User ID\nZoë Roy,12,1.23457E+11",
        "Name,ID,Section\nZoë Roy,12,1\nName,ID,Section\nZoë Roy,12,2\nTotal,,3",
        "NAME\tid\rZoë\u00a0Roy\t12",
    ],
)
def test_a_roster_is_read_as_it_was_saved(roster, text, encoding):
    assert [(person.name, person.lms_id) for person in roster(text, encoding)] == [
        ("Zoë Roy", "12")
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("PK\x03\x04", "is damaged"),
        ("Ann Lee,1\nBo Kim,2", "no heading"),
        ("Name,ID\n", "lists no students"),
        ('Name,ID\n"Ann Lee,1\nBo Kim,2', "never closed"),
        ("Name,ID,Email\nLee, Ann,1,", "row 2, has more cells"),
        ("Name,ID\nLee, Ann,1", "row 2, has more cells"),
        ("Name,ID,Email\nLee,Ann,1,", "row 2, has more cells"),
        ("Name,ID,\nLee,Ann,1", "row 2, has more cells"),
        ("Name,ID,Year\nBo Kim,2\nLee,Ann,1", "row 3, has more cells"),
        ("Name,ID,Year\nLee, Ann,1,", "row 2, has more cells"),
        ("Name,Email,Notes\nLee,Ann,al@example.org", "row 2, has more cells"),
        ("Name,Name,ID\nAnn,Lee,1", "'Ann' and 'Lee' in columns headed 'Name'"),
        ("Name,ID,id\nAnn Lee,1,2", "'1' and '2' in columns headed 'ID'"),
        ("Name,ID\nBo Kim,2\nAnn Lee,1.23457E+11", r"row 3, has the id 1.23457E\+11.*rounded"),
        ("Name;Matrikelnummer\nAnn Lee;1,23457E+11", "rounded"),
        ("Name,ID\nAnn Lee,123457000000\nBo Kim,123457000000", "Ann Lee and Bo Kim.*rounded"),
        ("Ann Lee,Student\nBo Kim,Student", "lists no students"),
    ],
)
def test_a_bad_roster_is_explained(roster, text, message):
    with pytest.raises(BookError, match=message):
        roster(text)


def test_a_student_with_an_id_but_no_name_is_kept(roster):
    assert [person.lms_id for person in roster("Name,ID\n-,12\n,13")] == ["12", "13"]


def test_both_columns_headed_email_name_the_student(roster):
    (person,) = roster("Name,Email,Email\nAnn Lee,al@example.org,ann@example.com")
    assert {"al", "ann"} <= set(person.aliases)


def test_a_name_is_whole_where_one_half_is_inside_the_other(roster):
    people = roster("Name;Vorname\nMartinez;Martin\nOtto;Otto\nKarl Meier;Karl\nLee;Ann")
    assert [p.name for p in people] == [
        "Martin Martinez",
        "Otto Otto",
        "Karl Karl Meier",
        "Ann Lee",
    ]


def test_namesakes_without_ids_are_both_listed(roster):
    assert len(roster("Name\nJohn Smith\nJohn Smith")) == 2


@pytest.mark.parametrize(
    "written", ["1234567.0", "1,234,567", "1 234 567", "'1234567", "１２３４５６７", '="1234567"']
)
def test_a_spreadsheet_s_formatting_is_no_part_of_an_id(roster, written):
    assert roster(f"Name;ID\nAnn Lee;{written}")[0].lms_id == "1234567"


@pytest.mark.parametrize("written", ["007", "202600000000", "12E345", "Alee", "1.5"])
def test_an_id_that_only_looks_damaged_is_kept(roster, written):
    assert roster(f"Name,ID,Year\nAnn Lee,{written},2")[0].lms_id == written


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        (["Łukasz Wiśniewski", "Małgorzata Żak", "Jiří Dvořák"], "cp1250"),
        (["Søren Ødegård", "Hélène Lefèvre", "Jürgen Weiß"], "cp1252"),
        (["Иван Смирнов", "Ольга Петрова"], "cp1251"),
    ],
)
def test_a_guessed_encoding_is_announced(roster, capsys, names, encoding):
    assert [person.name for person in roster("\n".join(["Name", *names]), encoding)] == names
    said = capsys.readouterr().err
    assert encoding in said and names[0] in said and "--encoding" in said


def test_a_given_encoding_is_obeyed_and_need_not_be_given_again(tmp_path, capsys):
    path = tmp_path / "roster.csv"
    path.write_bytes("Name;Notes\nŚliwa Šimon;a, b".encode("iso-8859-2"))
    people = read_roster(path, "latin2")
    path.write_bytes(as_csv(path, "latin2"))
    assert path.read_text(encoding="utf-8-sig") == 'Name,Notes\nŚliwa Šimon,"a, b"\n'
    assert read_roster(path) == people
    assert capsys.readouterr().err == ""


def test_a_kept_roster_with_bytes_that_windows_1252_lacks_still_opens(tmp_path):
    (tmp_path / "roster.csv").write_bytes(b"Name,ID\nAnn Lee,1\nZo\xeb \x81\x9d,2\n")
    assert [person.lms_id for person in read_roster(tmp_path / "roster.csv")] == ["1", "2"]
