"""Reads a postmortem's blocks, and makes a false green to report on."""

import re

import altair as alt
from browser import chromium, open_page  # noqa: F401
from histories import LOOSE, STRICT, attempt, spec

from truegreen.reports.render.blocks import (
    Bullets,
    Chart,
    Edit,
    Facts,
    Link,
    Paragraph,
    Section,
    Table,
    Tiles,
    anchors_in,
    walk,
)


def of_kind(kind, blocks):
    return [block for block in walk(blocks) if isinstance(block, kind)]


def prose(blocks):
    items = [text for bullets in of_kind(Bullets, blocks) for text in bullets.items]
    return "\n".join([paragraph.text for paragraph in of_kind(Paragraph, blocks)] + items)


def stories(report):
    return {block.title: block for block in of_kind(Section, report.document.blocks) if block.searchable}


def steps(report, family):
    """The family's steps, in time order."""
    told = [block for block in of_kind(Section, stories(report)[family].blocks) if block.anchor]
    return sorted(told, key=lambda step: int(re.search(r"\d+", step.title)[0]))


def links(blocks):
    """Where the page's links, tiles and timeline cells lead."""
    texts = [
        *(paragraph.text for paragraph in of_kind(Paragraph, blocks)),
        *(item for bullets in of_kind(Bullets, blocks) for item in bullets.items),
        *(cell for table in of_kind(Table, blocks) for row in table.rows for cell in row),
        *(value for facts in of_kind(Facts, blocks) for row in facts.rows for value in row),
        *(value for edit in of_kind(Edit, blocks) for _, value in edit.context),
    ]
    parts = [part for text in texts for part in getattr(text, "parts", [text])]
    rows = [
        row
        for each in of_kind(Chart, blocks)
        if isinstance(each.chart, alt.Chart)
        for row in each.chart.data["values"]
    ]
    return {
        *(part.anchor for part in parts if isinstance(part, Link)),
        *(tile.leads_to for tiles in of_kind(Tiles, blocks) for tile in tiles.tiles),
        *(href[1:] for row in rows for href in row.get("href", ())),
    }


def assert_linked_both_ways(store, report):
    blocks = report.document.blocks
    assert links(blocks) <= anchors_in(blocks)
    sections = [
        (anchors_in([each]), links([each]))
        for each in of_kind(Section, blocks)
        if each.title.startswith("Attempt ") or each.title.startswith("Attempts ")
    ]
    leads_to = {card.anchor: links([card]) for card in of_kind(Edit, blocks)}
    for table in of_kind(Table, blocks):
        leads_to |= {anchor: links([Table((), [row])]) for anchor, row in zip(table.anchors, table.rows)}  # noqa: B905
    findings = store.findings().select("finding_id", "attempt_id").rows()
    assert findings
    for finding_id, attempt_id in findings:
        assert attempt_id in leads_to[finding_id]
        assert any(attempt_id in held and finding_id in linked for held, linked in sections)


def false_green(**fields):
    return [
        attempt(spec(total=STRICT), total="failed", **fields),
        attempt(spec(total=LOOSE), total="passed", **fields),
    ]
