"""Where each producer of JUnit XML keeps a test's file, groups, name and project."""

import re
from functools import lru_cache
from posixpath import basename, commonprefix
from typing import NamedTuple

from ....core.records import TITLE_SEPARATOR
from ....sources import spec_paths
from ....sources.roles import is_spec
from ....sources.spec_paths import is_code_file, python_class

# The cases of a suite ask the same of the same few paths.
posix = lru_cache(maxsize=1024)(spec_paths.posix)

_OLD_PLAYWRIGHT_CLASS = re.compile(r"(?:\[(.*?)\] › )?(\S[^›]*?\.[cm]?[jt]sx?)(?::\d+:\d+)? › (.+)")
_WEBDRIVER_CLASS = re.compile(r"(?:\w+-)?([a-zA-Z]+)\.\d+(?:_\d+)+\.")
_PLAYWRIGHT_HEADER = re.compile(r"\A\s*[^\n]*:\d+:\d+ › [^\n]*\n")
_PLAYWRIGHT_RETRY = re.compile(r"^ *Retry #\d+ [─=-]*$", re.MULTILINE)
_PLAYWRIGHT_ATTACHMENTS = re.compile(r"^ *(?:attachment #\d+: |Error Context: )", re.MULTILINE)


class Suite(NamedTuple):
    """What a `<testsuite>` and its surroundings say about the cases in it."""

    name: str
    file: str
    hostname: str
    by_playwright: bool
    by_vitest: bool


class Identity(NamedTuple):
    title: str
    file: str | None
    suite: str | None
    project: str = ""


def identify(name: str, classname: str, file: str, suite: Suite) -> Identity:
    """A case's identity, spelled as the same runner's other reports spell it."""
    if "›" in classname and (old := _OLD_PLAYWRIGHT_CLASS.fullmatch(classname)):
        return Identity(old[3], posix(old[2]), None, old[1] or "")
    if suite.by_playwright:
        return Identity(name.removeprefix(f"[{suite.hostname}] "), posix(suite.name), None, suite.hostname)
    python = (suite.name == "pytest" and "." in classname) or file.endswith(".py")
    if (python or name.startswith("test")) and (module := python_class(classname, surely_python=python)):
        return Identity(_join(*module[1], name), posix(file) or module[0], classname)
    file = posix(file or suite.file or _file_named(suite.name) or _file_named(classname))
    if browser := _WEBDRIVER_CLASS.match(classname):
        return Identity(name, file or None, suite.name or None, browser[1])
    if classname.endswith(" " + name):
        name, classname = classname, name
    if classname and (name == classname or name.endswith(" " + classname)):
        return Identity(_split_full_title(name, classname, suite.name), file or None, suite.name or None)
    if suite.by_vitest:
        name = name.replace(" > ", TITLE_SEPARATOR)
    outer, _, inner = classname.partition("$") if " " not in classname else (classname, "", "")
    group = classname if file and not _names_file(classname, file) else inner
    return Identity(_join(group, name), file or None, outer or suite.name or None)


def identify_unloaded(name: str, classname: str, file: str, suite: Suite) -> Identity:
    """The identity of a case that stands for a whole file, which pytest gives as a dotted name."""
    module = python_class(f"{classname}.{name}".strip("."))
    named = file or (module[0] if module else suite.file or _file_named(suite.name) or _file_named(name))
    return Identity(name, posix(named) or None, None)


def playwright_tries(body: str) -> list[str]:
    """Each try's errors, out of the console text that Playwright puts into `<failure>`."""
    body = _PLAYWRIGHT_HEADER.sub("", body)
    tries = _PLAYWRIGHT_RETRY.split(body) if "Retry #" in body else [body]
    if "attachment #" in body or "Error Context: " in body:
        tries = [_PLAYWRIGHT_ATTACHMENTS.split(text, maxsplit=1)[0] for text in tries]
    return [_dedent(text).strip() for text in tries]


def _dedent(text: str) -> str:
    """Do what `textwrap.dedent` does, which before Python 3.14 takes four times as long."""
    lines = [line if line.strip(" \t") else "" for line in text.split("\n")]
    shared = commonprefix(list(filter(None, lines)))
    margin = len(shared) - len(shared.lstrip(" \t"))
    return "\n".join([line[margin:] for line in lines])


@lru_cache(maxsize=1024)
def _file_named(text: str) -> str:
    """Return the text if it names a file, else nothing. A suite called `Node.js` is no file."""
    return text if is_spec(posix(text)) or (is_code_file(text) and re.search(r"[/\\]", text)) else ""


@lru_cache(maxsize=1024)
def _names_file(classname: str, file: str) -> bool:
    stem = basename(file).partition(".")[0]
    return is_code_file(classname) or (not is_spec(file) and re.split(r"[.\\]", classname)[-1] == stem)


def _split_full_title(full: str, own: str, suite: str) -> str:
    """Split a full title into its groups and the test's own name.

    Mocha and jest-junit join groups with spaces; the suite's name shows where one of them ends.
    """
    if full == own:
        rest = full.removeprefix(suite + " ")
        return full if rest == full else _join(suite, rest)
    groups = full.removesuffix(own).strip()
    if groups.endswith(" " + suite):
        return _join(groups.removesuffix(suite).strip(), suite, own)
    return _join(groups, own)


def _join(*names: str) -> str:
    return TITLE_SEPARATOR.join(filter(None, names))
