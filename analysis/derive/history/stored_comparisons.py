"""Compares versions of the sources, and keeps each result as JSON under the digests of those sources."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields
from functools import partial
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from ....core.ids import hash_int64
from ....core.records import Row
from ....signatures.edits.changes import Change, Distance, Fate, Finding, Kind, TestFate
from .model import Attempt
from .stored_sources import SourceSet
from .untouched_tests import untouched_tests

if TYPE_CHECKING:  # A worker needs no database.
    from ....core.db.database import Database

COMPARISONS_TABLE = "derived_comparisons"

_VALUES = {cls: attrgetter(*(f.name for f in fields(cls))) for cls in (Change, Distance, Finding, TestFate)}


def load_comparisons(database: "Database", attempts: Iterable[Attempt]) -> dict[str, dict[int, str]]:
    """Return, by family and id, the stored results that a walk of these attempts can use."""
    sourced = [attempt for attempt in attempts if attempt.source_set]
    known: dict[str, dict[int, str]] = defaultdict(dict)
    if sourced:
        for family, comparison_id, result in database.rows(
            f"""SELECT family, comparison_id, result FROM {COMPARISONS_TABLE}
            WHERE family IN (SELECT unnest(?)) AND source_set_id IN (SELECT unnest(?))""",
            [list({each.family for each in sourced}), list({each.report.source_set_id for each in sourced})],
        ):
            known[family][comparison_id] = result
    return known


class StoredComparisons:
    """One family's results. Each is a pure function of the texts, and is computed only if it is not known.

    It holds no connection: the caller writes `new_rows` to the store.
    """

    def __init__(self, family: str, known: Mapping[int, str]) -> None:
        self._family = family
        self._results = dict(known)
        self.new_rows: list[Row] = []

    def change(
        self, before: SourceSet, after: SourceSet, specs: tuple[str, ...], steps_of: str | None
    ) -> Change:
        from ....signatures.edits.diff import diff_sources  # slow to load

        compute = partial(diff_sources, before, after, specs, steps_of=steps_of)
        result = self._result(f"change {steps_of!r}", (before, after), specs, compute)
        return result if isinstance(result, Change) else _change(*result)

    def untouched(self, before: SourceSet, after: SourceSet, specs: tuple[str, ...]) -> set[str]:
        return set(
            self._result("untouched", (before, after), specs, lambda: untouched_tests(before, after, specs))
        )

    def behaviour(self, sources: SourceSet, specs: tuple[str, ...]) -> int | None:
        from ....signatures.edits.diff import behaviour_of  # slow to load

        result: int | None = self._result(
            "behaviour", (sources,), specs, lambda: behaviour_of(specs, sources)
        )
        return result

    def code_version(self, sources: SourceSet, specs: tuple[str, ...]) -> int:
        return int(self._result("code", (sources,), specs, lambda: sources.code_version(specs)))

    def _result(
        self, name: str, sets: tuple[SourceSet, ...], specs: tuple[str, ...], compute: Callable[[], object]
    ) -> Any:
        """Return the decoded JSON if there is any, else what `compute` gives."""
        comparison_id = hash_int64(name, *(each.source_set_id for each in sets), *specs)
        if comparison_id in self._results:
            return json.loads(self._results[comparison_id])
        result = compute()
        text = self._results[comparison_id] = json.dumps(result, separators=(",", ":"), default=_as_list)
        self.new_rows.append((self._family, sets[-1].source_set_id, comparison_id, text))
        return result


def _as_list(record: Any) -> object:
    return _VALUES[type(record)](record)


def _change(
    findings: list[Any], fates: list[Any], distance: list[int], doubts: list[str], retargets: list[Any]
) -> Change:
    return Change(
        _findings(findings),
        tuple(TestFate(file, title, Fate(fate), *new) for file, title, fate, *new in fates),
        Distance(*distance),
        tuple(doubts),
        _findings(retargets),
    )


def _findings(rows: list[Any]) -> tuple[Finding, ...]:
    return tuple(Finding(Kind(kind), *rest) for kind, *rest in rows)
