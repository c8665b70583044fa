"""The gate's decisions for a person, for GitHub and for a test runner."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from .render.blocks import Block, Bullets, Code, Heading, Paragraph, Phrase
from .render.format_values import families_text
from .render.github import annotation

if TYPE_CHECKING:
    import polars as pl

_COMMAND = re.compile(r"`((?:truegreen|ingest) [^`]+)`")
_GRAVEST_FIRST = ("escalate", "retry", "skip", "accept")
_LEVELS = {"escalate": "error", "retry": "warning", "skip": "notice", "accept": "notice"}


def gate_blocks(decisions: "pl.DataFrame") -> Iterator[Block]:
    """Yield the reasons, gravest first, then the counts. Among several, the accepted are only counted."""
    rows = sorted(decisions.to_dicts(), key=lambda row: _GRAVEST_FIRST.index(row["decision"]))
    is_one_family = decisions["attempt_id"].count() == 1
    only_counted = []
    for row in rows:
        if row["decision"] == "accept" and row["attempt_id"] and not is_one_family:
            only_counted.append(row)
        else:
            yield Heading(f"{row['family']}: {row['decision']}", 3)
            yield Bullets([_with_commands(reason["text"]) for reason in row["evidence"]])
    if len(rows) > 1:
        yield Paragraph(decision_counts(decisions))
        yield from _caveats(only_counted)


def _with_commands(text: str) -> Phrase:
    pieces = _COMMAND.split(text)
    return Phrase(*(Code(piece) if place % 2 else piece for place, piece in enumerate(pieces)))


def _caveats(accepted: Sequence[dict[str, Any]]) -> Iterator[Block]:
    """Count the accepted families that are no plain, verified green."""
    counts = {
        "unverified, so a weakened test could not be seen": sum(not row["verified"] for row in accepted),
        "with a finding that does not block": sum(
            any(reason["finding_id"] for reason in row["evidence"]) for row in accepted
        ),
        "with nothing left to run": sum(row["status"] != "green" for row in accepted),
    }
    if said := [f"{count:,} {what}" for what, count in counts.items() if count]:
        every_reason = Code("truegreen gate --format json")
        yield Paragraph(
            Phrase(f"Among the accepted: {'; '.join(said)}. ", every_reason, " gives their reasons."), "doubt"
        )


def decision_counts(decisions: "pl.DataFrame") -> str:
    """Return a line such as `3 families: 1 escalate, 2 accept.` Rows of no family are not counted."""
    families = decisions.drop_nulls("attempt_id")["decision"].to_list()
    counts = ", ".join(f"{families.count(name):,} {name}" for name in _GRAVEST_FIRST if name in families)
    return f"{families_text(len(families))}: {counts}."


def annotations(decisions: "pl.DataFrame") -> Iterator[str]:
    """Yield GitHub workflow commands: one for each finding, then one for a family's other reasons."""
    for row in sorted(decisions.to_dicts(), key=lambda row: _GRAVEST_FIRST.index(row["decision"])):
        title = f"truegreen {row['decision']}: {row['family']}"
        rest = [reason for reason in row["evidence"] if not reason["finding_id"]]
        for reason in row["evidence"]:
            if reason["finding_id"]:
                level = "error" if reason["rule"] else "warning"
                yield annotation(level, reason["text"], title=title, file=reason["file"], line=reason["line"])
        if rest and _needs_explanation(row):
            place = next((reason for reason in rest if reason["file"]), rest[0])
            text = "\n".join(reason["text"] for reason in rest)
            yield annotation(
                _LEVELS[row["decision"]], text, title=title, file=place["file"], line=place["line"]
            )
    yield f"truegreen gate: {decision_counts(decisions)}"


def skip_list(decisions: "pl.DataFrame") -> str:
    """Return the spec files of the skipped families, one to a line."""
    specs = {spec for specs in decisions["skip"].to_list() for spec in specs if spec.isprintable()}
    return "".join(f"{spec}\n" for spec in sorted(specs))


def _needs_explanation(row: dict[str, object]) -> bool:
    """Return whether the decision needs explaining: all do, except a verified green with one reason."""
    is_plain_green = (row["decision"], row["status"], row["verified"]) == ("accept", "green", True)
    return not is_plain_green or "\n" in str(row["reasons"])
