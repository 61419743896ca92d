"""Numbers as people write them: 1234.5, 1.234,5, −3, 12 %, $1,200, (40) or 70 kg."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

# What a spreadsheet shows for a formula that fails.
ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!")
MISSING = frozenset(
    ["", "na", "n/a", "n.a.", "<na>", "nan", "null", "\\n", "?", "-", "--", "–", "—", "."]
).union(map(str.lower, ERRORS))
_WRITTEN = re.compile(
    r"(?P<sign>[-+−–(]?) ?(?P<before>[$€£¥₹]|[A-Z]{3} )? ?(?P<inner_sign>[-−(]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,]|[ '’](?=\d{3}))*(?:[eE][-+]?\d+)?)"
    r"(?P<after> ?[%‰$€£¥₹]| ?°[CF]?| ?[^\W\d_]{1,12}(?:(?<=m)[23])?(?:/[^\W\d_]{1,3})?)?"
    r"(?P<end>[)-]?)"
)
_CURRENCIES = frozenset("$€£¥₹")
_DIGITS = {
    mark: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}(?:[{group} '’]\d{{2,3}})*[{group} '’]\d{{3}})"
        rf"([{mark}]\d*)?([eE][-+]?\d+)?"
    )
    for mark, group in ((".", ","), (",", "."))
}


def looks_like_number(text: str) -> bool:
    """Whether a cell is a number, with or without a unit."""
    return _WRITTEN.fullmatch(text) is not None


def plain_numbers(column: pd.Series, decimal: str) -> pd.Series | None:
    """A column of finite numbers with no unit or grouping, read many times faster; else None."""
    if not re.fullmatch(rf"[-+0-9eE{decimal}]+", "".join(column.iloc[:100])):
        return None
    cells = pa.array(column, pa.string())
    if decimal == ",":  # a point is then no part of a plain number
        cells = pc.replace_substring(pc.replace_substring(cells, ".", "?"), ",", ".")
    try:
        values = cells.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None
    return pd.Series(values, column.index) if np.isfinite(values).all() else None


def read_number(text: str, decimal: str) -> float:
    """A cell's value with the given decimal mark, or NaN if it has none.

    >>> read_number("−1.234,5 €", ","), read_number("1,5", ".")
    (-1234.5, nan)
    """
    written = _WRITTEN.fullmatch(text)
    parts = written and _DIGITS[decimal].fullmatch(written["digits"])
    if not written or not parts:
        return np.nan
    whole, fraction, exponent = parts.groups("")
    value = float(re.sub(r"\D", "", whole) + fraction.replace(",", ".") + exponent)
    is_negative = written["sign"].strip("+") or written["inner_sign"] or written["end"] == "-"
    return (-value if is_negative else value) if np.isfinite(value) else np.nan


def readings(column: pd.Series, marks: str = ".,") -> dict[str, pd.Series]:
    """Under each decimal mark that reads the most cells, their values, and NaN for the others."""
    plain = {mark: found for mark in marks if (found := plain_numbers(column, mark)) is not None}
    # One cell that the other mark cannot explain settles it.
    others, firsts = set(marks) - set(plain), column.iloc[:100]
    if plain and all(any(np.isnan(read_number(text, m)) for text in firsts) for m in others):
        return plain
    texts = column.unique()
    each = {m: column.map({t: read_number(t, m) for t in texts}).astype(float) for m in marks}
    most = max(values.count() for values in each.values())
    return {mark: values for mark, values in each.items() if values.count() == most}


def read_numbers(columns: list[pd.Series], decimal: str | None, commas: bool) -> tuple[list, str]:
    """The values of columns of text with no missing cell, and the file's decimal mark.

    In a file whose cells are separated by ``commas``, 1.234 is a fraction unless shown otherwise.
    """
    found = [readings(column, decimal or ".,") for column in columns]
    # A column that can be read in one way only tells how to read the doubtful ones.
    evidence = {mark for reading in found if len(reading) == 1 for mark in reading}
    values = []
    for column, reading in zip(columns, found, strict=True):
        first, last = next(iter(reading.values())), next(reversed(reading.values()))
        refuse_strays(column, first, "numbers")
        if len(examples := units(column)) > 1:
            both = " and ".join(f"{text!r} on row {row}" for row, text in [*examples.values()][:2])
            raise ValueError(f"Column {column.name!r} mixes units: {both}. Use one{_or(column)}")
        if (differ := first != last).any():
            row, text = next(column[differ].items())
            if len(evidence) == 1:
                first = reading[min(evidence)]
            elif not commas or "," in text:
                raise ValueError(
                    f"Row {row} has {text!r} in column {column.name!r}, which can mean "
                    f"{first[row]:g} or {last[row]:g}. Name the decimal mark: --decimal . or "
                    "--decimal ,"
                )
        values.append(first)
    return values, decimal or ("," if evidence == {","} else ".")


def refuse_strays(column: pd.Series, values: pd.Series, kind: str) -> pd.Series:
    """The ``values`` of a column's cells, if every cell has one."""
    for row, text in column[values.isna()].items():
        raise ValueError(
            f"Column {column.name!r} holds {kind}, but row {row} has {text[:60]!r}. Correct or "
            f"empty that cell{_or(column)}"
        )
    return values


def _or(column: pd.Series) -> str:
    return f", or pass --category {column.name!r} or --ignore {column.name!r}."


def units(column: pd.Series) -> dict[str, tuple[int, str]]:
    """Each unit in a column, exactly as written, with the row and text of its first cell."""
    if any(plain_numbers(column, mark) is not None for mark in ".,"):
        return {}  # plain numbers, which need not be read one by one
    examples: dict[str, tuple[int, str]] = {}
    for row, text in column.drop_duplicates().items():
        if written := _WRITTEN.fullmatch(text):
            unit = (written["before"] or "").strip() + (written["after"] or "").strip()
            examples.setdefault(unit, (row, text))
    # A currency sign is a cell's format. Any other unit, such as % or K, may change the scale.
    if not _CURRENCIES.isdisjoint(examples):
        examples.pop("", None)
    return examples
