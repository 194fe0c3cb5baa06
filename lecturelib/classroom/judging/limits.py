"""What one cell, or one hidden test, may use."""

from dataclasses import dataclass

SLEEP_FACTOR = 5  # code may sleep for this many times its CPU limit
NOTEBOOK_FACTOR = 20  # past this many times the CPU limit, a student's added cells are not run
SCRATCH_BYTES = 256 * 2**20
PROCESSES = 32
OUTPUT_CHARACTERS = 20_000
MESSAGE_BYTES = 256 * 2**20  # of the arguments or the result of one call


@dataclass(frozen=True)
class Limits:
    seconds: float = 30  # of CPU time
    memory_mb: int = 2048

    def changed(self, seconds: int | None, memory_mb: int | None) -> "Limits":
        return Limits(seconds or self.seconds, memory_mb or self.memory_mb)
