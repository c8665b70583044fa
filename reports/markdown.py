"""Blocks as GitHub-flavoured Markdown."""

import html
import re
from collections.abc import Iterable, Sequence
from typing import assert_never

from .blocks import Block, Edit, Facts, Heading, Paragraph, Table
from .text import cell_text, printable

# An underscore within a word marks nothing, and column names are full of them.
_INLINE_MARK = re.compile(r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])")
_LIST_MARK = re.compile(r"^(\d*)([-+.)])(?=[-\s]|$)")


def to_markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_render, blocks)) + "\n"


def escape(value: object) -> str:
    """A value as one line of Markdown that shows it and does nothing else."""
    text = html.escape(_INLINE_MARK.sub(r"\\\g<0>", cell_text(value)), quote=False)
    return text.replace("\n", "<br>")


def _render(block: Block) -> str:
    match block:
        case Heading():
            return f"## {escape(block.text)}"
        case Paragraph():
            text = _LIST_MARK.sub(r"\1\\\2", escape(block.text.strip()))
            return text if block.tone in ("plain", "aside") else f"**{text}**"
        case Facts():
            return _facts(block.rows)
        case Table():
            rule = ["---:" if numeric else "---" for numeric in block.numeric_columns()]
            lines = [map(escape, block.columns), rule, *(map(escape, row) for row in block.rows)]
            return "\n".join(f"| {' | '.join(line)} |" for line in lines)
        case Edit():
            diff = _fenced("\n".join(block.diff_lines()), "diff")
            parts = (f"### {escape(block.title)}", _facts(block.context), diff, _facts(block.consequences))
            return "\n\n".join(filter(None, parts))
    assert_never(block)


def _facts(rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(
        f"- **{escape(label)}:** {', '.join(map(escape, filter(None, values)))}" for label, *values in rows
    )


def _fenced(code: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{language}\n{printable(code)}\n{fence}" if code else ""
