"""The scikit-learn transformer from texts to vectors."""

import copy
import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from tqdm import tqdm

from cotrain._utils.checks import check_count
from cotrain._utils.tables import as_documents
from cotrain.embedding import windows
from cotrain.embedding.files import DEFAULT_MODEL, ModelError
from cotrain.embedding.models import Model, card_prompt, load_model
from cotrain.embedding.store import Store
from cotrain.embedding.torch_model import is_sentence_transformer

_TEXTS_AT_ONCE = 1024  # encoded together, and saved together


class SentenceEncoder(TransformerMixin, BaseEstimator):
    """Turn texts into vectors, which lie close together when the texts mean the same.

    It runs any model of the sentence-transformers library, and downloads it at the first use. A
    plain model with an ONNX file needs the extra ``embed``, and any other the extra ``torch``.
    Texts never leave your machine. Each is encoded once: all encoders of a process share the
    vectors, so further fits and clones cost nothing. :doc:`encoders` helps you to choose.

    Parameters
    ----------
    model : str, path or SentenceTransformer, default="Xenova/all-MiniLM-L6-v2"
        A name on huggingface.co, a folder, or a loaded model. The default was trained on English,
        and gives unit vectors. A model's own pooling, window and normalisation are followed.
    prompt : str, optional
        Put before each text. By default it is what the model asks for; ``""`` is none.
    quantized : bool, optional
        Whether to use the model's 8-bit file, ``model_quantized.onnx``. It is over twice as fast.
        Its vectors are slightly off, by an amount that can differ between processors. Unless you
        say, only the default model uses it. Pass False for figures that must repeat anywhere.
    max_windows : int, default=4
        A text that is longer than the model's window is cut into pieces, whose vectors are
        averaged. At most this many are read, evenly spaced from the first to the last. With 1,
        only the start is read, as in sentence-transformers.
    cache : path, optional
        A file in which to keep the vectors for later runs. It holds no text.
    cache_megabytes : int, optional
        Past this size, the oldest vectors are dropped. By default a file has no limit, and the
        cache in memory has 500 MB.
    verbose : bool, default=True
        Show a progress bar when encoding takes more than two seconds.

    Attributes
    ----------
    fingerprint_ : str
        A digest of the model's files and the settings at ``fit``. If they change, ``transform``
        raises a :class:`~cotrain.embedding.ModelError`.

    References
    ----------
    Nils Reimers and Iryna Gurevych, "Sentence-BERT: Sentence embeddings using Siamese
    BERT-networks", 2019.

    Examples
    --------
    >>> vectors = SentenceEncoder().transform(["I lost my card", "Card missing"])  # doctest: +SKIP
    >>> vectors.shape  # doctest: +SKIP
    (2, 384)
    """

    def __init__(
        self,
        model: Any = DEFAULT_MODEL,
        *,
        prompt: str | None = None,
        quantized: bool | None = None,
        max_windows: int = 4,
        cache: str | Path | None = None,
        cache_megabytes: int | None = None,
        verbose: bool = True,
    ) -> None:
        self.model = model
        self.prompt = prompt
        self.quantized = quantized
        self.max_windows = max_windows
        self.cache = cache
        self.cache_megabytes = cache_megabytes
        self.verbose = verbose

    def fit(self, X: Iterable[str], y: Any = None) -> Self:
        """Note which model this is. Nothing is learned: it has been trained already."""
        self.fingerprint_ = self._load()[2]
        return self

    def transform(self, X: Any) -> NDArray:
        """A row for each text. A table's columns are joined; an empty text gives zeros."""
        return self._vectors(_read_texts(X))

    def get_feature_names_out(self, input_features: Any = None) -> NDArray:
        """The names ``meaning0``, ``meaning1`` and so on."""
        width = self._vectors([""]).shape[1]
        return np.array([f"meaning{i}" for i in range(width)], dtype=object)

    def _vectors(self, texts: list[str]) -> NDArray:
        model, prompt, fingerprint = self._load()
        if getattr(self, "fingerprint_", fingerprint) != fingerprint:
            name = self.model if isinstance(self.model, str | Path) else "SentenceTransformer"
            raise ModelError(
                f"The encoder '{name}' has changed since it was fitted, so its vectors would mean "
                "something else. Put back its files and settings, or fit again."
            )
        keys = [hashlib.sha256(f"{fingerprint} {text}".encode()).digest() for text in texts]
        text_of = dict(zip(keys, texts, strict=True))
        store = Store(self.cache, self.cache_megabytes)
        found = store.read(text_of)
        new = [key for key in text_of if key not in found]
        with tqdm(desc="Encoding", total=len(new), delay=2, disable=not self.verbose) as bar:
            for start in range(0, len(new), _TEXTS_AT_ONCE):
                part = new[start : start + _TEXTS_AT_ONCE]
                vectors = self._encode(model, prompt, [text_of[key] for key in part])
                store.write(fresh := dict(zip(part, map(np.ndarray.tobytes, vectors), strict=True)))
                found |= fresh
                bar.update(len(part))
        joined = bytearray().join(found[key] for key in keys)
        return np.frombuffer(joined, dtype=np.float32).reshape(len(keys), -1)

    def _encode(self, model: Model, prompt: str | None, texts: list[str]) -> NDArray:
        prompt, pieces = model.prompt if prompt is None else prompt, [[text] for text in texts]
        if model.window:
            if (room := model.window - model.count(prompt)) < 1:
                raise ValueError(f"prompt fills the model's window of {model.window} tokens.")
            n_marks = model.count("")
            pieces = [
                windows.cut(text, lambda part: model.count(part) - n_marks, room, self.max_windows)
                for text in texts
            ]
        vectors = model.encode([piece for own in pieces for piece in own], prompt)
        by_text = np.split(vectors, np.cumsum([len(own) for own in pieces[:-1]], dtype=int))
        vectors = np.array([windows.average(own) for own in by_text], dtype=np.float32)
        vectors[[not text for text in texts]] = 0
        return vectors

    def _load(self) -> tuple[Model, str | None, str]:
        """The model, any prompt that overrides its own, and a digest of all that shapes vectors."""
        check_count("max_windows", self.max_windows, 1)
        check_count("cache_megabytes", self.cache_megabytes, 1, allow_none=True)
        if not isinstance(self.prompt, str | None):
            raise ValueError(f"prompt is a text to put before each text, not {self.prompt!r}.")
        model = load_model(self.model, self.quantized)
        prompt = card_prompt(self.model) if self.prompt is None else self.prompt
        settings = f"{model.fingerprint} {prompt!r} {self.max_windows}"
        return model, prompt, hashlib.sha256(settings.encode()).hexdigest()

    def __sklearn_clone__(self) -> Self:
        """Clones share a loaded model. The usual copy would double its memory each time."""
        twin = copy.copy(self)
        twin.__dict__.pop("fingerprint_", None)
        return twin

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.requires_fit = False
        return tags


def as_encoder(encoder: Any) -> Any:
    """A ``SentenceTransformer`` as a scikit-learn transformer. Anything else stays as it is."""
    return SentenceEncoder(encoder) if is_sentence_transformer(encoder) else encoder


def _read_texts(X: Any) -> list[str]:
    if isinstance(X, list | tuple | np.ndarray):
        X = pd.DataFrame(X, dtype=object)  # pandas' own type for text refuses half a character
    if isinstance(X, str) or not len(texts := as_documents(X)):
        raise ValueError("X must be a list or a column of texts, one for each row.")
    return texts.tolist()
