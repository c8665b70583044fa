import gzip
import html
import io
import json
import re
from datetime import datetime
from decimal import Decimal
from typing import get_args

import altair as alt
import polars as pl
import pytest
import vl_convert
from markdown_it import MarkdownIt
from rich.console import Console

from truegreen.cli.documents import check_output, output_document
from truegreen.core.errors import UsageError
from truegreen.reports.charts.bundle import chart_library
from truegreen.reports.charts.theme import chart_data
from truegreen.reports.render.anchors import anchor_for
from truegreen.reports.render.blocks import (
    Badge,
    Block,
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
from truegreen.reports.render.document import render_html, render_markdown, write_document
from truegreen.reports.render.excerpts import diff_lines, message_pieces
from truegreen.reports.render.terminal import print_blocks

SMALL = Document("Café", "this week", [Paragraph("All green.")])
AWKWARD = "=1|2 </script></details><img src=x> \x1b[31mred\x1b[0m \x00 [bold] \ud800"
SHOWN = r"=1|2 </script></details><img src=x> red \x00 [bold] \ud800"


def every_block(text):
    return [
        Heading(text),
        Paragraph(text),
        Facts([[text, text]]),
        Table([text], [[text]]),
        Edit(text, "bad", [("why", text)], text, text, []),
        Tiles([Tile(text, text, text)]),
        Bullets([text, Phrase("see ", Link(text, "there"), Code(text))]),
        Chart(alt.Chart({"values": []}).mark_bar(), text, Table(["a"], [[text]])),
        Message(text, ["red"]),
        Diff(text, "a", text),
        Section(text, [], badges=[Badge(text, "bad")]),
    ]


def markdown_as_html(*blocks):
    return MarkdownIt("commonmark").enable("table").render(render_markdown(Document("T", "", blocks)))


def test_the_examples_cover_every_kind_of_block():
    assert set(map(type, every_block("x"))) == set(get_args(Block))


@pytest.mark.parametrize("block", every_block(AWKWARD), ids=lambda block: type(block).__name__)
def test_text_stays_text_in_markdown_and_the_terminal(block):
    page = markdown_as_html(block)
    assert html.escape(SHOWN, quote=False) in page
    assert "<img" not in page
    console = Console(file=io.StringIO(), width=200)
    print_blocks([block], console)
    assert SHOWN in console.file.getvalue()
    assert not re.search("[\x00\x1b]", page + console.file.getvalue())


@pytest.mark.parametrize("text", ["@smoke", "#12", "GH-12", "https://shop.test", "www.shop.test", ":tada:"])
def test_markdown_notifies_nobody_and_links_to_nothing(text):
    page = markdown_as_html(Paragraph(text), Table(["a"], [[text]]), Section(text, []))
    assert page.count(f"<code>{text}</code>") == page.count(text) == 3


@pytest.mark.parametrize(
    "text", ["`@a`", "```#1 `x`", "@a|@b", "(http://a/<img>_b_*c*\\), then", "` @a ``#1"]
)
def test_markdown_that_holds_a_reference_reads_as_it_was_written(text):
    page = markdown_as_html(Paragraph(text), Table(["a"], [[text]]), Section(text, []))
    assert html.unescape(re.sub("<[^>]*>", "", page)).count(text) == 3
    assert not re.search("@|#1|://|<img", re.sub("<code>.*?</code>", "", page))


def test_long_markdown_fits_a_comment_and_keeps_its_last_chapter():
    stories = [Section(f"family {n}", [Message("échec " * 100)]) for n in range(5000)]
    table = Table(["n"], [[n] for n in range(5000)])
    blocks = [Heading("All"), table, Heading("Stories"), *stories, Heading("Next"), Bullets(["Fix it."])]
    text = render_markdown(Document("T", "", blocks))
    assert 60_000 < len(text.encode()) <= 65_536
    shown = text.count("<details>")
    assert shown == text.count("</details>")
    assert f"{5000 - shown:,} more sections left out" in text
    assert "4,970 more rows left out" in text
    assert text.endswith("## Next\n\n- Fix it.\n")


@pytest.mark.parametrize(
    "blocks",
    [
        [Section("one", [Message("x" * 1000)] * 500)],
        [Heading("h" * 100), Paragraph("p" * 1000)] * 500,
        [Facts([["a", "b" * 100_000]])],
        [Table(["a"] * 20, [["<" * 1000] * 20] * 50)],
    ],
    ids=["section", "chapters", "facts", "table"],
)
def test_markdown_of_any_shape_fits_and_says_what_it_left_out(blocks):
    text = render_markdown(Document("T", "", blocks))
    assert len(text.encode()) <= 65_536
    assert "left out" in text
    assert text.count("<details>") == text.count("</details>")


def test_evidence_past_the_cut_is_still_shown():
    pieces = message_pieces(Message("a" * 50_000 + "ECONNREFUSED" + "b" * 50_000, ["ECONNREFUSED", "absent"]))
    assert [kind for kind, _ in pieces] == ["text", "cut", "text", "mark", "text", "cut"]
    assert pieces[3][1] == "ECONNREFUSED"
    assert "47,880 characters left out" in pieces[1][1]


def test_overlapping_marks_repeat_no_text():
    pieces = message_pieces(Message("\x1b[31mabc\x1b[0mdef", ["bcd", "cde", ""]))
    assert pieces == [("text", "a"), ("mark", "bcde"), ("text", "f")]


def test_a_diff_shows_the_change_deep_in_a_long_file_whatever_its_line_endings():
    lines = [f"step {n}" for n in range(1, 9001)]
    after = "\r\n".join(lines).replace("step 7000", "changed")
    assert list(map(str, diff_lines(Diff("a.ts", "\n".join(lines), after)))) == [
        "@@ line 6,998",
        *("  step 6998", "  step 6999", "- step 7000", "+ changed", "  step 7001", "  step 7002"),
    ]
    assert diff_lines(Diff("a.ts", "a\n", "a\r\n")) == []
    assert diff_lines(Diff("a.ts", "", "x\n" * 500))[-1].text == "381 more lines left out"


@pytest.mark.parametrize(("name", "start"), [("a.HTML", "<!doctype html>"), ("new/a.Md", "# Café")])
def test_the_ending_chooses_the_format(tmp_path, name, start):
    write_document(SMALL, tmp_path / name)
    assert (tmp_path / name).read_text("utf-8").startswith(start)
    assert list((tmp_path / name).parent.iterdir()) == [tmp_path / name]


def test_a_bad_destination_is_explained_and_nothing_is_left(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(UsageError, match=r"a\.pdf.*\.html or \.md"):
        check_output(tmp_path / "a.pdf")
    with pytest.raises(UsageError, match="is a folder"):
        check_output(tmp_path)
    for name in ("file/a.md", "x" * 300 + ".md"):
        with pytest.raises(UsageError, match="Cannot write"):
            write_document(SMALL, tmp_path / name)
    assert list(tmp_path.iterdir()) == [tmp_path / "file"]


def test_delivery_prints_the_path_or_the_markdown(tmp_path, capsys):
    output_document(SMALL, tmp_path / "a.md")
    output_document(SMALL, None)
    assert capsys.readouterr().out == f"{tmp_path / 'a.md'}\n# Café\n\nthis week\n\nAll green.\n"


def test_anchors_are_safe_and_distinct():
    names = ["a b", "a-b", "A b", "", "日本", "中国", AWKWARD, "a" * 500, "b" + "a" * 500]
    anchors = {anchor_for("family", name) for name in names}
    assert len(anchors) == len(names)
    assert all(re.fullmatch("family-[a-z0-9-]{10,35}", anchor) for anchor in anchors)


def test_a_page_without_charts_carries_no_chart_library():
    assert len(render_html(SMALL)) < 30_000


def test_chart_data_is_plain_json_of_any_length():
    row = {"label": "a\x00", "sum": Decimal(3), "at": datetime(2026, 3, 2), "rate": float("nan")}
    spec = alt.Chart(chart_data(pl.DataFrame([row] * 5001))).mark_bar().to_dict(validate=False)
    (values,) = json.loads(json.dumps(spec, allow_nan=False))["datasets"].values()
    assert values == [{"label": r"a\x00", "sum": 3, "at": "2026-03-02T00:00:00+00:00", "rate": None}] * 5001


def test_the_chart_library_is_bundled_again_only_if_its_copy_is_damaged(tmp_path, monkeypatch):
    bundles = iter(["first('</script>')", "second()", "third()"])
    monkeypatch.setattr(vl_convert, "javascript_bundle", lambda vl_version: next(bundles))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    in_new_process = chart_library.__wrapped__
    assert in_new_process() == in_new_process() == r"first('\x3c/script>')"
    (kept,) = tmp_path.glob("truegreen/*")
    kept.write_bytes(gzip.compress(b"first")[:-4])
    assert in_new_process() == "second()"
    monkeypatch.setenv("XDG_CACHE_HOME", str(kept))
    assert in_new_process() == "third()"
