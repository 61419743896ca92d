"""The claims of Pan's paper, and our own about bags."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from cotrain.claims import Claim, Experiment, Run, change
from cotrain.claims.runs import FRESH_SEED
from cotrain.claims.verdicts import Measure
from cotrain.datasets import load_bags
from cotrain.experiments import bags
from cotrain.experiments.bag_smoothness import LEARNERS, RESCALED, VARIANTS, run_corel, run_musk
from cotrain.experiments.j48 import J48

# One molecule is a point of accuracy, and on the seeds from 1000 one run of the paper's protocol
# differed from the next by about two. A smaller effect could not have shown in its plot.
MUSK_MARGIN, MARGIN = 2, 1

_FEW: dict[str, Any] = {"labeled_parts": [1, 2, 3]}
_SAMPLED_BASE: dict[str, Any] = {"labeled_parts": [7, 8, 9], "base_share": 1 / 3}
_J48_VARIANTS = VARIANTS | {
    "test bags outside": _FEW | {"test_in_cloud": False},
    "32 concepts": _FEW | {"n_concepts": 32},
    "smaller cloud": _FEW | {"cloud_parts": 6},
    "three bases": _SAMPLED_BASE | {"n_voters": 3},
    "rescaled, three bases": _SAMPLED_BASE | RESCALED | {"n_voters": 3},
    "rescaled, one base": _SAMPLED_BASE | RESCALED,
}
WIDTHS = (0.02, 0.05, 0.1, 0.2)  # σ/K, which is 0.5 in the paper's text
STRENGTHS = (0.01, 0.1, 1, 10, 100, 1000)
_OTHER_VARIANTS = (
    VARIANTS
    | {f"r = {r}": _FEW | RESCALED | {"strength": r} for r in STRENGTHS if r != 1}
    | {
        "all weights equal": _FEW | RESCALED | {"width": 1e6},
        "3 nearest by concepts": _FEW | RESCALED | {"n_neighbors": 3},
        "3 nearest by D2": _FEW | RESCALED | {"n_neighbors": 3, "distance": "closest"},
    }
)


def _mean_of_folds(rows: pd.DataFrame) -> pd.DataFrame:
    """A row per seed, since the ten folds of one deal are not independent draws."""
    keys = [key for key in ("data", "seed", "method", "learner", "parts") if key in rows]
    measured = rows.drop(columns=["split", "test_share"])
    return measured.groupby(keys, sort=False, as_index=False).mean()


def _with_j48(seeds: Iterable[int], **changes: Any) -> pd.DataFrame:
    settings: dict[str, Any] = {"variants": _J48_VARIANTS, "learners": {"J48": J48()}} | changes
    return _mean_of_folds(run_musk(seeds=seeds, **settings))


def _without_java(seeds: Iterable[int], **changes: Any) -> pd.DataFrame:
    # The paper's penalty shrinks the kernel's entries, which a larger C can make up for.
    learners = LEARNERS | {"SVM, large C": clone(LEARNERS["SVM"]).set_params(C=1e6)}
    settings: dict[str, Any] = {"variants": _OTHER_VARIANTS, "learners": learners} | changes
    return _mean_of_folds(run_musk(seeds=seeds, **settings))


def _widths(seeds: Iterable[int], widths: Iterable[float] = WIDTHS, **changes: Any) -> pd.DataFrame:
    parts = [1, 2, 3, 7, 8, 9]
    variants = {f"width {width}": {"width": width, "labeled_parts": parts} for width in widths}
    learners = {"J48": J48(), "SVM": LEARNERS["SVM"]}
    rows = _with_j48(seeds, variants=variants, learners=learners, **changes)
    return rows[rows["parts"].isin(parts)]


def _kernels(seeds: Iterable[int], **changes: Any) -> pd.DataFrame:
    return _mean_of_folds(bags.run(seeds=seeds, **changes))


_SLICE: dict[str, Any] = {"seeds": [0], "names": ["musk1"]}
MUSK_J48 = Run(
    "musk-j48", _with_j48, 40, ("java",), partial(_with_j48, **_SLICE, variants={"Pan": _FEW})
)
MUSK = Run(
    "musk",
    _without_java,
    40,
    sample=partial(_without_java, **_SLICE, variants={"rescaled": _FEW | RESCALED}),
)
COREL = Run(
    "corel",
    lambda seeds, **changes: run_corel(seeds=seeds, **changes),
    10,
    sample=partial(run_corel, [0], seeds=[0]),
)
KERNELS = Run(
    "bag-kernels",
    _kernels,
    10,
    sample=partial(_kernels, [FRESH_SEED], names=["musk1"], labeled_parts=[1, 9]),
    first_seed=FRESH_SEED,
)
MUSK_WIDTHS = Run(
    "musk-widths", _widths, 40, ("java",), partial(_widths, **_SLICE, widths=WIDTHS[:1])
)
RUNS = [MUSK_J48, MUSK, MUSK_WIDTHS, COREL, KERNELS]

FEW, MANY, ALL = "parts <= 3", "parts >= 7", "parts >= 1"
_PAN = "method == 'Pan'"
EXPERIMENTS = {
    "bags": Experiment(
        "Bag classifiers with all labels, against published ones (chapter 10).",
        "Accuracy in per cent. The published figure is that of another method, miGraph.",
        {KERNELS: bags.NAMES},
        repeats=3,
        only={"labeled_parts": [9]},
        value="accuracy",
        by=["data"],
        baseline="set kernel",
        unit="seed",
        prepare=lambda rows: rows[rows["method"] != "labels alone"],
        published={
            (name, "default"): f"miGraph: {accuracy}"
            for name, accuracy in bags.PUBLISHED.loc["miGraph"].items()
        },
    ),
    "musk": Experiment(
        "Pan: a set kernel deformed by a graph of molecules (chapter 11).",
        "Accuracy in per cent, with 1 to 3 and with 7 to 9 of ten parts labeled. We have the "
        "paper's claims, but not its figures. The tree stands in for its J48; the SVM and the "
        "rescaled graph are ours. Our copy has lost the formula of the weights, so the rows for "
        "Pan test our reading of it.",
        {MUSK: ("musk1", "musk2")},
        repeats=3,
        only={"variants": VARIANTS, "learners": LEARNERS},
        value="accuracy",
        by=["learner", "labels"],
        baseline="set kernel",
        unit="seed",
        prepare=lambda rows: pd.concat(
            [rows.query(FEW).assign(labels="few"), rows.query(MANY).assign(labels="many")]
        ),
        published={("tree", "few", "Pan"): "a gain", ("tree", "many", "Pan"): "a loss"},
    ),
    "corel": Experiment(
        "Pan: the deformed kernel on twenty categories of images (chapter 11).",
        "Mean accuracy in per cent. We have the paper's claim, but not its figures. The rescaled "
        "graph is ours.",
        {COREL: ("corel",)},
        repeats=10,
        value="accuracy",
        baseline="set kernel",
        published={"Pan": "a gain"},
    ),
}


def _gain(method: str, baseline: str, where: str, value: str = "accuracy") -> Measure:
    """Seed by seed, a method's mean less a baseline's, over the rows that ``where`` selects."""
    first, second = (f"method == {name!r} and {where}" for name in (method, baseline))
    return change(value, first, second, unit="seed")


def _corel_gain(method: str, baseline: str) -> Measure:
    return change("accuracy", f"method == {method!r}", f"method == {baseline!r}")


def _only_guesses(rows: pd.DataFrame) -> bool:
    """Whether Pan's kernel, with its most labels, is no better than naming the commoner class."""
    pan = rows.query(_PAN)
    if "category" in pan:  # two of three test images are negative
        return pan["accuracy"].mean() < 100 * 2 / 3 + MARGIN
    commoner = {name: np.bincount(load_bags(name).target) for name in pan["data"].unique()}
    guessing = np.mean([100 * counts.max() / counts.sum() for counts in commoner.values()])
    return pan.query(MANY)["accuracy"].mean() < guessing + MUSK_MARGIN


_FEW_SVM, _FEW_TREE = (f"{FEW} and learner == {name!r}" for name in ("SVM", "tree"))
_MORE = "More random splits of the molecules."
_musk = partial(Claim, run=MUSK_J48, expect="above", margin=MUSK_MARGIN, settle=_MORE)
_paper = partial(_musk, evidence="tab-pan-musk", collapsed=_only_guesses)
_ours = partial(_musk, evidence="tab-pan-ours", published="not run", ours=True)
_corel = partial(_musk, run=COREL, margin=MARGIN, evidence="tab-pan-corel", settle="More splits.")
_default = partial(_ours, run=KERNELS, margin=MARGIN, evidence="tab-bag-verdicts")

CLAIMS = [
    _paper(
        "pan_few",
        "With few labels, Pan's kernel beats the set kernel",
        measure=_gain("Pan", "set kernel", FEW),
        published="a plot",
    ),
    _paper(
        "pan_many",
        "With many labels, it is worse",
        measure=_gain("Pan", "set kernel", MANY),
        expect="below",
        published="a plot",
    ),
    _paper(
        "pan_overall", "Unlabeled bags help on the whole", measure=_gain("Pan", "set kernel", ALL)
    ),
    _paper(
        "pan_distances",
        "Concepts beat the three older distances",
        measure=change("accuracy", _PAN, "method in ('D1', 'D2', 'D3')", unit="seed"),
        published="a plot",
    ),
    _paper(
        "pan_more_labels",
        "More labels give a higher accuracy",
        measure=change("accuracy", f"{_PAN} and {MANY}", f"{_PAN} and {FEW}", unit="seed"),
    ),
    _paper(
        "pan_graph_knows",
        "The graph joins bags of one class (purity above that of equal weights)",
        run=MUSK,
        measure=_gain("Pan", "all weights equal", FEW, "purity"),
        margin=MARGIN,
        digits=2,
    ),
    _paper(
        "pan_spare_concepts",
        "Spare concepts change nothing (32 of them)",
        measure=_gain("32 concepts", "Pan", FEW),
        expect="alike",
    ),
    _paper(
        "pan_small_cloud",
        "A graph of fewer bags does as well (six training parts)",
        measure=_gain("smaller cloud", "Pan", FEW),
        expect="alike",
    ),
    _paper(
        "pan_base_vote",
        "A vote over three sampled bases does as well as the whole base",
        measure=_gain("three bases", "Pan", MANY),
        expect="alike",
    ),
    _corel(
        "pan_corel",
        "Corel: unlabeled images help",
        measure=_corel_gain("Pan", "set kernel"),
        published="a table",
        collapsed=_only_guesses,
    ),
    _ours(
        "pan_few_tree",
        "With few labels, Pan's kernel beats the set kernel: the stand-in tree",
        run=MUSK,
        measure=_gain("Pan", "set kernel", _FEW_TREE),
        collapsed=_only_guesses,
    ),
    _ours(
        "pan_few_svm",
        "With few labels, Pan's kernel beats the set kernel: an SVM",
        run=MUSK,
        measure=_gain("Pan", "set kernel", _FEW_SVM),
        collapsed=_only_guesses,
    ),
    _ours(
        "rescaled_few",
        "With few labels, the rescaled graph beats the set kernel: J48",
        measure=_gain("rescaled", "set kernel", FEW),
    ),
    _ours(
        "rescaled_few_svm",
        "With few labels, the rescaled graph beats the set kernel: an SVM",
        run=MUSK,
        measure=_gain("rescaled", "set kernel", _FEW_SVM),
    ),
    _ours(
        "rescaled_beats_flat",
        "The rescaled graph beats one with equal weights: an SVM",
        run=MUSK,
        measure=_gain("rescaled", "all weights equal", _FEW_SVM),
    ),
    _ours(
        "rescaled_base_vote",
        "With the rescaled graph, three sampled bases do as well as the whole: J48",
        measure=_gain("rescaled, three bases", "rescaled", MANY),
        expect="alike",
    ),
    _ours(
        "rescaled_vote_helps",
        "With the rescaled graph, three sampled bases beat one: J48",
        measure=_gain("rescaled, three bases", "rescaled, one base", MANY),
    ),
    _corel(
        "rescaled_corel",
        "Corel, rescaled graph: unlabeled images help",
        measure=_corel_gain("rescaled", "set kernel"),
        published="not run",
        ours=True,
    ),
    _corel(
        "rescaled_corel_vote",
        "Corel, rescaled graph: a vote over three sampled graphs beats one",
        measure=_corel_gain("rescaled", "rescaled, one cloud"),
        ours=True,
    ),
    _corel(
        "rescaled_corel_spread",
        "Corel, rescaled graph: categories differ (dinosaurs against desserts)",
        measure=change(
            "accuracy",
            "method == 'rescaled' and category == 'Dinosaurs'",
            "method == 'rescaled' and category == 'Desserts'",
        ),
        published="a table",
        ours=True,
    ),
    _default(
        "bag_default_gain",
        "With few labels, the default bag classifier beats the set kernel",
        measure=_gain("default", "set kernel", FEW),
    ),
    _default(
        "bag_unlabeled_gain",
        "Unlabeled bags help the default bag classifier",
        measure=_gain("default", "labels alone", FEW),
    ),
]
