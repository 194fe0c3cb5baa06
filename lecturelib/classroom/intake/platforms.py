"""How each platform names the files in its download."""

import re
from dataclasses import dataclass
from enum import StrEnum


class Platform(StrEnum):
    CANVAS = "canvas"
    MOODLE = "moodle"


@dataclass(frozen=True)
class Naming:
    # Fits a whole name. Its groups are "name", "id" and, if the platform has such a flag, "late".
    pattern: re.Pattern[str]
    # If so, the pattern may fit a folder too, and is too distinctive to fit by chance.
    names_folders: bool = False
    # If so, a group's work bears the group's own number, which may also be some person's.
    numbers_groups: bool = False
    # What stands for the name in anonymous marking, as `name_key` writes it.
    anonymous: tuple[str, ...] = ("",)


# The first that fits is taken.
NAMINGS = {
    # mod/assign/classes/downloader.php
    Platform.MOODLE: Naming(
        re.compile(r"(?P<name>.+)_(?P<id>\d+)_assignsubmission_.+"),
        names_folders=True,
        numbers_groups=True,
        anonymous=("participant", "teilnehmerin"),
    ),
    # lib/content_zipper.rb. Its names keep combining marks, which Python's \w leaves out.
    Platform.CANVAS: Naming(
        re.compile(
            r"(?:(?P<name>[\w\u0300-\U0010ffff]+?)_)??(?P<late>(?:LATE|late)_)?"
            r"(?P<id>\d+|anon_[A-Za-z0-9]+)_(?:\d{3,}_.+|(?:text|link)\.html)"
        )
    ),
}
