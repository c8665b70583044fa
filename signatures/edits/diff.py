"""The entry points: compare two versions of a file, or of a set of files."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import fields, replace
from functools import partial

from ...core.ids import hash_int64
from ...sources.imports import Sources, related_files, with_resolver
from ...sources.languages import is_judged, shares_names
from ...sources.roles import declarations, holds_tests, is_snapshot_file, seems_to_declare_tests
from .changes import Change, Kind
from .comparison.suites import compare
from .computed_cases import filtered_cases
from .digest import code_digest
from .grouping import with_edit_ids
from .languages.rust.modules import lost_modules, only_declares_modules
from .load_tests import read_tests
from .lone_helpers import helper_findings
from .model.claims import Claim
from .model.suite import Test
from .model.syntax import Site, UnreadableError
from .model.terms import Term
from .parse_errors import without_unparsed
from .runner_config.compare import with_configuration
from .runner_config.find import runner_configured_by
from .selection.unchanged import has_same_settings, without_unchanged_tests
from .snapshot_files import changed_snapshots, snapshots_of
from .tampering.find import with_tampering
from .test_commands.compare import commands_in_sources, steers_tests
from .unjudged import unjudged_changes


def diff_tests(before: str, after: str, filename: str) -> Change:
    """Judge what an edit to one file does to its tests' ability to fail. The name gives the language."""
    is_settings = steers_tests(filename) or (runner_configured_by(filename) and not is_judged(filename))
    return diff_sources({filename: before}, {filename: after}, [] if is_settings else [filename])


def diff_sources(
    before: Mapping[str, str],
    after: Mapping[str, str],
    specs: Collection[str] | None = None,
    commands: Change | None = None,
    *,
    findings_only: bool = False,
    unaffected: Collection[str] = (),
    steps_of: str | None = None,
) -> Change:
    """Judge the tests of `specs` between two versions, each a mapping from relative POSIX path to text.

    Without `specs`, every test file is judged that changed, or whose imports or configuration did, except
    those that the caller knows to be `unaffected`. `commands` is the judgement of the test commands, from a
    caller that sees more than these sources. With `findings_only`, tests that cannot differ are passed over,
    so the fates and the distance are incomplete. With `steps_of`, steps are compared only in the old tests of
    that title, so the findings on others may be missing.
    """
    before, after = with_resolver(before), with_resolver(after)
    commands = commands or commands_in_sources(before, after)
    doubts = list(commands.doubts)
    if specs is None:
        changed = {path for path in (*before, *after) if before.get(path) != after.get(path)}
        chosen = sorted(_affected(changed, before, after, unaffected))
        doubts += unjudged_changes(sorted(changed), before, after)
    else:
        chosen = sorted(set(specs))
    olds: list[Test] = []
    news: list[Test] = []
    updated = list(lost_modules(before, after))
    is_narrowed = findings_only and has_same_settings(before, after)
    snapshots = [each for each in filter(is_snapshot_file, before) if before[each] != after.get(each)]
    for path in chosen:
        version = "old"
        is_kept = is_narrowed and path in before and path in after
        is_kept = is_kept and not snapshots_of(path, before[path], snapshots)
        old, new = without_unchanged_tests(path, before, after) if is_kept else (None, None)
        try:
            had = read_tests(path, before, old) if path in before else ()
            if not had and old is not None:
                had, new = read_tests(path, before), None
            version = "new"
            has = read_tests(path, after, new) if path in after else ()
            old_parsed, new_parsed, unparsed = without_unparsed(path, had, has, before, after)
            olds += old_parsed
            news += new_parsed
            doubts += unparsed
            is_first = (
                has and not had and (path not in before or _is_filled_in(path, before[path], after[path]))
            )
            if is_first and path in before:
                is_first = not any(step.hides_inherited for test in has for step in test.steps)
            if not (had or is_first) and _hides_tests(path, before, after):
                if (in_helpers := helper_findings(path, before, after)) is None:
                    doubts.append(
                        f"No test was found in the {'old' if path in before else 'new'} version of {path}."
                    )
                updated += in_helpers or ()
            if path in before and path in after:
                updated += changed_snapshots(path, list(had), before, after)
                doubts += filtered_cases(path, before[path], after[path])
        except UnreadableError as error:
            doubts.append(f"The {version} version of {path} {error}.")
    try:
        is_intact = partial(_is_intact, before, after)
        change = compare(olds, news, is_intact, steps_of)
        if specs is not None and (added := _tests_added_elsewhere(change, before, after, set(chosen))):
            change = _with_moves(olds, news, added, is_intact)
            news += added
        doubts += dict.fromkeys(change.doubts)
        change = with_tampering(change, olds, before, after, specs)
        change = with_configuration(change, olds, news, before, after)
    except UnreadableError as error:
        return Change(doubts=(*doubts, f"{', '.join(chosen)} {error}."))
    except RecursionError:
        return Change(doubts=(*doubts, f"{', '.join(chosen)} is nested too deeply to compare."))
    findings = with_edit_ids((*change.findings, *updated, *commands.findings), before, after)
    return replace(change, findings=findings, doubts=(*doubts, *change.doubts))


def count_tests(source: str, filename: str) -> int | None:
    """Count the tests of a file, with skipped ones and parameter cases; None if it cannot be told."""
    try:
        return len(read_tests(filename, {filename: source}))
    except UnreadableError:
        return None


def behaviour_of(specs: Collection[str], sources: Mapping[str, str]) -> int | None:
    """Hash the steps that the tests take. None if they cannot be told."""
    try:
        return hash_int64(*(_spelled(test.state) for spec in specs for test in read_tests(spec, sources)))
    except UnreadableError:
        return None


def _spelled(part: object) -> object:
    """Return a part of a test's state as values that print alike in every process."""
    if isinstance(part, Term):
        return part.key
    if isinstance(part, Claim):
        return [_spelled(getattr(part, each.name)) for each in fields(part) if each.compare]
    if isinstance(part, frozenset):
        return sorted(term.key for term in part)
    return list(map(_spelled, part)) if isinstance(part, tuple) else part


def _is_intact(before: Mapping[str, str], after: Mapping[str, str], site: Site) -> bool:
    """Return whether the new version has a helper's check as often as the old one."""
    # In JavaScript and Python the helper is always quoted: stored approvals name findings by their quotes.
    line = site.opening().text
    had, has = (sources.get(site.file, "").count(line) for sources in (before, after))
    return shares_names(site.file) and 0 < had <= has


def _is_filled_in(path: str, before: str, after: str) -> bool:
    """Return whether a file declared no test, as one from a generator does not, and has lost no code."""
    lines = {line.strip() for line in after.splitlines()}
    kept = "\n".join(line for line in before.splitlines() if line.strip() in lines)
    return not seems_to_declare_tests(path, before) and code_digest(kept, path) == code_digest(before, path)


def _hides_tests(path: str, before: Mapping[str, str], after: Mapping[str, str]) -> bool:
    """Return whether a test file in which no test was found has changed code and is no test's helper."""
    sources = before if path in before else after
    old, new, empty = (code_digest(text, path) for text in (before.get(path, ""), after.get(path, ""), ""))
    if old == new or (path in before and old == empty) or runner_configured_by(path):
        return False
    if all(only_declares_modules(path, each.get(path, "")) for each in (before, after)):
        return False
    others = [other for other in sources if other != path and _holds_tests(other, sources)]
    return seems_to_declare_tests(path, sources[path]) or path not in related_files(others, sources)


def _holds_tests(path: str, sources: Mapping[str, str]) -> bool:
    return is_judged(path) and holds_tests(path, sources[path])


def _affected(
    changed: set[str], before: Mapping[str, str], after: Mapping[str, str], unaffected: Collection[str]
) -> set[str]:
    """Return the test files that changed, or whose imports, configuration or snapshots did."""
    snapshots = list(filter(is_snapshot_file, changed))
    return {
        path
        for sources in (before, after)
        for path in sources
        if path not in unaffected
        and _holds_tests(path, sources)
        and (changed & related_files([path], sources) or snapshots_of(path, sources[path], snapshots))
    }


def _tests_added_elsewhere(change: Change, before: Sources, after: Sources, judged: set[str]) -> list[Test]:
    """Return the tests that other files have gained, if there is a finding that they might explain."""
    added: list[Test] = []
    # Only a whole test can turn up as a new row of a table; a check needs a new test to move into.
    lacks_a_test = any(finding.kind is Kind.TEST_DELETED for finding in change.findings)
    if not change.findings:
        return []
    for path in sorted(after):
        if path in judged or not (is_judged(path) and after.apply(holds_tests, path)):
            continue
        if path in before and not lacks_a_test:
            declared = before.apply(declarations, path)
            if declared == after.apply(declarations, path) and (declared or before[path]):
                continue
        if before.get(path) == after[path]:
            continue
        try:
            known = {test.title for test in read_tests(path, before)} if path in before else set()
            added += [test for test in read_tests(path, after) if test.title not in known]
        except UnreadableError:
            continue  # No test runs there, so none has moved there.
    return added


def _with_moves(
    olds: list[Test], news: list[Test], added: list[Test], is_intact: Callable[[Site], bool]
) -> Change:
    """Compare again with the added tests as places to move to. Those simply new add no distance."""
    wider = compare(olds, [*news, *added], is_intact)
    moved_to = {(fate.new_file, fate.new_title) for fate in wider.fates}
    distance = compare(olds, [*news, *(t for t in added if (t.site.file, t.title) in moved_to)]).distance
    return replace(wider, distance=distance)
