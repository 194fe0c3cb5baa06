"""Which notebook is on file, after several batches."""

import pytest

from lecturelib.classroom.assignment import Assignment
from lecturelib.classroom.intake.receive import receive
from lecturelib.classroom.intake.restore import other_assignment, read_submission
from lecturelib.course.errors import BookError

pytestmark = pytest.mark.slow


@pytest.fixture
def course(new_course):
    course = new_course()
    course.assignment = Assignment(course.folder, "hw1")
    return course


def send(course, folder, files, student=None):
    receive(course.assignment, course.hand_in(files, folder), student)
    return course.assignment.records()


def test_neither_an_old_export_nor_a_blank_undoes_a_resubmission(course):
    first, second = bytes(course.paper()), bytes(course.paper().also("# second"))
    filed = course.assignment.notebook("submitted", "doe_12")
    send(course, "a", {"doe_12_900_hw1.ipynb": first})
    send(course, "b", {"doe_LATE_12_901_hw1.ipynb": second})
    blank = course.assignment.notebook("release").read_bytes()
    for folder, content, reason in (("a", first, "an older one"), ("c", blank, "blank")):
        record = send(course, folder, {"doe_12_900_hw1.ipynb": content})["doe_12"]
        assert (filed.read_bytes(), record.late) == (second, True)
        assert record.file_notes[0].endswith(reason)
    (record,) = send(course, "d", {"mail.ipynb": first}, student="doe_12").values()
    assert (filed.read_bytes(), record.name, record.lms_id) == (first, "doe", "12")


def test_files_that_name_nobody_never_replace_each_other(course):
    with pytest.raises(BookError, match="--student"):
        send(course, "ann", {"hw1.ipynb": course.paper()})
    send(course, "a", {"hw1.ipynb": course.paper(), "bo.ipynb": course.paper()})
    records = send(course, "b", {"hw1.ipynb": course.paper().also("1"), "bo.ipynb": course.paper()})
    assert sum("unnamed" in "".join(record.file_notes) for record in records.values()) == 2


def test_a_notebook_released_under_another_name_is_noticed(course):
    assert other_assignment(bytes(course.paper()), "hw1") == []
    assert "is hw1" in other_assignment(bytes(course.paper()), "hw2")[0]


@pytest.mark.parametrize(
    "picture",
    [
        "![](attachment:my scan.png)",
        "![](attachment:my%20scan.png)",
        "![](<attachment:my scan.png>)",
        '<img src="attachment:my scan.png" width="400">',
        "<img width=400 src='data:image/png;base64,AAAA'/>",
    ],
)
def test_a_photograph_of_a_proof_is_kept(course, picture):
    paper = course.paper().answer(picture, "prove-even_proof")
    paper.cell("prove-even_proof").attachments = {"my scan.png": {"image/png": "AAAA"}}
    proof = read_submission(bytes(paper), course.release())[-1]
    assert proof.source == "![](data:image/png;base64,AAAA)"


def test_deleting_a_student_s_files_does_not_stop_the_class(course):
    send(course, "a", {"ann.ipynb": course.paper(), "bo.ipynb": course.paper()})
    course.assignment.notebook("submitted", "ann").unlink()
    course.run("grade", "hw1", course.folder / "submitted")
    assert [row["status"][:6] for row in course.grades().values()] == ["no not", "graded"]
