"""Default features for data that comes with no preprocessor."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    MaxAbsScaler,
    OneHotEncoder,
    PowerTransformer,
    StandardScaler,
)
from sklearn.utils import Tags

from cotrain._utils.seeds import some_rows
from cotrain._utils.tables import (
    Table,
    as_categories,
    as_dates,
    as_documents,
    as_numbers,
    column_kind,
    read_new_table,
    read_training_table,
    sample_rows,
    take_columns,
    with_default_settings,
)
from cotrain.text import word_features

_MOSTLY_ZEROS = 0.25  # the largest fraction of non-zero entries that counts as sparse data
_VOCABULARY = 1000  # sparse data with this many columns is taken to be words
_MANY_CELLS = 2_000_000  # from here on, storing the zeros of a matrix makes a fit slow
_FARTHEST = 10  # standard deviations; a power of anything larger could overflow
_SKEWED = 0.5  # with less skewness than this, the transform would hardly change a column


def _is_mostly_zeros(sample: Table) -> bool:
    n_filled = sample.count_nonzero() if sparse.issparse(sample) else np.count_nonzero(sample)
    return bool(n_filled <= _MOSTLY_ZEROS * np.prod(sample.shape))


def looks_like_counts(table: Table, columns: NDArray | None = None) -> bool:
    """Whether numbers look like words in documents. Their values decide, not their storage."""
    sample = sample_rows(table)
    sample = as_numbers(sample if columns is None else take_columns(sample, columns))
    if not _is_mostly_zeros(sample):
        return False
    sample = sparse.csr_matrix(sample)
    if (sample.data < 0).any():
        return False
    n_rows, width = sample.shape
    # Dummy columns beside an age or a price are mostly zeros too. A frequent word, unlike such
    # a measurement, occurs exactly once in some document.
    frequent = np.bincount(sample.indices[sample.data > 0], minlength=width) > n_rows / 2
    occurs_once = np.bincount(sample.indices[sample.data == 1], minlength=width) > 0
    return width >= _VOCABULARY or not (frequent & ~occurs_once).any()


class _Fence(TransformerMixin, BaseEstimator):
    """Draws in a number that lies far beyond the rest, so that it cannot set its column's scale."""

    def fit(self, X: NDArray, y: None = None) -> Self:
        ordered = np.sort(X[some_rows(len(X))], axis=0)
        spared = 1 + len(ordered) // 100 if len(ordered) >= 10 else 0  # at each end
        low, high = ordered[spared], ordered[-1 - spared]
        reach = np.where(high > low, high - low, 1)
        self.low_, self.high_ = low - reach, high + reach
        return self

    def transform(self, X: NDArray) -> NDArray:
        return X.clip(self.low_, self.high_, out=X)


class _Unskew(TransformerMixin, BaseEstimator):
    """A Yeo–Johnson transform of the standardised columns that are skewed. It is slow to fit."""

    def fit(self, X: NDArray, y: None = None) -> Self:
        sample = X[some_rows(len(X))]
        self.columns_ = np.flatnonzero(np.abs(np.mean(sample * sample * sample, axis=0)) > _SKEWED)
        if self.columns_.size:
            self.power_ = PowerTransformer().fit(sample[:, self.columns_])
        return self

    def transform(self, X: NDArray) -> NDArray:
        X.clip(-_FARTHEST, _FARTHEST, out=X)
        if self.columns_.size:
            unskewed = self.power_.transform(X[:, self.columns_])
            X[:, self.columns_] = unskewed.clip(-_FARTHEST, _FARTHEST)
        return X


class TableEncoder(TransformerMixin, BaseEstimator):
    """Turn a table of numbers, categories, dates and text, with missing values, into a matrix.

    It tells what each column holds, and fits a ``ColumnTransformer`` with these parts, in order:

    - Numbers have missing values filled with the median, and are scaled. A duration is a number.
    - Categories are one-hot encoded, with "missing" as a category. One that occurs only once,
      such as a row's identifier, gets no column.
    - A date becomes a trend, a season, a time of day and a weekday. Text counts as a date only
      in a form that cannot be misread, such as 2020-03-02 or 2 March 2020.
    - A text becomes :func:`cotrain.text.word_features` of unit length.

    The columns of a data frame are matched by name. The result is sparse if it is mostly zeros
    and has 1,000 columns or two million cells.

    Parameters
    ----------
    unskew : bool, default=False
        Also give each dense and skewed column a Yeo–Johnson transform, to shorten its tail.
    prefer_dense : bool, default=False
        Keep a result of fewer than 1,000 columns dense however many rows it has, for an
        estimator that takes no sparse matrix.
    clip : bool, default=True
        Draw in a dense number that lies beyond the middle 98% of its column by more than their
        range. Otherwise one mistyped cell would squeeze all others together.

    Attributes
    ----------
    transformer_ : ColumnTransformer
        The fitted parts.

    Examples
    --------
    >>> import pandas as pd
    >>> table = pd.DataFrame({"age": [20, 40, 20, 40], "town": ["Ayr", "Ayr", "Ely", "Ely"]})
    >>> TableEncoder().fit_transform(table).tolist()
    [[-1.0, 1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 0.0, 1.0], [1.0, 0.0, 1.0]]
    """

    def __init__(
        self, *, unskew: bool = False, prefer_dense: bool = False, clip: bool = True
    ) -> None:
        self.unskew = unskew
        self.prefer_dense = prefer_dense
        self.clip = clip

    def fit(self, X: Any, y: None = None) -> Self:
        """Learn each column's kind, scale, categories or vocabulary."""
        self.fit_transform(X)
        return self

    @with_default_settings
    def fit_transform(self, X: Any, y: None = None) -> Table:
        """Fit on ``X`` and return its matrix."""
        table = read_training_table(self, X)
        if isinstance(table, pd.DataFrame):
            self.kinds_ = np.array([column_kind(column) for _, column in table.items()])
        else:
            self.kinds_ = np.full(table.shape[1], "number")
        table = self._as_in_fit(table)
        # One job, whatever joblib is set to: sending the table to processes outlasts the work.
        parts = self._parts(table)
        self.transformer_ = ColumnTransformer(parts, sparse_threshold=_MOSTLY_ZEROS, n_jobs=1)
        matrix = self.transformer_.fit_transform(table)
        n_rows, width = matrix.shape
        is_large = width >= _VOCABULARY or (n_rows * width >= _MANY_CELLS and not self.prefer_dense)
        self.sparse_ = sparse.issparse(matrix) and is_large
        return self._stored(matrix)

    @with_default_settings
    def transform(self, X: Any) -> Table:
        """Return the matrix of ``X``."""
        table = self._as_in_fit(read_new_table(self, X))
        return self._stored(self.transformer_.transform(table))

    def _parts(self, table: Table) -> list[tuple[str, Pipeline, Any]]:
        """A name, a transformer and the positions of its columns, for each part."""
        numbers, categories, dates, texts = (
            np.flatnonzero(self.kinds_ == kind).tolist()
            for kind in ("number", "category", "date", "text")
        )
        parts: list[tuple[str, Pipeline, Any]] = []
        if numbers:
            sample = as_numbers(take_columns(sample_rows(table), np.array(numbers)))
            parts.append(("numbers", _number_steps(sample, self.unskew, self.clip), numbers))
        names = {i: _recurring_categories(table.iloc[:, [i]]) for i in categories}
        if names := {i: recurring for i, recurring in names.items() if recurring.size}:
            one_hot = OneHotEncoder(categories=list(names.values()), handle_unknown="ignore")
            parts.append(("categories", _steps(as_categories, one_hot), list(names)))
        for i in dates:
            parts.append((f"trend {i}", _steps(_days, _fill_gaps(), StandardScaler()), i))
            parts.append((f"calendar {i}", _steps(_calendar), i))
        parts += [(f"text {i}", _steps(as_documents, word_features(length=1)), i) for i in texts]
        if not parts:
            raise ValueError(f"No value occurs twice in the columns {list(table.columns)}.")
        return parts

    def _as_in_fit(self, table: Table) -> Table:
        """One container for ``transformer_``, whichever the caller used."""
        if (self.kinds_ == "number").all():
            return as_numbers(table)
        if self._column_names is not None:
            return table
        return pd.DataFrame(table).set_axis(range(table.shape[1]), axis=1)

    def _stored(self, matrix: Table) -> Table:
        return sparse.csr_matrix(matrix) if self.sparse_ else _dense(matrix)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


def _steps(*steps: Any) -> Pipeline:
    """A pipeline of transformers and plain functions."""
    return make_pipeline(*(FunctionTransformer(step) if callable(step) else step for step in steps))


def _number_steps(sample: Table, unskew: bool, clip: bool) -> Pipeline:
    if _is_mostly_zeros(sample):
        # Centring would fill in the zeros, and a rare column's tiny spread would blow it up.
        return _steps(_floats, _fill_gaps(), MaxAbsScaler())
    # The first step makes a copy, on which all the others work in place.
    scaling = [*[_Fence()] * clip, StandardScaler(copy=False), *[_Unskew()] * unskew]
    return _steps(_floats, _dense, _fill_gaps(_median), *scaling)


def _fill_gaps(median: Any = "median") -> SimpleImputer:
    return SimpleImputer(strategy=median, keep_empty_features=True, copy=False)


def _median(values: NDArray) -> float:
    """Several times quicker than the imputer's own, which sorts the whole table."""
    return float(np.median(values)) if values.size else 0.0


def _recurring_categories(column: pd.DataFrame) -> NDArray:
    counts = pd.Series(as_categories(column)[:, 0], dtype=object).value_counts()
    return np.sort(counts.index[counts > 1].to_numpy(dtype=object))


def _days(column: pd.Series) -> NDArray:
    """The days since 1970, as one column."""
    days = (as_dates(column).to_numpy() - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
    return days[:, None]


def _calendar(column: pd.Series) -> NDArray:
    """Season, time of day and weekday. A missing date is all zeros."""
    dates = as_dates(column)
    # Each cycle is a point on a circle, so that 31 December lies beside 1 January.
    turns = np.column_stack([dates.day_of_year / 366, (dates.hour + dates.minute / 60) / 24])
    weekday = np.equal.outer(dates.day_of_week.to_numpy(), np.arange(7))
    return np.nan_to_num(np.hstack([np.sin(2 * np.pi * turns), np.cos(2 * np.pi * turns), weekday]))


def _floats(table: Table) -> Table:
    return as_numbers(table).astype(float)


def _dense(numbers: Table) -> NDArray:
    return numbers.toarray() if sparse.issparse(numbers) else numbers
