"""The user's file comes back whole, and nothing typed into it is lost."""

import csv
import datetime
import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import PIL.Image
import pytest
from openpyxl.cell.rich_text import CellRichText, InlineFont, TextBlock
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.drawing.image import Image
from openpyxl.styles import PatternFill
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.table import Table

from cotrain.cli import main
from cotrain.sheets import read_sheet, write_predictions, write_suggestions
from cotrain.sheets.output import write_table
from cotrain.sheets.writing import check_copy, was_drawn, was_suggested

TOPICS = {"billing": "the invoice is wrong", "login": "my password does not work"}
HEADER = ["ticket", "text", "zip", "net", "topic"]


def tickets(n=24, n_labeled=6):
    """Generated rows, whose topics take turns."""
    topics = list(TOPICS) * n
    return [
        [
            1000 + 3 * i,
            f"{TOPICS[t]} on day {i % 5}",
            f"0{7030 + i % 4}",
            i % 7 + 0.5,
            t * (i < n_labeled),
        ]
        for i, t in enumerate(topics[:n])
    ]


def workbook(rows=None):
    book = openpyxl.Workbook()
    for row in [HEADER, *(rows or tickets())]:
        book.active.append([None if cell == "" else cell for cell in row])
    return book


def save_csv(rows, name="a.csv", encoding="utf-8"):
    with Path(name).open("w", encoding=encoding, newline="") as file:
        csv.writer(file).writerows(rows)


def load_csv(name):
    with Path(name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def edit_parts(name, changes):
    """Change a saved workbook in ways that openpyxl cannot."""
    with zipfile.ZipFile(name) as archive:
        parts = {part: archive.read(part).decode("latin-1") for part in archive.namelist()}
    for part, (old, new) in changes.items():
        text = parts.get(part, "").replace("<v></v>", "<v />")  # as lxml spells it, if installed
        assert old in text
        parts[part] = text.replace(old, new)
    with zipfile.ZipFile(name, "w") as archive:
        for part, text in parts.items():
            archive.writestr(part, text.encode("latin-1"))


def predict(name, output):
    sheet = read_sheet(name, "topic")
    answers = sheet.target.fillna(sheet.target.iloc[0])
    write_predictions(sheet, pd.DataFrame({"predicted": answers, "confidence": 0.75}), output)


@pytest.fixture(autouse=True)
def cotrain(capsys, tmp_path, monkeypatch):
    """Run a command in an empty folder; return its status, and all that it says on one line."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        status = main([*line.split(), "--label", "topic", "--quiet"])
        return status, " ".join("".join(capsys.readouterr()).split())

    return run


def test_a_workbook_comes_back_with_all_that_it_held():
    book = workbook()
    sheet = book.active
    sheet["C2"], sheet["C2"].number_format = 7030, "00000"
    sheet["A2"].hyperlink, sheet["B2"].comment = "https://example.org/1", Comment("Ask", "me")
    sheet["B3"] = CellRichText("my ", TextBlock(InlineFont(b=True), "password"), " is gone")
    sheet["E9"].fill = PatternFill("solid", fgColor="00FF00")
    sheet.add_data_validation(DataValidation("list", '"billing,login,other"', sqref="E2:E25"))
    chart = BarChart()
    chart.add_data(Reference(sheet, min_col=4, min_row=2, max_row=9))
    sheet.add_chart(chart, "L2")
    PIL.Image.new("RGB", (2, 2)).save("dot.png")
    sheet.add_image(Image(io.BytesIO(Path("dot.png").read_bytes())), "L30")
    book.create_sheet("Notes").append(["=1+1", datetime.datetime(2020, 3, 2), 0.25])
    book.save("a.xlsx")
    edit_parts("a.xlsx", {"xl/worksheets/sheet2.xml": ("0.25", repr(0.1 + 0.2))})
    write_suggestions(read_sheet("a.xlsx", "topic"), [9, 12], "b.xlsx")
    predict("b.xlsx", "c.xlsx")
    before, after = (openpyxl.load_workbook(f"{name}.xlsx", rich_text=True) for name in "ac")
    assert after.sheetnames == before.sheetnames
    for old in (cell for sheet in before for row in sheet for cell in row):
        new = after[old.parent.title][old.coordinate]
        assert (new.value, new.number_format, new.comment) == (
            old.value,
            old.number_format,
            old.comment,
        )
    sheet = after.active
    assert sheet["A2"].hyperlink.target == "https://example.org/1"
    assert [sheet[at].fill.fgColor.rgb[2:] for at in ("E9", "E12")] == ["00FF00", "FFF2B3"]
    assert [rule.formula1 for rule in sheet.data_validations.dataValidation] == [
        '"billing,login,other"'
    ]
    assert [cell.value for cell in sheet[12][5:8]] == [2, "billing", 0.75]
    assert (sheet.auto_filter.ref, len(sheet._charts), len(sheet._images)) == ("A1:I25", 1, 1)
    predict("a.xlsx", "c.csv")
    assert load_csv("c.csv")[1][2] == "07030"


@pytest.mark.parametrize(
    ("kind", "stored", "value"),
    [
        ("n", "1.5", 1.5),
        ("str", "a &lt; b", "a < b"),
        ("str", "", None),
        ("b", "1", True),
        ("e", "#N/A", "#N/A"),
    ],
)
def test_a_formulas_value_is_still_stored_in_a_copy_that_nobody_opened(kind, stored, value):
    book = workbook()
    book.active["F1"], book.active["F2"], book.active["F3"] = "more", "=D2", "=D3"
    book.save("a.xlsx")
    for row in (2, 3):
        change = f"><f>D{row}</f><v />", f' t="{kind}"><f>D{row}</f><v>{stored}</v>'
        edit_parts("a.xlsx", {"xl/worksheets/sheet1.xml": change})
    sheet = read_sheet("a.xlsx", "topic")
    write_suggestions(sheet, [9], "b.xlsx")
    assert openpyxl.load_workbook("b.xlsx").active["F2"].value == "=D2"
    assert openpyxl.load_workbook("b.xlsx", data_only=True).active["F2"].value == value
    pd.testing.assert_frame_equal(read_sheet("b.xlsx", "topic").data, sheet.data)


@pytest.mark.parametrize("address", ["D5", "E5"])
def test_a_formula_with_no_stored_value_is_not_an_empty_cell(address):
    book = workbook()
    book.active[address] = "=D4"
    book.save("a.xlsx")
    with pytest.raises(ValueError, match=r"Row 5 of a.xlsx has a formula .* not stored"):
        read_sheet("a.xlsx", "topic")
    if address == "D5":
        assert "net" not in read_sheet("a.xlsx", "topic", kinds={"net": "ignore"}).data


@pytest.mark.parametrize("error", ["#N/A", "#DIV/0!"])
def test_an_error_is_a_missing_value_in_either_format_and_is_named(error):
    rows = tickets()
    rows[3][3] = error
    workbook(rows).save("a.xlsx")
    save_csv([HEADER, *rows])
    for sheet in (read_sheet(name, "topic") for name in ("a.xlsx", "a.csv")):
        assert sheet.data.index[sheet.data["net"].isna()].tolist() == [5]
        assert f"1 error(s) in net, as {error} in row 5" in repr(sheet)


def test_a_merged_label_counts_in_all_its_rows():
    book = workbook()
    book.active["E10"] = "login"
    book.active.merge_cells("E10:E19")
    book.save("a.xlsx")
    predict("a.xlsx", "b.xlsx")
    assert read_sheet("b.xlsx", "topic").target.loc[9:20].tolist() == [None, *["login"] * 10, None]


def test_what_a_copy_will_lack_is_named_before_it_is_written(cotrain):
    workbook().save("a.xlsx")
    assert check_copy(read_sheet("a.xlsx", "topic"), Path("b.xlsx")) == []
    sparklines = '<extLst><ext uri="{05C60535-1F16-4fd2-B633-F4F36F0B64E0}"/></extLst></worksheet>'
    parts = {"xl/vbaProject.bin": ("", "x"), "xl/drawings/drawing1.xml": ("", "<xdr:sp macro=''/>")}
    edit_parts("a.xlsx", parts | {"xl/worksheets/sheet1.xml": ("</worksheet>", sparklines)})
    said = cotrain("suggest a.xlsx -n 2")[1].partition("Wrote")[0]
    assert all(name in said for name in ["macros", "text boxes", "Sparkline"])


def test_our_columns_join_an_excel_table_and_leave_notes_beside_it_alone():
    book = workbook()
    book.active.add_table(Table(displayName="Tickets", ref="A1:E25"))
    book.active["J3"] = "a note"
    book.active.row_dimensions[9].hidden = True
    book.save("a.xlsx")
    write_suggestions(read_sheet("a.xlsx", "topic"), [9], "b.xlsx")
    sheet = openpyxl.load_workbook("b.xlsx").active
    table = sheet.tables["Tickets"]
    assert (table.ref, table.autoFilter.ref, sheet.auto_filter.ref) == ("A1:F25", "A1:F25", None)
    assert table.column_names == [cell.value for cell in sheet[1][:6]]
    assert (sheet["J3"].value, sheet.row_dimensions[9].hidden) == ("a note", False)


@pytest.mark.parametrize("new_class", ["other", "food, drink", "long " * 60 + "name"])
def test_the_drop_down_list_allows_a_new_class_and_then_offers_it(new_class):
    workbook().save("a.xlsx")
    write_suggestions(read_sheet("a.xlsx", "topic"), [9], "b.xlsx")
    book = openpyxl.load_workbook("b.xlsx")
    book.active["E9"] = new_class
    book.save("b.xlsx")
    write_suggestions(read_sheet("b.xlsx", "topic"), [10], "c.xlsx")
    book = openpyxl.load_workbook("c.xlsx")
    [rule] = book.active.data_validations.dataValidation
    assert (rule.sqref, rule.showErrorMessage) == ("E2:E25", False)
    offered = rule.formula1.strip('"').split(",")
    if new_class != "other":
        [(title, cells)] = book.defined_names[rule.formula1].destinations
        offered = [cell.value for [cell] in book[title][cells]]
    assert offered == sorted([*TOPICS, new_class])
    assert [cell.row for cell in book.active["E"] if cell.fill.patternType] == [10]


def test_the_filter_spans_the_users_columns_to_the_right_of_ours():
    save_csv([[*HEADER, "suggested_topic", "note"], *([*row, "", "seen"] for row in tickets())])
    write_suggestions(read_sheet("a.csv", "topic"), [9], "b.xlsx")
    assert openpyxl.load_workbook("b.xlsx").active.auto_filter.ref == "A1:G25"


def test_one_sheet_can_be_written_twice():
    workbook().save("a.xlsx")
    sheet = read_sheet("a.xlsx", "topic")
    write_predictions(sheet, pd.DataFrame({"predicted": "a", "confidence": 1.0}, [9]), "b.xlsx")
    write_suggestions(sheet, [9], "c.xlsx")
    assert list(pd.read_excel("c.xlsx")) == [*HEADER, "suggested_topic"]


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
@pytest.mark.parametrize("column", ["suggested", "predicted", "confidence", "checksum"])
def test_a_class_typed_into_our_column_stops_the_command_until_it_is_the_label(
    cotrain, column, ending
):
    save_csv([HEADER, *tickets()])
    write_suggestions(read_sheet("a.csv", "topic"), [9, 12], "b.csv")
    predict("b.csv", "c.csv")
    rows = load_csv("c.csv")
    rows[8][rows[0].index(f"{column}_topic")] = "login"
    write_table(Path(f"d.{ending}"), pd.DataFrame(rows[1:], columns=rows[0]))
    for command in ("suggest", "predict", "compare"):
        status, said = cotrain(f"{command} d.{ending} --output out.csv")
        assert (status, Path("out.csv").exists()) == (1, False)
        assert "'login' in row 9 (ticket 1021). Classes belong in the column 'topic'" in said
    rows[8][4] = "Login"
    write_table(Path(f"e.{ending}"), pd.DataFrame(rows[1:], columns=rows[0]))
    assert read_sheet(f"e.{ending}", "topic").target[9] == "login"


@pytest.mark.parametrize("typed", [("0", "2"), ("2", "2")])
def test_classes_that_are_numbers_are_not_taken_for_our_own(typed):
    rows = [[*row[:4], row[4] and i % 3, ""] for i, row in enumerate(tickets())]
    rows[10][5], rows[11][5] = typed
    save_csv([[*HEADER, "suggested_topic"], *rows])
    with pytest.raises(ValueError, match=r"'suggested_topic' were typed over.* row 12 "):
        read_sheet("a.csv", "topic")


def test_the_first_releases_columns_keep_their_meaning():
    marks = ["done", "1", "random 1", "", "2", "", "random 2", "3"] + [""] * 16
    rows = [
        [*row, mark, row[4] or "login", "0.7500"]
        for row, mark in zip(tickets(), marks, strict=True)
    ]
    save_csv([[*HEADER, "suggested_topic", "predicted_topic", "confidence_topic"], *rows])
    sheet = read_sheet("a.csv", "topic")
    assert list(sheet.data) == ["text", "zip", "net"]
    assert sheet.data.index[was_suggested(sheet)].tolist() == [2, 3, 6]
    assert sheet.data.index[was_drawn(sheet)].tolist() == [4]
    assert "Corrections belong in topic" in repr(sheet)


@pytest.mark.parametrize(
    "cell",
    [
        "07030",
        "4000123412341234567",
        "+4930123",
        "12E3",
        "10-19",
        "SEPT2",
        "+ve",
        "2020-03-02 10:11:12",
    ],
)
def test_a_csv_that_a_spreadsheet_would_damage_is_copied_as_a_workbook(cotrain, cell):
    rows = [[*row[:2], "plain", *row[3:]] for row in tickets()]
    save_csv([HEADER, *rows])
    assert "Wrote a-round1.csv" in cotrain("suggest a.csv -n 2")[1]
    rows[3][2] = cell
    save_csv([HEADER, *rows])
    assert f"{cell!r} in row 5 of column 'zip'" in cotrain("suggest a.csv -n 2")[1]
    assert openpyxl.load_workbook("a-round1.xlsx").active["C5"].value == cell
    assert "name a .xlsx file" in cotrain("suggest a.csv -n 2 --output b.csv")[1]


def test_a_csv_copied_as_a_workbook_never_changes_a_number_silently():
    rows = [f"{i},5;{f'{i}.234' if i % 2 else i + 900} €;{'ab'[i % 2]}" for i in range(1, 9)]
    Path("a.csv").write_text("\n".join(["x;y;topic", *rows]), "utf-8")
    sheet = read_sheet("a.csv", "topic")
    write_suggestions(sheet, [2], "b.xlsx")
    with pytest.raises(ValueError, match="--decimal"):
        read_sheet("b.xlsx", "topic")
    pd.testing.assert_frame_equal(read_sheet("b.xlsx", "topic", decimal=",").data, sheet.data)


def test_a_csvs_cells_and_rows_are_unchanged_apart_from_a_guard_that_is_named(cotrain):
    rows = [["My tickets"], [], HEADER, *([*map(str, row)] for row in tickets())]
    rows[5][1], rows[6][1], rows[7][1] = "  two spaces", 'he said, "no"\nand left', "a\vb\rc"
    rows.insert(9, [])
    save_csv(rows)
    predict("a.csv", "b.csv")
    assert [row[:5] for row in load_csv("b.csv")] == rows
    predict("a.csv", "b.xlsx")
    predict("b.xlsx", "c.csv")
    assert [row[1] for row in load_csv("c.csv")[2:] if row] == [row[1] for row in rows[2:] if row]
    save_csv([[cell.replace("login", "+ve") for cell in row] for row in rows])
    said = cotrain("predict a.csv --output d.csv")[1]
    assert "an apostrophe will go before" in said
    assert "'+ve' in row 5 of column 'topic'" in said
    assert read_sheet("d.csv", "topic").target[5] == "+ve"


def test_a_space_before_a_quoted_cell_is_no_part_of_it():
    Path("a.csv").write_text('size, text, topic\n5", "a, ""b"", c", x\n7", "d, e", y\n', "utf-8")
    assert read_sheet("a.csv", "topic").columns["text"].tolist() == ['a, "b", c', "d, e"]


@pytest.mark.parametrize("command", ["suggest", "predict", "compare"])
@pytest.mark.parametrize(
    ("text", "output"),
    [("long " * 7000, "b.xlsx"), ("cut \ud83d", "b.csv"), ("cut \ud83d", "b.parquet")],
    ids=["long", "csv", "parquet"],
)
def test_a_cell_that_cannot_be_written_is_found_before_the_fit(
    cotrain, monkeypatch, command, text, output
):
    rows = tickets()
    rows[3][1] = text
    Path("a.json").write_text(json.dumps([dict(zip(HEADER, row, strict=True)) for row in rows]))
    monkeypatch.setattr("cotrain.cli.table.pose", lambda *_, **__: pytest.fail("The fit began"))
    status, said = cotrain(f"{command} a.json --output {output}")
    assert status == 1
    assert f"in row 5 of column 'text' cannot be written to {output}" in said
    predict("a.json", "b.json")
    assert json.loads(Path("b.json").read_text())[3]["text"] == text


def test_a_class_that_the_second_files_encoding_lacks_is_found_before_the_fit(cotrain):
    save_csv(
        [HEADER, *([*row[:4], row[4].replace("login", "登录")] for row in tickets())],
        encoding="utf-16",
    )
    save_csv([HEADER, *tickets()], "b.csv")
    said = cotrain("predict a.csv --new b.csv --encoding cp1252 --output c.csv")[1]
    assert "'登录' among the names and labels cannot be written to c.csv" in said


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
@pytest.mark.parametrize("n_rows", [10, 400])
def test_a_full_disk_is_one_line_and_leaves_no_file(n_rows):
    workbook(tickets(n_rows)).save("a.xlsx")
    program = (
        "import resource, sys; from cotrain.cli import main; "
        "resource.setrlimit(resource.RLIMIT_FSIZE, (4500, 4500)); "
        "sys.exit(main('suggest a.xlsx --label topic --random --quiet'.split()))"
    )
    result = subprocess.run([sys.executable, "-B", "-c", program], capture_output=True, text=True)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1), result.stderr
    assert "File too large" in result.stderr
    assert [path.name for path in Path().iterdir()] == ["a.xlsx"]
