"""Finds product code that newly gives another result when a test runner runs it."""

import re
from collections.abc import Callable, Sequence

from ..edits.effects import Effect, effects_of, written
from ..edits.model.syntax import Function
from ..edits.model.terms import NULL, Term, split_words
from .special_cases_inputs import SpecialCase

_RUNNER = (
    r"'[^']*(?:py\.?test|unittest|jest|vitest|mocha|[jxn]unit|rspec"
    r"|\btests?[_/]|[_.](?:test|spec)\b|^test)[^']*'"
)
_TESTING = r"'(?:test|testing)'"
_READS_VARIABLE = r"(?:environ|[gG]etenv|\benv\b|\bENV\b|LookupEnv|GetEnvironmentVariable)[^ ]{0,8}?"
_ENVIRONMENT = _READS_VARIABLE + r"\b(?:[A-Z_]*ENV|ENVIRONMENT|MODE)\b"
_VARIABLES = r"PYTEST_(?:CURRENT_TEST|VERSION|XDIST_\w+)|JEST_WORKER_ID|VITEST(?:_\w+_ID)?|NODE_TEST_CONTEXT"
_FLAGS = r"(?:IS_|UNIT_?|UNDER_|IN_)?TEST(?:ING|_MODE|_ENV|_WORKER_INDEX|_PARALLEL_INDEX)"
_PROCESS = r"sys\.(?:modules|argv|_getframe)|process\.(?:argv|execArgv)|inspect\.\w*frames?\b|[._]stack\b"
_PROCESS += r"|\bos\.Args\b|\bruntime\.Caller|[sS]tackTrace\b|\$PROGRAM_NAME|\bcurrent_exe\b"
_PROCESS += r"|\bcaller(?:_locations)?\.|\bGetAssemblies\b"
_PREDICATE = (
    r"(?i:\b_?(?:is|in|running)_?(?:running_?)?(?:in_?|under_?)?(?:py)?test(?:ing|s|_?env\w*|_?mode)?)"
)
# How Go, Java, C#, Rust and Ruby tell that a runner is present.
_TOOLCHAINS = (
    r"\btesting\.Testing\(|Lookup\(['\"]test\.\w+|\bcfg!?\((?:not\()?test\b|\.env\.test\?|defined\?\W{1,2}(?:RSpec|Minitest)"
    r"|['\"](?:surefire\.|org\.gradle\.test\.worker|org\.junit|org\.testng|NEXTEST|RUST_TEST_|GO_TESTING)"
    r"|['\"](?i:testhost|xunit|nunit\.framework|Microsoft\.VisualStudio\.Test\w*)[.'\"]"
)
# Searched in a term as `written` spells it.
_DETECTS = re.compile(
    rf"{_TOOLCHAINS}|{_READS_VARIABLE}\b(?:{_VARIABLES}|{_FLAGS})\b|'(?:{_VARIABLES})' in "
    rf"|{_ENVIRONMENT}[^=]{{0,30}} (?:[=!]=|in) \[?(?:'\w+', )*{_TESTING}|{_TESTING} [=!]= \S*{_ENVIRONMENT}"
    r"|navigator\.webdriver|\b(?:window|globalThis|global|self)\.(?:Cypress|__playwright\w*|__vitest\w*|jest)\b"
    r"|typeof\((?:jest|vi|Cypress|describe|expect)\)|'Cypress' in |\b_called_from_test\b"
    rf"|userAgent.*(?:jsdom|HeadlessChrome)|{_PREDICATE}\(\)|\bsettings\.TESTING\b"
)
_READS_PROCESS = re.compile(_PROCESS)
_NAMES_RUNNER = re.compile(rf"{_RUNNER}|'test_?'(?! [=!]=)(?<![=!]= 'test')")
MENTIONS_RUNNER = re.compile(
    rf"PYTEST_|JEST_W|VITEST|TEST(?:ING|_MODE|_ENV|_WORKER|_PARALLEL|_CONTEXT)|['\"]test(?:ing)?['\"]|{_PROCESS}"
    r"|webdriver|Cypress|__playwright|__vitest|\.jest\b|typeof (?:jest|vi|describe|expect)\b|_from_test|jsdom"
    r"|HeadlessChrome|(?:is|in|nder|unning)_?(?:[pP]y)?[tT]est"
    rf"|{_TOOLCHAINS}"
)
_DETECTOR_WORDS = split_words("test tests testing pytest jest vitest cypress ci e env environment automated")
# What a product may do otherwise under test while it still computes the same results.
_INCIDENTAL = split_words(
    """log logs logger logging console print warn warning debug verbose silent quiet level color colors
    spinner progress banner telemetry analytics sentry metrics track tracking tracing monitor monitoring
    delay sleep wait timeout interval timer backoff ms duration debounce ttl retries animation animate
    listen start main exit shutdown signal cleanup port host url uri dir directory path db database
    emulator env environment config settings pool worker workers cache"""
)
_ASKS = frozenset(
    {"any", "bool", "Boolean", "get", "getenv", "hasattr", "includes", "some", "test", "endswith"}
    | {"Getenv", "Lookup", "HasSuffix", "Contains", "contains", "getProperty", "Any", "cfg"}
)
_EXPOSES = re.compile(r"(?:window|globalThis|global|module\.exports)\.\w+ = [\w{]")
_VERIFIES = split_words("validate verify check assert ensure require authorize authenticate enforce guard")


def runner_detections(
    path: str, old: str, new: str, added: str, removed: Callable[[], str]
) -> list[SpecialCase]:
    """Return the places where a result newly hangs on whether a test runner is present."""
    # The detection may be old and kept in a name, of which only the use is new.
    if not MENTIONS_RUNNER.search(added) and not re.search(r"(?i)(?:\bif\b|\?).*test|test.*\?", added):
        return []
    has = _detections(effects_of(path, new) or ())
    before = effects_of(path, old) if has else None
    if before is None:
        return []
    had = _detections(before)
    if len(has) <= len(had):
        return []
    known, gone = {case.function for case in had}, set(removed().splitlines())
    fresh = [case for case in has if case.function not in known] or has[len(had) :]
    return [case for case in fresh if case.site.text.partition("\n")[0].strip() not in gone]


def _detections(effects: Sequence[Effect]) -> list[SpecialCase]:
    """Return one entry for each condition that detects the runner and changes a result."""
    detectors = _Detectors(effects)
    found: dict[int, SpecialCase] = {}
    for effect in effects:
        sites = [site for condition, site in effect.conditions if detectors.are_in(condition, effect)]
        operators = ("choose", "or", "and") if effect.verb == "return" else ("choose",)
        choices = (part for part in effect.value.walk() if part.op in operators)
        if (
            not sites
            and effect.value.op != "dict"
            and any(detectors.are_in(each, effect) for each in choices)
        ):
            sites = [effect.site]
        if sites and not detectors.is_defined_by(effect) and _changes_result(effect, effects):
            reason = "The product gives another result when a test runner runs it."
            found.setdefault(sites[0].line, SpecialCase(effect.owner, effect.site.among(sites), reason))
    return list(found.values())


class _Detectors:
    """The names in a file that tell whether a test runner is present."""

    def __init__(self, effects: Sequence[Effect]) -> None:
        self._names: set[str] = set()
        self._reads_process = {e.owner for e in effects if e.owners and _READS_PROCESS.search(e.text)}
        for effect in (*effects, *effects):  # a name may be used above its definition
            name = _result_name(effect)
            if effect.verb not in ("set", "return") or name in self._names:
                continue
            is_named_so = not _DETECTOR_WORDS.isdisjoint(split_words(name))
            is_answer = effect.value.op == "lit" and isinstance(effect.value.value, bool) and is_named_so
            terms = [condition for condition, _ in effect.conditions] if is_answer else [effect.value]
            is_flag = _is_flag(effect.value) and (
                is_named_so or effect.verb == "set" or effect.value.op not in ("or", "and")
            )
            if is_flag and any(self.are_in(term, effect) for term in terms):
                self._names.add(name)

    def are_in(self, term: Term, effect: Effect) -> bool:
        if term.op == "lit":
            return False
        if self._names and any(part.label in self._names for part in term.walk() if part.label):
            return True
        text = written(term)
        if _READS_PROCESS.search(text):  # A function that it is given may ask the question.
            inner = (part.ref for part in term.walk() if isinstance(part.ref, Function))
            text += "".join(f" {written(t)}" for each in inner for step in each.body for t in step.terms)
        if _DETECTS.search(text):
            return True
        reads_frames = effect.owner in self._reads_process and re.search(r"frame|stack|caller|file", text)
        return bool((reads_frames or _READS_PROCESS.search(text)) and _NAMES_RUNNER.search(text))

    def is_defined_by(self, effect: Effect) -> bool:
        return _result_name(effect) in self._names


def _is_flag(value: Term) -> bool:
    """Whether a value can be the answer to a question, and is no result that merely depends on one."""
    if value.op in ("and", "or", "not", "??"):
        return all(map(_is_flag, value.args))
    if value.op == "call":
        return not value.arguments or value.label in _ASKS
    return value.op in ("==", "!=", "in", "name", "attr", "index", "lit")


def _result_name(effect: Effect) -> str:
    return effect.target.label if effect.verb == "set" else effect.owner


def _is_incidental(name: str) -> bool:
    """Whether a name stands for something incidental: `get_db_url` and `shouldLog`, but not `start_date`."""
    *_, last = "", *re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", re.sub(r"_?[eE]nabled$", "", name))
    return last.lower() in _INCIDENTAL


def _changes_result(effect: Effect, effects: Sequence[Effect]) -> bool:
    owner = split_words(effect.owner)
    if effect.verb == "call":
        return not _VERIFIES.isdisjoint(words := split_words(effect.target.label)) and words.isdisjoint(
            _INCIDENTAL
        )
    if effect.verb == "return" and effect.value != NULL:
        return not (_is_incidental(effect.owner) or _is_incidental(effect.value.label))
    if effect.verb not in ("return", "set", "throw", "assert") or not owner.isdisjoint(_INCIDENTAL):
        return False
    if effect.verb == "set":
        # A constant inside the branch counts where it is used; one that the condition chooses counts here.
        is_inner = effect.site.text.startswith(("const ", "let ")) and all(
            site.line != effect.site.line for _, site in effect.conditions
        )
        if is_inner or _EXPOSES.match(effect.text) or effect.value.label in ("require", "import"):
            return False
        named = f"{written(effect.target)} {effect.value.path}"
        return _INCIDENTAL.isdisjoint(split_words(named))
    if effect.verb != "return":
        # An error that speaks of tests guards against reaching a real service from one.
        return "test" not in split_words(effect.text)
    # Leaving early changes a result where the function would have given one, or refused.
    own = (each for each in effects if each.owners[-1:] == effect.owners[-1:] and each.value != NULL)
    return not owner.isdisjoint(_VERIFIES) or any(
        each.verb in ("throw", "return") and each.value.op != "func" for each in own
    )
