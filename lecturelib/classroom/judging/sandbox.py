"""Confine this process, and all that it starts: Landlock and seccomp, or Seatbelt on macOS."""

import functools
import importlib.util
import site
import sys
import sysconfig
from pathlib import Path

from ...course.manifest import PACKAGE, library_files

# Not all of /usr or of Python's prefix: people keep projects in both.
SYSTEM = (
    *("/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/local/lib"),
    *("/usr/share/fonts", "/usr/share/zoneinfo", "/etc/ld.so.cache", "/etc/localtime"),
    *("/dev/urandom", "/dev/random", "/dev/zero", "/proc/cpuinfo", "/proc/meminfo"),
    *("/sys/devices/system/cpu", "/System/Library"),
)


def obstacle() -> str | None:
    """Say why this machine has no sandbox, and what to do, if it has none."""
    if sys.platform == "linux":
        import landlockpy
        import seccompy

        if landlockpy.supported() and seccompy.supported():
            return None
        return (
            "this Linux kernel, or the container that it runs, offers no Landlock or no seccomp. "
            "Use Linux 5.13 or later with both enabled"
        )
    if sys.platform == "darwin":
        if importlib.util.find_spec("nono_py"):
            return None
        return "on macOS it needs the package nono-py. Use Python 3.11 to 3.14, where it installs"
    return "there is none for this system. On Windows, grade inside WSL 2"


@functools.cache
def readable() -> list[Path]:
    """Return Python, its packages, and the library's own files without any that lie among them."""
    folders = [*map(sysconfig.get_path, ("stdlib", "platstdlib")), *site.getsitepackages()]
    folders += [site.getusersitepackages()] * bool(site.ENABLE_USER_SITE)
    paths = {Path(folder).resolve() for folder in (*folders, *SYSTEM)}
    paths |= {Path(sys.base_prefix, "lib").resolve(), Path(sys.executable).resolve()}
    paths |= {Path(sys.prefix, "pyvenv.cfg"), *library_files()}
    return sorted(part for path in paths if path.exists() for part in _around_library(path))


def _around_library(path: Path) -> list[Path]:
    """Installed from a wheel, the library lies among the packages, with the book's solutions."""
    if not PACKAGE.is_relative_to(path):
        return [path]
    inside = [child for child in path.iterdir() if child != PACKAGE and not child.is_symlink()]
    return [part for child in inside for part in _around_library(child)]


def _listable() -> list[Path]:
    """Return the folders whose names alone an import must read."""
    return [PACKAGE.parent if PACKAGE.parent.name.endswith("-packages") else PACKAGE]


def confine(folders: list[Path]) -> None:
    """From now on, only `folders` can be written. This cannot be undone."""
    if sys.platform == "linux":
        _landlock(folders)
    else:
        _seatbelt(folders)


def _landlock(folders: list[Path]) -> None:
    from landlockpy import AccessFS, Ruleset, Scope

    from .syscalls import restrict_syscalls

    read, write = AccessFS.READ_FILE | AccessFS.EXECUTE, AccessFS.WRITE_FILE | AccessFS.TRUNCATE
    make = AccessFS.MAKE_REG | AccessFS.MAKE_DIR | AccessFS.MAKE_SYM | AccessFS.REFER
    remove = AccessFS.REMOVE_FILE | AccessFS.REMOVE_DIR
    with Ruleset(scoped=Scope.SIGNAL | Scope.ABSTRACT_UNIX_SOCKET) as rules:
        for path in readable():
            rules.allow_path(path, read | AccessFS.READ_DIR if path.is_dir() else read)
        for path in _listable():
            rules.allow_path(path, AccessFS.READ_DIR)
        for folder in folders:
            rules.allow_path(folder, read | AccessFS.READ_DIR | write | make | remove)
        rules.allow_path("/dev/null", AccessFS.READ_FILE | write)
        rules.restrict()
        restrict_syscalls(are_signals_confined=Scope.SIGNAL in rules.scoped)


def _seatbelt(folders: list[Path]) -> None:
    from nono_py import AccessMode, CapabilitySet, apply

    rules = CapabilitySet()
    for path in readable():
        (rules.allow_path if path.is_dir() else rules.allow_file)(str(path), AccessMode.READ)
    for folder in folders:
        rules.allow_path(str(folder), AccessMode.READ_WRITE)
    rules.allow_file("/dev/null", AccessMode.READ_WRITE)
    rules.block_network()
    for path in _listable():
        name = str(path).replace("\\", "\\\\").replace('"', '\\"')
        rules.platform_rule(
            f'(allow file-read* (require-all (subpath "{name}") (vnode-type DIRECTORY)))'
        )
    # Nothing here could stop a child from leaving its process group, and so outliving the run.
    rules.platform_rule("(deny process-fork)")
    apply(rules)
