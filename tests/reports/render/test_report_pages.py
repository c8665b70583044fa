import altair as alt
import polars as pl
import pytest
from browser import chromium, open_page  # noqa: F401

from truegreen.reports.charts.theme import chart_data
from truegreen.reports.render.blocks import (
    Badge,
    Bullets,
    Chart,
    Code,
    Diff,
    Document,
    Edit,
    Facts,
    Heading,
    Link,
    Message,
    Paragraph,
    Phrase,
    Section,
    Table,
    Tile,
    Tiles,
)
from truegreen.reports.render.document import write_document

AWKWARD = "=1|2 </script><!--<script><img src=x> \x1b[31mred\x1b[0m \x00 \"'"
SHOWN = "=1|2 </script><!--<script><img src=x> red \\x00 \"'"


def bars(label="cart"):
    frame = pl.DataFrame({"family": [label, "login"], "failures": [3, 1], "anchor": ["#inner", "#outer"]})
    chart = alt.Chart(chart_data(frame), width="container").mark_bar()
    return Chart(chart.encode(x="failures:Q", y="family:N", href="anchor:N", tooltip=["family:N"]), label)


def nested(*blocks):
    return Section("Outer", [Section("Inner", [Paragraph("the story"), *blocks], "inner")], "outer")


@pytest.fixture
def show(open_page, tmp_path):  # noqa: F811
    def show(*blocks, title="Report", **options):
        write_document(Document(title, title, blocks), tmp_path / "page.html")
        return open_page(tmp_path / "page.html", **options)

    return show


def first_column(page):
    return page.locator("tbody tr:visible td:first-child").all_text_contents()


def test_charts_draw_offline_and_text_stays_text(show):
    text = AWKWARD
    opened = show(
        Heading(text),
        Paragraph(text),
        Facts([[text, text]]),
        Table([text], [[text], [Badge(text, "bad")]]),
        Edit(text, "bad", [("why", text)], text, text, []),
        Tiles([Tile(text, text, text)]),
        Bullets([text, Phrase(Link(text, "end"), Code(text))]),
        bars(text),
        Section(text, [Message(text, ["</script>"]), Diff(text, "a", text), bars()], "end"),
        title=text,
    )
    page = opened.page
    assert opened.charts == [2, 2]
    assert page.title() == SHOWN
    assert page.locator("pre > mark").text_content() == "</script>"
    assert opened.text.count(SHOWN) == 24
    page.locator(".role-mark path").first.hover()
    assert page.locator("#tooltip dd").inner_text() == SHOWN
    assert page.locator("img").count() == 0
    assert (opened.errors, opened.requests) == ([], [])


@pytest.mark.parametrize(
    "ascending",
    [
        ["-3", "0.25", "0.5", "9", "1,200"],
        ["0%", "<1%", "1%", "9%", "99%", ">99%", "100%"],
        ["9.5 s", "at least 80 s", "2 min", "1.7 h"],
        ["$9.50", "$10.00", "$1,000.00"],
        ["9 of 90 (10%)", "3 of 4 (75%)", "1 of 1 (100%)"],
        ["9/900   (1%)", "8/40  (20%) [10–35%]", "1/1 (100%)"],
        ["30 h", "2 days", "1 week"],
        ["2025-12-31", "2026-01-02", "2026-01-10"],
        ["cart 2", "Cart 10", "login"],
    ],
    ids=lambda values: values[0],
)
def test_columns_sort_by_value_with_empty_cells_last(show, ascending):
    page = show(Table(["value"], [[value] for value in ["n/a", *ascending[1:], ascending[0]]])).page
    page.click("th button")
    assert first_column(page) == [*ascending, "n/a"]
    page.click("th button")
    assert first_column(page) == [*reversed(ascending), "n/a"]


def test_a_long_table_filters_and_sorts_over_all_its_rows(show):
    page = show(Table(["family", "n"], [[f"Cart-{n}", n] for n in range(100)])).page
    assert len(first_column(page)) == 25
    page.get_by_role("button", name="n").click()
    assert first_column(page)[:2] == ["Cart-99", "Cart-98"]
    page.fill("input", "cart-42")
    assert first_column(page) == ["Cart-42"]
    assert page.get_by_role("status").inner_text() == "1 of 100 rows"
    page.fill("input", "")
    page.get_by_text("Show all").click()
    assert len(first_column(page)) == 100


@pytest.mark.parametrize("link", ["li a", ".role-mark path"])
def test_a_link_unfolds_its_section_every_time(show, link):
    opened = show(bars(), Bullets([Phrase(Link("cart", "inner"), Link("no story", "absent"))]), nested())
    page, story = opened.page, opened.page.get_by_text("the story")
    assert page.locator("li a").all_text_contents() == ["cart"]
    for _ in range(2):
        story.wait_for(state="hidden")
        page.locator(link).first.click()
        story.wait_for(state="visible")
        page.click("#outer > summary")
    assert (opened.errors, opened.requests) == ([], [])


def test_a_diff_marks_the_words_that_changed(show):
    page = show(Diff("a.ts", "go();\nexpect(n).toBe(5);\n", "go();\nexpect(n).toBeTruthy();\n")).page
    assert page.locator("del mark").all_text_contents() == ["toBe(5"]
    assert page.locator("ins mark").all_text_contents() == ["toBeTruthy("]


def test_chart_labels_follow_the_page_into_the_dark_and_into_print(show):
    page = show(bars(), color_scheme="dark").page
    ink = "getComputedStyle(document.querySelector('svg text')).fill"
    assert page.evaluate(ink) == "rgb(228, 232, 238)"
    page.emulate_media(media="print")
    assert page.evaluate(ink) == "rgb(27, 34, 44)"


def test_nothing_is_wider_than_a_phone(show):
    long = "tests/" + "checkout" * 30
    blocks = [Heading(long), bars(long), Heading("B"), Table([long], [[long]]), Message(long)]
    page = show(*blocks, Section(long, []), title=long, viewport={"width": 360, "height": 700}).page
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert 280 < page.locator("svg").bounding_box()["width"] < 360
