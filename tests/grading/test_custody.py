"""Nothing in a course is lost: to a second writer, a slip, a full disk or an interruption."""

import errno
import os
import shutil
import signal
import sqlite3
import sys
from contextlib import closing
from datetime import datetime, timedelta
from functools import partial

import psutil
import pytest

from lecturelib.classroom.assignment import Assignment
from lecturelib.classroom.judging.limits import Limits
from lecturelib.classroom.marks import custody, digest
from lecturelib.cli.main import main

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def graded(new_course):
    course = new_course()
    roster = b"Name,ID\nAnn,1\n007,2\nCy,3"
    files = {"ann.ipynb": course.paper(), "007.ipynb": course.paper(), "roster.csv": roster}
    inbox = course.hand_in(files)
    course.run("grade", "hw1", inbox, "--roster", inbox / "roster.csv")
    course.give("ann", "prove-even_proof", 6.5)
    course.run("grade", "hw1")
    return course


@pytest.fixture
def course(new_course, graded, capsys, monkeypatch):
    course = new_course()
    shutil.copytree(graded.folder, course.folder, dirs_exist_ok=True)
    course.sheet = course.folder / "grades/hw1/grades.csv"
    course.gradebook = course.folder / "gradebook.db"
    monkeypatch.chdir(course.root)

    def call(*arguments, status=0):
        assert main(list(map(str, arguments))) == status
        return "".join(capsys.readouterr())

    course.call = call
    return course


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


COMMANDS = ["grade hw1", "assign hw2 --problems prove-even", "mark"]


@pytest.mark.parametrize("command", COMMANDS)
def test_a_second_writer_says_so(course, command):
    with custody.hold(course.folder):
        assert "another command is using" in course.call(*command.split(), status=1)


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("damage", ["missing", "empty", "cut short", "overwritten"])
def test_a_lost_gradebook_is_reported_and_never_replaced(course, damage, command):
    whole = course.gradebook.read_bytes()
    left = {"empty": b"", "cut short": whole[:50_000], "overwritten": whole[:-9000] + bytes(9000)}
    course.gradebook.unlink()
    if damage in left:
        course.gradebook.write_bytes(left[damage])
    before = files(course.folder)
    assert "To restore a backup" in course.call(*command.split(), status=1)
    assert files(course.folder) == before


def test_the_last_backup_brings_back_the_marks(course):
    course.gradebook.unlink()
    backup = course.call("grade", "hw1", status=1).partition("The last is ")[2].rstrip(".\n")
    shutil.copy(backup, course.gradebook)
    assert "Grading 0 of 2" in course.call("grade", "hw1")
    assert course.grades()["ann"]["total"] == "13.5"


def test_an_older_backup_s_automatic_scores_are_not_believed(course):
    with closing(sqlite3.connect(course.gradebook)) as database, database:
        database.execute("UPDATE grade SET auto_score = 0 WHERE auto_score = 4")
    assert "the tests gave 3, and now give 7" in course.call("grade", "hw1")


def test_recent_backups_are_kept_with_one_for_each_earlier_day(course):
    folder = course.folder / "backups"
    shutil.rmtree(folder)
    folder.mkdir()
    hours = [datetime(2020, 1, 1) + timedelta(hours=hour) for hour in range(72)]
    for name in ("mine.db", *(hour.strftime(custody.STAMP) for hour in hours)):
        (folder / name).touch()
    course.call("grade", "hw1")
    kept = [hours[23], hours[47], *hours[-19:]]
    *old, new, mine = sorted(path.name for path in folder.iterdir())
    assert (old, mine) == ([hour.strftime(custody.STAMP) for hour in kept], "mine.db")
    assert (folder / new).read_bytes() == course.gradebook.read_bytes()


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("3,4,0,7", "3,4,5,7", "row 2, 007, prove-even: 5"),
        ("6.5,13.5", "6.5,15", "row 3, ann, total: 15"),
        ("Cy,3,,,,,", "Cy,3,,,,,EX", "row 4, Cy 3, total: EX"),
        ("007,007,2,,3", "7,7,2,,2", "row 2, 7, do-double: 2"),
    ],
)
def test_a_typed_mark_is_never_reverted(course, old, new, said):
    typed = course.sheet.read_bytes().replace(old.encode(), new.encode())
    course.sheet.write_bytes(typed)
    refusal = course.call("grade", "hw1", status=1)
    assert said in refusal and "'mark'" in refusal
    assert course.sheet.read_bytes() == typed


def test_marks_in_a_new_column_are_not_dropped(course):
    heading, *rows = course.sheet.read_text(encoding="utf-8").splitlines()
    course.sheet.write_text("\n".join([f"{heading},bonus", *(f"{row},3" for row in rows)]), "utf-8")
    assert "bonus: 3" in course.call("grade", "hw1", status=1)


def test_a_typed_mark_is_accepted_once_it_has_been_given(course):
    course.sheet.write_bytes(course.sheet.read_bytes().replace(b"3,4,0,7", b"3,4,5,12"))
    course.give("007", "prove-even_proof", 5)
    course.give("ann", "prove-even_proof", 8)
    course.call("grade", "hw1")
    assert [row["total"] for row in course.grades().values()] == ["12", "15", ""]


def test_a_sheet_that_a_spreadsheet_only_saved_again_is_no_obstacle(course):
    before = course.sheet.read_bytes()
    header, *rows = before.decode("utf-8-sig").replace("007", "7").splitlines()
    text = "\n".join([header, *reversed(rows)]).replace(",", ";").replace(".5", ",50")
    course.sheet.write_bytes(text.encode("utf-16"))
    course.call("grade", "hw1")
    assert course.sheet.read_bytes() == before


@pytest.mark.parametrize("command", ["grade hw1 --again", "assign hw1 --chapters 7 --force"])
@pytest.mark.parametrize("victim", ["gradebook-", "hw1.ipynb", "hw1.html"])
def test_a_full_disk_is_explained_and_leaves_the_old_files_whole(
    course, tiny_bank, monkeypatch, command, victim
):
    def fsync(descriptor):
        drafts = course.folder.rglob(f".{victim}*")
        if any(os.path.samestat(draft.stat(), os.fstat(descriptor)) for draft in drafts):
            raise OSError(errno.ENOSPC, "No space left on device")

    tiny_bank("(4 points)", "(5 points)", course.bank)
    course.give("007", "prove-even_proof", 1)
    before = files(course.folder)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        assert "the disk is full" in course.call(*command.split(), status=1)
    after = files(course.folder)
    assert [p for p in before if after[p] != before[p] and "autograded" not in p.parts] == []
    assert not list(course.folder.rglob("*.part"))


def test_marks_go_stale_with_the_library_or_a_package(course, monkeypatch, tmp_path):
    module = tmp_path / "convex.py"
    monkeypatch.setattr(digest, "library_files", lambda: [module])
    monkeypatch.syspath_prepend(tmp_path)
    notebooks, seen = Assignment(course.folder, "hw1").notebooks(), []
    for name, text in (
        ("convex.py", "a"),
        ("convex.py", "b"),
        ("x-1.egg-info", "Name: x\nVersion: 1"),
    ):
        (tmp_path / name).write_text(text)
        os.utime(tmp_path, (0, len(seen)))
        seen.append(digest.conditions(notebooks, Limits()))
    assert len(set(seen)) == 3
    assert "Grading 2 of 2" in course.call("grade", "hw1")


@pytest.mark.skipif(sys.platform != "linux", reason="sends signals")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_an_ended_run_leaves_nothing_behind_and_resumes(new_course, tmp_path, ending):
    course = new_course()
    waits = "import subprocess\nsubprocess.run(['sleep', '600'])"
    inbox = course.hand_in({"a.ipynb": course.paper(), "b.ipynb": course.paper().also(waits)})
    # A test run in the background inherits a deafness to Ctrl-C.
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    environment = {**os.environ, "TMPDIR": str(tmp_path)}
    process = course.start("grade", "hw1", inbox, preexec_fn=listen, env=environment)
    assert any(line.startswith("[1/2] a") for line in process.stdout)
    started = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(getattr(signal, ending))
    assert ("interrupted" in process.communicate()[0]) == (ending == "SIGINT")
    psutil.wait_procs(started, timeout=60)
    assert [p for p in started if p.is_running() and p.status() != psutil.STATUS_ZOMBIE] == []
    assert list(tmp_path.iterdir()) == []
    again = course.hand_in({"b.ipynb": course.paper()}, "again")
    assert "Grading 1 of 2" in course.run("grade", "hw1", again)
    assert [row["total"] for row in course.grades().values()] == ["7", "7"]
