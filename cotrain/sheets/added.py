"""The columns that our commands add to a table. Users keep them, so their meaning never changes.

This is version 2 of their format. It adds ``checksum`` and ``triage``, and a word after a mark in
``suggested`` for a row drawn at random. Version 1 wrote "random 7" for that, and later erased it.
"""

import re
from collections.abc import Collection
from zlib import crc32

import pandas as pd

from cotrain.sheets.cells import find_name, fold
from cotrain.sheets.target import fold_column

DONE = "done"  # in the column of suggestions: suggested in an earlier round, and labeled since
RANDOM = "random"
# Each column's name before "_LABEL": what the account calls it, and all that we write into it.
COLUMNS = {
    "suggested": ("an earlier suggestion", rf"({DONE}|[1-9]\d*)( {RANDOM})?|{RANDOM} [1-9]\d*"),
    "predicted": ("an earlier prediction", r".*"),
    "confidence": ("an earlier prediction", r"[\d.,]+(e-\d+)? ?%?"),
    "triage": ("an earlier prediction", r"accept|unfamiliar|recheck"),
    "checksum": ("an earlier prediction", r"x[0-9a-f]{6}"),
}
_NAME = re.compile(rf"({'|'.join(COLUMNS)})_(.+?)(_\d+)?")


def kind_of(name: str, label: str, names: Collection[str]) -> str | None:
    """What a column is if one of our commands added it, for this label or for another."""
    if not (added := _NAME.fullmatch(fold(name))):
        return None
    about, keys = {added[2], added[2] + (added[3] or "")}, set(map(fold, names))
    if added[1] == "triage" and f"checksum_{added[2]}{added[3] or ''}" not in keys:
        return None  # in a file of version 1, such a column is the user's
    # A user's own "predicted_price" stays: only ours comes with a column of confidences.
    is_ours = added[1] == "suggested" or f"confidence_{added[2]}" in keys
    return COLUMNS[added[1]][0] if fold(label) in about or (is_ours and about & keys) else None


def checksums(classes: pd.Series) -> pd.Series:
    """A code for each class that we write. A class typed over it no longer fits the code."""
    keys = fold_column(classes.astype(str))
    return keys.map({key: f"x{crc32(key.encode()) >> 8:06x}" for key in keys.unique()})


def check_untouched(
    columns: dict[str, pd.Series], target: pd.Series, places: pd.Series
) -> list[str]:
    """Refuse what was typed into our columns and is not in the label's. Return any remarks."""
    labels, remarks = fold_column(target.fillna("")), []
    ours = re.compile(rf"({'|'.join(COLUMNS)})(_{re.escape(fold(str(target.name)))}(_\d+)?)")
    for name, column in columns.items():
        if not (found := ours.fullmatch(fold(name))) or not kind_of(name, found[2][1:], columns):
            continue
        keys = fold_column(column)
        typed = ~keys.str.fullmatch(COLUMNS[found[1]][1])
        if found[1] == "suggested":
            # Classes such as 1 and 2 look like our marks, but we give no number twice.
            is_twice = keys.str.isdigit() & keys.duplicated(keep=False)
            typed |= (labels == "") & (is_twice | ((keys == DONE) & (labels == DONE).any()))
        elif found[1] == "predicted" and (codes := find_name(f"checksum{found[2]}", columns)):
            is_code = columns[codes].str.fullmatch(f"{COLUMNS['checksum'][1]}|")
            typed = is_code & (checksums(column) != columns[codes])
        elif found[1] == "predicted":
            remarks.append(f"Corrections belong in {target.name}: none in {name} is read")
        if (typed := typed & (keys != "") & (keys != labels)).any():
            raise ValueError(
                f"{typed.sum():,} cell(s) of {name!r} were typed over, such as "
                f"{column[typed].iloc[0][:40]!r} in {places[typed].iloc[0]}. Classes belong in the "
                f"column {target.name!r}: move them there, and any notes to a column of your own."
                + ("" if found[1] == "suggested" else f" Or delete the column {name!r}.")
            )
    return remarks
