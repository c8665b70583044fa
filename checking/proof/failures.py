"""Reads a runner's failure message: its telling line, and what sort of failure it is."""

import re

_LONGEST = 200
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_ADDRESS = re.compile(r"0x[0-9a-f]{6,}|pytest-\d+|\b\d+(?:\.\d+)? ?m?s\b|/tmp/\S+")
_TELLING = re.compile(r"^E +\S|^\s*(?:[\w.]*(?:Error|Exception)\b|assert\b|Failed:|panic\b)")
_COMPARED = re.compile(
    r"^\s*(?:(?:Expected|Received|Snapshot(?! name))[\w ]*: |[-+] (?!Expected|Received|Snapshot))"
)
_VALUE = re.compile(r"^\s*(?:left|right|expected|got|actual|but(?: was)?) *:", re.I)
_GO_PLACE = re.compile(r"^\s*[\w.-]+\.go:\d+:(?!\d)", re.MULTILINE)
# An edit above a test moves its lines, and a thread gets another number in each run.
_PLACE = re.compile(r"^thread '.*' .*panicked at .*:\d+:\d+:$|^\s*Error Trace:.*", re.MULTILINE)
_MISSING_NAME = re.compile(
    r"""(?:cannot import name|No module named|(?<!'NoneType' object )has no attribute|NameError: name"""
    r"""|does not have the attribute|unexpected keyword argument|fixture(?= '\w+' not found)"""
    r"""|uninitialized constant|cannot load such file --"""
    r"""|undefined (?:local variable or )?method(?! \S+ for nil)"""
    r"""|Cannot find module|does not provide an export named|Failed to (?:resolve import|load url))"""
    r""" ['"`]?(?:\w+::)*([\w./$@-]+)|([\w$]+)\)? is not (?:a function|a constructor|defined)"""
)
_WRONG_ARGUMENTS = re.compile(
    r"missing \d+ required|takes (?:from )?\d+ .*positional argument|wrong number of arguments"
    r"|(?:missing|unknown) keywords?: "
)
_NOT_FOUND = re.compile(
    r"waiting for|not found|unable to (?:find|locate)|strict mode violation|NoSuchElement"
    r"|Timeout|\bnull\b|\bNone(?:Type)?\b|undefined|IndexError|LookupError|KeyError|StopIteration|\[\]"
    r"|never found|found multiple|no match|no (?:such )?element",
    re.I,
)
_FOUND_ANOTHER_VALUE = re.compile(r'unexpected value "(?!hidden|0")|Received(?: string)?: +"')


def gist(message: str) -> str:
    """Return the line of a failure that says most, with the values that were compared."""
    lines = [line for line in _without_places(message).split("\n") if line.strip()]
    telling = next((line for line in lines if _TELLING.search(line)), None)
    first = re.sub(r"^E +|^(?:E +)?AssertionError: (?=assert )", "", telling or "".join(lines[:1]))
    first = first.replace("AssertionError: assert ", "assert ")
    compared = [line for line in lines if _COMPARED.search(line)][:2] if "expect(" in first else []
    if not compared:
        compared = [line for line in lines if _VALUE.search(line) and line.strip() != first.strip()][:2]
    text = "; ".join(part.strip() for part in [first.partition(" // ")[0], *compared])
    # Runners align values with spaces, but inside a quoted value the spaces may be the very difference.
    text = re.sub(r"""('[^']*'|"[^"]*")|\s+""", lambda found: found[1] or " ", text)
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…"


def _without_places(message: str) -> str:
    return _GO_PLACE.sub("", _PLACE.sub("", _COLOUR.sub("", message)))


def is_same_failure(first: str, second: str) -> bool:
    # A Go test's log has no line that is known to be the failure.
    told = _without_places if _GO_PLACE.search(first) else gist
    return _ADDRESS.sub("", told(first)) == _ADDRESS.sub("", told(second))


def missing_name(message: str) -> str | None:
    """Return the module, function or argument that a test failed to find."""
    found = _MISSING_NAME.search(gist(message))
    return re.split(r"[./]", re.sub(r"\.[cm]?[jt]sx?$", "", found[1] or found[2]))[-1] if found else None


def has_wrong_arguments(message: str) -> bool:
    return bool(_WRONG_ARGUMENTS.search(gist(message)))


def is_mismatch(message: str) -> bool:
    """Return whether a test failed since it does not fit the code's names or arguments."""
    return bool(missing_name(message)) or has_wrong_arguments(message)


def found_no_element(message: str) -> bool:
    """Return whether a test may have failed to find an element, and did not just see a wrong value in it."""
    text = _COLOUR.sub("", message)
    said = text if "locator" in text else gist(text)
    return bool(_NOT_FOUND.search(said)) and not _FOUND_ANOTHER_VALUE.search(text)
