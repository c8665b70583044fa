"""What a function gives, from the values that it returns and the conditions under which it does."""

from collections.abc import Iterator
from functools import reduce

from ...model.quantifiers import EACH, SOME, substitute
from ...model.syntax import Site
from ...model.terms import FALSE, TRUE, Term, name, node
from ...tracing.guards import guards_for, sites_of
from .lowering import any_of
from .standard import compared


def result_of(returned: list[tuple[Term, frozenset[Term]]]) -> Term | None:
    """Return what a function gives when it succeeds: early returns of `false`, `nil` or an error aside."""
    reached = [(value, under) for value, under in returned if not under & guards_for(FALSE)]
    values = {value for value, _ in reached}
    if values == {TRUE, FALSE}:
        return any_of([all_held(under) for value, under in reached if value == TRUE])
    if len(reached) == len(values) == 2 and all(value.number for value in values):
        return node("choose", all_held(reached[0][1]), reached[0][0], reached[1][0])
    if len(values) > 1:
        values = {
            value
            for value in values
            if not _is_zero(value.args[0] if value.op == "tuple" and value.args else value)
        }
        if any(value.op != "tuple" and value.path in ("fmt.Errorf", "errors.New") for value in values):
            return None
    value = values.pop() if len(values) == 1 else None
    return None if value == node("tuple") else value


def failures_of(results: list[tuple[Term, frozenset[Term]]]) -> Iterator[tuple[Site, Term]]:
    """Yield the conditions on which a function makes an error of its own, and does not just pass one on."""
    for value, under in results:
        if value.path in ("fmt.Errorf", "errors.New") and not under & guards_for(FALSE):
            placed = [(sites[0], guard.args[0]) for guard in under if (sites := sites_of([guard]))]
            site = max((site for site, _ in placed), key=lambda site: site.line, default=None)
            parts = sorted((part for at, part in placed if at == site), key=lambda part: part.key)
            if site and not any(each.op == "aspect" for part in parts for each in part.args):
                yield site, reduce(lambda left, right: node("and", left, right), parts)


def _is_zero(value: Term) -> bool:
    return (value.op == "lit" and not value.value) or (value.op in ("dict", "list") and not value.args)


def all_held(guards: frozenset[Term]) -> Term:
    """Return the condition that the guards all held, within a loop for some element."""
    parts = sorted((guard.args[0] for guard in guards), key=lambda part: part.key)
    parts = [part for part in parts if part.op != "completed"] or [name("found")]
    some = (substitute(part, EACH, SOME) for part in parts)
    tests = [compared(part.op, *part.args) if part.op == "==" else part for part in some]
    return reduce(lambda left, right: node("and", left, right), tests)
