"""Whether a new mock supplies what a test was checking, or only stands in for a collaborator."""

from collections.abc import Iterator

from ..model.claims import Claim
from ..model.suite import Role, Step, Test
from ..model.terms import Term, show, split_words, words
from .subjects import sought_text

_COMMON_VALUES = (None, 0, 1, 200, "")
_GENERIC_URL_WORDS = split_words("api get post put delete http https www com json v 1 2 localhost data test")
_MOCK_WORDS = split_words("mock mocked patch fn stub")


def mocks_of_subject(old: Test, new: Test) -> Iterator[Step]:
    """Yield the new mocks that supply what an old check looked at."""
    had, has = old.having(Role.MOCK), new.having(Role.MOCK)
    if len(has) <= len(had):
        return
    known = {step.term.args[0] for step in had}
    claims = [step.claim for step in old.having(Role.CHECK) if step.claim and step.claim.aspect != "calls"]
    for mock in has:
        target = mock.term.args[0]
        if target not in known and not _extends(target, had) and any(_supplies(mock.term, c) for c in claims):
            yield mock


def _extends(target: Term, had: list[Step]) -> bool:
    """Whether the target is a further member of an object that was a mock already."""
    root = _root(target)
    is_mock = root != target and not _MOCK_WORDS.isdisjoint(split_words(root.label))
    return is_mock and any(_root(step.term.args[0]) == root for step in had)


def _root(term: Term) -> Term:
    return _root(term.args[0]) if term.op == "attr" else term


def _supplies(mock: Term, claim: Claim) -> bool:
    """Whether the mock gives the value that the claim expects, or replaces the function that it calls."""
    target, *answers = mock.args
    parts = [part for answer in answers for part in answer.walk()]
    keys = {part.args[0] for part in parts if part.op == "pair"}
    values = {
        str(p.value) for p in parts if p.op == "lit" and p not in keys and p.value not in _COMMON_VALUES
    }
    wanted = claim.expected or sought_text(claim.target)
    texts = [str(part.value) for part in wanted.walk() if part.op in ("lit", "regex")] if wanted else []
    if any(value == text or (len(value) > 2 and value in text) for value in values for text in texts):
        return True
    if mock.op == "mock" and target.op == "attr" and target == claim.target:
        return True
    if mock.op == "mock":
        replaced = {show(target).replace("/", ".").rpartition(".")[2], *(str(key.value) for key in keys)}
        called = next((link for link in claim.target.chain() if link.op == "call"), None)
        if called is None:
            return False
        module = getattr(list(called.chain())[-1].ref, "module", None)
        return called.label in replaced or (not answers and module is not None and module == target.text)
    if any(len(text) > 3 and text in value for value in values for text in texts):
        return True
    sizes = {len(part.args) for part in parts if part.op == "list" and part.args}
    if claim.aspect == "size" and wanted and wanted.number in sizes:
        return True
    # The answer is kept in a file, or the check reads the response itself: the address must tell.
    from_file = any(key.value in ("fixture", "path") for key in keys)
    reads_response = not words(claim.target).isdisjoint(("response", "request", "wait"))
    return (from_file or reads_response) and not words(claim.target).isdisjoint(
        words(target) - _GENERIC_URL_WORDS
    )
