"""A whole report as one HTML page that works offline. All text passes through Jinja's escaping."""

import base64
import hashlib
import re
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup, escape

from ..charts.bundle import chart_library
from ..charts.theme import SERIES_COLOURS
from .anchors import anchor_for
from .blocks import Badge, Block, Chart, Code, Document, Heading, Link, Phrase, Target, anchors_in, walk
from .excerpts import (
    MESSAGE_CHARACTERS,
    DiffLine,
    diff_lines,
    message_pieces,
    replacement_lines,
    shortened,
    with_changed_words,
)
from .format_values import cell_text

# Until page.js has run, long tables show only their first rows, so that the browser lays out no more.
_LOADING_SCRIPT = "document.documentElement.className = 'loading'"
_DATE = re.compile(r"\d{4}-\d\d-\d\d( \d\d:\d\d)?")


def render_page(document: Document) -> str:
    blocks = list(_anchored(document.blocks))
    charts = [block for block in walk(blocks) if isinstance(block, Chart)]
    scripts = [_asset("page.js"), _asset("links.js")]
    if charts:
        scripts += [chart_library(), _asset("charts.js")]
    anchors = anchors_in(blocks)

    def cell(value: object, *, links: bool = True) -> Markup:
        if isinstance(value, Phrase):
            return Markup().join(cell(part, links=links) for part in value.parts)
        text = escape(_text(value))
        if isinstance(value, Code):
            return Markup(f"<code>{text}</code>")
        if isinstance(value, Badge):
            return Markup(f'<span class="badge {escape(value.tone)}">{text}</span>')
        if isinstance(value, Target):
            return Markup('<a id="{0}" href="#{0}">{1}</a>').format(value.anchor, text)
        if links and isinstance(value, Link) and value.anchor in anchors:
            return Markup(f'<a href="#{escape(value.anchor)}">{text}</a>')
        return Markup(f"<time>{text}</time>") if _DATE.fullmatch(text) else text

    return _template().render(
        document=document,
        blocks=blocks,
        chapters=[block for block in blocks if isinstance(block, Heading) and block.level == 2],
        cell=cell,
        anchors=anchors,
        style=Markup(_asset("page.css")),
        scripts=[Markup(script) for script in scripts],
        loading_script=Markup(_LOADING_SCRIPT),
        script_hashes=Markup(" ".join(map(_hash, [_LOADING_SCRIPT, *scripts]))),
        series_colours=" ".join(SERIES_COLOURS),
    )


def _anchored(blocks: Sequence[Block]) -> Iterator[Block]:
    """Give every chapter heading an anchor, for the table of contents."""
    for index, block in enumerate(blocks):
        if isinstance(block, Heading) and block.level == 2 and not block.anchor:
            yield Heading(block.text, 2, anchor_for(f"part-{index}", block.text))
        else:
            yield block


def _text(value: object) -> str:
    return shortened(cell_text(value), MESSAGE_CHARACTERS)


def _diff_line(line: DiffLine) -> Markup:
    start, end = line.changed
    if start == end:
        return escape(line.text)
    return Markup("{}<mark>{}</mark>{}").format(line.text[:start], line.text[start:end], line.text[end:])


def _spec(block: Chart) -> dict[str, Any]:
    # Checking a spec against the schema takes seconds for each thousand rows.
    return block.chart.to_dict(validate=False)


def _hash(script: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"


def _asset(name: str) -> str:
    return (files(__package__) / "templates" / name).read_text("utf-8")


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters.update(
        text=_text,
        kind=lambda block: "Chart" if isinstance(block, Chart) else type(block).__name__,
        longest_word=lambda text: max(map(len, text.split()), default=1),
        spec=_spec,
        pieces=message_pieces,
        diff=diff_lines,
        paired=with_changed_words,
    )
    environment.globals.update(replacement_lines=replacement_lines, diff_line=_diff_line)
    return environment.get_template("page.html")
