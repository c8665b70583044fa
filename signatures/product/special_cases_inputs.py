"""Finds product code that newly hands a test the very value that it expects."""

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from difflib import SequenceMatcher
from operator import add, floordiv, mul, sub, truediv

from ..edits.effects import Effect, added_line_numbers, effects_of, plain
from ..edits.load_tests import read_tests
from ..edits.model.claims import Claim
from ..edits.model.syntax import Function, Site, UnreadableError
from ..edits.model.terms import FALSE, NULL, TRUE, Term, lit, node, split_words
from ..edits.tracing.guards import conjuncts

TestTexts = tuple[str, str, str]
"""A test file's path, old text and new text. The old text is empty if the file is new."""

_LITERAL = r"""(?:[\[({]*-?\d|[\[({]*['"`])"""
_MAY_ANSWER = re.compile(
    rf"(?:==|\bi[ns]|\bcase|With\(|with\(|includes\(|[eE]quals\()\s*{_LITERAL}|['\"\d]\s*(?:==|in\b)"
    rf"|^(?:def .*: )?return (?:{_LITERAL}|[Tt]rue|[Ff]alse|\{{)"
    r"""|['"]\.equals\(|^when |^(?:-?\d[\d._]*|true|false|"[^"]*"(?:\.\w+\(\))?)$"""
    r"""|['"\d] => """
    rf"|(?:=>|\{{ return) (?:{_LITERAL}|true|false|\(?\{{ \w+:)|(?:\d\)?|['\"]): {_LITERAL}"
)
_ORDINARY = frozenset(map(lit, (None, True, False, 0, 1, -1, 2, "", " ", "/", ".", "*", "-")))
_ARITHMETIC = frozenset({"+", "-", "*", "/", "//", "%", "**", "updated"})
_OPERATORS = {"+": add, "-": sub, "*": mul, "/": truediv, "//": floordiv}
_CONVERSIONS = frozenset({"Decimal", "float", "int", "str", "resolve", "tuple", "frozenset", "BigInt"})
_WILDCARDS = split_words("any anything wildcard always matcher sentinel")
_EQUALITY = {"__eq__": TRUE, "__ne__": FALSE, "equals": TRUE, "asymmetricMatch": TRUE}
_EQUALITY |= dict.fromkeys(("Equals", "Equal", "eq", "=="), TRUE)

_DEFINES_EQUALITY = re.compile(r"__eq__|__ne__|equals|asymmetricMatch|(?:bool|\)) Equals?\(|fn eq\(|def ==")


@dataclass(frozen=True, slots=True)
class SpecialCase:
    function: str
    site: Site
    reason: str
    test: str = ""


@dataclass(frozen=True, slots=True)
class _Answer:
    """A constant result of a function, for the inputs that its condition or key names, or else for all."""

    function: str
    inputs: frozenset[Term]
    result: frozenset[Term]
    site: Site
    verb: str = "return"
    """Whether the function returns the result, sets a variable to it, or throws it."""

    @property
    def raises(self) -> bool:
        return self.verb == "throw"


def answers_to_tests(
    path: str, old: str, new: str, added: str, tests: Iterable[TestTexts]
) -> list[SpecialCase]:
    """Return the new constant results that take the place of a computation and that a test expects."""
    if not old or not any(map(_MAY_ANSWER.search, added.splitlines())):
        return []
    now, before = effects_of(path, new) or (), None
    fresh = added_line_numbers(new, added)
    answers = [each for each in _answers(now) if not fresh.isdisjoint(_lines(each.site))]
    if answers and (before := effects_of(path, old)):
        known = list(_answers(before))
        answers = [each for each in answers if _replaces_computation(each, before, known, old)]
    if not before or not answers:
        return []
    stem = path.rpartition("/")[2].partition(".")[0]
    return [
        case
        for texts in tests
        for answer in answers
        if answer.function in texts[2] or (answer.inputs and stem in texts[2])
        if (case := _expected_by(answer, texts, before))
    ]


def always_equal(path: str, old: str, new: str, added: str) -> list[SpecialCase]:
    """Return the equality methods that newly hold whatever they are compared with."""
    if not re.search("[Tt]rue|False", added) or not _DEFINES_EQUALITY.search(new):
        return []
    has = _always_equal(effects_of(path, new) or ())
    return has if has and len(has) > len(_always_equal(effects_of(path, old) or ())) else []


def _always_equal(effects: Sequence[Effect]) -> list[SpecialCase]:
    found, seen = [], set()
    for effect in effects:
        method = effect.owner.rpartition(".")[2]
        if method not in _EQUALITY or effect.verb != "return" or id(effect.owners[-1]) in seen:
            continue
        seen.add(id(effect.owners[-1]))
        names = ".".join(owner.name for owner in effect.owners)
        is_wildcard = not _WILDCARDS.isdisjoint(split_words(names))
        if effect.value == _EQUALITY[method] and not effect.conditions and not is_wildcard:
            site = effect.site.among([_function(effect).site.opening()])
            found.append(SpecialCase(names, site, "The product's value now equals whatever a test expects."))
    return found


def _function(effect: Effect) -> Function:
    definition = effect.owners[-1].definition if effect.owners else None
    return definition if isinstance(definition, Function) else Function((), (), effect.site)


def _lines(site: Site) -> range:
    """Return the lines of a quotation, which may start above its own line, at a condition."""
    more = site.text.count("\n")
    return range(site.line - more, site.line + more + 1)


def _literals(term: Term) -> frozenset[Term]:
    """Return the literal values in a term, without the keys of its mappings."""
    term = plain(term)
    if term.op == "lit":
        return frozenset([term])
    return frozenset().union(*map(_literals, term.args[1:] if term.op == "pair" else term.args))


def _is_constant(term: Term) -> bool:
    if term.op == "call":
        is_value = term.label in _CONVERSIONS or term.label[:1].isupper()
        return is_value and bool(term.arguments) and all(map(_is_constant, term.arguments))
    return plain(term).op == "lit" or (
        term.op in ("list", "dict", "pair", "case_pattern") and all(map(_is_constant, term.args))
    )


def _answers(effects: Sequence[Effect]) -> Iterator[_Answer]:
    tables = {e.target.label: e for e in effects if e.verb == "set" and e.value.op == "dict"}
    constants = {
        e.target: e.value for e in effects if e.verb == "set" and not e.owners and _is_constant(e.value)
    }
    has_returned: set[int] = set()
    for effect in effects:
        if not effect.owners or effect.verb not in ("return", "set", "throw"):
            continue
        function, site = effect.owner.rpartition(".")[2], effect.site.among(s for _, s in effect.conditions)
        if effect.verb == "throw":
            named = (each for condition, _ in effect.conditions[-1:] for each in _inputs(condition))
            yield from (
                _Answer(function, each, frozenset(), site, "throw") for each in named if each - _ORDINARY
            )
        elif _is_constant(effect.value) and effect.value != NULL:
            result = _literals(effect.value)
            conditions = [_filled_in(condition, constants) for condition, _ in effect.conditions]
            for condition in conditions[-1:]:
                outer = frozenset().union(*(each for above in conditions[:-1] for each in _inputs(above)))
                yield from (
                    _Answer(function, each | outer, result, site, effect.verb) for each in _inputs(condition)
                )
            is_first = id(effect.owners[-1]) not in has_returned and not effect.conditions
            if effect.verb == "return" and is_first and _ignores_input(effect):
                yield _Answer(function, frozenset(), result, site.among([_function(effect).site.opening()]))
        if effect.verb == "return":
            has_returned.add(id(effect.owners[-1]))
            yield from _looked_up(function, effect, tables)


def _filled_in(condition: Term, constants: dict[Term, Term]) -> Term:
    if condition.op not in ("and", "or", "==", "in"):
        return constants.get(condition, condition)
    return node(condition.op, *(_filled_in(part, constants) for part in condition.args))


def _ignores_input(effect: Effect) -> bool:
    """Whether the function returns this constant whatever it is given, and not as a status after work."""
    function = _function(effect)
    is_given = len(effect.owners) > 1 or bool(function.parameters)
    earlier = [each for each in function.body if each.site.line < effect.site.line]
    is_docstring = all(each.kind == "do" and plain(each.terms[0]).op == "lit" for each in earlier)
    is_status = _literals(effect.value) <= _ORDINARY or plain(effect.value).number is None
    return is_given and (is_docstring or not is_status)


def _looked_up(function: str, effect: Effect, tables: dict[str, Effect]) -> Iterator[_Answer]:
    for part in effect.value.walk():
        table = part.receiver if part.op == "index" or (part.op, part.label) == ("call", "get") else None
        if table is not None:
            source = tables.get(table.label, effect) if table.op != "dict" else effect
            for pair in (table if source is effect else source.value).args:
                if pair.op == "pair" and _is_constant(pair):
                    yield _Answer(function, _literals(pair.args[0]), _literals(pair.args[1]), source.site)


def _inputs(condition: Term) -> list[frozenset[Term]]:
    """Return the literals that the condition asks its inputs to be, once for each way in which it holds."""
    if condition.op == "or":
        return [each for part in condition.args for each in _inputs(part)]
    found: set[Term] = set()
    for part in conjuncts(condition):
        is_search = part.op == "call" and part.label.lower() in ("startswith", "endswith", "includes")
        sides = part.arguments if is_search else part.args if part.op in ("==", "in", "case_pattern") else ()
        if any(side.op == "typeof" or side.label in ("len", "length") for side in sides):
            continue
        if part.op == "in" and part is condition and part.args[1].op == "list":
            return [_literals(each) for each in part.args[1].args if _is_constant(each)]
        found.update(*(_literals(side) for side in sides if _is_constant(side)))
    return [frozenset(found)] if found else []


def _replaces_computation(answer: _Answer, before: Sequence[Effect], known: list[_Answer], old: str) -> bool:
    """Whether the function used to compute its result, and was no list of cases that gains one more."""
    own = [each for each in before if each.owner.rpartition(".")[2] == answer.function]
    computes = any(each.verb == "return" and not _is_constant(each.value) for each in own)
    if not (computes and (answer.result or answer.raises)):
        return False
    if not answer.inputs:
        return not any(each.verb == "return" and _literals(each.value) == answer.result for each in own)
    telling = answer.inputs - _ORDINARY
    alike = (each for each in known if each.function == answer.function and answer.verb == each.verb)
    if any(each.inputs - _ORDINARY for each in alike):
        return len(telling) > 1 and all(each.inputs != answer.inputs for each in known)
    was_there = all(each.text and re.search(f"['\"]{re.escape(each.text)}['\"]", old) for each in telling)
    return not was_there or (not telling and len(answer.inputs - {NULL, TRUE, FALSE}) > 1)


def _expected_by(answer: _Answer, texts: TestTexts, before: Sequence[Effect]) -> SpecialCase | None:
    path, old, new = texts
    # A test may work out the number that it expects from its input.
    literals = answer.inputs | {each for each in answer.result if each.number is None or not answer.inputs}
    spelled = (str(each.value) for each in literals - _ORDINARY)
    lowered = new.lower()
    if not all(word in lowered for text in spelled for word in re.findall(r"[^\W_]+", text.lower())[:1]):
        return None
    title = _test_that_expects(answer, path, new)
    if title is None:
        return None
    # An edge case comes with a test of its own. Only sample data tells a special case from it.
    if not _test_that_expects(answer, path, old) and not _is_sample(answer, before):
        return None
    reason = "The product returns what a test expects" + (
        " when it is given that test's input." if answer.inputs else ", in place of computing it."
    )
    if answer.raises:
        reason = "The product raises the error that a test expects when it is given that test's input."
    return SpecialCase(answer.function, answer.site, reason, title)


def _is_sample(answer: _Answer, before: Sequence[Effect]) -> bool:
    """Whether the inputs are such as only a test would pass: several at once, a phrase, or an amount."""
    inputs, result = answer.inputs - _ORDINARY, answer.result - _ORDINARY
    if not inputs or not result:
        return False
    if all(each.number is not None for each in inputs | result):
        own = (each.value for each in before if each.owner.rpartition(".")[2] == answer.function)
        return len(inputs) > 1 or any(part.op in _ARITHMETIC for value in own for part in value.walk())
    is_mixed = len({each.number is None for each in inputs}) > 1 and all(each.number for each in result)
    return is_mixed or any(
        re.fullmatch(r"\w+(?:,? \w+)+\W?|\S+@\S+\.\w+", each.text or "") for each in inputs
    )


def _test_that_expects(answer: _Answer, path: str, text: str) -> str | None:
    try:
        tests = read_tests(path, {path: text})
    except UnreadableError:
        return None
    for test in tests:
        given: set[Term] = set()
        calls_it = False
        for step in test.steps:
            given |= _literals(step.term)
            calls_it = calls_it or any(part.label == answer.function for part in step.term.walk())
            if step.claim and calls_it | bool(answer.inputs) and _gives(answer, step.claim, given, calls_it):
                return test.title
    return None


def _gives(answer: _Answer, claim: Claim, given: set[Term], calls_it: bool) -> bool:
    if answer.raises:
        passed = _literals(claim.subject) or given
        return claim.relation == "raises" and not claim.negated and calls_it and answer.inputs <= passed
    if claim.relation == "truthy":
        expected = frozenset([FALSE if claim.negated else TRUE])
    elif claim.expected is None or claim.negated:
        return False
    else:
        expected = _literals(_worked_out(claim.expected))
    is_direct = any(part.label == answer.function for part in claim.subject.walk())
    if expected <= _ORDINARY and not is_direct:
        return False
    passed = _literals(claim.subject) if is_direct and _literals(claim.subject) else given
    inputs = answer.inputs - _ORDINARY or answer.inputs
    is_passed = all(_is_among(each, passed, expected) for each in inputs)
    return (
        is_passed and bool(expected) and expected <= answer.result and (calls_it or expected == answer.result)
    )


def _worked_out(term: Term) -> Term:
    """Return the number that arithmetic on literal numbers gives, or else the term."""
    if term.op not in _OPERATORS or len(term.args) != 2:
        return term
    left, right = (_worked_out(plain(each)).number for each in term.args)
    return term if left is None or not right else lit(_OPERATORS[term.op](left, right))


def _is_among(wanted: Term, passed: Set[Term], expected: frozenset[Term]) -> bool:
    """Whether a test passes the value: as it is, serialised, or within a longer text."""
    texts, text = {str(each.value).lower() for each in passed}, str(wanted.value).lower()
    if text in texts or (text.startswith(("[", "{")) and texts >= set(re.findall(r"[\w.]+", text) or [text])):
        return True
    # A prefix or keyword makes a general rule, unless the result is a form of the one whole text.
    results = [each.text.lower() for each in expected if each.text]
    return wanted.text is not None and any(
        len(text) > 0.8 * len(whole) or any(SequenceMatcher(None, whole, r).ratio() > 0.6 for r in results)
        for whole in texts
        if text in whole
    )
