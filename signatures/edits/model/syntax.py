"""The few statements to which every language is lowered."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from .terms import Term

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

MAX_SOURCE_CHARACTERS = 1_000_000
_QUOTED_LINES = 6
_QUOTED_BYTES = 600
_QUOTED_INDENT = 12


class UnreadableError(Exception):
    """The file cannot be judged; the message completes a sentence that starts with its name."""


@dataclass(frozen=True, slots=True)
class Site:
    """A place in a source file, with the text that findings quote."""

    file: str
    line: int
    text: str
    column: int = 0

    def opening(self) -> "Site":
        """Return this site with only its first line."""
        return Site(self.file, self.line, self.text.partition("\n")[0].strip(), self.column)

    def among(self, others: Iterable["Site"]) -> "Site":
        """This site, quoted together with the others in the order of the source; `…` marks a gap."""
        lines: dict[tuple[bool, str, int], tuple[int, str]] = {}
        for site in sorted({self, *others}, key=lambda site: (site.line, site.column, -len(site.text))):
            for number, text in enumerate(site.text.split("\n"), site.line):
                place = site.file == self.file, site.file, number
                known = lines.setdefault(place, (site.column, text))
                if text.strip() not in known[1] and len(known[1]) < _QUOTED_BYTES:
                    lines[place] = known[0], f"{known[1]} … {text.strip()}"
        margin, quoted = min(column for column, _ in lines.values()), list[str]()
        for (own, file, number), (column, text) in sorted(lines.items()):
            indent = " " * min(column - margin, _QUOTED_INDENT)
            if quoted and (own, file, number - 1) not in lines:
                quoted.append(f"{indent}…")
            quoted.append(indent + text)
        return replace(self, text="\n".join(quoted))


@dataclass(frozen=True, slots=True)
class Statement:
    """One statement of any language.

    kind      terms                     blocks
    do        expression
    declare   pattern, value
    assign    pattern, value
    assert    condition
    if        condition                 then, else
    for       pattern, iterable         body
    while     condition                 body
    try       caught types              body, finally, one `block` statement for each handler
    with      manager, pattern          body
    block                               body
    import    local, module, member (`*` for all)
    return, yield, throw and leave (break, continue) hold at most one term.
    """

    kind: str
    site: Site
    terms: tuple[Term, ...] = ()
    blocks: tuple["Block", ...] = ()


Block = tuple[Statement, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Extent:
    """Where a function lies in its file."""

    source: bytes
    start: int
    end: int
    first_line: int
    last_line: int
    column: int

    @property
    def text(self) -> bytes:
        return self.source[self.start : self.end]


@dataclass(slots=True, eq=False)
class Function:
    parameters: tuple[Term, ...]
    statements: Block | Callable[[], Block]
    """They may be lowered when first asked for: few helpers are called, and most tests are known already."""
    site: Site
    is_async: bool = False
    decorators: tuple[tuple[Term, Site], ...] = ()
    extent: Extent | None = None

    @property
    def body(self) -> Block:
        if callable(self.statements):
            self.statements = self.statements()
        return self.statements


@dataclass(frozen=True, slots=True)
class Class:
    bases: tuple[Term, ...]
    body: Block
    decorators: tuple[tuple[Term, Site], ...] = ()


def parse(parser: "Parser", source: str, tolerant: bool = False) -> "Node":
    """Return the root of the syntax tree.

    Raises UnreadableError if the source is too long or, unless `tolerant`, invalid.
    """
    if len(source) > MAX_SOURCE_CHARACTERS:
        raise UnreadableError(f"is longer than {MAX_SOURCE_CHARACTERS:,} characters")
    text = source.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    root = parser.parse(text.encode(errors="replace")).root_node
    if root.has_error and not tolerant:
        fault = root
        while inner := next((child for child in fault.children if child.has_error), None):
            fault = inner
        raise UnreadableError(f"does not parse (line {fault.start_point[0] + 1})")
    return root


def text_of(syntax: "Node | None") -> str:
    return (syntax.text or b"").decode(errors="replace") if syntax else ""


def parts_of(syntax: "Node | None") -> list["Node"]:
    return [child for child in syntax.named_children if not child.is_extra] if syntax else []


def site_of(file: str, syntax: "Node") -> Site:
    lines = (syntax.text or b"")[:_QUOTED_BYTES].decode(errors="ignore").split("\n")[:_QUOTED_LINES]
    row, column = syntax.start_point
    if syntax.type == "catch_clause" and syntax.parent and syntax.parent.start_point[0] != row:
        column, lines[0] = syntax.parent.start_point[1], f"}} {lines[0]}"
    rest = [line[min(column, len(line) - len(line.lstrip())) :] for line in lines[1:]]
    return Site(file, row + 1, "\n".join([lines[0], *rest]).strip(), column)


def unescape(escape: str) -> str:
    """The character that one backslash sequence in a string stands for."""
    body = escape[1:]
    if body[:1] in ("x", "u", "U") and len(body) > 1:
        try:
            return chr(int(body[1:].strip("{}"), 16))
        except (ValueError, OverflowError):
            return escape
    return {"n": "\n", "t": "\t", "r": "\r", "\n": ""}.get(body, body)
