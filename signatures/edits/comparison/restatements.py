"""Rules of `match_claims` for one fact that is checked through another subject."""

from dataclasses import replace

from ..model.claims import Claim, canonical, is_constant
from ..model.terms import MAY_HAVE_CHANGED, VARIANT, Term, attr, call, name, split_words, words
from ..model.vocabulary import name_key, spellings
from . import ranks
from .covered_by import listed_size, members
from .implies import strength
from .rules import ClaimMatch, changed, weaker
from .same_subject import match_same_subject
from .subjects import accessor, is_element, is_part_of, similarity_of

_FILLER = frozenset({"is", "has", "get", "to", "as", "of", "by", "for"})
_ELEMENT = name("argument0")


def status_renamed(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match `statusCode` that became `status`, as with another HTTP client."""
    if {name_key(claim.subject.label) for claim in (old, new)} == {"status", "statuscode"}:
        return match_same_subject(old, new, ranks.KNOWN_REWRITE)
    return None


def stream_changed(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match a text that was sought in standard output and is now sought in standard error, or the reverse."""
    if {accessor(old.target), accessor(new.target)} != {"stdout", "stderr"} or old.negated != new.negated:
        return None
    if not (old.expected and new.expected) or similarity_of(old.expected, new.expected) < ranks.SIMILAR:
        return None
    match = match_same_subject(old, new, ranks.SAME_SHAPE + similarity)
    return match and (match if match.kind else changed(match.rank, "The check reads the other stream."))


def sought_in_more(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match a text that is now sought in the old subject joined to another value."""
    joined = [canonical(part) for part in new.subject.args if part.op != "lit"]
    if new.subject.op != "template" or old.subject not in joined or len(joined) == 1:
        return None
    if old.relation == new.relation == "contains" and old.requirement == new.requirement and not old.negated:
        return weaker(ranks.KNOWN_REWRITE, "The text may now lie in another value too.")
    return None


def computed_by_test(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match `total() == 45` that became `sum([40, 5]) == 45`."""
    if old.relation != new.relation or not (new.expected and is_constant(new.expected)):
        return None
    if _uses_only_literals(old.target):
        return None
    if _uses_only_literals(new.target) and any(_calls_other_code(part) for part in old.target.walk()):
        return weaker(ranks.SIMILARITY_ALONE, "The check no longer reads anything from the code under test.")
    return None


def _calls_other_code(term: Term) -> bool:
    return term.op == "call" and term.path.partition(".")[0] not in spellings("pure_functions")


def _uses_only_literals(term: Term) -> bool:
    """Whether a value is worked out from literals. An empty collection may have been filled since."""
    return (
        term.op in ("call", "+", "-", "*", "/", "template")
        and any(part.op == "lit" for part in term.walk())
        and not any(
            part.ref is MAY_HAVE_CHANGED
            or part.op in ("module", "class")
            or VARIANT in part.entries
            or (part.op == "name" and part.label not in spellings("pure_functions"))
            or (part.op in ("list", "dict") and not part.args)
            for part in term.walk()
        )
    )


def _to_text() -> list[Term]:
    functions = [name(each) for each in spellings("text_functions")]
    methods = [call(attr(_ELEMENT, each)) for each in spellings("text_methods")]
    return [*functions, *(call(each, _ELEMENT) for each in functions), *methods]


def elements_as_text(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match a list that is now compared after each element is turned into text."""
    mapped = new.subject
    if mapped.label != "map" or mapped.receiver != old.subject or len(mapped.arguments) != 1:
        return None
    (function,) = mapped.arguments
    if (function.args[0] if function.op == "func" and function.args else function) not in _to_text():
        return None
    return match_same_subject(old, replace(new, subject=old.subject), ranks.WRAPPED_TARGET)


def size_became_elements(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match `len(x) == 1` that became a list of another length. One of that length covers it."""
    size = listed_size(new, old)
    return match_same_subject(old, size, ranks.KNOWN_REWRITE) if size else None


def part_became_whole(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match `x.a == 1` that became a comparison of all of `x`, by what that expects of `a`."""
    whole = new.expected
    if whole is None or new.negated or new.relation not in ("equals", "includes") or is_element(old):
        return None
    if not is_part_of(old.subject, new.subject):
        return None
    values = dict(members(new.subject, whole)) if new.relation == "equals" or whole.op == "dict" else {}
    is_object = whole.op == "call" and whole.label[:1].isupper() and bool(whole.arguments)
    if is_object:
        values |= {canonical(attr(new.subject, key)): value for key, value in whole.options.items()}
    if old.subject in values:
        return match_same_subject(old, Claim(old.subject, "equals", values[old.subject]), ranks.SAME_KIND)
    if new.relation != "equals" or not (is_constant(whole) or (is_object and _is_spelled_out(whole))):
        return None
    sought = words(old.expected) if old.expected and old.expected.text and not old.negated else None
    if is_object and sought and any(given.text and sought <= words(given) for given in whole.arguments):
        return ClaimMatch(ranks.SAME_KIND)
    return changed(ranks.SAME_KIND, "The whole value is compared where a part of it was.")


def _is_spelled_out(construction: Term) -> bool:
    return all(map(is_constant, construction.arguments))


def member_renamed(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match `a.x == b.x` that became `a.y == b.y`, where the two names share a word."""
    was, now = old.subject, new.subject
    if not (old.expected and new.expected and was.receiver and was.receiver == now.receiver):
        return None
    is_parallel = (old.expected.label, new.expected.label) == (was.label, now.label)
    if is_parallel and old.relation == new.relation and split_words(was.label) & split_words(now.label):
        return changed(ranks.SAME_SHAPE, "The check compares another member.")
    return None


def sample_renamed(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match a structure that is expected under another key of one object, with no field less."""
    had, has = (claim.expected.entries.keys() if claim.expected else None for claim in (old, new))
    was, now = old.subject.receiver, new.subject.receiver
    if not (had and has and was and now and had <= has) or old.relation != new.relation or new.negated:
        return None
    if accessor(was) == accessor(now):
        return changed(ranks.SIMILARITY_ALONE, "Another member is read, and another value is expected.")
    return None


def accessor_renamed(old: Claim, new: Claim) -> ClaimMatch | None:
    """Match `a.is_open(x)` that became `a.is_file_open(x)`, given that the same is asked of both."""
    was, now = old.target, new.target
    if list(was.chain())[-1] != list(now.chain())[-1] or was.arguments != now.arguments:
        return None
    had, has = (split_words(accessor(term)) - _FILLER for term in (was, now))
    if had and has and (had <= has or has <= had):
        return ClaimMatch(ranks.LAST_RESORT)
    return changed(ranks.LAST_RESORT, "The check reads another member.") if had & has else None


def function_replaced(old: Claim, new: Claim, similarity: float) -> ClaimMatch | None:
    """Match the same arguments given to another function, of which the same or more than a yes is asked."""
    was, now = old.target, new.target
    if not (was.op == now.op == "call" and was.arguments and was.arguments == now.arguments):
        return None
    same_question = replace(old, subject=new.subject) == new and old.aspect == new.aspect
    asks_more = old.relation == "truthy" and strength(new) > strength(old) and not new.negated
    if same_question or (asks_more and any(given.text for given in was.arguments)):
        return changed(ranks.LAST_RESORT, "The same input is checked through another function.")
    return None
