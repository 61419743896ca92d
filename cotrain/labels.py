"""Which rows have a label, and what the classes are."""

import re
from dataclasses import dataclass
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import column_or_1d

from cotrain._utils.tables import as_pandas

UNLABELED = -1
_MINUS_ONE = (-1, "-1", "-1.0", b"-1")
_IDLE_END = re.compile(r"^(-?\d+)[.,]00?$|([^.])\.$")


@dataclass(frozen=True)
class Labels:
    """A target as sorted ``classes`` and ``encoded`` labels: each a class's position, or -1."""

    values: NDArray
    classes: NDArray
    encoded: NDArray

    @property
    def known(self) -> NDArray:
        """True for each labeled row."""
        return self.encoded != UNLABELED

    def with_none(self) -> NDArray:
        """The target with None in each unlabeled row, which no ``unlabeled=`` can misread."""
        values = self.classes.astype(object)[self.encoded]
        values[~self.known] = None
        return values

    def filled(self, rows: NDArray, encoded: NDArray) -> NDArray:
        """The target as the caller spelled it, with ``encoded`` labels put into ``rows``."""
        values = self.values.copy()
        values[rows] = self.classes[encoded]
        return values


def folded(name: Any) -> str:
    """What is left of a class's name when case, spacing and a final full stop do not count.

    >>> folded(" Not  SPAM."), folded(3.0)
    ('not spam', '3')
    """
    return _IDLE_END.sub(r"\1\2", " ".join(str(name).casefold().split()))


def by_first_appearance(encoded: NDArray) -> tuple[NDArray, NDArray]:
    """Classes numbered as they first appear, and the old number of each; -1 stays as it is.

    Whatever is dealt out by these numbers does not depend on how the classes are spelled.
    """
    renumbered, order = pd.factorize(np.where(encoded == UNLABELED, np.nan, encoded))
    return renumbered, order.astype(int)


def as_target(y: ArrayLike | None, n_rows: int | None = None) -> NDArray:
    """``y`` as a flat array, read by position, with no value changed."""
    if y is None:
        raise ValueError("This requires y to be passed, but the target y is None.")
    y = as_pandas(y)
    if nw.dependencies.is_into_series(y) and not isinstance(y, pd.Series):
        y = nw.from_native(y, series_only=True).to_list()
    # numpy would turn a list's NaN into the text "nan", and nullable integers into floats.
    if isinstance(y, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        values = np.asarray(y if isinstance(y.dtype, np.dtype) else y.astype(object))
    else:
        values = np.asarray(y, dtype=object if isinstance(y, list | tuple) else None)
    if values.ndim != 1:
        values = column_or_1d(values, warn=True)
    if n_rows not in (None, len(values)):
        raise ValueError(f"X has {n_rows} rows, but y has {len(values)}.")
    if values.dtype == object:
        for row, value in enumerate(values):
            if isinstance(value, list | tuple | set | dict | np.ndarray):
                kind = type(value).__name__
                raise ValueError(f"Row {row} of y holds a {kind}, but a row takes one class.")
    return _unboxed(values)


def _unboxed(values: NDArray) -> NDArray:
    """Objects that are all numbers, as numbers: scikit-learn takes no others as classes."""
    numbers = ("integer", "floating", "mixed-integer-float", "boolean")
    if values.dtype == object and pd.api.types.infer_dtype(values, skipna=False) in numbers:
        return np.array(values.tolist())
    return values


def labeled_rows(y: ArrayLike, unlabeled: Any = "auto", classes: ArrayLike = ()) -> NDArray:
    """Say which rows of ``y`` have a label.

    Parameters
    ----------
    y : array-like of shape (n_rows,)
        The target.
    unlabeled : object, default="auto"
        Missing values (NaN, None, ``pd.NA``, blank text) always mark unlabeled rows. With
        ``"auto"``, so does -1 or ``"-1"`` where ``y`` has no missing value. Any other value is
        the marker itself; ``None`` leaves only the missing values. ``"auto"`` raises an error
        where a value could be either a class or a marker.
    classes : array-like, default=()
        The classes, if they are known. ``"auto"`` then reads -1 as a marker unless it is one.

    Returns
    -------
    ndarray of bool

    Examples
    --------
    >>> labeled_rows([0, 1, -1]).tolist()
    [True, True, False]
    >>> labeled_rows([-1, 1, None]).tolist()
    [True, True, False]
    """
    values = as_target(y)
    positions, distinct = pd.factorize(values)
    # A text array is where numpy has already written NaN as "nan".
    blanks = ("", "nan") if values.dtype.kind == "U" else ("",)
    missing = [isinstance(value, str) and value.strip() in blanks for value in distinct]
    if isinstance(unlabeled, str) and unlabeled == "auto":
        is_missing = np.array([*missing, True])[positions]
        known_classes = np.asarray(classes).tolist()
        if known_classes:
            minus_one_is_class = any(value in _MINUS_ONE for value in known_classes)
        else:
            _refuse_doubtful_markers(values[~is_missing], int(is_missing.sum()))
            minus_one_is_class = is_missing.any()
        markers: tuple = () if minus_one_is_class else _MINUS_ONE
    else:
        markers = () if pd.isna(unlabeled) else (unlabeled, str(unlabeled))
    is_label = [
        not blank and value not in markers
        for value, blank in zip(distinct.tolist(), missing, strict=True)
    ]
    # factorize gives NaN and None the position -1, which lands on the added last entry.
    return np.array([*is_label, False])[positions]


def _refuse_doubtful_markers(values: NDArray, n_missing: int) -> None:
    """Stop where a value that was probably meant to mark unlabeled rows would become a class."""
    positions, distinct = pd.factorize(values)
    counts = dict(zip(distinct.tolist(), np.bincount(positions).tolist(), strict=True))
    for value, count in counts.items():
        others = [other for other in counts if other != value]
        is_most_rows = len(others) >= 2 and count > (len(values) + n_missing) / 2
        if value in _MINUS_ONE:
            # Beside missing values, -1 can be one class of a scale such as -1, 0, 1. It hardly
            # is if it stands among words, or on more rows than a class would have labels.
            among_words = pd.isna(pd.to_numeric(np.array(others, object), errors="coerce")).all()
            is_common = count > min(n_missing, 3 * (len(values) - count))
            is_doubtful = n_missing > 0 and len(others) >= 2 and (among_words or is_common)
            cause = f"but y also has {n_missing} missing value(s)"
        elif values.dtype.kind == "u":
            is_doubtful = value == np.iinfo(values.dtype).max
            cause = f"which is what -1 becomes in an array of {values.dtype}"
        elif value == "-" and values.dtype == "U1":
            is_doubtful = others != ["+"]
            cause = "which is what -1 becomes in an array of single letters"
        else:
            is_doubtful = is_most_rows and value in _missing_as_text(values.dtype)
            cause = "which is what a missing value becomes when it is stored as text"
        if is_doubtful:
            raise ValueError(
                f"{count} rows of y hold {value!r}, {cause}. If those rows have no label, pass "
                f"unlabeled={value!r}. If {value!r} is a class, pass unlabeled=None."
            )


def _missing_as_text(dtype: np.dtype) -> list[str]:
    if dtype.kind == "U":  # such an array cuts each text to its own width
        return np.array(["nan", "None", "<NA>"]).astype(dtype).tolist()
    return ["nan", "<NA>"]


def read_labels(y: ArrayLike | None, unlabeled: Any = "auto", n_rows: int | None = None) -> Labels:
    """Encode a training target, which must hold at least two classes."""
    values = as_target(y, n_rows)
    known = labeled_rows(values, unlabeled)
    given = _unboxed(values[known])
    if not len(given):
        raise ValueError(f"None of the {len(values)} rows of y has a label.")
    if pd.api.types.infer_dtype(given).startswith("mixed"):
        types = " and ".join(sorted({type(value).__name__ for value in given}))
        raise ValueError(
            f"The labels in y mix {types} values. Use one type for all classes. If one value "
            "marks unlabeled rows, name it with unlabeled=."
        )
    classes, known_encoded = np.unique(given, return_inverse=True)
    _check_classes(classes, values[~known])
    encoded = np.full(len(values), UNLABELED)
    encoded[known] = known_encoded
    return Labels(values, classes, encoded)


def _check_classes(classes: NDArray, markers: NDArray) -> None:
    if classes.dtype.kind == "f":
        if np.isinf(classes).any():
            raise ValueError("Input y contains infinity, which is neither a class nor missing.")
        if (fractions := classes[classes != classes.round()]).size:
            raise ValueError(
                f"Unknown label type: continuous. y holds {fractions[0]}, but a class is a whole "
                "number or text. If these values are classes, convert them to text."
            )
    if len(classes) < 2:
        message = f"y has labels of only one class, {classes.tolist()[0]!r}; two are needed."
        if len(markers) and str(markers[0]) in ("-1", "-1.0"):
            message += (
                " Rows marked -1 were read as unlabeled. If -1 is a class, pass unlabeled=None "
                "and mark unlabeled rows with NaN."
            )
        raise ValueError(message)
