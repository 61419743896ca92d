"""Verdicts as the chapters and the scorecard print them."""

from collections.abc import Mapping, Sequence

import pandas as pd

from cotrain._utils.formatting import number
from cotrain.claims.runs import Run
from cotrain.claims.verdicts import Claim, judge


def verdict_table(
    claims: Sequence[Claim], live: Mapping[Run, pd.DataFrame] | None = None
) -> pd.DataFrame:
    """What :func:`~cotrain.claims.judge` finds, as text."""
    table = []
    for claim, found in zip(claims, judge(claims, live).itertuples(), strict=True):
        mean, low, high, tolerance = (
            number(value, claim.digits)
            for value in (found.mean, found.low, found.high, found.tolerance)
        )
        published = claim.published
        table.append(
            {
                "claim": f"Ours: {claim.text}" if claim.ours else claim.text,
                "verdict": found.verdict or "no verdict",
                "measured": f"{mean} ({low} to {high})" if found.verdict else "no estimate",
                "published": published if isinstance(published, str) else number(published),
                "margin": tolerance if found.verdict else "",
                "n": number(found.n),
            }
        )
    return pd.DataFrame(table, [claim.name for claim in claims])
