"""Generated documents with two views, for experiments and for rooms with no network."""

from itertools import islice, product

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.utils import Bunch

from cotrain._utils.checks import check_count
from cotrain._utils.seeds import Seed, generator

_SYLLABLES = [consonant + vowel for consonant, vowel in product("bdgklptvz", "aiou")]
_TOPICS_PER_CLASS = 8
_WORDS_PER_TOPIC = 12
_WORDS_PER_CLASS = 12
_COMMON_WORDS = 300
# Of a document's words: those of its topic, those of its class, and the rest, common to all.
_MIX = (0.3, 0.1, 0.6)


def make_two_view_documents(
    n_documents: int = 1000,
    *,
    class_shares: tuple[float, ...] = (0.75, 0.25),
    dependence: float = 0.0,
    incompatibility: float = 0.0,
    n_words: int = 20,
    random_state: Seed = None,
) -> Bunch:
    """Generate documents of made-up words, each with two views.

    Every class has eight topics. Each view of a document is about one topic of the document's
    class: 30% of its words belong to that topic, 10% to the class as a whole, and the rest are
    common to all documents. The views have separate vocabularies.

    Parameters
    ----------
    n_documents : int, default=1000
        The number of rows.
    class_shares : tuple of float, default=(0.75, 0.25)
        The probability of each class.
    dependence : float from 0 to 1, default=0
        The probability that the second view is the first one translated word for word. At 0
        the views are independent given the class; at 1 they say exactly the same. Each view on
        its own has the same distribution at every value.
    incompatibility : float from 0 to 1, default=0
        The probability that a second view which is no translation is about another class.
    n_words : int, default=20
        The length of each view.
    random_state : int, Generator, RandomState or None, default=None
        The seed.

    Returns
    -------
    Bunch
        As :func:`load_webkb` gives: ``data``, with the text columns ``page`` and ``links``,
        ``target`` and ``target_names``.

    Examples
    --------
    >>> make_two_view_documents(100, dependence=0.5, random_state=0).data.shape
    (100, 2)
    """
    for name, value in (("dependence", dependence), ("incompatibility", incompatibility)):
        if not 0 <= value <= 1:
            raise ValueError(f"{name} must lie between 0 and 1, not {value!r}.")
    n_classes = len(class_shares)
    if not 2 <= n_classes <= 100 or min(class_shares) <= 0 or not np.isclose(sum(class_shares), 1):
        raise ValueError(
            f"class_shares must be 2 to 100 positive shares that sum to 1: {class_shares}."
        )
    if n_documents < 1 or n_words < 1:
        raise ValueError("n_documents and n_words must be at least 1.")

    rng = generator(random_state)
    target = rng.choice(n_classes, n_documents, p=class_shares)
    another_class = (target + rng.integers(1, n_classes, n_documents)) % n_classes
    second_class = np.where(rng.random(n_documents) < incompatibility, another_class, target)
    first, second = (_draw_words(classes, n_words, rng) for classes in (target, second_class))
    second = np.where(rng.random((n_documents, 1)) < dependence, first, second)

    size = 1 + max(first.max(), second.max())
    page, links = _made_up_words(2 * size).reshape(size, 2).T  # each view's vocabulary
    data = {"page": map(" ".join, page[first]), "links": map(" ".join, links[second])}
    names = [f"generated class {code}" for code in range(n_classes)]
    return Bunch(data=pd.DataFrame(data), target=target, target_names=names)


def make_web_pages(n_pages: int = 1051, *, random_state: Seed = None) -> Bunch:
    """Generate pages that have the awkward habits of real ones, as a stand-in for WebKB.

    Their lengths vary widely. Most of their words are stop words or rare words, and they repeat
    themselves. Links are short, and those to a course often hold a number of three digits. The
    views are independent given the class, and 22% of the pages are courses.

    Parameters
    ----------
    n_pages : int, default=1051
        The number of rows.
    random_state : int, Generator, RandomState or None, default=None
        The seed.

    Returns
    -------
    Bunch
        As :func:`load_webkb` gives.

    Examples
    --------
    >>> make_web_pages(100, random_state=0).data.shape
    (100, 2)
    """
    check_count("n_pages", n_pages, 1)
    rng = generator(random_state)
    target = (rng.permutation(n_pages) < 0.22 * n_pages).astype(int)
    general, rare, *of_class = np.split(_made_up_words(43_200), [3000, 43_000, 43_140])
    stop_words, numbers = np.array(sorted(ENGLISH_STOP_WORDS)), np.arange(100, 1000).astype(str)

    def zipf(words: NDArray, n: int) -> NDArray:
        """The k-th word is drawn about 1/k times as often as the first."""
        return words[(len(words) ** rng.random(n)).astype(int) - 1]

    def write(label: int, length: int, mix: list[float], repeats: int) -> str:
        n_stop, n_general, n_rare, n_own, n_other, n_numbers = rng.multinomial(length, mix)
        words = [
            *zipf(general, n_general),
            *rng.choice(rare, n_rare),
            *rng.choice(of_class[label], n_own),
            *rng.choice(of_class[1 - label], n_other),
            *rng.choice(numbers, n_numbers),
        ]
        repeated = np.repeat(words, rng.geometric(1 / repeats, len(words)))
        return " ".join([*zipf(stop_words, n_stop), *repeated])

    page_lengths, link_lengths = np.ceil(rng.lognormal([[4.7], [1.6]], 0.9, (2, n_pages)))
    link_mixes = [0.1, 0.3, 0.28, 0.28, 0.03, 0.01], [0.1, 0.25, 0.1, 0.27, 0.03, 0.25]
    page_mix = [0.47, 0.27, 0.08, 0.15, 0.02, 0.01]
    data = {
        "page": [write(c, n, page_mix, 2) for c, n in zip(target, page_lengths, strict=True)],
        "links": [write(c, n, link_mixes[c], 1) for c, n in zip(target, link_lengths, strict=True)],
    }
    names = ["generated other page", "generated course page"]
    return Bunch(data=pd.DataFrame(data), target=target, target_names=names)


def _made_up_words(n_words: int) -> NDArray:
    spellings = islice(product(_SYLLABLES, repeat=3), n_words)
    return np.array(["".join(parts) for parts in spellings], dtype=object)


def _draw_words(classes: NDArray, n_words: int, rng: np.random.Generator) -> NDArray:
    """Word numbers: the common words, then a block per class with its own and its topics'."""
    shape = len(classes), n_words
    block = _WORDS_PER_CLASS + _TOPICS_PER_CLASS * _WORDS_PER_TOPIC
    class_start = _COMMON_WORDS + block * classes[:, None]
    topic = rng.integers(_TOPICS_PER_CLASS, size=(len(classes), 1))
    topic_start = class_start + _WORDS_PER_CLASS + topic * _WORDS_PER_TOPIC
    sources = [
        topic_start + rng.integers(_WORDS_PER_TOPIC, size=shape),
        class_start + rng.integers(_WORDS_PER_CLASS, size=shape),
        rng.integers(_COMMON_WORDS, size=shape),
    ]
    return np.choose(rng.choice(len(sources), shape, p=_MIX), sources)
