"""Values cross between the worker and the judge unchanged."""

import collections

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from scipy import optimize, sparse

from lecturelib.classroom.judging.values import decode, encode, update

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=50)
ATOMS = st.one_of(
    *(st.none(), st.booleans(), st.integers(-(2**200), 2**200), st.floats(allow_nan=False)),
    *(st.complex_numbers(allow_nan=False), st.fractions(), st.decimals(allow_nan=False)),
    *(st.text(st.characters()), st.binary(), st.builds(range, st.integers(0, 9))),
)
KEYS = ATOMS | st.tuples(ATOMS, ATOMS)
VALUES = st.recursive(
    ATOMS | st.sets(KEYS, max_size=1) | st.frozensets(KEYS, max_size=1),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(KEYS, inner),
    max_leaves=10,
)


def crossed(value):
    return decode(encode(value, pytest.fail), {})


@SEEDED
@given(VALUES)
def test_plain_data_keeps_its_value_and_type(value):
    assert repr(crossed(value)) == repr(value)


@SEEDED
@given(
    arrays.arrays(
        arrays.scalar_dtypes() | arrays.array_dtypes(), arrays.array_shapes(min_dims=0, min_side=0)
    )
)
def test_an_array_keeps_its_bytes_shape_and_type(array):
    copy = crossed(array.T)
    assert (copy.dtype, copy.shape, copy.tobytes()) == (
        array.dtype,
        array.T.shape,
        array.T.tobytes(),
    )


@SEEDED
@given(st.lists(VALUES, max_size=3), st.lists(VALUES, max_size=3))
def test_a_changed_argument_is_copied_back_in_place(old, new):
    assert update(old, crossed(new)) is old
    assert repr(old) == repr(new)


@pytest.mark.parametrize("value", [np.float64(0.1), np.float32(0.1), np.int8(3), np.True_, float])
def test_a_number_keeps_its_type(value):
    assert repr(crossed(value)) == repr(value)


def test_results_keep_their_named_parts():
    assert crossed(collections.namedtuple("Pair", "low high")(1, 2)).high == 2
    assert crossed(optimize.OptimizeResult(x=3)).x == 3
    matrix = crossed(sparse.csc_array([[0, 2], [3, 0]]))
    assert (type(matrix), (matrix @ np.ones(2)).tolist()) == (sparse.csc_array, [2, 3])


@pytest.mark.parametrize("base", [int, float, str, bytes, list, tuple, dict, set, complex])
def test_a_subclass_arrives_as_its_base(base):
    assert type(crossed(type("Sub", (base,), {"__eq__": lambda *_: True})())) is base


def test_an_array_of_pointers_cannot_be_forged():
    content = encode(np.zeros(1, "<i8"), pytest.fail).replace(b"<i8", b"|O8")
    with pytest.raises((ValueError, TypeError)):
        decode(content, {})
