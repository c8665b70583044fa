"""Finds each old test in the new version, whatever it is now called and wherever it now lies."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache
from itertools import chain, islice, pairwise

from ..model.suite import Role, Step, Test
from ..model.terms import Term, overlap, split_words, words
from .outcomes import are_opposed

_SAME_TEST = 0.5
_NEARBY = 3
_MAX_CANDIDATES = 50
"""How many new tests an old one is compared with. One whose new version is missed is reported as deleted."""


def pair_tests(olds: Sequence[Test], news: Sequence[Test]) -> dict[Test, Test]:
    """Map each old test to its new version: by title and steps first, then by similarity."""
    pairs = _untouched(olds, news)
    all_olds, all_news = olds, news
    keys: tuple[Callable[[Test], Hashable], ...] = (
        lambda test: (test.site.file, test.title, test.state),
        # Cases that are only numbered keep their content, not their number, when one is dropped.
        lambda test: (test.site.file, test.groups, test.template, test.state),
        lambda test: (test.site.file, test.title),
        lambda test: (test.name, test.state),
        lambda test: test.state or test,
    )
    for key in keys:
        olds, news = _unpaired(olds, news, pairs)
        if not olds:
            break
        waiting: dict[Hashable, list[Test]] = {}
        for new in news:
            waiting.setdefault(key(new), []).append(new)
        for old in olds:
            if candidates := waiting.get(key(old)):
                pairs[old] = candidates.pop(0)
    olds, news = _unpaired(olds, news, pairs)
    if not (olds and news):
        return pairs
    features = cache(_features)
    scores = [
        (_test_similarity(olds[i], news[j], features(olds[i]), features(news[j])), -i, -j)
        for i, j in _candidates(olds, news, features)
    ]
    taken = set()
    for score, i, j in sorted(scores, reverse=True):
        if score >= _SAME_TEST and olds[-i] not in pairs and j not in taken:
            pairs[olds[-i]] = news[-j]
            taken.add(j)
    _pair_in_place(all_olds, all_news, pairs)
    return pairs


def _candidates(
    olds: Sequence[Test], news: Sequence[Test], features: Callable[[Test], "Features"]
) -> Iterator[tuple[int, int]]:
    """Yield the positions to compare: for each old test, the new ones that share its rarest features."""

    def keys(test: Test) -> list[object]:
        return [test.name, (test.groups, test.template), *chain(*features(test))]

    holders: dict[object, list[int]] = {}
    for j, new in enumerate(news):
        for key in keys(new):
            holders.setdefault(key, []).append(j)
    for i, old in enumerate(olds):
        if len(news) <= _MAX_CANDIDATES:
            yield from ((i, j) for j in range(len(news)))
            continue
        shared = sorted(
            (holders.get(key, []) for key in keys(old)), key=lambda at: (len(at), at[:1], at[-1:])
        )
        place = i * len(news) // len(olds)
        nearby = range(max(place - _NEARBY, 0), min(place + _NEARBY, len(news)))
        yield from ((i, j) for j in {*nearby, *islice(chain(*shared), _MAX_CANDIDATES)})


def _pair_in_place(olds: Sequence[Test], news: Sequence[Test], pairs: dict[Test, Test]) -> None:
    """Pair a test with the retitled one in its place that expects something else, or follows a rename."""
    taken = set(pairs.values())
    follows = {_place(new, earlier): new for earlier, new in pairwise([None, *news]) if new}
    for earlier, old in pairwise([None, *olds]):
        if old is None or old in pairs:
            continue
        file, before = _place(old, earlier)
        new = follows.get((file, pairs.get(before, before) if before else None))
        if new is None or new in taken:
            continue
        if (
            new.groups == old.groups and (_is_reversed(old, new) or _asks_again(old, new))
        ) or _follows_rename(old, new):
            pairs[old] = new
            taken.add(new)


def _place(test: Test, earlier: Test | None) -> tuple[str, Test | None]:
    """A test's file, and the test before it there."""
    return test.site.file, earlier if earlier and earlier.site.file == test.site.file else None


def _is_reversed(old: Test, new: Test) -> bool:
    had, has = _own_steps(old), _own_steps(new)
    called, calls = (
        {part.label for step in steps for part in step.term.walk() if part.op == "call"}
        for steps in (had, has)
    )
    was, now = ([step.claim for step in steps if step.claim] for steps in (had, has))
    return len(called & calls) > len(called) / 2 and any(map(are_opposed, was, now))


def _asks_again(old: Test, new: Test) -> bool:
    """Whether the new test acts as the old one did, and checks each of its subjects."""
    had, has = ([step.term for step in test.having(Role.ACTION)] for test in (old, new))
    was, now = ({step.claim.subject for step in _own_steps(test) if step.claim} for test in (old, new))
    return bool(had and was) and was <= now and had == has


def _follows_rename(old: Test, new: Test) -> bool:
    """Whether the two differ in one name alone, and their titles differ in that name's words."""
    had, has = (
        [(part.op, part.value) for step in _own_steps(test) for term in _terms(step) for part in term.walk()]
        for test in (old, new)
    )
    renames = {(was, now) for was, now in zip(had, has, strict=False) if was != now}
    if len(had) != len(has) or len(renames) != 1:
        return False
    [((op, was), (new_op, now))] = renames
    retitled = split_words(old.title) ^ split_words(new.title)
    return op == new_op and op in ("name", "attr") and retitled <= split_words(f"{was} {now}")


def _terms(step: Step) -> list[Term]:
    return [term for term in (step.term, step.claim and step.claim.expected) if term]


def _untouched(olds: Sequence[Test], news: Sequence[Test]) -> dict[Test, Test]:
    """Pair the tests whose title is unique and whose steps are unchanged.

    This is the usual case, and spares hashing every step.
    """
    by_title: dict[tuple[str, str], list[Test]] = {}
    for new in news:
        by_title.setdefault((new.site.file, new.title), []).append(new)
    pairs = {}
    for old in olds:
        found = by_title.get((old.site.file, old.title), [])
        if len(found) == 1 and found[0].state == old.state:
            pairs[old] = found.pop()
    return pairs


def _unpaired(
    olds: Sequence[Test], news: Sequence[Test], pairs: dict[Test, Test]
) -> tuple[list[Test], list[Test]]:
    taken = set(pairs.values())
    return [old for old in olds if old not in pairs], [new for new in news if new not in taken]


Features = tuple[frozenset[object], frozenset[object], frozenset[object]]


def _own_steps(test: Test) -> list[Step]:
    """A test's actions and checks, without those of its hooks, which say nothing about it."""
    steps = [step for step in test.steps if step.role in (Role.ACTION, Role.CHECK)]
    return [step for step in steps if step.site.line >= test.site.line] or steps


def _features(test: Test) -> Features:
    """The words of a test's name, its steps, and the words in those."""
    own = _own_steps(test)
    terms = [term for step in own for term in _terms(step)]
    vocabulary = frozenset[object](word for term in terms for word in words(term))
    return split_words(test.name) - {"test", "should"}, frozenset(step.identity for step in own), vocabulary


def _test_similarity(old: Test, new: Test, first: Features, second: Features) -> float:
    title, steps, vocabulary = map(overlap, first, second)
    same_declaration = old.name == new.name or (old.groups, old.template) == (new.groups, new.template)
    return 0.5 * same_declaration + 0.45 * title + 0.5 * steps + 0.6 * vocabulary
