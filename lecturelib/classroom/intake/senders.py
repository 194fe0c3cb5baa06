"""Work out from a file's path who sent it, and which student on file that is."""

import hashlib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import chain, count
from pathlib import PurePosixPath

from .inbox import File
from .platforms import NAMINGS, Platform
from .sections import SECTION, section_of

COPY_MARK = re.compile(r"(?:\s*\((\d+)\)|-Copy(\d+)|(?: -)? copy(?: (\d+))?)$", re.I)
WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?")
CLASS_FOLDER = re.compile(r"submissions?|submitted|late", re.I)
NOBODY = re.compile(r"(hw|homework|assignment|ps|pset|lab|notebook|untitled)[ _-]?\d*", re.I)
ANONYMOUS_ID = re.compile(r"anon_[A-Za-z0-9]{5}")
PAPERWORK = (".csv", ".tsv", ".xlsx", ".ods", ".txt", ".md")

IsShared = Callable[[str], bool]  # says whether several students in the class have a name


@dataclass(frozen=True)
class Sender:
    name: str
    lms_id: str = ""
    late: bool = False
    is_nameless: bool = False
    platform: Platform | None = None
    # Tells namesakes apart where no id does. It is "" for a file that lay in no section's
    # folder, and None where that was not recorded.
    section: str | None = None


def copy_number(file: File, assignment: str) -> int:
    """Return 1 for "hw1 (1).ipynb" and for Canvas's "hw1-1.ipynb"; 0 for an original."""
    stem = _stem(file.parts[-1])
    ending = stem.lower().split(assignment.lower(), 1)[-1]  # "hw-3" is no third copy
    mark = COPY_MARK.search(stem) or re.search(r"-(\d{1,2})$", ending)
    return int(next(filter(None, mark.groups()), 1)) if mark else 0


def by_sender(
    files: list[File], assignment: str, inbox: str, is_shared: IsShared = lambda _: False
) -> tuple[dict[Sender, list[File]], list[File]]:
    """Group files by who sent them. Also return those that are nobody's, such as a roster.

    `inbox` is the name of the folder or zip that holds them, or its path with forward slashes.
    """
    depth = _wrapper_depth([file.parts for file in files if file.is_notebook], assignment, inbox)
    wrapper = next((file.parts[:depth] for file in files if file.is_notebook), ())
    place = PurePosixPath(inbox)
    above = [*filter(SECTION.fullmatch, place.parent.parts), place.name]
    sections = _sections_at_length(files, assignment)
    sent, strays = [], []
    for file in files:
        start = depth if file.parts[:-1][:depth] == wrapper else 0
        while start < len(file.parts) - 1 and (
            file.parts[: start + 1] in sections or _holds_a_class(file.parts[start], assignment)
        ):
            start += 1
        folders, parts = file.parts[:start], file.parts[start:]
        if sender := _platform_sender(file, assignment, is_loose=len(parts) == 1):
            sent.append((sender, file))
        elif file.is_notebook or len(parts) > 1 or not file.name.lower().endswith(PAPERWORK):
            sender, section = _plain_sender(parts, assignment), section_of([*above, *folders])
            if sender.is_nameless:  # "hw1" and "late/hw1" are probably two people's
                section = "/".join(filter(None, (section, *folders[depth:])))
            sent.append((replace(sender, section=section), file))
        else:
            strays.append(file)
    return _grouped(sent, is_shared), strays


def student_id(
    sender: Sender, known: Mapping[str, Sender], is_shared: IsShared = lambda _: False
) -> str:
    """Return the id of the known student that this is, or else a new one, fit to name a folder."""
    label = _label(sender)
    namesakes = {key: other for key, other in known.items() if _label(other) == label}
    if sender.lms_id:
        same = list(namesakes) or [key for key in known if _was_misread(known[key], sender)]
    else:
        same = _in_section(sender, namesakes, is_shared)
    if same:
        return same[0]
    if not namesakes and not sender.lms_id and not sender.section and sender.name in known:
        return sender.name  # a file named after a student's id
    return _new_id(sender, {_as_on_disk(key) for key in known})


def updated(stored: Sender, newest: Sender) -> Sender:
    """Return what is known of a student after a new file, which may say less about them."""
    says_less = stored.lms_id or (stored.section and not newest.section)
    if not newest.lms_id and (says_less or _label(newest) != _label(stored)):
        return replace(stored, late=newest.late)
    return newest


def _in_section(sender: Sender, namesakes: Mapping[str, Sender], is_shared: IsShared) -> list[str]:
    """Say which of the students with a file's name sent it. In doubt, none did."""
    section = sender.section or ""
    if exact := [key for key, other in namesakes.items() if other.section == section]:
        return exact
    if (
        namesakes
        and is_shared(sender.name)
        and any(o.section is not None for o in namesakes.values())
    ):
        return []
    if len(namesakes) == 1 and not section:
        return list(namesakes)
    unrecorded = [key for key, other in namesakes.items() if other.section is None]
    return unrecorded if len(namesakes) == 1 else []


def _was_misread(stored: Sender, sender: Sender) -> bool:
    """Format 1 took a Canvas file's whole name for the student's, if it had a combining mark."""
    match = NAMINGS[Platform.CANVAS].pattern.fullmatch(f"{stored.name}_.ipynb")
    return match is not None and (match["name"], match["id"]) == (sender.name, sender.lms_id)


def _label(sender: Sender) -> str:
    """Return the name and id in one spelling. Case matters only in an anonymous id."""
    text = "_".join(f"{sender.name} {sender.lms_id}".split())
    return text if ANONYMOUS_ID.fullmatch(text) else text.lower()


def _new_id(sender: Sender, taken: set[str]) -> str:
    label = _label(sender)
    choices = chain(
        (label, f"{label} {sender.section or ''}"),
        (f"{label} {_digest(f'{label} {attempt}')}" for attempt in count()),
    )
    return next(key for key in map(_folder_name, choices) if _as_on_disk(key) not in taken)


def _folder_name(text: str) -> str:
    plain = "_".join(text.lower().split())
    safe = re.sub(r"[^\w@.-]", "_", plain).strip(".-")[:50]
    if safe == plain and safe and not WINDOWS_DEVICE.fullmatch(safe):
        return safe
    return f"{safe.replace('.', '_')}_{_digest(plain)}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:6]


def _as_on_disk(name: str) -> str:
    """Some disks take "ß" for "ss", and a letter and its accent for the accented letter."""
    return unicodedata.normalize("NFKD", name).upper().casefold()


def _grouped(sent: list[tuple[Sender, File]], is_shared: IsShared) -> dict[Sender, list[File]]:
    sections = defaultdict(set)
    for sender, _ in sent:
        if sender.section and not sender.is_nameless:
            sections[_label(sender)].add(sender.section)
    groups: dict[tuple[str, str], list[tuple[Sender, File]]] = defaultdict(list)
    for sender, file in sent:
        label, section = _label(sender), sender.section or ""
        # As in "late", beside the sections.
        if not section and len(sections[label]) == 1 and not is_shared(sender.name):
            (section,) = sections[label]
        groups[label, section].append((sender, file))
    merged = {}
    # Those in no section come last, when all whom they might be are known.
    for (_, section), group in sorted(groups.items(), key=lambda item: not item[0][1]):
        sender = max((sender for sender, _ in group), key=lambda sender: bool(sender.lms_id))
        late = any(sender.late for sender, _ in group)
        merged[replace(sender, late=late, section=section)] = [file for _, file in group]
    return merged


def _platform_sender(file: File, assignment: str, *, is_loose: bool) -> Sender | None:
    for platform, naming in NAMINGS.items():
        # In a student's folder, a photograph's name may fit a pattern by chance.
        own_name = file.parts[-1:] if file.is_notebook or is_loose else ()
        texts = file.parts if naming.names_folders else own_name
        if match := next(filter(None, map(naming.pattern.fullmatch, texts)), None):
            name, late = match["name"] or "", bool(match.groupdict().get("late"))
            # So may a name such as hw_1_2026_final.ipynb.
            is_chance = match["id"].isdigit() and _names_nobody(name, assignment)
            if naming.names_folders or not is_chance:
                return Sender(name, match["id"], late, platform=platform)
    return None


def _plain_sender(parts: tuple[str, ...], assignment: str) -> Sender:
    if len(parts) > 1:
        return Sender(COPY_MARK.sub("", parts[0]) or parts[0])
    stem = COPY_MARK.sub("", _stem(parts[0]))
    if _names_nobody(stem, assignment):  # "hw1" and "hw1 (1)" are probably two people's
        return Sender(_stem(parts[0]), is_nameless=True)
    return Sender(_without(assignment, stem))


def _without(assignment: str, text: str) -> str:
    affix = re.escape(assignment)
    return re.sub(rf"^{affix}[\s_-]+|[\s_-]+{affix}$", "", text, flags=re.I) or text


def _names_nobody(text: str, assignment: str) -> bool:
    return text.lower() in ("", assignment.lower()) or bool(NOBODY.fullmatch(text))


def _holds_a_class(folder: str, assignment: str) -> bool:
    rest = _without(assignment, COPY_MARK.sub("", folder))
    is_known = CLASS_FOLDER.fullmatch(rest) or SECTION.fullmatch(rest)
    return folder.lower() == assignment.lower() or bool(is_known)


def _sections_at_length(files: list[File], assignment: str) -> set[tuple[str, ...]]:
    """Find folders such as "Section 1 - Monday". With one name inside, it may be a student's."""
    inside = defaultdict(set)
    for file in (file for file in files if file.is_notebook):
        for end, folder in enumerate(file.parts[:-1], 1):
            name = COPY_MARK.sub("", _stem(file.parts[end])).lower()
            if SECTION.match(folder) and not _names_nobody(name, assignment):
                inside[file.parts[:end]].add(name)
    return {folder for folder, names in inside.items() if len(names) > 1}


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
