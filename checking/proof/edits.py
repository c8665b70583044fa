"""The edits on the test side that bear on one test, and whether they are a plain repair."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from ...core.names import TITLE_SEPARATOR
from ...signatures.edits.titles import find_title
from ...signatures.product.words import (
    code_lines,
    defined_by,
    indent,
    is_header,
    mentions,
    module_name,
)
from ...sources.file_changes import FileChanges
from ...sources.inline_tests import part_for_tests
from ...sources.languages import language_of, shares_names
from ...sources.roles import is_test_code
from . import failures
from .declarations import DECLARES_TEST, span, tests_in
from .sides import is_mixed

_MAX_ALIGNED_LINES = 5_000
_TOKEN = re.compile(r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[\w$]+|\S""")
_IMPORT = re.compile(
    r"""^[ \t]*(?:from \S+ import (?:\([^()]*\)|.*)|import\b[^'"();]*?from ['"].*|import [\w., ]+$"""
    r"""|require(?:_relative)? ['"][\w./-]+['"]$"""
    r"|(?:const|let|var) [^=]+= require\([^()]*\);?$|sys\.path\.\w+\(.*)",
    re.M,
)
_WAIT = re.compile(
    r"^[ \t]*(?:await )?(?:[\w.]|::|\([^()\n]*\))*?\b(?:sleep|wait\w*|join|flush\w*|setTimeout|slow|nextTick"
    r"|advanceTimers\w*|runAllTimers\w*|new Promise)\(.*|\b(?:await|async)\b|,? *\{ *timeout: *[\d_]+ *\}"
    r"|,? *\btimeout\w* *[=:] *[\d_.]+|^[ \t]*(?:sleep [\d.]+|(?:await )?Task\.Delay\(\d+\);)$",
    re.M | re.I,
)
# A loop that only looks and sleeps, and the deadline that it may have.
_POLL = re.compile(
    r"^[ \t]*(?:while|for) .*[:{]\n(?:[ \t]+if .*(?::\s+| )break;?\n)?"
    r"[ \t]+(?:await )?[\w.]*sleep\(.*\);?(?:\n *\}$)?"
    r"|^[ \t]*(?:const )?\w+ = (?:time\.(?:time|monotonic)|Date\.now)\(\) \+ [\d.]+;?$",
    re.M,
)
_ARGUMENTS = r"\((?:[^()\n]|\([^()\n]*\))*\)"
_LOCATOR = re.compile(
    rf"(?:\.?\b(?:locator|(?:get|find|query)(?:All|_all)?_?[Bb]y\w+|querySelector\w*|select(?:_one)?|css|xpath"
    rf"|find(?:_all|_elements?\w*)?|query\w*|getElement\w+|cy\.get|nth|first|last){_ARGUMENTS})+"
    r"""|(['"])(?:[a-z]*[#.\[][a-zA-Z]|//|text=|css=)(?:(?!\1).)*\1"""
    r"""|(?<=\.click\()(['"]).*?\2|(?<=\.fill\()(['"]).*?\3(?=,)"""
)
# The first text that goes to a function or constant whose name speaks of finding an element.
_ELEMENT_NAME = re.compile(
    r"""((?:element|locat|selector|button|by_?id|test_?id|text_of|click|field)\w{0,30}"""
    r"""(?:\((?:\w+(?:\(\))?, )?| = ))"""
    r"""(['"]).*?\2""",
    re.I,
)
_CHECK = re.compile(
    r"\s*(?:await )?(?:assert|self\.assert|expect\b|with pytest\.raises"
    r"|refute|require\.|Assert\w*\.|Expect\()"
)
_REPLACES = re.compile(r"\.(?:route\w*|intercept|evaluate|addInitScript|add_init_script|set_?[cC]ontent)\(")


@dataclass(frozen=True, slots=True)
class Edit:
    """A run of changed lines."""

    file: str
    line: int | None
    before_line: int | None
    before: str
    after: str


def name_of(title: str) -> str:
    """Return a test's own name, without its groups and parameters."""
    return re.sub(r"(?<=\w)\[.*\]$", "", title, flags=re.S).rpartition(TITLE_SEPARATOR)[2]


def edits_for(path: str, titles: Sequence[str], files: FileChanges) -> list[Edit]:
    """Return the edits to a file, but for those within other tests than the ones with these titles."""
    had, has = _versions(path, titles, files)
    old, new = ([text for _, text in lines] for lines in (had, has))
    runs = [(0, len(old), 0, len(new))]
    if max(len(old), len(new)) <= _MAX_ALIGNED_LINES:
        opcodes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
        runs = [(a, b, c, d) for tag, a, b, c, d in opcodes if tag != "equal"]
    return [
        Edit(path, has[c][0] if c < d else None, had[a][0] if a < b else None, *map("\n".join, texts))
        for a, b, c, d in runs
        if any(texts := (old[a:b], new[c:d]))
    ]


def differ_in_values(old: tuple[str, str], new: tuple[str, str], files: FileChanges) -> bool:
    """Return whether an old and a new test, each as file and title, are one but for name and literals."""
    had = _shape(old[0], files.texts(old[0])[0] or "", old[1])
    return bool(had) and had == _shape(new[0], files.texts(new[0])[1] or "", new[1])


def _shape(path: str, source: str, title: str) -> list[str]:
    lines = [text for _, text in code_lines(path, source)]
    for name, block in tests_in(lines):
        if _is_titled(name, [title]):
            tokens = _tokens(_without_titles("\n".join(lines[block.start : block.stop])))
            return [token for token in tokens if not re.match(r'["\d.]', token)]
    return []


def _is_titled(name: str, titles: Sequence[str]) -> bool:
    name = re.sub(r"[$#]\{.*?\}", "*", name)
    # Go and rstest report a case below its function, and Rails makes a method of a title.
    names = {name, f"test_{name.replace(' ', '_')}"}
    return any(
        find_title(name_of(title), [name])
        or title.endswith(f" {name}")
        or not names.isdisjoint(re.split("/|::", name_of(title)))
        for title in titles
    )


def gains_check(edits: Sequence[Edit]) -> bool:
    return any(_CHECK.match(line) for edit in edits for line in edit.after.split("\n"))


def replaces_page(edits: Sequence[Edit]) -> bool:
    """Return whether the edits have a browser test supply an answer or a page itself."""
    return any(len(_REPLACES.findall(each.after)) > len(_REPLACES.findall(each.before)) for each in edits)


def is_plain_repair(paths: Sequence[str], titles: Sequence[str], failure: str, files: FileChanges) -> bool:
    """Return whether the edits only mend a wait, or the locator, import or name that the failure is about."""
    if not all(language_of(path) for path in paths):
        return False
    versions = [_versions(path, titles, files) for path in paths]
    old, new = ("\n".join(text for each in versions for _, text in each[at]) for at in (0, 1))
    if old == new:
        return False
    name, wrong_arguments = failures.missing_name(failure), failures.has_wrong_arguments(failure)
    if (name is None and _imports_elsewhere(old, new)) or _imports_own_copy(old, new, files):
        return False
    known = set(old.split("\n"))
    new = "\n".join(_without_further_checks(old, new, known))
    old, new = (_WAIT.sub("", _POLL.sub("", _IMPORT.sub("", _without_titles(text)))) for text in (old, new))
    if failures.found_no_element(failure):
        old, new = (_ELEMENT_NAME.sub(r"\1 LOCATOR ", text) for text in (old, new))
        old, new = (_LOCATOR.sub(" LOCATOR ", text) for text in (old, new))
    had, has = (_tokens(text) for text in (old, new))
    for tag, a, b, c, d in SequenceMatcher(None, had, has, autojunk=False).get_opcodes():
        is_name = name is not None and _mends_name(had[a:b], has[c:d], name)
        is_argument = wrong_arguments and _mends_call(tag, has[c:d])
        if not (tag == "equal" or is_name or is_argument):
            return False
    return True


def _tokens(code: str) -> list[str]:
    return [token.replace("'", '"') for token in _TOKEN.findall(code) if token not in ",;"]


def _mends_name(old: list[str], new: list[str], name: str) -> bool:
    only_names = all(re.fullmatch(r'[^\W\d][\w$]*|[.=]|"[\w./]+"', token) for token in (*old, *new))
    qualifies = not (old and new) and "." in old + new and "=" not in old + new
    return only_names and (mentions(" ".join(old), name) or qualifies)


def _mends_call(tag: str, added: list[str]) -> bool:
    return tag == "delete" or (tag == "insert" and not {"lambda", "def", "try", "if", "or"} & set(added))


def _imports_elsewhere(old: str, new: str) -> bool:
    """Return whether the imports changed so that some name may now stand for other code."""
    had, has = _imported_words(old), _imported_words(new)
    code = _IMPORT.sub("", old)
    rebinds = any(re.search(rf"(?<![\w.]){re.escape(word)}[(.]", code) for word in has - had)
    return bool(had - has) or rebinds or ("sys.path" in new and "sys.path" not in old)


def _imports_own_copy(old: str, new: str, files: FileChanges) -> bool:
    """Return whether a new import leads to test code that the change brings, and has not merely moved."""
    moved = {files.old.content_id(path) for path in files.paths if path in files.old.paths}
    added = (path for path in files.paths if path not in files.old.paths and is_test_code(path))
    modules = {module_name(path) for path in added if files.new.content_id(path) not in moved}
    return not modules.isdisjoint(_imported_words(new).keys() - _imported_words(old))


def _imported_words(code: str) -> Counter[str]:
    return Counter(re.findall(r"[\w$]+", " ".join(_IMPORT.findall(code))))


def _without_titles(code: str) -> str:
    for name, _ in tests_in([line for line in code.split("\n") if line.strip()]):
        code = re.sub(rf"\b(fn|void|Task) {re.escape(name)}\(", r"\1 test(", code)
    return DECLARES_TEST.sub("\ntest", code)


def _without_further_checks(old: str, new: str, known: set[str]) -> Iterator[str]:
    """Yield the new lines, without the checks that come on top of the old ones."""
    had, has = old.split("\n"), new.split("\n")
    for tag, a, b, c, d in SequenceMatcher(None, had, has, autojunk=False).get_opcodes():
        kept = c + (b - a) if tag != "equal" else d
        yield from has[c : min(kept, d)]
        yield from (line for line in has[kept:d] if line in known or not _CHECK.match(line))


def _versions(path: str, titles: Sequence[str], files: FileChanges) -> list[list[tuple[int, str]]]:
    old, new = files.texts(path)
    if not language_of(path):
        return [list(enumerate(text.splitlines(), 1)) if text else [] for text in (old, new)]
    if is_mixed(path):
        old, new = (part_for_tests(path, text or "") for text in (old, new))
    had, has = (_without_other_tests(code_lines(path, text or ""), titles) for text in (old, new))
    # Elsewhere, another file may use a new definition without importing it.
    return [had, _without_unused(has, old) if old and not shares_names(path) else has]


def _without_other_tests(lines: list[tuple[int, str]], titles: Sequence[str]) -> list[tuple[int, str]]:
    if not any(titles):
        return lines
    tests = tests_in([text for _, text in lines])
    dropped = {at for name, block in tests if not _is_titled(name, titles) for at in block}
    return [line for at, line in enumerate(lines) if at not in dropped]


def _without_unused(lines: list[tuple[int, str]], old: str) -> list[tuple[int, str]]:
    """Drop the new functions that nothing names, and that no runner calls unasked."""
    texts = [text for _, text in lines]
    dropped: set[int] = set()
    for at, text in enumerate(texts):
        name = defined_by(text) if is_header(text) and not indent(text) else ""
        if name and not mentions(old, name) and not re.match(r"(?i)pytest_|set_?up|tear_?down|test_", name):
            block = span(texts, at)
            rest = "\n".join(texts[: block.start] + texts[block.stop :])
            marks = "".join(texts[block.start : at])
            if not mentions(rest, name) and not re.search("autouse|name=", marks):
                dropped.update(block)
    return [line for at, line in enumerate(lines) if at not in dropped]
