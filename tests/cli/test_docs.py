"""The manual against the program: its references, links, commands and settings."""

import inspect
import re
import shlex
import tomllib
from pathlib import Path

import pytest
import typer.main
from markdown_it import MarkdownIt

import truegreen
from truegreen.cli.app import app
from truegreen.cli.reference import command_reference, view_reference

ROOT = Path(__file__).resolve().parents[2]
DOCS = sorted(page.relative_to(ROOT).as_posix() for page in (ROOT / "docs").rglob("*.md"))
PAGES = ["README.md", "CHANGELOG.md", *DOCS]
MAX_WORDS = 22_000
COMMANDS = typer.main.get_command(app).commands
# A command runs to the end of its line or of its part of a pipeline. Quoted text may span lines.
SHOWN_COMMAND = re.compile(r"""(?:^[ $]*|[|(] *|run: )truegreen ((?:"[^"]*"|'[^']*'|[^\n|<>)#"'])+)""", re.M)


def read(page):
    return (ROOT / page).read_text(encoding="utf-8")


def tokens(page, kind):
    blocks = MarkdownIt("commonmark").enable("table").parse(read(page))
    return [each for block in blocks for each in (block, *(block.children or ())) if each.type == kind]


def fenced(page, *languages):
    return [fence.content for fence in tokens(page, "fence") if fence.info in languages]


def anchors(page):
    """As GitHub makes them of headings."""
    text = re.sub(r"^```.*?^```", "", read(page), flags=re.M | re.S)
    headings = re.findall(r"^#+ (.*)", text, re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def commands_in(page):
    blocks = fenced(page, "sh", "yaml", "console", "")
    return [shlex.split(line) for block in blocks for line in SHOWN_COMMAND.findall(block)]


def test_the_command_reference_is_current():
    assert read("docs/reference/commands.md") == command_reference(), "run make docs"


def test_the_view_reference_is_current():
    assert read("docs/reference/views.md") == view_reference(), "run make docs"


def test_the_manual_stays_short():
    words = sum(len(read(page).split()) for page in PAGES if not page.startswith("docs/reference/"))
    assert words <= MAX_WORDS, "move detail for looking up to docs/reference/"


def test_the_readme_lists_every_page():
    table = read("README.md").partition("## Documentation")[2]
    assert [page for page in PAGES[1:] if f"({page})" not in table] == []


@pytest.mark.parametrize("page", PAGES)
def test_every_relative_link_and_anchor_resolves(page):
    links = [link.attrs["href"] for link in tokens(page, "link_open")]
    links += [image.attrs["src"] for image in tokens(page, "image")]
    broken = []
    for link in links:
        name, _, anchor = link.partition("#")
        target = (ROOT / page).parent / name if name else ROOT / page
        if "://" not in link and (not target.exists() or (anchor and anchor not in anchors(target))):
            broken.append(link)
    assert broken == []


def test_commands_are_found_in_pipelines_jobs_and_substitutions():
    assert ["ingest", "-"] in commands_in("docs/loading.md")
    assert ["gate", "--run", "$loop-$attempt", "--format", "markdown"] in commands_in("docs/quick-start.md")
    assert sum(words[0] == "record" for words in commands_in("docs/quick-start.md")) == 4


@pytest.mark.parametrize("page", PAGES)
def test_every_command_that_a_page_shows_parses(page):
    for name, *arguments in commands_in(page):
        COMMANDS[name].make_context(name, arguments)


@pytest.mark.parametrize("page", PAGES)
def test_a_command_named_in_the_text_has_the_flags_given_with_it(page):
    for code in tokens(page, "code_inline"):
        name, *words = code.content.removeprefix("truegreen ").split(" -- ")[0].split() or [""]
        if name in COMMANDS:
            known = {flag for each in COMMANDS[name].params for flag in (*each.opts, *each.secondary_opts)}
            assert {word for word in words if word.startswith("--")} <= known | {"--help"}, code.content
        else:
            assert not re.match("truegreen [a-z]", code.content), code.content


@pytest.mark.parametrize("page", PAGES)
def test_every_settings_file_that_a_page_shows_is_valid(page):
    for text in fenced(page, "toml"):
        if not text.startswith("[project."):  # Part of a plugin's pyproject.toml.
            truegreen.Settings.model_validate(tomllib.loads(text))


def test_the_paths_that_the_contributing_page_names_exist():
    named = [code.content for code in tokens("docs/contributing.md", "code_inline")]
    paths = [name for name in named if re.fullmatch(r"[a-z_]+/[a-z_./]+", name)]
    assert "analysis/derive/" in paths
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_the_python_page_names_every_method_of_the_store():
    public = {name for name, _ in inspect.getmembers(truegreen.Store, inspect.isfunction) if name[0] != "_"}
    table = read("docs/sql-python-store.md").partition("### With no store")[0]
    rows = re.findall(r"^\| `.*? \| (.*)", table, re.M)
    assert set(re.findall(r"`(\w+)`", " ".join(rows))) == public - {"reading", "writing"}


@pytest.mark.slow
def test_the_python_example_runs():
    [example] = fenced("docs/sql-python-store.md", "python")
    exec(example, names := {})
    assert names["false_greens"].height and names["failing"].height
    assert "navigation_timeout" in names["labels"].signatures
    assert Path("report.md").read_text(encoding="utf-8").startswith("# Postmortem")
