import os
import zipfile

import pytest

from lecturelib.classroom.intake import inbox
from lecturelib.classroom.intake.senders import Sender, by_sender, copy_number, student_id
from lecturelib.course.errors import BookError


def senders(*names):
    files = [inbox.File(tuple(name.split("/")), 0, (), bytes) for name in names]
    return list(by_sender(files, "hw1", "week 3.zip")[0])


@pytest.mark.parametrize(
    ("path", "sender"),
    [
        ("doejane_123_9001_hw1.ipynb", Sender("doejane", "123")),
        ("doejane_LATE_123_9001_hw_1_2_final-1.ipynb", Sender("doejane", "123", late=True)),
        ("doe_jane_late_123_9001_hw1.ipynb", Sender("doe_jane", "123", late=True)),
        ("LATE_anon_Xy12z_9001_hw1.ipynb", Sender("", "anon_Xy12z", late=True)),
        ("anon_Xy12z_9001_hw1.ipynb", Sender("", "anon_Xy12z")),
        ("doejane_123_text.html", Sender("doejane", "123")),
        ("Jane Doe_55_assignsubmission_file/hw1.ipynb", Sender("Jane Doe", "55")),
        ("Jane Doe_55_assignsubmission_file_/a_1_2_b.ipynb", Sender("Jane Doe", "55")),
        ("Jane Doe_55_assignsubmission_file_hw1.ipynb", Sender("Jane Doe", "55")),
        ("Jane Doe/hw1.ipynb", Sender("Jane Doe")),
        ("Jane Doe/my work.ipynb", Sender("Jane Doe")),
        ("jane/hw1/hw1.ipynb", Sender("jane")),
        ("jane/hw1_2026_10_05.ipynb", Sender("jane")),
        ("week 3/J. Doe (2).ipynb", Sender("J. Doe")),
        ("submissions/hw1 - jane.ipynb.json", Sender("jane")),
        ("jane_HW1-Copy1.ipynb", Sender("jane")),
    ],
)
def test_a_path_names_its_sender(path, sender):
    assert [Sender(s.name, s.lms_id, s.late) for s in senders(path)] == [sender]


@pytest.mark.parametrize(
    ("paths", "names"),
    [
        (["all/a/hw1.ipynb", "all/b/hw1.ipynb", "roster.csv"], ["a", "b"]),
        (["all/a.ipynb", "all/b.ipynb"], ["a", "b"]),
        (["a/hw1.ipynb", "a/scratch.ipynb"], ["a"]),
        (["a/hw1.ipynb", "A.ipynb", "a (1)/hw1.ipynb"], ["a"]),
        (["hw1.ipynb", "hw1 (1).ipynb"], ["hw1", "hw1 (1)"]),
        (["a/hw_1_2026_final.ipynb", "b/hw_1_2026_final.ipynb"], ["a", "b"]),
        (["2026_10_05_a.ipynb", "2026_10_05_b.ipynb"], ["2026_10_05_a", "2026_10_05_b"]),
        (["a.ipynb", "late/c.ipynb", "late/d.ipynb"], ["a", "c", "d"]),
        (["secA/a/hw1.ipynb", "secA/b/hw1.ipynb", "secB/c/hw1.ipynb"], ["a", "b", "c"]),
        (["w/a.ipynb", "w/b.ipynb", "w/hw1.ipynb", "notes.pdf"], ["a", "b", "hw1", "notes"]),
        (["a/hw1.ipynb", "a/IMG_20261005_143000_1.jpg", "b/hw1.ipynb"], ["a", "b"]),
        (["a/my_2026_10_05.ipynb", "b/my_2026_10_05.ipynb"], ["a", "b"]),
        (["mon/li_1_800_hw1.ipynb", "tue/wu_2_900_hw1.ipynb"], ["li", "wu"]),
        (["José.ipynb", "Jose.ipynb"], ["José", "Jose"]),
        (["li_1_800_hw1.ipynb", "li_2_900_hw1.ipynb"], ["li", "li"]),
    ],
)
def test_files_are_grouped_by_student(paths, names):
    assert [sender.name for sender in senders(*paths)] == names


@pytest.mark.parametrize("assignment", ["hw1", "hw-3", "Week-12"])
def test_the_assignment_s_own_number_is_no_copy_number(assignment):
    names = [f"doe_12_900_{assignment}{mark}.ipynb" for mark in ("", "-1", " (2)", "-Copy4")]
    files = [inbox.File((name,), 0, (), bytes) for name in names]
    assert [copy_number(file, assignment) for file in files] == [0, 1, 2, 4]


@pytest.mark.skipif(os.name == "nt", reason="links need special rights")
def test_a_link_to_a_student_s_folder_is_not_passed_over(tmp_path):
    (tmp_path / "inbox").mkdir()
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "inbox" / "ann").symlink_to(tmp_path / "elsewhere")
    with inbox.open_inbox(tmp_path / "inbox") as files:
        assert [sender.name for sender in by_sender(files, "hw1", "inbox")[0]] == ["ann"]


def test_ids_are_distinct_and_safe_as_folders():
    names = ["a*b", "a?b", "a_b", "..", ".", "con", "nul.x", "-rf", "x" * 300, "x" * 301, "王 芳"]
    ids = [student_id(Sender(name), {}) for name in names]
    assert len(set(ids)) == len(names)
    assert all(len(i) < 60 and i[0] not in ".-" and not set(i) & set('*?/\\:"<>|') for i in ids)
    assert not {"con", "nul.x"} & set(ids)


def test_a_zip_or_file_past_the_stated_size_is_refused(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "big.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.ipynb", bytes(2 * 10**6))
    monkeypatch.setattr(inbox, "MAX_FILE_MB", 1)
    with inbox.open_inbox(tmp_path / "big.zip") as (file,), pytest.raises(inbox.Unusable):
        file.read()
    monkeypatch.setattr(inbox, "MAX_ZIP_MB", 1)
    with pytest.raises(BookError, match="too large"), inbox.open_inbox(tmp_path / "big.zip"):
        pass


def test_names_in_zips_from_macos_and_windows_are_read(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("Zoxx\\hw1.ipynb", b"")
    (tmp_path / "a.zip").write_bytes((tmp_path / "a.zip").read_bytes().replace(b"xx", "ë".encode()))
    with inbox.open_inbox(tmp_path / "a.zip") as (file,):
        assert file.parts == ("Zoë", "hw1.ipynb")
