"""Carries over, from the last version of a file, the steps of the tests that an edit left alone.

What a test does depends on its own function and on its surroundings: the file without the tests' functions,
and what it imports. While both stay the same, only the lines of its steps can move.
"""

from bisect import bisect_left
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from ...model.suite import StateCache, Step
from ...model.syntax import Block, Extent, Site, UnreadableError
from ...model.terms import Term
from ...tracing.guards import sites_of
from ...tracing.tracer import Loader

ImportKey = tuple[str, str]
"""An importer, and the name of the module that it asks for."""


@dataclass(frozen=True, slots=True)
class Trace:
    """What following one test gave, and what it left behind for the tests after it."""

    steps: list[Step]
    evaluations: int
    modules: list[ImportKey]
    queued: bool
    cache: StateCache = field(default_factory=StateCache)


@dataclass(slots=True)
class _Entry:
    loaded: dict[ImportKey, tuple[str, Block] | None] = field(default_factory=dict)
    traces: dict[int, tuple[Hashable, list[int], Trace]] = field(default_factory=dict)
    """By the test's position: what it was followed under, where the functions then ended, and the trace."""


@lru_cache(maxsize=256)
def _entry(file: str, first_line: int, surroundings: tuple[bytes, ...]) -> _Entry:
    return _Entry()


class TraceCache:
    """The cached traces for one version of a file. `bodies` are the functions that only their tests call."""

    def __init__(self, file: str, bodies: Iterable[Extent], load: Loader) -> None:
        self._file = file
        self._bodies = sorted(set(bodies), key=lambda body: body.start)
        self._ends = [body.last_line for body in self._bodies]
        self._entry = _Entry()
        if self._bodies:
            self._entry = _entry(file, self._bodies[0].first_line, tuple(self._between_bodies()))
        if not _imports_hold(self._entry, load):
            self._entry.loaded.clear()
            self._entry.traces.clear()

    def get(self, position: int, body: Extent, context: Hashable) -> Trace | None:
        """Return the test's cached trace with its lines moved, if its body and context are unchanged."""
        key, ends, trace = self._entry.traces.get(position, (None, [], None))
        if trace is None or key != (body.text, body.column, context):
            return None
        steps = _LineShifter(self._file, ends, self._ends).steps(trace.steps)
        return Trace(steps, trace.evaluations, trace.modules, trace.queued, trace.cache)

    def put(self, position: int, body: Extent, context: Hashable, trace: Trace) -> None:
        """Cache a trace, unless one of its sites could not be moved safely."""
        sites = {id(site): site for step in trace.steps for site in _sites(step) if site.file == self._file}
        if all(self._can_move(site, body) for site in sites.values()):
            self._entry.traces[position] = (body.text, body.column, context), self._ends, trace

    def depend_on(self, loaded: dict[ImportKey, tuple[str, Block] | None]) -> None:
        self._entry.loaded |= loaded

    def _between_bodies(self) -> Iterator[bytes]:
        position, source = 0, self._bodies[0].source
        for body in self._bodies:
            yield source[position : body.start]
            position = body.end
        yield source[position:]

    def _can_move(self, site: Site, own: Extent) -> bool:
        """Whether the site shares no line with another test, whose edit would change its text or column."""
        last_line = site.line + site.text.count("\n")
        if site.line == own.last_line:
            return False
        following = bisect_left(self._ends, site.line)
        near = self._bodies[following : following + 2]
        return all(body is own or body.first_line > last_line for body in near)


def _imports_hold(entry: _Entry, load: Loader) -> bool:
    try:
        return all(_is_same(load(*key), found) for key, found in entry.loaded.items())
    except UnreadableError:
        return False


def _is_same(now: tuple[str, Block] | None, then: tuple[str, Block] | None) -> bool:
    """Whether two modules hold the very same statements. Equal terms may stand for different functions."""
    if now is None or then is None:
        return now is then
    return now[0] == then[0] and list(map(id, now[1])) == list(map(id, then[1]))


def _sites(step: Step) -> list[Site]:
    return [step.site, *step.swallowed_at, *sites_of(step.guards)]


class _LineShifter:
    """Moves each site by as many lines as the end of the function above it has moved."""

    def __init__(self, file: str, old_ends: list[int], new_ends: list[int]) -> None:
        self._file, self._old_ends = file, old_ends
        self._shifts = [0, *(new - old for old, new in zip(old_ends, new_ends, strict=True))]
        self._moved: dict[int, Site] = {}  # the steps of one statement are known by sharing one site

    def steps(self, steps: Sequence[Step]) -> list[Step]:
        return list(map(self._step, steps)) if any(self._shifts) else list(steps)

    def _step(self, step: Step) -> Step:
        site = self._site(step.site)
        if site is step.site and not step.guards and not step.swallowed_at:
            return step
        moved = step.copy()
        moved.site, moved.swallowed_at = site, tuple(map(self._site, step.swallowed_at))
        moved.guards = frozenset(map(self._guard, step.guards)) if step.guards else step.guards
        return moved

    def _guard(self, guard: Term) -> Term:
        return Term(guard.op, guard.value, guard.args, tuple(map(self._site, sites_of([guard]))))

    def _site(self, site: Site) -> Site:
        shift = self._shifts[bisect_left(self._old_ends, site.line)] if site.file == self._file else 0
        if shift and id(site) not in self._moved:
            self._moved[id(site)] = Site(site.file, site.line + shift, site.text, site.column)
        return self._moved.get(id(site), site)
