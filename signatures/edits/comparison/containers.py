"""Tells a search in a text from a search in a collection, where a part of an element is no match.

Only how the value is made counts, never what a variable is called.
"""

import re

from ..model.claims import Claim
from ..model.terms import SUBSTRING, Term
from ..model.vocabulary import name_key, spellings

_TOKEN = re.compile(r"[\w.-]+")


def may_seek_element(claim: Claim) -> bool:
    """Whether a check of containment is given a collection, or a single word and a value of unknown type."""
    subject, sought = claim.subject, claim.expected.text if claim.expected else None
    if claim.relation != "contains" or claim.aspect or not sought:
        return False
    if claim.expected is not None and claim.expected.ref is SUBSTRING:
        return False
    if subject.op in ("list", "dict", "comprehension"):
        return True
    if subject.op == "call" and name_key(subject.label) in spellings("collection_calls"):
        return True
    return not _is_text(subject) and _TOKEN.fullmatch(sought) is not None


def _is_text(term: Term) -> bool:
    if term.op in ("template", "lit") or term.path.startswith("raised."):
        return True
    return term.op in ("attr", "call") and name_key(term.label) in spellings("text_members")


def same_size_source(term: Term) -> Term:
    """Return the collection behind a term, before steps that keep the size, such as `map` and `sorted`."""
    if term.op == "comprehension" and len(term.args) == 2 and len(term.args[1].args) == 2:
        return same_size_source(term.args[1].args[1])
    if term.op == "list" and len(term.args) == 1 and term.args[0].op == "spread":
        return same_size_source(term.args[0].args[0])
    if term.op != "call":
        return term
    if term.receiver and term.label in spellings("same_size_methods"):
        return same_size_source(term.receiver)
    if term.arguments and term.path in spellings("same_size_functions"):
        return same_size_source(term.arguments[0])
    return term
