"""An instructor's week: assigning, marking, mending a problem, and regrading."""

import pytest

from lecturelib.classroom.marks.custody import open_gradebook
from lecturelib.classroom.marks.gradebook import fetch_marks
from lecturelib.course.execution import read_notebook

pytestmark = pytest.mark.slow


def test_assigning_never_overwrites_unasked_or_hands_out_a_broken_problem(new_course, tiny_bank):
    course = new_course()
    release = course.folder / "release/hw1/hw1.ipynb"
    first = release.read_bytes()
    assert "--force" in course.run("assign", "hw1", "--problems", "do-square", status=1)
    tiny_bank("return x * x", "return x", course.bank)
    refusal = course.run("assign", "hw1", "--problems", "do-square", "--force", status=1)
    assert "do-square_check1" in refusal
    assert release.read_bytes() == first
    course.run("assign", "hw1", "--problems", "prove-even", "do-double", "--force")
    assert course.release().metadata.lecturelib.problems == ["prove-even", "do-double"]
    assert first in [path.read_bytes() for path in course.folder.glob("grades/hw1/earlier/*")]


def test_marks_by_hand_survive_regrading(new_course, tiny_bank):
    course = new_course()
    inbox = course.hand_in({"Zoë/hw1.ipynb": course.paper().answer("Factor.", "prove-even_proof")})
    course.run("grade", "hw1", inbox)
    course.give("zoë", "prove-even_proof", 6.5, "Say why.")

    def outcome(*arguments):
        course.run("grade", "hw1", *arguments)
        row = course.grades()["zoë"]
        return row["prove-even"], row["total"], row["awaiting_marking"], row["status"]

    assert outcome() == ("6.5", "13.5", "0", "graded")
    assert "earlier answer" not in course.feedback("zoë").read_text(encoding="utf-8")

    tiny_bank("== 81", "== 81 == square(-9) + 2 * (square(1.5) == x0)", course.bank)
    assert "solution fails" in course.run("assign", "hw1", "--chapters", 7, "--force", status=1)
    tiny_bank("(4 points)", "(5 points)", course.bank)
    assert "graded" in course.run("assign", "hw1", "--problems", "do-double", "--force", status=1)
    course.run("assign", "hw1", "--chapters", 7, "--force")
    assert outcome(inbox) == ("6.5", "14.5", "0", "graded")

    assert "kept the notebook on file" in outcome(course.hand_in({"Zoë.ipynb": b"{"}, "broken"))[3]
    second = course.hand_in({"Zoë.ipynb": course.paper()}, "second")
    assert outcome(second) == (
        "6.5",
        "14.5",
        "8",
        "graded; prove-even: changed since it was marked; replaced an earlier notebook",
    )
    assert len(list(course.folder.glob("grades/hw1/earlier/zoë/*.ipynb"))) == 1

    def is_comment_about_earlier_answer():
        notebook = read_notebook(course.folder / "autograded/zoë/hw1/hw1.ipynb")
        with open_gradebook(course.folder) as gradebook:
            comments = fetch_marks(gradebook, "hw1", "zoë", notebook).comments
        return comments["prove-even_proof"].is_about_earlier_answer

    outcome("--again")
    assert is_comment_about_earlier_answer()
    assert "earlier answer" in course.feedback("zoë").read_text(encoding="utf-8")
    course.give("zoë", "prove-even_proof", 8, "Better.")
    assert not is_comment_about_earlier_answer()


def test_limits_that_the_solution_cannot_meet_change_no_mark(new_course, tiny_bank):
    course = new_course()
    tiny_bank("return x * x", "bytearray(900 * 2**20)\n    return x * x", course.bank)
    course.run("assign", "hw1", "--chapters", 7, "--force")
    course.run("grade", "hw1", course.hand_in({"ann.ipynb": course.paper()}))
    refusal = course.run("grade", "hw1", "--memory", 800, status=1)
    assert "ran out of memory, so no mark was changed" in refusal
    assert "Grading 0 of 1" in course.run("grade", "hw1")
