"""The built site, as files and in headless Chromium with the network blocked."""

import re
from html.parser import HTMLParser
from urllib.parse import unquote, urlsplit

import pytest
from playwright.sync_api import expect

from chapters._ext.pages import read_page
from tests.browsing import DESK, PHONE, RAW_MARKUP, built_book, find_chromium, open_browser
from tests.test_notebooks import NOTEBOOKS
from tests.test_slides import DECKS

pytestmark = pytest.mark.slow

FAULTS = r"""async () => {
    await window.MathJax?.startup?.promise;
    const article = document.querySelector("article.bd-article"), faults = [];
    const report = (fault, selector, isFaulty = () => true) => faults.push(
        ...[...article.querySelectorAll(selector)].filter(isFaulty)
            .map(node => `${fault}: ${node.outerHTML.slice(0, 150)}`));
    report("raw TeX", ".math", node => !node.querySelector("mjx-container"));
    report("bad TeX", "mjx-merror, mjx-mtext[style*='red'], [mathcolor='red']");
    report("missing image", "img", image => !image.naturalWidth);
    report("no alt text", "img", image => !image.alt || image.alt.includes("_images/"));
    report("missing value", ".pasted-text", node => /^\s*$|\b(nan|None)\b/.test(node.textContent));
    report("unknown markup", ".problematic, .system-message");
    const prose = article.cloneNode(true);
    prose.querySelectorAll("pre, code, .pre, style, script, .math").forEach(node => node.remove());
    faults.push(...(prose.textContent.match(RAW) ?? []).map(text => `raw markup: ${text}`));
    article.querySelectorAll("details").forEach(node => { node.open = true; });
    for (const node of article.querySelectorAll(".toggle")) node.classList.remove("toggle-hidden");
    const root = document.documentElement;
    if (root.scrollWidth > root.clientWidth) faults.push(`scrolls sideways: ${root.scrollWidth}`);
    report("cut formula", "span.math mjx-math", node => node.getBoundingClientRect().right
        > node.closest("p")?.getBoundingClientRect().right + 2 && !node.closest("table"));
    return faults;
}""".replace("RAW", RAW_MARKUP)
FAULTY_SLIDES = """() => [...document.querySelectorAll(".body")]
    .filter(body => body.scrollHeight > body.clientHeight || body.scrollWidth > body.clientWidth
        || parseFloat(getComputedStyle(body).fontSize) < 22
        || /\\\\[([]|[$*]|\\{\\{/.test(body.innerText)
        || body.querySelector("mjx-merror, .math:not(:has(mjx-container))")
        || [...body.querySelectorAll("img")].some(image => !image.naturalWidth))
    .map(body => body.textContent.slice(0, 100))"""


class Links(HTMLParser):
    """The anchors that a page offers, and the addresses that it uses."""

    def __init__(self, path):
        super().__init__()
        self.anchors, self.addresses = {""}, []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attrs):
        attributes = dict(attrs)
        self.anchors.add(attributes.get("id"))
        self.addresses += [(tag, attributes[key]) for key in ("href", "src") if attributes.get(key)]


def broken_links(site):
    """Addresses that lead nowhere, and anything but a plain link that needs the network."""
    paths = [*site.glob("*.html"), *site.glob("chapters/*.html"), *site.glob("slides/*.html")]
    pages, broken = {path.resolve(): Links(path) for path in paths}, []
    for path, page in pages.items():
        for tag, address in page.addresses:
            url = urlsplit(address)
            if url.scheme or url.netloc:
                works = tag == "a" or url.scheme == "data"
            else:
                target = (path.parent / unquote(url.path)).resolve() if url.path else path
                anchors = pages[target].anchors if target in pages else {url.fragment}
                works = target.is_file() and unquote(url.fragment) in anchors
            if not works:
                broken.append(f"{path.name}: {address}")
    return broken


@pytest.fixture
def site(tmp_path_factory):
    return built_book(tmp_path_factory) / "html"


def article(site, name):
    path = site / "chapters" / f"{name}.html"
    return read_page(path, path).article


def test_every_page_is_whole_and_fits_a_phone(site):
    paths = sorted(site.glob("chapters/*.html"))
    assert {path.stem for path in NOTEBOOKS} < {path.stem for path in paths}
    assert broken_links(site) == []
    with open_browser(PHONE) as (page, faults):
        page.on("requestfailed", lambda request: faults.append(f"missing {request.url}"))
        for path in paths:
            page.goto(path.as_uri())
            faults += [f"{path.name}: {fault}" for fault in page.evaluate(FAULTS)]
    assert faults == []


def test_a_reader_finds_the_way_on_a_phone(site):
    with open_browser(PHONE) as (page, faults):
        page.goto((site / "index.html").as_uri())
        page.wait_for_url("**/welcome.html")
        link = page.locator(".bd-docs-nav a[href^='09-']")
        expect(link).not_to_be_in_viewport()
        page.locator("button.primary-toggle:visible").click()
        link.click()
        page.wait_for_url("**/09-*.html")

        page.locator("button.secondary-toggle:visible").click()
        page.locator("dialog[open] a", has_text="Exercises").click()
        expect(page.locator("dialog[open]")).to_have_count(0)

        solution = page.locator(".solution").first
        solution.locator(".admonition-title").first.click()
        expect(solution).not_to_have_class(re.compile("toggle-hidden"))
        assert page.url.endswith("#exercises")

        frame = page.locator(".output.scrolls:visible").first
        frame.scroll_into_view_if_needed()
        frame.evaluate("frame => { frame.scrollLeft = frame.scrollWidth; }")
        expect(frame.locator("tbody tr").first.locator("th").last).to_be_in_viewport(ratio=0.5)

        page.goto((site / "chapters" / "scorecard.html").as_uri())
        expect(page.locator("table.stacked").first).to_be_visible()
    assert faults == []


def test_wide_tables_and_the_commands_output_fit_a_laptop(site):
    cut = """nodes => nodes.filter(node => node.scrollWidth > node.clientWidth + 1)
        .map(node => node.textContent.slice(0, 80))"""
    with open_browser(DESK) as (page, faults):
        for name in ("12-your-own-data", "14-pretrained-features"):
            page.goto((site / "chapters" / f"{name}.html").as_uri())
            page.evaluate("fitToScreen()")
            faults += page.locator(".output:visible, .output pre:visible").evaluate_all(cut)
    assert faults == []


def test_search_leads_first_to_the_definition_in_any_spelling(site):
    first = {
        "kappa": "kappa",
        "co-EM": "co-EM",
        "VC dimension": "VC dimension",
        "harmonic": "harmonic function",
        "Poisson": "Poisson learning",
        "regularization": "regularisation",
        "pseudolabel": "pseudo-label",
        "FewLabelClassifier": "FewLabelClassifier",
        "Laplacian": "Laplacian",
    }
    with open_browser(DESK) as (page, faults):
        page.goto((site / "chapters" / "welcome.html").as_uri())
        page.locator("button.search-button__button:visible").first.click()
        for words, name in first.items():
            page.locator("input[type=search]:visible").fill(words)
            page.keyboard.press("Enter")
            expect(page.locator("#found li a").first).to_have_text(name)
        expect(page.locator("#found li").first.locator("mjx-container").first).to_be_visible()
        assert "\\(" not in page.locator("#found").inner_text()
        assert page.locator("#found li a[href^='chapters/13-graphs.html#']").count()
        page.locator("#found li a").first.click()
        expect(page.locator("dl.glossary dt:target")).to_contain_text("Laplacian")
    assert faults == []


def test_numbers_tell_their_chapter_and_chapters_and_terms_are_links(site):
    for path in NOTEBOOKS:
        number = int(path.name[:2])
        text = article(site, path.stem)
        labels = [label.get_text().strip() for label in text.select(".caption-number")]
        assert f"Exercise {number}.1" in labels
        assert len(set(labels)) == len(labels)
        assert all(re.fullmatch(rf"\S+ {number}\.\d+", label) for label in labels), labels
        terms = [link["href"] for link in text.select("a.term")]
        assert len(set(terms)) == len(terms) > 0
        assert not re.search(r'class="[^"]*term[^>]*>view</a> that', str(text))
    links = {a.get_text(): a["href"] for a in article(site, "glossary").select("dd a")}
    assert links["chapter 5"] == "05-web-pages.html"


def test_the_api_page_has_the_true_names_of_attributes(site):
    selector = "dt:-soup-contains('Attributes') + dd strong"
    fields = [
        field for name in ("api", "api-book") for field in article(site, name).select(selector)
    ]
    assert {"n_iter_", "classes_"} <= {name for f in fields for name in f.get_text().split(", ")}


def test_each_chapter_links_to_its_slides_and_a_room_can_read_them(site):
    with open_browser(DESK) as (page, faults):
        for source in DECKS:
            (path,) = site.glob(f"slides/{source.stem}*.html")
            home = path.name if source.stem.isdigit() else "teaching.html"
            assert f'href="../slides/{path.name}"' in (site / "chapters" / home).read_text("utf-8")
            page.goto(path.as_uri())
            page.locator("body.fitted").wait_for()
            faults += [f"{path.name}: {text}" for text in page.evaluate(FAULTY_SLIDES)]
        page.goto((site / "slides" / "lecture.html").as_uri())
        assert page.locator(".slide img").count() >= 4
        page.keyboard.press("ArrowRight")
        expect(page.locator(".slide").nth(1)).to_be_in_viewport(ratio=0.99)
    assert faults == []


def test_the_checks_notice_a_broken_page(tmp_path):
    (tmp_path / "page.html").write_text(
        r"""<link rel="icon" href="data:,"><article class="bd-article">
        <span class="math">\(x\)</span> $y$ <span class="pasted-text"></span>
        <img src="absent.png"> <a href="#nowhere">link</a> <p><span class="math"><mjx-container>
        <mjx-math style="display: block; width: 500px">wide</mjx-math></mjx-container></span>""",
        encoding="utf-8",
    )
    assert broken_links(tmp_path) == ["page.html: absent.png", "page.html: #nowhere"]
    with open_browser(PHONE) as (page, _):
        page.goto((tmp_path / "page.html").as_uri())
        found = [fault.partition(":")[0] for fault in page.evaluate(FAULTS)]
    assert found == [
        "raw TeX",
        "missing image",
        "no alt text",
        "missing value",
        "raw markup",
        "scrolls sideways",
        "cut formula",
    ]


@pytest.mark.parametrize(("ci", "outcome"), [("true", pytest.fail), ("", pytest.skip)])
def test_a_missing_browser_skips_but_fails_in_ci(ci, outcome, monkeypatch):
    monkeypatch.setenv("CI", ci)
    monkeypatch.setenv("PATH", "")
    with pytest.raises((pytest.fail.Exception, pytest.skip.Exception), match="chromium") as caught:
        find_chromium()
    assert caught.type is outcome.Exception
