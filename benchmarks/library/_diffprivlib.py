"""diffprivlib as a peer. It needs an older scikit-learn, so it gets its own folder and process."""

import os
import pickle
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ._reference import BenchmarkError

NAME = "diffprivlib 0.6.6"
FOLDER = Path(__file__).resolve().parents[2] / "_build" / "diffprivlib"
WORKER = Path(__file__).with_name("_diffprivlib_worker.py")
THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def requirements() -> list[str]:
    """Return what must shadow this environment's packages. The rest, numpy included, is shared."""
    pins = ["diffprivlib==0.6.6", "scikit-learn==1.7.2"]
    # diffprivlib passes L-BFGS-B an argument, iprint, that SciPy 1.18 removed.
    is_too_new = tuple(map(int, version("scipy").split(".")[:2])) >= (1, 18)
    return [*pins, "scipy==1.17.1"] if is_too_new else pins


def install() -> None:
    if sys.version_info >= (3, 15):
        raise BenchmarkError(f"{NAME} needs an old scikit-learn, and so Python 3.14 or earlier.")
    stamp, wanted = FOLDER / "installed", "\n".join([sys.version, *requirements()])
    if stamp.is_file() and stamp.read_text(encoding="utf-8") == wanted:
        return
    print(f"Installing {NAME} into {FOLDER} (once) ...", file=sys.stderr, flush=True)
    arguments = [
        "--quiet",
        "--no-deps",
        "--only-binary=:all:",
        "--target",
        str(FOLDER),
        *requirements(),
    ]
    shutil.rmtree(FOLDER, ignore_errors=True)
    if subprocess.run([sys.executable, "-m", "pip", "install", *arguments]).returncode:
        raise BenchmarkError(f"{NAME} could not be installed (see above). Is there a network?")
    stamp.write_text(wanted, encoding="utf-8")


@contextmanager
def worker() -> Iterator[Callable[..., Any]]:
    """Yield a function that calls one of the worker's functions by name, with keywords."""
    install()
    environment = os.environ | dict.fromkeys(THREAD_LIMITS, "1") | {"PYTHONPATH": str(FOLDER)}
    process = subprocess.Popen(
        [sys.executable, "-P", WORKER],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=environment,
    )

    def call(name: str, **arguments: Any) -> Any:
        assert process.stdin and process.stdout
        try:
            pickle.dump((name, arguments), process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (EOFError, OSError) as error:
            raise BenchmarkError(
                f"{NAME} stopped (see above). Delete {FOLDER} to have it installed again."
            ) from error

    try:
        yield call
    finally:
        process.kill()
        with suppress(OSError):  # a request may be left in the pipe
            process.communicate()
