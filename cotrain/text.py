"""From documents to the word features that naive Bayes learns well from few labels."""

import unicodedata
from collections.abc import Callable, Container, Iterable, Iterator
from functools import partial
from itertools import pairwise
from string import ascii_lowercase
from typing import Any, ClassVar, Self

import numpy as np
import regex
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import normalize
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from cotrain._utils.checks import check_positive
from cotrain._utils.tables import UNSPACED_LETTER

# For experiments that follow a paper on English text. No default uses it.
STOP_WORDS = ENGLISH_STOP_WORDS | frozenset(ascii_lowercase)

# A word, a number or an emoji. \p{M} is a mark on a letter, such as a Hindi vowel sign.
_TOKEN = regex.compile(r"\p{L}[\p{L}\p{M}]*|\d+|\p{Emoji_Presentation}")
_UNSPACED_RUN = regex.compile(f"(?:{UNSPACED_LETTER.pattern})+")
# Against add-one smoothing, shorter vectors learn too slowly and longer ones trust one document
# too much. Lengths from 7 to 9 do about equally well on web pages and newsgroup posts.
_DEFAULT_LENGTH = 8


def tokenize(document: str, stop_words: Container[str] = ()) -> list[str]:
    """Split a text in any script into lower-case words and number shapes.

    Every digit becomes a 9, so that all course numbers share one token and all years another.
    Chinese, Japanese and Thai put no spaces between words, so there each character is a token,
    and so is each pair of neighbours. Tokens in ``stop_words`` are left out.

    Examples
    --------
    >>> tokenize("CS414: The Systems course, Fall 1996", stop_words={"the"})
    ['cs', '999', 'systems', 'course', 'fall', '9999']
    """
    if not document.isascii():
        # Unicode can write one letter in several ways, and NFKC picks one of them.
        document = _UNSPACED_RUN.sub(_letters_and_pairs, unicodedata.normalize("NFKC", document))
    return [
        "9" * len(token) if token.isdecimal() else token
        for token in _TOKEN.findall(document.lower())
        if token not in stop_words
    ]


def _letters_and_pairs(run: regex.Match) -> str:
    letters = UNSPACED_LETTER.findall(run[0])
    return " ".join(["", *letters, *map("".join, pairwise(letters)), ""])


class WordCounter(CountVectorizer):
    """scikit-learn's ``CountVectorizer``, counting the tokens of :func:`tokenize`.

    Parameters
    ----------
    stop_words : collection of str, default=()
        Tokens to leave out.
    """

    def __init__(self, stop_words: Iterable[str] = ()) -> None:
        super().__init__(stop_words=stop_words)

    # CountVectorizer would take only a list, and this class has no other parameter to check.
    _parameter_constraints: ClassVar[dict] = {}

    def build_analyzer(self) -> Callable[[str], list[str]]:
        """The function from a text to its tokens."""
        return partial(tokenize, stop_words=frozenset(self.stop_words))

    def fit_transform(self, X: Iterable[str], y: None = None) -> sparse.csr_matrix:
        """Learn the vocabulary, and return a row of counts for each text."""
        return super().fit_transform(_checked_texts(X))

    def transform(self, X: Iterable[str]) -> sparse.csr_matrix:
        """A row of counts for each text. Words that ``fit`` did not see are left out."""
        return super().transform(_checked_texts(X))


def _checked_texts(documents: Iterable[str]) -> Iterator[str]:
    # Looping over a DataFrame would count the words of its column names.
    if isinstance(documents, str) or len(getattr(documents, "shape", [0])) != 1:
        raise ValueError("X must be a list or a single column of texts, one for each row.")
    for row, document in enumerate(documents):
        if not isinstance(document, str):
            raise ValueError(f"Row {row} holds {document!r}, which is not a text.")
        yield document


# Its result is sparse, so set_config(transform_output="pandas") must leave it alone.
class WordFilter(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Turn word counts into features: no rare words, no repeats, and documents of equal weight.

    Parameters
    ----------
    min_documents : int or "auto", default="auto"
        Keep the words that occur in at least this many documents. ``"auto"`` is 3, or less in a
        small collection, where few words recur: 1 below 100 documents and 2 below 200.
    count_power : float, default=0
        Raise each non-zero count to this power: 0 records presence, and 1 keeps the counts.
    idf : bool, float or "bursty", default=False
        True weighs each word by its inverse document frequency, 1 + log(documents / documents
        that hold it), which favours rare words. A number raises that weight to a power.
        ``"bursty"`` does the work of a stop list in any language. A word such as "the" is spread
        evenly over the documents, while a word about a topic comes in bursts, and so is found in
        fewer documents than chance would put it in. The weight is the number by chance over the
        number found, kept between 1 and 2, times the square root of the idf.
    length : float or None, default=12
        Scale each document's vector to this Euclidean length, so that a few long documents
        cannot outweigh the rest. None leaves it as it is.

    Examples
    --------
    >>> WordFilter(2, length=None).fit_transform([[3, 0], [1, 5]]).toarray().tolist()
    [[1.0], [1.0]]
    """

    def __init__(
        self,
        min_documents: int | str = "auto",
        *,
        count_power: float = 0,
        idf: float | str = False,
        length: float | None = 12,
    ) -> None:
        self.min_documents = min_documents
        self.count_power = count_power
        self.idf = idf
        self.length = length

    def fit(self, X: Any, y: None = None) -> Self:
        """Count the documents that hold each word."""
        return self.fit_batches([X])

    def fit_batches(self, batches: Iterable[Any]) -> Self:
        """Fit on a matrix that comes as blocks of rows, holding one block at a time."""
        if self.idf != "bursty":
            check_positive("idf", self.idf, allow_zero=True)
        lengths: list[NDArray] = []
        frequency = occurrences = np.zeros(())  # per word: documents that hold it, and its total
        for batch in batches:
            counts = self._counts(batch, reset=not lengths)
            frequency = frequency + np.bincount(counts.indices, minlength=counts.shape[1])
            occurrences = occurrences + np.ravel(abs(counts).sum(axis=0))
            lengths.append(np.ravel(abs(counts).sum(axis=1)))
        n_documents = sum(map(len, lengths))
        automatic = min(3, 1 + n_documents // 100)
        least = automatic if self.min_documents == "auto" else int(self.min_documents)
        self.kept_ = np.flatnonzero(frequency >= least)
        if not self.kept_.size:  # as in a column of notes that is nearly empty
            self.kept_ = np.flatnonzero(frequency)
        if not self.kept_.size:
            raise ValueError(f"No word occurs in any of the {n_documents} documents.")
        frequency = np.maximum(frequency[self.kept_], 1)
        self.idf_ = 1 + np.log(n_documents / frequency)
        if self.idf == "bursty":
            by_chance = _frequency_by_chance(occurrences[self.kept_], np.concatenate(lengths))
            self.idf_ = np.sqrt(self.idf_) * np.clip(by_chance / frequency, 1, 2)
        elif self.idf:
            self.idf_ **= self.idf
        return self

    def transform(self, X: Any) -> sparse.csr_matrix:
        """Return the kept columns as a sparse matrix."""
        check_is_fitted(self)
        counts = self._counts(X, reset=False)[:, self.kept_]
        counts.data **= self.count_power
        if self.idf:
            counts.data *= self.idf_[counts.indices]
        if self.length is not None:
            counts = normalize(counts, copy=False)
            counts.data *= self.length
        return counts

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray:
        """The kept words."""
        if input_features is None:
            input_features = [f"x{column}" for column in range(self.n_features_in_)]
        return np.asarray(input_features, dtype=object)[self.kept_]

    def _counts(self, X: Any, *, reset: bool) -> sparse.csr_matrix:
        X = validate_data(self, X, accept_sparse="csr", ensure_all_finite="allow-nan", reset=reset)
        counts = sparse.csr_matrix(X, dtype=float, copy=True)
        # A missing count is a word that was not seen, as a missing text is an empty one.
        counts.data[np.isnan(counts.data)] = 0
        counts.sum_duplicates()
        counts.eliminate_zeros()
        return counts

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        return tags


def _frequency_by_chance(occurrences: NDArray, lengths: NDArray) -> NDArray:
    """How many documents would hold each word, if its occurrences fell at random in the text."""
    # Thirty typical lengths stand in for all documents, which keeps the table below small.
    typical = np.quantile(lengths, (np.arange(30) + 0.5) / 30)
    expected_counts = np.outer(occurrences / lengths.sum(), typical)
    # A Poisson count with mean m is above zero with probability 1 − exp(−m).
    return len(lengths) * (1 - np.exp(-expected_counts)).mean(axis=1)


def default_word_filter(length: float | None = _DEFAULT_LENGTH) -> WordFilter:
    """The default preprocessor for word counts."""
    return WordFilter(idf="bursty", length=length)


def word_features(length: float | None = _DEFAULT_LENGTH) -> Pipeline:
    """The default preprocessor for text in any language.

    It is a :class:`WordCounter` and then ``WordFilter(idf="bursty", length=length)``. No stop
    list is used, so words such as "not" are kept.
    """
    return make_pipeline(WordCounter(), default_word_filter(length))


def word_filter_of(preprocessor: Any) -> WordFilter | None:
    """The :class:`WordFilter` that a preprocessor ends in, if it does."""
    last = preprocessor[-1] if isinstance(preprocessor, Pipeline) else preprocessor
    return last if isinstance(last, WordFilter) else None
