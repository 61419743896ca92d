"""One reading of X, whether it comes as an array, a sparse matrix, a data frame or raw text."""

from typing import Any, Literal

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
import regex
from numpy.typing import NDArray
from scipy import sparse
from sklearn import config_context
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from cotrain._utils.dates import DAY_AND_MONTH, looks_like_date, parse_dates
from cotrain._utils.seeds import some_rows

Table = Any  # a numeric array, a CSR matrix or a pandas DataFrame
Kind = Literal["number", "category", "date", "text"]

# A letter, with its marks, of a script that puts no spaces between words. SA is Unicode's name
# for Thai, Lao, Khmer, Burmese and their relatives.
UNSPACED_LETTER = regex.compile(
    r"(?=\p{L})[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Line_Break=SA}]\p{M}*"
)
_WORD = regex.compile(r"[^\s,;|]+")  # in a list of tags, each tag counts as a word
_SAMPLE_ROWS = 2000

# Decorates a method so that scikit-learn's global settings do not reach the steps inside it.
with_default_settings = config_context(transform_output="default", enable_metadata_routing=False)


def as_pandas(X: Any) -> Any:
    """Another library's data frame, such as polars', as one of pandas. All else is unchanged."""
    if isinstance(X, pd.DataFrame | np.ndarray):
        return X
    frame = nw.from_native(X, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    if not isinstance(frame, nw.DataFrame):
        return X
    # Column by column, since polars' own conversion needs pyarrow.
    return pd.DataFrame({column.name: _column_values(column) for column in frame.iter_columns()})


def _column_values(column: Any) -> Any:
    if column.dtype in (nw.Categorical, nw.Enum):
        return pd.Categorical(column.to_list())
    if column.dtype == nw.Datetime:
        return column.dt.replace_time_zone(None).to_numpy()
    return column.to_numpy()


def as_table(X: Any) -> Table:
    """``X`` as a numeric array, a CSR matrix or, if it has names or text, a DataFrame."""
    X = as_pandas(X)
    if isinstance(X, pd.DataFrame):
        if 0 in X.shape:
            raise ValueError(f"X is empty: it has {X.shape[0]} rows and {X.shape[1]} columns.")
        if X.columns.has_duplicates:
            raise ValueError(f"X has two columns named {X.columns[X.columns.duplicated()][0]!r}.")
        return X
    if not sparse.issparse(X):
        # As objects, a list's texts are not all padded to the length of the longest.
        X = [X] if isinstance(X, str) else X
        X = np.asarray(X, dtype=object if isinstance(X, list | tuple) else None)
        if X.shape == (0,):
            raise ValueError("X is empty: it has 0 rows.")
        may_hold_text_or_dates = X.dtype.kind in "OUTM"
        if may_hold_text_or_dates and X.ndim in (1, 2) and X.size:
            try:
                frame = pd.DataFrame(X).infer_objects()
            except UnicodeEncodeError:  # pandas' own type for text cannot hold half an emoji
                frame = pd.DataFrame(np.frompyfunc(whole_characters, 1, 1)(X)).infer_objects()
            if not is_numeric(frame):
                return frame
    return _checked_numbers(X)


def _checked_numbers(X: Any, frame: pd.DataFrame | None = None) -> Table:
    """``X`` as an array or a CSR matrix. Infinity is refused, by its place in ``frame``."""
    X = check_array(X, accept_sparse="csr", ensure_all_finite=False, input_name="X")
    if np.isinf(X.data if sparse.issparse(X) else X).any():
        row, column = (int(places[0]) for places in (abs(X) == np.inf).nonzero())
        place = (row, column) if frame is None else (frame.index[row], frame.columns[column])
        raise ValueError(
            "X has infinity in row {}, column {!r}. Put a number there, or NaN.".format(*place)
        )
    return X


def read_training_table(estimator: Any, X: Any) -> Table:
    """Read the X of a ``fit``, and note its width and column names on ``estimator``."""
    X = as_pandas(X)
    table = validate_data(estimator, as_table(X), skip_check_array=True)
    estimator._column_names = X.columns if isinstance(X, pd.DataFrame) else None
    return table


def read_new_table(estimator: Any, X: Any, used: NDArray | slice = slice(None)) -> Table:
    """New rows with their columns in training order; only those ``used`` have to exist."""
    check_is_fitted(estimator)
    X, names = as_pandas(X), estimator._column_names
    # For a model of one column, [nan] is a row with its text or number missing.
    is_column = estimator.n_features_in_ == 1 and isinstance(
        X, list | tuple | pd.Series | np.ndarray
    )
    if is_column and len(X) and all(isinstance(value, float) for value in X):
        X = np.reshape(np.asarray(X), (-1, 1))
    table = as_table(X)
    if names is not None and isinstance(X, pd.DataFrame):
        if (absent := names[used].difference(table.columns, sort=False)).size:
            raise ValueError(f"X lacks columns that were there in fit: {absent.tolist()}.")
        return table if table.columns.equals(names) else table.reindex(columns=names)
    if table.shape[1] != estimator.n_features_in_:
        raise ValueError(
            f"X has {table.shape[1]} features, but {type(estimator).__name__} is expecting "
            f"{estimator.n_features_in_} features as input."
        )
    if names is not None and not sparse.issparse(table):
        return pd.DataFrame(table).set_axis(names, axis=1)
    return table


def is_numeric(table: Table) -> bool:
    """Whether every column is stored as numbers."""
    if isinstance(table, pd.DataFrame):
        return all(pd.api.types.is_numeric_dtype(dtype) for dtype in set(table.dtypes))
    return True


def take_rows(table: Table, rows: NDArray | slice) -> Table:
    """Rows by position."""
    return table.iloc[rows] if isinstance(table, pd.DataFrame | pd.Series) else table[rows]


def take_columns(table: Table, columns: NDArray) -> Table:
    """Columns by position. Neighbours in an array are not copied, and so are read-only."""
    if isinstance(table, pd.DataFrame):
        return table.iloc[:, columns]
    if not len(columns) or (np.diff(columns) != 1).any():
        return table[:, columns]
    part = table[:, columns[0] : columns[-1] + 1]
    if isinstance(part, np.ndarray):
        part.flags.writeable = False
    return part


def sample_rows(table: Table) -> Table:
    """Enough rows to tell what kind of data a table holds."""
    return take_rows(table, some_rows(table.shape[0], _SAMPLE_ROWS))


def column_kind(column: pd.Series) -> Kind:
    """Tell numbers, categories, dates and free text apart.

    A column that its frame lists in ``attrs["text_columns"]`` is text whatever it holds.
    """
    if column.name in column.attrs.get("text_columns", ()):
        return "text"
    if isinstance(column.dtype, pd.CategoricalDtype):
        return "category"
    if pd.api.types.is_numeric_dtype(column) or _holds_durations(column):
        return "number"
    if column.dtype.kind == "M" or isinstance(column.dtype, pd.PeriodDtype):
        return "date"
    values = as_strings(sample_rows(column))
    if np.mean(values != "") < 0.5:  # a sample says too little of a rarely filled column
        values = as_strings(column)
    values = sample_rows(values[values != ""])
    if not values.size:
        return "category"
    positions, distinct = pd.factorize(values)
    # Most values decide, so that a stray "?" is reported and does not make each number a category.
    if pd.notna(pd.to_numeric(distinct, errors="coerce"))[positions].mean() > 0.5:
        return "number"
    # One new row could not show whether 01/02/2024 is in February, so that form is no date here.
    is_date = [looks_like_date(value) and not DAY_AND_MONTH.match(value) for value in distinct]
    if np.array(is_date)[positions].mean() > 0.5:
        return "date"
    # Long values are text. So are those of two or three words, unless they repeat as names do.
    n_words = np.mean([_count_words(value[:200]) for value in distinct])
    is_text = n_words > 3 or (n_words > 1.5 and len(distinct) > len(values) / 2)
    return "text" if is_text else "category"


def _holds_durations(column: pd.Series) -> bool:
    """A time of day counts too, as the time since midnight."""
    return column.dtype.kind == "m" or pd.api.types.infer_dtype(column) in ("timedelta", "time")


def _count_words(text: str) -> float:
    """Roughly: where a script has no spaces, a word is about two letters long."""
    spaced, n_letters = (text, 0) if text.isascii() else UNSPACED_LETTER.subn(" ", text)
    return len(_WORD.findall(spaced)) + n_letters / 2


def as_strings(column: pd.Series) -> NDArray:
    """A column as text with no space around it; a missing value is the empty text."""
    values = np.asarray(column.array, dtype=object)
    texts = np.array([whole_characters(str(v)).strip() for v in values.tolist()], dtype=object)
    texts[pd.isna(values)] = ""
    return texts


def whole_characters(cell: Any) -> Any:
    """Text with a question mark for half an emoji, which is left where a text was cut short."""
    is_plain = not isinstance(cell, str) or cell.isascii()
    return cell if is_plain else cell.encode(errors="replace").decode()


def as_documents(table: Table) -> NDArray:
    """One text per row, with the columns joined."""
    columns = [as_strings(column) for _, column in pd.DataFrame(table).items()]
    return np.array([" ".join(parts) for parts in zip(*columns, strict=True)], dtype=object)


def as_categories(table: pd.DataFrame) -> NDArray:
    """Each cell as the name of its category; a missing value is the empty text."""
    return np.column_stack([_category_names(column) for _, column in table.items()])


def _category_names(column: pd.Series) -> NDArray:
    positions, distinct = pd.factorize(as_strings(column) if column.dtype == object else column)
    # A missing value makes pandas store whole numbers as floats; 3.0 is still the category 3.
    names = [regex.sub(r"^(-?\d+)\.0$", r"\1", str(value).strip()) for value in distinct]
    return np.array([*names, ""], dtype=object)[positions]  # a missing value has position -1


def as_dates(column: pd.Series) -> pd.DatetimeIndex:
    """A column as dates, each at the time that its own clock showed; a missing value is NaT."""
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    if column.dtype.kind == "M":
        return pd.DatetimeIndex(column).tz_localize(None)
    texts = pd.Series(as_strings(column), column.index, dtype=object)
    dates = parse_dates(texts)
    _refuse_strays(column, "dates", texts[dates.isna() & (texts != "")])
    return pd.DatetimeIndex(dates)


def as_numbers(table: Table) -> Table:
    """A table as a numeric array or a CSR matrix; a missing value is NaN."""
    if not isinstance(table, pd.DataFrame):
        return table
    if all(isinstance(dtype, pd.SparseDtype) and dtype.fill_value == 0 for dtype in table.dtypes):
        return _checked_numbers(table.sparse.to_coo(), table)
    if not is_numeric(table):
        table = table.apply(_parse_numbers)
    return _checked_numbers(table.to_numpy(dtype=float, na_value=np.nan), table)


def _parse_numbers(column: pd.Series) -> NDArray:
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy(dtype=float, na_value=np.nan)
    if _holds_durations(column):
        return pd.to_timedelta(as_strings(column)).total_seconds().to_numpy()
    values = pd.Series(as_strings(column), column.index, dtype=object).replace(
        {"": "nan", "True": "1", "False": "0"}
    )
    numbers = pd.to_numeric(values, errors="coerce")
    _refuse_strays(column, "numbers", values[numbers.isna() & (values.str.lower() != "nan")])
    return numbers.to_numpy(dtype=float)


def _refuse_strays(column: pd.Series, kind: str, strays: pd.Series) -> None:
    if strays.size:
        raise ValueError(
            f"Column {column.name!r} holds {kind}, but row {strays.index[0]} has "
            f"{strays.iloc[0]!r}. Correct or empty that value, or give the column the dtype "
            "'category'."
        )
