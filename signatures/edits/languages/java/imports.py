"""Finds the classes and static members that a Java file names."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from ...model.syntax import Statement
from ...tracing.tracer import Loader
from ...tracing.values import Scope
from ..class_tests import ClassCollector
from ..classes import Declared


@dataclass(slots=True)
class Imports:
    """One file's imports, as pairs of a package or class and a name in it, which may be `*`."""

    classes: list[tuple[str, str]] = field(default_factory=list)
    members: list[tuple[str, str]] = field(default_factory=list)

    def owners(self, member: str) -> list[str]:
        """Return the classes from which a static member may come."""
        named = [owner for owner, each in self.members if each == member]
        return named or [owner for owner, each in self.members if each == "*"]

    def meanings(self, identifier: str) -> list[str]:
        """Return the full names that a class's name may have. One in the file's package starts with a dot."""
        named = [f"{owner}.{each}" for owner, each in self.classes if each == identifier]
        return named or [
            f".{identifier}",
            *(f"{owner}.{identifier}" for owner, each in self.classes if each == "*"),
        ]


class Importer(ClassCollector):
    """Resolves names as Java does: by the file's imports, else in its package."""

    def __init__(self, file: str, load: Loader) -> None:
        super().__init__(file, load)
        self._imports: dict[str, Imports] = {}
        self._classes: dict[tuple[str, str], Declared | None] = {}

    def imports_of(self, file: str) -> Imports:
        return self._imports.setdefault(file, Imports())

    def import_name(self, statement: Statement, scope: Scope) -> None:
        kind, owner, member = (str(term.value) for term in statement.terms)
        imports = self.imports_of(statement.site.file)
        (imports.members if kind == "static" else imports.classes).append((owner, member))

    def find_class(self, identifier: str, scope: Scope) -> Declared | None:
        file = _file_of(scope)
        if not file or identifier.isupper():
            return None
        found = (self._load_class(file, each) for each in self.imports_of(file).meanings(identifier))
        return next(filter(None, found), None)

    def static_imports(self, member: str, scope: Scope) -> Iterable[Declared]:
        file = _file_of(scope)
        return filter(None, (self._load_class(file, each) for each in self.imports_of(file).owners(member)))

    def _load_class(self, importer: str, full_name: str) -> Declared | None:
        if (importer, full_name) not in self._classes:
            self._classes[importer, full_name] = None
            parts = full_name.split(".")
            outermost = next((at for at, part in enumerate(parts) if part[:1].isupper()), len(parts))
            scope, found = self.module(importer, ".".join(parts[: outermost + 1])), None
            for part in parts[outermost:]:
                value = scope.values.get(part) if scope else None
                found = value.ref if value and isinstance(value.ref, Declared) else None
                scope = self.statics(found) if found and part != parts[-1] else None
            self._classes[importer, full_name] = found
        return self._classes[importer, full_name]


def _file_of(scope: Scope) -> str:
    """Return the file whose code a scope belongs to."""
    while scope.parent:
        scope = scope.parent
    classes = (value.ref for value in scope.values.values() if isinstance(value.ref, Declared))
    return next((each.site.file for each in classes), "")
