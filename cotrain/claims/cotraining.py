"""The claims of Kijowski's thesis, and of the three papers whose experiments it reports."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from cotrain.claims import Claim, Experiment, Run, change, level
from cotrain.claims.runs import FRESH_SEED, on_web_pages
from cotrain.datasets import (
    load_digit_views,
    load_newsgroups,
    load_webkb,
    make_news_2x2,
    make_two_view_documents,
)
from cotrain.experiments import four_corners, many_classes, spoiled_views, web_pages
from cotrain.experiments.four_corners import CORNERS, PROTOCOLS, PUBLISHED, RANDOM_HALVES, REPAIRS
from cotrain.experiments.web_pages import ALL_RECIPES, PRESENCE, STOCK

_CO_EM = ("co-EM's model alone", "co-EM")
_CLASSIC = ("labels alone", "co-training", "all labels", *many_classes.CODED)

_web_pages = partial(on_web_pages, web_pages.run)
_on_webkb: Callable = partial(on_web_pages, four_corners.run, **PROTOCOLS["WebKB"])


def _on_news_2x2(methods: dict, seeds: range, pairs: Any = None) -> pd.DataFrame:
    pairs = pairs or make_news_2x2(load_newsgroups())
    return four_corners.run(pairs, methods, **PROTOCOLS["News 2x2"], seeds=seeds)


def _repairs(seeds: range, web: Any = None, pairs: Any = None) -> pd.DataFrame:
    runs = {
        "WebKB": _on_webkb(seeds, web, methods=REPAIRS),
        "WebKB, 6 and 6": _on_webkb(seeds, web, methods=REPAIRS, n_labeled={1: 6, 0: 6}),
        "News 2x2": _on_news_2x2(REPAIRS, seeds, pairs),
    }
    return pd.concat(rows.assign(data=name) for name, rows in runs.items())


def _two_groups(news: Bunch) -> Bunch:
    """The posts about Windows and about PC hardware, as a task with two classes."""
    groups = ["comp.sys.ibm.pc.hardware", "comp.os.ms-windows.misc"]
    names = np.array(news.target_names)[news.target]
    kept = np.isin(names, groups)
    return Bunch(data=news.data[kept], target=(names[kept] == groups[1]).astype(int))


def _spoiled(seeds: range, web: Any = None, posts: Any = None, **options: Any) -> pd.DataFrame:
    generated = make_two_view_documents(2000, class_shares=(0.5, 0.5), n_words=10, random_state=0)
    tasks = {
        "posts": (posts or _two_groups(load_newsgroups()), {0: 10, 1: 10}),
        "web pages": (web or load_webkb(), web_pages.N_LABELED),
        "generated": (generated, {0: 10, 1: 10}),
    }
    return pd.concat(
        spoiled_views.run(
            corpus.data.iloc[:, 0], corpus.target, n_labeled, seeds=seeds, **options
        ).assign(data=name)
        for name, (corpus, n_labeled) in tasks.items()
    )


def _on_posts(seeds: range, news: Any = None, only: Any = _CLASSIC, **options: Any) -> pd.DataFrame:
    return many_classes.on_text(news or load_newsgroups(), only=only, seeds=seeds, **options)


def _on_digits(seeds: range, only: Any = _CLASSIC, **options: Any) -> pd.DataFrame:
    return many_classes.on_digits(load_digit_views(), only=only, seeds=seeds, **options)


_WEBKB, _NEWS, _FIRST = ("webkb",), ("newsgroups",), range(1)
_ALL_CORNERS = CORNERS | RANDOM_HALVES

GRID = Run("web-grid", partial(_web_pages, recipes=ALL_RECIPES), 100, _WEBKB)
WEB = Run("web-paper", partial(_web_pages, recipes=[PRESENCE]), 500, _WEBKB)
CORNERS_WEB = Run("corners-webkb", partial(_on_webkb, methods=_ALL_CORNERS), 200, _WEBKB)
CORNERS_NEWS = Run("corners-news", partial(_on_news_2x2, _ALL_CORNERS), 600, _NEWS)
SPOILED = Run(
    "spoiled-views", _spoiled, 60, _WEBKB + _NEWS, partial(_spoiled, _FIRST, per_cents=[50])
)
REPAIRED = Run("co-em-repairs", _repairs, 100, _WEBKB + _NEWS, first_seed=FRESH_SEED)
POSTS = Run("codes-posts", _on_posts, 20, _NEWS, partial(_on_posts, _FIRST, lengths=[5]))
DIGITS = Run("codes-digits", _on_digits, 20, sample=partial(_on_digits, _FIRST, lengths=[4]))
POSTS_CO_EM = Run("co-em-posts", partial(_on_posts, only=_CO_EM), 20, _NEWS)
DIGITS_CO_EM = Run("co-em-digits", partial(_on_digits, only=_CO_EM), 20)
RUNS = [
    GRID,
    WEB,
    CORNERS_WEB,
    CORNERS_NEWS,
    SPOILED,
    REPAIRED,
    POSTS,
    DIGITS,
    POSTS_CO_EM,
    DIGITS_CO_EM,
]


def _longest_code(rows: pd.DataFrame) -> pd.DataFrame:
    is_longest = rows["length"] == rows.groupby("data")["length"].transform("max")
    return rows[(rows["length"] == 0) | (is_longest & (rows["decoding"] == "scores"))]


EXPERIMENTS = {
    "web-pages": Experiment(
        "Blum and Mitchell: co-training on web pages, from twelve labels (chapter 5).",
        "Test error in per cent, with chapter 5's presence features.",
        {WEB: ("webkb",)},
        repeats=30,
        value="error",
        by=["view"],
        published=web_pages.PUBLISHED.unstack().to_dict(),
    ),
    "four-corners": Experiment(
        "Nigam and Ghani: co-training, co-EM, self-training and EM (chapter 6).",
        "Test error in per cent.",
        {CORNERS_WEB: ("webkb",), CORNERS_NEWS: ("news-2x2",)},
        repeats=30,
        value="error",
        by=["data"],
        published={
            (name, method): error
            for name, corpus in (("webkb", "WebKB"), ("news-2x2", "News 2x2"))
            for method, error in PUBLISHED[corpus].items()
        },
    ),
    "many-classes": Experiment(
        "Ghani: co-training with error-correcting codes (chapter 7).",
        "Test error in per cent, with the longest code.",
        dict.fromkeys([DIGITS, DIGITS_CO_EM], ("digits",))
        | dict.fromkeys([POSTS, POSTS_CO_EM], ("newsgroups",)),
        repeats=6,
        value="error",
        by=["data"],
        prepare=_longest_code,
        published={
            (name, method): claim
            for name in ("digits", "newsgroups")
            for method, claim in (("co-training", "harm"), ("codes and co-training", "a gain"))
        },
    ),
}


def _where(**values: Any) -> str:
    return " and ".join(f"{column} == {value!r}" for column, value in values.items())


def _against(method: str, baseline: str, **shared: Any) -> Any:
    return change("error", _where(method=method, **shared), _where(method=baseline, **shared))


def _error(**values: Any) -> Any:
    return level("error", _where(**values))


# Every margin is one point of error. Blum and Mitchell average five splits. We have Nigam and
# Ghani's figures at second hand, and take them to be means of ten.
_lower, _higher = (partial(Claim, expect=side, margin=1) for side in ("below", "above"))
_figure = partial(Claim, expect="error", margin=1, published_runs=5)
_MORE_SPLITS = (
    "About one run in fifteen fails outright, which keeps the interval wide. Some 6,000 splits, "
    "ten times ours, would make it narrower than the margin."
)
_BEFORE, _AFTER = web_pages.PUBLISHED["combined"]
_GAIN = round(_AFTER - _BEFORE, 1)
_CORNER_RUNS = [("web", "WebKB", CORNERS_WEB), ("news", "News 2x2", CORNERS_NEWS)]
_IDEAL = _where(data="posts", method="co-training", spoiled=0)


def _code_claims(name: str, run: Run, short: int, long: int) -> list[Claim]:
    """What the thesis says of many classes, and our repair, with a short code and a long one."""
    claim = partial(_lower, run=run, evidence=f"tab-{name}-verdicts")
    coded = partial(_where, method="codes and co-training", length=long, decoding="scores")
    return [
        claim(
            f"{name}_direct",
            f"With many classes, direct co-training raises the error: {name}",
            measure=_against("co-training", "labels alone"),
            expect="above",
        ),
        claim(
            f"{name}_repair",
            f"Co-training with codes beats direct co-training: {name}",
            measure=change("error", coded(), _where(method="co-training")),
        ),
        claim(
            f"{name}_longer",
            f"A longer code does better, {long} columns against {short}: {name}",
            measure=change("error", coded(), coded(length=short)),
        ),
        claim(
            f"{name}_whole_classes",
            f"pseudo-labels of whole classes beat those of bits: {name}",
            measure=change("error", coded(method="codes and whole classes"), coded()),
            published="not run",
            ours=True,
        ),
    ]


CLAIMS = [
    _lower(
        "web_gain_grid",
        "Co-training lowers the error on web pages: mean of all 36 recipes",
        GRID,
        _against("co-training", "labels alone", view="combined"),
        published=_GAIN,
        evidence="tab-grid-verdicts",
    ),
    _lower(
        "web_gain_stock",
        "The same with stock word counts",
        GRID,
        _against("co-training", "labels alone", view="combined", **vars(STOCK)),
        published=_GAIN,
        evidence="tab-grid-verdicts",
    ),
    _figure(
        "web_error_grid",
        "Error after co-training: mean of all 36 recipes",
        GRID,
        _error(method="co-training", view="combined"),
        published=_AFTER,
        evidence="tab-grid-verdicts",
    ),
    _lower(
        "web_gain",
        "Co-training lowers the error with presence features",
        WEB,
        _against("co-training", "labels alone", view="combined"),
        published=_GAIN,
        evidence="tab-web-verdicts",
    ),
    *(
        _figure(
            f"{view}_{'alone' if method == 'labels alone' else 'cotrained'}",
            f"Presence features, {method}: {view} error",
            WEB,
            _error(method=method, view=view),
            published=figure,
            evidence="tab-web-verdicts",
        )
        for (method, view), figure in web_pages.PUBLISHED.stack().items()
    ),
    *(
        _figure(
            f"{key}_to_the_end",
            f"Error of co-training until no row is left: {name}",
            run,
            _error(method="co-training"),
            published=PUBLISHED[name]["co-training"],
            published_runs=10,
            evidence="tab-corner-verdicts",
        )
        for key, name, run in _CORNER_RUNS
    ),
    _lower(
        "news_against_em",
        "With independent views, co-training beats EM",
        CORNERS_NEWS,
        _against("co-training", "EM"),
        evidence="tab-corner-verdicts",
    ),
    *(
        _lower(
            f"{key}_natural",
            f"Natural views beat random ones: {name}",
            run,
            _against("co-training", "co-training, random halves"),
            settle=_MORE_SPLITS,
            evidence="tab-corner-verdicts",
        )
        for key, name, run in _CORNER_RUNS
    ),
    *(
        _higher(
            f"harm_of_{fault}",
            f"{fault.capitalize()} of the views raises the error",
            SPOILED,
            change(
                "error",
                _where(data="posts", method="co-training", fault=fault) + " and spoiled > 0",
                _IDEAL,
            ),
            evidence="tab-spoiled-verdicts",
        )
        for fault in spoiled_views.FAULTS
    ),
    *_code_claims("posts", POSTS, short=15, long=63),
    *_code_claims("digits", DIGITS, short=4, long=20),
    *(
        _figure(
            name,
            f"error of the package's {method} on WebKB",
            REPAIRED,
            _error(data="WebKB", method=f"default {method}"),
            published=_AFTER,
            ours=True,
            evidence="tab-default-verdicts",
        )
        for name, method in (("default_cotraining", "co-training"), ("default_co_em", "co-EM"))
    ),
]
