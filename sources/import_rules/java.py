"""The imports of Java. A class of the file's own package, which needs no import, is named `.Class`."""

import posixpath
import re
from collections.abc import Iterator

from . import ImportRules, folders_above

_IMPORT = re.compile(r"^[ \t]*import\s+(?:static\s+)?((?:[a-z_]\w*\.)+)([A-Z]\w*|\*)", re.MULTILINE)
_USED_CLASS = re.compile(r"\b(?:extends|implements|new)\s+([A-Z]\w*)|(?<![\w.])([A-Z]\w*[a-z]\w*)\.[a-zA-Z]")
_LIBRARIES = ("java.", "javax.", "org.junit.", "org.testng.", "org.assertj.", "org.mockito.", "org.hamcrest.")
# Only test code is followed, so another module's classes are looked for only in its test folders.
_TEST_ROOTS = ("test/java", "testFixtures/java", "test")


def _modules(source: str) -> list[str]:
    imports = [each for each in _IMPORT.findall(source) if not each[0].startswith(_LIBRARIES)]
    used = {first or second for first, second in _USED_CLASS.findall(source)} - {each for _, each in imports}
    packages = [".", *(package for package, each in imports if each == "*")]
    return [
        *(package + each for package, each in imports if each != "*"),
        *(package + each for package in packages for each in sorted(used)),
    ]


def _file(module: str) -> str:
    return f"{module.strip('.').replace('.', '/')}.java"


def _paths(importer: str, module: str) -> Iterator[str]:
    if module.startswith("."):
        yield posixpath.join(posixpath.dirname(importer), _file(module))
    elif not module.startswith(_LIBRARIES):
        yield from (posixpath.join(root, _file(module)) for root in folders_above(importer))


def _endings(module: str) -> Iterator[str]:
    if not module.startswith((".", *_LIBRARIES)):
        yield from (f"{root}/{_file(module)}" for root in _TEST_ROOTS)


JAVA_IMPORTS = ImportRules(_modules, _paths, _endings, r"\b(?:NAME)\b")
