import altair as alt
import pytest
from browser import chromium, open_page  # noqa: F401
from histories import LOOSE, NO_CODE, SPEC, STRICT, attempt, spec, store_of

from truegreen.core.errors import UsageError
from truegreen.reports.render.blocks import (
    Bullets,
    Diff,
    Edit,
    Heading,
    Link,
    Message,
    Paragraph,
    Section,
    Table,
)
from truegreen.reports.render.document import render_html, render_markdown


def walk(blocks):
    for block in blocks:
        yield block
        if isinstance(block, Section):
            yield from walk(block.blocks)


def of_kind(kind, blocks):
    return [block for block in walk(blocks) if isinstance(block, kind)]


def prose(blocks):
    items = [text for bullets in of_kind(Bullets, blocks) for text in bullets.items]
    return "\n".join([paragraph.text for paragraph in of_kind(Paragraph, blocks)] + items)


def stories(report):
    return {block.title: block for block in report.document.blocks if isinstance(block, Section)}


def steps(report, family):
    return [block for block in stories(report)[family].blocks if isinstance(block, Section)]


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
def test_every_next_step_has_a_count_and_every_link_a_target(report):
    blocks = report.document.blocks
    [advice] = [bullets for bullets in of_kind(Bullets, blocks) if bullets.ordered]
    assert all(any(map(str.isdigit, text)) for text in advice.items)
    assert "retry budget of 7. It would have saved 119 of the 292 attempts" in prose([advice])
    cells = [cell for table in of_kind(Table, blocks) for row in table.rows for cell in row]
    links = [
        part
        for part in [*cells, *(part for item in advice.items for part in item.parts)]
        if isinstance(part, Link)
    ]
    assert len(links) > 10
    assert {link.anchor for link in links} <= {block.anchor for block in of_kind(Heading | Section, blocks)}


def test_each_false_green_shows_its_edit_and_what_it_hid(report):
    edit = next(edit for edit in of_kind(Edit, report.document.blocks) if edit.title.startswith("Advanced"))
    assert (edit.before, edit.after) == ("expect(value).toBe(5);", "expect(value).toBeTruthy();")
    assert ("hid", "expected 5, received 3") in edit.consequences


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
    assert "Over the whole store, its no-artifact" in prose(
        paper.postmortem(since="2026-05-05").document.blocks
    )


def test_the_page_draws_every_chart_offline(report, tmp_path, open_page):  # noqa: F811
    opened = open_page(report.save(tmp_path / "report.html"))
    assert (opened.errors, opened.requests) == ([], [])
    assert opened.charts[0] == 300
    assert len(opened.charts) == len(report.charts) and all(opened.charts)
    opened.page.get_by_role("link", name="Advanced features").last.click()
    opened.page.get_by_text("The edit that followed").locator("visible=true").first.wait_for(timeout=5_000)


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
    assert [diff.after for diff in of_kind(Diff, steps(report, "cart")[0].blocks)] == [spec(total=STRICT)]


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
    assert next(iter(stories(report))).startswith("Attempt 1: ")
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
    report = store_of(tmp_path, *reports).postmortem()

    assert len(render_html(report.document).encode()) < 10_000_000
    assert len(render_markdown(report.document)) <= 65_536
    told = stories(report)
    assert 10 < len(told) < 150
    assert all(name.startswith("z-") for name in told)
    text = prose(report.document.blocks)
    for shown in (len(told), 50, 2_000):
        assert f"This shows {shown:,} of 5,000 families" in text
    assert "of 300 weakenings" in text


def test_the_postmortem_of_one_false_green_opens_with_its_cause(tmp_path):
    blocks = store_of(tmp_path, *false_green()).postmortem("cart").document.blocks
    assert blocks[0].text.startswith("cart only looks fixed: it passes with")
    assert "weakened" in blocks[0].text
    assert of_kind(Edit, blocks)
