"""Refusing arguments for which the theorems say nothing."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def check_fractions(**values: float) -> None:
    """Each value must lie strictly between 0 and 1."""
    for name, value in values.items():
        if not 0 < value < 1:
            raise ValueError(f"{name} must lie strictly between 0 and 1, not {value!r}.")


def check_probabilities(**values: float) -> None:
    """Each value must lie from 0 to 1."""
    for name, value in values.items():
        if not 0 <= value <= 1:
            raise ValueError(f"{name} must lie from 0 to 1, not {value!r}.")


def check_noise(eta: float) -> None:
    """At a noise rate of one half, labels say nothing."""
    if not 0 <= eta < 0.5:
        raise ValueError(f"eta must be at least 0 and below 1/2, not {eta!r}.")


def as_bits(values: ArrayLike, name: str = "labels", length: int | None = None) -> NDArray:
    """Zeros and ones as a flat array of booleans, of a given length if there is one."""
    bits = np.asarray(values)
    if bits.ndim != 1 or (bits.dtype != bool and not np.isin(bits, (0, 1)).all()):
        raise ValueError(f"{name} must be a flat array of zeros and ones.")
    if length is not None and len(bits) != length:
        raise ValueError(f"{name} must have {length} entries, not {len(bits)}.")
    return bits.astype(bool)
