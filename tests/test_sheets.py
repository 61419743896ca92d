import csv
import gzip
import io
from itertools import permutations

import numpy as np
import openpyxl
import pandas as pd
import pytest

from cotrain._utils.tables import as_dates, column_kind
from cotrain.sheets import cells, formats, read_like, read_sheet, write_predictions
from cotrain.sheets.numbers import plain_numbers
from cotrain.sheets.output import write_table

CLEAN = """\
id,weight,income,town,note,risk
1,70.5,1200.25,Ayr,paid the bill very late,good
2,-3.25,980,Köln,lost the card once more,bad
3,,15000.5,Ayr,"paid early, as in every month",good
4,81,2300,Köln,asked for a higher limit,
5,64.75,410.75,Ayr,paid the bill very early,bad
6,70.5,99,Köln,lost the card in May,good
"""
ROWS = list(csv.reader(io.StringIO(CLEAN)))


@pytest.fixture
def read(tmp_path):
    def read(content, label="risk", name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_sheet(path, label, **options)

    return read


def saved(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def with_column(name, values, delimiter=";"):
    rows = [[value, i % 3, "ab"[i % 2]] for i, value in enumerate(values)]
    return saved([[name, "other", "risk"], *rows], delimiter=delimiter)


def test_a_clean_file_gives_its_values(read):
    sheet = read(CLEAN)
    assert list(sheet.data) == ["weight", "income", "town", "note"]
    np.testing.assert_array_equal(sheet.data["weight"], [70.5, -3.25, np.nan, 81, 64.75, 70.5])
    assert sheet.target.tolist() == ["good", "bad", "good", None, "bad", "good"]
    assert sheet.data.index.tolist() == [2, 3, 4, 5, 6, 7]
    assert [sheet.kinds[name] for name in sheet.data] == ["number", "number", "category", "text"]
    assert "Left out (a row identifier): id" in repr(sheet)


SEMICOLONS = saved(ROWS, delimiter=";")
SAME_TABLE = {
    "semicolons": SEMICOLONS,
    "tabs": saved(ROWS, delimiter="\t"),
    "decimal commas": SEMICOLONS.replace(".", ","),
    "thousands points": SEMICOLONS.replace(".", ",").replace("15000", "15.000"),
    "thousands commas": CLEAN.replace("1200.25", '"$1,200.25"'),
    "byte-order mark": "\ufeff" + CLEAN,
    "old line ends": CLEAN.replace("\n", "\r"),
    "empty rows": "\n" + CLEAN.replace("\n3,", "\n\n,,,,,\n \n3,") + ",,,,,\n",
    "title": "Customers, by risk\nrisk,,,,,\n\n" + CLEAN,
    "separator line": "sep=;\n" + SEMICOLONS,
    "spelling": CLEAN.replace("May,good", "May, GOOD ").replace("81,2300,Köln", "81,2300,KÖLN "),
    "full stop": CLEAN.replace("Ayr", "Ayr.", 1),
    "header spelling": CLEAN.replace(",risk", ", Risk "),
    "decomposed accent": CLEAN.replace("ö", "o\u0308", 1),
    "missing marks": CLEAN.replace("3,,", "3,N/A,"),
    "minus sign": CLEAN.replace("-3.25", "−3.25"),
    "accounting": CLEAN.replace("-3.25", "(3.25)"),
    "wide digits": CLEAN.replace("980", "９８０"),
    "short row": CLEAN.replace("limit,", "limit"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "repeated header": CLEAN.replace("\n4,", "\n" + CLEAN.splitlines()[0] + "\n4,"),
    "nameless index": CLEAN.removeprefix("id"),
    "Excel's Unicode text": saved(ROWS, delimiter="\t").encode("utf-16"),
    "R's missing values": CLEAN.replace("3,,", "3,NA,").replace("limit,", "limit,NA"),
    "sum": CLEAN + "Summe,283.5,19990.5,,,\n",
    "sum with no caption": CLEAN + ",,19990.5,,,\n",
    "sum and mean": CLEAN + "Total (6 rows),283.5,19990.5,,,\nMittel,56.7,3331.75,,,\n",
    "rounded mean": CLEAN + ",57,3332,,Average,\n",
    "greatest values": CLEAN + "Max,81,15000.5,,,\n",
    "caption among the labels": CLEAN + ",283.5,19990.5,,,合計\n",
    "row with only an identifier": CLEAN + "7,,,,,\n",
}


@pytest.mark.parametrize("variant", SAME_TABLE)
def test_files_as_spreadsheets_save_them_give_the_clean_table(read, variant):
    clean, sheet = read(CLEAN), read(SAME_TABLE[variant])
    assert SAME_TABLE[variant] != CLEAN
    pd.testing.assert_frame_equal(*(s.data.reset_index(drop=True) for s in (sheet, clean)))
    assert sheet.target.tolist() == clean.target.tolist()


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "holds no table"),
        (CLEAN.splitlines()[0], {}, "no row below the header"),
        (SEMICOLONS, {"label": "class"}, "No column is named 'class'.*'id', 'weight'"),
        (CLEAN.encode("cp1252"), {}, "not utf-8 text, as .*980,K.* --encoding"),
        (CLEAN, {"encoding": "klingon"}, "no text encoding named 'klingon'"),
        (CLEAN.replace("81", "about 81"), {}, "'weight' holds numbers, but row 5 has 'about 81'"),
        (CLEAN.replace("81", "1e999"), {}, "row 5 has '1e999'"),
        (SEMICOLONS.replace("64.75", "64,75"), {}, "row 6 has '64,75'"),
        (CLEAN.replace("64.75", "64,75"), {}, "Row 6 has 7 cell"),
        (CLEAN.replace('month"', "month"), {}, "Row 4 has a quotation mark"),
        (CLEAN + "Source: the ledger\n", {}, "Row 8 has 1 cell"),
        (CLEAN.replace("income", "weight "), {}, "Two columns are named 'weight'"),
        (CLEAN.replace("early,bad", "early,NA"), {}, "Row 6 has the label 'NA'.*--unlabeled"),
        ("x,risk\n1.5,EU\n2.5,NA\n7,APAC\n", {}, "Row 3 has the label 'NA'"),
        (with_column("x", ["900 ms", "2 s", "30 ms"]), {}, "mixes units"),
        (with_column("x", ["732", "7.7 K", "12"]), {}, "mixes units"),
        (with_column("x", ["12.5 N", "12.5 S", "3 N"]), {}, "mixes units"),
        (with_column("x", ["5 mW", "7 MW", "3 mW"]), {}, "mixes units"),
        (with_column("x", ["01/02/2024", "03/02/2024"]), {}, "--dates dmy or --dates mdy"),
        (with_column("x", ["13/02/2024", "02/13/2024"]), {}, "one order of day and month"),
        (with_column("x", ["2024-01-02", "2024-02-30"]), {}, "row 3 has '2024-02-30'"),
        (with_column("x", ["2024-01-02", "2024-01-03", "today"]), {}, "row 4 has 'today'"),
        (CLEAN, {"name": "table.xlsx"}, "cannot be read as a .xlsx file"),
        (CLEAN, {"name": "table.csv.gz"}, "cannot be read as a .gz file"),
        (CLEAN, {"name": "table.parquet"}, "cannot be read as a .parquet file"),
        (gzip.compress(CLEAN.encode(), mtime=0), {}, "not a text file"),
        (with_column("x", ["1.234", "2.500", "1.234", "7"]), {}, "can mean 1.234 or 1234"),
        (with_column("x", ["5 kg", "700 g", "5 kg"]), {}, "mixes units"),
        (with_column("x", ["5%", "0.07", "5%"]), {}, "mixes units"),
        (with_column("x", [f"{i}.5x3" for i in range(30)]), {}, "holds numbers"),
        (with_column("x", ["1", "2", "3"] * 9 + ["l"]), {}, "row 29 has 'l'"),
        (CLEAN.replace("good", "a;b").replace("bad", "b; a"), {}, "a row takes one class"),
        (CLEAN.replace("May,good", "May,bad|good"), {}, "Row 7 .* a row takes one class"),
        (CLEAN.replace("income", "Weight"), {"kinds": {"WEIGHT": "text"}}, "can mean any of"),
        ("I lost my card\nWhere is it now?\n", {"add_label": True}, "Row 1, .* like a text"),
        ("Oh, I lost my card\nWhere is it?\nHelp\n", {"add_label": True}, "Row 1, .* like a text"),
        (CLEAN.replace("paid early, as", "paid\n\nearly").replace("81", "x1"), {}, "row 5 has"),
        (CLEAN, {"views": ["note"]}, "two or more views"),
        (CLEAN, {"views": ["note", "age"]}, "No feature is named 'age'"),
        (CLEAN, {"views": ["note", "risk"]}, "No feature is named 'risk'"),
        (CLEAN, {"views": ["note", "town,note"]}, "'note' is in two views"),
        (CLEAN, {"views": ["note", "id"]}, "view has no feature: 'id' .*identifier"),
        (CLEAN, {"kinds": {"*": "ignore"}}, "table has no feature"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_file_in_doubt_is_refused_with_its_cause(read, content, options, message):
    with pytest.raises(ValueError, match=message):
        read(content, **options)


@pytest.mark.parametrize(
    ("limit", "value"),
    [("MAX_BYTES", len(CLEAN.encode())), ("MAX_ROWS", 6), ("MAX_COLUMNS", 6), ("MAX_CELLS", 36)],
)
def test_a_file_at_a_limit_is_read_and_one_past_it_refused(read, monkeypatch, limit, value):
    module = formats if limit == "MAX_BYTES" else cells
    monkeypatch.setattr(module, limit, value)
    assert len(read(CLEAN).data) == 6
    monkeypatch.setattr(module, limit, value - 1)
    with pytest.raises(ValueError, match="limit"):
        read(CLEAN)


def test_options_settle_what_is_in_doubt(read):
    doubtful = with_column("x", ["1.234", "2.500", "1.234", "7"])
    assert read(doubtful, decimal=",").data["x"].tolist() == [1234, 2500, 1234, 7]
    assert read(doubtful, decimal=".").data["x"].tolist() == [1.234, 2.5, 1.234, 7]
    marked = CLEAN.replace("limit,", "limit,NA")
    assert read(marked, unlabeled="na").target[5] is None
    assert read(marked, unlabeled="").target[5] == "NA"
    assert read(CLEAN.encode("utf-16"), encoding="utf-16").data["town"][3] == "köln"
    data = read(CLEAN, kinds={"id": "number", "weight": "category", "n*": "ignore"}).data
    assert data.dtypes.astype(str).tolist() == ["float64", "category", "float64", "category"]


def test_views_select_by_name_and_pattern_and_leave_out_the_rest(read):
    sheet = read(CLEAN, views=["Note", "i*, weight"])
    assert sheet.views == [["note"], ["income", "weight"]]
    assert (sheet.kinds["town"], sheet.kinds["id"]) == ("in no view", "a row identifier")


SHUFFLED = np.random.default_rng(0).permutation(40).tolist()


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("x", SHUFFLED, "a row identifier"),
        ("x", [f"{1000 + i:,}.0" for i in SHUFFLED], "a row identifier"),
        ("order no", [i * i for i in range(40)], "a row identifier"),
        ("x", [f"{i**3:06}" for i in SHUFFLED], "a row identifier"),
        ("price", [1_000_000 + i**4 for i in SHUFFLED], "number"),
        ("price", [1_000_000 + i**4 for i in range(40)], "number"),
        ("glycemic_index", [20 + 2 * min(i, 37) for i in SHUFFLED], "number"),
        ("ticket", [1000 + 3 * i for i in range(40)], "a row identifier"),
        ("ticket", [1000 + 3 * i + i % 3 for i in range(40)], "a row identifier"),
        ("ticket", [f"{1000 + 3 * i:,}" for i in range(40)], "a row identifier"),
        ("ticket", [1000 + 50 * i for i in range(40)], "a row identifier"),
        ("x", [";".join(tags) for tags in permutations(["css", "api", "ml", "go"], 3)], "text"),
        ("x", ["0", "1", "2", "3+"] * 9, "category"),
        ("x", ["1 Year", "6 Months", "2 Years"] * 9, "category"),
        ("x", ["1.2.10", "1.3.11"] * 9, "category"),
        ("shop_id", [17, 4, 230] * 9, "category"),
        ("customerId", [i * i for i in SHUFFLED], "a row identifier"),
        ("x", [f"C-{i}" for i in SHUFFLED], "a row identifier"),
        ("x", [f"{i * 7919:x}e-4a{i}-bc" for i in SHUFFLED], "a row identifier"),
        ("x", [f"Sample number {i}" for i in SHUFFLED], "a row identifier"),
        ("Name", [f"{a}n {b}y" for a in "ABCDEF" for b in "GHIJKL"], "a row identifier"),
        ("product name", [f"{a}n {b}y" for a in "ABCDEF" for b in "GHIJKL"], "text"),
        ("paid", [i * i for i in SHUFFLED], "number"),
        ("x", [f"{i / 7:.2f}" for i in range(40)], "number"),
        ("x", [f"{i},5 kg" for i in SHUFFLED], "number"),
        ("x", ["1st", "2nd", "3rd"] * 9, "category"),
        ("x", ["10-19", "20-29"] * 9, "category"),
    ],
)
@pytest.mark.parametrize("order", [list, sorted, np.random.default_rng(0).permutation])
def test_identifiers_are_told_from_features_in_any_order(read, name, values, kind, order):
    sheet = read(with_column(name, order(values)))
    assert sheet.kinds[name] == kind
    assert (name in sheet.data) == (kind in ("number", "category", "text"))


def test_a_long_document_is_read_and_the_csv_module_left_as_it_was(read):
    before = csv.field_size_limit()
    sheet = read(CLEAN.replace("very late", "late " * 50_000))
    assert len(sheet.data["note"][2]) > before == csv.field_size_limit()


def test_predictions_are_written_in_the_files_dialect_and_never_become_features(read, tmp_path):
    content = "\ufeffTitle\n" + SAME_TABLE["decimal commas"].replace("asked", "=asked")
    sheet, path = read(content), tmp_path / "out.csv"
    predictions = pd.DataFrame({"predicted": "@bad", "confidence": 0.75}, index=sheet.data.index)
    write_predictions(sheet, predictions, path)
    lines = path.read_text(encoding="utf-8").splitlines()
    assert lines[0] == "\ufeffTitle"
    assert lines[1].endswith("town;note;risk;predicted_risk;confidence_risk;checksum_risk")
    assert lines[3].startswith("2;-3,25;980;Köln;lost the card once more;bad;'@bad;0,7500;x")
    assert lines[5].startswith("4;81;2300;Köln;'=asked for a higher limit;;'@bad;0,7500;x")

    again = read_sheet(path, "risk")
    pd.testing.assert_frame_equal(*(s.data.reset_index(drop=True) for s in (again, sheet)))
    assert again.kinds["confidence_risk"] == "an earlier prediction"
    write_predictions(again, predictions.set_axis(again.data.index), tmp_path / "next.csv")
    assert "checksum_risk;predicted_risk_2;" in (tmp_path / "next.csv").read_text("utf-8")


def test_writing_replaces_nothing_and_leaves_no_half_file(tmp_path):
    path = tmp_path / "rows.csv"
    with pytest.raises(UnicodeEncodeError):
        write_table(path, pd.DataFrame({"a": ["whole", "cut \ud83d"]}, dtype=object))
    assert not path.exists()
    path.write_text("mine", "utf-8")
    with pytest.raises(FileExistsError):
        write_table(path, pd.DataFrame({"a": [1]}))
    assert path.read_text("utf-8") == "mine"


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["20200302", "20211231"], ["2020-03-02", "2021-12-31"]),
        (["2021-01", "2021-11"], ["2021-01-01", "2021-11-01"]),
        (["Saturday, March 26, 2022", "1 Apr 2022"], ["2022-03-26", "2022-04-01"]),
        (["01/02/2024", "13/02/2024", "2024-03-04"], ["2024-02-01", "2024-02-13", "2024-03-04"]),
        (["1/2/24 3:30 PM", "2/13/24"], ["2024-01-02 15:30", "2024-02-13"]),
        (["01.02.2024", "03.02.2024", "NA"], ["2024-02-01", "2024-02-03", None]),
        (
            ["2024-01-02T03:00:00+02:00", "2024-01-02T03:00Z"],
            ["2024-01-02 03:00", "2024-01-02 03:00"],
        ),
        (["12/31/65", "1/2/29", "1/2/30 10:15"], ["1965-12-31", "2029-01-02", "1930-01-02 10:15"]),
        (["31.12.65", "26-Mar-65", "1.2.1965"], ["1965-12-31", "1965-03-26", "1965-02-01"]),
        (["2021年3月4日", "2021Q2", "Jan 2021"], ["2021-03-04", "2021-04-01", "2021-01-01"]),
    ],
)
def test_dates_are_read_as_dates(read, values, expected):
    assert read(with_column("x", values)).data["x"].tolist() == [*map(pd.Timestamp, expected)]


def test_times_of_day_become_hours_and_an_option_settles_the_order_of_a_date(read):
    assert read(with_column("x", ["06:30", "1:15 pm"])).data["x"].tolist() == [6.5, 13.25]
    doubtful = with_column("x", ["01/02/2024", "03/02/2024"])
    assert read(doubtful, dates="dmy").data["x"].dt.month.tolist() == [2, 2]
    assert read(doubtful, dates="mdy").data["x"].dt.month.tolist() == [1, 3]


def test_an_ordinary_last_row_is_never_taken_for_totals(read):
    rng = np.random.default_rng(0)
    for _ in range(20):
        table = pd.DataFrame(rng.integers(1, 6, (30, 2)), columns=["a", "b"])
        table = table.assign(
            size=np.sort(rng.normal(size=30).round(2)), risk=["x", "y"] + [""] * 28
        )
        assert len(read(table.to_csv(index=False)).data) == 30


@pytest.mark.parametrize(
    "ending", ["xlsx", "parquet", "feather", "json", "jsonl", "tsv", "csv.gz", "csv.xz", "zip"]
)
def test_each_format_is_written_and_read_back(read, tmp_path, ending):
    sheet, path = read(SAME_TABLE["decimal commas"]), tmp_path / f"out.{ending}"
    predictions = pd.DataFrame({"predicted": "bad", "confidence": 0.75}, index=sheet.data.index)
    write_predictions(sheet, predictions, path)
    again = read_sheet(path, "risk")
    pd.testing.assert_frame_equal(again.data, sheet.data)
    assert again.target.tolist() == sheet.target.tolist()


def test_standard_input_is_read(read, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(CLEAN.encode()), "ascii"))
    pd.testing.assert_frame_equal(read_sheet("-", "risk").data, read(CLEAN).data)


def test_in_a_workbook_text_stays_text_and_numbers_are_numbers(read, tmp_path):
    sheet = read(CLEAN.replace("asked for a higher limit", "=1+1").replace("\n4,", "\n004,"))
    predictions = pd.DataFrame({"predicted": "#N/A", "confidence": 0.75}, index=sheet.data.index)
    write_predictions(sheet, predictions, tmp_path / "out.xlsx")
    row = openpyxl.load_workbook(tmp_path / "out.xlsx").active[5][:8]
    assert [cell.value for cell in row] == ["004", 81, 2300, "Köln", "=1+1", None, "#N/A", 0.75]
    assert "".join(cell.data_type for cell in row) == "snnssnsn"


def test_a_workbooks_table_is_found_and_its_typed_cells_keep_their_values(tmp_path):
    days = pd.to_datetime(["2024-01-02", "2024-03-04", "2024-05-06"])
    table = pd.DataFrame({"x": [1.234, 2.125, 7], "y": ["1,5", "2,5", "9"], "day": days})
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        table.to_excel(book, sheet_name="notes", index=False)
        table.assign(risk=[0, 1, None]).to_excel(book, sheet_name="rows", index=False, startrow=2)
    sheet = read_sheet(path, "risk")
    assert sheet.data.to_dict("list") == table.assign(y=[1.5, 2.5, 9]).to_dict("list")
    assert sheet.target.to_dict() == {4: "0", 5: "1", 6: None}
    with pytest.raises(ValueError, match="Name one with --sheet"):
        read_sheet(path, "topic", add_label=True)
    assert len(read_sheet(path, "topic", add_label=True, worksheet="notes").data) == 3


@pytest.mark.parametrize("variant", ["semicolons", "title", "separator line", "empty rows"])
def test_a_table_is_found_without_its_label(read, variant):
    sheet = read(SAME_TABLE[variant], "topic", add_label=True)
    assert list(sheet.data) == ["weight", "income", "town", "note", "risk"]
    assert sheet.target.tolist() == [None] * 6


@pytest.mark.parametrize("delimiter", ",;")
def test_a_single_column_is_a_table(read, delimiter):
    notes = [row[4] for row in ROWS]
    sheet = read(saved([[note] for note in notes], delimiter=delimiter), add_label=True)
    assert sheet.data["note"].tolist() == notes[1:]


def test_commas_in_the_last_rows_of_a_single_column_make_no_header(read):
    notes = ["paid the bill late", "lost the card in May", "paid, as ever", "asked, and then left"]
    assert read("\n".join(["note", *notes]), add_label=True).data["note"].tolist() == notes


def test_a_second_file_is_read_by_the_first_ones_names_kinds_and_units(read, tmp_path):
    sheet, path = read(CLEAN), tmp_path / "new.csv"
    path.write_text("Note;TOWN;income;weight\nlate;AYR;12,5;\n", "utf-8")
    new = read_like(sheet, path).data
    assert list(new) == list(sheet.data)
    assert new.iloc[0].tolist()[1:] == [12.5, "ayr", "late"]
    path.write_text("note;town;income;weight\nlate;Ayr;12,5 K;\n", "utf-8")
    with pytest.raises(ValueError, match="'income' has another unit"):
        read_like(sheet, path)
    path.write_text("note;town;weight\nlate;Ayr;3\n", "utf-8")
    with pytest.raises(ValueError, match=r"lacks the column.*'income'"):
        read_like(sheet, path)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2020-03-02T23:30-08:00", "2020-03-02 23:30"),
        ("2020-03-02 23:30:05.25+0530", "2020-03-02 23:30:05.25"),
        ("Mon, 2 Mar 2020 11:30 PM GMT", "2020-03-02 23:30"),
        ("Mon Mar 02 23:30:00 -0800 2020", "2020-03-02 23:30"),
        ("2 March 65", "1965-03-02"),
        ("2020/3/2", "2020-03-02"),
    ],
)
def test_a_file_and_a_frame_give_the_same_date(read, text, expected):
    texts, dates = [text, "2021-01-01"], [pd.Timestamp(expected), pd.Timestamp("2021-01-01")]
    assert column_kind(pd.Series(texts)) == "date"
    assert as_dates(pd.Series(texts)).tolist() == dates
    assert read(with_column("x", texts)).data["x"].tolist() == dates


def test_rows_are_numbered_as_in_a_spreadsheet_and_named_by_their_identifier(read, tmp_path):
    content = "sep=,\nTitle\n\n" + CLEAN.replace("paid early, as", "paid\n\nearly,\r\nas")
    sheet = read(content)
    assert sheet.places.to_dict() == {n + 3: f"row {n + 3} (id {n})" for n in range(1, 7)}
    (path := tmp_path / "new.csv").write_text(CLEAN.replace("id,", "risk2,"), "utf-8")
    both = sheet.followed_by(read_like(sheet, path))
    assert both.places.iloc[[0, 6]].tolist() == ["row 4 (id 1) of table.csv", "row 2 of new.csv"]


def test_names_that_differ_in_case_are_two_columns(read, tmp_path):
    content = CLEAN.replace("income", "Weight")
    sheet = read(content)
    assert sheet.data.loc[2, ["weight", "Weight"]].tolist() == [70.5, 1200.25]
    assert list(read(content, kinds={"Weight": "ignore"}).data) == ["weight", "town", "note"]
    (path := tmp_path / "new.csv").write_text(CLEAN, "utf-8")
    with pytest.raises(ValueError, match=r"lacks the column.*'Weight'"):
        read_like(sheet, path)


def test_a_comma_in_a_label_and_a_short_first_line_are_accepted(read):
    assert read(CLEAN.replace("good", '"bad, but paid"')).target[2] == "bad, but paid"
    sheet = read("Thanks\nI lost my card\nWhere is it now?\n", add_label=True)
    assert "Row 1 is taken for the column's name" in sheet.remarks


def test_the_fixed_order_of_columns_is_by_contents_with_short_texts_first(read):
    table = pd.read_csv(io.StringIO(CLEAN)).assign(blank="", title=list("abcabc"))
    options = {"kinds": {"title,blank": "text"}, "views": ["note,title,blank", "*e*t,income,town"]}
    sheet = read(table.to_csv(index=False), **options).in_fixed_order()
    assert sheet.views[0] == ["blank", "title", "note"]
    other = table.iloc[:, ::-1].rename(columns={"weight": "a weight"})
    other = read(other.to_csv(index=False), **options).in_fixed_order()
    pd.testing.assert_frame_equal(other.data.rename(columns={"a weight": "weight"}), sheet.data)


@pytest.mark.parametrize("mark", ".,")
def test_plain_numbers_are_those_that_python_reads(mark):
    rng = np.random.default_rng(0)
    texts = ["".join(rng.choice(list("0123456789-+.,e"), rng.integers(1, 7))) for _ in range(300)]
    for text in [*texts, "0.1234567890123456789", "nan", "inf", "1_0", "0x1"]:
        try:
            expected = float(text.replace(mark, "."))
        except ValueError:
            expected = np.nan
        is_plain = np.isfinite(expected) and set(text) <= set(f"0123456789-+e{mark}")
        # Far down, past the cells that are looked at first.
        found = plain_numbers(pd.Series(["1"] * 100 + [text], dtype=object), mark)
        assert found.iloc[-1] == expected if is_plain else found is None


def test_equal_cells_of_a_text_file_share_their_memory(read):
    assert len(set(map(id, read(CLEAN).grid.cells[3]))) == 2


def test_numbers_that_json_holds_as_text_can_be_copied_beside_a_null(read, tmp_path):
    records = '[{"x": "1.5", "risk": "a"}, {"x": null, "risk": "b"}, {"x": "2.5", "risk": null}]'
    sheet = read(records, name="table.json")
    predictions = pd.DataFrame({"predicted": "a", "confidence": 0.75}, index=sheet.data.index)
    write_predictions(sheet, predictions, tmp_path / "out.parquet")
    pd.testing.assert_frame_equal(read_sheet(tmp_path / "out.parquet", "risk").data, sheet.data)
