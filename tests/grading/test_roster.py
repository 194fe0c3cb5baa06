import pytest

from lecturelib.classroom.intake.matching import match_roster
from lecturelib.classroom.intake.roster import read_roster
from lecturelib.classroom.intake.senders import Sender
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
    ],
)
def test_a_bad_roster_is_explained(roster, text, message):
    with pytest.raises(BookError, match=message):
        roster(text)


def test_a_student_with_an_id_but_no_name_is_kept(roster):
    assert [person.lms_id for person in roster("Name,ID\n-,12\n,13")] == ["12", "13"]


def test_submissions_are_matched_by_id_then_login_then_name(roster):
    people = roster(
        "Name,ID,Email\nWei Li,1,wl1@example.org\nWei Li,2,wl2@example.org\n"
        '"O\'Neil, Zoë Ann",3,\nJosé Paz,4,\nJose Paz,5,\n'
    )
    expected = {
        ("liwei", "2"): [1],
        ("WL1", ""): [0],
        ("Wei Li", ""): [0, 1],
        ("zoe_ann_oneil", ""): [2],
        ("oneilzoëann", "3"): [2],
        ("pazjosé", "777"): [],
        ("José Paz", ""): [3],
        ("5", ""): [4],
        ("nobody", ""): [],
    }
    records = {name: Sender(name, lms_id) for name, lms_id in expected}
    assert list(match_roster(records, people).values()) == list(expected.values())


def test_a_roster_s_own_numbering_gives_nobody_another_s_marks(roster):
    people = roster("ID,Name\n1,Ann Lee\n2,Bo Kim\n3,Cy Cole")
    senders = [("Ann Lee", "2"), ("Bo Kim", "3"), ("Cy Cole", "1"), ("Di Fox", "2")]
    records = {name: Sender(name, lms_id) for name, lms_id in senders}
    assert list(match_roster(records, people).values()) == [[0], [1], [2], []]
