"""The measured tables of the reference pages are those that the stored rows give."""

import pandas as pd

from benchmarks import advice, encoders, pages, quality, timings


def test_the_tables_of_accuracy_follow_the_stored_rows():
    page, rows = pages.PERFORMANCE.read_text(encoding="utf-8"), pd.read_csv(quality.PATH)
    assert pages.filled(page, quality.markdown(rows)) == page
    assert pages.filled(page, quality.markdown(rows.assign(accuracy=rows["accuracy"] + 1))) != page


def test_so_does_the_table_of_the_welcome_page():
    page, rows = pages.WELCOME.read_text(encoding="utf-8"), pd.read_csv(quality.PATH)
    assert pages.filled(page, quality.way_in(rows)) == page


def test_so_do_the_timings():
    page, rows = pages.PERFORMANCE.read_text(encoding="utf-8"), pd.read_csv(timings.PATH)
    assert pages.filled(page, timings.markdown(rows)) == page
    assert pages.filled(page, timings.markdown(rows.assign(seconds=rows["seconds"] * 2))) != page


def test_a_missed_target_is_named_with_its_gap():
    rows = pd.DataFrame(
        {"work": ["slow", "large", "good"], "seconds": 2, "peer_seconds": [3, 9, 9]}
    )
    rows = rows.assign(least_ratio=2, bytes=[5, 7, 7], most_bytes=[6, 6, None])
    assert list(timings.misses(rows)) == [
        "slow: ratio is 1.5, and should be at least 2.",
        "large: bytes is 7, and should be at most 6.",
    ]


def test_the_table_of_encoders_follows_the_stored_rows():
    page = encoders.PAGE.read_text(encoding="utf-8")
    assert pages.filled(page, {"table": encoders.markdown(pd.read_csv(encoders.PATH))}) == page


def test_so_do_the_tables_of_the_command_line_page():
    page = advice.PAGE.read_text(encoding="utf-8")
    assert pages.filled(page, {"measured": advice.markdown(pd.read_csv(advice.PATH))}) == page


def test_each_kind_of_interval_holds_nine_times_in_ten_for_each_way_of_labeling():
    rows = pd.read_csv(advice.PATH)
    for way in (*advice.WAYS, advice.NEW):
        own = rows[rows["trial"] == way]
        assert len(own) >= 200
        for name in advice.FIGURES:
            assert own[f"{name} held"].sum() >= 0.9 * own[f"{name} stated"].sum() > 0
