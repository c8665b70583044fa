"""The claims that an RSpec matcher makes of a subject. Minitest's assertions are put in these terms too."""

from collections.abc import Sequence
from dataclasses import replace

from ...model.claims import Claim, any_of, canonical, from_condition, from_matcher, is_constant, is_known
from ...model.terms import FALSE, NULL, TRUE, Term, attr, call, lit, mapping, name, node
from ...model.vocabulary import name_key, table
from ...tracing.values import element_of
from .capybara import page_claims
from .idioms import send, words
from .responses import code_of, has_status, redirect

BLOCK_SUBJECT = name("block")
_STYLE = "ruby/rspec"
_COUNT_WORDS = {"never": 0, "once": 1, "twice": 2, "thrice": 3}
_CHANGES = {"by": "eq", "by_at_least": "at_least", "by_at_most": "at_most"}
_COMPARISONS = ("==", "!=", ">", ">=", "<", "<=")


def matcher(label: str, *arguments: Term) -> Term:
    return call(name(label), *arguments)


def claims_of(subject: Term, written: Term, negated: bool = False) -> list[Claim]:
    """Return what `expect(subject).to written` claims."""
    if written.op in ("&", "|"):
        return _compound(subject, written.args[0], written.args[1], written.op == "|", negated)
    if written.op in _COMPARISONS and written.args[0].path in ("be", "a_value"):
        return from_condition(node(written.op, subject, written.args[1]), negated)
    if written.op == "choose":
        return _compound(subject, written.args[1], written.args[2], True, negated)
    links = [*written.chain()][::-1]
    for link in reversed(links):
        if link.label in ("and", "or") and link.receiver and link.arguments:
            return _compound(subject, link.receiver, link.arguments[0], link.label == "or", negated)
    root, *rest = links
    if not root.label:
        return [Claim(canonical(subject), "matches", written, negated)]
    label = _unaliased(root.label)
    if label.startswith("not_") or label == "exclude":
        label, negated = _unaliased(label.removeprefix("not_").replace("exclude", "include")), not negated
    chained = {link.label: link.arguments for link in rest}
    found = _chained(subject, label, root.arguments, chained, negated)
    if found is None and not rest:
        found = _simple(subject, label, root.arguments, negated)
    return _unknown(subject, label, root.arguments, chained, negated) if found is None else found


def _unaliased(label: str) -> str:
    return str(table("ruby/matchers", "aliases").get(name_key(label), label))


def _compound(subject: Term, first: Term, second: Term, either: bool, negated: bool) -> list[Claim]:
    sides = [claims_of(subject, side, negated) for side in (first, second)]
    claims = [*sides[0], *sides[1]]
    return claims if either == negated or not claims else [any_of(claims)]


def _unknown(
    subject: Term, label: str, arguments: Sequence[Term], chained: dict[str, tuple[Term, ...]], negated: bool
) -> list[Claim]:
    """Return a claim for a matcher that the tables lack, and one for each condition that is chained to it."""
    asked = Term("aspect", label, (canonical(subject), *arguments[:1]))
    conditions = [
        Claim(attr(asked, link), "called_with", node("list", *map(expected_value, values)), negated)
        for link, values in chained.items()
        if link not in words("fillers")
    ]
    whole = Claim(
        canonical(subject), label, node("list", *map(expected_value, arguments)), negated, is_unread=True
    )
    return conditions if negated and conditions else [whole, *conditions]


def _chained(
    subject: Term, label: str, arguments: Sequence[Term], chained: dict[str, tuple[Term, ...]], negated: bool
) -> list[Claim] | None:
    """Return the claims of a matcher that takes further calls; None if it is another."""
    if label in ("receive", "have_received") and arguments:
        method = member(subject, arguments[0])
        in_order = [Claim(Term("aspect", "order", (canonical(method),)), "truthy")] * ("ordered" in chained)
        return call_claims(method, chained, negated) + in_order
    if label == "have" and arguments and chained:
        (part,) = list(chained)[:1]
        counted = subject if part in words("fillers") else send(subject, part)
        return value_claims(send(counted, "size"), arguments[0], negated)
    if label == "receive_messages" and arguments:
        return [c for key in arguments[0].entries for c in call_claims(attr(subject, key), chained, negated)]
    if label in words("counted_events"):
        event = call(name(label), *arguments[:1], *([subject] if label == "have_been_made" else []))
        details = {key: values for key, values in chained.items() if key not in words("call_details")}
        extra = _unknown(event, label, (), details, negated)[1:]
        given = {"with": tuple(arguments[1:])} if arguments[1:] else {}
        return call_claims(event, given | chained, negated) + extra
    if label == "change" and arguments:
        return _change_claims(_watched(arguments), chained, negated)
    if label == "raise_error":
        return [raises([*arguments, *chained.get("with_message", ())], negated)]
    if label == "be_within" and arguments and (centre := chained.get("of") or chained.get("percent_of")):
        delta = arguments[0]
        if "percent_of" in chained and delta.number is not None:
            delta = lit(delta.number * abs(centre[0].number or 1) / 100)
        return from_matcher(_STYLE, label, subject, [centre[0], delta], negated)
    if label == "be_between" and len(arguments) == 2:
        low, high = (">", "<") if "exclusive" in chained else (">=", "<=")
        within = node("and", node(low, subject, arguments[0]), node(high, subject, arguments[1]))
        return from_condition(within, negated)
    if label == "output":
        stream = name("stderr" if any("stderr" in link for link in chained) else "stdout")
        return value_claims(stream, arguments[0], negated) if arguments else from_condition(stream, negated)
    return None


def _simple(subject: Term, label: str, arguments: Sequence[Term], negated: bool) -> list[Claim] | None:
    first = arguments[0] if arguments else None
    if (
        first is not None
        and (claims := _with_argument(subject, label, first, arguments, negated)) is not None
    ):
        return claims
    if label == "be_present" and not negated:
        return [replace(claim, matcher_variant="not_empty") for claim in from_condition(subject)]
    if label == "be_successful":
        return from_condition(has_status(subject, lit("success")), negated)
    if label == "be" and first is None:
        label = "be_truthy"
    if is_known(_STYLE, label):
        return from_matcher(_STYLE, label, subject, [*map(expected_value, arguments)], negated)
    if (claims := page_claims(subject, label, arguments, negated)) is not None:
        return claims
    if label.startswith("have_") and label != "have_key" and not arguments:
        return from_condition(send(subject, f"has{label.removeprefix('have')}?"), negated)
    if label.startswith("be_") or label in ("exist", "have_key"):
        predicate = label.removeprefix("be_").removeprefix("have_").removeprefix("a_").removeprefix("an_")
        if not arguments or predicate in ("key", "in", "exist"):
            return from_condition(send(subject, f"{predicate}?", *arguments), negated)
    return None


def _with_argument(
    subject: Term, label: str, first: Term, arguments: Sequence[Term], negated: bool
) -> list[Claim] | None:
    match label:
        case "eq" | "be" if first in (TRUE, FALSE) and (
            subject.label.endswith("?") or subject.label == "bool"
        ):
            return from_condition(subject, negated ^ (first == FALSE))
        case "eq" if subject.label == "code" and subject.receiver and (first.text or "").isdecimal():
            return from_condition(has_status(subject.receiver, lit(int(str(first.text)))), negated)
        case "eq" if first == node("dict"):
            return claims_of(subject, matcher("be_empty"), negated)
        case "eq" if (
            subject.op == first.op == "list" and len(subject.args) == len(first.args) and not negated
        ):
            return [c for pair in zip(subject.args, first.args, strict=True) for c in value_claims(*pair)]
        case "eq" if _unsorted(subject) != subject and _unsorted(first) != first:
            whole, members = sorted(map(_unsorted, (subject, first)), key=is_constant)
            return claims_of(whole, matcher("match_array", members), negated)
        case "eq" | "be":
            return from_matcher(_STYLE, "eq", subject, [expected_value(first)], negated)
        case "match" if first.op in ("list", "dict") or is_matcher(first):
            return value_claims(subject, first, negated)
        case "include":
            return [claim for each in arguments for claim in _inclusion_claims(subject, each, negated)]
        case "have_attributes" if first.entries:
            return [c for k, v in first.entries.items() for c in value_claims(send(subject, k), v, negated)]
        case "contain_exactly":
            return claims_of(subject, matcher("match_array", node("list", *arguments)), negated)
        case "match_array" if first == node("list"):
            return claims_of(subject, matcher("eq", first), negated)
        case "all":
            return claims_of(element_of(subject), first, negated)
        case "satisfy" if arguments[-1].op == "func" and arguments[-1].args:
            return from_matcher(_STYLE, label, subject, arguments[-1:], negated)
        case "redirect_to":
            return [
                Claim(canonical(attr(subject, "status")), "equals", redirect(expected_value(first)), negated)
            ]
        case "match_array" if first.op == "list":
            return from_matcher(
                _STYLE,
                label,
                subject,
                [node("list", *sorted(map(expected_value, first.args), key=lambda t: t.key))],
                negated,
            )
        case "have_http_status":
            return from_condition(has_status(subject, first), negated)
        case "respond_to":
            return [c for m in arguments for c in from_condition(send(subject, "respond_to?", m), negated)]
        case "eventually":
            return value_claims(subject, first, negated)
    return None


def _unsorted(value: Term) -> Term:
    return value.receiver if value.label == "sort" and value.receiver else value


def _inclusion_claims(subject: Term, part: Term, negated: bool) -> list[Claim]:
    if part.entries and len(part.entries) == len(part.args) and not negated:
        return [c for key, value in part.entries.items() for c in value_claims(attr(subject, key), value)]
    if subject.label == "keys" and subject.receiver:
        subject = subject.receiver
    if subject.op == "..":
        return from_condition(send(subject, "cover?", part), negated)
    if subject.op == "list" and part.label == "status" and part.receiver:
        subject = node("list", *map(code_of, subject.args))
    return from_matcher(_STYLE, "include", subject, [expected_value(part)], negated)


def member(owner: Term, key: Term) -> Term:
    return send(owner, key.text) if key.text else node("index", owner, key)


def _watched(arguments: Sequence[Term]) -> Term:
    """Return the value that `change` reads, from a block or from an object and a method's name."""
    if arguments[0].op == "func" and arguments[0].args:
        return arguments[0].args[0]
    return member(arguments[0], arguments[1]) if len(arguments) > 1 else arguments[0]


def _change_claims(value: Term, chained: dict[str, tuple[Term, ...]], negated: bool) -> list[Claim]:
    difference, claims = Term("aspect", "change", (canonical(value),)), []
    for link, given in chained.items():
        if link in _CHANGES and given:
            claims += from_matcher(_STYLE, _CHANGES[link], difference, given, negated)
        elif link in ("from", "to") and given:
            read = value if link == "to" else Term("aspect", "start", (canonical(value),))
            claims += value_claims(read, given[0], negated and link == "to")
    if chained.keys().isdisjoint(_CHANGES) and not (negated and "to" in chained):
        claims.append(Claim(difference, "equals", lit(0), not negated))
    return claims


def call_claims(method: Term, chained: dict[str, tuple[Term, ...]], negated: bool = False) -> list[Claim]:
    """Return the claims of a message expectation, in RSpec's words or Mocha's."""
    calls, relation, times = Term("aspect", "calls", (canonical(method),)), "equals", lit(1)
    for link, given in chained.items():
        bound, _, word = link.rpartition("_") if link.endswith("once") else (link, "", link)
        if word in _COUNT_WORDS or (given and link in ("exactly", "times", "at_least", "at_most")):
            times = given[0] if given else lit(_COUNT_WORDS[word])
            times = lit(_COUNT_WORDS[times.text]) if times.text in _COUNT_WORDS else times
            relation = bound if bound in ("at_least", "at_most") else "equals"
    if relation == "equals" and times == lit(0):
        negated, times = not negated, lit(1)
    given = tuple(expected_value(each) for each in chained.get("with", ()) if each != name("no_args"))
    if "with" not in chained or chained["with"] == (name("any_args"),):
        return [Claim(calls, "equals", lit(0)) if negated else Claim(calls, relation, times)]
    with_arguments = Claim(calls, "called_with", node("list", *given), negated)
    if negated or (relation, times) == ("at_least", lit(1)):
        return [with_arguments]
    if relation == "equals":
        repeated = [] if times == lit(1) else [mapping({"times": times})]
        return [Claim(calls, "only_called_with", node("list", *given, *repeated))]
    return [with_arguments, Claim(calls, relation, times)]


def raises(arguments: Sequence[Term], negated: bool = False) -> Claim:
    """Return the claim that a block raises an error, of the classes and with the message given."""
    given = [each for each in arguments if each.op != "func"]
    kinds = [each for each in given if each.label[:1].isupper()]
    messages = [each for each in given if each not in kinds]
    requirements = {"match": expected_value(messages[-1])} if messages else {}
    if kinds:
        kinds = [name("Exception") if kind.label == "StandardError" else kind for kind in kinds]
        requirements["type"] = kinds[0] if len(kinds) == 1 else node("list", *kinds)
    return Claim(BLOCK_SUBJECT, "raises", mapping(requirements) if requirements else None, negated)


def is_matcher(term: Term) -> bool:
    if term.op in _COMPARISONS:
        return term.args[0].path in ("be", "a_value")
    label = _unaliased([*term.chain()][-1].label)
    has_arguments = any(link.op == "call" for link in term.chain())
    return label.startswith(("be_", "have_")) or (has_arguments and label in words("matchers"))


def value_claims(subject: Term, value: Term, negated: bool = False) -> list[Claim]:
    """Return the claims of an expected value, which may itself be a matcher."""
    return claims_of(subject, value if is_matcher(value) else matcher("eq", value), negated)


def expected_value(term: Term) -> Term:
    """Return an expected value with the matchers in it spelled as the model's wildcards."""
    if term.op in ("list", "dict", "pair"):
        return Term(term.op, None, tuple(map(expected_value, term.args)))
    if term.label == "of" and term.receiver and term.arguments and is_matcher(term):
        return call(attr(name("expect"), "closeTo"), *term.arguments, *term.receiver.arguments)
    if term.op in _COMPARISONS and is_matcher(term):
        return call(attr(name("expect"), "any"), term)
    if term.receiver or not term.label:
        return term
    label, given = _unaliased(term.label), [*map(expected_value, term.arguments)]
    first = given[0] if given else NULL
    if label in ("anything", "any_args", "be_present", "be_truthy"):
        return call(attr(name("expect"), "anything"))
    if label == "be_nil":
        return NULL
    if label in ("eq", "be") and given:
        return first
    if label == "include" and given:
        is_text = first.text is not None and term.label not in words("collection_matchers")
        kind = "object" if first.op == "dict" else "string" if is_text and len(given) == 1 else "array"
        wanted = node("list", *given) if kind == "array" and first.op != "list" else first
        return call(attr(name("expect"), f"{kind}Containing"), wanted)
    wildcard = {"be_a": "any", "match": "stringMatching", "have_attributes": "objectContaining"}.get(label)
    return call(attr(name("expect"), wildcard), first) if wildcard and given else term
