"""A digest of all that decides a notebook's scores. When it changes, the marks are stale."""

import hashlib
import sys
from importlib.metadata import distributions

from ...course.manifest import CLASSROOM, library_files
from ..assignment import Notebooks
from ..judging.limits import Limits


def conditions(notebooks: Notebooks, limits: Limits) -> bytes:
    """Digest what every student shares: the assignment, the limits, our code, and the packages."""
    versions = [notebooks.source, notebooks.release, *notebooks.earlier_releases]
    packages = sorted(f"{package.name} {package.version}" for package in distributions())
    facts = [n.cells for n in versions], float(limits.seconds), limits.memory_mb, sys.version
    digest = hashlib.sha256(repr((facts, list(dict.fromkeys(packages)))).encode())
    for path in sorted([*library_files(), *CLASSROOM.rglob("[!.]*.py")]):
        digest.update(hashlib.sha256(path.read_bytes()).digest())
    return digest.digest()


def run_digest(shared: bytes, notebook: bytes) -> str:
    return hashlib.sha256(shared + notebook).hexdigest()
