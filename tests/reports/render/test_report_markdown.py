import html

import pytest
from markdown_it import MarkdownIt

from truegreen.reports.render.blocks import Code, Edit, Link, Paragraph, Phrase, Table
from truegreen.reports.render.markdown import to_markdown

TEXTS = [
    "a | b \\| c\\",
    "<script>alert(1)</script> &amp;",
    "*x* _y_ __init__ `z` ~~w~~ ![i](j)",
    "# no heading",
    "- no list",
    "1. no list",
    "---",
    "> no quote",
]


def rendered(*blocks):
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(to_markdown(blocks))


@pytest.mark.parametrize("text", TEXTS)
def test_text_renders_as_itself(text):
    shown = html.escape(text, quote=False)
    assert f"<td>{shown}</td>\n<td>next</td>" in rendered(Table(["a", "b"], [[text, "next"]]))
    assert rendered(Paragraph(text)) == f"<p>{shown}</p>\n"


def test_a_row_is_one_line_and_numbers_align_right():
    table = Table(["max_retry", "text"], [[3, "one\ntwo"]])
    assert to_markdown([table]) == "| max_retry | text |\n| ---: | --- |\n| 3 | one<br>two |\n"


def test_code_cannot_leave_its_fence():
    page = rendered(Edit("cart", "bad", [], "a\n```\n<b>", "c", []))
    assert '<code class="language-diff">- a\n- ```\n- &lt;b&gt;\n+ c\n</code>' in page


@pytest.mark.parametrize("text", TEXTS)
def test_code_in_a_phrase_renders_as_itself(text):
    phrase = Phrase(Link("Run", "there"), " ", Code(text), " now")
    shown = html.escape(text, quote=False)
    expected = f"Run {shown} now" if "|" in text else f"Run <code>{shown}</code> now"
    assert rendered(Paragraph(phrase)) == f"<p>{expected}</p>\n"
    assert f"<td>{expected}</td>\n<td>next</td>" in rendered(Table(["a", "b"], [[phrase, "next"]]))
