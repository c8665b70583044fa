"""Whether two checks are about the same thing."""

from ..model.claims import Claim, canonical, is_locator
from ..model.terms import Term, overlap, words
from ..model.vocabulary import is_in, name_key, spellings

_GENERIC_WORDS = frozenset(spellings("generic_words"))


def similarity_of(old: Term, new: Term) -> float:
    """Return 1 for equal terms, else a little less than the share of significant words that both have."""
    return 1.0 if old == new else 0.95 * overlap(words(old) - _GENERIC_WORDS, words(new) - _GENERIC_WORDS)


def is_element(claim: Claim) -> bool:
    on_element = claim.relation in ("visible", "attached", "enabled", "checked", "focused")
    return on_element or is_locator(claim.target)


def reads_other_attribute(old: Claim, new: Claim) -> bool:
    """Whether the claims read different attributes, properties or styles of their targets."""
    return old.aspect == new.aspect != "" and old.subject.args[1:] != new.subject.args[1:]


def asks_presence(claim: Claim) -> bool:
    """Whether the claim says no more than that its element is, or is not, there."""
    if claim.relation in ("visible", "attached"):
        return True
    counts = claim.aspect == "size" and claim.expected is not None and claim.expected.number in (0, 1)
    exists = not claim.aspect and (claim.relation == "truthy" or claim.expected == Term("lit"))
    return is_locator(claim.target) and (counts or exists)


def asks_absence(claim: Claim) -> bool:
    if claim.relation == "equals" and claim.expected is not None and not claim.expected.value:
        return not claim.negated
    return claim.negated


def sought_text(locator: Term) -> Term | None:
    """The text by which a locator finds its element, if it does."""
    for link in locator.chain():
        for key, value in link.options.items():
            if is_in("text_options", key):
                return value
        positional = [argument for argument in link.arguments if argument.op != "dict"]
        if positional and is_in("text_locators", link.label):
            return positional[-1]
        selector = (positional[0].text if positional else None) or ""
        for opening in ("text=", ":has-text(", ":text(", ":text-is(", ":contains("):
            if opening in selector:
                text = selector.partition(opening)[2]
                text = (text if opening == "text=" else text.partition(")")[0]).strip("'\"")
                if text.startswith("/") and text.count("/") > 1:
                    pattern, _, flags = text[1:].rpartition("/")
                    return Term("regex", pattern, (Term("lit", "i"),) if "i" in flags else ())
                return Term("lit", text)
    return None


def choices(locator: Term) -> int:
    """How many different elements would satisfy a locator."""
    for link in map(canonical, locator.chain()):
        if link.op == "or":
            return sum(map(choices, link.args))
        selector = (
            link.arguments[0].text if link.arguments and name_key(link.label) in ("locator", "get") else None
        )
        if selector and not selector.startswith(("text=", "/", "xpath=")):
            depth, count = 0, 1
            for character in selector:
                depth += (character in "([") - (character in ")]")
                count += character == "," and depth == 0
            return count
    return 1


def is_part_of(part: Term, whole: Term) -> bool:
    return part != whole and any(canonical(link) == whole for link in part.chain())


def accessor(term: Term) -> str:
    """The member that a subject finally reads, or the function that it calls."""
    term = canonical(term)
    return str(term.args[1].value) if term.op == "index" else term.label if term.op != "name" else ""
