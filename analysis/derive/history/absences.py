"""The tests that an attempt no longer runs, each explained, and the names that renamed tests end up with."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ....core.db.sql_files import read_sql
from ....core.records import TITLE_SEPARATOR
from .comparison import Absence, Comparison
from .model import Attempt, TestKey

if TYPE_CHECKING:  # A worker needs no database.
    from ....core.db.database import Database

_RENAMES = read_sql(__file__, "renamed_tests")
_Name = tuple[str, str, str]


@dataclass(frozen=True, slots=True)
class Absent:
    attempt: Attempt
    file: str
    title: str
    explanation: Absence
    new_file: str | None
    new_title: str | None
    vanished_report_id: str | None = None
    family: str | None = None
    """Given where `attempt` is another family's, since its own has none on the branch."""


def absent_tests(
    old: Attempt, new: Attempt, comparison: Comparison, vanished_report_id: str | None = None
) -> Iterator[Absent]:
    """Yield the tests that `old` ran and `new` did not, once for each title whatever the projects."""
    new_tests = sorted({(test.file, test.title) for test in new.roster.ran - old.roster.ran})
    by_title = {(test.file, test.title): (test, why) for test, why in comparison.absences.items()}
    for test, explanation in by_title.values():
        is_elsewhere = explanation in (Absence.RENAMED, Absence.MOVED)
        file, title = _new_name(test, comparison, new_tests) if is_elsewhere else (None, None)
        yield Absent(new, test.file, test.title, explanation, file, title, vanished_report_id)


def _new_name(
    test: TestKey, comparison: Comparison, new_tests: list[tuple[str, str]]
) -> tuple[str | None, str | None]:
    """Return the test's new file and title, as the runner reports them.

    The runner may write groups and parameters otherwise than the source does.
    """
    fate = comparison.change.fate_of(test.file or None, test.title) if comparison.change else None
    if fate is None or fate.new_title is None:
        return None, None
    if fate.new_title == fate.title and fate.new_file != fate.file:
        return fate.new_file, test.title
    name = fate.new_title.rpartition(TITLE_SEPARATOR)[2]
    titles = [title for file, title in new_tests if file == fate.new_file and name in title]
    return fate.new_file, titles[0] if len(titles) == 1 else fate.new_title


def rebuild_test_names(database: "Database", test_aliases: Mapping[str, str]) -> None:
    """Follow every chain of renames, moves and aliases to its end."""
    database.execute("DELETE FROM derived_test_names")
    if not (test_aliases or database.rows("SELECT 1 FROM derived_absences LIMIT 1")):
        return
    successors: dict[_Name, _Name] = {}
    for family, file, title, *new_name in database.rows(_RENAMES):
        new_family, new_file, new_title = new_name
        successors[family, file, title] = new_family, new_file, new_title
        # A name that is taken up again is current once more, which also keeps the chains free of circles.
        successors.pop((new_family, new_file, new_title), None)

    def latest(name: _Name) -> _Name:
        while name in successors:
            name = successors[name]
        return name

    for name, target in _aliased(database, test_aliases):
        if latest(name) != latest(target):
            successors[latest(name)] = latest(target)
    database.insert("derived_test_names", [(*name, *latest(name)) for name in successors])


def _aliased(database: "Database", test_aliases: Mapping[str, str]) -> list[tuple[_Name, _Name]]:
    if not test_aliases:
        return []
    known = database.rows(
        """SELECT DISTINCT file || $1 || title AS name, derived_parts.family, file, title
        FROM raw_rosters JOIN raw_parts USING (roster_id) JOIN derived_parts USING (part_id)
        WHERE name IN (SELECT unnest($2)) ORDER BY ALL""",
        [TITLE_SEPARATOR, [*test_aliases, *test_aliases.values()]],
    )
    tests = {row[0]: row[1:] for row in known}
    return [(row[1:], tests[target]) for row in known if (target := test_aliases.get(row[0])) in tests]
