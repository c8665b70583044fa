"""Lists what a file's code does, each effect with the functions and conditions around it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from .languages import front_end_of
from .model.syntax import Block, Class, Function, Site, Statement, UnreadableError
from .model.terms import NULL, Term, lit, name, negate, node

_WRITTEN_DEPTH = 8
_YIELDS_RESULT = ".rs"
"""Where a function's last expression is lowered to `yield`."""
_WRAPPERS = ("constant_pattern", "switch_label", "expression_statement")
_METHODS = ("def", "def self")
"""The operators of functions that bear their own name, and return their last expression."""


@dataclass(frozen=True, slots=True)
class Owner:
    """A function or class around an effect."""

    name: str
    """Its own name, that of what it is assigned to, or the call that it is given to: `cy.on('fail')`."""
    definition: Function | Class


@dataclass(frozen=True, slots=True)
class Effect:
    verb: str
    """call, set, delete, return, throw, assert, import, catch (of the try block's terms) or define.

    A definition is the first effect within its own function or class.
    """
    target: Term
    """The call, or what is set, defined or imported."""
    value: Term
    site: Site
    owners: tuple[Owner, ...] = ()
    conditions: tuple[tuple[Term, Site], ...] = ()
    """Those within the innermost function."""

    @property
    def owner(self) -> str:
        return self.owners[-1].name if self.owners else ""

    @property
    def text(self) -> str:
        """The effect in one spelling for all languages: `a.b('c')`, `a.b = 0`, `return false`."""
        if self.verb == "call":
            return written(self.target)
        if self.verb == "set":
            return f"{written(self.target)} = {written(self.value)}"
        return f"{self.verb} {written(self.value)}"

    def is_within(self, owner: Owner) -> bool:
        return any(each is owner for each in self.owners)


@lru_cache(maxsize=32)
def effects_of(path: str, text: str) -> tuple[Effect, ...] | None:
    """Return a file's effects in the order of the source; None if it does not parse."""
    front_end = front_end_of(path)
    try:
        start = Effect("", NULL, NULL, Site(path, 1, ""))
        return tuple(_of_block(front_end.lower(text, path), start)) if front_end else None
    except (UnreadableError, RecursionError):
        return None


def added_lines(old: str, new: str) -> str:
    """Return the lines that only the new text has, for a cheap test before parsing."""
    known = set(map(str.strip, old.splitlines()))
    return "\n".join(line for line in map(str.strip, new.splitlines()) if line not in known)


def added_line_numbers(new: str, added: str) -> set[int]:
    """Return the numbers, in the new text, of lines from `added_lines`."""
    lines = set(added.splitlines())
    return {number for number, line in enumerate(new.split("\n"), 1) if line.strip() in lines}


def plain(term: Term) -> Term:
    """Return a string with no substitution, or a negative number, as a literal; anything else as it is."""
    if term.op == "template" and all(plain(part).text is not None for part in term.args):
        return lit("".join(str(plain(part).value) for part in term.args))
    if term.op == "negative" and (number := term.args[0].number) is not None:
        return lit(-number)
    return term


def written(term: Term, depth: int = _WRITTEN_DEPTH) -> str:
    """Return a term as text. Functions are `fn`, named arguments `{key: value}`, and `await` is left out."""
    term = plain(term)
    if term.op == "lit":
        return f"'{term.value}'" if term.text is not None else str(term.value).lower().replace("none", "null")
    if term.op in ("func", "class"):
        return "fn"
    if not term.args or not depth:
        return {"list": "[]", "dict": "{}"}.get(term.op, str(term.value or term.op))
    first, *rest = parts = [written(part, depth - 1) for part in term.args]
    match term.op:
        case "await":
            return first
        case "attr":
            return f"{first}.{term.value}"
        case "call":
            return f"{first}({', '.join(rest)})"
        case "index":
            return f"{first}[{rest[0]}]"
        case "list":
            return f"[{', '.join(parts)}]"
        case "dict":
            return f"{{{', '.join(parts)}}}"
        case "pair":
            return ": ".join([first.strip("'"), *rest])
    return f"({first} {term.op} {rest[0]})" if len(rest) == 1 else f"{term.op}({', '.join(parts)})"


def _of_block(block: Block, around: Effect) -> Iterator[Effect]:
    for statement in block:
        yield from _of_statement(statement, replace(around, site=statement.site))


def _returning(block: Block) -> Block:
    """Return the block with a `return` of each expression that it may end in."""
    if not block or block[-1].kind not in ("do", "if", "block"):
        return block
    last = block[-1]
    kind = "return" if last.kind == "do" else last.kind
    return (*block[:-1], replace(last, kind=kind, blocks=tuple(map(_returning, last.blocks))))


def _of_statement(statement: Statement, at: Effect) -> Iterator[Effect]:
    kind, terms = statement.kind, statement.terms
    if kind in ("declare", "assign") and len(terms) == 2:
        yield from _of_result("set", *terms, at)
    elif kind == "yield" and terms and at.site.file.endswith(_YIELDS_RESULT):
        yield from _of_result("return", NULL, terms[0], at)
    elif kind in ("return", "throw", "assert"):
        yield from _of_result(kind, NULL, terms[0] if terms else NULL, at)
    elif kind == "try" and statement.blocks[2:]:
        tried = (term for each in statement.blocks[0] for term in (name(each.kind), *each.terms))
        yield replace(at, verb="catch", value=node("list", *tried))
    elif kind == "import":
        yield replace(at, verb="import", target=terms[0], value=terms[1])
    else:
        for term in terms:
            yield from _of_term(term, at)
    for index, block in enumerate(statement.blocks):
        yield from _of_block(block, _only_if(terms[0], index == 0, at) if kind == "if" else at)


def _only_if(condition: Term, holds: bool, at: Effect) -> Effect:
    added = (condition if holds else negate(condition), at.site.opening())
    return replace(at, conditions=(*at.conditions, added))


def _of_result(verb: str, target: Term, value: Term, at: Effect) -> Iterator[Effect]:
    if value.op == "results":  # Beside a value, a null says that there is no error.
        given = [each for each in value.args if each != NULL] or [NULL]
        value = given[0] if len(given) == 1 else node("list", *given)
    if value.op == "choose" and len(value.args) == 3:
        yield from _of_term(value.args[0], at)
        for index, result in enumerate(value.args[1:]):
            yield from _of_result(verb, target, result, _only_if(value.args[0], index == 0, at))
        return
    if arms := _arms(value):
        yield from _of_term(value.args[0], at)
        for label, result in arms:
            yield from _of_result(verb, target, result, _only_if(node("==", value.args[0], label), True, at))
        return
    is_definition = isinstance(value.ref, Function | Class)
    if not is_definition:
        yield from _of_term(value, at)
    yield replace(at, verb=verb, target=target, value=value)
    if is_definition:
        yield from _of_term(value, at, written(target))


def _arms(value: Term) -> list[tuple[Term, Term]]:
    """Return the label and the result of each arm, if the term is a `switch` that gives a value."""

    def bare(term: Term) -> Term:
        return term.args[0] if term.op in _WRAPPERS and len(term.args) == 1 else term

    if value.op != "switch_expression":
        return []
    arms = (arm for part in value.args[1:] for arm in (part.args if part.op == "switch_block" else [part]))
    return [(bare(arm.args[0]), bare(arm.args[-1])) for arm in arms if len(arm.args) > 1]


def _of_term(term: Term, at: Effect, label: str = "") -> Iterator[Effect]:
    if isinstance(term.ref, Function | Class):
        label = label or ("" if term.op == "func" else str(term.value or ""))
        inside = replace(at, owners=(*at.owners, Owner(label, term.ref)), conditions=())
        yield replace(inside, verb="define", site=getattr(term.ref, "site", at.site))
        for decorator, site in term.ref.decorators:
            yield from _of_term(decorator, replace(inside, site=site))
        yield from _of_block(_returning(term.ref.body) if term.op in _METHODS else term.ref.body, inside)
    elif term.op == "delete":
        yield replace(at, verb="delete", value=term.args[0])
    elif term.op == "set":
        yield from _of_result("set", term.args[0], term.args[1], at)
    elif term.op == "pair" and len(term.args) == 2:
        yield from _of_term(term.args[1], at, f"{label} {plain(term.args[0]).value}".strip())
    elif term.op == "call":
        yield from _of_term(term.args[0], at)
        for argument in term.arguments:
            if argument.op not in ("lit", "name"):
                first = plain(term.arguments[0])
                yield from _of_term(argument, at, f"{term.path}({written(first) if first.text else ''})")
        yield replace(at, verb="call", target=term)
    else:
        for part in term.args:
            yield from _of_term(part, at, label)
