"""Finds where a text holds secrets of the common kinds."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache

Span = tuple[int, int]

_KEYS = {
    ("AKIA", "ASIA"): r"A[KS]IA[A-Z0-9]{16}\b",
    ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "_pat_"): r"(?:gh[pousr]|github_pat)_\w{20,}",
    ("glpat-", "glrt-", "gldt-", "glptt-", "glcbt-"): r"gl(?:pat|rt|dt|ptt|cbt)-[\w-]{20,}(?:\.\w\w\.\w{9})?",
    ("xox", "xapp-"): r"(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{10,}",
    ("hooks.slack.com",): r"(?<=hooks\.slack\.com/services/)T\w+/B\w+/\w+",
    ("k_live_", "k_test_", "whsec_"): r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}",
    ("sk-",): r"sk-(?:(?:ant|proj|svcacct|admin)-[\w-]{20,}|[A-Za-z0-9]{20,})",
    ("AIza", "ya29.", "GOCSPX-"): r"(?:AIza|ya29\.|GOCSPX-)[\w-]{20,}",
    ("npm_",): r"npm_[A-Za-z0-9]{30,}",
    ("pypi-AgE",): r"pypi-AgE[\w-]{30,}",
    ("eyJ",): r"eyJ[\w-]{8,1000}+\.[\w-]{2,}+\.[\w-]*(?:\.[\w-]{8,}\.[\w-]{8,})?",
}
# After an escape such as \n or %20 a word starts too.
_WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
_KEY_PATTERNS = [(tuple(map(str.lower, marks)), _WORD_START + shape) for marks, shape in _KEYS.items()]

_PASSWORD = r"pass(?:word|wd|phrase)|pwd|[_-]pass"
_KEY = r"secret|token|(?:api|access|secret|private|account|auth|license|signing|encryption)[_-]?key"
_NAME_MARKS = ("passw", "passphrase", "_pass", "-pass", "pwd", "secret", "token", "key")
_NAME = rf"(?=[aelpst_-])(?:(?P<password>{_PASSWORD})|{_KEY})"
_QUOTE = r"""\\?["'`]"""
_PREFIX = r"(?:[bfrtu]{0,2}#?|@)"
# A line break, with the margin of a code frame, a traceback or a diff, and a frame's line of carets.
_BREAK = r"(?:\r?\n|\\n)(?: {0,20}\| {0,200}\^+\r?\n)?(?:[ >]{0,20}\d{1,6} \||[>E+-](?= ))?[ \t]{0,80}+"
_SPACE = rf"[ \t]{{0,40}}+(?:(?:\\ ?)?{_BREAK})?"
_TYPE = r"(?:&(?:'static )?)?[\w.]{1,40}+(?:\[[^=\n]{1,80}\]|<[^=\n]{1,80}>)?"
_ASSIGNS = rf"[ \t]{{0,40}}+(?:\??: ?{_TYPE}(?: ?\| ?{_TYPE}){{0,4}} ?=|(?<= )string =|=>|:=|[!=]==?|[:=])"
_NAME_END = rf"(?:{_QUOTE}\]?)?"
_OR = rf"{_SPACE}(?:\?\?=?|\|\|=?|\bor\b){_SPACE}"
_LOOKUP = r"""[\w.?!]{1,80}+(?:[(\[]["'`][\w.-]{1,80}["'`][)\]])?"""
_GETTER = (
    r"(?:(?:get_?|set|stub)?env(?:\.str|\.fetch|::set_var|ironmentVariable)?|\.get|\.setdefault|[gs]etProperty"
    r"|\bconfig)\("
)
_WRAPPER = r"(?:SecretStr|String::from|Some|\[\]byte)?"
_SECOND_ARGUMENT = rf",{_SPACE}(?:default ?= ?)?{_PREFIX}"
_QUOTED = (
    r"""(?P<quote>(?P<triple>"{3}|'{3})|\\?["'`])(?:(?:(?<=`)|(?<=["']{3}))\\?\r?\n[ \t]{0,80}+)?"""
    r"(?P<secret>(?:(?!(?P=quote)|\{enter\})(?:[^\s\\]|\\\S)){1,4096}+)"
    r"(?:\{enter\}|\r?\n[ \t]{0,80}+)?(?P=quote)"
)
_BARE = r"""(?P<secret>[^\s"'`\\,;&<>(){}\[\]]++)(?![(\[{])"""
_PLACEHOLDER = re.compile(
    r"\$\{|\{\w[^{}]*\}|\{\{|^[%<*]\D\w*[%>]?$|^[*•x.]+$|^(?:process\.env|os\.environ)"
    r"|^[A-Z]+(?:_[A-Z]+)+$"
    # A variable is named in words, as in `$DB_PASSWORD` or `$newPassword`.
    r"|^\$(?:\(|env:|(?:\$?[A-Z_][A-Z\d_]*|[A-Za-z_]+|[a-z]+\d?|[a-z\d]+(?:_[a-z\d]+)+)$)"
    # The string ends here, and code is joined to it.
    r"""|^["'`][+,.%]"""
)
_SELECTOR = re.compile(
    r"(?-i:#[a-z][a-z_-]*$|#[a-z_-]*pass[a-z_-]*\d$|#[a-z]+(?:[A-Z][a-z]+)+$)"
    r"|#(?=.*(?:pass|pwd|token|key|input|field))[a-z_-]+$"
    r"|\.[a-z][a-z_-]*$|\w*\[[\w-]+[*^$]?=|//|\.{0,2}/[a-z]+/|https?://",
    re.IGNORECASE,
)
_ABOUT_SECRETS = re.compile(r"pass|pwd|secret|token|key|wrong|invalid|required", re.IGNORECASE)
_MERE_WORDS = re.compile(
    r"(?:pass(?:word)?|secret|token|key|wrong|invalid|valid|required|missing|string|undefined|null|test|fake"
    r"|new|old|current|confirm|input|field|error|expired|access|refresh|demo|default|unknown|[_.:-])++",
    re.IGNORECASE,
)
_COOKIE = re.compile(r"""([\w.-]{1,200})=([^\s;,"'`\\]+)""")
_COOKIE_ATTRIBUTES = ("path", "domain", "expires", "max-age", "samesite")

_KEY_BLOCK = re.compile(r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----")
# What may stand between two lines of a key: quotes and escapes in code, a code frame's margin, PEM headers.
_GAP = (
    r"""(?:\\+[nr]|[\s"'`,>|\\]|[+-](?=[\s"'`])|\d+ \||(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]*)*+"""
)
_KEY_LINE = re.compile(
    rf"{_GAP}([A-Za-z0-9+/=]{{32,}}|[A-Za-z0-9+/=]++(?={_GAP}(?:=\S{{4}}{_GAP})?-----END))"
)


def _is_random(value: str) -> bool:
    """Whether it is unlike a word, a name or a number."""
    if any(map(str.isdigit, value)):
        return len(value) >= 8 and (len(value) >= 16 or any(map(str.isalpha, value)))
    return len(value) >= 20 and value.isalpha() and not _ABOUT_SECRETS.search(value)


def _is_stand_in(value: str) -> bool:
    """Whether it is a reference to a secret, or stock words in the place of one."""
    return bool(_PLACEHOLDER.search(value) or _MERE_WORDS.fullmatch(value))


def _is_credential(found: re.Match[str]) -> bool:
    value = found["secret"]
    if _is_stand_in(value) or _SELECTOR.match(value):
        return False
    return len(value) >= 6 if found.groupdict().get("password") else len(value) >= 12 or _is_random(value)


def _is_bearer_token(found: re.Match[str]) -> bool:
    """Whether what follows `bearer` is a token, rather than a word of prose."""
    return _is_credential(found) and (_is_random(found["secret"]) or not found["secret"].isalpha())


def _is_unquoted_credential(found: re.Match[str]) -> bool:
    """Whether an unquoted value is a secret.

    Without quotes the value may be a variable's name or prose, unless it is set as in a shell.
    """
    value, name = found["secret"], found.string[found.start() : found.start("secret")]
    if re.fullmatch(r"[A-Za-z_]+(?:\.\w+)+", value) or not _is_credential(found):
        return False
    if name.isupper() and name.endswith("="):
        return True
    return _is_random(value) or (" = " not in name and not re.fullmatch(r"[A-Za-z_.:-]+", value))


def _is_assigned_credential(found: re.Match[str]) -> bool:
    """Whether a quoted value is a secret, and not the docstring or first key of a block that a name opens."""
    opens_block = re.search(r":[ \t]*\r?\n[^=]*$", found.string[found.start() : found.start("quote")])
    if opens_block and (found["triple"] or found.string.startswith(":", found.end())):
        return False
    return _is_credential(found)


def _is_password(found: re.Match[str]) -> bool:
    """Whether what a password field holds is a secret."""
    return len(found["secret"]) >= 6 and not _is_stand_in(found["secret"])


def _is_stated(found: re.Match[str]) -> bool:
    return not _PLACEHOLDER.search(found["secret"])


@dataclass(frozen=True, slots=True)
class _SecretPattern:
    marks: tuple[str, ...]
    """The text holds one of these in lower case, or is not searched."""
    pattern: str
    accepts: Callable[[re.Match[str]], bool] = _is_credential
    could_be_code: bool = False
    """In a source it counts only inside a string or comment."""
    needs: tuple[str, ...] = ("",)
    """The text also holds one of these, as written, or is not searched."""


_TOKEN = r"(?P<secret>[\w~+-](?:[\w.~+/-]*[\w~+-])?=*)"
_FIELD_MARKS = ("pass", "pwd")
_FIELD = (
    r"(?=p)(?:pass(?:word|wd|phrase|code|(?![a-z])(?<![a-z]pass)|(?=input|field))|pwd)"
    r"(?![\w -]{0,20}(?:email|user|hint|search))"
)
_TYPING_CALLS = (
    *("fill", "type", "send_keys", "sendKeys", "Sequentially", "_sequentially", "setValue"),
    *("SendKeys", "FillAsync", "TypeAsync"),
)
_TYPING = r"(?:fill|type|send_?keys|press_?sequentially|setValue)(?:Async)?\("
_TYPED = rf"{_SPACE}{_PREFIX}{_QUOTED}"
_REST_OF_LINE = r"[^\n]{0,1000}+\n"
_SNAPSHOT_TEXT = r""" "?(?P<secret>(?:[^\s"'`\\]|['`](?=\w)|\\[^\sn"'`])++)"""
_SNAPSHOT_BOX_END = r"(?: \[[^\]\n]{0,80}\]){0,9}'?:"
_PATTERNS = (
    _SecretPattern(("bearer",), rf"bearer(?: +|%20){_TOKEN}", _is_bearer_token),
    _SecretPattern(
        ("authorization",),
        rf"""authorization[\\"'\]]*[ :=,]+[\\"'`]*(?:basic|bearer|token|apikey) +(?=[^\s"'`]{{4}}){_TOKEN}""",
        lambda found: not re.fullmatch(r"[A-Za-z][a-z_-]{0,18}", found["secret"]),
    ),
    _SecretPattern(
        ("basic ",),
        r"basic (?P<secret>(?:[a-z0-9+/]{4}){2,}+(?:[a-z0-9+/]{2}==|[a-z0-9+/]{3}=)?)(?![\w=])",
        lambda found: bool(re.search(r"=|\d[A-Za-z]|[a-z][A-Z]{2}", found["secret"])),
    ),
    _SecretPattern(
        ("@",), r"""://[^\s/:@"'`]{0,200}:(?P<secret>[^\s/"'`\\]{1,500})@(?=[\w\[$])""", _is_stated
    ),
    _SecretPattern(("@",), r"://(?P<secret>[\w-]{20,500})@(?=\w)", _is_credential),
    _SecretPattern(
        ("?", "&"),
        rf"[?&;](?:[\w.-]{{0,40}}(?:{_NAME}|signature|credential|session_?id)|key|sig|code|auth|jwt|sid)="
        r"(?P<secret>[\w%~+=-][\w.%~+=!@-]*+)(?![({\[])",
        _is_credential,
    ),
    _SecretPattern(
        _NAME_MARKS,
        rf"{_NAME}{_NAME_END}{_ASSIGNS}{_SPACE}(?:{_WRAPPER}\({_SPACE})?{_PREFIX}{_QUOTED}",
        _is_assigned_credential,
    ),
    # A setter, and RSpec's `let(:password) { '...' }`.
    _SecretPattern(
        _NAME_MARKS, rf"(?:set|with)[a-z]{{0,20}}?{_NAME}\({_QUOTED}\)", needs=("set", "Set", "with", "With")
    ),
    _SecretPattern(_NAME_MARKS, rf"{_NAME}\) \{{ {_QUOTED}", needs=("let(:", "let!(:")),
    _SecretPattern(
        _FIELD_MARKS,
        rf"fill_in[ (][^,\n]{{0,80}}?{_FIELD}[^,\n]{{0,60}}+, with:{_TYPED}",
        _is_password,
        needs=("fill_in",),
    ),
    # Defaults: `env.PASSWORD ?? '...'`, `password = env.PW || '...'`, `getenv('PASSWORD', '...')`.
    _SecretPattern(
        _NAME_MARKS,
        rf"{_NAME}{_NAME_END}(?:\)|{_ASSIGNS}{_SPACE}{_LOOKUP})?(?:{_OR}{_LOOKUP}){{0,3}}{_OR}{_PREFIX}{_QUOTED}",
        needs=("??", "||", " or "),
    ),
    _SecretPattern(
        _NAME_MARKS,
        rf"(?=[cegs.]){_GETTER}{_SPACE}{_QUOTE}[\w.-]{{0,60}}?{_NAME}{_QUOTE}{_SECOND_ARGUMENT}{_QUOTED}",
        needs=("env", "Env", "ENV.", ".get", "etProperty", ".setdefault", "config("),
    ),
    _SecretPattern(
        _NAME_MARKS,
        rf"{_NAME}{_NAME_END}{_ASSIGNS}{_SPACE}[\w.]{{0,40}}?{_GETTER}{_SPACE}"
        rf"{_QUOTE}[\w.-]{{1,80}}{_QUOTE}{_SECOND_ARGUMENT}{_QUOTED}",
        needs=("env", "Env", ".get", "getProperty", "config("),
    ),
    _SecretPattern(_NAME_MARKS, rf"\$\{{\w{{0,60}}?{_NAME}:[-=]{_BARE}\}}", needs=(":-", ":=")),
    # YAML: a value on a line of its own, and the `value` that follows a `name`.
    _SecretPattern(
        _NAME_MARKS,
        rf"""{_NAME}["']?:(?: [|>][+-]?)?{_BREAK}(?<=[ \t]){_BARE}(?<!:)(?=\r?\n|\\n|\Z)""",
        _is_unquoted_credential,
        True,
        (":\n", ":\r", ":\\n", ": |", ": >"),
    ),
    _SecretPattern(
        _NAME_MARKS,
        rf"""name: ["']?\w{{0,60}}?{_NAME}["']?{_BREAK}value: ["']?{_BARE}""",
        could_be_code=True,
        needs=("value: ",),
    ),
    # Typing into a password field: `field.fill('...')`, then `fill(field, '...')`.
    _SecretPattern(
        _FIELD_MARKS,
        rf"{_FIELD}(?:\w{{0,30}}+(?:\(\))?|[^()\n;]{{0,80}}+\){{1,3}})"
        rf"(?:{_SPACE}\.(?:first|last|nth|eq|clear|click|focus|should|find)\b(?:\([^()\n]{{0,30}}\))?){{0,3}}"
        rf"{_SPACE}\.{_TYPING}{_TYPED}(?!,\s*{_QUOTE})",
        _is_password,
        needs=_TYPING_CALLS,
    ),
    _SecretPattern(
        _FIELD_MARKS,
        rf"\.{_TYPING}{_SPACE}[^,;\n]{{0,120}}?{_FIELD}[^,;\n(]{{0,60}}+,{_TYPED}",
        _is_password,
        needs=_TYPING_CALLS,
    ),
    # The same in Playwright's call log, and in the title of its step.
    _SecretPattern(
        _FIELD_MARKS,
        rf"(?:waiting for|resolved to) [^\n]{{0,300}}?{_FIELD}{_REST_OF_LINE}"
        rf"(?:(?![^\n]{{0,20}}waiting for (?:locator|get))[ \t]*+[-\d]{_REST_OF_LINE}){{0,6}}?"
        rf"[ \t]*+(?:- )?(?:\w{{1,20}}\.)?{_TYPING}{_QUOTED}",
        _is_password,
        needs=('fill("', 'type("', 'Sequentially("'),
    ),
    _SecretPattern(
        _FIELD_MARKS,
        rf"\b(?:fill|type) {_QUOTED} (?:locator|getBy)[^\n]{{0,200}}?{_FIELD}",
        _is_password,
        needs=('Fill "', 'Type "'),
    ),
    *(
        _SecretPattern(
            _FIELD_MARKS,
            rf"<input\s(?=[^<>]{{0,2000}}?\b(?:type|name|id|autocomplete)=(?:{_QUOTE})?[\w\[-]{{0,40}}?{_FIELD})"
            rf"(?![^<>]{{0,2000}}?\btype=(?:{_QUOTE})?(?:submit|button|checkbox|radio))"
            rf"[^<>]{{0,2000}}?(?<=\s)value={value}",
            _is_password,
            needs=("<input", "<INPUT"),
        )
        for value in (_QUOTED, r"""(?P<secret>(?:[^\s"'`\\<>{}/]|/(?!>))++)(?=[\s/>])""")
    ),
    _SecretPattern(_NAME_MARKS, rf"{_NAME}(?:=|: | = ){_BARE}", _is_unquoted_credential, True),
    _SecretPattern(_NAME_MARKS, rf"--[a-z-]{{0,30}}?{_NAME} +(?:{_QUOTE})?{_BARE}", _is_credential, True),
    _SecretPattern(
        ("cookie",),
        rf"\bvalue(?:{_QUOTE})?: ?(?=\S{{18}}){_QUOTED}",
        lambda found: _is_random(found["secret"]),
    ),
    _SecretPattern(
        ("curl ",), r"""\s(?:-u|--user) ["']?[\w.@-]+:(?P<secret>[^\s"'`\\]+)""", _is_stated, True
    ),
    _SecretPattern(
        ("textbox",),
        rf'textbox "[^"\n]{{0,60}}{_FIELD}[^"\n]{{0,60}}"{_SNAPSHOT_BOX_END}'
        rf"(?:\r?\n(?P<indent> *+)- /placeholder:{_REST_OF_LINE}(?P=indent)- text:)?{_SNAPSHOT_TEXT}",
        _is_password,
    ),
    _SecretPattern(
        ("textbox",),
        rf"\n(?P<indent> *+)- /placeholder: [^\n]{{0,60}}?{_FIELD}{_REST_OF_LINE}"
        rf"(?P=indent)- text:{_SNAPSHOT_TEXT}",
        _is_password,
        needs=("/placeholder",),
    ),
)
_YAML_BLOCK = re.compile(
    rf"{_NAME}: [|>][+-]?(?P<lines>(?:\r?\n +[\w+/=-]++(?=\r?\n|\Z))++)", re.IGNORECASE | re.ASCII
)
_WORD = re.compile(r"\S+")
_COOKIE_HEADER = re.compile(r"""cookie[\\"'\]]*(?::| ?=|,) *[\\"'`]*([^\n"'`]+)""", re.IGNORECASE)
_OPENS_TEXT = re.compile(r"""(?:[^"'`#/]|/(?!/)|"[^"]*"|'[^']*'|`[^`]*`)*+.""")


_KEY_BLOCK_MARK, _COOKIE_MARK = "private key", "cookie"
_MARKS = (
    *(mark for marks, _ in _KEY_PATTERNS for mark in marks),
    *dict.fromkeys(mark for shape in _PATTERNS for mark in shape.marks),
    _KEY_BLOCK_MARK,
    _COOKIE_MARK,
)
_NO_MARKS: frozenset[str] = frozenset()
_NAMED_FIELD = re.compile(r"pass(?!e[ds]|ing)")
_NAMED_KEY = re.compile(r"key(?<=[_a-z-]key)")


@lru_cache(2048)
def _marks_in(paragraph: str) -> frozenset[str]:
    """Return the keywords in a paragraph that call for a search.

    Texts that differ still share paragraphs: a call log, a code frame, a test that was not edited.
    """
    lowered = paragraph.lower()
    marks = frozenset(filter(lowered.__contains__, _MARKS))
    # `key` counts only as the end of a name, so that `keyboard` sets off no search.
    if "key" in marks and not _NAMED_KEY.search(lowered):
        marks -= {"key"}
    # Likewise `passed` sets off none.
    return marks - {"pass"} if "pass" in marks and not _NAMED_FIELD.search(lowered) else marks


@lru_cache(256)
def _patterns_for(
    present: frozenset[str],
) -> tuple[list[re.Pattern[str]], list[tuple[_SecretPattern, re.Pattern[str]]]]:
    """The keys and shapes to search for, compiled only now, since most are never needed."""
    keys = [
        re.compile(pattern, re.ASCII) for marks, pattern in _KEY_PATTERNS if not present.isdisjoint(marks)
    ]
    shapes = [shape for shape in _PATTERNS if not present.isdisjoint(shape.marks)]
    return keys, [(shape, re.compile(shape.pattern, re.IGNORECASE | re.ASCII)) for shape in shapes]


def find_secrets(text: str, *, is_code: bool = False) -> Iterator[Span]:
    """Yield the span of each secret.

    Spans may overlap. None holds a line break or a string's closing quote, so masked code still parses.
    """
    present = _NO_MARKS.union(*map(_marks_in, text.split("\n\n")))
    if not present:
        return
    keys, shapes = _patterns_for(present)
    for pattern in keys:
        yield from (found.span() for found in pattern.finditer(text))
    if _KEY_BLOCK_MARK in present:
        for block in _KEY_BLOCK.finditer(text):
            position = block.end()
            while line := _KEY_LINE.match(text, position):
                yield line.span(1)
                position = line.end()
    for shape, pattern in shapes:
        if not any(map(text.__contains__, shape.needs)):
            continue
        for found in pattern.finditer(text):
            is_plain_code = is_code and shape.could_be_code and not _in_text(text, found.start())
            if not is_plain_code and shape.accepts(found):
                yield found.span("secret")
    if not is_code and not present.isdisjoint(_NAME_MARKS) and (": |" in text or ": >" in text):
        for block in _YAML_BLOCK.finditer(text):
            lines = _WORD.finditer(text, *block.span("lines"))
            yield from (line.span() for line in lines if _is_random(line[0]))
    if _COOKIE_MARK in present:
        for header in _COOKIE_HEADER.finditer(text):
            if is_code and not _in_text(text, header.start(1)):
                continue
            for cookie in _COOKIE.finditer(text, *header.span(1)):
                is_value = cookie[1].lower() not in _COOKIE_ATTRIBUTES and not _PLACEHOLDER.search(cookie[2])
                if is_value and _is_random(cookie[2]):
                    yield cookie.span(2)


def _in_text(code: str, position: int) -> bool:
    """Whether a string or comment opens earlier on the line and is still open."""
    start = max(code.rfind("\n", max(0, position - 2000), position) + 1, position - 2000)
    return bool(_OPENS_TEXT.match(code, start, position))
