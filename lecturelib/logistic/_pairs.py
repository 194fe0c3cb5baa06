"""The d (d + 1) / 2 products v_a v_b with a <= b, in which a sum over records can be tabled."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from .._checks import Array


def pair_products(columns: Array) -> Array:
    """Map vectors in columns, (..., d, n), to their products, (..., pairs, n)."""
    *stack, d, n = columns.shape
    products, end = np.empty((*stack, d * (d + 1) // 2, n)), 0
    for a in range(d):
        start, end = end, end + d - a
        np.multiply(
            columns[..., a : a + 1, :], columns[..., a:, :], out=products[..., start:end, :]
        )
    return products


@cache
def pair_numbers(d: int) -> NDArray[np.intp]:
    """Return the symmetric (d, d) table that says where the product v_a v_b is kept."""
    numbers, (first, second) = np.empty((d, d), dtype=np.intp), np.triu_indices(d)
    numbers[first, second] = numbers[second, first] = np.arange(len(first))
    return numbers
