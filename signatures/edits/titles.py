"""Matches a title as a runner reports it to the title that the source gives."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from ...core.names import TITLE_SEPARATOR

_JOINERS = re.compile(rf"{TITLE_SEPARATOR}| > |::|\s+")
_CALL = re.compile(rf"((?:\w+{TITLE_SEPARATOR})*\w+)[(\[].*[)\]]")


def find_title(reported: str, titles: Sequence[str]) -> list[int]:
    """Return the positions of the titles that fit best: several if the report cannot tell them apart."""
    if exact := [at for at, title in enumerate(titles) if title == reported]:
        return exact
    wanted = _flat(reported)
    whole = [_flat(title) for title in titles]
    names = [_flat(title.rpartition(TITLE_SEPARATOR)[2]) for title in titles]
    for fits in (_same, _fills, _same_function):
        for forms in (whole, names):
            if found := [at for at, form in enumerate(forms) if fits(wanted, form)]:
                return found
    # A runner may put the file, module or project in front.
    for forms in (whole, names):
        if found := [at for at, each in enumerate(forms) if reported.endswith(TITLE_SEPARATOR + each)]:
            return found
    for form in _other_spellings(reported):
        if found := [at for at, each in enumerate(whole) if form == each]:
            return found
        if found := [at for at, each in enumerate(whole) if _fills(form, each)]:
            return found
    if call := _CALL.fullmatch(reported):
        return find_title(call[1], titles)
    return []


def _other_spellings(reported: str) -> list[str]:
    """Return the title with `/` taken for a separator, then without more and more of its module path."""
    steps = reported.split("::")
    return [_flat(reported.replace("/", " ")), *(_flat(" ".join(steps[at:])) for at in range(1, len(steps)))]


def _flat(title: str) -> str:
    return _JOINERS.sub(" ", title).strip()


def _same(wanted: str, title: str) -> bool:
    # Vitest quotes the strings that it fills in.
    return wanted.replace("'", "") == title.replace("'", "")


def _fills(wanted: str, title: str) -> bool:
    return "*" in title and fnmatchcase(wanted, re.sub(r"[\[?]", r"[\g<0>]", title))


def _same_function(wanted: str, title: str) -> bool:
    return wanted.endswith("]") and wanted.partition("[")[0] == title.partition("[")[0]
