"""Links, Back, taps and print, each in Chromium and in Firefox."""

import altair as alt
import polars as pl
import pytest
from browser import chromium  # noqa: F401
from readers import eventually, firefox, reader  # noqa: F401

from truegreen.reports.charts.theme import chart_data
from truegreen.reports.render.blocks import (
    Bullets,
    Chart,
    Document,
    Edit,
    Figure,
    Heading,
    Link,
    Paragraph,
    Section,
    Table,
    Tile,
    Tiles,
)
from truegreen.reports.render.document import write_document

PHONE = 390
FILLER = [Paragraph("filler")] * 40
CELL = ".role-mark path"


@pytest.fixture
def show(reader, tmp_path):  # noqa: F811
    def show(*blocks, fragment="", width=1280):
        write_document(Document("Report", "", blocks), tmp_path / "page.html")
        reader.open(tmp_path / "page.html", fragment, width)
        return reader

    return show


def cells():
    frame = pl.DataFrame({"family": ["cart", "login"], "at": [1, 3], "anchor": ["#inner", "#absent"]})
    chart = alt.Chart(chart_data(frame), width="container").mark_square(size=60)
    return Chart(chart.encode(x="at:Q", y="family:N", href="anchor:N", tooltip=["family:N"]), "Cells")


def story():
    return Section("Outer", [*FILLER, Section("Inner", [Paragraph("the story")], "inner")], "outer")


def card(title):
    return Edit(title, "bad", [], "toBe(5)", "toBeTruthy()", [])


def test_a_link_unfolds_its_target_and_back_returns_to_the_link(show):
    # The story lies above the links, so unfolding it moves them.
    links = [Bullets([Link("cart", "inner")]), Tiles([Tile("Red", "2", leads_to="inner")]), cells()]
    page = show(Heading("Start", anchor="start"), story(), *FILLER, *links, *FILLER, fragment="#start")
    for link in ("li a", ".tiles b", CELL):
        page.on(link, "it.scrollIntoView({block: 'center'})")
        place = page.top(link)
        page.click(link)
        eventually(lambda: page.in_view("#inner p"))
        page.evaluate("history.back()")
        eventually(lambda link=link, place=place: abs(page.top(link) - place) < 2)
        assert page.evaluate("location.hash") == "#start"
        page.on("#outer", "it.open = false")


def test_back_returns_from_the_contents_and_from_a_link_to_the_current_address(show):
    blocks = [Heading("A", anchor="a"), *FILLER, Bullets([Link("up", "a")]), *FILLER, Heading("B"), *FILLER]
    page = show(*blocks, fragment="#a")
    for link in ("li a", "nav a:last-child"):
        page.on("li", "it.scrollIntoView({block: 'center'})")
        place = page.top("li")
        page.click(link)
        eventually(lambda: not page.in_view("li"))
        page.evaluate("history.back()")
        eventually(lambda place=place: abs(page.top("li") - place) < 2)


def test_a_sections_own_link_is_an_address_that_survives_a_reload(show):
    page = show(*FILLER, story(), *FILLER, fragment="#outer")
    page.click("#inner .own")
    eventually(lambda: page.evaluate("location.hash") == "#inner")
    page.reload()
    eventually(lambda: page.in_view("#inner p"))


def test_a_search_reads_folded_text_and_gives_way_to_a_link(show):
    stories = [Section(name, [Paragraph(f"{name}-error")], name, searchable=True) for name in ("cart", "pay")]
    page = show(Bullets([Link("cart", "cart")]), *stories)
    page.search("input", "PAY-error")
    assert (page.in_view("#cart"), page.in_view("#pay")) == (False, True)
    assert page.on("[role=status]", "it.textContent") == "1 of 2 match"
    page.click("li a")
    eventually(lambda: page.in_view("#cart p"))
    assert page.on("input", "it.value") == ""


def test_a_search_narrows_a_match_to_the_parts_that_hold_the_words(show):
    steps = [Section("Step", [Paragraph(error)], error) for error in ("timeout", "refused")]
    stories = [Section("cart", steps, unfolded=True, searchable=True), Section("pay", [], searchable=True)]
    page = show(Bullets([Link("first", "timeout")]), *stories)
    page.search("input", "cart")
    assert (page.in_view("#timeout"), page.in_view("#refused")) == (True, True)
    page.search("input", "cart refused")
    assert (page.in_view("#timeout"), page.in_view("#refused")) == (False, True)
    page.click("li a")
    eventually(lambda: page.in_view("#timeout p"))


@pytest.mark.parametrize("words", ["", "row-3"], ids=["cut", "filtered"])
def test_a_link_reaches_a_row_that_the_table_hides(show, words):
    names = [f"row-{n}" for n in range(100)]
    page = show(Bullets([Link("last", "row-99")]), Table(["name"], [[name] for name in names], names))
    page.search("input", words)
    assert not page.in_view("#row-99")
    page.click("li a")
    eventually(lambda: page.in_view("#row-99"))


def test_a_tap_near_a_mark_shows_its_tooltip_and_a_second_follows_its_link(show):
    page = show(cells(), *FILLER, story(), width=PHONE)
    page.tap(CELL, beside=12)
    eventually(lambda: page.in_view("#tooltip"))
    assert page.on("#tooltip dd", "it.textContent") == "cart"
    assert page.on("#tooltip", "it.getBoundingClientRect().right") <= PHONE
    assert page.evaluate("location.hash") == ""
    page.tap("h1")
    eventually(lambda: not page.in_view("#tooltip"))
    page.tap(CELL)
    eventually(lambda: page.in_view("#tooltip"))
    page.tap(CELL, beside=6)
    eventually(lambda: page.in_view("#inner p"))


def test_on_a_phone_a_table_keeps_its_first_column_and_a_tile_its_words(show):
    table = Table(["name", *"abcdefgh"], [["tests/" + "checkout" * 9, *[Figure("17/42 (40%)")] * 8]])
    page = show(Tiles([Tile("Cost", "$1,234,567.89"), Tile("Flaky", "unknown")]), table, width=PHONE)
    page.on(".table", "it.scrollLeft = 2000")
    first, last = (page.on(cell, "it.getBoundingClientRect().toJSON()") for cell in ("td", "td:last-child"))
    assert 0 < first["left"] < first["right"] < last["left"] < last["right"] < PHONE
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE
    assert page.evaluate("[...document.querySelectorAll('.tiles b')].every(b => b.offsetHeight < 30)")


def test_print_repeats_headers_and_breaks_no_figure(show):
    rows = [["line\n" * 5 + "checkout" * 9, *[Figure("$14.51")] * 9] for _ in range(30)]
    tiles = Tiles([Tile("Spent", "$1,014.51"), Tile("Flaky", "unknown")] * 4)
    pages = show(tiles, Table(["Family", *["Cost"] * 9], rows)).printed()
    with_rows = [page for page in pages if "$14.51" in page]
    assert len(with_rows) > 2
    assert all("Family" in page and page.count("Cost") == 9 for page in with_rows)
    assert [sum(page.count(text) for page in pages) for text in ("$14.51", "$1,014.51", "unknown")] == [
        270,
        4,
        4,
    ]


def test_print_has_the_evidence_and_what_the_reader_unfolded(show):
    stories = [Section(name, [card(f"{name}-card")], name, searchable=True) for name in ("cart", "pay")]
    detail = Section("Detail", [Paragraph("small-print")])
    table = Table(["n"], [[f"row-{n}"] for n in range(100)])
    page = show(Section("Findings", [card("evidence-card")], "findings"), detail, *stories, table)
    page.click("#pay b")
    text = "".join(page.printed())
    assert all(shown in text for shown in ("evidence-card", "pay-card", "Detail (folded)", "25 of 100 rows"))
    assert not any(hidden in text for hidden in ("cart-card", "small-print", "row-25"))
    eventually(lambda: not page.on("#findings", "it.open"))
