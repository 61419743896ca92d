"""The book's data: corpora that are downloaded once, bundled sets, and generated documents."""

from cotrain.datasets.archives import CorpusError
from cotrain.datasets.bundled import BAG_NAMES, UCI_NAMES, load_bags, load_digit_views, load_uci
from cotrain.datasets.corpora import (
    load_ag_news,
    load_banking77,
    load_newsgroups,
    load_webkb,
    make_news_2x2,
)
from cotrain.datasets.generated import make_two_view_documents, make_web_pages

__all__ = [
    "BAG_NAMES",
    "UCI_NAMES",
    "CorpusError",
    "load_ag_news",
    "load_bags",
    "load_banking77",
    "load_digit_views",
    "load_newsgroups",
    "load_uci",
    "load_webkb",
    "make_news_2x2",
    "make_two_view_documents",
    "make_web_pages",
]
