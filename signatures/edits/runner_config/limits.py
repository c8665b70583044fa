"""Compares the settings that apply to every test of a project."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from ....core.patterns import searches
from ....sources.import_rules.javascript import JAVASCRIPT_IMPORTS
from ..changes import Finding, Kind
from ..model.syntax import Site
from .model import Limit, Project

_EFFECTS = {Kind.RETRY_ADDED: "repeats failed tests more often", Kind.TIMEOUT_RAISED: "gives tests more time"}
_OWN_CODE = re.compile(r"(?:\.|[@~#]/|src/)(?!.*\.(?![cm]?[jt]sx?$)\w{2,5}$)")


def loosened(had: Sequence[Project], has: Sequence[Project]) -> tuple[list[Finding], list[str]]:
    """Return a finding for each setting that now checks less, and a doubt for each that may."""
    findings, doubts = [], []
    earlier = {project.name: project for project in had}
    for project in has:
        origin = earlier.get(project.name) or (had[0] if len(had) == 1 else None)
        for key, new in project.limits.items():
            old = origin.limits.get(key) if origin else None
            if old is None or not (site := new.site or old.site):
                continue
            if _grew(old, new):
                effect = new.effect or _EFFECTS[new.kind]
                findings.append(_finding(new.kind, old.site, new.site, effect, site.file, key))
            elif not new.amounts and site.text != (old.site and old.site.text):
                doubts.append(
                    f"{site.file}:{site.line} has a setting whose effect only running it would tell."
                )
    return findings, doubts


def stubbed(source: str, had: Sequence[Project], has: Sequence[Project]) -> Iterator[Finding]:
    """Yield a finding for each new stub that replaces a module of the project which a spec imports."""
    known = {each.expression for project in had for each in project.stand_ins}
    for stub in (
        each for project in has for each in project.stand_ins if had and each.expression not in known
    ):
        for module in filter(_OWN_CODE.match, JAVASCRIPT_IMPORTS.modules(source)):
            if searches(stub.expression, module):
                effect = f"replaces {module} with a stub"
                yield _finding(Kind.SUBJECT_MOCKED, None, stub.site, effect, stub.site.file, stub.expression)


def _finding(kind: Kind, old: Site | None, new: Site | None, effect: str, file: str, key: str) -> Finding:
    return Finding(
        kind=kind,
        test="",
        file=file,
        line=new.line if new else None,
        before_line=old.line if old else None,
        before=old.text if old else "",
        after=new.text if new else "",
        reason=f"The runner's configuration {effect}.",
        anchor=f"{file}#{key}",
    )


def _grew(old: Limit, new: Limit) -> bool:
    if not old.amounts or not new.amounts:
        return False
    pairs = zip_longest(old.amounts, new.amounts, fillvalue=min(old.amounts, new.amounts, key=len)[0])
    if new.kind is not Kind.TIMEOUT_RAISED:
        return any(now > was for was, now in pairs)
    # A timeout of zero means none at all.
    return any(was != 0 and (now > was or now == 0) for was, now in pairs)
