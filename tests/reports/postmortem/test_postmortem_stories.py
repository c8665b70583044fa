"""The postmortem's stories: how each family's attempts are told."""

import pytest
from browser import chromium, open_page  # noqa: F401
from histories import LOOSE, SPEC, STRICT, attempt, spec, store_of
from postmortem_blocks import false_green, links, of_kind, prose, steps, stories

from truegreen.reports.render.blocks import (
    Diff,
    Message,
    Table,
)
from truegreen.reports.render.document import render_markdown


def test_a_story_puts_the_edit_after_the_failure_that_it_answered(tmp_path):
    failed, green = steps(store_of(tmp_path, *false_green()).postmortem(), "cart")
    message, diff = of_kind(Message | Diff, failed.blocks)
    assert message.marks and all(mark in message.text for mark in message.marks)
    assert diff == Diff(SPEC, spec(total=STRICT), spec(total=LOOSE))
    assert "strategy assertion, 1 test step changed, verdict weakened" in prose(failed.blocks)
    assert [badge.text for badge in green.badges] == ["green", "weakened"]


def test_the_edit_after_code_that_could_not_run_is_shown(tmp_path):
    broken = attempt("test('total', async () => {", errors=[{"stage": "coder", "message": "SyntaxError"}])
    report = store_of(tmp_path, broken, attempt(spec(total=STRICT), total="passed")).postmortem()
    shown = [diff.after for diff in of_kind(Diff, steps(report, "cart")[0].blocks)]
    assert shown == [broken["sources"][SPEC], spec(total=STRICT)]


def test_a_story_shows_the_last_try(tmp_path):
    tries = [
        {"file": SPEC, "title": "total", "status": "failed", "errors": [text]} for text in ("first", "last")
    ]
    report = store_of(tmp_path, attempt(tests=tries)).postmortem()
    assert [message.text for message in of_kind(Message, report.document.blocks)] == ["last"]


def test_reruns_fold_but_an_edit_or_another_failure_does_not(tmp_path):
    same = attempt(spec(total=STRICT), total="failed")
    edited = attempt(spec(total=f"await page.reload(); {STRICT}"), total="failed")
    other = attempt(edited["sources"][SPEC], total="failed", error="Error: Target page has been closed")
    told = steps(store_of(tmp_path, same, same, same, edited, other).postmortem(), "cart")
    assert [step.title.split(":")[0] for step in told] == ["Attempts 1 to 3", "Attempt 4", "Attempt 5"]


def test_a_period_tells_an_episode_from_its_real_beginning(tmp_path):
    report = store_of(tmp_path, *false_green()).postmortem(since="2026-03-02T09:01")
    failed, _ = steps(report, "cart")
    assert "outside the period" in prose(failed.blocks)
    assert of_kind(Diff, failed.blocks)


@pytest.mark.slow
def test_a_long_story_keeps_its_beginning_and_end(tmp_path):
    flapping = [attempt(total=status) for status in ("failed", "passed") * 50]
    report = store_of(tmp_path, *flapping, attempt(family="other", total="passed")).postmortem()
    titles = [step.title.split(":")[0] for step in steps(report, "cart")]
    assert (titles[0], titles[-1], len(titles)) == ("Attempt 1", "Attempt 100", 60)
    assert "40 attempts are left out here" in prose(stories(report)["cart"].blocks)


def test_a_repeated_error_is_shown_once(tmp_path):
    edits = [attempt(spec(total=f"await page.goto('/{n}'); {STRICT}"), total="failed") for n in range(3)]
    refused = "Error: page.goto: net::ERR_CONNECTION_REFUSED at http://localhost:3000/\n    at {}.spec.ts:3"
    down = [attempt(family=name, total="failed", error=refused.format(name)) for name in ("pay", "ship")]
    report = store_of(tmp_path, *edits, *down).postmortem()
    assert len(of_kind(Message, report.document.blocks)) == 2
    first, _, third = steps(report, "cart")
    assert first.anchor in links(third.blocks)
    assert steps(report, "pay")[0].anchor in links(steps(report, "ship")[0].blocks)


def test_an_attempt_that_ran_nothing_shows_the_sources_that_the_agent_wrote(tmp_path):
    error = {"stage": "executor", "message": "Error: No tests found."}
    drafts = ["Here is your test:", "// TODO"]
    report = store_of(tmp_path, *(attempt(draft, errors=[error]) for draft in drafts)).postmortem()
    shown = [of_kind(Diff, step.blocks) for step in steps(report, "cart")]
    assert shown == [[Diff(SPEC, "", drafts[0])], [Diff(SPEC, *drafts)]]


def test_without_sources_it_shows_the_output_of_each_attempt(report):
    [step] = steps(report, "Code-gen collapse")
    [outputs] = of_kind(Table, step.blocks)
    assert sum(output.startswith("The reply had") for _, output in outputs.rows) > 100


def test_markdown_tells_the_last_loop_of_each_false_green(report):
    text = render_markdown(report.document)
    assert all(f"<b>Attempt {number}" in text for number in (45, 33))
    assert "`truegreen review --approve ID" in text
