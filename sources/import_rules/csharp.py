"""The helpers of C# tests. `using` names no file, so a class is sought in the file that has its name."""

import posixpath
import re
from collections.abc import Iterator

from . import ImportRules, folders_above

EXTENSION_FILES = ("*Extensions", "*Assertions", "*Helpers")
"""Names for the files that end so, in which extension methods are sought."""

_HELPER = re.compile(r"\w*(?:Test|Assert|Verif|Helper|Util|Fixture|Harness|Check|Expectations)\w*|\w+Page")
_EXTENSION_CHECK = re.compile(r"(?:Should|Assert|Verify|Expect|Must|Check|Ensure|Validate|Have)[A-Z]\w*")
_CLASS = re.compile(r"\b(partial\s+)?class\s+(\w+)[^:{;]*(?::\s*([\w.]+))?")
_USING_STATIC = re.compile(r"\busing\s+static\s+([\w.]+)")
_TEST_FOLDER = re.compile(r"[Tt]est|[Ss]pecs?\b")


def is_helper_class(identifier: str) -> bool:
    """Return whether a class is named like test support. Others are the product's, and are not followed."""
    return identifier != "Assert" and _HELPER.fullmatch(identifier) is not None


def is_extension_check(method: str) -> bool:
    return _EXTENSION_CHECK.fullmatch(method) is not None


def _modules(source: str) -> list[str]:
    names = dict.fromkeys(re.findall(r"(?<![\w.])[A-Z]\w*(?=[.(<)])", source))
    modules = [*filter(is_helper_class, names), *_USING_STATIC.findall(source)]
    modules = [module.rpartition(".")[2] for module in modules]
    for partial, identifier, base in _CLASS.findall(source):
        modules += [f"{identifier}."] if partial else []
        modules += [base.rpartition(".")[2]] if base else []
    if any(map(is_extension_check, set(re.findall(r"\.([A-Z]\w+)[(<]", source)))):
        modules += EXTENSION_FILES
    return modules


def _packages(importer: str, module: str) -> Iterator[str]:
    if module.endswith("."):
        yield posixpath.join(posixpath.dirname(importer), module)
    elif module in EXTENSION_FILES:
        yield from (f"{each}/*{module}.cs" for each in folders_above(importer) if _TEST_FOLDER.search(each))


def _endings(module: str) -> Iterator[str]:
    if module.isidentifier():
        yield f"{module}.cs"


CSHARP_IMPORTS = ImportRules(
    _modules, lambda importer, module: iter(()), _endings, r"\b(?:NAME)\b", packages=_packages
)
