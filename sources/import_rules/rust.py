"""The imports of Rust. Only those of test code are resolved, since no other module is followed."""

import posixpath
import re
from collections.abc import Iterator

from . import ImportRules, folders_above

_MODULE = re.compile(r'(?:#\[path *= *"(.+?)"\]\s*)?(?:pub(?:\(\w+\))? )?\bmod (\w+);')
_USE = re.compile(r"\buse\s+([\w:{}*,\s]+);")
_PATH = re.compile(r"\b(?:crate|super)(?:::[a-z]\w*)+(?=::)")
_TOKEN = re.compile(r"\bas\s+\w+|\w+|[{},*]")
_TEST_CODE = re.compile(r"test|e2e")


def used_paths(tree: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Yield each local name that the text after `use` declares, with the segments of its path."""
    prefixes: list[tuple[str, ...]] = [()]
    path: tuple[str, ...] = ()
    local = ""
    for token in (*_TOKEN.findall(tree), ","):
        if token == "{":
            prefixes.append(prefixes[-1] + path)
        elif token in ",}":
            whole = tuple(segment for segment in prefixes[-1] + path if segment != "self")
            if path and whole:
                yield local or whole[-1], whole
            if token == "}" and len(prefixes) > 1:
                prefixes.pop()
        elif len(token.split()) > 1:
            local = token.split()[1]
            continue
        else:
            path += (token,)
            continue
        path, local = (), ""


def _modules(source: str) -> list[str]:
    modules = [file or module for file, module in _MODULE.findall(source)] + _PATH.findall(source)
    for tree in _USE.findall(source):
        for _, path in used_paths(tree):
            modules += ["::".join(path[:-1]), "::".join(path)]
    return [module for module in dict.fromkeys(modules) if module and not module.startswith("std::")]


def _candidates(importer: str, module: str) -> Iterator[str]:
    folder = posixpath.dirname(importer)
    if module.endswith(".rs"):
        yield posixpath.normpath(posixpath.join(folder, module))
        return
    inner = [segment for segment in module.split("::") if segment not in ("crate", "super", "self")]
    if not inner:
        yield from (posixpath.join(folder, "mod.rs"), f"{folder}.rs", posixpath.join(folder, "main.rs"))
        return
    # The crate's root is not known, so each folder above is tried.
    for root in folders_above(importer):
        base = posixpath.join(root, *inner)
        yield from (f"{base}.rs", f"{base}/mod.rs")


def _paths(importer: str, module: str) -> Iterator[str]:
    return filter(_TEST_CODE.search, _candidates(importer, module))


def _endings(module: str) -> Iterator[str]:
    """Yield the files of a crate of test helpers in the same workspace."""
    crate, *inner = module.split("::")
    for folder in (crate, crate.replace("_", "-")) if _TEST_CODE.search(crate) else ():
        base = posixpath.join(folder, "src", *inner)
        yield from (f"{base}.rs", f"{base}/mod.rs") if inner else (f"{base}/lib.rs",)


RUST_IMPORTS = ImportRules(_modules, _paths, _endings, r"\b(?:NAME)(?:::|;|\.rs)")
