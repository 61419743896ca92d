"""Pan's classifier of bags: a kernel, deformed by a graph of bags, and a vote over samples."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import softmax
from sklearn.utils import get_tags
from tqdm import tqdm

from cotrain._utils.checks import check_count
from cotrain._utils.parallel import one_thread_if_small
from cotrain._utils.seeds import Seed, draw_seed, generator, seeded_clone
from cotrain.bags import BagGraph, BagScaler, BlendedKernel, DeformedKernel
from cotrain.bags.graph import check_cloud_size
from cotrain.bags.inputs import Bags, as_bags, read_new_bags, read_training_bags
from cotrain.bags.kernels import Kernel, TwoScaleKernel, min_max_kernel, set_kernel
from cotrain.bags.scaling import DAMPING_SCALER
from cotrain.labels import by_first_appearance
from cotrain.learners._parts.base import SemiSupervisedClassifier
from cotrain.learners._parts.kernel_ridge import KernelRidgeClassifier
from cotrain.learners._parts.members import fit_classifier
from cotrain.learners._parts.scores import log_scores, safe_log, spread
from cotrain.views import refuse_frozen

# Pan's method. The numbers of the definitions and algorithms are the paper's.


def deform(kernel: Kernel, graph: BagGraph, cloud: Bags) -> DeformedKernel:
    """The semi-supervised kernel, from a *point cloud* of labeled and unlabeled bags."""
    # Algorithm 1, Definition 2: cluster the instances, and compare bags by the clusters they meet.
    weights = graph.weights(cloud)
    # Algorithm 2, Definition 1: M = (D − W)ᵖ measures how rough a function is on the graph.
    penalty = graph.penalty(weights)
    # Algorithm 3: the kernel whose norm includes that roughness.
    return DeformedKernel(kernel, cloud, penalty)


def kernel_rows(kernel: Kernel, base: Bags, bags: Bags, verbose: bool = False) -> NDArray:
    """The features of ``bags``: each one's kernel values against the labeled *base* bags."""
    return _in_batches(lambda batch: kernel(batch, base), bags, verbose)


def majority_vote(scores: NDArray) -> NDArray:
    """Each class's votes, from ``scores`` of shape (voters, bags, classes).

    The voters' mean probability is added. It is less than a vote, so it only breaks ties.
    """
    votes = np.eye(scores.shape[2])[scores.argmax(axis=2)].sum(axis=0)
    return votes + softmax(scores, axis=2).mean(axis=0)


# The classifier. Each voter runs those steps on its own sample of the bags.

# A few labels measure the classes' shares badly, so this many are imagined, spread evenly.
_IMAGINED_LABELS = 10


class BagKernelClassifier(SemiSupervisedClassifier):
    """A kernel classifier for bags of instances, some of which have no label.

    The bags are scaled, and each is described by its kernel values against the labeled *base*
    bags. Unlabeled bags help to set the scale of the features and the kernel's width, and with a
    ``graph`` they also deform the kernel. Pan's method is ``kernel="set"`` with his graph; see
    :func:`cotrain.experiments.bag_smoothness.pan_classifier`.

    With the defaults, time and memory grow linearly with the number of bags. Time is quadratic
    in the size of a bag.

    Parameters
    ----------
    estimator : classifier, default=None
        One that takes a precomputed kernel, such as ``SVC(kernel="precomputed")``, is trained on
        the base bags. Any other gets the kernel rows of all labeled bags as features. None is
        kernel ridge regression, with probabilities calibrated on its leave-one-out scores. Unless
        ``match_shares`` is set, it takes the classes to be more even than a few labels say.
    kernel : {"blend", "set", "min_max"} or callable, default="blend"
        :class:`~cotrain.bags.BlendedKernel`, :func:`~cotrain.bags.set_kernel`,
        :func:`~cotrain.bags.min_max_kernel`, or a function ``kernel(bags, other)`` in which
        ``other=None`` stands for ``bags``.
    gamma : float, optional
        The named kernel's γ. By default the blend finds its own, the set kernel takes 1/d for d
        features, and the min–max kernel 1/(2d).
    preprocessor : transformer of bags or "passthrough", default=None
        Fitted on labeled and unlabeled bags together. None is a :class:`~cotrain.bags.BagScaler`
        with ``equal_bags``, ``damp_rare`` and ``damp_shared``. The blend then also sees the
        features undamped, since a rare one may be what gives a bag its class.
    graph : BagGraph, optional
        Deforms the kernel on the *point cloud*: the base bags and the sampled unlabeled ones, at
        most 4,000 in all. Give one if the classes form separate clusters of bags.
    cloud_size : int or None, default=500
        The most unlabeled bags that a voter draws. None takes all.
    n_base : int or None, default=1000
        The most labeled bags that a voter draws as its base, class by class in proportion.
        None takes all. The cost is cubic, so the limit is 5,000.
    n_voters : int, default=1
        An odd number of classifiers, each with its own cloud and base. The majority decides.
    match_shares : bool, default=False
        Say that the labeled bags are a random sample. Their class proportions then count as weak
        evidence for those of the unlabeled bags, and the threshold moves a little towards them.
    unlabeled : object, default="auto"
        The marker of unlabeled bags in y; see :func:`~cotrain.labels.labeled_rows`.
    random_state : int, Generator, RandomState or None, default=None
        Seeds the samples, and any unseeded estimator, graph or preprocessor.
    verbose : bool, default=False
        Show progress bars in ``fit`` and ``predict``.

    Attributes
    ----------
    classes_ : ndarray
        The sorted classes.
    preprocessor_ : transformer or None
        The fitted preprocessor.
    voters_ : list of :class:`~cotrain.learners.bag_kernel.Voter`
        Each voter's kernel, base bags and fitted estimator.

    References
    ----------
    Pan Qiang, "A semi-supervised multi-instance kernel learning method with bag smoothness".

    Examples
    --------
    >>> from cotrain import BagKernelClassifier
    >>> from cotrain.datasets import load_bags
    >>> musk = load_bags("musk1")
    >>> y = np.full(92, -1)
    >>> y[::3] = musk.target[::3]
    >>> model = BagKernelClassifier(random_state=0).fit(musk.data, y)
    >>> model.score(musk.data[1::3], musk.target[1::3]) > 0.75
    True
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        kernel: str | Kernel = "blend",
        gamma: float | None = None,
        preprocessor: Any = None,
        graph: BagGraph | None = None,
        cloud_size: int | None = 500,
        n_base: int | None = 1000,
        n_voters: int = 1,
        match_shares: bool = False,
        unlabeled: Any = "auto",
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.estimator = estimator
        self.kernel = kernel
        self.gamma = gamma
        self.preprocessor = preprocessor
        self.graph = graph
        self.cloud_size = cloud_size
        self.n_base = n_base
        self.n_voters = n_voters
        self.match_shares = match_shares
        self.unlabeled = unlabeled
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Any, y: ArrayLike) -> Self:
        """Learn from the labeled and the unlabeled bags of ``X``.

        Parameters
        ----------
        X : sequence of 2-D arrays or data frames
            One of shape (instances, features) per bag. Scaling makes sparse bags dense.
        y : array-like of shape (n_bags,)
            The labels, with unlabeled bags missing or marked.
        """
        refuse_frozen(self.estimator)
        bags = read_training_bags(self, X)
        labels = self._read_labels(y, len(bags))
        labeled, unlabeled = np.flatnonzero(labels.known), np.flatnonzero(~labels.known)
        n_base, n_cloud = self._sample_sizes(len(labeled), len(unlabeled))
        rng = generator(self.random_state)
        bags = self._fit_preprocessor(bags, draw_seed(rng))
        kernel = self._make_kernel(bags)

        self.voters_ = []
        for _ in tqdm(range(self.n_voters), "fit", unit="voter", disable=not self.verbose):
            base = labeled[draw_base(labels.encoded[labeled], n_base, rng)]
            sample = np.sort(rng.choice(unlabeled, n_cloud, replace=False))
            rows = np.concatenate([base, np.setdiff1d(labeled, base)])
            known, drawn = [bags[i] for i in rows], [bags[i] for i in sample]
            encoded, seed = labels.encoded[rows], draw_seed(rng)
            with one_thread_if_small(sum(len(bag) for bag in bags)):
                self.voters_.append(self._fit_voter(kernel, known, encoded, n_base, drawn, seed))
        return self

    def _fit_voter(
        self, kernel: Kernel, labeled: Bags, encoded: NDArray, n_base: int, sample: Bags, seed: int
    ) -> "Voter":
        """Learn from the ``labeled`` bags, which start with the base, and an unlabeled sample."""
        base, others = as_bags(labeled[:n_base]), labeled[n_base:]
        if self.graph is not None:
            kernel = deform(kernel, seeded_clone(self.graph, seed), as_bags(base + sample))

        chosen = KernelRidgeClassifier() if self.estimator is None else self.estimator
        estimator, features = seeded_clone(chosen, seed), kernel(base, None)
        # A classifier of precomputed kernels needs a square matrix, so it learns the base alone.
        if others and not get_tags(estimator).input_tags.pairwise:
            features = np.vstack([features, kernel_rows(kernel, base, others, self.verbose)])
        fit_classifier(estimator, features, encoded[: len(features)], self.classes_)

        voter = Voter(kernel, base, estimator)
        if self.match_shares and len(sample) > 1:
            scores, priors = voter.scores(sample, self.verbose), np.bincount(encoded) / len(encoded)
            predicted = softmax(scores, axis=1).mean(axis=0).clip(1 / len(sample))
            voter.offsets = _TRUST_IN_LABEL_COUNTS * spread(scores) * np.log(priors / predicted)
        elif self.estimator is None:
            counts = np.bincount(encoded)
            voter.offsets = np.log1p(_IMAGINED_LABELS / len(counts) / counts)
        return voter

    def _sample_sizes(self, n_labeled: int, n_unlabeled: int) -> tuple[int, int]:
        check_count("cloud_size", self.cloud_size, 0, allow_none=True)
        check_count("n_base", self.n_base, len(self.classes_), allow_none=True)
        check_count("n_voters", self.n_voters, 1)
        if self.n_voters % 2 == 0:
            raise ValueError(
                f"n_voters must be odd, so that votes do not tie, not {self.n_voters}."
            )
        n_base = min(n_labeled, self.n_base or n_labeled)
        n_cloud = n_unlabeled if self.cloud_size is None else min(n_unlabeled, self.cloud_size)
        if n_base > _MOST_BASE_BAGS:
            raise ValueError(
                f"{n_base:,} base bags exceed the limit of {_MOST_BASE_BAGS:,}, since their cost "
                "is cubic. Lower n_base; several voters can then cover more of them."
            )
        if self.graph is not None:
            if not isinstance(self.graph, BagGraph):
                raise ValueError(f"graph must be a BagGraph or None, not {self.graph!r}.")
            check_cloud_size(n_base + n_cloud)
        return n_base, n_cloud

    def _fit_preprocessor(self, bags: Bags, seed: int) -> Bags:
        if self.preprocessor == "passthrough":
            self.preprocessor_ = None
            return [bag.copy() for bag in bags]  # the model keeps some, and the caller may edit X
        # The default blend does its own damping.
        default = BagScaler(equal_bags=True) if self.kernel == "blend" else DAMPING_SCALER
        chosen = default if self.preprocessor is None else self.preprocessor
        if not hasattr(chosen, "fit_transform"):
            raise ValueError(
                f"preprocessor must be a transformer of bags or 'passthrough', not {chosen!r}."
            )
        self.preprocessor_ = seeded_clone(chosen, seed)
        return self.preprocessor_.fit_transform(bags)

    def _make_kernel(self, bags: Bags) -> Kernel:
        if callable(self.kernel):
            return self.kernel
        if self.kernel == "blend":
            blend = TwoScaleKernel if self.preprocessor is None else BlendedKernel
            return blend(bags, self.gamma)
        if self.kernel not in ("set", "min_max"):
            raise ValueError(
                f"kernel must be 'blend', 'set', 'min_max' or a function, not {self.kernel!r}."
            )
        function, per_feature = (set_kernel, 1) if self.kernel == "set" else (min_max_kernel, 2)
        gamma = 1 / (per_feature * bags[0].shape[1]) if self.gamma is None else self.gamma
        return partial(function, gamma=gamma)

    def _log_scores(self, X: Any) -> NDArray:
        bags = read_new_bags(self, X)
        if self.preprocessor_ is not None:
            bags = self.preprocessor_.transform(bags)
        scores = np.array([voter.scores(bags, self.verbose) for voter in self.voters_])
        return scores[0] if len(scores) == 1 else safe_log(majority_vote(scores))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, True
        return tags


@dataclass
class Voter:
    """What one vote of a fitted :class:`~cotrain.BagKernelClassifier` rests on.

    Attributes
    ----------
    kernel : callable
        The kernel, deformed if there is a graph.
    base : list of arrays
        The scaled base bags.
    estimator : classifier
        Fitted on kernel values against ``base``.
    offsets : float or ndarray of shape (n_classes,)
        What is added to each class's score, to correct the classes' shares.
    """

    kernel: Kernel
    base: Bags
    estimator: Any
    offsets: NDArray | float = 0.0

    def scores(self, bags: Bags, verbose: bool = False) -> NDArray:
        """Log-probabilities of shape (bags, classes), each row shifted by some constant."""
        return self.offsets + _in_batches(
            lambda batch: log_scores(self.estimator, self.kernel(batch, self.base)), bags, verbose
        )


# Sampling, which keeps the cost linear in the number of bags.

# The eigenvectors of a larger Gram matrix take minutes and gigabytes.
_MOST_BASE_BAGS = 5000
# Bags are scored this many at a time, so that their kernel rows are never all in memory.
_BATCH = 500
# For match_shares. A class that is predicted half as often as its labels suggest gains about
# a sixth of a standard deviation of the scores, so a clear prediction is never overruled.
_TRUST_IN_LABEL_COUNTS = 0.25


def draw_base(encoded: NDArray, count: int, rng: np.random.Generator) -> NDArray:
    """The sorted positions of ``count`` labels: one of each class, and the rest in proportion."""
    # Spread each class evenly over [0, 1) in random order, and take the bags that come first.
    encoded, place = by_first_appearance(encoded)[0], np.empty(len(encoded))
    for position, size in enumerate(np.bincount(encoded)):
        place[encoded == position] = rng.permutation(size) / size
    return np.sort(place.argsort(kind="stable")[:count])


def _in_batches(function: Callable[[Bags], NDArray], bags: Bags, verbose: bool) -> NDArray:
    starts = tqdm(range(0, len(bags), _BATCH), "bags", unit="batch", disable=not verbose)
    return np.concatenate([function(bags[start : start + _BATCH]) for start in starts])
