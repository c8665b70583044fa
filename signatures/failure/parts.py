"""Splits a message into its errors and each error into parts, so rules read only what the tool stated."""

import re
from enum import StrEnum
from functools import lru_cache

from .unwrap_logs import tidy_lines

# These bound the work on a huge message. What is too long keeps its two ends, where tools state causes.
MAX_LINE_LENGTH = 1000
MAX_PART_LINES = 40
MAX_ERRORS = 24


class Part(StrEnum):
    """A kind of line within one error."""

    HEADLINE = "headline"
    TEXT = "text"  # the headline and the tool's prose under it
    DEADLINE = "deadline"  # the test timeout that is announced above the error it caused
    NOTE = "note"  # the test author's own message on an assertion
    LOCATOR = "locator"
    EXPECTED = "expected"
    RECEIVED = "received"
    DIFF = "diff"
    CALL_LOG = "call_log"
    CODE_FRAME = "code_frame"
    STACK = "stack"


class Reading(StrEnum):
    """How much of a part a rule sees. What is hidden keeps its length, so a match can be traced back."""

    BLANKED = "blanked"  # no quotations, URLs, markup or long numbers
    QUOTED = "quoted"  # no long numbers
    VERBATIM = "verbatim"


Error = dict[Part, list[str]]
"""One error's lines by part. Every line is a literal piece of the message."""

_Line = tuple[str, str, str | None, Part | None, Part | None]
"""A line, its content, the name of the mark that opens it, its part, and the block that it opens."""

_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_LINE_KIND = re.compile(
    r"""
      (?P<frame>   >?\ *\d+\ \|(?:\ |$) | \|[ \t]*\^*$ )
    | (?P<stack>   at\ (?:.*:\d+\)?$ | .*\((?:<anonymous>|native|Native\ Method|Unknown\ Source)\)$)
                 | \#\d+\ 0x | Traceback\ \(most\ recent | [^\s:]+\.py:\d+:\ in\  )
    | (?P<python>  File\ ".*",\ line\ \d+ )
    | (?P<log>     (?:Call\ [lL]og|Browser\ logs):$ | =+\ logs\ =+$ )
    | (?P<diff>    -\ Expected\b | (?:Full\ diff|Differing\ items|Aria\ snapshot):$ )
    | (?P<expected>Expected(?!\ (?:to|condition)\ )(?:\ [a-z]+){0,3}:(?:\s+|$) )
    | (?P<received>(?:Received|Actual)(?:\ [a-z]+){0,3}:(?:\s+|$) )
    | (?P<locator> Locator:\s+ )
    | (?P<noise>   [-=─━_]{5,}$ | Retry\ \#\d | attachment\ \#\d | Error\ Context: | \[\[ATTACHMENT
                 | Timeout:\ +\d+ms$ )
    | (?P<title>   (?:\d+\)\ )?(?:\[[^\]]*\]\ ›\ | [^\s:]+\.[cm]?[jt]sx?(?::\d+:\d+\ |\ ›\ )) | ●\ .*\ ›\  )
    """,
    re.VERBOSE,
)
_OPENS_ERROR = re.compile(
    r"[\w.$]*(?:Error|Exception)(?: \[\w+\])?:|(?:page|frame|locator)\.\w+: |Test timeout of |Tearing down "
)
_MATCHER_LINE = re.compile(r"expect\(\w*\)\.|Timed out \d+ms waiting for expect\(")
_DEADLINE = re.compile(r"Test timeout of \d+ms exceeded\.$")
_PYTEST_SOURCE = re.compile(r"[ >] {3}|(?:async )?def |@\w|\w+ += ")
_LINE_PARTS = {"frame": Part.CODE_FRAME, "stack": Part.STACK, "python": Part.STACK}
_BLOCKS = {"python": Part.CODE_FRAME, "log": Part.CALL_LOG, "diff": Part.DIFF}
_VALUE_PARTS = {"expected": Part.EXPECTED, "received": Part.RECEIVED, "locator": Part.LOCATOR}
_VALUES = frozenset(_VALUE_PARTS.values())
# Python 3.11 is slow to look up an enum's member, and these are needed for each line.
_HEADLINE, _TEXT, _CALL_LOG, _CODE_FRAME = Part.HEADLINE, Part.TEXT, Part.CALL_LOG, Part.CODE_FRAME

# An apostrophe inside a word neither opens nor closes a quotation.
_QUOTED = re.compile(
    r"""
      \\"[^"\n]*+(?<=\\)"
    | "(?:[^"\\\n]|\\.)*+"
    | '(?<!\w')(?:[^'\\\n]|\\.|'(?=\w))*+'
    | `[^`\n]*+`
    | “[^”\n]*+”
    | /(?<=:/)/[^\s"'`]++
    | /(?<=[(\ ]/)(?:[^/\\\n]|\\.){1,200}+/(?=[a-z]{0,3}(?:\)|\ \}|,))
    | <[a-z][\w-]*+[^<>\n]*+>(?:[^<\n]*+</[\w-]+>)?
    """,
    re.VERBOSE,
)
_WRAP = re.compile(r"\n(?<=[a-z,]\n)(?=[a-z])(?!assert |expect|waiting |navigat|pageerror)")
_LONG_NUMBER = re.compile(r"\d\d{3,}")


def strip_colours(message: str) -> str:
    """The message without terminal colour codes."""
    return _COLOUR.sub("", message) if "\x1b" in message else message


def blank_quotations(text: str) -> str:
    """Fill quotations, URLs and markup with underscores, and rejoin wrapped lines. Nothing moves."""
    text = _WRAP.sub(" ", text)
    return _QUOTED.sub(lambda found: found[0][0] + "_" * (len(found[0]) - 2) + found[0][-1], text)


@lru_cache(16)  # one headline is asked for by the rules and by the fingerprint
def blank_numbers(text: str) -> str:
    """Turn long numbers (ids, ports, times) into zeros, so that repeats of a failure read the same."""
    return _LONG_NUMBER.sub(lambda found: "0" * len(found[0]), text)


def split(message: str) -> list[Error]:
    """The errors that a message reports, in order. Each has a headline unless it holds no prose at all."""
    message = strip_colours(message)
    *paragraphs, last = message.split("\n\n")
    lines_read: list[_Line] = []
    for paragraph in paragraphs:
        lines_read += _read_lines(paragraph + "\n\n")
    lines_read += _read_lines(last)
    from_pytest = "E   " in message and any(raw.startswith("E   ") for raw, *_ in lines_read)
    error: Error = {}
    errors = [error]
    block: Part | None = None  # the part that unmarked lines continue
    after_gap = False
    frame_indent = 0

    for raw, line, kind, part, opened in lines_read:
        if from_pytest:
            if _PYTEST_SOURCE.match(raw):
                error.setdefault(Part.CODE_FRAME, []).append(raw.strip())
                continue
            raw, line, kind, part, opened = _read_line(raw.removeprefix("E "))
        if kind is None:
            if not line:
                after_gap = True
                continue
            opens_error = after_gap and _OPENS_ERROR.match(line) is not None
            if block and (
                (after_gap and block is _CALL_LOG and not line.startswith("-"))
                or (block is _CODE_FRAME and _indent(raw) <= frame_indent)
                or (opens_error and block is Part.DIFF)
            ):
                block = None
            if block is None:
                if _only_announces_timeout(error) and _OPENS_ERROR.match(line):
                    error[Part.DEADLINE] = error.pop(_HEADLINE)
                elif opens_error and _HEADLINE in error:
                    error = {}
                    errors.append(error)
                _add_prose(error, line)
            else:
                part = block
                if block in _VALUES and raw.rstrip().endswith('"'):
                    block = None
        elif part or opened:
            block = opened
            if kind == "python":
                frame_indent = _indent(raw)

        if part:
            error.setdefault(part, []).append(line)
        after_gap = False

    if len(errors) > MAX_ERRORS:
        del errors[MAX_ERRORS // 2 : -MAX_ERRORS // 2]
    if len(lines_read) > MAX_PART_LINES:
        for error in errors:
            for lines in error.values():
                if len(lines) > MAX_PART_LINES:
                    del lines[MAX_PART_LINES // 2 : -MAX_PART_LINES // 2]
    return errors


@lru_cache(1024)  # Messages that differ still share paragraphs: a call log, a code frame.
def _read_lines(paragraph: str) -> tuple[_Line, ...]:
    return tuple(map(_read_line, tidy_lines(paragraph)))


@lru_cache(4096)
def _read_line(raw: str) -> _Line:
    line = raw.strip()[:MAX_LINE_LENGTH]
    if not (mark := _LINE_KIND.match(line)):
        return raw, line, None, None, None
    kind = mark.lastgroup or ""
    if part := _VALUE_PARTS.get(kind):
        is_open = _leaves_quote_open(raw.strip()[mark.end() :])
        return raw, line[mark.end() :], kind, part, part if is_open else None
    return raw, line, kind, _LINE_PARTS.get(kind), _BLOCKS.get(kind)


def _only_announces_timeout(error: Error) -> bool:
    return len(error) == 2 and len(text := error.get(_TEXT, [])) == 1 and bool(_DEADLINE.match(text[0]))


def _add_prose(error: Error, line: str) -> None:
    if _HEADLINE not in error:
        error[_HEADLINE], error[_TEXT] = [line], [line]
    elif _MATCHER_LINE.match(line) and "expect(" not in error[_HEADLINE][0]:
        # `expect(value, "note")` prints the note where the headline would stand.
        error[Part.NOTE] = error[_TEXT]
        error[_HEADLINE], error[_TEXT] = [line], [line]
    else:
        error[_TEXT].append(line)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _leaves_quote_open(value: str) -> bool:
    value = value.removeprefix("not ")
    return value.startswith('"') and (value == '"' or not value.endswith('"'))
