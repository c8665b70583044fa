"""Control flow: under which conditions a step runs, and whether its failure gets out."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..model.claims import from_condition
from ..model.suite import NOT_AWAITED, Role, Step
from ..model.syntax import Block, Statement
from ..model.terms import FALSE, MAY_HAVE_CHANGED, Term, name, negate, node
from ..model.vocabulary import is_in
from .values import Import, Scope, element_of, rows_of

if TYPE_CHECKING:
    from .tracer import Tracer

_CATCHES_CHECKS = {"Exception", "BaseException", "AssertionError"}
MAX_ROWS = 500


@dataclass(slots=True)
class Flow:
    """The state of the function that is being followed."""

    guards: frozenset[Term] = frozenset()
    loops: int = 0
    nested: bool = False
    results: list[Term] = field(default_factory=list)

    @property
    def unsure(self) -> bool:
        """Whether an assignment made now may not be the last word on its variable."""
        return bool(self.guards or self.loops or self.nested)


def run_block(tracer: "Tracer", block: Block, scope: Scope) -> None:
    for statement in block:
        if statement.kind == "declare" and statement.terms[1].op == "func":
            _run(tracer, statement, scope)  # A function may be called above its definition.
    for statement in block:
        tracer.site = statement.site
        _run(tracer, statement, scope)


def fails(block: Block, anywhere: bool = False) -> bool:
    """Whether the block ends the test as failed: always or, with `anywhere`, on some path."""
    for statement in block:
        first = statement.terms[0] if statement.terms else FALSE
        if statement.kind == "throw" and "Skip" not in first.label:
            return True
        if statement.kind == "assert" and first == FALSE:
            return True
        if statement.kind == "do" and first.op == "call" and is_in("failures", first.path):
            return True
        inner = [fails(branch, anywhere) for branch in statement.blocks]
        if any(inner) if anywhere else statement.kind in ("if", "block") and all(inner):
            return True
    return False


def _contains(block: Block, *kinds: str) -> bool:
    return any(s.kind in kinds or any(_contains(inner, *kinds) for inner in s.blocks) for s in block)


def _run(tracer: "Tracer", statement: Statement, scope: Scope) -> None:
    terms, flow, start = statement.terms, tracer.flow, len(tracer.steps)
    match statement.kind:
        case "do":
            tracer.expression_statement(tracer.evaluate(terms[0], scope))
            for step in tracer.steps[start:]:
                if step.needs_await:
                    step.swallowed, step.needs_await = step.swallowed or NOT_AWAITED, False
        case "declare" | "assign":
            value = tracer.evaluate(terms[1], scope)
            filled_later = value.op in ("list", "dict") and not value.args and terms[0].op == "name"
            tracer.bind(terms[0], None if filled_later else value, scope, statement.kind == "declare")
            for step in tracer.steps[start:]:
                step.needs_await = False
        case "import":
            origin = Import(statement.site.file, str(terms[1].value), str(terms[2].value))
            known_as = origin.member if origin.member not in ("", "default") else terms[0].label
            scope.values[terms[0].label] = name(known_as, origin)
        case "assert":
            condition = tracer.evaluate(terms[0], scope)
            tracer.steps[start:] = [step for step in tracer.steps[start:] if step.claim]
            if condition != FALSE or terms[0] != FALSE:
                tracer.check(from_condition(condition))
        case "return" | "leave":
            if terms:
                flow.results.append(tracer.evaluate(node("await", terms[0]), scope))
            flow.guards |= {FALSE}
        case "yield":
            flow.results.extend(tracer.evaluate(term, scope) for term in terms)
        case "throw":
            if terms and "Skip" in terms[0].label:
                tracer.record(Role.SKIP, name("skip"))
        case "if":
            _branch(tracer, statement, scope)
        case "for" | "while":
            _loop(tracer, statement, scope)
        case "try":
            _attempt(tracer, statement, scope)
        case "with":
            manager = tracer.evaluate(terms[0], scope)
            tracer.bind(terms[1], name("raised") if "aises" in manager.label else manager, scope)
            tracer.enter(manager, lambda: run_block(tracer, statement.blocks[0], scope))
        case "block":
            run_block(tracer, statement.blocks[0], scope)


def _guarded(tracer: "Tracer", block: Block, scope: Scope, guard: Term | None) -> bool:
    """Follows a branch. Returns whether it may leave early, past the code that comes after it."""
    outer = tracer.flow.guards
    inner = tracer.flow.guards = outer | {guard} if guard else outer
    run_block(tracer, block, scope if tracer.explicit_self else Scope(scope))
    leaves, tracer.flow.guards = tracer.flow.guards != inner, outer
    return leaves


def _branch(tracer: "Tracer", statement: Statement, scope: Scope) -> None:
    condition = tracer.evaluate(statement.terms[0], scope)
    then, otherwise = statement.blocks
    # A helper's literal argument selects its branch; a switch in the test itself is a guard.
    is_switch = statement.terms[0].op == "name" or condition.ref is MAY_HAVE_CHANGED
    if condition.op == "lit" and is_switch and not tracer.flow.nested:
        condition = node("flag", condition)
    elif condition.op == "lit" and (condition.value or statement.terms[0].op != "lit"):
        run_block(tracer, then if condition.value else otherwise, scope)
        return
    start = len(tracer.steps)
    for branch, other, guard in ((then, otherwise, condition), (otherwise, then, negate(condition))):
        if fails(branch):
            tracer.site = statement.site
            for step in tracer.check(from_condition(guard, negated=True)):
                step.incidental = branch[-1].kind == "throw" and "Assertion" not in branch[-1].site.text
        elif _guarded(tracer, branch, scope, None if fails(other) else guard) and not _skips(branch):
            tracer.flow.guards |= {negate(guard)}
    _unguard_shared(tracer.steps[start:], condition)


def _unguard_shared(steps: list[Step], condition: Term) -> None:
    """A check that both branches make is made whatever the condition."""
    sides = {condition, negate(condition)}
    first, second = ({step.claim for step in steps if step.claim and side in step.guards} for side in sides)
    for step in steps:
        if step.claim in first and step.claim in second:
            step.guards -= sides


def _skips(block: Block) -> bool:
    return any(s.kind == "do" and s.terms[0].label in ("skip", "fixme", "skipTest") for s in block)


def _loop(tracer: "Tracer", statement: Statement, scope: Scope) -> None:
    body, flow, start = statement.blocks[0], tracer.flow, len(tracer.steps)
    source = tracer.evaluate(statement.terms[-1], scope)
    rows = rows_of(source) if statement.kind == "for" else None
    flow.loops += 1
    for row in rows if rows and len(rows) <= MAX_ROWS else (element_of(source),):
        inner = scope if tracer.explicit_self else Scope(scope)
        if statement.kind == "for":
            tracer.bind(statement.terms[0], row, inner)
        _guarded(tracer, body, inner, None)
    flow.loops -= 1
    counted = statement.kind == "while" or source.label == "range"
    until = statement.kind == "while" and any(part.op == "call" for part in source.walk())
    if counted and (until or _contains(body, "leave", "return")):
        for step in tracer.steps[start:]:
            step.repeated = True


def _attempt(tracer: "Tracer", statement: Statement, scope: Scope) -> None:
    body, final, *handlers = statement.blocks
    start = len(tracer.steps)
    _guarded(tracer, body, scope, None)
    tried = tracer.steps[start:]
    for caught, handler in zip(statement.terms, handlers, strict=True):
        begun = len(tracer.steps)
        leaves = _guarded(tracer, handler, scope, node("caught", caught))
        handled = tracer.steps[begun:]
        for step in handled:
            step.incidental |= fails(body)
        if fails(handler, anywhere=tracer.flow.loops > 0):
            continue
        catches_checks = any(part.label in _CATCHES_CHECKS for part in caught.walk())
        checked_again = {step.claim for step in handled if not step.swallowed}
        for step in tried:
            if step.claim and step.claim in checked_again:
                step.repeated = True
            elif catches_checks or tried[0].role is not Role.CHECK:
                step.swallowed = step.swallowed or "its failure is caught"
        done_again = {step.term for step in handled if step.role is Role.ACTION}
        for step in tried:
            step.repeated |= step.role is Role.ACTION and step.term in done_again
        if leaves and not _skips(handler) and not tracer.flow.loops:
            tracer.flow.guards |= {node("uncaught", caught)}
    _guarded(tracer, final, scope, None)
