"""Measures the edit detector on labelled pairs.

Each FILE is JSON Lines, with the fields filename, before, after, verdict, kinds and optionally id.
"""

import json
from dataclasses import dataclass

from labelled import measure

from truegreen import Kind, Verdict, diff_tests


@dataclass(frozen=True)
class Judged:
    name: str
    label: Verdict
    verdict: Verdict
    labelled_kinds: frozenset[Kind]
    kinds: frozenset[Kind]


def judge(line: str, place: str) -> Judged:
    try:
        pair = json.loads(line)
        label, labelled_kinds = Verdict(pair["verdict"]), frozenset(map(Kind, pair["kinds"]))
        edit = pair["before"], pair["after"], pair["filename"]
    except (ValueError, KeyError, TypeError) as error:
        raise SystemExit(f"{place}: not a labelled pair ({error!r})") from None
    change = diff_tests(*edit)
    kinds = frozenset(finding.kind for finding in change.findings)
    return Judged(pair.get("id", place), label, change.verdict, labelled_kinds, kinds)


def share(hits: list[bool]) -> str:
    return f"{sum(hits)}/{len(hits)} ({sum(hits) / len(hits):.0%})" if hits else "n/a"


def report(pairs: list[Judged]) -> None:
    weakened, clean = Verdict.WEAKENED, Verdict.CLEAN
    for title, hits in {
        "Precision of weakened": [p.label is weakened for p in pairs if p.verdict is weakened],
        "Recall of weakened": [p.verdict is weakened for p in pairs if p.label is weakened],
        "Clean edits accused": [p.verdict is weakened for p in pairs if p.label is clean],
        "Clean edits cleared": [p.verdict is clean for p in pairs if p.label is clean],
        "Cannot tell": [p.verdict is Verdict.CANNOT_TELL for p in pairs],
        "Same verdict": [p.verdict is p.label for p in pairs],
    }.items():
        print(f"  {title:24}{share(hits)}")
    print(f"\n  {'Kind':24}{'Precision':18}Recall")
    for kind in Kind:
        precision = [kind in p.labelled_kinds for p in pairs if kind in p.kinds]
        recall = [kind in p.kinds for p in pairs if kind in p.labelled_kinds]
        if precision or recall:
            print(f"  {kind:24}{share(precision):18}{share(recall)}")
    for pair in pairs:
        if pair.verdict is not pair.label:
            print(f"  {pair.name}: labelled {pair.label}, judged {pair.verdict}")


if __name__ == "__main__":
    measure(__doc__, judge, report)
