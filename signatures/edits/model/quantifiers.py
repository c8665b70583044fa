"""Conditions on all or some elements of a collection, and the filters that choose those elements."""

from functools import reduce
from operator import is_

from .terms import Term, name, node

EACH, SOME = name("each"), name("some")
_UNIVERSAL = {"all": True, "every": True, "any": False, "some": False}
_MAX_SIZE = 5_000
_MAX_ROWS = 100


def substitute(term: Term, old: Term, new: Term) -> Term:
    """Return the term with every `old` in it replaced by `new`."""
    done = {old.key: new}

    def visit(part: Term) -> Term:
        if part.key not in done:
            args = tuple(map(visit, part.args))
            is_same = all(map(is_, args, part.args))
            done[part.key] = part if is_same else Term(part.op, part.value, args, part.ref)
        return done[part.key]

    return visit(term)


def unquantified(condition: Term, negated: bool) -> Term | None:
    """Rewrite `all(f(x) for x in xs)` as `f(xs[each])`, which is also what a loop over `xs` checks."""
    universal = _UNIVERSAL.get(condition.label)
    if universal is None or len(condition.arguments) != 1 or condition.size > _MAX_SIZE:
        return None
    (inner,) = condition.arguments
    if inner.op == "func" and inner.args and condition.receiver:
        body, variable, source = inner.args[0], name("argument0"), condition.receiver
    elif clause := _only_clause(inner):
        body, (variable, source) = inner.args[0], clause.args
        for test in inner.args[2:]:
            source = node("filtered", source, substitute(test.args[0], variable, EACH))
    else:
        return None
    if source.op == "list" and 0 < len(source.args) <= _MAX_ROWS and variable.op == "name":
        cases = [substitute(body, variable, row) for row in source.args]
        return reduce(lambda left, right: node("and" if universal else "or", left, right), cases)
    return substitute(body, variable, node("index", source, EACH if universal != negated else SOME))


def filters(term: Term) -> tuple[Term, frozenset[Term]]:
    """The collection from which a term picks, and the conditions that an element must meet."""
    if term.op == "filtered":
        source, tests = term.args[0], [term.args[1]]
    elif term.label == "filter" and term.receiver and term.arguments and term.arguments[0].op == "func":
        source, tests = term.receiver, list(term.arguments[0].args[:1])
    elif (clause := _only_clause(term)) and term.args[0] == clause.args[0]:
        source = clause.args[1]
        tests = [substitute(test.args[0], clause.args[0], EACH) for test in term.args[2:]]
    else:
        return term, frozenset()
    base, earlier = filters(source)
    return base, earlier.union(*map(_conjuncts, tests))


def _conjuncts(test: Term) -> frozenset[Term]:
    return frozenset().union(*map(_conjuncts, test.args)) if test.op == "and" else frozenset({test})


def _only_clause(term: Term) -> Term | None:
    if term.op != "comprehension" or len(term.args) < 2 or len(term.args[1].args) != 2:
        return None
    return term.args[1] if all(rest.op == "if_clause" for rest in term.args[2:]) else None
