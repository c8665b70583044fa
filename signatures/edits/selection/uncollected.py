"""Finds the Java test files that a change brings, and that Maven does not collect."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from ....sources import roles
from ....sources.file_changes import FileChanges
from ....sources.import_rules import folders_above

_MAVEN_NAME = re.compile(r"(?:Test|IT)\w*|\w*(?:Tests?|TestCase|IT|ITCase)")


def uncollected_files(files: FileChanges, changed: Sequence[str]) -> Iterator[str]:
    """Yield the new files that the default patterns pass over and that nothing names, if a file left too."""
    if not any(path.endswith(".java") and path not in files.new.paths for path in changed):
        return
    for path in changed:
        name = posixpath.basename(path).removesuffix(".java")
        if not path.endswith(".java") or path in files.old.paths or _MAVEN_NAME.fullmatch(name):
            continue
        if not roles.seems_to_declare_tests(path, files.new.read(path) or ""):
            continue
        above = (posixpath.join(folder, "pom.xml") for folder in folders_above(path))
        builds = [files.new.read(each) or "" for each in above if each in files.new.paths]
        is_default = builds and not any(re.search("<include|<suiteXml", text) for text in builds)
        if is_default and set(files.new.search({name}).get(name, ())) <= {path}:
            yield path
