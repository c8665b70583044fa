"""Snapshot files: expected values that lie outside the tests, and are kept as hashes."""

import hashlib
import json
import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from ...sources.roles import is_snapshot_file
from .changes import Finding, Kind
from .model.suite import Test

Hashes = dict[str, str]
"""By the snapshot's name, which is empty in a file that is one snapshot."""

_ENTRY = {
    ".snap": re.compile(r"^exports\[`((?:\\.|[^`\\])*+)`\] = `((?:\\.|[^`\\])*+)`;", re.M | re.S),
    ".ambr": re.compile(r"^# name: ([^\n]*)\n(.*?)(?=^# ---|\Z)", re.M | re.S),
}
# It names the source file, line and expression, none of which is compared.
_INSTA_HEADER = re.compile(rb"\A---\n.*?^---\n", re.M | re.S)


def hashes_of(path: str, content: bytes) -> Hashes:
    """Hash each snapshot of a file by itself, so that adding one changes none of the others."""
    content = content.replace(b"\r\n", b"\n")
    content = _INSTA_HEADER.sub(b"", content) if path.endswith(".snap") else content
    pattern = _ENTRY.get(posixpath.splitext(path)[1])
    entries = pattern.findall(content.decode(errors="replace")) if pattern else []
    parts = {name: value.encode() for name, value in entries} or {"": content}
    return {name: hashlib.sha256(value).hexdigest()[:32] for name, value in parts.items()}


def as_source(began: Hashes, ended: Hashes) -> str:
    """Return what is captured in place of the file. `rewritten` is what the run itself left there."""
    return json.dumps({"sha256": began} | ({"rewritten": ended} if ended != began else {}), sort_keys=True)


def snapshots_of(spec: str, source: str, snapshot_files: Iterable[str]) -> list[str]:
    """Return the snapshot files that a runner names after the spec, or that the spec names."""
    if spec.endswith(".rs"):
        return [path for path in snapshot_files if spec in insta_owners(path)]
    folder, name = posixpath.split(spec)
    stem = posixpath.splitext(name)[0]
    beside = tuple(
        posixpath.join(folder, start)
        for start in (f"{name}-snapshots/", f"{name}.", f"__snapshots__/{name}.", f"__snapshots__/{stem}/")
    )
    owned = []
    for path in snapshot_files:
        above, gathered, _ = path.partition("__screenshots__")
        if (
            path.startswith(beside)
            or path == posixpath.join(folder, "__snapshots__", f"{stem}.ambr")
            or (f"/{name}/" in f"/{path}" and (not gathered or spec.startswith(above)))
            or (path.startswith(folder) and _is_named_in(path, source))
        ):
            owned.append(path)
    return owned


def insta_owners(path: str) -> list[str]:
    """Return the Rust files that may own a snapshot, which insta names after the modules of its test."""
    folder, found, name = f"/{path}".rpartition("/snapshots/")
    modules = name.split("__")[:-1]
    if not found or not name.endswith(".snap") or not modules:
        return []
    # A crate's root and a `mod.rs` are named by no module of their own.
    own = [each for each in modules if each not in ("test", "tests")]
    roots = ["mod"] if own[-1:] == [posixpath.basename(folder)] else ["lib", "main"] if len(own) == 1 else []
    return [posixpath.join(folder[1:], f"{stem}.rs") for stem in (*modules, *roots)]


def changed_snapshots(
    spec: str, tests: list[Test], before: Mapping[str, str], after: Mapping[str, str]
) -> Iterator[Finding]:
    """Yield a finding for each snapshot that both sides have and that differs. `tests` are the old ones."""
    shared = [path for path in before if path in after and is_snapshot_file(path)]
    for path in snapshots_of(spec, before[spec], shared):
        yield from new_baselines(path, _final_hashes(before[path]), _final_hashes(after[path]), tests)


def new_baselines(path: str, old: Hashes, new: Hashes, tests: list[Test]) -> Iterator[Finding]:
    """Yield a finding for each snapshot of one file that differs. It names one of `tests` if it can."""
    for name in sorted(old.keys() & new.keys()):
        if old[name] != new[name]:
            label = name or posixpath.basename(path)
            yield Finding(
                Kind.EXPECTED_VALUE_CHANGED,
                _test_of(label, tests),
                path,
                None,
                None,
                f"{label} (sha256 {old[name][:12]})",
                f"{label} (sha256 {new[name][:12]})",
                "The snapshot baseline was updated, so the test now expects something else.",
                f"baseline:{path}:{name}",
            )


def _is_named_in(path: str, source: str) -> bool:
    """Return whether the source names the file, unless its folder is named after another spec."""
    is_owned = re.search(r"\.[cm]?[jt]sx?(?:-snapshots)?/", path)
    return not is_owned and any(f"{mark}{posixpath.basename(path)}" in source for mark in "/'\"`")


@lru_cache(maxsize=1024)
def _final_hashes(text: str) -> Hashes:
    """Return the hashes that the run ended with. A native report may hold the file itself."""
    try:
        stated = json.loads(text)
        return {name: str(value) for name, value in (stated["sha256"] | stated.get("rewritten", {})).items()}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return hashes_of(".snap", text.encode(errors="replace"))


def _test_of(label: str, tests: list[Test]) -> str:
    """Return the title of the test that a snapshot is named after, or that gives it its name."""

    def words(text: str) -> str:
        return re.sub(r"[\W_]+", " ", text).strip() + " "

    titled = [test for test in tests if words(label).startswith(words(test.title))]
    titled += [test for test in tests if re.search(rf"__{_insta_name(test)}(?:-\d+)?\.snap$", label)]
    naming = (
        test
        for test in tests
        for step in test.steps
        for name in re.findall(r"""['"`]([^'"`]+)\.\w+['"`]""", step.site.text)
        if words(label).startswith(words(name))
    )
    found = max(titled, key=lambda test: len(test.title), default=None) or next(naming, None)
    return found.title if found else tests[0].title if len(tests) == 1 else label


def _insta_name(test: Test) -> str:
    return re.escape(test.template.removeprefix("test_"))
