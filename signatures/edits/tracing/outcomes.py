"""How a block ends, as far as its text tells: by failing the test, skipping it or leaving."""

from collections.abc import Iterator

from ..model.syntax import Block, Statement
from ..model.terms import FALSE, NULL, Term
from ..model.vocabulary import is_in, spellings
from .values import Closure, Scope


def statements_in(block: Block) -> Iterator[Statement]:
    for statement in block:
        yield statement
        for inner in statement.blocks:
            yield from statements_in(inner)


def contains(block: Block, *kinds: str) -> bool:
    return any(statement.kind in kinds for statement in statements_in(block))


def has_check(block: Block) -> bool:
    return any(map(_is_check, statements_in(block)))


def fails(block: Block, scope: Scope | None = None, anywhere: bool = False) -> bool:
    """Whether the block ends the test as failed: always or, with `anywhere`, on some path."""
    for statement in block:
        if _is_failure(statement, scope):
            return True
        inner = (fails(branch, scope, anywhere) for branch in statement.blocks)
        if any(inner) if anywhere else statement.kind in ("if", "block") and all(inner):
            return True
        if not anywhere and statement.kind != "try" and (skips((statement,)) or _returns(statement)):
            return False
    return False


def skips(block: Block) -> bool:
    return any(
        is_skip(_expression(statement))
        for statement in statements_in(block)
        if statement.kind in ("do", "return", "throw")
    )


def is_skip(term: Term) -> bool:
    return is_in("skip_verbs", term.label) or term.path.endswith(spellings("skip_errors"))


def reported_later(handler: Block, later: Block, scope: Scope) -> bool:
    """Whether a handler notes the error in a variable on which the test fails further down."""
    notes = set()
    for statement in statements_in(handler):
        term = _expression(statement)
        if statement.kind == "assign":
            notes.add(term)
        elif term.op == "set":
            notes.add(term.args[0])
        elif term.receiver and term.label in spellings("appenders"):
            notes.add(term.receiver)
    return any(
        not notes.isdisjoint(statement.terms[0].walk())
        for statement in later
        if statement.terms and (_is_check(statement) or fails((statement,), scope, anywhere=True))
    )


def swallows_around_yield(manager: Closure) -> Statement | None:
    """The handler with which a context manager discards what its block raises."""
    for statement in statements_in(manager.function.body):
        if statement.kind == "try" and contains(statement.blocks[0], "yield"):
            return next((handler[0] for handler in statement.blocks[2:] if not fails(handler)), None)
    return None


def _expression(statement: Statement) -> Term:
    term = statement.terms[0] if statement.terms else NULL
    return term.args[0] if term.op == "await" and term.args else term


def _returns(statement: Statement) -> bool:
    return any(contains(branch, "return") and not fails(branch, anywhere=True) for branch in statement.blocks)


def _is_check(statement: Statement) -> bool:
    return statement.kind == "assert" or _expression(statement).path.startswith(spellings("check_prefixes"))


def _is_failure(statement: Statement, scope: Scope | None) -> bool:
    term = _expression(statement)
    if statement.kind == "throw":
        return not is_skip(term)
    if statement.kind == "assert":
        return term.op == "lit" and not term.value
    if statement.kind not in ("do", "return") or term.op != "call":
        return False
    if is_in("failures", term.path) or (is_in("error_callbacks", term.path) and term.arguments):
        return True
    if _is_check(statement):
        return _cannot_hold(term)
    helper = scope.get(term.path) if scope else None
    return helper is not None and isinstance(helper.ref, Closure) and fails(helper.ref.function.body)


def _cannot_hold(check: Term) -> bool:
    """Whether the check always fails, as one that true equals false does."""
    given = check.receiver.arguments[:1] if check.receiver else ()
    if given and check.label in spellings("chained_equalities") and check.arguments:
        return given[0].op == check.arguments[0].op == "lit" and given[0] != check.arguments[0]
    demands_truth = check.label in spellings("truth_checks")
    return demands_truth and (given or check.arguments)[:1] == (FALSE,)
