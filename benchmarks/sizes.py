"""Each learner's calls with their defaults, on large generated input."""

from collections.abc import Callable
from functools import partial
from typing import Any

import cotrain
from benchmarks import inputs
from benchmarks.measure import Job
from benchmarks.races import Suite, scale
from benchmarks.timings import Row


def _fit(learner: Any, make: Callable[[int], Any], n_rows: int, **limits: float) -> Row:
    def job_for(size: int) -> Job:
        X, target = make(size)
        return partial(learner(random_state=0).fit, X, inputs.few_labels(target))

    return scale(job_for, n_rows, **limits)


def _predict(make: Callable[[int], Any], n_rows: int) -> Row:
    """The model is fitted on 2,000 further rows."""
    X, target = make(n_rows + 2000)
    model = cotrain.FewLabelClassifier(random_state=0)
    model.fit(X[:2000], inputs.few_labels(target[:2000]))
    return scale(lambda size: partial(model.predict, X[-size:]), n_rows)


def _suggest(n_rows: int) -> Row:
    def job_for(size: int) -> Job:
        X, target = inputs.numbers(size)
        return partial(cotrain.suggest, X, inputs.few_labels(target), random_state=0)

    return scale(job_for, n_rows)


_few_label = partial(_fit, cotrain.FewLabelClassifier, most_seconds=60, most_bytes=2e9)
_co_em = partial(cotrain.CoEMClassifier, views=["page", "links"])

SIZES: Suite = {
    "`FewLabelClassifier`, 100,000 rows of 40 numbers": partial(_few_label, inputs.numbers, 10**5),
    "`FewLabelClassifier`, 100,000 vectors of 384": partial(_few_label, inputs.vectors, 10**5),
    "`FewLabelClassifier`, 20,000 texts": partial(_few_label, inputs.texts, 20_000),
    "Its `predict`, 100,000 new rows of numbers": partial(_predict, inputs.numbers, 10**5),
    "Its `predict`, 20,000 new texts": partial(_predict, inputs.texts, 20_000),
    "`suggest`, 100,000 rows of numbers": partial(_suggest, 10**5),
    "`CoTrainingClassifier`, a million rows of counts": partial(
        _fit, cotrain.CoTrainingClassifier, inputs.word_counts, 10**6, most_bytes=6e8
    ),
    "`CoEMClassifier`, 100,000 texts": partial(_fit, _co_em, inputs.texts, 10**5, most_bytes=1.5e9),
    "`EMNaiveBayesClassifier`, 20,000 texts": partial(
        _fit, cotrain.EMNaiveBayesClassifier, inputs.texts, 20_000
    ),
    "`OutputCodeCoTrainingClassifier`, 20,000 rows": partial(
        _fit,
        partial(cotrain.OutputCodeCoTrainingClassifier, views="random"),
        inputs.numbers,
        20_000,
    ),
    "`TriTrainingClassifier`, 20,000 mixed rows": partial(
        _fit, cotrain.TriTrainingClassifier, inputs.table, 20_000
    ),
    "`BagKernelClassifier`, 10,000 bags": partial(
        _fit, cotrain.BagKernelClassifier, inputs.bags, 10_000, most_bytes=1e9
    ),
}
