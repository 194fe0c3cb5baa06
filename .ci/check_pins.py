"""Check that the pins are what pyproject.toml needs, and that they install with no compiler."""

import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.tags import Tag, compatible_tags, cpython_tags, mac_platforms
from packaging.utils import parse_wheel_filename
from write_pins import COMPILE, DEVELOPERS, OPTIONS, ROOT, STUDENTS, read, write


class Machine(NamedTuple):
    system: str
    processor: str
    platforms: list[str]


def manylinux(processor: str) -> list[str]:
    """Return the platforms that glibc 2.28 can run."""
    versions = ["1", "2010", "2014", *(f"_2_{minor}" for minor in range(5, 29))]
    return [f"manylinux{version}_{processor}" for version in versions]


PYTHONS = [(3, minor) for minor in range(11, 16)]
MACHINES = {
    "Linux on x64": Machine("linux", "x86_64", manylinux("x86_64")),
    "Linux on ARM": Machine("linux", "aarch64", manylinux("aarch64")),
    "Intel Mac": Machine("darwin", "x86_64", [*mac_platforms((12, 0), "x86_64")]),
    "Apple Mac": Machine("darwin", "arm64", [*mac_platforms((12, 0), "arm64")]),
    "Windows on x64": Machine("win32", "AMD64", ["win_amd64"]),
    "Windows on ARM": Machine("win32", "ARM64", ["win_arm64"]),
}
# No release of these packages has a wheel there.
CANNOT_BE_HAD = {
    ("Windows on ARM", (3, 11)): {"pyyaml"},
    ("Windows on ARM", (3, 15)): {"python-calamine"},
}


def resolve(pins: list[str]) -> dict[str, set[Tag]]:
    """Return each release that pyproject.toml needs under these pins, with its wheels' tags."""
    with tempfile.TemporaryDirectory() as folder:
        constraints, lock = Path(folder, "pins.txt"), Path(folder, "pylock.toml")
        write(constraints, *pins)
        arguments = ("--all-extras", f"--constraints={constraints}", f"--output-file={lock}")
        if subprocess.run([*COMPILE, *OPTIONS, *arguments], cwd=ROOT).returncode:
            sys.exit("The pins could not be resolved; see above.")
        packages = tomllib.loads(lock.read_text(encoding="utf-8"))["packages"]
    return {
        f"{package['name']}=={package['version']}": {
            tag
            for wheel in package.get("wheels", [])
            for tag in parse_wheel_filename(wheel.get("name") or Path(wheel["url"]).name)[3]
        }
        for package in packages
    }


def without_wheels(
    pins: list[str], wheels: dict[str, set[Tag]], machine: Machine, python: tuple[int, int]
) -> set[str]:
    version, interpreter = "{}.{}".format(*python), "cp{}{}".format(*python)
    usable = {
        *cpython_tags(python, [interpreter], machine.platforms),
        *compatible_tags(python, interpreter, machine.platforms),
    }
    environment = {
        "os_name": "nt" if machine.system == "win32" else "posix",
        "sys_platform": machine.system,
        "platform_machine": machine.processor,
        "python_version": version,
        "python_full_version": f"{version}.9",
    }
    return {
        pin.name
        for pin in map(Requirement, pins)
        if pin.marker is None or pin.marker.evaluate(environment)
        if not wheels[f"{pin.name}{pin.specifier}"] & usable
    }


def main() -> None:
    pins = [*read(STUDENTS), *read(DEVELOPERS)]
    wheels = resolve(pins)
    if differing := {pin.partition(" ")[0] for pin in pins} ^ {*wheels}:
        sys.exit(f"The pins are stale ({', '.join(sorted(differing))}). Run .ci/write_pins.py.")
    faults = []
    for name, machine in MACHINES.items():
        cells = []
        for python in PYTHONS:
            version = "{}.{}".format(*python)
            missing = without_wheels(pins, wheels, machine, python)
            cells.append(f"(not {version}: {', '.join(sorted(missing))})" if missing else version)
            if unexpected := missing - CANNOT_BE_HAD.get((name, python), set()):
                faults.append(f"{name}, {version}: no wheel for {', '.join(sorted(unexpected))}")
        print(f"{name:16}{' '.join(cells)}")
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
