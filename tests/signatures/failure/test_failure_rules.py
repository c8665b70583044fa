import tomllib

import pytest

from truegreen.core.errors import TruegreenError
from truegreen.signatures.failure import Classifier, Signature, classify
from truegreen.signatures.failure.rulebook import Rulebook, builtin_rulebook, validate_rulebook

BOOK = builtin_rulebook()
OWN_RULE = """
[[rules]]
name = "shop.stock"
signatures = ["out_of_stock"]
cause = "stock"
pattern = 'sold out'
description = "The test data ran out."
example = "Error: sold out"
"""


def parse_rulebook(text, origin):
    return validate_rulebook(tomllib.loads(text), origin)


def classifier_for(text, **options):
    return Classifier(parse_rulebook(text, "own.toml"), **options)


@pytest.mark.parametrize("rule", BOOK.rules, ids=lambda rule: rule.name)
def test_a_rule_decides_its_example(rule):
    if not (rule.signatures or rule.environment):
        visible = rule.model_copy(update={"signatures": ("marked",)})
        assert Classifier(Rulebook(rules=(visible,))).classify(rule.example).signatures == ("marked",)
        return
    labels = classify(rule.example)
    own = [label for label in labels.evidence + labels.environment_evidence if label.rule == rule.name]
    assert own
    assert all(label.matched and label.matched in rule.example for label in own)
    assert set(rule.signatures) <= set(labels.signatures)
    assert labels.environment == rule.environment


def test_the_rules_give_exactly_the_built_in_signatures():
    assert {signature for rule in BOOK.rules for signature in rule.signatures} == set(Signature)


def test_precedence_names_only_rules_that_exist():
    references = {r for e in BOOK.precedence for r in e.when + e.drop + e.keep + e.not_environment}
    assert [r for r in references if not any(rule.is_named_by((r,)) for rule in BOOK.rules)] == []


def test_a_rule_without_a_label_is_used_by_precedence():
    marks = [rule for rule in BOOK.rules if not (rule.signatures or rule.environment)]
    assert [r.name for r in marks if not any(r.is_named_by(e.when) for e in BOOK.precedence)] == []


def test_a_later_book_adds_rules_and_replaces_those_of_the_same_name():
    added = Classifier(BOOK + parse_rulebook(OWN_RULE, "own.toml"))
    assert added.classify("Error: sold out").signatures == ("out_of_stock",)
    replaced = Classifier(
        BOOK + parse_rulebook(OWN_RULE.replace("shop.stock", "output.no-tests"), "own.toml")
    )
    assert replaced.classify("Error: No tests found").signatures == ()


@pytest.mark.parametrize(
    ("reading", "sees_quotation", "sees_number"),
    [("blanked", False, False), ("quoted", True, False), ("verbatim", True, True)],
)
def test_a_reading_decides_what_a_rule_sees(reading, sees_quotation, sees_number):
    classifier = classifier_for(OWN_RULE.replace("'sold out'", "'sold out|40001'") + f'reading = "{reading}"')
    assert bool(classifier.classify("Error: 'sold out'").signatures) == sees_quotation
    assert bool(classifier.classify("Error: code 40001").signatures) == sees_number


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (OWN_RULE + 'part = "footer"', "own.toml: rule shop.stock: part"),
        (OWN_RULE.replace('cause = "stock"', ""), "rule shop.stock: cause: Field required"),
        (OWN_RULE.replace("'sold out'", "'sold (out'"), "rule shop.stock: invalid pattern"),
        (OWN_RULE * 2, "two rules are named shop.stock"),
    ],
)
def test_an_invalid_rule_is_refused_by_name(text, complaint):
    with pytest.raises(TruegreenError, match=complaint):
        classifier_for(text)


def test_a_runaway_pattern_is_stopped_and_named():
    classifier = classifier_for(OWN_RULE.replace("'sold out'", "'(a|aa)+$'"), timeout=0.02)
    with pytest.raises(TruegreenError, match=r"rule shop\.stock: its pattern was stopped"):
        classifier.classify("a" * 200 + "!")
