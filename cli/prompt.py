"""The interactive SQL prompt. The store is open only while a query runs, so an idle prompt holds no lock."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb

from ..core.errors import TruegreenError
from ..reports.dictionary import index_table, view_blocks
from ..reports.render.blocks import Facts, Paragraph
from ..store.store import Store
from .interrupts import raising_on_ctrl_c
from .options import Format, GivenOptions
from .output import remark, show_blocks, show_rows

_HELP = "End a query with ; or an empty line. Also: .views, .schema VIEW, .help, .quit"
_HISTORY_LINES = 1000


def run_prompt(store: Store, filters: GivenOptions, output: Format) -> None:
    columns = store.schema()
    remark(_HELP)
    with _line_editing(sorted({*columns["view"], *columns["column"]})), raising_on_ctrl_c():
        while True:
            try:
                match (entry := _read_entry()).rstrip("; ").split():
                    case [".quit" | ".exit" | "quit" | "exit" | "\\q"]:
                        return
                    case [".views" | ".tables"]:
                        show_blocks(
                            [Facts(columns.select("view", "about").unique(maintain_order=True).rows())]
                        )
                    case [".schema"]:
                        show_blocks([index_table(), Paragraph(".views lists them all.", "aside")])
                    case [".schema", view, *_]:
                        show_blocks(view_blocks(store.schema(view)))
                    case [first, *_] if first.startswith("."):
                        remark(_HELP)
                    case [_, *_]:
                        show_rows(store.sql(entry, **filters), output)
            except TruegreenError as error:
                remark(f"Error: {error}")
            except KeyboardInterrupt:
                remark("")
            except EOFError:
                remark("")
                return


def _read_entry() -> str:
    entry = input("truegreen> ").strip()
    if not entry or entry.startswith((".", "\\")) or entry in ("quit", "exit"):
        return entry
    while not _is_complete(entry) and (line := input("      ...> ")).strip():
        entry += f"\n{line}"
    return entry


def _is_complete(entry: str) -> bool:
    """Return whether the last token is a semicolon. One inside a string or comment does not count."""
    tokens = duckdb.tokenize(entry)
    return bool(tokens) and entry.encode()[tokens[-1][0] :].startswith(b";")


@contextmanager
def _line_editing(words: list[str]) -> Iterator[None]:
    """Enable persistent history and Tab completion of `words` within the block."""
    try:
        import readline
    except ImportError:  # Windows, whose console keeps a history of its own
        yield
        return

    def complete(prefix: str, number: int) -> str | None:
        return [*(word for word in words if word.startswith(prefix)), None][number]

    history = Path(
        os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state", "truegreen", "sql_history"
    )
    readline.set_completer(complete)
    readline.parse_and_bind("tab: complete")
    readline.set_history_length(_HISTORY_LINES)
    with suppress(OSError):
        readline.read_history_file(history)
    try:
        yield
    finally:
        with suppress(OSError):
            history.parent.mkdir(parents=True, exist_ok=True)
            readline.write_history_file(history)
