"""Measures the failure classifier on labelled messages, over the eight core signatures.

Each FILE is JSON Lines, with the fields text, signatures, environment and optionally id.
"""

import json
from dataclasses import dataclass

from labelled import measure

from truegreen.signatures.failure import Signature, classify

CORE = tuple(signature.value for signature in Signature)[:8]


@dataclass(frozen=True)
class Judged:
    name: str
    labelled: frozenset[str]
    given: frozenset[str]
    environment_agrees: bool


def judge(line: str, place: str) -> Judged:
    try:
        record = json.loads(line)
        labelled, environment = frozenset(record["signatures"]), record["environment"]
        labels = classify(record["text"])
    except (ValueError, KeyError, TypeError) as error:
        raise SystemExit(f"{place}: not a labelled message ({error!r})") from None
    given = frozenset(labels.signatures).intersection(CORE)
    return Judged(
        record.get("id", place), labelled.intersection(CORE), given, labels.environment == environment
    )


def share(part: int, whole: int) -> str:
    return f"{part}/{whole} ({part / whole:.3f})" if whole else "n/a"


def report(messages: list[Judged]) -> None:
    print(f"  {'Signature':32}{'Precision':20}Recall")
    for name in CORE:
        hits = sum(name in m.labelled & m.given for m in messages)
        precision = share(hits, sum(name in m.given for m in messages))
        print(f"  {name:32}{precision:20}{share(hits, sum(name in m.labelled for m in messages))}")
    hits = sum(len(m.labelled & m.given) for m in messages)
    print(f"  {'Micro-F1':32}{share(2 * hits, sum(len(m.labelled) + len(m.given) for m in messages))}")
    print(f"  {'Environment':32}{share(sum(m.environment_agrees for m in messages), len(messages))}")
    for m in messages:
        if m.labelled != m.given:
            print(f"  {m.name}: labelled {sorted(m.labelled)}, given {sorted(m.given)}")
        if not m.environment_agrees:
            print(f"  {m.name}: environment differs")


if __name__ == "__main__":
    measure(__doc__, judge, report)
