"""suggest, predict and compare, from file to file."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

from cotrain.cli import main
from cotrain.datasets import make_two_view_documents
from tests.browsing import DESK, PHONE, QUIET, find_chromium, open_browser
from tests.test_advice import batches


@pytest.fixture
def cotrain(capsys, tmp_path, monkeypatch):
    """Run a command that must succeed, in an empty folder; return its output on one line."""
    monkeypatch.chdir(tmp_path)

    def run(line, *more):
        status, (out, err) = main([*line.split(), *more, "--quiet"]), capsys.readouterr()
        assert (status, err) == (0, "")
        return " ".join(out.split())

    return run


@pytest.fixture(scope="module")
def mail():
    """Generated documents with their true ``kind``."""
    data = make_two_view_documents(160, class_shares=(0.5, 0.5), random_state=1000)
    return data.data.assign(kind=np.array(["ham", "spam"])[data.target])


def partly(table, n=24):
    return table.assign(kind=table["kind"].where(np.arange(len(table)) < n))


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_the_loop_goes_from_no_labels_to_a_filled_in_file(cotrain, mail, ending):
    def load(name):
        return (pd.read_csv if ending == "csv" else pd.read_excel)(f"{name}.{ending}")

    def save(table, name):
        (table.to_csv if ending == "csv" else table.to_excel)(f"{name}.{ending}", index=False)

    save(mail[["page"]], "mail")
    names = ["mail", "mail-round1", "mail-round2", "mail-round3"]
    for number, option in enumerate(["-n 8", "-n 8", "-n 20 --random"]):
        out = cotrain(f"suggest {names[number]}.{ending} --label kind {option}")
        table = load(names[number + 1])
        assert list(table) == ["page", "kind", "suggested_kind"]
        assert table["page"].tolist() == mail["page"].tolist()
        marked = table["suggested_kind"].notna() & table["kind"].isna()
        assert marked.sum() == int(option.split()[1])
        assert f"go to rows {', '.join(map(str, table.index[marked] + 2))}." in out
        save(table.assign(kind=mail["kind"].where(marked, table["kind"])), names[number + 1])

    marks = load(names[3])["suggested_kind"]
    assert [sum(marks == "done"), sum(marks == "done random")] == [10, 6]
    out = cotrain(f"compare {names[2]}.{ending} --label kind")
    assert "Of the predictions for 144 unlabeled rows" in out
    out = cotrain(f"compare {names[3]}.{ending} --label kind --output compared.{ending}")
    assert "Text: page Left out (an earlier suggestion): suggested_kind" in out
    out = cotrain(f"predict {names[3]}.{ending} --label kind --output filled.{ending}")
    filled = load("filled")
    pd.testing.assert_frame_equal(filled, load("compared"))
    assert np.mean(filled["predicted_kind"] == mail["kind"]) > 0.8
    low, high = map(int, re.search(r" spam \d+ \d+ \((\d+) to (\d+)\)", out).groups())
    assert low < 100 * np.mean(mail["kind"] == "spam") < high
    assert "(an earlier prediction)" in cotrain(f"compare filled.{ending} --label kind")


@pytest.mark.slow
def test_stated_shares_are_used_and_accepted_rows_are_marked(cotrain, mail, capsys):
    partly(mail, 80).to_csv("mail.csv", index=False)
    out = cotrain("predict mail.csv --label kind --output out.csv --shares SPAM=45% --accept 80")
    assert re.search(r" spam \d+ 45 \(45 to 45\)", out)
    accepted = pd.read_csv("out.csv").query("triage_kind == 'accept'")
    assert f'{len(accepted)} rows are marked "accept"' in out
    assert np.mean(accepted["predicted_kind"] == mail["kind"][accepted.index]) >= 0.8
    for shares, cause in (("eggs=3%", "no row has that label"), ("ham=.5,spam=.1", "up to 60%")):
        assert main(["compare", "mail.csv", "--label", "kind", "--shares", shares]) == 1
        assert cause in capsys.readouterr().err


@pytest.mark.parametrize("option", ["--accept=0.95", "--accept=100", "--shares=a=3", "--shares=a"])
def test_a_goal_or_share_that_cannot_be_meant_is_refused(option, capsys):
    with pytest.raises(SystemExit):
        main(["compare", "mail.csv", "--label", "kind", option])
    assert "is not" in capsys.readouterr().err


def test_a_users_own_column_in_a_first_version_file_is_not_taken_for_ours(cotrain, mail):
    ours = {"predicted_kind": "ham", "confidence_kind": 0.5}
    partly(mail).assign(triage_kind=["now", "later"] * 80, **ours).to_csv("a.csv", index=False)
    assert "Categories: triage_kind" in cotrain("predict a.csv --label kind --output b.csv")
    assert pd.read_csv("b.csv")["triage_kind"].tolist() == ["now", "later"] * 80


@pytest.mark.slow
def test_a_spreadsheets_file_gives_the_clean_files_result(cotrain, mail):
    table = partly(mail)
    table.to_csv("clean.csv", index=False)
    table.loc[3, "kind"] = f" {table['kind'][3].upper()} "
    messy = "\ufeffMy mail;;\r\n;;\r\n" + table.to_csv(index=False, sep=";")
    Path("messy.csv").write_bytes(messy.encode())
    options = "--label kind --view page --view links"
    assert cotrain(f"compare messy.csv {options}") == cotrain(f"compare clean.csv {options}")


@pytest.mark.slow
def test_the_order_of_rows_and_columns_changes_no_result(cotrain, mail):
    table = partly(mail).assign(ticket=1000 + 3 * np.arange(160), size=np.arange(160) % 7 / 7)
    table.to_csv("a.csv", index=False)
    table.sort_values("links").iloc[:, ::-1].to_csv("b.csv", index=False, float_format="%.15g")
    for command in ["suggest", "suggest --random", "compare"]:
        results = []
        for name in "ab":
            out = cotrain(f"{command} {name}.csv --label kind --output out.csv")
            written = pd.read_csv("out.csv", index_col="ticket").drop(columns="size")
            written = written.sort_index().sort_index(axis=1)
            results.append((re.findall(r"\S+ \(\S+ to \S+\)", out), written.to_csv()))
            Path("out.csv").unlink()
        assert results[0] == results[1]


def test_a_second_file_needs_no_label_column_and_keeps_its_own_form(cotrain, mail):
    mail[:40].to_csv("old.csv", index=False)
    mail[40:][["links", "page"]].assign(more=1.5).to_csv("new.csv", index=False, sep=";")
    assert " new rows, " in cotrain("predict old.csv --label kind --new new.csv --output out.csv")
    written = pd.read_csv("out.csv", sep=";")
    assert list(written) == [
        "links",
        "page",
        "more",
        "predicted_kind",
        "confidence_kind",
        "triage_kind",
        "checksum_kind",
    ]
    assert np.mean(written["predicted_kind"] == mail["kind"][40:].to_numpy()) > 0.8


@pytest.mark.slow
def test_bags_take_one_label_categories_and_missing_values(cotrain):
    rng, bag = np.random.default_rng(0), np.arange(300) // 5
    is_witness = (np.arange(300) % 10) == 7  # one row of every other bag
    table = pd.DataFrame({"box": bag, "size": rng.normal(size=300).round(2) + 8 * is_witness})
    table["colour"] = rng.choice(["red", "blue", None], 300)
    table.loc[::10, "size"] = None
    truth = np.array(["sound", "faulty"])[bag % 2]
    table.assign(kind=np.where((table.index % 5 == 2) & (bag < 20), truth, "")).to_csv("a.csv")
    table[105:].assign(box=bag[:-105]).to_csv("b.csv")  # other bags under the same names
    out = cotrain("predict a.csv --label kind --bag box --output out.csv")
    assert "60 bags, 20 of them labeled" in out
    written = pd.read_csv("out.csv")
    assert written.groupby("box")["predicted_kind"].nunique().max() == 1
    assert np.mean(written["predicted_kind"] == truth) > 0.9
    cotrain("predict a.csv --label kind --bag box --new b.csv --output new.csv")
    assert np.mean(pd.read_csv("new.csv")["predicted_kind"] == truth[105:]) > 0.9
    assert "unlabeled bags, about" in cotrain("compare a.csv --label kind --bag box --balanced")
    assert "3 bags numbered" in cotrain("suggest a.csv --label kind --bag box -n 3")


@pytest.mark.slow
def test_groups_are_never_scored_against_their_own_rows(cotrain):
    X, y = batches()
    X.assign(label=y).to_csv("rows.csv", index=False)
    out = cotrain("compare rows.csv --label label --ignore batch")
    assert "Folds keep these groups together" in out
    assert "not surely better than always answering" in out
    cotrain("suggest rows.csv --label label --group batch -n 12")
    marked = pd.read_csv("rows-round1.csv").dropna(subset="suggested_label")
    assert marked["batch"][marked["suggested_label"].str.isdigit()].nunique() == 8
    assert marked["batch"].min() >= 20


@pytest.mark.slow
def test_the_report_loads_nothing_fits_a_phone_and_shows_text_as_text(cotrain, mail):
    markup, kind = "<img src=absent.png><b>{{ 7 * 7 }}", "</title><i>a & b</i>" + "x" * 60
    table = mail.assign(page=f"{markup} {'y' * 90} " + mail["page"]).replace({"spam": kind})
    partly(table, 40).rename(columns={"links": "<u>links"}).to_csv("mail.csv", index=False)
    out = cotrain("predict mail.csv --label kind --output out.csv --report page.html")
    address, requests = Path("page.html").resolve().as_uri(), []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_chromium(), args=QUIET).new_page()
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)
        assert requests == [address]
        assert page.locator("img, i, u, script").count() == 0
        assert markup in page.inner_text("#unsure")
        assert kind in page.inner_text("#classes")
        assert " ".join(page.inner_text("#verdict").replace("−", "-").split()) in out
        assert page.locator("#map circle").count() == 160
        assert page.locator("#curve circle").count() == 3
        written = pd.read_csv("out.csv")[40:]
        least = written["confidence_kind"][written["triage_kind"].isna()].idxmin()
        assert page.inner_text("#unsure li").split()[1].rstrip(":") == str(least + 2)
        for size in (PHONE, DESK):
            page.set_viewport_size(size)
            assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]
            for box in (figure.bounding_box() for figure in page.locator("figure svg").all()):
                assert 300 < box["width"] <= size["width"] - box["x"]


@pytest.mark.slow
def test_a_report_on_77_classes_opens_with_one_screen_and_fits_a_phone_and_paper(cotrain):
    # Generated: a cloud of points for each class.
    rng, truth = np.random.default_rng(0), np.resize(np.arange(77), 900)
    table = pd.DataFrame(rng.normal(size=(77, 8))[truth] + 0.5 * rng.normal(size=(900, 8)))
    table = table.add_prefix("m").assign(ticket_id=1000 + np.arange(900))
    names = [f"balance_not_updated_after_cheque_or_cash_deposit_{n}" for n in truth]
    table.assign(kind=names)[:500].to_csv("old.csv", index=False)
    table[500:].to_csv("new.csv", index=False)
    out = cotrain("predict old.csv --label kind --new new.csv --output out.csv --report page.html")
    assert "The 10 largest of 77 classes" in out
    with open_browser(PHONE) as (page, faults):
        page.goto(Path("page.html").resolve().as_uri())
        summary = page.locator("#summary")
        assert sum(map(summary.bounding_box().get, ["y", "height"])) <= PHONE["height"]
        assert not re.search("fold|baseline|t-SNE|points", summary.inner_text())
        assert page.locator("#classes tbody tr").count() == 77
        assert "was taken for" in page.inner_text("#confusion")
        assert page.locator(".key li").count() == 7
        for section, name, first in (("unsure", "new", 1498), ("doubts", "old", 998)):
            place = re.match(
                r"row (\d+) \(ticket_id (\d+)\) of (\w+)", page.inner_text(f"#{section} li")
            )
            assert (int(place[2]) - int(place[1]), place[3]) == (first, name)
        for medium, width in (("screen", PHONE["width"]), ("print", 680)):  # A4 within its margins
            page.emulate_media(media=medium)
            page.set_viewport_size({"width": width, "height": 900})
            rights = page.locator("td, th, li").evaluate_all(
                "all => all.map(cell => cell.getBoundingClientRect().right)"
            )
            assert max(rights) <= width
            assert page.locator("#classes tbody th").first.bounding_box()["width"] > 100
        assert faults == []


def test_a_file_with_no_label_column_gets_one_to_hold_corrections(cotrain):
    truth = np.arange(60) % 2
    table = pd.DataFrame({"size": truth + np.random.default_rng(0).normal(size=60).round(2) / 9})
    table.assign(rule=np.where(truth, "big", "small")).to_csv("rows.csv", index=False)
    out = cotrain("predict rows.csv --label kind --guess rule --output out.csv")
    written = pd.read_csv("out.csv")
    assert written.columns[2] == "kind"
    assert written["kind"].isna().all()
    assert all(repr(name) in out for name in written.columns[3:])


def test_suggest_names_a_later_round_that_it_does_not_read(cotrain):
    pd.DataFrame({"size": np.arange(60) / 7, "kind": ""}).to_csv("rows.csv", index=False)
    assert "is not read" not in cotrain("suggest rows.csv --label kind --random")
    assert "rows-round1.csv is not read" in cotrain("suggest rows.csv --label kind --random")
