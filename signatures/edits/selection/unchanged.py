"""Blanks out the tests of a file that a change cannot bear on, so that they are not traced twice."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from tree_sitter import Node

from ....sources import roles
from ....sources.imports import related_files
from ....sources.languages import is_judged, shares_names
from ..model.syntax import UnreadableError, parts_of, text_of
from ..runner_config.find import runner_configured_by
from .names import EVERYTHING, WORD, Statement, changed_names, mentions, names_using, read_statement, tree_of
from .settings import runner_settings
from .unchanged_members import without_unchanged_members

_TEST_CALL = re.compile(r"(?:test|it)(?:\.(?:skip|concurrent|each|for|serial))*\s*[(`<]")
_GROUP_CALL = re.compile(r"(?:test\.)?(?:describe|context|suite)(?:\.\w+)*\s*\(")
_HOOK_CALL = re.compile(r"(?:test\.)?(?:before|after)(?:Each|All)?\(")
_CLASS = re.compile(r"\bclass (\w+)")
# These reach from one test to the others.
_SHARED = re.compile(r"\.only\b|\bonly\s*:|\bf(?:it|describe)\b|Commands\.")

_Place = tuple[tuple[str, int], ...]
"""For each group around a statement: its heading, and how many unnamed statements come before it."""


@dataclass
class _Outline:
    """A test file as its tests and its other statements, at any depth of groups."""

    root: Node
    tests: list[tuple[tuple[_Place, int, str], str, Node]] = field(default_factory=list)
    """Each with what must stay the same, and with its title."""
    others: list[tuple[_Place, str, list[Statement]]] = field(default_factory=list)
    groups: set[_Place] = field(default_factory=lambda: {()})


def has_same_settings(before: Mapping[str, str], after: Mapping[str, str]) -> bool:
    """Return whether nothing changed that may select tests."""

    def differs(path: str) -> bool:
        old, new = before.get(path, ""), after.get(path, "")
        if old == new or path.endswith("conftest.py"):
            return False
        return bool(runner_configured_by(path)) and runner_settings(path, old) != runner_settings(path, new)

    scripts = [path for path in after if runner_configured_by(path) and not path.endswith((".py", ".json"))]
    shared = {path for path in related_files(scripts, after) if is_judged(path) and not path.endswith(".py")}
    return not any(map(differs, {*before, *after})) and all(before.get(p) == after[p] for p in shared)


def without_unchanged_tests(
    path: str, before: Mapping[str, str], after: Mapping[str, str]
) -> tuple[str, str]:
    """Return both texts of a test file without the tests that cannot differ. Lines keep their numbers."""
    texts = before[path], after[path]
    if shares_names(path):
        return without_unchanged_members(path, before, after)
    if not path.endswith(".py") and any(map(_SHARED.search, texts)):
        return texts
    try:
        old, new = (_outline(path, text) for text in texts)
    except (UnreadableError, RecursionError):
        return texts
    names, places = _affected(path, old, new, before, after)
    if EVERYTHING in names:
        return texts
    blank = {
        (place, position, text)
        for place, position, text in _alike(path, old, new)
        if not any(place[: len(each)] == each for each in places)
        and names.isdisjoint(WORD.findall(f"{text} {' '.join(heading for heading, _ in place)}"))
    }
    if blank and all(key in blank for key, _, _ in old.tests):
        blank.remove(min(blank, key=lambda key: (len(key[2]), key)))  # It shows that the file has tests.
    filler = b"pass" if path.endswith(".py") else b";"
    return (_blanked(old, blank, filler), _blanked(new, blank, filler)) if blank else texts


def _affected(
    path: str, old: _Outline, new: _Outline, before: Mapping[str, str], after: Mapping[str, str]
) -> tuple[set[str], set[_Place]]:
    """Return the names whose meaning may have changed, and the groups whose hooks may have."""
    common = old.groups & new.groups
    had, has = ([(place, text) for place, text, _ in each.others if place in common] for each in (old, new))
    edited = {*(Counter(had) - Counter(has)), *(Counter(has) - Counter(had))}
    if [key for key in had if key not in edited] != [key for key in has if key not in edited]:
        return {EVERYTHING}, set()
    related = (related_files([path], before) | related_files([path], after)) - {path}
    versions = {file: (before.get(file, ""), after.get(file, "")) for file in related if is_judged(file)}
    helpers = {file: texts for file, texts in versions.items() if _is_followed(file, texts)}
    names = {n for file, (a, b) in helpers.items() if a != b for n in changed_names(file, a, b)}
    headings = {place[-1][0] for place in old.groups | new.groups if place and path.endswith(".py")}
    if any(_is_in_family(place[-1][0], headings, old) for place in old.groups - new.groups if headings):
        return {EVERYTHING}, set()
    names.update(n for place in old.groups ^ new.groups if headings for n in _CLASS.findall(place[0][0]))
    others = [other for other in (*old.others, *new.others) if other[0] in common]
    places, known = set[_Place](), -1
    while len(names) > known and EVERYTHING not in names:
        known = len(names)
        for place, text, statements in others:
            for each in statements:
                if (place, text) in edited or not names.isdisjoint(each.words):
                    if _HOOK_CALL.match(text):
                        places.add(place)
                    elif place and path.endswith(".py"):
                        # A base class may use a member without this file naming it.
                        names.update(_CLASS.findall(place[0][0]))
                    else:
                        names |= each.names
        for heading in headings:
            if not names.isdisjoint(WORD.findall(heading)):
                names.update(_CLASS.findall(heading))
        for file, (_, text) in helpers.items():
            if mentions(text, names):
                names |= names_using(file, text, names)
    return names, places


def _is_followed(path: str, texts: tuple[str, str]) -> bool:
    if runner_configured_by(path) and not path.endswith("conftest.py"):
        return False
    return any(roles.is_support(path, text) for text in texts if text) or (
        roles.is_index(path) and _imports(texts[0]) != _imports(texts[1])
    )


def _imports(text: str) -> list[str]:
    return re.findall(r"^[ \t]*(?:import|from|export)\b[^(=\n]*(?:[({][^)}]*[)}].*)?", text, re.MULTILINE)


def _is_in_family(heading: str, headings: set[str], outline: _Outline) -> bool:
    """Return whether a class of tests inherits from another one of its file, or is used by other code."""
    declared = {name for each in headings for name in _CLASS.findall(each)}
    text = text_of(outline.root)
    return any(len(re.findall(rf"\b{n}\b", text)) > 1 for n in declared.intersection(WORD.findall(heading)))


def _alike(path: str, old: _Outline, new: _Outline) -> set[tuple[_Place, int, str]]:
    """Return the tests of both versions, except those that are called or share an edited one's name."""
    had, has = (Counter(key for key, _, _ in each.tests) for each in (old, new))
    kept = {title for key, title, _ in (*old.tests, *new.tests) if had[key] != has[key]}
    for each in (old, new) if path.endswith(".py") else ():
        defined = Counter(title for _, title, _ in each.tests)
        kept.update(Counter(re.findall(r"\btest\w*", text_of(each.root))) - defined)
    return {key for key, title, _ in old.tests if title not in kept}


def _outline(path: str, text: str) -> _Outline:
    outline = _Outline(tree_of(path, text))

    def visit(block: Node, place: _Place) -> None:
        unnamed = 0
        for syntax in parts_of(block):
            source = text_of(syntax)
            if title := _title(syntax, source):
                outline.tests.append(((place, unnamed, source), title, syntax))
            elif body := next(_bodies(syntax, source), None):
                whole, start = syntax.text or b"", syntax.start_byte
                heading = whole[: body.start_byte - start] + whole[body.end_byte - start :]
                outline.groups.add(inner := (*place, (heading.decode(errors="replace"), unnamed)))
                visit(body, inner)
            else:
                statements = read_statement(path, syntax)
                outline.others.append((place, source, statements))
                unnamed += not _HOOK_CALL.match(source) and EVERYTHING in statements[-1].names

    visit(outline.root, ())
    return outline


def _definition(syntax: Node) -> Node:
    return syntax.child_by_field_name("definition") or syntax


def _call_arguments(syntax: Node) -> list[Node]:
    call = syntax.named_children[0] if syntax.type == "expression_statement" else syntax
    return parts_of(call.child_by_field_name("arguments")) if call.type == "call_expression" else []


def _title(syntax: Node, source: str) -> str | None:
    if (function := _definition(syntax)).type == "function_definition":
        name = text_of(function.child_by_field_name("name"))
        decorators = (syntax.text or b"")[: function.start_byte - syntax.start_byte]
        return name if name.startswith("test") and not re.search(rb"@[\w.]*fixture\b", decorators) else None
    arguments = _call_arguments(syntax) if _TEST_CALL.match(source) else []
    is_titled = len(arguments) > 1 and arguments[0].type in ("string", "template_string")
    return text_of(arguments[0])[1:-1] if is_titled else None


def _bodies(syntax: Node, source: str) -> Iterator[Node]:
    """Yield the block of a class, or of a call that groups tests."""
    if (definition := _definition(syntax)).type == "class_definition":
        yield from filter(None, [definition.child_by_field_name("body")])
    elif _GROUP_CALL.match(source):
        bodies = (argument.child_by_field_name("body") for argument in _call_arguments(syntax))
        yield from (body for body in bodies if body and body.type == "statement_block")


def _blanked(outline: _Outline, blank: set[tuple[_Place, int, str]], filler: bytes) -> str:
    root = outline.root
    whole, pieces, done = root.text or b"", [b"\n" * root.start_point[0]], 0
    for key, _, syntax in outline.tests:
        if key in blank:
            pieces += [whole[done : syntax.start_byte - root.start_byte], filler, b"\n" * key[2].count("\n")]
            done = syntax.end_byte - root.start_byte
    return b"".join([*pieces, whole[done:]]).decode(errors="replace")
