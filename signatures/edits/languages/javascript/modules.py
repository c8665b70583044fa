"""Imports and exports, of ES modules and of CommonJS, as neutral statements."""

from tree_sitter import Node

from ...model.syntax import Site, Statement, parts_of, text_of
from ...model.terms import Term, lit, name
from ...tracing.values import WHOLE_EXPORT

_MODULE_EXPORTS = "module.exports"


def imports_of(syntax: Node, module: Term, site: Site) -> list[Statement]:
    clauses = (part for part in parts_of(syntax) if part.type == "import_clause")
    return [_import(local, module, member, site) for clause in clauses for local, member in _imported(clause)]


def re_exports(syntax: Node, module: Term, site: Site) -> list[Statement]:
    """What `export { a as b }`, with or without `from`, and `export * from` add to a module's names."""
    clauses = (part for part in parts_of(syntax) if part.type == "export_clause")
    pairs = [pair for clause in clauses for pair in _specified(clause)]
    if module.text is None:
        return [Statement("declare", site, (name(new), name(old))) for new, old in pairs if new != old]
    if any(child.type == "*" for child in syntax.children):
        pairs = [("*", "*")]
    return [_import(local, module, member, site) for local, member in pairs]


def declaration(pattern: Term, value: Term, site: Site) -> list[Statement]:
    """Lower a declaration, as an import where its value comes from `require`."""
    required, member = (value.args[0], value.label) if value.op == "attr" else (value, "")
    if required.op == "call" and required.args[0] == name("require") and required.arguments:
        module = required.arguments[0]
        if module.text and pattern.op == "name":
            return [_import(pattern.label, module, member, site)]
        parts = pattern.entries
        if module.text and parts and all(local.op == "name" for local in parts.values()):
            return [_import(local.label, module, key, site) for key, local in parts.items()]
    return [Statement("declare", site, (pattern, value))]


def exports_of(term: Term, site: Site) -> list[Statement]:
    """What an assignment to `module.exports`, or to one of its members, declares."""
    if term.op != "set":
        return []
    target, value = term.args
    if target.path == _MODULE_EXPORTS:
        exported = value.entries or {WHOLE_EXPORT: value, "default": name(_MODULE_EXPORTS)}
    elif target.op == "attr" and target.args[0].path in ("exports", _MODULE_EXPORTS):
        exported = {target.label: value}
    else:
        return []
    return [Statement("declare", site, (name(key), each)) for key, each in exported.items()]


def _import(local: str, module: Term, member: str, site: Site) -> Statement:
    return Statement("import", site, (name(local), module, lit(member)))


def _imported(clause: Node) -> list[tuple[str, str]]:
    """Return the pairs of local name and exported name in an import clause."""
    found = []
    for part in parts_of(clause):
        if part.type == "identifier":
            found.append((text_of(part), "default"))
        elif part.type == "namespace_import":
            found.append((text_of(parts_of(part)[0]), ""))
        else:
            found += _specified(part)
    return found


def _specified(clause: Node) -> list[tuple[str, str]]:
    sides = (parts_of(specifier) or [specifier] for specifier in parts_of(clause))
    return [(text_of(each[-1]), text_of(each[0])) for each in sides]
