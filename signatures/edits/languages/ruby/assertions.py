"""The claims of the assertions of Minitest, test-unit and Rails."""

import re
from collections.abc import Sequence
from functools import reduce

from ...model.claims import Claim, from_condition
from ...model.terms import NULL, TRUE, Term, attr, call, lit, mapping, name, node
from ...model.vocabulary import name_key, table
from .capybara import PAGE, page_claims
from .idioms import send, split_options
from .matchers import BLOCK_SUBJECT, call_claims, claims_of, expected_value, matcher, raises

_ASSERTION = re.compile(r"(assert_not|assert_no|assert|refute)(?:_(\w+))?")
_DEFAULT_DELTA = lit(0.001)


def assertion_claims(method: str, arguments: Sequence[Term]) -> list[Claim] | None:
    """Return the claims of an assertion. A block is among the arguments only where it gives a value."""
    found = _ASSERTION.fullmatch(method)
    if not found:
        return None
    negated, kind = found[1] != "assert", found[2] or ""
    if rule := table("ruby/matchers", "minitest").get(name_key(kind)):
        label, subject, *values = rule.split()
        given = [arguments[int(at)] if int(at) < len(arguments) else None for at in values]
        root, *members = subject.split(".")
        if None not in given and (not subject.isdigit() or int(subject) < len(arguments)):
            actual = arguments[int(subject)] if subject.isdigit() else reduce(attr, members, name(root))
            return claims_of(actual, matcher(label, *filter(None, given)), negated)
    if method == "assert_nothing_raised":
        return [raises((), negated=True)]
    claims = _special(kind, arguments, negated) if arguments else None
    if claims is None and kind in table("ruby/matchers", "events").values():
        claims = _event_claims(kind, arguments, negated)
    if claims is None and (event := table("ruby/matchers", "events").get(name_key(kind))):
        claims = _event_claims(event, arguments, negated, is_listed=True)
    if claims is None:
        claims = page_claims(
            PAGE, method.replace("assert_not_", "assert_no_"), arguments, found[1] == "refute"
        )
    return claims


def _special(kind: str, arguments: Sequence[Term], negated: bool) -> list[Claim] | None:
    first, *rest = arguments
    given, options = split_options(arguments)
    match kind:
        case "" | "block":
            return from_condition(first, negated)
        case "path_exists":
            return from_condition(send(name("File"), "exist?", first), negated)
        case "mock":
            return [Claim(first, "verified")]
        case "true" | "false":
            return claims_of(first, matcher("be", lit(kind == "true")), negated)
        case "predicate" | "operator" if rest and rest[0].text:
            if rest[0].text in table("matchers", "operators") and len(rest) > 1:
                return from_condition(node(rest[0].text, first, rest[1]), negated)
            return from_condition(send(first, rest[0].text, *rest[1 : 1 + (kind == "operator")]), negated)
        case "compare" if len(rest) > 1 and rest[0].text:
            return from_condition(node(rest[0].text, first, rest[1]), negated)
        case "in_delta" | "in_epsilon" if rest:
            delta = rest[1] if len(rest) > 1 and rest[1].text is None else _DEFAULT_DELTA
            if kind == "in_epsilon" and delta.number is not None:
                delta = lit(delta.number * abs(first.number or 1))
            return claims_of(rest[0], call(attr(matcher("be_within", delta), "of"), first), negated)
        case "raises" | "raise" | "raise_kind_of":
            classes = [each for each in given if each.text is None and each.op != "template"]
            return [raises([*classes, *filter(None, [options.get("match")])])]
        case "raise_message" | "raise_with_message":
            return [raises(given[:2])]
        case "output":
            streams = zip(("stdout", "stderr"), given, strict=False)
            return [
                c
                for stream, text in streams
                if text != NULL
                for c in claims_of(name(stream), matcher("eq", text))
            ]
        case "difference":
            amount = next((each for each in rest if each.text is None and each.op != "dict"), lit(1))
            pairs = [p.args for p in first.args if p.op == "pair"] or [(v, amount) for v in _listed(first)]
            changes = [(matcher("change", value), by) for value, by in pairs]
            written = [change if negated else call(attr(change, "by"), by) for change, by in changes]
            return [claim for each in written for claim in claims_of(BLOCK_SUBJECT, each, negated)]
        case "changes":
            change = matcher("change", first)
            for link in ("from", "to"):
                change = call(attr(change, link), options[link]) if link in options else change
            return claims_of(BLOCK_SUBJECT, change, negated)
        case "file" | "migration" | "directory":
            file = call(name("file"), first)
            contents = [claim for text in rest for claim in claims_of(file, matcher("match", text))]
            return [Claim(name("files"), "contains", first, negated), *contents]
        case "requested":
            chained: dict[str, tuple[Term, ...]] = {}
            if "times" in options:
                chained["times"] = (options.pop("times"),)
            if options:
                chained["with"] = (arguments[-1],)
            return call_claims(call(name("request"), *given), chained, negated)
    return None


def _listed(term: Term) -> tuple[Term, ...]:
    return term.args if term.op == "list" else (term,)


def _event_claims(
    event: str, arguments: Sequence[Term], negated: bool, is_listed: bool = False
) -> list[Claim]:
    """Return the claims on how many jobs, mails or queries there were, or on what one of them held."""
    given, options = split_options(arguments)
    if is_listed:
        kind = [options.pop("job")] if "job" in options else given[:2]
        claims = call_claims(call(name(event), *kind), {"at_least": (lit(1),)}, negated)
        details = (
            Claim(attr(call(name(event), *kind), k), "equals", expected_value(v)) for k, v in options.items()
        )
        return [*claims, *details]
    times = given.pop() if given and not negated else None
    counted = call(name(event), *given, *options.values())
    return call_claims(counted, {"times": (times,)} if times else {"at_least": (lit(1),)}, negated)


def opaque_claim(method: str, arguments: Sequence[Term]) -> Claim:
    """Return the claim of a helper that is named like a check, and whose code is not at hand."""
    given, options = split_options(arguments)
    options.pop("wait", None)
    values = [*map(expected_value, [*given, *([mapping(options)] if options else [])])]
    return Claim(name(method), method, node("list", *values) if values else TRUE, is_unread=True)
