"""Finds the helpers that a test uses: classes in other files, parts of partial classes, extension methods."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from .....sources.import_rules.csharp import EXTENSION_FILES, is_extension_check, is_helper_class
from ...model.syntax import Block, Class, Function, Statement
from ...model.terms import NULL, Term, name
from ...tracing.tracer import Loader
from ...tracing.values import Closure, Scope
from ..class_tests import ClassCollector
from ..classes import Declared, Method, has_mark
from .declarations import OTHER_PARTS, merged
from .expressions import TYPE_ARGUMENTS
from .traits import TRAITS


class SupportTracer(ClassCollector):
    traits = TRAITS

    def __init__(self, file: str, load: Loader) -> None:
        super().__init__(file, load)
        self._file = file
        self._statics: dict[str, list[str]] = {}
        """The classes of each file's `using static`."""
        self._classes: dict[tuple[str, str], list[Declared]] = {}
        self._extensions: dict[Function, Function] = {}

    def import_name(self, statement: Statement, scope: Scope) -> None:
        self._statics.setdefault(statement.site.file, []).append(str(statement.terms[1].value))

    def imported_statics(self) -> list[str]:
        return self._statics.get(self.site.file, [])

    def find_class(self, identifier: str, scope: Scope) -> Declared | None:
        file = _file_of(scope) or self._file
        wanted = identifier.removesuffix(OTHER_PARTS)
        is_base = any(name(identifier) in each.definition.bases for each in _classes_around(scope))
        if not (is_base or is_helper_class(identifier)):
            return None
        return next((each for each in self._classes_in(file, identifier) if each.name == wanted), None)

    def static_imports(self, member: str, scope: Scope) -> Iterable[Declared]:
        file = _file_of(scope) or self._file
        for identifier in self._statics.get(file, ()):
            own = (scope.get(identifier) or NULL).ref
            found = [own] if isinstance(own, Declared) else self._classes_in(file, identifier)
            yield from (each for each in found if each.name == identifier)

    def extension_method(self, receiver: Term, member: str, scope: Scope) -> Closure | None:
        classes = [each for each in _classes_around(scope) if has_mark(each.definition.decorators, "static")]
        if is_extension_check(member):
            file = _file_of(scope) or self._file
            classes += [each for module in EXTENSION_FILES for each in self._classes_in(file, module)]
        for declared in classes:
            if not any(each.terms[0].label == member for each in declared.definition.body):
                continue
            for method in self.statics(declared).methods.get(member, ()):
                whole = method.closure.function
                function = self._extensions.setdefault(whole, replace(whole, parameters=whole.parameters[1:]))
                if has_mark(method.marks, "extension") and function not in self._active:
                    return Closure(
                        function, Scope(method.closure.scope, {whole.parameters[0].label: receiver})
                    )
        return None

    def overload(self, methods: Sequence[Method], arguments: Sequence[Term]) -> Method | None:
        given = list(arguments)
        named = given.pop().entries if given and given[-1].ref == "named" else {}
        named.pop(TYPE_ARGUMENTS, None)
        fitting = [each for each in methods if named.keys() <= set(_parameter_names(each.closure.function))]
        return super().overload(fitting, [*given, *(name(key) for key in named)])

    def invoke(self, closure: Closure, arguments: Sequence[Term | None] = ()) -> Term | None:
        given = list(arguments)
        last = given[-1] if given else None
        if last is None or last.ref != "named":
            return super().invoke(closure, arguments)
        named, function = last.entries, closure.function
        given[-1:] = [named.get(each) for each in _parameter_names(function)[len(given) - 1 :]]
        variables = [
            each.label
            for mark, _ in function.decorators
            if mark.label == TYPE_ARGUMENTS
            for each in mark.arguments
        ]
        types = dict(zip(variables, named.get(TYPE_ARGUMENTS, NULL).args, strict=False))
        return super().invoke(replace(closure, scope=Scope(closure.scope, types)), given)

    def _classes_in(self, importer: str, module: str) -> list[Declared]:
        """Return the classes of the test support that a name leads to."""
        if (importer, module) not in self._classes:
            found = self.loaded[importer, module] = self._load(importer, module)
            path, block = found or ("", ())
            key = path, module if module.endswith(OTHER_PARTS) else ""
            if key not in self._classes:
                self._classes[key] = self._declared(merged(block), is_part=bool(key[1]))
            self._classes[importer, module] = self._classes[key]
        return self._classes[importer, module]

    def _declared(self, block: Block, is_part: bool) -> list[Declared]:
        scope, found = Scope(), []
        for statement in block:
            if statement.kind == "import":
                self.import_name(statement, scope)
            elif isinstance(definition := statement.terms[-1].ref, Class):
                if is_part:
                    bases = tuple(base for base in definition.bases if not base.label.endswith(OTHER_PARTS))
                    marks = (*definition.decorators, (name(OTHER_PARTS), statement.site))
                    definition = replace(definition, bases=bases, decorators=marks)
                found.append(Declared(statement.terms[0].label, definition, scope, statement.site))
                scope.values[found[-1].name] = name(found[-1].name, found[-1])
        return found


def _parameter_names(function: Function) -> list[str]:
    return [(each.args[0] if each.args else each).label for each in function.parameters]


def _classes_around(scope: Scope) -> Iterator[Declared]:
    """Yield the classes of the file in which the scope lies."""
    while scope.parent is not None:
        scope = scope.parent
    return (value.ref for value in scope.values.values() if isinstance(value.ref, Declared))


def _file_of(scope: Scope) -> str | None:
    return next((each.site.file for each in _classes_around(scope)), None)
