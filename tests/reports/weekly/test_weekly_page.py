"""What the weekly report says about synthetic weeks, on its page and in its digest."""

import re
from datetime import timedelta
from itertools import pairwise

import pytest
from browser import chromium, open_page  # noqa: F401
from histories import LOOSE, START, STRICT, attempt, spec, store_of
from markdown_it import MarkdownIt
from repositories import commit, git
from typer.testing import CliRunner

import truegreen
from truegreen.checking.approve import approve
from truegreen.cli.app import app
from truegreen.reports.render.blocks import Bullets, Chart, Heading, Link, Table, Tiles, anchors_in, walk
from truegreen.reports.render.document import render_markdown
from truegreen.reports.weekly.chat import chat_digest

pytestmark = pytest.mark.slow

REFUSED = "Error: page.goto: net::ERR_CONNECTION_REFUSED at http://localhost:3000/{}"
PAGES = [f"{area}/{page}" for area in ("shop", "help", "admin") for page in "abcdefgh"]


def name(number):
    return (
        f"packages/storefront/tests/end-to-end/area-{number}/regression/journeys/signed-in/checkout.spec.ts"
    )


def run(week, errors, *, day=4, branch="main", **fields):
    """One CI run, with a spec for each item: its error, or None if it passed."""
    when = (START + timedelta(weeks=week - 10, days=day)).isoformat()
    fields |= {"started_at": when, "run": when, "branch": branch, "commit": f"c{week}{day}"}
    return [
        attempt(family=name(n), file=name(n), sums="failed" if error else "passed", error=error, **fields)
        for n, error in enumerate(errors)
    ]


def only(document, kind):
    return next(block for block in document.blocks if isinstance(block, kind))


def headings(document):
    return [block.text for block in document.blocks if isinstance(block, Heading) and block.level == 2]


def tiles(document):
    return {tile.label: tile for tile in only(document, Tiles).tiles}


def assert_leads_to_evidence(document):
    links = [part for item in only(document, Bullets).items for part in item.parts if isinstance(part, Link)]
    assert len(links) == len(only(document, Bullets).items) <= 5
    targets = {link.anchor for link in links} | {tile.leads_to for tile in tiles(document).values()}
    assert targets <= anchors_in(document.blocks)


@pytest.fixture(scope="module")
def fridays(tmp_path_factory):
    """20 specs each Friday; 16 are red in week 11, all at a page of their own on one server that is down."""
    down = [*map(REFUSED.format, PAGES[:16]), *[None] * 4]
    reports = [*run(10, [None] * 20), *run(11, down), *run(12, [None] * 20)]
    return store_of(tmp_path_factory.mktemp("fridays"), *reports)


@pytest.fixture(scope="module")
def red_week(fridays):
    return fridays.weekly("2026-W11")


def test_a_red_week_is_bad_and_the_next_is_a_recovery(fridays, red_week):
    bad, good = red_week.document.blocks[0], fridays.weekly().document.blocks[0]
    assert (bad.tone, good.tone) == ("bad", "good")
    assert bad.text.startswith("A worse week: families that ended green fell to 20% (4 of 20) from 100%")
    assert good.text.startswith("A recovery: families that ended green rose to 100% (20 of 20) from 20%")
    assert "16 families that ended red last week are green again" in good.text


def test_a_red_week_with_nothing_before_it_is_still_bad(fridays):
    verdict = fridays.weekly("2026-W11", since="2026-03-09").document.blocks[0]
    assert verdict.text.startswith("A bad week: 4 of 20 families ended green.")


def test_the_shared_cause_comes_first_and_everything_leads_to_its_evidence(red_week):
    first, second = only(red_week.document, Bullets).items
    assert first.startswith("One error explains 16 red families. The fault is in the environment")
    assert (
        second == "The default branch has been red since Fri 13 Mar, from commit c114, with 16 broken tests."
    )
    assert_leads_to_evidence(red_week.document)


def test_two_servers_that_are_down_are_two_causes(tmp_path):
    errors = [REFUSED.format("a")] * 4 + ["Error: connect ECONNREFUSED 127.0.0.1:5432"] * 3
    items = only(store_of(tmp_path, *run(10, errors)).weekly().document, Bullets).items
    assert [item.split(".")[0] for item in items[:2]] == [
        f"One error explains {n} red families" for n in (4, 3)
    ]


def test_plain_ci_has_nothing_empty_and_nothing_about_agents(red_week):
    document = red_week.document
    assert list(tiles(document)) == ["Default branch", "Red runs", "Ended green"]
    assert not {"False greens", "Flaky tests", "Slower tests", "Commits", "Agent logs"} & {
        *headings(document)
    }
    assert [block.chart["name"] for block in document.blocks if isinstance(block, Chart)] == [
        "red_share",
        "repair_convergence",
    ]
    for table in (block for block in walk(document.blocks) if isinstance(block, Table)):
        assert all(any(cell not in (None, "") for cell in column) for column in zip(*table.rows, strict=True))
    assert not re.search(r"(?i)converge|episode|artifact|unknown|\bcost\b", render_markdown(document))


def test_python_still_gets_the_charts_that_the_page_leaves_out(red_week):
    assert {
        "strict_convergence",
        "first_pass_rate",
        "no_artifact_rate",
        "flaky_rate",
    } <= red_week.charts.keys()


def test_long_names_stay_distinct(red_week):
    tables = [block for block in walk(red_week.document.blocks) if isinstance(block, Table) and block.anchors]
    labels = {row[0] for table in tables for row in table.rows}
    assert len(labels) == 20
    assert all(len(label) <= 64 and "area-" in label for label in labels)


@pytest.mark.parametrize("week_of_main", [10, 11])
def test_all_green_on_a_branch_is_qualified_while_main_is_red(tmp_path, week_of_main):
    sourced = {"source": spec(sums=STRICT), "agent": "healer"}
    reports = [
        *run(week_of_main, ["Error: no", None], day=0, **sourced),
        *run(11, [None] * 2, branch="fix", **sourced),
    ]
    document = store_of(tmp_path, *reports).weekly().document
    assert document.blocks[0].tone == "bad"
    assert "But the default branch is still red." in document.blocks[0].text
    assert tiles(document)["Green, none weakened"].value == "100%"
    for text in (render_markdown(document), chat_digest(document)):
        lines = [line for line in text.splitlines() if re.search("(Ended green|none weakened).*100%", line)]
        assert lines
        assert all("but the default branch is still red" in line for line in lines)
    assert_leads_to_evidence(document)


def test_flaky_and_slower_tests_are_on_the_first_screen(tmp_path):
    reports = [each for week in (10, 11) for day in range(4) for each in run(week, [None] * 4, day=day)]
    for number, report in enumerate(reports):
        report["tests"][0]["duration_ms"] = 8000 if number >= 16 and report["family"] == name(1) else 1000
    failed = run(11, ["Error: no"], day=3)[0] | {"run": "first try", "started_at": "2026-03-12T08:00:00Z"}
    document = store_of(tmp_path, *reports, failed).weekly().document
    assert only(document, Bullets).items == [
        "1 test is flaky: sums, which failed in 1 of 5 runs.",
        "1 test became slower: sums takes 8.0 times as long.",
    ]
    assert_leads_to_evidence(document)


def test_false_greens_are_by_agent_and_an_approval_says_who_and_why(tmp_path):
    reports = [
        attempt(spec(sums=body), sums=status, family=family, file=f"{family}.spec.ts", agent=agent)
        for family, agent in (("cart", "healer"), ("login", "fixer"))
        for body, status in ((STRICT, "failed"), (LOOSE, "passed"))
    ]
    store = store_of(tmp_path, *reports)
    approved = store.findings(family="login")["finding_id"].item()
    store.review(approved, decision="approved", reason="the total varies", reviewer="ana")
    document = store.weekly().document
    assert only(document, Bullets).items == ["1 family passes with weakened tests: cart"]
    assert tiles(document)["Approved weakenings"].value == "1"
    text = render_markdown(document)
    assert "| fixer | 0 of 1 | 1 |\n| healer | 1 of 1 |  |" in text
    assert "approved by ana: the total varies" in text
    assert_leads_to_evidence(document)
    assert len(store.weekly("2026-W09").document.blocks) == 1


def test_an_old_weakening_counts_each_week_but_makes_only_its_own_week_worse(tmp_path):
    def runs(week, body, errors, day=4):
        return run(week, errors, day=day, source=spec(sums=body), agent="healer")

    green = [None] * 20
    reports = [*runs(10, STRICT, green), *runs(11, STRICT, ["Error: no"] * 20, day=3)]
    store = store_of(tmp_path, *reports, *runs(11, LOOSE, green), *runs(12, LOOSE, green))
    first, second = (store.weekly(week).document for week in ("2026-W11", "2026-W12"))
    assert first.blocks[0].text.startswith("A worse week: families that ended green with no test weakened")
    assert "not new" not in render_markdown(first)
    assert second.blocks[0].tone == "bad"
    assert second.blocks[0].text.startswith("An earlier setback remains: families that ended green with no")
    (action,) = only(second, Bullets).items
    assert action.startswith("20 families pass with weakened tests")
    assert action.endswith("This is not new: the weakening has stood since 13 Mar 2026.")
    assert_leads_to_evidence(second)


def test_a_new_false_green_is_named_before_an_old_one(tmp_path):
    def report(family, day, body, status):
        when = (START + timedelta(days=day)).isoformat()
        return attempt(spec(sums=body), sums=status, family=family, file=f"{family}.spec.ts", started_at=when)

    old = [report("cart", 0, STRICT, "failed"), *(report("cart", day, LOOSE, "passed") for day in (1, 7, 14))]
    new = [report("login", 15, STRICT, "failed"), report("login", 16, LOOSE, "passed")]
    store = store_of(tmp_path, *old, *new)
    assert "1 of the greens is false (not new this week)" in store.weekly("2026-W11").document.blocks[0].text
    assert only(store.weekly().document, Bullets).items == [
        "2 families pass with weakened tests: login, cart. "
        "Of these, 1 is not new: the weakening has stood since 3 Mar 2026."
    ]


@pytest.mark.parametrize("has_ci", [False, True])
def test_repair_loops_stay_out_of_the_red_runs_tile(tmp_path, has_ci):
    loop = [attempt(sums=status, agent="healer", branch="fix") for status in ["failed"] * 5 + ["passed"]]
    ci = [attempt(sums=status, branch="main") for status in ("failed", "passed") if has_ci]
    tile = tiles(store_of(tmp_path, *loop, *ci).weekly().document).get("Red runs")
    assert (tile and (tile.value, tile.detail)) == (
        ("50%", "1 of 2 runs, agents' runs aside") if has_ci else None
    )


def test_an_approval_in_the_repository_is_counted_and_gives_its_reason(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2026-03-17T09:00:00Z")
    test = "def test_total():\n    assert total() == 3\n"
    skipped = {"tests/test_cart.py": f"import pytest\n@pytest.mark.skip\n{test}"}
    commit(repo := tmp_path / "shop", {"tests/test_cart.py": test}, "Begin")
    commit(repo, skipped, "Skip it")
    (finding,) = truegreen.check("HEAD~1..HEAD", repo).findings
    git(repo, "reset", "--hard", "HEAD~1")
    approve([finding.id], "the till is away", None, repo)
    commit(repo, {}, "Approve the skip")
    commit(repo, skipped, "Skip it")
    store = truegreen.open(tmp_path / "store.duckdb")
    store.scan(repo=repo)
    document = store.weekly().document
    assert document.blocks[0].text.startswith(
        "Nothing to act on in 3 scanned commits and 1 approved weakening"
    )
    assert tiles(document)["Approved weakenings"].leads_to in anchors_in(document.blocks)
    assert "approved in `.truegreen/approvals.toml`: the till is away" in render_markdown(document)


def test_a_week_of_scanned_commits_alone_is_the_latest_and_has_its_first_screen(tmp_path, monkeypatch):
    store = store_of(tmp_path, attempt(sums="passed"))
    test = "def test_total():\n    assert total() == 3\n"
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2026-03-17T09:00:00Z")
    commit(tmp_path / "shop", {"tests/test_cart.py": test}, "Begin")
    skipped = {"tests/test_cart.py": f"import pytest\n@pytest.mark.skip\n{test}"}
    commit(tmp_path / "shop", skipped, "Skip it\n\nMade-with: Cursor")
    store.scan(repo=tmp_path / "shop")
    document = store.weekly().document
    assert document.title.endswith("2026-W12")
    assert only(document, Bullets).items == ["1 commit is worth a look: Skip it"]
    assert "| cursor | 1 | 1 of 1 |" in render_markdown(document)
    assert_leads_to_evidence(document)


def test_an_empty_week_shows_nothing_from_other_times(tmp_path):
    store = store_of(tmp_path, attempt(sums="failed"))
    sheet = tmp_path / "trials.csv"
    sheet.write_text("agent,flow,failure_class,rerun,outcome\nhealer,pay,timing,1,not recovered\n")
    store.ingest(sheet)
    (verdict,) = store.weekly("2026-W20").document.blocks
    assert verdict.text.startswith("No data for 2026-W20")
    assert "No data for 2026-W20" in store.weekly_digest("2026-W20")


def test_a_suspect_heal_stays_open_in_later_weeks_with_runs(tmp_path):
    heal = {"locator_key": "Pay", "old_locator": "#a", "new_locator": "#b", "old_name": "Submit"}
    heals = [heal | {"new_name": "Cancel", "healed_at": START.isoformat()}]
    document = store_of(tmp_path, attempt(sums="passed", heals=heals), *run(11, [None])).weekly().document
    assert only(document, Bullets).items == ["1 healed locator is suspect."]
    assert "earlier weeks: 1 suspect heal" in render_markdown(document)


def test_the_digest_is_the_same_from_the_command_and_from_python(fridays, red_week, tmp_path):
    arguments = ["weekly", "--db", str(fridays.path), "--week", "2026-W11", "--digest", "-o", "week.html"]
    printed = CliRunner().invoke(app, arguments).stdout
    assert printed == fridays.weekly_digest("2026-W11")
    assert "\n1. One error explains 16 red families." in printed
    assert "`Error: page.goto: net::ERR_CONNECTION_REFUSED at localhost:3000/" in printed
    assert "- Ended green: 20% (4 of 20 families; last week 20 of 20)" in printed
    assert "Broken tests" in (tmp_path / "week.html").read_text(encoding="utf-8")


def test_the_digest_stays_short_and_users_text_can_neither_mention_nor_link(tmp_path):
    text = "` @here <!channel> [x](https://example.invalid) www.example.invalid <b>|\n# " + "long " * 200
    reports = [
        attempt(
            spec(sums=body),
            sums=status,
            error=f"{n % 2 * 'Type'}Error: {text}",
            family=f"{text}{n}",
            file=f"{n}.spec.ts",
            agent=text,
            branch="main",
            commit=text[:30],
        )
        for n in range(30)
        for body, status in ((STRICT, "failed"), (LOOSE, "passed" if n < 9 else "failed"))
    ]
    digest = store_of(tmp_path, *reports).weekly_digest(branch="main")
    assert len(digest) <= 1500
    assert "`branch main`" in digest
    assert "here \u2039!channel" in digest
    assert not re.search(r"[@<>|]|://|www\.", digest)
    page = MarkdownIt("commonmark").render(digest)
    assert {*re.findall(r"<(\w+)", page)} == {"p", "strong", "ol", "ul", "li", "code"}
    assert "example" not in re.sub("<code>.*?</code>", "", page)


def test_twelve_weeks_fit_a_phone_side_by_side(tmp_path, open_page):  # noqa: F811
    reports = [
        each for week in (10, 15, 21) for each in run(week, [None, "Error: no" if week == 15 else None])
    ]
    path = store_of(tmp_path, *reports).weekly().save(tmp_path / "week.html")
    opened = open_page(path, viewport={"width": 390, "height": 800})
    first, second, *_ = opened.page.locator("figure").all()
    assert first.bounding_box()["y"] == second.bounding_box()["y"]
    labels = [each.bounding_box() for each in first.locator("text", has_text=re.compile(r"^W\d\d$")).all()]
    assert len(labels) == 3
    assert all(left["x"] + left["width"] + 4 < right["x"] for left, right in pairwise(labels))
    assert opened.page.evaluate("document.documentElement.scrollWidth") == 390
    assert opened.errors == []
