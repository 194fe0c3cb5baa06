"""Turn values into bytes and back. Nothing that is decoded can run its sender's code.

Plain data crosses by value, and a subclass arrives as its base type, so no comparison can be
forged. What becomes of anything else is the caller's choice.
"""

import collections
import datetime
import functools
import sys
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any

import msgpack
import numpy as np
from numpy.lib.format import descr_to_dtype, dtype_to_descr
from scipy import optimize, sparse

Parts = tuple[Any, ...]  # the name of a builder, and its arguments
BIT_GENERATORS = ("PCG64", "PCG64DXSM", "MT19937", "Philox", "SFC64")
SPARSE_FORMATS = ("bsr", "coo", "csc", "csr", "dia", "dok", "lil")
NUMBER_TYPES = (bool, int, float, complex, np.bool_, np.int32, np.int64, np.float32, np.float64)
MUTABLE = (
    *(np.ndarray, list, tuple, dict, set, np.random.Generator, np.random.RandomState),
    *(collections.Counter, collections.OrderedDict, collections.defaultdict, collections.deque),
)


class _Tag(str):
    """The first item of a list that stands for something else."""


def encode(value: object, refer: Callable[[Any], Parts]) -> bytes:
    def lower(thing: Any) -> object:
        name, *parts = _parts(thing) or refer(thing)
        return [_mark(name), *parts]

    options = {"strict_types": True, "unicode_errors": "surrogatepass", "buf_size": 2**14}
    return msgpack.packb(value, default=lower, **options)


def decode(content: bytes, builders: dict[str, Callable[..., object]]) -> Any:
    def build(items: list[Any]) -> object:
        if items and type(items[0]) is _Tag:
            return (BUILDERS.get(items[0]) or builders[items[0]])(*items[1:])
        return items

    return msgpack.unpackb(
        content,
        ext_hook=lambda _, name: _Tag(name.decode()),
        list_hook=build,
        strict_map_key=False,
        unicode_errors="surrogatepass",
    )


def update(old: Any, new: Any) -> Any:
    """Make `old` hold what `new` does, in place where it can. Return whichever now holds it."""
    if type(new) not in MUTABLE or not issubclass(type(old), type(new)):
        return new
    if isinstance(old, np.ndarray):
        if (old.shape, old.dtype) != (new.shape, new.dtype):
            return new
        if old.flags.writeable:
            old[...] = new
    elif isinstance(old, list):
        old[:] = [*map(update, old, new), *new[len(old) :]]
    elif isinstance(old, tuple):
        items = tuple(map(update, old, new))
        return old if list(map(id, items)) == list(map(id, old)) else items
    elif isinstance(old, dict):
        entries = {key: update(old.get(key), item) for key, item in new.items()}
        old.clear()
        for key, item in entries.items():
            old[key] = item
    elif isinstance(old, collections.deque):
        old.clear()
        old.extend(new)
    elif isinstance(old, set):
        old.clear()
        old.update(new)
    elif isinstance(old, np.random.RandomState):
        old.set_state(new.get_state())
    else:
        old.bit_generator.state = new.bit_generator.state
        seeds = old.bit_generator.seed_seq
        seeds.spawn(new.bit_generator.seed_seq.n_children_spawned - seeds.n_children_spawned)
    return old


@functools.cache
def _mark(name: str) -> object:
    return msgpack.ExtType(0, name.encode())


def _parts(value: Any) -> Parts | None:
    # By type, since isinstance believes whatever an object says that its class is.
    for kind in type(value).__mro__:
        if kind in SPLITTERS:
            return SPLITTERS[kind](value)
    if type(value) is type and value in NUMBER_TYPES:
        return "number type", NUMBER_TYPES.index(value)
    pandas = sys.modules.get("pandas")
    if pandas and type(value) is pandas.Series:
        return "series", value.to_numpy(), _split_index(value.index), value.name
    if pandas and type(value) is pandas.DataFrame:
        return (
            "frame",
            [[name, c.to_numpy()] for name, c in value.items()],
            _split_index(value.index),
        )
    return None


def _split_index(index: Any) -> list[Any]:
    return [list(index), list(index.names)]


def _index(labels: list[Any], names: list[Any]) -> Any:
    if len(names) > 1:
        return _pandas().MultiIndex.from_tuples(labels, names=names)
    return _pandas().Index(labels, name=names[0], tupleize_cols=False)


def _split_array(value: Any) -> Parts:
    array = np.asarray(value)
    if array.dtype.hasobject:
        return "objects", list(array.shape), array.ravel().tolist()
    dtype = dtype_to_descr(array.dtype) if array.dtype.names else array.dtype.str
    return "array", dtype, list(array.shape), array.tobytes(), array.flags.writeable


def _array(dtype: Any, shape: list[int], content: bytes, is_writeable: bool) -> Any:
    array = np.frombuffer(content, descr_to_dtype(dtype)).reshape(shape)
    return array.copy() if is_writeable else array


def _split_tuple(value: Any) -> Parts:
    if fields := getattr(type(value), "_fields", None):
        return "record", type(value).__name__, list(fields), list(value)
    return "tuple", list(value)


def _split_generator(value: Any) -> Parts:
    seeds = value.bit_generator.seed_seq
    return "generator", value.bit_generator.state, seeds and seeds.state


def _generator(state: dict[str, Any], seeds: dict[str, Any] | None) -> np.random.Generator:
    kind = getattr(np.random, BIT_GENERATORS[BIT_GENERATORS.index(state["bit_generator"])])
    bits = kind(np.random.SeedSequence(**seeds or {}))
    bits.state = state
    return np.random.Generator(bits)


def _random_state(state: Any) -> np.random.RandomState:
    generator = np.random.RandomState(0)
    generator.set_state(state)
    return generator


def _split_sparse(value: Any) -> Parts:
    entries, is_array = value.tocoo(), isinstance(value, sparse.sparray)
    return "sparse", entries.data, entries.coords, entries.shape, value.format, is_array


def _sparse(data: Any, places: Any, shape: Any, layout: str, is_array: bool) -> Any:
    entries = (sparse.coo_array if is_array else sparse.coo_matrix)((data, places), shape=shape)
    return entries.asformat(SPARSE_FORMATS[SPARSE_FORMATS.index(layout)])


def _pandas() -> Any:
    import pandas

    return pandas


SPLITTERS: dict[type, Callable[[Any], Parts]] = {
    np.float64: lambda value: ("float64", float(value)),
    np.generic: lambda value: ("scalar", np.asarray(value)),
    np.ndarray: _split_array,
    np.ma.MaskedArray: lambda value: ("masked", np.asarray(value), np.ma.getmaskarray(value)),
    np.poly1d: lambda value: ("poly1d", value.coeffs),
    np.random.Generator: _split_generator,
    np.random.RandomState: lambda value: ("random state", value.get_state()),
    optimize.OptimizeResult: lambda value: ("optimum", dict(value)),
    sparse.sparray: _split_sparse,
    sparse.spmatrix: _split_sparse,
    int: lambda value: ("int", hex(value)),
    float: lambda value: ("plain", float(value)),
    complex: lambda value: ("complex", value.real, value.imag),
    Fraction: lambda value: ("fraction", int(value.numerator), int(value.denominator)),
    Decimal: lambda value: ("decimal", str(value)),
    str: lambda value: ("plain", str.__str__(value)),
    bytes: lambda value: ("plain", bytes(memoryview(value))),
    list: lambda value: ("plain", list(value)),
    dict: lambda value: ("plain", dict(value)),
    collections.Counter: lambda value: ("Counter", dict(value)),
    collections.OrderedDict: lambda value: ("OrderedDict", dict(value)),
    collections.defaultdict: lambda value: ("defaultdict", value.default_factory, dict(value)),
    collections.deque: lambda value: ("deque", list(value), value.maxlen),
    type({}.keys()): lambda value: ("keys", list(value)),
    type({}.items()): lambda value: ("items", list(value)),
    datetime.date: lambda value: ("date", value.year, value.month, value.day),
    datetime.datetime: lambda value: ("datetime", datetime.datetime.isoformat(value)),
    datetime.timedelta: lambda value: ("timedelta", value.days, value.seconds, value.microseconds),
    tuple: _split_tuple,
    set: lambda value: ("set", list(value)),
    frozenset: lambda value: ("frozenset", list(value)),
    range: lambda value: ("range", value.start, value.stop, value.step),
    slice: lambda value: ("slice", value.start, value.stop, value.step),
    np.dtype: lambda value: ("dtype", dtype_to_descr(value)),
    type(NotImplemented): lambda _: ("not implemented",),
}
BUILDERS: dict[str, Callable[..., object]] = {
    "plain": lambda value: value,
    "float64": lambda value: np.float64(float(value)),
    "scalar": lambda array: np.ndarray.__getitem__(array, ()),
    "array": _array,
    "objects": lambda shape, items: np.fromiter(items, object, len(items)).reshape(shape),
    "generator": _generator,
    "random state": _random_state,
    "optimum": optimize.OptimizeResult,
    "sparse": _sparse,
    "series": lambda data, index, name: _pandas().Series(data, _index(*index), name=name),
    "frame": lambda columns, index: _pandas().DataFrame(dict(columns), _index(*index)),
    "int": lambda digits: int(digits, 16),
    "record": lambda name, fields, items: collections.namedtuple(name, fields, rename=True)(*items),
    "dtype": descr_to_dtype,
    "number type": NUMBER_TYPES.__getitem__,
    "not implemented": lambda: NotImplemented,
    "fraction": Fraction,
    "decimal": Decimal,
    "keys": lambda keys: dict.fromkeys(keys).keys(),
    "items": lambda items: dict(items).items(),
    "datetime": datetime.datetime.fromisoformat,
    **{
        kind.__name__: kind
        for kind in (
            *(complex, tuple, set, frozenset, range, slice, np.poly1d),
            *(collections.Counter, collections.OrderedDict, collections.defaultdict),
            *(collections.deque, datetime.date, datetime.timedelta),
        )
    },
}
