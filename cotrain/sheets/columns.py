"""What a column of text cells holds, and whether a learner should see it."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import product

import numpy as np
import pandas as pd

from cotrain._utils.dates import looks_like_date
from cotrain._utils.tables import column_kind, sample_rows
from cotrain.sheets.dates import looks_like_time
from cotrain.sheets.numbers import MISSING, looks_like_number, plain_numbers, read_number, units

IDENTIFIER = "a row identifier"
_IDENTIFIER_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid|identifier)$|^id[\W_]|^(index|idx|row|no\.?|nr\.?|#)$)"
    r"|(?i:^unnamed: \d+$)|[a-z]I[Dd]$"
)
# These also end the names of measurements, such as "glycemic_index", so they settle nothing alone.
_NUMBERING_NAME = re.compile(r"(^|[\W_])(key|index|idx|no|nr|number|row|#)\.?$", re.IGNORECASE)
# A product's name describes it, but a person's only tells one row from another.
_PERSON_NAME = re.compile(
    r"(full|first|last|sur|customer|client|patient|student|employee|user)?[\W_]?name", re.IGNORECASE
)
_FEW_VALUES = 20
_MISSING_IN_ANY_CASE = {
    "".join(way) for mark in MISSING for way in product(*zip(mark, mark.upper(), strict=True))
}


def without_missing(column: pd.Series) -> pd.Series:
    """The cells that are neither empty nor a usual mark for a missing value."""
    if _MISSING_IN_ANY_CASE.isdisjoint(column.to_numpy()):  # the usual case, and quick to see
        return column
    return column[~column.isin(_MISSING_IN_ANY_CASE)]


def guess_kind(column: pd.Series) -> str:
    """``number``, ``date``, ``time``, ``category`` or ``text``, or why to leave the column out.

    The order of the rows has no say, since people sort them between rounds.
    """
    values = without_missing(column)
    if values.empty or all(map(values.iloc[0].__eq__, column)):
        return "empty" if values.empty else "the same in every row"
    if _IDENTIFIER_NAME.search(str(column.name)):
        return IDENTIFIER if values.nunique() > len(values) / 2 else "category"
    distinct = values.drop_duplicates()
    if any(plain_numbers(distinct, mark) is not None for mark in ".,"):
        if all(map(looks_like_date, distinct)):
            return "date"
        return IDENTIFIER if _numbers_rows(values) else "number"
    # Sorting each different value once is much quicker than sorting every cell.
    sample = sample_rows(values := values.iloc[pd.factorize(values, sort=True)[0].argsort()])
    for kind, test in (("date", looks_like_date), ("time", looks_like_time)):
        if _share(sample, test) > (0.5 if kind == "date" else 0.9):
            return kind
    if max(_share(cells, looks_like_number) for cells in (sample, sample.drop_duplicates())) > 0.5:
        if _are_levels(values):
            return "category"
        return IDENTIFIER if _numbers_rows(values) else "number"
    return _kind_of_words(values)


def _share(cells: pd.Series, test: Callable[[str], object]) -> float:
    return sum(bool(test(text)) for text in cells.tolist()) / len(cells)


def _are_levels(values: pd.Series) -> bool:
    """Whether a few recurring values only resemble numbers, as 0, 1, 2 and 3+ do."""
    counts = values.value_counts()
    if len(counts) > min(_FEW_VALUES, len(values) / 2):
        return False
    others = counts[[all(np.isnan(read_number(text, m)) for m in ".,") for text in counts.index]]
    is_slip = others.sum() == 1 and not re.search(r"\d", others.index[0])
    return not is_slip and (len(others) > 0 or len(units(values)) > 1)


def _numbers_rows(values: pd.Series) -> bool:
    """Whether whole numbers count the rows. Their size says nothing: prices are long too."""
    if values.iloc[:100].str.contains(r"[.,](?:\d|\d{3,})?[1-9]$").any():  # fractions
        return False
    if values.nunique() <= 0.9 * len(values):
        return False
    digits = values.str.replace(r"[.,](00?|0{4,})$|[., '’](?=\d{3})", "", regex=True)
    if not digits.str.fullmatch(r"\d{1,300}").all():
        return False
    numbers = digits.astype(float)
    step = (numbers.max() - numbers.min()) / len(numbers)
    # Measurements that lay this close would share a value in 98 tables of 100.
    is_dense = len(numbers) > 8 * step
    is_even = len(numbers) > 4 and np.ptp(np.diff(np.sort(numbers))) == 0
    if step < 1.2 or (numbers.is_unique and (is_dense or is_even)):
        return True
    is_named_so = numbers.is_unique and _NUMBERING_NAME.search(str(values.name))
    is_padded = digits.str.len().nunique() == 1 and digits.str.match(r"0\d").any()  # as in 00417
    return bool(is_named_so or is_padded) and values.str.fullmatch(r"\d+([.,]0+)?").all()


def _kind_of_words(values: pd.Series) -> str:
    sample = sample_rows(values)
    n_distinct = values.nunique()
    if n_distinct > len(values) / 2:
        is_numbered = sample.str.replace(r"\d+", "", regex=True).nunique() == 1
        is_numbered &= _share(sample, re.compile(r"\W?\d+[.,]\d").match) < 0.5
        if is_numbered or _PERSON_NAME.fullmatch(str(values.name)):
            return IDENTIFIER
    if column_kind(values) == "text" or (n_distinct > _FEW_VALUES and _are_tags(sample)):
        return "text"
    if n_distinct > 0.9 * len(values) and not sample.str.match(r"\W?\d+[.,]\d").any():
        return IDENTIFIER
    # Measurements in a form that cannot be read must be reported, not turned into categories.
    starts_with_digits = _share(sample, re.compile(r"[^\w\s]{0,2} ?\d").match) > 0.5
    return "number" if starts_with_digits and n_distinct > len(values) / 2 > 10 else "category"


def _are_tags(sample: pd.Series) -> bool:
    """Whether cells are put together from words that recur, as css;api;ml or a web address is."""
    cells = [set(re.findall(r"\b[^\W\d_]{2,}\b", text)) for text in sample.unique()]
    counts = Counter(word for cell in cells for word in cell)
    telling = {word for word, count in counts.items() if 1 < count < len(cells)}
    return len(telling) > 2 and sum(not telling.isdisjoint(c) for c in cells) > len(cells) / 2
