"""Whether an answer equals the expected one, in whichever form it was written."""

from collections.abc import Mapping, Set
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

# Lets an answer that is off by exactly the tolerance pass, whatever the rounding of floats.
_SLACK = 1e-12
# An answer that misses by at most this many tolerances was probably rounded too early.
_NEARLY = 10


class WrongForm(str):
    """A fault in how an answer is written, which no hint about the mathematics would mend."""


def mismatch(answer: Any, expected: Any, within: float) -> str | None:
    """Say how ``answer`` differs, without giving ``expected`` away. None means that it does not.

    >>> mismatch("25%", 0.25, 0.001), mismatch(Fraction(1, 3), 0.333, 0.001)
    (None, None)
    >>> mismatch([1, 2], [1, 3], 0)
    '1 of 2 values differ.'
    """
    if isinstance(expected, Set):
        return _set_mismatch(answer, expected)
    if isinstance(expected, Mapping):
        if not hasattr(answer, "keys") or set(answer.keys()) != set(expected):
            return WrongForm(f"it needs the keys {list(expected)}.")
        return _first_mismatch({repr(k): (answer[k], v) for k, v in expected.items()}, within)
    if isinstance(expected, list | tuple) and not all(map(np.isscalar, expected)):
        if not np.iterable(answer) or len(parts := list(answer)) != len(expected):
            return WrongForm(f"it needs {len(expected)} parts.")
        return _first_mismatch(dict(enumerate(zip(parts, expected, strict=True), 1)), within)
    try:
        found = _as_array(answer)
    except (TypeError, ValueError):
        return WrongForm(f"it is a {type(answer).__name__} that cannot be read as values.")
    return _array_mismatch(found, _as_array(expected), within)


def _set_mismatch(answer: Any, expected: Set) -> str | None:
    try:
        found = {tuple(item) if isinstance(item, list | np.ndarray) else item for item in answer}
    except TypeError:
        return WrongForm("it needs to be a collection, such as a set or a list.")
    if found and all(isinstance(item, bool | np.bool_) for item in found):
        return WrongForm("it is a mask of True and False. np.flatnonzero gives its positions.")
    if any(isinstance(item, tuple) for item in found) and all(map(np.isscalar, expected)):
        return WrongForm("it holds an array, as np.where returns it. Give the array itself.")
    missing, extra = len(expected - found), len(found - expected)
    return f"{missing} missing, and {extra} too many." if missing or extra else None


def _first_mismatch(parts: Mapping[Any, tuple[Any, Any]], within: float) -> str | None:
    for name, (answer, expected) in parts.items():
        if fault := mismatch(answer, expected, within):
            return type(fault)(f"in part {name}, {fault}")
    return None


def _as_array(value: Any) -> NDArray:
    """Floats if every entry is a number, and otherwise the entries as they are."""
    if sparse.issparse(value):
        value = value.toarray()
    elif np.iterable(value) and not isinstance(value, str) and not hasattr(value, "shape"):
        value = list(value)
    entries = np.vectorize(_read_entry, otypes=[object])(np.asarray(value, dtype=object))
    is_text = any(isinstance(entry, str) for entry in entries.flat)
    return entries if is_text else entries.astype(float)


def _read_entry(entry: Any) -> float | str:
    if not isinstance(entry, str):
        return float(entry)
    text = entry.strip().casefold().replace("−", "-")
    try:
        return float(Fraction(text.removesuffix("%"))) / (100 if text.endswith("%") else 1)
    except (ValueError, ZeroDivisionError):
        return text


def _array_mismatch(found: NDArray, expected: NDArray, within: float) -> str | None:
    # A column, a row and a flat list of the same values are one answer.
    if found.squeeze().shape != expected.squeeze().shape:
        if found.shape == expected.shape[::-1]:
            return WrongForm("its rows and columns seem to be swapped.")
        return WrongForm(f"it is {_describe(found)}, where {_describe(expected)} is needed.")
    found = found.reshape(expected.shape)
    if expected.dtype == object:
        same = found == expected
    elif found.dtype == object:
        return WrongForm("it holds text where a number is needed.")
    else:
        same = _close(found, expected, within)
        if not same.all() and (slip := _common_slip(found, expected, within)):
            return slip
    if np.all(same):
        return None
    if found.size == 1:
        return "the value differs."
    return f"{np.sum(~same)} of {found.size} values differ."


def _describe(values: NDArray) -> str:
    if values.size == 1:
        return "a single value"
    return f"a list of {values.size}" if values.ndim == 1 else f"an array of shape {values.shape}"


def _close(found: NDArray, expected: NDArray, within: float) -> NDArray:
    return np.isclose(found, expected, rtol=_SLACK, atol=within + _SLACK, equal_nan=True)


def _common_slip(found: NDArray, expected: NDArray, within: float) -> str | None:
    if np.isnan(found).any() and not np.isnan(expected).any():
        return "it holds NaN. Look for 0/0, or the logarithm of a negative number."
    if _close(found, expected, _NEARLY * within).all():
        return "it is close. Keep more digits, and round only at the end."
    if _close(-found, expected, within).all():
        return "check the sign."
    if np.abs(found).max() > 1 and _close(found / 100, expected, within).all():
        return "it seems to be in per cent. Divide it by 100."
    if np.abs(expected).max() > 1 and _close(found * 100, expected, within).all():
        return "it seems to be a proportion. Multiply it by 100."
    if _close(np.sort(found, axis=None), np.sort(expected, axis=None), within).all():
        return "the values are there, but in another order."
    return None
