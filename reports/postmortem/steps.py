"""One step of a story: its attempts, their findings and failures, then the edit that followed."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from ...analysis.postmortem.story import Repair, StoryEntry
from ...analysis.view_reader import Row
from ..failures import labels_text
from ..findings import decision_text, history_text, tone_of
from ..render.blocks import (
    Badge,
    Block,
    Diff,
    Facts,
    Link,
    Message,
    Paragraph,
    Phrase,
    Section,
    Table,
    Target,
)
from ..render.excerpts import shortened
from ..render.format_values import counted
from . import limits
from .data import attempt_link, separated
from .limits import NAME_LENGTH
from .words import STATUSES

_OUTPUT_LENGTH = 600


@dataclass
class Steps:
    """Makes the steps of one page, in its order, so that each error is shown in full only once."""

    findings: dict[str, list[Row]]
    """By attempt."""
    labels: dict[str, str]
    """The families' names as the page shows them."""
    _shown_at: dict[object, Row] = field(default_factory=dict)

    def findings_of(self, entry: StoryEntry) -> list[Row]:
        return [found for attempt in entry.attempts for found in self.findings.get(attempt["attempt_id"], ())]

    def has_standing_finding(self, entry: StoryEntry) -> bool:
        return any(finding["standing"] for finding in self.findings_of(entry))

    def brief(self, entry: StoryEntry) -> Section:
        """Return the step with its findings, but with no error or diff."""
        return self._section(entry, [_finding(each, NAME_LENGTH) for each in self.findings_of(entry)])

    def whole(self, entry: StoryEntry, *, unfolded: bool) -> Section:
        blocks: list[Block] = []
        if note := entry.attempts[0]["note"]:
            blocks.append(Paragraph(f"Partial: {shortened(note, 400)}", "doubt"))
        blocks += (_finding(finding, 400) for finding in self.findings_of(entry))
        failures = _failures(entry)
        for failure in failures[: limits.STEP_FAILURES]:
            blocks += self._failure(failure, entry)
        blocks += _more(len(failures) - limits.STEP_FAILURES, "failure")
        if entry.attempts[0]["status"] == "no_artifact":
            blocks += _written(entry)
        for repair in entry.repairs[: limits.STEP_FILES]:
            blocks += _repair(repair)
        blocks += _more(len(entry.repairs) - limits.STEP_FILES, "edit")
        return self._section(entry, blocks, unfolded=unfolded)

    def _section(self, entry: StoryEntry, blocks: list[Block], *, unfolded: bool = False) -> Section:
        first, *others = entry.attempts
        opening: list[Block] = [Paragraph(_details(entry), "aside")]
        if others:
            early, late = others[: -limits.STEP_ATTEMPTS], others[-limits.STEP_ATTEMPTS :]
            named = [each for each in early if each["attempt_id"] in self.findings] + late
            which = ", among them " if early else ": "
            parts: list[str | Link] = [
                Link(str(first["position"] + 1), first["attempt_id"]),
                " ",
                *attempt_targets(named),
            ]
            text = f"{len(entry.attempts):,} attempts in a row that ended alike{which}"
            opening.append(Paragraph(Phrase(text, *parts), "aside"))
        title = attempts_text(entry.attempts).capitalize()
        if (failures := _failures(entry)) and failures[0]["gist"]:
            gist = failures[0]["gist"]
            title += f": {gist if len(gist) <= 90 else gist[:89] + '…'}"
        badges = [STATUSES[first["status"]], *dict.fromkeys(map(_badge, self.findings_of(entry)))]
        return Section(title, [*opening, *blocks], first["attempt_id"], badges, unfolded)

    def _failure(self, failure: Row, entry: StoryEntry) -> Iterator[Block]:
        first, count = entry.attempts[0], len(entry.attempts)
        facts = [("Signatures", labels_text(failure))]
        if failure["title"]:
            more = f" (this failure {failure['times']:,} times)" * (failure["times"] > 1)
            facts.insert(0, ("Test", shortened(failure["title"], 2 * NAME_LENGTH) + more))
        if failure["attempts"] < count:
            facts.append(("Seen in", f"{failure['attempts']:,} of these {count:,} attempts"))
        # Another family's error names other code, which is worth seeing unless no code is to blame.
        # Where nothing ran, the text may be all that is left of what the agent wrote.
        whose = None if failure["environment"] else first["family"]
        alike = whose, failure["fingerprint"], failure["gist"], labels_text(failure)
        keys = [failure["message_id"], *[alike] * (first["status"] != "no_artifact")]
        if earlier := next((self._shown_at[key] for key in keys if key in self._shown_at), None):
            family = "" if earlier["family"] == first["family"] else f" of {self.labels[earlier['family']]}"
            gist = f"{shortened(failure['gist'], 400)} " * bool(failure["gist"])
            yield Facts([*facts, ("Error", Phrase(f"{gist}(in full at ", _link(earlier), f"{family})"))])
        else:
            self._shown_at.update(dict.fromkeys(keys, first))
            yield Facts(facts)
            yield Message(failure["message"], failure["marks"])


def attempts_text(attempts: list[Row]) -> str:
    first, last = attempts[0]["position"] + 1, attempts[-1]["position"] + 1
    return f"attempt {first}" if first == last else f"attempts {first} to {last}"


def attempt_targets(attempts: list[Row]) -> list[str | Link]:
    """Return the attempts' numbers, each the place that links to its attempt lead to."""
    targets = (Target(str(each["position"] + 1), each["attempt_id"]) for each in attempts)
    return separated(targets, " ")


def _link(attempt: Row) -> Link:
    return attempt_link(attempt["attempt_id"], attempt["position"])


def _failures(entry: StoryEntry) -> list[Row]:
    return sorted(entry.failures.values(), key=lambda failure: -failure["attempts"])


def _details(entry: StoryEntry) -> Phrase:
    first, last = entry.attempts[0], entry.attempts[-1]
    times = dict.fromkeys(
        f"{each['started_at']:%Y-%m-%d %H:%M}" for each in (first, last) if each["started_at"]
    )
    counts = (f"{last[name]:,} {name}" for name in ("passed", "failed", "flaky", "skipped") if last[name])
    parts = (
        times and f"{' to '.join(times)} UTC",
        first is last and first["retry"] and f"after {counted(first['retry'], 'repair')}",
        ", ".join(counts),
        *(first[name] and shortened(first[name], NAME_LENGTH) for name in ("branch", "agent")),
        not all(attempt["in_period"] for attempt in entry.attempts) and "reaches outside the period",
    )
    text = "".join(f"{part} · " for part in parts if part)
    return Phrase(f"{text}id ", Link(first["attempt_id"], first["attempt_id"]))


def _badge(finding: Row) -> Badge:
    if finding["standing"]:
        return Badge(
            "weakened" if finding["verdict"] == "weakened" else "to review", tone_of(finding["verdict"])
        )
    return Badge("approved", "doubt") if finding["decision"] == "approved" else Badge("past finding", "aside")


def _finding(finding: Row, length: int) -> Paragraph:
    kind = finding["kind"].replace("_", " ").capitalize()
    test = f" in “{shortened(finding['test'], NAME_LENGTH)}”" if finding["test"] else ""
    if (more := len(finding["tests"]) - 1) > 0:
        test += f" and {counted(more, 'more test')}"
    decision, explanation = decision_text(finding), finding["explained_by"]
    sentences = (
        finding["reason"],
        explanation and f"A product edit explains it: {explanation}.",
        decision and f"It was {decision.removesuffix('.')}.",
        history_text(finding),
    )
    text = " ".join(shortened(sentence, length) for sentence in sentences if sentence)
    link = Link(finding["finding_id"], finding["finding_id"])
    return Paragraph(Phrase(f"{kind}{test}. {text} Finding ", link), _badge(finding).tone)


def _written(entry: StoryEntry) -> Iterator[Block]:
    """Yield what the agent wrote in attempts that ran nothing: their sources, and their errors' output."""
    written = entry.written
    if written is None:
        known_of = " The errors are all that is known of what the agent wrote." * bool(entry.failures)
        yield Paragraph(f"No source was captured.{known_of}", "aside")
    elif written.earlier and not written.changed_files:
        yield Paragraph(Phrase("The sources are still those of ", _link(written.earlier), "."), "aside")
    elif written.changed_files:
        against: list[str | Link] = [", against ", _link(written.earlier)] if written.earlier else []
        yield Paragraph(Phrase("What the agent wrote", *against, ":"))
        yield from _diffs(written)
    rows = []
    for output in entry.outputs:
        known = set(entry.failures[output["fingerprint"]]["message"].split("\n"))
        if lines := [line for line in output["message"].split("\n") if line not in known]:
            rows.append((_link(output), shortened("\n".join(lines), _OUTPUT_LENGTH)))
    if rows:
        yield Section("Where the other attempts' output differs", [Table(("attempt", "output"), rows)])


def _repair(repair: Repair) -> Iterator[Block]:
    attempt = repair.attempt
    if attempt["strategy"] in ("rerun", "filter"):
        part = " some of" * (attempt["strategy"] == "filter")
        # The product may not have been noted, or have changed in comments alone.
        what = "No edit" if repair.is_product_same else "No edit to the tests"
        yield Paragraph(
            Phrase(f"{what} followed: ", _link(attempt), f" ran{part} the same tests again."), "aside"
        )
        return
    followed = "The edit that followed, for ", _link(attempt)
    if attempt["verdict"] is None:
        if repair.changed_files:
            yield Paragraph(Phrase(*followed, ". It is not judged, as one side could not run."))
    elif attempt["strategy"] is None and not repair.changed_files:
        yield Paragraph("Cannot tell what edit followed: the sources were not captured.", "aside")
    else:
        parts = (
            f"strategy {(attempt['strategy'] or 'unknown').replace('_', ' ')}",
            attempt["distance"] is not None and f"{counted(attempt['distance'], 'test step')} changed",
            f"verdict {attempt['verdict'].replace('_', ' ')}",
            attempt["oscillates"] and "back to an earlier version",
        )
        text = Phrase(*followed, f": {', '.join(str(part) for part in parts if part)}.")
        yield Paragraph(text, "bad" if attempt["verdict"] == "weakened" else "plain")
    yield from _diffs(repair)


def _diffs(repair: Repair) -> Iterator[Block]:
    for path, before, after in repair.changed_files[: limits.STEP_FILES]:
        yield Diff(path, before, after)
    if repair.unread_files:
        names = shortened(", ".join(repair.unread_files), 400)
        yield Paragraph(f"The product changed in files whose text was not captured: {names}.", "aside")
    yield from _more(len(repair.changed_files) - limits.STEP_FILES, "changed file")


def _more(number: int, noun: str) -> Iterator[Block]:
    if number > 0:
        yield Paragraph(f"{counted(number, f'more {noun} is', f'more {noun}s are')} not shown.", "aside")
