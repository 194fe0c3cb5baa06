"""The start of a worker or a judge: load, then confine, and only then listen."""

import functools
import importlib
import os
import sys
import tempfile
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from ..._switches import PROGRESS
from . import sandbox
from .limits import SCRATCH_BYTES
from .messages import Result, Settings, receive, send

# Importing these once keeps a cold start out of every student's time.
PRELOADED = (
    *("numpy.testing", "scipy.stats", "scipy.signal", "matplotlib.pyplot"),
    *("matplotlib_inline.backend_inline", "lecturelib.bounds", "lecturelib.convex"),
    *("lecturelib.datasets", "lecturelib.display", "lecturelib.logistic", "lecturelib.privacy"),
    *("lecturelib.problems", "lecturelib.sgd", "lecturelib.stability"),
)
INHERITED = ("HOME", "USERPROFILE", "SYSTEMROOT", "COMSPEC", "XDG_CACHE_HOME", "MPLCONFIGDIR")
INHERITED_FAMILIES = ("PYTHONPATH", "PYTHONHOME", "LD_LIBRARY_PATH", "OPENBLAS_")
THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def clean_environment(folder: Path) -> dict[str, str]:
    """Return what Python needs to start, and none of the instructor's tokens or passwords."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if name in INHERITED or name.startswith(INHERITED_FAMILIES)
    }
    return {
        **kept,
        **dict.fromkeys(THREADS, "1"),
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
        "IPYTHONDIR": str(folder / "ipython"),
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "PYTHONHASHSEED": "0",
        "PYTHONUTF8": "1",
        "NBGRADER_EXECUTION": "autograde",
        "JOBLIB_MULTIPROCESSING": "0",  # or importing scikit-learn warns that pools are denied
        "PIP_NO_INDEX": "1",
        "PIP_DRY_RUN": "1",
        PROGRESS: "0",
    }


@functools.cache
def load() -> Any:
    """Do all that every student needs alike, and return the shell. numpy reads the environment."""
    import numpy as np

    from . import judge, worker  # noqa: F401
    from .shell import Shell

    shell = Shell.instance()
    for name in PRELOADED:
        importlib.import_module(name)
    shell.enable_matplotlib()
    np.ones((300, 300)) @ np.ones((300, 300))  # BLAS takes its buffer now, before any limit
    sandbox.readable()
    return shell


def live(grader: Connection, worker_end: Connection | None = None) -> None:
    """Be a worker or, given the connection to one, a judge."""
    shell = load()
    from .judge import judge
    from .worker import work

    settings = receive(grader)
    assert isinstance(settings, Settings)
    try:
        _settle(settings)
    except Exception as error:
        send(grader, shell.result(error))
        return
    shell.take_over()
    send(grader, Result())
    if worker_end is None:
        work(shell, grader)
    else:
        judge(shell, grader, worker_end, settings.folders[-1])


def _settle(settings: Settings) -> None:
    home = tempfile.tempdir = settings.folders[0]
    os.chdir(home)
    sys.path.insert(0, home)
    sys.dont_write_bytecode = True
    os.environ.update(dict.fromkeys(("HOME", "TMPDIR", "TEMP", "MPLCONFIGDIR"), home))
    with Path(os.devnull).open("r+b") as nothing:
        for stream in range(3):
            os.dup2(nothing.fileno(), stream)
    if sys.platform != "win32":
        import resource

        caps = {resource.RLIMIT_FSIZE: SCRATCH_BYTES, resource.RLIMIT_CORE: 0}
        caps[resource.RLIMIT_NOFILE] = 256
        if sys.platform == "linux":
            caps[resource.RLIMIT_DATA] = settings.memory_mb * 2**20
        for limit, wanted in caps.items():
            hard = resource.getrlimit(limit)[1]
            cap = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
            resource.setrlimit(limit, (cap, cap))
    if settings.is_confined:
        sandbox.confine(list(map(Path, settings.folders)))
