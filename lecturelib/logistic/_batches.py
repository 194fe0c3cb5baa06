"""Keep working arrays small: split work into batches, and refuse what cannot be split."""

from collections.abc import Iterator

from .._checks import LARGEST_CELLS

BATCH_CELLS = 2**20  # 8 MB of float64
CACHE_CELLS = 2**16  # a block that stays in the processor's cache


def batches(total: int, cost: int, *, cells: int = BATCH_CELLS) -> Iterator[slice]:
    """Split `total` items, each needing `cost` cells, into slices that need about `cells`."""
    step = max(1, cells // cost)
    return (slice(start, min(start + step, total)) for start in range(0, total, step))


def require_room(cells: int, what: str) -> None:
    if cells > LARGEST_CELLS:
        raise ValueError(
            f"{what} would take {cells * 8 / 2**30:.1f} GiB, above the limit of 1 GiB. "
            "Use fewer features, or do the work in parts."
        )
