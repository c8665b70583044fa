"""How each language spells its imports, and the paths that an imported name may stand for."""

import posixpath
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class ImportRules:
    modules: Callable[[str], list[str]]
    """The names that a text imports. Found by pattern, since a file that does not parse has imports too."""
    paths: Callable[[str, str], Iterator[str]]
    """For an importing file and a name, the paths to try, best first."""
    endings: Callable[[str], Iterator[str]]
    """How the path may end if the name starts at a root that no captured setting gives."""
    mention: str
    """A pattern for a line that may import a module whose name ends in NAME."""
    has_aliases: bool = False
    """Whether tsconfig.json applies."""
    packages: Callable[[str, str], Iterable[str]] = lambda importer, module: ()
    """For a name that stands for many files, how their paths may start, best first.

    `a/b/` means the language's files in that folder, and `a/b/**` those below it too.
    What follows `**` is how their paths end.
    """


def folders_above(path: str) -> Iterator[str]:
    """Yield each folder that holds the path, nearest first."""
    while (folder := posixpath.dirname(path)) != path:
        yield folder
        path = folder
