"""The postmortem as a whole: its opening, order, links, filters and limits."""

import re

import altair as alt
import pytest
from browser import chromium, open_page  # noqa: F401
from histories import LOOSE, NO_CODE, START, STRICT, TITLED, attempt, spec, store_of
from playwright.sync_api import expect
from postmortem_blocks import assert_linked_both_ways, false_green, links, of_kind, prose, steps, stories

from truegreen.core.errors import UsageError
from truegreen.reports.charts import postmortem as charts
from truegreen.reports.postmortem import limits
from truegreen.reports.postmortem.words import regressed_text
from truegreen.reports.render.blocks import (
    Bullets,
    Diff,
    Edit,
    Heading,
    Section,
    Table,
    anchors_in,
)
from truegreen.reports.render.document import render_html, render_markdown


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
