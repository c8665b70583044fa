"""Finds the files of tests that are no longer compiled, because their `mod` line went or got a condition."""

import posixpath
import re
from collections.abc import Iterator, Mapping

from .....sources import roles
from .....sources.inline_tests import items_of
from ...changes import Finding, Kind
from ...model.syntax import Site, site_of, text_of
from ...model.terms import Term
from ...tracing.guards import conjuncts
from .items import gates_of
from .tokens import parsed

_DECLARATION = re.compile(r"\bmod (\w+);")
_TESTS = re.compile(r"(?:^|_)tests?$")
_SUPPORT = re.compile(r"common|util|helper|support|fixture|mock|harness|macros|shared")


def lost_modules(before: Mapping[str, str], after: Mapping[str, str]) -> Iterator[Finding]:
    """Yield a finding for each module of tests that is built less often, although its file is still there."""
    edited = [path for path in after if path.endswith(".rs") and before.get(path) != after[path]]
    for path in (each for each in edited if _DECLARATION.search(before.get(each, ""))):
        has = _declared(path, after[path])
        for module, (site, gates) in _declared(path, before[path]).items():
            now, now_gates = has.get(module, (None, gates))
            if now and len(now_gates) <= len(gates):
                continue
            if not now and any(_gains(module, before.get(other, ""), after[other]) for other in edited):
                continue
            if _keeps_tests(path, module, before, after):
                yield Finding(
                    kind=Kind.TEST_DELETED,
                    test=module,
                    file=path,
                    line=now.line if now else None,
                    before_line=site.line,
                    before=site.text,
                    after=now.text if now else "",
                    reason="A build condition now leaves the module out."
                    if now
                    else "The module is not built.",
                    anchor=f"{path}:{site.line}:{module}#module",
                )


def only_declares_modules(path: str, text: str) -> bool:
    """Return whether a file, such as the root of a crate of tests, has no code of its own."""
    if not path.endswith(".rs"):
        return False
    items = [item for _, item in items_of(parsed(text))]
    is_declaration = ("mod_item", "use_declaration", "extern_crate_declaration", "inner_attribute_item")
    return all(item.type in is_declaration and not item.child_by_field_name("body") for item in items)


def _declared(path: str, text: str) -> dict[str, tuple[Site, set[Term]]]:
    """Return each module that lies in a file of its own, with the conditions under which it is built."""
    found = {}
    for attributes, item in items_of(parsed(text)):
        if item.type == "mod_item" and not item.child_by_field_name("body"):
            site = site_of(path, item).among([site_of(path, each) for each in attributes])
            gates = {part for condition in gates_of(path, attributes) for part in conjuncts(condition)}
            found[text_of(item.child_by_field_name("name"))] = site, gates
    return found


def _gains(module: str, old: str, new: str) -> bool:
    """Return whether a file newly declares the module, or newly holds it inline."""
    forms = (re.compile(rf"^[^/\n]*\bmod {re.escape(module)}{end}", re.MULTILINE) for end in (";", r" \{"))
    return any(form.search(new) and not form.search(old) for form in forms)


def _keeps_tests(path: str, module: str, before: Mapping[str, str], after: Mapping[str, str]) -> bool:
    """Return whether a module's file has tests and stays. A file that is not at hand is judged by name."""
    bases = (posixpath.join(folder, module) for folder in (path[: -len(".rs")], posixpath.dirname(path)))
    for file in (base + ending for base in bases for ending in (".rs", "/mod.rs")):
        if file in before:
            is_for_tests = roles.is_test_code(file) or _TESTS.search(module)
            return bool(is_for_tests) and file in after and roles.seems_to_declare_tests(file, after[file])
    is_listed = roles.is_test_code(path) and only_declares_modules(path, before[path])
    return bool(_TESTS.search(module) or (is_listed and not _SUPPORT.search(module)))
