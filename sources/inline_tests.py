"""Splits a file that is both product code and test side, as a Rust file with a `#[cfg(test)]` module is.

Examples in doc comments stay with the product code that they describe.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

_MARK = re.compile(r"#!?\[[^\]]*(?:test|quickcheck|parameterized|apply\()|^[ \t]*\w*test\w*!", re.MULTILINE)
_ONLY_FOR_TESTS = re.compile(r"#!?\[cfg\((?:test|all\((?:.*,)?test(?:,.*)?\))\)\]")
_GATE = re.compile(r"#\[cfg\((test|not\(test\))\)\]")
_TEST_ATTRIBUTE = re.compile(
    r"(?:\w+::)*(?!traced_test|test_context|test_log$|test_casing)"
    r"(?:(?:\w+_)?test(?:_\w+)?|rstest|proptest|quickcheck\w*|parameterized|apply)"
)
_ATTRIBUTE_NAME = re.compile(r"#\[(?:cfg_attr\(.*,)?([\w:]+)")
_CONTAINERS = ("mod_item", "impl_item", "trait_item")

_Place = tuple[bytes, ...]
"""The headings of the modules and `impl` blocks around an item."""


@dataclass(slots=True)
class _Outline:
    source: bytes
    tests: list[tuple[_Place, int, int]] = field(default_factory=list)
    """Each item of the test part, with its attributes, as a range of bytes."""
    ends: dict[_Place, int] = field(default_factory=dict)
    """Where a further item can be put in each place of the product part."""


def has_test_part(path: str, text: str) -> bool:
    """Return whether the file marks some of its code as compiled for tests only."""
    return path.endswith(".rs") and bool(_MARK.search(text)) and bool(_outline(text).tests)


def product_part(path: str, text: str) -> str:
    """Return the text without its test part. Lines keep their numbers."""
    if not has_test_part(path, text):
        return text
    outline = _outline(text)
    blanks = [
        (start, end, b"\n" * outline.source.count(b"\n", start, end)) for _, start, end in outline.tests
    ]
    return _edited(outline.source, blanks)


def part_for_tests(path: str, text: str) -> str:
    """Return the test part alone; nothing if there is none. Lines keep their numbers."""
    if not has_test_part(path, text):
        return ""
    outline, pieces, at = _outline(text), [], 0
    for _, start, end in outline.tests:
        pieces += [b"\n" * outline.source.count(b"\n", at, start), outline.source[start:end]]
        at = end
    return _decoded(b"".join(pieces))


def join_parts(path: str, product_from: str, tests_from: str) -> str:
    """Return a file with the product part of one version and the test part of another.

    Tests in a module that the product part lacks go to the nearest one around it, where they may not compile.
    """
    if not (has_test_part(path, product_from) or has_test_part(path, tests_from)):
        return product_from
    product, tests = _outline(product_from), _outline(tests_from)
    wanted: dict[_Place, list[bytes]] = {}
    for place, start, end in tests.tests:
        home = next(place[:depth] for depth in range(len(place), -1, -1) if place[:depth] in product.ends)
        if home == place or not place[-1].startswith((b"impl", b"trait")):
            wanted.setdefault(home, []).append(tests.source[start:end])
    edits = []
    for at, (place, start, end) in enumerate(product.tests):
        # Each item takes the place of its counterpart, since a macro must be defined above its uses.
        items = wanted.get(place, [])
        count = 1 if any(later == place for later, _, _ in product.tests[at + 1 :]) else len(items)
        edits.append((start, end, b"\n".join(items[:count])))
        del items[:count]
    for place, items in wanted.items():
        if items:
            edits.append((product.ends[place], product.ends[place], b"\n%b\n" % b"\n".join(items)))
    return _edited(product.source, sorted(edits))


def with_gates_as_conditions(text: str) -> str:
    """Return Rust code with an `if` for each `#[cfg(test)]` on a statement. Lines keep their numbers."""
    if not re.search(r"(?m)^[ \t]+#\[cfg\((?:not\()?test\)", text):
        return text
    source = text.encode(errors="surrogateescape")
    edits, pending = [], [_parser().parse(source).root_node]
    while pending:
        container = pending.pop()
        pending += container.named_children
        for attributes, item in items_of(container) if container.type == "block" else ():
            gate = _GATE.fullmatch(_packed(attributes[-1])) if attributes else None
            if gate and re.search("expression|block", item.type):
                edits.append((*attributes[-1].byte_range, b"if cfg!(%b) {" % gate[1].encode()))
                edits.append((item.end_byte, item.end_byte, b" }"))
    return _edited(source, sorted(edits))


def items_of(container: "Node") -> Iterator[tuple[list["Node"], "Node"]]:
    """Yield each item or statement with its attributes, which the grammar makes its siblings."""
    attributes: list[Node] = []
    for child in container.named_children:
        if child.type == "attribute_item":
            attributes.append(child)
        elif not child.is_extra or child.is_error:
            yield attributes, child
            attributes = []


def declares_test(attributes: Sequence["Node"]) -> bool:
    """Return whether one of a function's attributes makes it a test."""
    names = (_ATTRIBUTE_NAME.match(_packed(each)) for each in attributes)
    return any(found and _TEST_ATTRIBUTE.fullmatch(found[1]) for found in names)


def is_for_tests(attributes: Sequence["Node"], item: "Node") -> bool:
    """Return whether an item belongs to the test part, wherever it lies."""
    if any(_ONLY_FOR_TESTS.fullmatch(_packed(each)) for each in attributes):
        return True
    if item.type == "function_item":
        return declares_test(attributes)
    if item.type in ("macro_invocation", "macro_definition", "expression_statement"):
        return bool(re.search(rb"^[\w:]*test\w*!|#\[(?:\w+::)*test\b", item.text or b""))
    if item.type != "mod_item":
        return False
    body = item.child_by_field_name("body")
    is_named_so = re.search(rb"(?:^|_)tests?$", (item.child_by_field_name("name") or item).text or b"")
    return bool(is_named_so) or (body is not None and is_all_for_tests(body))


def is_all_for_tests(container: "Node") -> bool:
    """Return whether a file or a module's body says of itself that it is compiled for tests only."""
    inner = (child for child in container.named_children if child.type == "inner_attribute_item")
    return any(_ONLY_FOR_TESTS.fullmatch(_packed(each)) for each in inner)


@lru_cache(maxsize=256)
def _outline(text: str) -> _Outline:
    source = text.encode(errors="surrogateescape")
    outline, root = _Outline(source, ends={(): len(source)}), _parser().parse(source).root_node
    if is_all_for_tests(root):
        outline.tests.append(((), 0, len(source)))
        return outline
    pending: list[tuple[_Place, Node]] = [((), root)]
    while pending:
        place, container = pending.pop()
        for attributes, item in items_of(container):
            body = item.child_by_field_name("body") if item.type in _CONTAINERS else None
            if is_for_tests(attributes, item):
                outline.tests.append((place, _start_of(attributes[0] if attributes else item), _end_of(item)))
            elif body is not None:
                heading = re.sub(rb"^pub(?:\(.*?\))?|\s+", b"", source[item.start_byte : body.start_byte])
                outline.ends.setdefault((*place, heading), body.end_byte - 1)
                pending.append(((*place, heading), body))
    outline.tests.sort(key=lambda test: test[1])
    return outline


def _start_of(first: "Node") -> int:
    """Return where an item starts with its doc comments, which do not compile without it."""
    while (above := first.prev_sibling) and above.is_extra and above.child_by_field_name("outer"):
        first = above
    return first.start_byte


def _end_of(item: "Node") -> int:
    following = item.next_sibling
    return following.end_byte if following and following.type == "empty_statement" else item.end_byte


@cache
def _parser() -> "Parser":
    import tree_sitter
    import tree_sitter_rust

    return tree_sitter.Parser(tree_sitter.Language(tree_sitter_rust.language()))


def _packed(syntax: "Node") -> str:
    return "".join(_decoded(syntax.text or b"").split())


def _edited(source: bytes, edits: Sequence[tuple[int, int, bytes]]) -> str:
    pieces, at = [], 0
    for start, end, replacement in edits:
        pieces += [source[at:start], replacement]
        at = end
    return _decoded(b"".join((*pieces, source[at:])))


def _decoded(source: bytes) -> str:
    return source.decode(errors="surrogateescape")
