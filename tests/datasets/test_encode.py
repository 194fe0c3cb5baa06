import io
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lecturelib.datasets import encode

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=100)
NUMERIC = {"x": (-10, 90)}
CATEGORICAL = {"kind": ["a", "b", 1, 2.5, False, None]}

ANYTHING = st.one_of(
    st.sampled_from([None, pd.NA, pd.NaT, "a", " b", "?", "1", " 39", True, 10**5000, -(10**400)]),
    st.floats(),
    st.integers(),
    st.text(max_size=4),
    st.binary(max_size=2),
    st.complex_numbers(),
    st.decimals(),
    st.dates(),
    st.lists(st.integers(), max_size=2),
)
# Each kind of field makes pandas guess another type for a column that is full of it.
FIELDS = [
    st.integers(-20, 100).map(str),
    st.sampled_from(["1", "0", "01", "+1", " 1", "1 ", "9007199254740993", "1" + "0" * 30]),
    st.sampled_from(["2.5", "2.50", "1.0", "1e0", "-0.0", "inf", "-inf", "1e999"]),
    st.decimals(-20, 100, places=6).map(str),
    st.sampled_from(["True", "False", "TRUE", "false"]),
    st.sampled_from(["a", " a", "b ", "?", "", " ", "NA", "null", "1_0"]),
]


def features(x=None, kind=None):
    """Return one column's features, as they were before the rows were divided."""
    if x is not None:
        rows = encode({"x": x}, numeric=NUMERIC, categorical={})
    else:
        rows = encode({"kind": kind}, numeric={}, categorical=CATEGORICAL)
    return rows[:, :-1] / rows[:, -1:]


def both(table):
    return encode(table, numeric=NUMERIC, categorical=CATEGORICAL)


def from_csv(fields, **options):
    text = "x,kind\n" + "".join(f"{field},{field}\n" for field in fields)
    return both(pd.read_csv(io.StringIO(text), **options))


def test_a_row_worked_out_by_hand():
    table = pd.DataFrame({"label": [1], "b": ["y"], "v": [15], "a": [2], "u": [-1]}, index=[7])
    rows = encode(
        table, numeric={"u": (-2, 2), "v": (0, 20)}, categorical={"a": range(3), "b": ("y", "n")}
    )
    expected = np.array([0.25, 0.75, 0, 0, 1, 1, 0, 1])
    assert rows == pytest.approx(expected[None] / np.sqrt(3.625))


@pytest.mark.parametrize(
    ("entries", "share"),
    [
        ([40, 40.0, "40", " 40 ", "4e1", np.int8(40), Decimal(40), Fraction(80, 2)], 0.5),
        ([90, 91, np.inf, "inf", 10**400], 1),
        ([-10, -11, -np.inf, -(10**400)], 0),
        ([None, np.nan, pd.NA, pd.NaT, "", "?", "4_0", [40]], 0),
        ([True, np.True_, "TRUE"], 0.11),
    ],
)
def test_numbers_are_read_and_clipped(entries, share):
    assert features(x=entries) == pytest.approx(np.full((len(entries), 1), share))


@pytest.mark.parametrize(
    ("entries", "place"),
    [
        (["a", " a ", np.str_("a")], 0),
        ([1, 1.0, "1", "01", " 1.0", True, "true"], 2),
        ([2.5, "2.50"], 3),
        ([False, np.False_, "FALSE", 0, -0.0], 4),
        ([None, np.nan, pd.NA, pd.NaT, "", " "], 5),
        (["A", "?", 3, ("a",)], None),
    ],
)
def test_a_category_is_recognised_in_any_form(entries, place):
    assert features(kind=entries).tolist() == [[i == place for i in range(6)]] * len(entries)


@pytest.mark.parametrize("dtype", ["Int64", "Float64", "float32", "category", "string", object])
def test_the_type_of_a_column_makes_no_difference(dtype):
    table = {"x": [1, None, 0], "kind": [1, None, 0]}
    assert np.array_equal(both(pd.DataFrame(table).astype(dtype)), both(table))


def test_a_masked_entry_is_missing():
    assert features(x=np.ma.array([40, 40], mask=[False, True])).tolist() == [[0.5], [0]]


@SEEDED
@given(st.lists(st.tuples(ANYTHING, ANYTHING), min_size=1, max_size=5))
def test_any_record_gets_the_unit_row_that_it_would_get_alone(records):
    rows = both(dict(zip(["x", "kind"], zip(*records, strict=True), strict=True)))
    assert np.linalg.norm(rows, axis=1) == pytest.approx(1, abs=1e-15)
    for row, (x, kind) in zip(rows, records, strict=True):
        assert np.array_equal(row, both({"x": [x], "kind": [kind]})[0])


@SEEDED
@given(st.one_of(st.lists(field, min_size=1, max_size=4) for field in FIELDS), st.one_of(FIELDS))
def test_one_line_of_a_csv_file_changes_no_other_row(fields, extra):
    rows = from_csv(fields)
    assert np.array_equal(from_csv([*fields, extra])[:-1], rows)
    assert np.array_equal(from_csv(fields, dtype=str), rows)


@SEEDED
@given(st.lists(st.floats(-1e307, 1e307), min_size=2, max_size=2, unique=True), st.floats())
def test_any_bounds_give_a_share_between_0_and_1(ends, x):
    low, high = sorted(ends)
    rows = encode({"x": [low, x, high]}, numeric={"x": (low, high)}, categorical={})
    bottom, share, top = rows[:, 0] / rows[:, 1]
    assert 0 == bottom <= share <= top == 1


def test_a_table_may_have_no_records():
    assert both({"x": [], "kind": []}).shape == (0, 8)


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"table": np.ones((2, 2))}, TypeError, "data frame or a dict of columns; got a ndarray"),
        ({"table": "people.csv"}, TypeError, "data frame or a dict"),
        ({"table": {" x": [1], "kind": [1]}}, ValueError, r"no column 'x'.*\[' x', 'kind'\]"),
        ({"table": pd.DataFrame(columns=["x", "x", "kind"])}, ValueError, "2 columns called 'x'"),
        ({"table": {"x": [1, 2], "kind": [1]}}, ValueError, "columns of one length"),
        ({"table": {"x": 1, "kind": [1]}}, TypeError, r"table\['x'\] must be a list"),
        ({"table": {"x": [1], "kind": "a"}}, TypeError, r"table\['kind'\] must be a list"),
        ({"table": {"x": np.ones((1, 2)), "kind": [1]}}, TypeError, "list or a vector"),
        ({"numeric": ["x"]}, TypeError, "numeric must be a dict"),
        ({"numeric": {"x": 100}}, TypeError, r"numeric\['x'\] must be a pair"),
        ({"numeric": {"x": (0, 1, 2)}}, TypeError, "must be a pair"),
        ({"numeric": {"x": (0, "9")}}, TypeError, "real number"),
        ({"numeric": {"x": (0, np.inf)}}, ValueError, "must be finite"),
        ({"numeric": {"x": (np.nan, 1)}}, ValueError, "must be finite"),
        ({"numeric": {"x": (1, 1)}}, ValueError, "low < high"),
        ({"numeric": {"x": (2, 1)}}, ValueError, "low < high"),
        ({"numeric": {"x": (-1e308, 1e308)}}, ValueError, "numeric"),
        ({"categorical": {"x": [1]}}, ValueError, "'x' is in numeric and in categorical"),
        ({"categorical": {"kind": "ab"}}, TypeError, "must be a list of values"),
        ({"categorical": {"kind": {"a", "b"}}}, TypeError, "in a fixed order"),
        ({"categorical": {"kind": []}}, ValueError, "at least one value"),
        ({"categorical": {"kind": [1, "a", "1"]}}, ValueError, "twice, as 1 and '1'"),
        ({"numeric": {}, "categorical": {}}, ValueError, "at least one column"),
        (
            {"table": {"x": range(20_000)}, "numeric": {}, "categorical": {"x": range(20_000)}},
            ValueError,
            "exceed 1 GiB",
        ),
    ],
)
def test_a_mistake_is_explained(change, error, message):
    arguments = {"table": {"x": [1], "kind": [1]}, "numeric": NUMERIC, "categorical": CATEGORICAL}
    with pytest.raises(error, match=message):
        encode(**arguments | change)
