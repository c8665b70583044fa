"""Turns a loop that searches or polls, and fails if it finds nothing, into a check of what it seeks."""

from collections.abc import Callable
from dataclasses import replace

from ...model.syntax import Block, Site, Statement
from ...model.terms import FALSE, TRUE, Term, call, name, negate
from ...tracing.outcomes import statements_in

ASSERT = name("assert that")
"""Called with a condition that must hold, and perhaps with the time that it may take."""
_FOUND = name("found")


def check_of(site: Site, condition: Term, *limit: Term) -> Statement:
    return Statement("do", site, (call(ASSERT, condition, *limit),))


def search(loop: Statement, failure: Statement) -> list[Statement]:
    """Lower a loop that returns on success, and is followed by a failure."""
    noted = _noting_success(loop, lambda each: each.kind == "return")
    return [*noted, check_of(failure.site, _FOUND)] if noted else [loop, failure]


def poll(loop: Statement, goes_on: Term) -> list[Statement]:
    """Lower a loop without a counter, which may run until something holds and fail when time is up."""
    body = loop.blocks[0]
    deadline = next(filter(_is_deadline, body), None)
    if deadline is None:
        return [loop]
    rest = replace(loop, blocks=(tuple(each for each in body if each is not deadline),))
    limit = deadline.terms[0].arguments[1:]
    if goes_on != TRUE:
        return [loop] if limit else [rest, check_of(loop.site, negate(goes_on))]
    noted = _noting_success(rest, lambda each: each.kind == "return" or each.site.text.startswith("break"))
    return [*noted, check_of(loop.site, _FOUND, *limit)] if noted else [loop]


def _is_deadline(statement: Statement) -> bool:
    if statement.kind != "do" or statement.terms[0].args[:1] != (ASSERT,):
        return False
    condition, *limit = statement.terms[0].arguments
    return bool(limit) or any(part.path in ("time.Now", "time.Since") for part in condition.walk())


def _noting_success(loop: Statement, is_exit: Callable[[Statement], bool]) -> list[Statement]:
    """Return the loop with a flag set in place of each exit; nothing if none is there, or one has a value."""

    def noted(block: Block) -> Block:
        return tuple(
            Statement("assign", each.site, (_FOUND, TRUE))
            if is_exit(each)
            else replace(each, blocks=tuple(map(noted, each.blocks)))
            for each in block
        )

    exits = list(filter(is_exit, statements_in(loop.blocks[0])))
    if not exits or any(each.terms and each.terms[0].args for each in exits):
        return []
    return [Statement("declare", loop.site, (_FOUND, Term("variable", "found", ref=FALSE))), *noted((loop,))]
