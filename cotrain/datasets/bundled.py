"""Data sets that come with the package."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer
from sklearn.utils import Bunch

from cotrain._utils.checks import check_choice

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the folder inside the package; a checkout has it beside the package.
DATA_FOLDER = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent / "data"

UCI_NAMES = (
    "bupa",
    "diabetes",
    "german",
    "hypothyroid",
    "ionosphere",
    "kr-vs-kp",
    "letter",
    "sonar",
    "tic-tac-toe",
    "vehicle",
    "vote",
    "wdbc",
)
BAG_NAMES = ("musk1", "musk2", "elephant", "corel")
_COREL_CLASSES = (
    "Dogs African Beach Historical Buses Dinosaurs Elephants Flowers Horses Mountains "
    "Food Lizards Fashion Sunset Cars Waterfalls Antique Battleships Skiing Desserts"
)


def load_digit_views() -> Bunch:
    """Load 2,000 handwritten digits, each described in three ways.

    Returns
    -------
    Bunch
        ``data``: an array of shape (2000, 380). ``views``: three slices of its columns, ready
        for ``views=``. ``view_names``: ``fou`` (76 Fourier coefficients of the outline), ``kar``
        (64 Karhunen–Loève coefficients) and ``pix`` (240 pixel averages). ``target``: the
        digit; the rows are sorted by it.

    Examples
    --------
    >>> digits = load_digit_views()
    >>> [digits.data[:, view].shape[1] for view in digits.views]
    [76, 64, 240]
    """
    names = ["fou", "kar", "pix"]
    with np.load(DATA_FOLDER / "digit_views.npz") as stored:
        blocks, target = [stored[name] for name in names], stored["target"]
    stops = np.cumsum([block.shape[1] for block in blocks]).tolist()
    return Bunch(
        data=np.hstack(blocks, dtype=float),
        target=target.astype(int),
        views=[slice(start, stop) for start, stop in zip([0, *stops], stops, strict=False)],
        view_names=names,
    )


def load_uci(name: str) -> Bunch:
    """Load one of twelve tables from the UCI Machine Learning Repository.

    Parameters
    ----------
    name : str
        One of ``UCI_NAMES``: bupa, diabetes, german, hypothyroid, ionosphere, kr-vs-kp, letter,
        sonar, tic-tac-toe, vehicle, vote or wdbc.

    Returns
    -------
    Bunch
        ``data``: a DataFrame, with categories as text and missing values as NaN. ``target``:
        each row's class, as a position in ``target_names``.

    Examples
    --------
    >>> vote = load_uci("vote")
    >>> vote.data.shape, vote.target_names
    ((435, 16), ['democrat', 'republican'])
    """
    check_choice("name", name, UCI_NAMES)
    if name == "wdbc":
        cancer = load_breast_cancer(as_frame=True)
        data, labels = cancer.data, cancer.target_names[cancer.target]
    else:
        data = pd.read_csv(DATA_FOLDER / "uci" / f"{name}.csv.gz")
        labels = data.pop("target").to_numpy(dtype=str)
    names, target = np.unique(labels, return_inverse=True)
    return Bunch(data=data, target=target, target_names=names.tolist())


def load_bags(name: str) -> Bunch:
    """Load a multi-instance data set, in which each example is a bag of feature vectors.

    Parameters
    ----------
    name : str
        ``musk1`` or ``musk2`` (molecules as bags of shapes), ``elephant`` or ``corel`` (images
        as bags of regions).

    Returns
    -------
    Bunch
        ``data``: a list with one array of shape (instances, features) per bag. ``target``: each
        bag's class, as a position in ``target_names``. Corel's class names are inferred from
        descriptions of the collection; the source gives only numbers.

    Examples
    --------
    >>> musk = load_bags("musk1")
    >>> len(musk.data), musk.data[0].shape
    (92, (4, 166))
    """
    check_choice("name", name, BAG_NAMES)
    with np.load(DATA_FOLDER / "bags" / f"{name}.npz") as stored:
        data = np.split(stored["instances"].astype(float), stored["sizes"].cumsum()[:-1])
        target = stored["target"].astype(int)
    names = _COREL_CLASSES.split() if name == "corel" else ["other", name.rstrip("12")]
    return Bunch(data=data, target=target, target_names=names)
