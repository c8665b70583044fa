"""Which tests and files the arguments of Go, Cargo, Maven, Gradle, .NET, RSpec and Minitest select."""

import re
from collections.abc import Callable, Sequence

from ...core.command_line import Selection, split_arguments

_GO_TAKES_VALUE = frozenset(
    """C p asmflags buildmode compiler covermode coverpkg coverprofile gccgoflags gcflags installsuffix
    ldflags mod modfile overlay pgo pkgdir tags toolexec exec o vet bench benchtime blockprofile
    blockprofilerate count cpu cpuprofile fuzz fuzztime fuzzminimizetime memprofile memprofilerate
    mutexprofile mutexprofilefraction outputdir parallel run shuffle skip timeout trace""".split()  # noqa: SIM905
)
_GO_FILTER = re.compile(r"--?(?:test\.)?(?:run|skip|testify\.m|ginkgo\.(?:focus|skip|label-filter))(?:=|$)")
_CARGO_TARGETS = frozenset({"-p", "--package", "--exclude", "--test", "--bin", "--example", "--bench"})
_CARGO_KINDS = frozenset({"--lib", "--bins", "--doc", "--examples", "--benches"})
_CARGO_FILTERS = frozenset({"--skip", "-E", "--filterset", "--filter-expr", "--partition", "-R", "--rerun"})
_CARGO_TAKES_VALUE = (_CARGO_TARGETS | _CARGO_FILTERS).union(
    """-F --features -j --jobs --profile -P --target --target-dir --manifest-path --message-format --color
    --config -Z --test-threads --format --logfile --shuffle-seed --retries --max-fail --cargo-profile
    --build-jobs --run-ignored --no-tests --failure-output --success-output --status-level --config-file
    --final-status-level --tool-config-file --archive-file --workspace-remap --show-progress
    --cargo-message-format --message-format-version --stress-count --stress-duration""".split()  # noqa: SIM905
)
_MAVEN_FILTER = re.compile(
    r"(?:-D|--define=)?(?:test|it\.test|groups|excludedGroups|\w+\.(?:in|ex)cludes\w*)=."
)
_MAVEN_MODULES = re.compile(r"(?:-pl|--projects|-rf|--resume-from|--resume|-N|--non-recursive)(?:=|$)")
_RSPEC_FILTERS = frozenset(
    {"-e", "--example", "-E", "--example-matches", "-t", "--tag", "--only-failures", "-n", "--next-failure"}
)
_RSPEC_TAKES_VALUE = (
    *("-e", "--example", "-E", "--example-matches", "-t", "--tag", "-I", "-r", "--require", "-O"),
    *("--options", "--order", "--seed", "-f", "--format", "-o", "--out", "-P", "--pattern"),
    *("--exclude-pattern", "--default-path", "--deprecation-out", "--failure-exit-code"),
)
_MINITEST_FILTER = re.compile(r"-[nei]|--(?:name|exclude|include)(?:=|$)")
_RUBY_LINE = re.compile(r"\.rb(?::\d|\[)")


def _go(arguments: Sequence[str]) -> Selection:
    packages = [
        word
        for before, word in zip(["", *arguments], arguments, strict=False)
        if not word.startswith("-") and not (before.startswith("-") and before.lstrip("-") in _GO_TAKES_VALUE)
    ]
    return Selection(any(map(_GO_FILTER.match, arguments)), bool(set(packages) - {"./...", "."}), [])


def _cargo(arguments: Sequence[str]) -> Selection:
    split = split_arguments([word for word in arguments if word != "--"], _CARGO_TAKES_VALUE)
    only_ignored = "--ignored" in split.options or ("--run-ignored", "only") in split.values
    # One file may hold both unit tests and the examples of its documentation.
    tests = bool(split.operands or split.options & (_CARGO_FILTERS | {"--lib", "--doc"}) or only_ignored)
    return Selection(tests, bool(split.options & (_CARGO_TARGETS | _CARGO_KINDS)), [])


def _maven(arguments: Sequence[str]) -> Selection:
    return Selection(any(map(_MAVEN_FILTER.match, arguments)), any(map(_MAVEN_MODULES.match, arguments)), [])


def _gradle(arguments: Sequence[str]) -> Selection:
    options = {word.partition("=")[0] for word in arguments}
    names_project = any(":" in word.strip(":") and not word.startswith("-") for word in arguments)
    return Selection("--tests" in options, names_project or bool(options & {"-p", "--project-dir"}), [])


def _dotnet(arguments: Sequence[str]) -> Selection:
    tests = any(re.match(r"--filter|[-/]+(?:p|property):VSTestTestCaseFilter", word) for word in arguments)
    return Selection(tests, any(word.endswith(("proj", ".dll", ".slnf")) for word in arguments), [])


def _rspec(arguments: Sequence[str]) -> Selection:
    split = split_arguments(arguments, _RSPEC_TAKES_VALUE)
    tests = bool(split.options & _RSPEC_FILTERS) or any(map(_RUBY_LINE.search, split.operands))
    return Selection(tests, any(word.strip("./") != "spec" for word in split.operands), [])


def _minitest(arguments: Sequence[str]) -> Selection:
    """The first argument is the script that Ruby ran, unless that is Rake's loader."""
    options = arguments[1:] if arguments[:1] == ["-e"] else arguments
    tests = any(_MINITEST_FILTER.match(word) or _RUBY_LINE.search(word) for word in options)
    return Selection(tests, any(".rb" in word or word.startswith("test/") for word in arguments), [])


SELECTIONS: dict[str, Callable[[Sequence[str]], Selection]] = {
    "go": _go,
    "cargo": _cargo,
    "nextest": _cargo,
    "maven": _maven,
    "gradle": _gradle,
    "dotnet": _dotnet,
    "rspec": _rspec,
    "minitest": _minitest,
}
"""By the name under which a runner notes its start."""
