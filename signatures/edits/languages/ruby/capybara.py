"""What Capybara's matchers and assertions, and Rails' `assert_select`, ask of a page."""

import re
from collections.abc import Sequence

from ...model.claims import Claim, from_matcher
from ...model.terms import FALSE, TRUE, Term, attr, call, lit, mapping, name, negate, node
from .idioms import split_options, words

PAGE = name("page")
_QUESTION = re.compile(r"(?:have|has|assert|refute)_(no_)?(\w+)\??")
_COUNTS = {"count": "eq", "minimum": "at_least", "maximum": "at_most"}
_SELECTORS = ("css", "selector", "xpath")


def page_claims(subject: Term, method: str, arguments: Sequence[Term], negated: bool) -> list[Claim] | None:
    """Return the claims of `have_button`, `assert_no_text` and the like; None if the method is another."""
    question = _QUESTION.fullmatch(method)
    if not question or not arguments:
        return None
    negated ^= bool(question[1])
    is_dom = question[2] in ("select", "dom") and method.startswith(("assert", "refute"))
    if is_dom and len(arguments) > 2 and _is_message(arguments):
        arguments = arguments[:-1]
    kind, (given, options) = question[2], split_options(arguments)
    options.pop("wait", None)
    if kind in ("text", "content", "title", "current_path") and given:
        return _text_claims(subject, kind, given[-1], options, negated)
    if is_dom and given:
        kind, last = "css", given[-1]
        if len(given) > 1 and (last in (TRUE, FALSE) or last.number is not None):
            options |= {} if given.pop() == TRUE else {"count": lit(last.number or 0)}
        elif len(given) > 1 and (given[0].text or given[0].op == "template"):
            given, options = given[:1], options | {"text": given[1]}
        options["visible"] = FALSE
    if kind not in words("elements"):
        return None
    counts = {key: options.pop(key) for key in (*_COUNTS, "between") if key in options}
    may_be_hidden = options.pop("visible", TRUE) in (FALSE, lit("all"), lit("hidden"))
    states = {key: options.pop(key) for key in ("with", "href", "selected") if key in options and not negated}
    is_checked = {"checked_field": True, "unchecked_field": False}.get(kind) if not negated else None
    element = locator(subject, kind if is_checked is None else "field", given, options)
    if is_checked is not None:
        return [Claim(element, "checked", None, not is_checked)]
    if counts == {"count": lit(0)} or counts == {"minimum": lit(1)}:
        negated, counts = negated ^ ("count" in counts), {}
    claims = _count_claims(attr(element, "length"), counts, negated)
    for key, value in states.items():
        if key == "with":
            claims += from_matcher("expect", "toHaveValue", element, [value])
        else:
            claims += from_matcher("expect", "toHaveAttribute", element, [lit(key), value])
    if "href" in states and given:  # A link's text is shown to the user, and so is expected too.
        claims.append(Claim(element, "visible"))
    return claims or [
        Claim(element, "attached" if may_be_hidden and not negated else "visible", None, negated)
    ]


def _is_message(arguments: Sequence[Term]) -> bool:
    """Whether the last argument of `assert_select` is a message: a text after what is expected."""
    *_, expected, last = arguments
    is_selector = expected is arguments[1] and arguments[0].text is None
    is_substituted = "?" in (arguments[0].text or "")
    return (last.text is not None or last.op == "template") and not (is_selector or is_substituted)


def locator(scope: Term, kind: str, given: Sequence[Term], options: dict[str, Term]) -> Term:
    """Return an element as Playwright would find it."""
    options = {("hasText" if key in ("text", "exact_text") else key): value for key, value in options.items()}
    if kind in _SELECTORS and len(given) > 1 and given[0].text in words("elements"):
        kind, given = str(given[0].text), given[1:]
    if kind in _SELECTORS:
        return call(attr(scope, "locator"), *given, *([mapping(options)] if options else []))
    return call(attr(scope, "getByRole"), lit(kind), mapping(options | ({"name": given[0]} if given else {})))


def text_of(subject: Term) -> Term:
    """Return the text of an element; that of the page is the text of its body."""
    return attr(locator(PAGE, "css", [lit("body")], {}) if subject == PAGE else subject, "text")


def page_condition(subject: Term, method: str, arguments: Sequence[Term]) -> Term | None:
    """Return `has_css?` and the like as a condition; None if the method is another."""
    claims = page_claims(subject, method, arguments, False) if method.startswith("has_") else None
    if not claims or len(claims) > 1:
        return None
    (claim,) = claims
    if claim.relation == "contains" and claim.expected:
        found = call(attr(claim.subject, "includes"), claim.expected)
    elif claim.relation in ("visible", "attached"):
        found = call(attr(claim.subject, "isVisible"))
    else:
        return None
    return negate(found) if claim.negated else found


def _text_claims(
    subject: Term, kind: str, text: Term, options: dict[str, Term], negated: bool
) -> list[Claim]:
    if kind == "current_path":
        ignores_query = options.get("ignore_query") == TRUE
        return from_matcher(
            "expect", "startsWith" if ignores_query else "toEqual", attr(subject, "url"), [text], negated
        )
    read = attr(subject, "title") if kind == "title" else text_of(subject)
    matcher = "toEqual" if options.get("exact") == TRUE else "toContain"
    counted = _count_claims(node("occurrences", subject, text), options, negated)
    is_absent = options.get("count") == lit(0)
    claims = from_matcher("expect", matcher, read, [text], negated ^ is_absent)
    return claims if is_absent else counted if counted and negated else claims + counted


def _count_claims(count: Term, options: dict[str, Term], negated: bool) -> list[Claim]:
    limits = {key: options[key] for key in _COUNTS if key in options}
    for key in ("count", "between"):
        if key in options and options[key].op == "..":
            limits = dict(zip(("minimum", "maximum"), options[key].args, strict=True))
    return [
        claim
        for key, limit in limits.items()
        for claim in from_matcher("ruby/rspec", _COUNTS[key], count, [limit], negated)
    ]
