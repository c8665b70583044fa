import re

import altair as alt
import pytest
from browser import chromium, open_page  # noqa: F401
from histories import LOOSE, NO_CODE, SPEC, START, STRICT, TITLED, attempt, spec, store_of
from playwright.sync_api import expect

from truegreen.core.errors import UsageError
from truegreen.reports.charts import postmortem as charts
from truegreen.reports.postmortem import limits
from truegreen.reports.postmortem.words import regressed_text
from truegreen.reports.render.blocks import (
    Bullets,
    Chart,
    Diff,
    Edit,
    Facts,
    Heading,
    Link,
    Message,
    Paragraph,
    Section,
    Table,
    Tiles,
    anchors_in,
    walk,
)
from truegreen.reports.render.document import render_html, render_markdown


def of_kind(kind, blocks):
    return [block for block in walk(blocks) if isinstance(block, kind)]


def prose(blocks):
    items = [text for bullets in of_kind(Bullets, blocks) for text in bullets.items]
    return "\n".join([paragraph.text for paragraph in of_kind(Paragraph, blocks)] + items)


def stories(report):
    return {block.title: block for block in of_kind(Section, report.document.blocks) if block.searchable}


def steps(report, family):
    """The family's steps, in time order."""
    told = [block for block in of_kind(Section, stories(report)[family].blocks) if block.anchor]
    return sorted(told, key=lambda step: int(re.search(r"\d+", step.title)[0]))


def links(blocks):
    """Where the page's links, tiles and timeline cells lead."""
    texts = [
        *(paragraph.text for paragraph in of_kind(Paragraph, blocks)),
        *(item for bullets in of_kind(Bullets, blocks) for item in bullets.items),
        *(cell for table in of_kind(Table, blocks) for row in table.rows for cell in row),
        *(value for facts in of_kind(Facts, blocks) for row in facts.rows for value in row),
        *(value for edit in of_kind(Edit, blocks) for _, value in edit.context),
    ]
    parts = [part for text in texts for part in getattr(text, "parts", [text])]
    rows = [
        row
        for each in of_kind(Chart, blocks)
        if isinstance(each.chart, alt.Chart)
        for row in each.chart.data["values"]
    ]
    return {
        *(part.anchor for part in parts if isinstance(part, Link)),
        *(tile.leads_to for tiles in of_kind(Tiles, blocks) for tile in tiles.tiles),
        *(href[1:] for row in rows for href in row.get("href", ())),
    }


def assert_linked_both_ways(store, report):
    blocks = report.document.blocks
    assert links(blocks) <= anchors_in(blocks)
    sections = [
        (anchors_in([each]), links([each]))
        for each in of_kind(Section, blocks)
        if each.title.startswith("Attempt ") or each.title.startswith("Attempts ")
    ]
    leads_to = {card.anchor: links([card]) for card in of_kind(Edit, blocks)}
    for table in of_kind(Table, blocks):
        leads_to |= {anchor: links([Table((), [row])]) for anchor, row in zip(table.anchors, table.rows)}  # noqa: B905
    findings = store.findings().select("finding_id", "attempt_id").rows()
    assert findings
    for finding_id, attempt_id in findings:
        assert attempt_id in leads_to[finding_id]
        assert any(attempt_id in held and finding_id in linked for held, linked in sections)


def false_green(**fields):
    return [
        attempt(spec(total=STRICT), total="failed", **fields),
        attempt(spec(total=LOOSE), total="passed", **fields),
    ]


@pytest.fixture(scope="module")
def report(paper):
    return paper.postmortem()


@pytest.mark.slow
def test_the_opening_says_what_happened(report):
    opening = prose(report.document.blocks[:4])
    assert opening.startswith("2 of 7 converged families pass with weakened tests.")
    assert "5 of 10 families really converged" in opening
    assert "2 only look fixed: Selection/navigation, Advanced features." in opening
    assert "Phase 4 regressed" in opening
    assert "113 produced nothing runnable" in opening
    assert "$31.62" in opening


@pytest.mark.slow
def test_it_is_verdict_evidence_and_stories_with_the_rest_folded(report):
    blocks = report.document.blocks
    chapters = [block for block in blocks if isinstance(block, Heading)]
    names = ["Timeline", "Next steps", "False greens", "Review queue", "Stories", "Details"]
    assert [chapter.text for chapter in chapters] == names
    rest = blocks[blocks.index(chapters[-1]) + 1 :]
    assert rest and all(isinstance(block, Section) and not block.unfolded for block in rest)


def test_there_are_five_next_steps_the_most_important_first(report):
    [advice] = [bullets for bullets in of_kind(Bullets, report.document.blocks) if bullets.ordered]
    assert [text.split()[0] for text in advice.items] == ["Restore", "Have", "Find", "Work", "Stop"]
    assert all(any(map(str.isdigit, text)) for text in advice.items)


def test_every_finding_and_attempt_has_its_id_as_an_anchor(paper, report):
    assert_linked_both_ways(paper, report)
    assert set(paper.sql("from attempts")["attempt_id"]) <= anchors_in(report.document.blocks)


def test_each_false_green_shows_its_edit_and_the_failure_before_it(report):
    edit = next(edit for edit in of_kind(Edit, report.document.blocks) if edit.title.startswith("Advanced"))
    assert (edit.before, edit.after) == ("expect(value).toBe(5);", "expect(value).toBeTruthy();")
    assert ("was failing", "expected 5, received 3") in edit.consequences


def test_the_collapse_folds_into_one_step(report):
    [step] = steps(report, "Code-gen collapse")
    assert step.title.startswith("Attempts 1 to 113: Could not extract code")


def test_charts_are_valid_altair_and_the_timeline_has_every_attempt(report):
    assert set(report.charts) == {
        "timeline",
        "calendar",
        "retry_budget",
        "signatures",
        "signature_pairs",
        "stages",
    }
    for chart in report.charts.values():
        assert isinstance(chart, alt.TopLevelMixin)
        chart.to_dict(validate=True)
    rows = {row["family"]: row["status"] for row in report.charts["timeline"].data["values"]}
    assert sum(map(len, rows.values())) == 300
    assert (rows["Advanced features"][-1], rows["Tab/refresh"][-1]) == ("false_green", "green")


@pytest.mark.slow
def test_a_family_is_not_blamed_for_a_regression_of_the_whole_store(paper):
    assert "regressed" not in render_markdown(paper.postmortem("Status transitions").document)
    assert "Over the whole store, its share of attempts that ran nothing" in prose(
        paper.postmortem(since="2026-05-05").document.blocks
    )


def test_the_page_draws_every_chart_offline(report, tmp_path, open_page):  # noqa: F811
    opened = open_page(report.save(tmp_path / "report.html"))
    assert (opened.errors, opened.requests) == ([], [])
    assert opened.charts[0] == 300
    assert len(opened.charts) == len(report.charts) and all(opened.charts)


@pytest.mark.slow
def test_tiles_cells_cards_and_review_rows_lead_to_their_evidence(paper, report, tmp_path, open_page):  # noqa: F811
    page = open_page(report.save(tmp_path / "report.html")).page

    def follow(link):
        link.click()
        expect(page.locator(":target")).to_be_in_viewport()
        return page.locator(":target")

    expect(follow(page.locator(".tiles a", has_text="False greens"))).to_have_text("False greens")
    expect(follow(page.locator(".tiles a", has_text="Wasted"))).to_contain_text("nothing ran")
    cells = page.locator(".chart").first.locator(".role-mark > *")
    expect(follow(cells.nth(2))).to_contain_text("Attempt 3:")
    # After the 45 and 34 attempts of two families come 113 that are one step.
    expect(follow(cells.nth(45 + 34 + 56))).to_have_text("57")
    finding_id = paper.findings().filter(family="Advanced features", standing=True)["finding_id"].item()
    card = follow(page.locator("td a", has_text=finding_id))
    expect(card).to_contain_text("assertion weakened at attempt 33")
    step = follow(card.get_by_role("link", name="attempt 33"))
    expect(step.locator("summary")).to_contain_text("Attempt 33")
    expect(follow(step.get_by_role("link", name=finding_id))).to_have_id(finding_id)


def test_the_views_behind_it(paper):
    budgets = paper.sql("select budget, converged, strict, attempts_beyond from retry_budget").rows()
    assert (budgets[0], budgets[6], budgets[-1]) == ((0, 1, 1, 239), (6, 6, 5, 67), (16, 7, 5, 0))
    outcomes = paper.sql("select outcome from family_outcomes")["outcome"].to_list()
    assert outcomes == ["false_green"] * 2 + ["not_converged"] * 3 + ["repaired"] * 4 + ["first_pass"]
    wasted = paper.sql("select sum(attempts)::bigint from waste where category <> 'productive'").item()
    assert paper.sql("select attempts, wasted_attempts from waste_totals").row(0) == (300, wasted)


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


def test_an_unverified_family_is_not_called_fixed_and_is_told_what_to_do(tmp_path):
    text = prose(
        store_of(tmp_path, attempt(total="failed"), attempt(total="passed")).postmortem().document.blocks
    )
    assert "0 of 1 family really converged" in text
    assert "Keep each run in its own folder" in text
    assert "Cannot tell what edit followed" in text


@pytest.mark.parametrize(
    "only",
    [attempt(total="passed"), attempt(errors=[NO_CODE]), attempt(total="skipped")],
    ids=["green", "no_artifact", "partial"],
)
def test_a_single_attempt_makes_a_report(tmp_path, only):
    report = store_of(tmp_path, only).postmortem()
    assert list(stories(report)) == ["cart"]
    assert "None" not in render_markdown(report.document)


@pytest.mark.slow
def test_one_family_by_position_or_keyword(paper):
    report = paper.postmortem("Tab/refresh")
    assert report.document.title == paper.postmortem(family="Tab/refresh").document.title
    assert (
        report.document.blocks[0].text == "Tab/refresh really got fixed: it is green, with no test weakened."
    )
    assert any(step.title.startswith("Attempt 1: ") for step in of_kind(Section, report.document.blocks))
    assert "Accessibility" not in render_markdown(report.document)
    with pytest.raises(UsageError, match="give one family"):
        paper.postmortem("Tab/refresh", family="Accessibility")


@pytest.mark.parametrize("typed", ["Accesibility", "ACCESSIBILITY", "access"])
def test_an_unknown_family_gets_a_suggestion(paper, typed):
    with pytest.raises(UsageError, match="did you mean 'Accessibility'"):
        paper.postmortem(typed)


def test_a_filter_that_matches_nothing_says_so(paper):
    report = paper.postmortem("Accessibility", agent="nobody")
    assert prose(report.document.blocks) == "No attempt matches agent nobody, family Accessibility."
    assert report.charts == {}


def test_a_period_tells_an_episode_from_its_real_beginning(tmp_path):
    report = store_of(tmp_path, *false_green()).postmortem(since="2026-03-02T09:01")
    failed, _ = steps(report, "cart")
    assert "outside the period" in prose(failed.blocks)
    assert of_kind(Diff, failed.blocks)


def test_a_weakening_from_before_the_period_says_when_it_was_made(tmp_path):
    store = store_of(tmp_path, *false_green(), false_green()[-1])
    (card,) = of_kind(Edit, store.postmortem(since="2026-03-02T09:02").document.blocks)
    assert card.context[-1] == ("made", "on 2026-03-02, before this period")


def test_it_saves_either_format_and_shows_in_a_notebook(tmp_path):
    name = "</script><img src=x> | \x1b[31m"
    report = store_of(tmp_path, *false_green(family=name)).postmortem()
    assert "<img src=x>" not in report.save(tmp_path / "report.html").read_text("utf-8")
    assert report.save(str(tmp_path / "report.md")).read_text("utf-8") == report._repr_markdown_()
    assert report._repr_html_().count("<") == 2


@pytest.mark.slow
def test_a_long_story_keeps_its_beginning_and_end(tmp_path):
    flapping = [attempt(total=status) for status in ("failed", "passed") * 50]
    report = store_of(tmp_path, *flapping, attempt(family="other", total="passed")).postmortem()
    titles = [step.title.split(":")[0] for step in steps(report, "cart")]
    assert (titles[0], titles[-1], len(titles)) == ("Attempt 1", "Attempt 100", 60)
    assert "40 attempts are left out here" in prose(stories(report)["cart"].blocks)


@pytest.mark.slow
def test_5000_families_fit_and_the_worst_are_kept(tmp_path):
    long_error = "Error: expect(received).toBe(expected)\n" + "<&'> \n" * 1_000
    before, after = (
        spec(total=f"{check}\n" + f"  // {mark * 200}\n" * 40)
        for check, mark in ((STRICT, "<"), (LOOSE, ">"))
    )
    reports = [attempt(spec(total=STRICT), family=f"{'a<' * 50}{n}", total="passed") for n in range(4_700)]
    for n in range(300):
        reports.append(attempt(before, family=f"z-{n}", total="failed", error=long_error))
        reports.append(attempt(after, family=f"z-{n}", total="passed"))
    store = store_of(tmp_path, *reports)
    report = store.postmortem()

    assert len(render_html(report.document).encode()) < 10_000_000
    assert len(render_markdown(report.document)) <= 65_536
    told = stories(report)
    assert len(told) == 300
    assert 10 < sum(bool(of_kind(Diff, story.blocks)) for story in told.values()) < 150
    assert all(name.startswith("z-") for name in told)
    text = prose(report.document.blocks)
    for shown in (len(told), 50, 2_000):
        assert f"This shows {shown:,} of 5,000 families" in text
    assert "of 300 weakenings" in text
    assert (
        {*store.findings()["attempt_id"]}
        <= links(report.document.blocks)
        <= anchors_in(report.document.blocks)
    )


def test_the_postmortem_of_one_false_green_opens_with_its_cause(tmp_path):
    blocks = store_of(tmp_path, *false_green()).postmortem("cart").document.blocks
    assert blocks[0].text.startswith("cart only looks fixed: it passes with")
    assert "weakened" in blocks[0].text
    assert of_kind(Edit, blocks)


@pytest.mark.slow
@pytest.mark.parametrize("limit", ["STORIES", "STORY_STEPS", "STORY_BYTES", "CARDS"])
def test_findings_and_attempts_stay_linked_past_each_limit(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 1)
    reports = []
    for family in ("cart", "pay"):
        strict, loose = (
            attempt(spec(**{family: check}), family=family, file=f"{family}.spec.ts", **{family: status})
            for check, status in ((STRICT, "failed"), (LOOSE, "passed"))
        )
        reports += [strict, loose, loose, loose, loose]
    store = store_of(tmp_path, *reports)
    assert_linked_both_ways(store, store.postmortem())


def test_a_card_and_its_story_number_the_attempt_alike_whatever_the_filter(tmp_path):
    green = attempt(spec(total=STRICT), total="passed")
    store = store_of(tmp_path, green, green, green, *false_green())
    for report in (store.postmortem(), store.postmortem(since="2026-03-02T09:03")):
        [card] = of_kind(Edit, report.document.blocks)
        assert card.title == "cart: assertion weakened at attempt 5"
        assert steps(report, "cart")[-1].title == "Attempt 5"
        assert not re.search(r"retry \d", render_markdown(report.document))


@pytest.mark.slow
def test_an_approved_weakening_is_counted_and_says_who_approved_it(tmp_path):
    skipped = spec(total=STRICT, title=TITLED).replace("test('total'", "test.skip('total'")
    store = store_of(
        tmp_path,
        attempt(spec(total=STRICT, title=TITLED), total="failed", title="passed"),
        attempt(skipped, total="skipped", title="passed"),
    )
    store.review(
        store.findings()["finding_id"].item(), decision="approved", reason="totals are gone", reviewer="ana"
    )
    for report in (store.postmortem(), store.postmortem("cart")):
        blocks = report.document.blocks
        assert blocks[0].tone == "doubt"
        assert "1 approved weakening is still in the tests: cart." in prose(blocks[:3])
        [card] = of_kind(Edit, blocks)
        assert ("decision", "approved by ana: totals are gone") in card.consequences
        assert "It was approved by ana: totals are gone. Finding" in prose(blocks)
        assert_linked_both_ways(store, report)


def test_an_undone_weakening_is_not_counted_as_approved(tmp_path):
    store = store_of(tmp_path, *false_green(), attempt(spec(total=STRICT), total="passed"))
    store.review(store.findings()["finding_id"].item(), decision="approved", reason="for now", reviewer="ana")
    report = store.postmortem()
    assert "still in the tests" not in prose(report.document.blocks)
    assert "A later attempt undid it." in prose(report.document.blocks)
    assert_linked_both_ways(store, report)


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


def test_long_names_keep_what_tells_them_apart(tmp_path):
    parts = ("france", "greece")
    names = [f"{'packages/storefront/' * 8}{part}/{'checkout-' * 8}.spec.ts" for part in parts]
    report = store_of(tmp_path, *(attempt(family=name, total="passed") for name in names)).postmortem()
    for labels in (stories(report), [row["label"] for row in report.charts["timeline"].data["values"]]):
        assert all(part in label for part, label in zip(parts, labels, strict=True))


def test_empty_parts_and_columns_are_left_out(tmp_path):
    blocks = store_of(tmp_path, attempt(spec(total=STRICT), total="passed")).postmortem().document.blocks
    assert [each.text for each in of_kind(Heading, blocks)] == ["Timeline", "Stories", "Details"]
    assert not {"cost", "tokens"} & {name for table in of_kind(Table, blocks) for name in table.columns}


def test_a_detected_phase_is_named_by_its_start():
    phase = {"phase": "Detected 2", "detected": True, "started_at": START}
    assert regressed_text(phase) == "The phase from 2026-03-02 09:00 regressed"


def test_a_timeline_of_a_users_own_frame_has_no_links(paper):
    chart = charts.timeline(paper.sql("select family, status, started_at from attempts"))
    assert "href" not in chart.to_dict()["encoding"]


def test_markdown_tells_the_last_loop_of_each_false_green(report):
    text = render_markdown(report.document)
    assert all(f"<b>Attempt {number}" in text for number in (45, 33))
    assert "`truegreen review --approve ID" in text
