"""Call the user's algorithm, loss and risk, and explain an answer that cannot be used."""

import numbers
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from .._checks import Array, require_row_by_row
from ._records import Records, as_finite_array, is_frame
from ._signatures import require_call, takes_rng

FRAME_NOTE = "The data are a data frame. For its values as an array, use data.to_numpy()."
OVERFLOW_ADVICE = " Look for log(0), 0/0, or an overflow in it or in the hypothesis."


class Callbacks:
    """The functions under study. Each gets a copy of the data, which it may overwrite."""

    def __init__(
        self,
        algorithm: Callable[..., Any],
        loss: Callable[..., Any],
        risk: Callable[..., Any] | None = None,
        *,
        batched: bool = False,
    ) -> None:
        self.takes_rng = takes_rng(algorithm)
        require_call("algorithm", algorithm, "data", with_rng=self.takes_rng)
        require_call("loss", loss, "hypothesis", "data")
        if risk is not None:
            require_call("risk", risk, "hypothesis")
        self._algorithm, self._loss, self._risk, self._batched = algorithm, loss, risk, batched

    def train(self, data: Records, seed: int) -> Any:
        """Run the algorithm. Equal seeds give it generators in equal states."""
        keywords = {"rng": np.random.default_rng(seed)} if self.takes_rng else {}
        try:
            hypothesis = self._algorithm(data.copy(), **keywords)
        except Exception as error:
            if is_frame(data):
                error.add_note(FRAME_NOTE)
            raise
        # A 0-1 loss would turn NaN into a plausible number. Infinity can be a fair threshold.
        if _holds_nan(hypothesis):
            raise ValueError(
                "algorithm returned a hypothesis that holds NaN. Look for 0/0, the mean of an "
                "empty selection, or a step size so large that the iterates overflow."
            )
        # One fit to the whole stack would broadcast, and pass for a very stable algorithm.
        is_plain = isinstance(hypothesis, numbers.Number | np.generic | np.ndarray)
        if self._batched and is_plain and np.shape(hypothesis)[:1] != data.shape[:1]:
            raise ValueError(
                "With batched=True, algorithm must return one hypothesis for each data set, along "
                f"axis 0; for a stack of the shape {data.shape} it returned the shape "
                f"{np.shape(hypothesis)}. The records lie along axis 1: reduce over that axis only."
            )
        return hypothesis

    def losses(self, hypothesis: Any, data: Records) -> Array:
        """Return one loss for each record."""
        expected = data.shape[: 2 if self._batched else 1]
        try:
            answer = self._loss(hypothesis, data.copy())
        except Exception as error:
            if hypothesis is None:
                error.add_note("The hypothesis was None. Does algorithm end with a return?")
            elif self._batched:
                error.add_note(
                    "With batched=True, loss gets a stack of hypotheses and a stack of data sets, "
                    f"here of the shape {data.shape}. Does it need hypothesis[:, None]?"
                )
            elif is_frame(data):
                error.add_note(FRAME_NOTE)
            raise
        values = _numbers("loss", answer)
        if values.shape != expected:
            raise ValueError(
                f"loss must return one value for each record, the shape {expected}, for data of "
                f"the shape {data.shape}; got {values.shape}.{_advice(values.shape, expected)}"
            )
        return values

    def require_separate(self, stack: Any) -> None:
        """Raise if one data set of a stack is seen to affect the losses of another."""
        if not self.takes_rng and stack.dtype.kind in "biuf":
            require_row_by_row(
                "With batched=True, algorithm or loss",
                lambda data: self.losses(self.train(data, 0), data),
                [stack],
                "data.mean(axis=1)",
            )

    def risks(self, hypothesis: Any, expected: tuple[int, ...]) -> Array | None:
        """Return the exact risk, if there is a function for it."""
        if self._risk is None:
            return None
        values = _numbers("risk", self._risk(hypothesis))
        if values.shape != expected and not (expected == () and values.size == 1):
            raise ValueError(
                f"risk must return one number for each hypothesis, the shape {expected}; "
                f"got {values.shape}."
            )
        return values.reshape(expected)


def _numbers(name: str, answer: Any) -> Array:
    subject = f"{name} must return"
    values = as_finite_array(subject, answer, "values", OVERFLOW_ADVICE)
    if values.dtype.kind == "O":  # such as fractions, or a row of a mixed data frame
        with suppress(TypeError, ValueError):
            values = values.astype(np.float64)
        values = as_finite_array(subject, values, "values", OVERFLOW_ADVICE)
    if values.dtype.kind not in "biuf":
        raise TypeError(f"{subject} real numbers; got values of the type {values.dtype}.")
    return values.astype(np.float64, copy=False)


def _holds_nan(hypothesis: Any) -> bool:
    if isinstance(hypothesis, dict):
        return _holds_nan(list(hypothesis.values()))
    if isinstance(hypothesis, tuple | list):
        return any(_holds_nan(part) for part in hypothesis)
    is_table = hasattr(hypothesis, "__array__") and hasattr(hypothesis, "items")  # from pandas
    if is_table or isinstance(hypothesis, float | np.floating | np.ndarray):
        values = np.asarray(hypothesis)
        return values.dtype.kind == "f" and bool(np.isnan(values).any())
    return False


def _advice(shape: tuple[int, ...], expected: tuple[int, ...]) -> str:
    if len(shape) < len(expected):
        return " Do not average, sum or squeeze over the records."
    if shape == (*expected, 1):
        return " Drop the last axis with [..., 0]."
    if shape == (*expected, expected[-1]):
        return " A column minus a vector broadcasts to a square: flatten the column first."
    return ""
