"""A full disk gives a plain message and leaves the old files whole. The disk is a small tmpfs."""

import shutil
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

PRIVATE_MOUNTS = ("unshare", "--map-root-user", "--mount")
# The disk exists only for this script, so it copies the book there and back.
SCRIPT = """
mount -t tmpfs -o size=16m disk disk && cp -r "$BOOK" disk/book && cd disk/book || exit 99
fallocate -l $(( ($(df -k --output=avail . | tail -1) - ROOM) * 1024 )) ../filler
"$@"
status=$?
cp -r . ../../after
exit $status
"""


def contents(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.mark.parametrize(
    ("command", "kilobytes"),
    [("new copy", 200), ("handout copy", 200), ("refresh 07", 0), ("build", 0), ("build", 3000)],
)
def test_a_full_disk(book, tmp_path, command, kilobytes):
    (tmp_path / "disk").mkdir()
    probe = [*PRIVATE_MOUNTS, "mount", "-t", "tmpfs", "disk", tmp_path / "disk"]
    if not shutil.which("unshare") or subprocess.run(probe, capture_output=True).returncode:
        pytest.skip("this system gives no private mounts")
    book.write("_build/html/index.html", "the last good site")
    result = subprocess.run(
        [
            *PRIVATE_MOUNTS,
            "sh",
            "-c",
            SCRIPT,
            "-",
            sys.executable,
            "-m",
            "lecturelib",
            *command.split(),
        ],
        cwd=tmp_path,
        env=book.environment | {"BOOK": str(book.root), "ROOM": str(kilobytes)},
        capture_output=True,
        encoding="utf-8",
    )
    assert result.returncode == 1, result.stderr
    assert "the disk is full" in result.stderr.splitlines()[-1]
    assert "Traceback" not in result.stdout + result.stderr
    after = contents(tmp_path / "after")
    assert contents(book.root).items() <= after.items()
    assert not (tmp_path / "after/copy").exists()
