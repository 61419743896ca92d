"""The three intervals, and the rules that turn an interval into a verdict."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from cotrain.claims import Claim, Run, change, judge, level, runs
from cotrain.claims.tables import verdict_table
from cotrain.evaluation import PER_CENT, failures, interval, summarize

RUN = Run("never stored", lambda seeds: pd.DataFrame({"split": seeds, "error": 1 / 3}), 4)


def spanning(low, high, n=50):
    """Values whose 95% interval runs from ``low`` to ``high``."""
    deviation = (high - low) / 2 / stats.t.ppf(0.975, n - 1) * np.sqrt(n)
    return pd.Series((low + high) / 2 + deviation * stats.zscore(np.arange(n), ddof=1))


def make_claim(values, expect="above", name="claim", **options):
    options = {"margin": 1, "evidence": "tab-any"} | options
    return Claim(name, name, RUN, lambda rows: values, expect=expect, **options)


def verdicts(*claims):
    return judge(claims, {RUN: pd.DataFrame()})["verdict"].tolist()


@pytest.fixture
def rows():
    index = pd.MultiIndex.from_product(
        [range(4), range(3), ["a", "b"]], names=["dataset", "split", "method"]
    )
    errors = np.random.default_rng(0).uniform(0, 20, len(index))
    return pd.DataFrame({"error": errors}, index).reset_index()


def test_a_replication_gets_the_paired_t_interval(rows):
    one = rows.query("dataset == 0")
    a, b = (one[one["method"] == name]["error"] for name in "ab")
    found = summarize(one, "error", baseline="a", question="replication").loc["b"]
    expected = stats.ttest_rel(b, a).confidence_interval()
    assert [found["difference_low"], found["difference_high"]] == pytest.approx(expected)


def test_across_data_sets_each_counts_once(rows):
    uneven = rows.query("dataset > 0 or split == 0")
    means = uneven.query("method == 'a'").groupby("dataset")["error"].mean()
    found = summarize(uneven, "error", question="data sets").loc["a"]
    expected = stats.ttest_1samp(means, 0).confidence_interval()
    assert [found["low"], found["high"]] == pytest.approx(expected)
    with pytest.raises(ValueError, match="question"):
        summarize(rows, "error", question="anything")


@given(st.lists(st.integers(0, 100), min_size=2, max_size=9))
def test_an_interval_with_limits_needs_no_cutting(values):
    mean, low, high = interval(pd.Series(values), limits=PER_CENT)
    assert 0 <= low <= mean <= high <= 100


def test_limits_keep_the_coverage_of_skewed_errors():
    samples = np.random.default_rng(0).gamma(1, 3, (400, 30))
    _, low, high = np.transpose([interval(pd.Series(row), limits=PER_CENT) for row in samples])
    assert 0.92 < np.mean((low < 3) & (high > 3)) < 0.98
    with pytest.raises(ValueError, match="outside the limits"):
        interval(pd.Series([-1, 5]), limits=PER_CENT)


def test_failures_on_paper():
    rows = pd.DataFrame({"method": "a", "error": [5] * 8 + [40, 90]})
    # Wilson's interval for 2 of 10 runs from 5.67% to 50.98%.
    assert failures(rows, "error", above=25).loc["a"].tolist() == pytest.approx(
        [5, 20, 5.67, 50.98], abs=0.01
    )


@pytest.mark.parametrize(
    ("expect", "low", "high", "verdict"),
    [
        ("above", 0.1, 3, "reproduced"),
        ("above", 0.1, 0.9, "negligible"),
        ("above", -0.9, -0.1, "negligible"),
        ("above", -3, 0.9, "not reproduced"),
        ("above", -0.1, 1.1, "inconclusive"),
        ("below", -3, -0.1, "reproduced"),
        ("below", 0.1, 3, "not reproduced"),
        ("alike", -0.9, 0.9, "reproduced"),
        ("alike", -4.9, 4.8, "inconclusive"),
        ("alike", 1.1, 3, "not reproduced"),
        ("alike", -3, -1.1, "not reproduced"),
        ("error", 49.2, 50.8, "reproduced"),
        ("error", 46, 48.8, "better than published"),
        ("error", 51.2, 54, "not reproduced"),
        ("error", 50.5, 52, "inconclusive"),
        ("accuracy", 46, 48.8, "not reproduced"),
        ("accuracy", 51.2, 54, "better than published"),
    ],
)
def test_each_verdict(expect, low, high, verdict):
    published = 50 if expect in ("error", "accuracy") else "in words"
    assert verdicts(make_claim(spanning(low, high), expect, published=published)) == [verdict]


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [
        (-0.3, 0.3, "not reproduced"),
        (-3, -1, "not reproduced"),
        (-1, 7, "inconclusive"),
        (2, 4.9, "smaller than published"),
        (5.1, 6.9, "reproduced"),
        (4, 6.5, "compatible"),
        (7.1, 9, "larger than published"),
    ],
)
def test_a_published_gain_is_judged_by_its_size(low, high, verdict):
    rise = make_claim(spanning(low, high), "above", published=6)
    fall = make_claim(spanning(-high, -low), "below", published=-6)
    assert verdicts(rise) == verdicts(fall) == [verdict]


def test_a_collapsed_method_gets_no_verdict_and_weakens_no_other():
    narrow = make_claim(spanning(0.01, 4))
    for collapsed, expected in [
        (True, ["reproduced", "not testable from our copy"]),
        (False, ["inconclusive", "inconclusive"]),
    ]:
        lost = make_claim(spanning(-5, 5), collapsed=lambda rows, answer=collapsed: answer)
        assert verdicts(narrow, lost) == expected


def test_fresh_seeds_follow_the_first_one():
    assert replace(RUN, first_seed=7).rows(2)["split"].tolist() == [7, 8]


def test_a_published_mean_of_few_runs_gets_their_noise():
    values = pd.Series(stats.norm(20, 4).ppf(np.linspace(0.001, 0.999, 999)))
    exact, noisy = (make_claim(values, "error", published=17, published_runs=n) for n in (None, 4))
    assert noisy.tolerance(values) == pytest.approx(1 + 1.96 * 4 / 2, abs=0.15)
    assert verdicts(exact, noisy) == ["not reproduced", "compatible"]
    assert verdicts(make_claim(values, "error", published=20, published_runs=400)) == ["reproduced"]


def test_rare_failures_do_not_excuse_a_figure_below_every_run():
    values = pd.Series([7.0] * 970 + [90.0] * 30)
    assert verdicts(make_claim(values, "error", published=3, published_runs=10)) == [
        "not reproduced"
    ]


@given(st.lists(st.floats(0.5, 4), min_size=1, max_size=6))
def test_the_correction_is_holms(t_values):
    samples = [t / np.sqrt(50) + pd.Series(stats.zscore(np.arange(50), ddof=1)) for t in t_values]
    p = np.array([stats.ttest_1samp(sample, 0).pvalue for sample in samples])
    order = p.argsort()
    rejected = np.logical_and.accumulate(p[order] < 0.05 / np.arange(len(p), 0, -1))
    found = np.array(verdicts(*(make_claim(sample, margin=0) for sample in samples)))
    assert (found[order] == "reproduced").tolist() == rejected.tolist()


def test_our_own_claims_do_not_weaken_the_papers():
    narrow, unclear = make_claim(spanning(0.01, 4)), spanning(-5, 5)
    assert verdicts(narrow, make_claim(unclear, ours=True))[0] == "reproduced"
    assert verdicts(narrow, make_claim(unclear))[0] == "inconclusive"


@pytest.mark.parametrize("values", [[], [3.0], [3.0, np.nan, 4.0]])
def test_no_estimate_no_verdict(values):
    claim = make_claim(pd.Series(values, dtype=float), "error", published=5, published_runs=5)
    assert verdicts(claim) == [""]
    assert verdict_table([claim])["verdict"].tolist() == ["no verdict"]


def test_measures_pair_the_units_and_notice_a_missing_one(rows):
    measure = change("error", "method == 'b'", "method == 'a'", unit="dataset")
    means = rows.groupby(["dataset", "method"])["error"].mean().unstack()
    assert measure(rows).tolist() == pytest.approx((means["b"] - means["a"]).tolist())
    assert measure(rows.query("dataset > 0 or method == 'a'")).isna().sum() == 1
    assert level("error", "method == 'c'")(rows).empty


def test_a_run_is_stored_with_the_same_bytes_each_time(tmp_path, monkeypatch):
    monkeypatch.setattr(runs, "DATA_FOLDER", tmp_path)
    RUN.store()
    first = RUN.path.read_bytes()
    RUN.store()
    assert RUN.path.read_bytes() == first
    assert RUN.rows().to_numpy().tolist() == [[seed, 0.3333] for seed in range(4)]
    assert len(RUN.rows(2)) == 2
