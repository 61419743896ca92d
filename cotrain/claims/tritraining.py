"""The claims of the tri-training papers. Verdicts follow J48; a stand-in tree runs beside it."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import pandas as pd
from joblib import delayed

from cotrain import TriTrainingClassifier
from cotrain._utils.parallel import run_jobs
from cotrain.claims import Claim, Experiment, Run, change, level
from cotrain.claims.verdicts import Measure
from cotrain.datasets import UCI_NAMES
from cotrain.experiments import feature_transforms as experiment
from cotrain.experiments.j48 import J48
from cotrain.projections import TMCProjection

TRANSFORMS = ["Tri-TMC", "Tri-LDA", "Tri-CP"]
# A draw is a fresh ten-fold split of each table. Time goes where the noise is: the smallest tables
# are tested on all ten folds, most on three, and the largest on one.
FOLDS_TESTED = dict.fromkeys(UCI_NAMES, 3) | {"bupa": 10, "sonar": 10}
FOLDS_TESTED |= dict.fromkeys(["german", "hypothyroid", "kr-vs-kp", "letter"], 1)
# Letter takes longer than all other tables together, and its test fold has 2,000 rows.
LETTER_DRAWS = 3
# Co-training is slow too, and no claim rests on it except at 80% unlabeled.
CO_TRAINING_DRAWS = 2
LETTER_CURVE_DRAWS = 6


def _plain(tree: Any, seeds: Iterable[int], **choice: Any) -> pd.DataFrame:
    rows = experiment.plain_tri_training(tree=tree, n_tested=1, seeds=seeds, **choice)
    return rows[["dataset", "split", "method", "error"]]


def _steps(tree: Any) -> dict[str, Any]:
    """What takes Tri-TMC apart, and the rivals that the paper leaves out."""
    tri = partial(TriTrainingClassifier, tree)
    steps = {
        "labels alone": tree,
        "all labels": tree,
        "bootstrap vote": tri(max_iter=0),
        "TMC vote": tri(projection="tmc", max_iter=0),
    }
    if isinstance(tree, J48):
        forest = experiment.BASELINES["random forest"]
        return steps | {"random forest": forest, "Co-TMC": experiment.tmc_co_training(tree)}
    return steps | {
        "Tri-TMC, projection kept": tri(projection="tmc", keep_projection=True),
        "Tri-TMC, 1 direction": tri(projection=TMCProjection(1)),
        "Tri-TMC, all directions": tri(projection=TMCProjection(1000)),
    }


def _tri_methods(tree: Any) -> dict[str, Any]:
    methods = experiment.paper_methods(tree)
    return {name: methods[name] for name in ["tri-training", *TRANSFORMS]}


def _tidy(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(parts, ignore_index=True).drop(columns="test_share")


def _tables(tree: Any, seeds: Iterable[int], tables: Iterable[str] = UCI_NAMES) -> pd.DataFrame:
    jobs = (
        delayed(_draw_of_table)(tree, name, seed)
        for seed, name in product(seeds, tables)
        if name != "letter" or seed < LETTER_DRAWS
    )
    return _tidy(run_jobs(jobs, None))


def _draw_of_table(tree: Any, name: str, seed: int) -> pd.DataFrame:
    five = experiment.paper_methods(tree)
    others = five if seed < CO_TRAINING_DRAWS else _tri_methods(tree)
    run = partial(experiment.run, datasets=[name], n_tested=FOLDS_TESTED[name], seeds=[seed])
    return pd.concat([run(five | _steps(tree), unlabeled=[80]), run(others, unlabeled=[60, 40])])


def _curves(
    tree: Any, seeds: Iterable[int], tables: Iterable[str] = ("letter", "sonar")
) -> pd.DataFrame:
    run = partial(experiment.run, _tri_methods(tree), unlabeled=[90, 40])
    return _tidy(
        run([name], n_tested=FOLDS_TESTED[name], seeds=[seed])
        for seed, name in product(seeds, tables)
        if name != "letter" or seed < LETTER_CURVE_DRAWS
    )


def _diversity(tree: Any, seeds: Iterable[int]) -> pd.DataFrame:
    pairs = experiment.diversity(tree=tree, seeds=seeds)
    centres = pairs.groupby(["split", "method"], sort=False)[["kappa", "error"]].mean()
    return centres.assign(error=100 * centres["error"]).reset_index()


def _fold_of(table: str, tree: Any, percent: int) -> pd.DataFrame:
    """A few rows, for the tests to compute again."""
    methods = experiment.paper_methods(tree) | _steps(tree) if percent == 80 else _tri_methods(tree)
    return _tidy([experiment.run(methods, [table], unlabeled=[percent], n_tested=1)])


def _both_trees(
    name: str, compute: Callable[..., Any], draws: tuple[int, int], sample: Callable[[Any], Any]
) -> tuple[Run, Run]:
    """One experiment with J48 and with the stand-in, each with its number of draws."""
    j48, tree = J48(), experiment.TREE
    return (
        Run(f"{name}-j48", partial(compute, j48), draws[0], ("java",), partial(sample, j48)),
        Run(name, partial(compute, tree), draws[1], sample=partial(sample, tree)),
    )


PLAIN_J48, PLAIN = _both_trees("tri-training", _plain, (300, 300), lambda t: _plain(t, range(3)))
TABLES_J48, TABLES = _both_trees("transforms", _tables, (8, 5), lambda t: _fold_of("wdbc", t, 80))
CURVES_J48, CURVES = _both_trees(
    "transform-curves", _curves, (20, 20), lambda t: _fold_of("sonar", t, 40)
)
DIVERSITY_J48, DIVERSITY = _both_trees(
    "kappa-error", _diversity, (30, 30), lambda t: _diversity(t, range(1))
)
STAND_INS = {PLAIN_J48: PLAIN, TABLES_J48: TABLES, CURVES_J48: CURVES, DIVERSITY_J48: DIVERSITY}
RUNS = [*STAND_INS, *STAND_INS.values()]


def _published_transforms() -> dict[tuple[str, int, str], str]:
    figures = {
        ("all twelve", share, method): f"rank {rank}"
        for share, order in experiment.PUBLISHED_ORDER.items()
        for rank, method in enumerate(order, start=1)
    }
    for share, accuracy in experiment.PUBLISHED_TMC.items():
        figures["all twelve", share, "Tri-TMC"] += f", {accuracy}"
    return figures


def _pool_tables(rows: pd.DataFrame) -> pd.DataFrame:
    """The paper's figures are means over all its tables, so a part of them has none.

    Each table counts once. A draw that lacks letter takes letter's mean over the other draws.
    """
    if set(rows["dataset"]) != set(UCI_NAMES):
        return rows
    each = rows.pivot_table("accuracy", ["unlabeled", "method", "seed"], "dataset", sort=False)
    each = each.fillna(each.groupby(["unlabeled", "method"]).transform("mean"))
    return each.mean(axis=1).reset_index(name="accuracy").assign(dataset="all twelve")


EXPERIMENTS = {
    "tri-training": Experiment(
        "Zhou and Li: tri-training with 80% of the labels hidden (chapter 8).",
        "Test error in per cent. The vote alone is the three trees before any round.",
        {PLAIN: tuple(experiment.PUBLISHED_TRI_TRAINING)},
        repeats=40,
        selector="datasets",
        value="error",
        by=["dataset"],
        baseline="vote alone",
        published={
            (name, method): error
            for name, errors in experiment.PUBLISHED_TRI_TRAINING.items()
            for method, error in zip(("vote alone", "tri-training"), errors, strict=True)
        },
    ),
    "feature-transforms": Experiment(
        "Zhao, Guo and Fan: tri-training from projections (chapter 9).",
        "Accuracy in per cent. The paper's figures are for all twelve tables together.",
        {TABLES: UCI_NAMES},
        repeats=5,
        selector="tables",
        value="accuracy",
        by=["dataset", "unlabeled"],
        baseline="tri-training",
        unit="seed",
        prepare=_pool_tables,
        published=_published_transforms(),
    ),
}


def gains(rows: pd.DataFrame, methods: list[str], baselines: list[str]) -> pd.DataFrame:
    """The mean accuracy of ``methods`` less that of ``baselines``, by draw (row) and table."""
    wide = rows.pivot_table("accuracy", ["seed", "dataset", "unlabeled", "split"], "method")
    first, second = (wide[names].mean(axis=1, skipna=False) for names in (methods, baselines))
    return (first - second).groupby(["seed", "dataset"]).mean().unstack()


def lead(methods: list[str], baselines: list[str], where: str = "unlabeled > 0") -> Measure:
    """A measure: each draw's mean of :func:`gains` over the tables.

    A draw that lacks letter takes letter's mean over the other draws.
    """

    def measure(rows: pd.DataFrame) -> pd.Series:
        each = gains(rows.query(where), methods, baselines)
        return each.fillna(each.mean()).mean(axis=1)

    return measure


def _growth(table: str) -> Measure:
    few, many = (
        lead(TRANSFORMS, ["tri-training"], f"dataset == '{table}' and unlabeled == {percent}")
        for percent in (90, 40)
    )
    return lambda rows: few(rows) - many(rows)


def _of(table: str, method: str) -> str:
    return f"dataset == '{table}' and method == '{method}'"


_zhou = partial(Claim, run=PLAIN_J48, margin=1, evidence="tab-tri-verdicts")
_zhao = partial(Claim, run=TABLES_J48, expect="above", margin=1, evidence="tab-tmc-verdicts")
_ours = partial(_zhao, ours=True, published="–", evidence="tab-tmc-ours")
_AT_80, _CP = "unlabeled == 80", ("method == 'cp'", "method == 'bootstrap'")

CLAIMS = [
    *(
        _zhou(
            f"{table}_error",
            f"Tri-training's error on {table}, %",
            measure=level("error", _of(table, "tri-training")),
            expect="error",
            published=after,
            published_runs=3,
        )
        for table, (_, after) in experiment.PUBLISHED_TRI_TRAINING.items()
    ),
    *(
        _zhou(
            f"{table}_gain",
            f"The rounds lower the error on {table}",
            measure=change("error", _of(table, "tri-training"), _of(table, "vote alone")),
            expect="below",
            published=round(after - before, 1),
        )
        for table, (before, after) in experiment.PUBLISHED_TRI_TRAINING.items()
    ),
    _zhao(
        "transforms_gain",
        "Projections beat the bootstrap on our twelve tables",
        measure=lead(TRANSFORMS, ["tri-training"]),
        published="a ranking",
    ),
    _zhao(
        "transforms_in_general",
        "Projections beat the bootstrap on tables in general",
        measure=lambda rows: gains(rows, TRANSFORMS, ["tri-training"]).mean(),
        settle="More tables, since more draws of these twelve cannot narrow it.",
    ),
    _zhao(
        "tmc_gain",
        "Tri-TMC beats plain tri-training",
        measure=lead(["Tri-TMC"], ["tri-training"]),
        published="a ranking",
    ),
    _zhao(
        "tmc_lead",
        "Tri-TMC beats the mean of Tri-LDA and Tri-CP",
        measure=lead(["Tri-TMC"], ["Tri-LDA", "Tri-CP"]),
        published="a ranking",
    ),
    _zhao(
        "tri_lead",
        "Tri-training beats co-training, at 80% unlabeled",
        measure=lead(["tri-training"], ["co-training"], _AT_80),
        published="a ranking",
    ),
    *(
        _zhao(
            f"{table}_growth",
            f"The projections' lead grows from 40% to 90% unlabeled on {table}",
            run=CURVES_J48,
            measure=_growth(table),
            margin=margin,
            published="a plot",
            settle="Several times as many draws.",
        )
        # Two points are only four of sonar's 208 rows.
        for table, margin in [("letter", 1), ("sonar", 2)]
    ),
    _zhao(
        "cp_tree_error",
        "Trees in a CP projection err less than bootstrapped ones (change in error)",
        run=DIVERSITY_J48,
        measure=change("error", *_CP),
        expect="below",
        published="a plot",
    ),
    _zhao(
        "cp_kappa",
        "They are about as diverse (change in kappa)",
        run=DIVERSITY_J48,
        measure=change("kappa", *_CP),
        expect="alike",
        margin=0.05,
        published="a plot",
        digits=2,
    ),
    _ours(
        "tmc_over_tree",
        "Tri-TMC beats one tree on the labeled rows, at 80% unlabeled",
        measure=lead(["Tri-TMC"], ["labels alone"], _AT_80),
    ),
    _ours(
        "forest_lead",
        "A random forest on the labeled rows beats Tri-TMC, at 80% unlabeled",
        measure=lead(["random forest"], ["Tri-TMC"], _AT_80),
    ),
    _ours(
        "co_tmc_gain",
        "In co-training, two TMC projections beat two random halves, at 80% unlabeled",
        measure=lead(["Co-TMC"], ["co-training"], _AT_80),
        settle="About four times as many draws.",
    ),
]
# The same questions, put to the stand-in. Only J48's run has our own claims' rivals.
STAND_IN_CLAIMS = [replace(claim, run=STAND_INS[claim.run]) for claim in CLAIMS if not claim.ours]
