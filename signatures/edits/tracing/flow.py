"""Control flow: under which conditions a step runs, and whether its failure gets out."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import ClassVar

from ..model.claims import from_condition
from ..model.suite import NOT_AWAITED, Role, Step
from ..model.syntax import Block, Statement
from ..model.terms import FALSE, Term, name, negate, node
from ..model.traits import Traits
from ..model.vocabulary import spellings
from .guards import fold_condition, guards_for, sites_of, unchecked_guards
from .outcomes import contains, fails, is_skip, reported_later, skips, swallows_around_yield
from .recorder import StepRecorder
from .values import EACH, Closure, Scope, element_of, rows_of

_NO_GUARDS = frozenset[Term]()
CAUGHT = "its failure is caught"
MAX_ROWS = 500


class Evaluator(StepRecorder, ABC):
    """What following statements needs of a tracer: its language's traits, and the values of expressions."""

    traits: ClassVar[Traits]

    @abstractmethod
    def evaluate(self, term: Term, scope: Scope) -> Term:
        """Return the value of an expression, and record the steps that it takes."""

    @abstractmethod
    def bind(self, pattern: Term, value: Term | None, scope: Scope, declare: bool = True) -> None:
        """Give the names in a pattern their parts of a value. Without a value, each stands for itself."""

    @abstractmethod
    def import_name(self, statement: Statement, scope: Scope) -> None:
        """Add to the scope what an import statement brings."""

    def expression_statement(self, value: Term) -> None:
        """Handle the value of a statement that is only an expression. By default, do nothing."""
        return

    def enter(self, manager: Term, body: Callable[[], object]) -> None:
        """Follow the body of a `with` statement. A subclass adds what its context managers do."""
        body()


def run_block(tracer: Evaluator, block: Block, scope: Scope) -> None:
    """Follow the statements of a block, and record their steps."""
    for statement in block:
        if statement.kind == "declare" and statement.terms[1].op == "func":
            _run(tracer, statement, scope)  # A function may be called above its definition.
    flow, later = tracer.flow, tracer.flow.later
    for index, statement in enumerate(block):
        tracer.site = statement.site
        if statement.blocks:
            flow.later = (*block[index + 1 :], *later)
        _run(tracer, statement, scope)
    flow.later = later


def _run(tracer: Evaluator, statement: Statement, scope: Scope) -> None:
    terms, flow, start = statement.terms, tracer.flow, len(tracer.steps)
    match statement.kind:
        case "do":
            tracer.expression_statement(tracer.evaluate(terms[0], scope))
            for step in tracer.steps[start:]:
                if step.needs_await:
                    step.swallow(NOT_AWAITED, statement.site.opening())
                    step.needs_await = False
        case "declare" | "assign":
            value = tracer.evaluate(terms[1], scope)
            filled_later = value.op in ("list", "dict") and not value.args and terms[0].op == "name"
            tracer.bind(terms[0], None if filled_later else value, scope, statement.kind == "declare")
            for step in tracer.steps[start:]:
                step.needs_await = False
        case "import":
            tracer.import_name(statement, scope)
        case "assert":
            condition = tracer.evaluate(terms[0], scope)
            tracer.steps[start:] = [step for step in tracer.steps[start:] if step.claim]
            if condition != FALSE or terms[0] != FALSE:
                tracer.check(from_condition(condition))
        case "return" | "leave":
            if terms:
                flow.results.append(tracer.evaluate(node("await", terms[0]), scope))
            flow.guards |= guards_for(FALSE, statement.site.opening())
        case "yield":
            flow.results.extend(tracer.evaluate(term, scope) for term in terms)
        case "throw":
            if terms and is_skip(terms[0]):
                tracer.record(Role.SKIP, name("skip"))
        case "if":
            _branch(tracer, statement, scope)
        case "for" | "while":
            _loop(tracer, statement, scope)
        case "try":
            _try(tracer, statement, scope)
        case "with":
            _with(tracer, statement, scope)
        case "block":
            run_block(tracer, statement.blocks[0], scope)


def _block_scope(tracer: Evaluator, scope: Scope) -> Scope:
    return Scope(scope) if tracer.traits.has_block_scope else scope


def _guarded(
    tracer: Evaluator, block: Block, scope: Scope, guards: frozenset[Term] = _NO_GUARDS
) -> frozenset[Term]:
    """Follows a branch. Returns the guards that its early exits put on the code after them."""
    outer = tracer.flow.guards
    inner = tracer.flow.guards = outer | guards
    run_block(tracer, block, _block_scope(tracer, scope))
    exits, tracer.flow.guards = tracer.flow.guards - inner, outer
    return exits


def _branch(tracer: Evaluator, statement: Statement, scope: Scope) -> None:
    written, flow, head = statement.terms[0], tracer.flow, statement.site.opening()
    condition = fold_condition(tracer.evaluate(written, scope))
    then, otherwise = statement.blocks
    if condition.op == "lit" and not (fails(then) and not flow.nested):
        if condition.value or otherwise or (flow.nested and written.op != "lit"):
            before = flow.guards
            run_block(tracer, then if condition.value else otherwise, scope)
            if exits := flow.guards - before:
                flow.guards = before | guards_for(FALSE, head, *sites_of(exits))
        else:
            _guarded(tracer, then, scope, guards_for(FALSE, head))
        return
    start = len(tracer.steps)
    sides = [
        unchecked_guards(guards_for(side, head), tracer.steps, flow.guards)
        for side in (condition, negate(condition))
    ]
    after = _NO_GUARDS
    for branch, other, holds, taken, avoided in (
        (then, otherwise, condition, sides[0], sides[1]),
        (otherwise, then, negate(condition), sides[1], sides[0]),
    ):
        if fails(branch, scope):
            tracer.site = statement.site
            for step in tracer.check(from_condition(holds, negated=True)):
                step.incidental = _throws_other_error(branch[-1])
            continue
        exits = _guarded(tracer, branch, scope, _NO_GUARDS if fails(other, scope) or skips(other) else taken)
        if exits and not skips(branch):
            after |= {Term("guard", None, guard.args, (head, *sites_of(exits))) for guard in avoided}
    flow.guards |= after
    _unguard_shared(tracer.steps[start:], *sides)


def _throws_other_error(statement: Statement) -> bool:
    """Whether the statement throws, and not the error of a failed check."""
    marks = spellings("check_error_marks")
    return statement.kind == "throw" and not any(mark in statement.site.text for mark in marks)


def _unguard_shared(steps: list[Step], *sides: frozenset[Term]) -> None:
    """Remove the guards from a check that both branches make."""
    first, second = ({step.claim for step in steps if step.claim and side & step.guards} for side in sides)
    shared = first & second
    for step in steps if shared else ():
        if step.claim in shared:
            step.guards = step.guards.difference(*sides)


def _loop(tracer: Evaluator, statement: Statement, scope: Scope) -> None:
    body, flow, start = statement.blocks[0], tracer.flow, len(tracer.steps)
    source, head = tracer.evaluate(statement.terms[-1], scope), statement.site.opening()
    rows = rows_of(source) if statement.kind == "for" else None
    counted = statement.kind == "while" or source.label in spellings("counting_loops")
    repeats = counted and contains(body, "leave", "return")
    repeats |= statement.kind == "while" and any(part.op in ("call", "not") for part in source.walk())
    exits = _NO_GUARDS
    flow.loops += 1
    for row in rows_to_follow(rows, source):
        inner = _block_scope(tracer, scope)
        if statement.kind == "for":
            tracer.bind(statement.terms[0], row, inner)
        exits |= _guarded(tracer, body, inner)
    flow.loops -= 1
    if not rows and not counted:
        guard_if_empty(tracer, start, source, guards_for(node("has elements", source), head))
    if exits and contains(body, "return") and not skips(body) and not repeats:
        flow.guards |= guards_for(node("completed", source), head, *sites_of(exits))
    if repeats:
        for step in tracer.steps[start:]:
            step.repeated = True


def rows_to_follow(rows: tuple[Term, ...] | None, source: Term) -> tuple[Term, ...]:
    """Return a loop's rows if they are known and few, else one term that stands for any element."""
    return rows if rows and len(rows) <= MAX_ROWS else (element_of(source),)


def guard_if_empty(tracer: Evaluator, start: int, source: Term, guards: frozenset[Term]) -> None:
    """Guard a loop's checks that do not read the element, since they run only if there are elements."""
    if source == node("list") or any(part.op == "call" for part in source.walk()):
        for step in tracer.steps[start:]:
            parts = (step.term, step.claim.expected or FALSE) if step.claim else (EACH,)
            if source == node("list") or not any(EACH in part.walk() for part in parts):
                step.guards |= guards


def _with(tracer: Evaluator, statement: Statement, scope: Scope) -> None:
    written, target = statement.terms
    manager = tracer.evaluate(written, scope)
    expects_error = any(mark in manager.label for mark in spellings("raising_manager_marks"))
    tracer.bind(target, name("raised") if expects_error else manager, scope)
    start, helper = len(tracer.steps), scope.get(written.path)
    tracer.enter(manager, lambda: run_block(tracer, statement.blocks[0], scope))
    if helper and isinstance(helper.ref, Closure) and (handler := swallows_around_yield(helper.ref)):
        tracer.swallow(start, CAUGHT, statement.site.opening(), handler.site)


def _try(tracer: Evaluator, statement: Statement, scope: Scope) -> None:
    """Follow a `try` statement, and mark the steps whose failure a handler swallows or retries."""
    body, final, *handlers = statement.blocks
    start, flow, head = len(tracer.steps), tracer.flow, statement.site.opening()
    later, after = (*final, *flow.later), _NO_GUARDS
    succeeded = _guarded(tracer, body, scope)
    tried = tracer.steps[start:]
    for caught, handler in zip(statement.terms, handlers, strict=True):
        begun, clause = len(tracer.steps), handler[0].site
        exits = _guarded(tracer, handler, scope, guards_for(node("caught", caught), head, clause.opening()))
        handled = tracer.steps[begun:]
        for step in handled:
            step.incidental |= fails(body)
        if fails(handler, scope, anywhere=flow.loops > 0) or reported_later(handler, later, scope):
            continue
        if (succeeded or contains(final, "leave")) and fails(later, scope, anywhere=flow.loops > 0):
            continue  # Only success leaves; every other path runs into the failure below.
        catches_checks = any(part.label in spellings("catches_checks") for part in caught.walk()) or skips(
            handler
        )
        again = {step.identity for step in handled if not step.swallowed}
        for step in tried:
            if step.identity in again and step.role in (Role.ACTION, Role.CHECK):
                step.repeated = True
            elif catches_checks or tried[0].role is not Role.CHECK:
                step.swallow(CAUGHT, head, clause)
        if exits and not skips(handler) and not flow.loops:
            after |= guards_for(node("uncaught", caught), head, clause)
    if succeeded and not handlers:
        after |= succeeded
    if _guarded(tracer, final, scope) and any(each.kind == "return" for each in final):
        for step in tried:
            step.swallow("a return in `finally` discards its failure", head, final[-1].site)
    flow.guards |= after
