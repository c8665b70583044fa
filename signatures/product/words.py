"""Reads names and texts out of source code by their look alone, so that it serves any language."""

import re
from collections.abc import Sequence

_HASH_COMMENTS = (".py", ".pyi", ".rb", ".sh", ".toml", ".yml", ".yaml", ".cfg", ".ini")
_QUOTED = r""""(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'|`(?:\\.|[^`\\])*+`"""
_HASH_COMMENT = re.compile(
    rf"""(?P<comment>\#[^\n]*|(?<=:\n)[ \t]*\"\"\".*?\"\"\"|\A\"\"\".*?\"\"\")|\"\"\".*?\"\"\"|{_QUOTED}""",
    re.S,
)
_SLASH_COMMENT = re.compile(rf"(?P<comment>(?<![:\\])//[^\n]*|(?<![\w/*])/\*.*?\*/)|{_QUOTED}", re.S)
_DEFINITION = re.compile(
    r"^\s*+(?:[a-z]+(?:\(\w+\))? ){0,4}?(?:def(?: self\.)?|class|function\*?|func(?: \([^)]*\))?"
    r"|fn|interface|enum|struct|record(?! struct| class)|trait|module|impl(?:<[^>]*>)?(?: \S+ for)?"
    r"|(?<!public )(?<!private )(?<!internal )const(?! fn )|let(?: mut)?|var|type)"
    r"(?: +|(?<=self\.))([\w$]+)"
    r"|^\s*+(?:let!?|subject)\(:(\w+)\)|^\s*+(?:pub(?:\(\w+\))? |@)(\w+)(?::| = )"
    # A member whose modifiers and type stand before its name.
    r"|^\s*+(?:public|private|protected|internal|static|final) (?:[\w<>\[\],.?]++ ++)+?(\w++)(?:<[\w, ]+>)?"
    r"(?:\(|;| =| \{|$)"
    r"|^\s++[A-Z][\w.]*+(?:<[^=()]*>|\[\])?\?? (\w++) = |^\s++(\w++)(?:, \w++)* := "
    r"|^\s*+(?:(?:self|this|exports|module\.exports|[\w.]+\.prototype)\.)?([A-Za-z_$][\w$]*)\??\s*(?::|=(?![=>]))"
    r"|^\s*+(?:[\w<>\[\]]++ ++(?!\())*+([\w$]++) *\([^()]*+\)[^()]*\{$"
)
_HEADER = re.compile(
    r"\b(?:def|class|function|func|fn|interface|enum|struct|trait)\b"
    r"|^\s*(?:public|private|protected|internal) [^=]*\("
    r"|\)\s*(?::[^=]*)?(?:=>\s*)?\{$"
)
_KEYWORD = re.compile("if|else|for|while|switch|catch|try|finally|except|with|return|default|case")
_NAME = re.compile(r"(?<![\w$])[^\W\d][\w$]*")
_NUMBER = re.compile(r"(?<![\w.])\d+(?:\.\d+)?")
_MARKUP_TEXT = re.compile(r"(?<![=\s-])>([^<>=;]{1,200})</")
_REGEX_TEXT = re.compile(r"[(,:] ?/\^?([\w ,:'!-]{1,200})\$?/")
_PLACEHOLDER = re.compile(r"\$?\{[^{}]*\}|%[sdr]|\\[nt]|\n|(?<=/)(?::\w+|<[\w:]+>)")
_IMPORT = re.compile(
    r"""^[ \t]*(?:from \S+ import (?:\([^()]*\)|.*)|(?:import|use|using|require\w*) .*)"""
    r"""|(?:\bfrom |\b(?:require|import)\()['"][^'"\n]+""",
    re.M,
)
# A decorator, an annotation or an attribute, but no assignment to an instance variable.
_MARK = re.compile(r"@(?!\w+ (?:\|\|)?= )|#\[|\[[A-Z].*\]$")
_SHORTEST_TEXT = 3
_LONGEST_LINE = 500


def code_lines(path: str, source: str) -> list[tuple[int, str]]:
    """Return the lines that hold code, each with its number and without its comment."""
    pattern = _HASH_COMMENT if path.endswith(_HASH_COMMENTS) else _SLASH_COMMENT
    code = pattern.sub(lambda found: "\n" * found[0].count("\n") if found["comment"] else found[0], source)
    return [(at, text) for at, line in enumerate(code.split("\n"), 1) if (text := line.rstrip())]


def defined_by(line: str) -> str:
    """Return the name of the function, class, variable or field that a line defines; empty if none."""
    found = _DEFINITION.match(line[:_LONGEST_LINE])
    name = found[found.lastindex or 0] if found else ""
    return "" if _KEYWORD.fullmatch(name) else name


def is_header(line: str) -> bool:
    """Return whether a line looks like the first of a function or a class."""
    return bool(_HEADER.search(line[:_LONGEST_LINE]))


def names_in(code: str) -> set[str]:
    """Return every word of the code, also those within its strings."""
    return set(_NAME.findall(code))


def texts_in(code: str) -> set[str]:
    """Return the fixed parts of the code's strings and markup, such as messages, keys and routes."""
    quoted = (found[1:-1] for found in re.findall(_QUOTED, code))
    whole = (*quoted, *_MARKUP_TEXT.findall(code), *_REGEX_TEXT.findall(code))
    parts = (part.strip() for text in whole for part in _PLACEHOLDER.split(text))
    return {part for part in parts if len(part) >= _SHORTEST_TEXT and _NAME.search(part)}


def values_in(code: str) -> set[str]:
    """Return the code's texts, words and numbers."""
    return texts_in(code) | names_in(code) | set(_NUMBER.findall(code))


def without_texts(code: str) -> str:
    return re.sub(_QUOTED, '""', code)


def mentions(code: str, term: str) -> bool:
    """Return whether the term occurs in the code, and not merely as a part of a longer word."""
    # The term comes first in the pattern, since a search for a fixed start is far faster.
    return term in code and bool(re.search(rf"{re.escape(term)}(?<!\w{re.escape(term)})(?!\w)", code))


def indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def block_at(lines: Sequence[str], at: int) -> Sequence[str]:
    """Return the statement that starts at a line, with its decorators and all that is indented under it."""
    depth, start, end = indent(lines[at]), at, at
    for above in range(at - 1, -1, -1):
        if indent(lines[above]) == depth and _MARK.match(lines[above], depth):
            start = above
        elif not (_continues(lines[above], depth) and lines[above].lstrip() not in ("}", "});", "})", "end")):
            break
    while end + 1 < len(lines):
        if not (_continues(lines[end + 1], depth) or _is_decorator(lines, end, depth)):
            break
        end += 1
    return lines[start : end + 1]


def _continues(line: str, depth: int) -> bool:
    return indent(line) > depth or (
        indent(line) == depth and (line[depth] in ")]}{" or line[depth:] == "end")
    )


def _is_decorator(lines: Sequence[str], end: int, depth: int) -> bool:
    while end and _continues(lines[end], depth):
        end -= 1
    return bool(_MARK.match(lines[end].lstrip()))


def module_name(path: str) -> str:
    """Return the word by which other files import this one."""
    *folders, name = path.split("/")
    stem = name.partition(".")[0]
    return folders[-1] if stem in ("index", "__init__", "mod") and folders else stem


def imported_names(code: str) -> set[str]:
    """Return the words of the code's import statements."""
    return {word for found in _IMPORT.findall(code) for word in re.findall(r"[\w-]+", found)}
