from datetime import time

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PowerTransformer, StandardScaler

from cotrain._utils.tables import column_kind
from cotrain.features import TableEncoder, looks_like_counts
from cotrain.labels import labeled_rows
from cotrain.text import STOP_WORDS, WordCounter, WordFilter, tokenize
from tests.examples import word_counts


def test_tokens_keep_other_alphabets():
    assert tokenize("Żółw_7 and THE naïve x 2027!", STOP_WORDS) == ["żółw", "9", "naïve", "9999"]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("not good, never again", ["not", "good", "never", "again"]),
        ("can't 👎", ["can", "t", "👎"]),
        ("किताब अच्छी नहीं है।", ["किताब", "अच्छी", "नहीं", "है"]),
        ("ＰＣが不良。12円", ["pc", "が", "不", "良", "が不", "不良", "99", "円"]),
        ("ไม่ดี", ["ไ", "ม่", "ดี", "ไม่", "ม่ดี"]),
        ("cafe\u0301 café", ["café", "café"]),
    ],
)
def test_tokens_in_any_script(text, tokens):
    assert tokenize(text) == tokens


TEXTS = st.lists(
    st.one_of(st.text("abTHEthe 019_.\n\x1c"), st.text("abΣİż²٣ 0_’"), st.text()), min_size=1
)


@given(TEXTS, TEXTS)
def test_words_are_counted_as_scikit_learn_counts_them(train, test):
    ours, theirs, train = WordCounter(), CountVectorizer(analyzer=tokenize), [*train, "a word 7"]
    assert_array_equal(ours.fit_transform(train).toarray(), theirs.fit_transform(train).toarray())
    assert_array_equal(ours.get_feature_names_out(), theirs.get_feature_names_out())
    assert_array_equal(ours.transform(test).toarray(), theirs.transform(test).toarray())


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ("one text", "list"),
        (["good text", None], "Row 1 holds None"),
        (["?", ""], "empty vocabulary"),
    ],
)
def test_bad_texts_name_their_cause(texts, message):
    with pytest.raises(ValueError, match=message):
        WordCounter().fit(texts)


@pytest.mark.parametrize("unskew", [False, True])
@pytest.mark.parametrize("n_rows", [99, 100])
def test_numbers_are_encoded_as_scikit_learn_encodes_them(unskew, n_rows):
    rng = np.random.default_rng(0)
    X = np.column_stack(
        [rng.normal(size=150), rng.lognormal(size=150), -rng.exponential(size=150), [0.1] * 150]
    )
    X[::7, 1] = np.nan
    steps = [SimpleImputer(strategy="median"), StandardScaler(), *[PowerTransformer()] * unskew]
    expected = make_pipeline(*steps).fit(X[:n_rows]).transform(X)
    # The first column is not skewed, and so is only scaled.
    expected[:, 0] = StandardScaler().fit(X[:n_rows]).transform(X)[:, 0]
    encoder = TableEncoder(unskew=unskew, clip=False).fit(X[:n_rows])
    assert_allclose(encoder.transform(X), expected, atol=1e-6)


def test_only_a_number_far_beyond_the_rest_is_drawn_in():
    X = np.r_[np.linspace(0, 1, 99), 1e9][:, None]
    encoded = TableEncoder().fit_transform(X)[:, 0]
    assert_allclose(np.diff(encoded[:-1]), encoded[1] - encoded[0])
    assert encoded[-1] - encoded[-2] == pytest.approx(encoded[-2] - encoded[0], rel=0.1)


def test_a_column_with_no_number_is_zero():
    X = np.array([[1, np.nan], [3, np.nan]])
    assert TableEncoder(unskew=True).fit_transform(X).round(9).tolist() == [[-1, 0], [1, 0]]


def test_many_categories_are_sparse_and_equal_to_dummies():
    table = pd.DataFrame({"code": [f"c{i % 1200:04}" for i in range(2400)]})
    encoder = TableEncoder().fit(table)
    assert_array_equal(encoder.transform(table).toarray(), pd.get_dummies(table))
    assert encoder.transform(pd.DataFrame({"code": ["new", None]})).nnz == 0


def test_word_filter_on_paper():
    counts = [[2, 1, 0], [5, 0, 0], [0, 3, 1], [0, 0, 0]]
    expected = [[3 / 2**0.5, 3 / 2**0.5], [3, 0], [0, 3], [0, 0]]
    assert_allclose(WordFilter(2, length=3).fit_transform(counts).toarray(), expected)
    kept = WordFilter(2, count_power=1, length=None).fit_transform(counts)
    assert_array_equal(kept.toarray(), np.array(counts)[:, :2])


@pytest.mark.parametrize("power", [False, 0.5, True])
def test_idf_to_a_power(power):
    weights = WordFilter(idf=power, length=None).fit_transform([[1, 1], [1, 0]]).toarray()
    assert_allclose(weights[0], [1, (1 + np.log(2)) ** power])


def test_a_bursty_word_outweighs_an_even_one_in_as_many_documents():
    # Each document has 10 words. The first two words are each in half of the documents.
    counts = np.tile([[1, 0, 9], [0, 6, 4]], (10, 1))
    by_chance = 1 - np.exp(-counts.mean(axis=0))
    expected = np.sqrt(1 + np.log([2, 2, 1])) * [1, by_chance[1] / 0.5, 1]
    assert_allclose(WordFilter(idf="bursty").fit(counts).idf_, expected)
    assert_allclose(WordFilter(idf="bursty").fit_batches(np.split(counts, 4)).idf_, expected)


def test_word_filter_in_batches_equals_one_fit():
    X = word_counts()[0]
    assert_array_equal(
        WordFilter(35).fit_batches(np.split(X, 4)).kept_, WordFilter(35).fit(X).kept_
    )


def test_repeated_entries_and_stored_zeros_are_not_documents():
    X = sparse.csr_matrix(([1, 1, 0, 1, 1], [0, 0, 0, 1, 1], [0, 2, 4, 5]))
    assert WordFilter(2).fit(X).kept_.tolist() == [1]


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (["New York", "Paris", "New York", "Paris"], "category"),
        (["Algebra homework", "My page", "Intro course"], "text"),
        (["this is a longer sentence"] * 3, "text"),
        (["北京市", "上海市", "北京市", "内蒙古自治区"] * 2, "category"),
        (["这家饭店的菜很好吃", "服务太差了不会再来"] * 3, "text"),
        (["css;api;ml", "api;sql", "ml;r;stats"], "text"),
        (["2020-03-02", "2021-01-31 12:00", None], "date"),
        (["1.5", " 2", None], "number"),
        (pd.Categorical([1, 2, 3]), "category"),
    ],
)
def test_column_kinds(values, kind):
    assert column_kind(pd.Series(values)) == kind


def test_a_stray_word_never_turns_numbers_into_categories():
    with pytest.raises(ValueError, match=r"'age'.*row 2.*'\?'"):
        TableEncoder().fit(pd.DataFrame({"age": ["31", "45", "?", "52"]}))


DATES = pd.Series(pd.to_datetime(["2020-01-01", "2020-07-01", None, "2020-12-30"]))


def test_date_features_on_paper():
    matrix = TableEncoder().fit_transform(DATES.to_frame("when"))
    assert_allclose(matrix[:, 0], [-(2**0.5), 0, 0, 2**0.5], atol=1e-12)
    assert_allclose(matrix[:, 3], [1, -1, 0, 1], atol=1e-3)  # the cosine of the season
    assert matrix[:, 5:].sum(axis=0).tolist() == [0, 0, 3, 0, 0, 0, 0]  # three Wednesdays


@pytest.mark.parametrize(
    "table",
    [
        DATES.dt.tz_localize("Europe/Warsaw").to_frame("when"),
        DATES.dt.tz_localize("Europe/Warsaw").astype(object).to_frame("when"),
        DATES.dt.to_period("D").to_frame("when"),
        DATES.dt.date.to_frame("when"),
        DATES.dt.strftime("%Y-%m-%d").to_frame("when"),
        DATES.to_numpy()[:, None],
        pl.DataFrame({"when": DATES.to_numpy()}).cast(pl.Date).lazy(),
    ],
)
def test_dates_mean_the_same_however_they_are_stored(table):
    expected = TableEncoder().fit_transform(DATES.to_frame("when"))
    assert_allclose(TableEncoder().fit_transform(table), expected, atol=1e-12)


def test_a_stray_word_among_dates_is_reported():
    with pytest.raises(ValueError, match=r"'when' holds dates.*row 2.*'soon'"):
        TableEncoder().fit(pd.DataFrame({"when": ["2020-01-01", "2020-01-02", "soon"]}))


@pytest.mark.parametrize(
    "values", [pd.to_timedelta(["1h", "180min", None]), [time(1), time(3), None]]
)
def test_a_duration_or_a_time_of_day_is_a_number(values):
    table = pd.DataFrame({"wait": values})
    assert_allclose(TableEncoder().fit_transform(table).ravel(), [-(1.5**0.5), 1.5**0.5, 0])


def test_the_encoder_alone_takes_reordered_columns_other_frames_and_lists():
    columns = {"age": [20, 40, 20, 40], "town": ["Ayr", "Ayr", "Ely", "Ely"]}
    table, expected = pd.DataFrame(columns), [[-1, 1, 0], [1, 1, 0], [-1, 0, 1], [1, 0, 1]]
    rows, other = table.to_numpy().tolist(), pl.DataFrame(columns).cast({"town": pl.Categorical})
    for new in (table[["town", "age"]], other[["town", "age"]], rows):
        assert TableEncoder().fit(table).transform(new).tolist() == expected
    assert TableEncoder().fit(rows).transform(table).tolist() == expected


def test_many_rows_of_a_few_hundred_categories_stay_sparse():
    table = pd.DataFrame({"code": pd.Categorical(np.arange(5000) % 900), "x": np.arange(5000)})
    assert TableEncoder().fit_transform(table).nnz == 10_000
    assert isinstance(TableEncoder(prefer_dense=True).fit_transform(table), np.ndarray)


@pytest.mark.parametrize(
    "y",
    [
        [-1, 0, 1] * 3 + [None] * 20,
        np.array(["+", "-", "-", "-"]),
        np.array(["y", "n", "n", "n"]),
        ["None"] * 9 + ["Mild", "Severe"],
    ],
)
def test_classes_that_only_resemble_markers_are_kept(y):
    assert_array_equal(labeled_rows(y), pd.notna(y))


def test_a_category_is_the_same_as_a_whole_number_and_as_a_float():
    encoder = TableEncoder().fit(pd.DataFrame({"zone": pd.Categorical([1, 1, 2, 2])}))
    assert encoder.transform(pd.DataFrame({"zone": [2.0, np.nan]})).tolist() == [[0, 1], [0, 0]]


def test_dummy_columns_beside_a_measurement_are_not_words():
    dummies = np.eye(20)[np.arange(200) % 20]
    assert looks_like_counts(word_counts()[0])
    assert not looks_like_counts(np.column_stack([dummies, 20 + np.arange(200) % 50]))


def test_unspaced_scripts_give_characters_and_pairs():
    assert tokenize("不好吃") == ["不", "好", "吃", "不好", "好吃"]


def test_the_steps_for_numbers_work_on_a_copy():
    X = np.random.default_rng(0).lognormal(size=(50, 3))
    before = X.copy()
    TableEncoder(unskew=True).fit(X).transformer_["numbers"].transform(X)
    assert (before == X).all()
