"""Work out from a file's path who sent it."""

import hashlib
import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from .inbox import File

CANVAS = re.compile(
    r"(?:(?P<name>\w+?)_)??(?P<late>(?:LATE|late)_)?(?P<id>\d+|anon_[A-Za-z0-9]+)_"
    r"(?:\d{3,}_.+|(?:text|link)\.html)"
)
MOODLE = re.compile(r"(?P<name>.+)_(?P<id>\d+)_assignsubmission_.+")
COPY_MARK = re.compile(r"(?:\s*\((\d+)\)|-Copy(\d+)|(?: -)? copy(?: (\d+))?)$", re.I)
WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?")
CLASS_FOLDER = re.compile(r"submissions?|submitted|late|sec(tion)?[ _-]?(\d+|[a-f])", re.I)
NOBODY = re.compile(r"(hw|homework|assignment|ps|pset|lab|notebook|untitled)[ _-]?\d*", re.I)
PAPERWORK = (".csv", ".tsv", ".xlsx", ".txt", ".md")


@dataclass(frozen=True)
class Sender:
    name: str
    lms_id: str = ""
    late: bool = False
    is_nameless: bool = False

    @property
    def student(self) -> str:
        """Return an id that is safe as a folder's name, and the same in every run."""
        plain = "_".join(" ".join(filter(None, (self.name, self.lms_id))).lower().split())
        safe = re.sub(r"[^\w@.-]", "_", plain).strip(".-")[:50]
        if safe == plain and safe and not WINDOWS_DEVICE.fullmatch(safe):
            return safe
        return f"{safe.replace('.', '_')}_{hashlib.sha256(plain.encode()).hexdigest()[:6]}"


def name_words(name: str) -> list[str]:
    """Split a name into words, without case, accents or punctuation."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    bare = "".join(c for c in letters if not unicodedata.combining(c) and c not in "'\u2019")
    return re.findall(r"[^\W_]+", bare)


def copy_number(file: File, assignment: str) -> int:
    """Return 1 for "hw1 (1).ipynb" and for Canvas's "hw1-1.ipynb"; 0 for an original."""
    stem = _stem(file.parts[-1])
    ending = stem.lower().split(assignment.lower(), 1)[-1]  # "hw-3" is no third copy
    mark = COPY_MARK.search(stem) or re.search(r"-(\d{1,2})$", ending)
    return int(next(filter(None, mark.groups()), 1)) if mark else 0


def by_sender(
    files: list[File], assignment: str, inbox: str
) -> tuple[dict[Sender, list[File]], list[File]]:
    """Group files by who sent them. Also return those that are nobody's, such as a roster."""
    depth = _wrapper_depth([file.parts for file in files if file.is_notebook], assignment, inbox)
    wrapper = next((file.parts[:depth] for file in files if file.is_notebook), ())
    groups: dict[str, list[tuple[Sender, File]]] = defaultdict(list)
    strays = []
    for file in files:
        parts = file.parts[depth:] if file.parts[:-1][:depth] == wrapper else file.parts
        while len(parts) > 1 and _holds_a_class(parts[0], assignment):
            parts = parts[1:]
        sender = _moodle_sender(file.parts)
        if file.is_notebook or len(parts) == 1:
            sender = sender or _canvas_sender(parts[-1], assignment)
        if file.is_notebook or len(parts) > 1 or not file.name.lower().endswith(PAPERWORK):
            sender = sender or _plain_sender(parts, assignment)
        if sender is None:
            strays.append(file)
        else:
            groups[sender.student].append((sender, file))
    merged = {}
    for group in groups.values():
        late = any(sender.late for sender, _ in group)
        merged[replace(group[0][0], late=late)] = [file for _, file in group]
    return merged, strays


def _moodle_sender(parts: tuple[str, ...]) -> Sender | None:
    match = next(filter(None, map(MOODLE.fullmatch, parts)), None)
    return Sender(match["name"], match["id"]) if match else None


def _canvas_sender(filename: str, assignment: str) -> Sender | None:
    match = CANVAS.fullmatch(filename)
    if match is None:
        return None
    # Names such as hw_1_2026_final.ipynb have Canvas's shape too.
    name = match["name"] or ""
    if match["id"].isdigit() and (not name or _names_nobody(name, assignment)):
        return None
    return Sender(name, match["id"], bool(match["late"]))


def _plain_sender(parts: tuple[str, ...], assignment: str) -> Sender:
    if len(parts) > 1:
        return Sender(COPY_MARK.sub("", parts[0]) or parts[0])
    stem = COPY_MARK.sub("", _stem(parts[0]))
    if _names_nobody(stem, assignment):  # "hw1" and "hw1 (1)" are probably two people's
        return Sender(_stem(parts[0]), is_nameless=True)
    affix = re.escape(assignment)
    return Sender(re.sub(rf"^{affix}[\s_-]+|[\s_-]+{affix}$", "", stem, flags=re.I) or stem)


def _names_nobody(text: str, assignment: str) -> bool:
    return text.lower() in ("", assignment.lower()) or bool(NOBODY.fullmatch(text))


def _holds_a_class(folder: str, assignment: str) -> bool:
    return folder.lower() == assignment.lower() or bool(CLASS_FOLDER.fullmatch(folder))


def _stem(filename: str) -> str:
    return re.sub(r"\.ipynb$", "", PurePosixPath(filename).stem, flags=re.I)


def _wrapper_depth(paths: list[tuple[str, ...]], assignment: str, inbox: str) -> int:
    """Count the folders, above all the notebooks, that hold the whole class and not one student."""
    depth = 0
    while paths and all(len(path) > depth + 1 and path[depth] == paths[0][depth] for path in paths):
        inside = {COPY_MARK.sub("", _stem(path[depth + 1])).lower() for path in paths}
        names = [name for name in inside if not _names_nobody(name, assignment)]
        has_only_files = all(len(path) == depth + 2 for path in paths)
        is_one_student = len(names) < 2 and (has_only_files or len(names) < len(inside))
        if is_one_student and paths[0][depth].lower() != _stem(inbox).lower():
            break
        depth += 1
    return depth
