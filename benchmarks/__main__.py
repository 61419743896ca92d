"""Time the work, store the rows and write the page's tables. Exit with 1 if a target is missed.

An argument keeps only the work whose name, or whose table's, matches it as a regular expression.
"""

import re
import sys

import pandas as pd

from benchmarks import commands, features, pages, papers, pretrained, release, sizes, timings

SUITES = {
    "peers": {**papers.RACES, **pretrained.RACES},
    "features": features.RACES,
    "sizes": sizes.SIZES,
    "commands": commands.WAITS,
    "release": release.RACES,
}


def main(only: str = "") -> int:
    works = {work: (table, run) for table, suite in SUITES.items() for work, run in suite.items()}
    stored = pd.read_csv(timings.PATH).to_dict("records") if timings.PATH.exists() else []
    rows = {row["work"]: row for row in stored}
    chosen = [work for work in works if re.search(only, f"{works[work][0]} {work}", re.IGNORECASE)]
    for work in chosen:
        table, run = works[work]
        rows[work] = {"table": table, "work": work} | run()
        print(pd.Series(rows[work]).to_string(), end="\n\n", flush=True)
        frame = pd.DataFrame([rows[work] for work in works if work in rows])
        frame.to_csv(timings.PATH, index=False, lineterminator="\n", float_format="%.4g")
    frame = pd.read_csv(timings.PATH)
    pages.write(timings.markdown(frame))
    missed = list(timings.misses(frame[frame["work"].isin(chosen)]))
    print("\n".join(missed) or "Every target is met.")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
