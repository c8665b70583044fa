"""Follows code that is made of classes: implicit `this`, overloads, inheritance and nesting.

A lowering declares in a class's body each field (see `field_of`), method, constructor (under the traits'
`constructor_name`) and nested class. Modifiers such as `static` and `abstract` are among the decorators, as
names. A parameter is a name whose `ref` is its type's name, within `default` or `spread` where that applies.
`new T(a)` is the term `new(T, a)`, and the base class's instance is `super`.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from ..model.syntax import Class, Function, Site, Statement
from ..model.terms import Term, attr, call, name, node
from ..tracing.flow import run_block
from ..tracing.recorder import Flow
from ..tracing.tracer import Tracer
from ..tracing.values import Closure, Scope, member_of

Mark = tuple[Term, Site]
"""An annotation, an attribute or a modifier."""

_MAX_LINEAGE = 24
_MAX_NESTED_OBJECTS = 3
_LITERAL_TYPES = {
    str: {"string", "charsequence", "char"},
    bool: {"boolean", "bool"},
    int: {"int", "integer", "long", "short", "byte", "double", "float", "decimal"},
    float: {"double", "float", "decimal"},
}
_PRIMITIVES = set().union(*_LITERAL_TYPES.values())


@dataclass(eq=False, slots=True)
class Declared:
    """A class, with the names around it. Its body is read only when it is used."""

    name: str
    definition: Class
    scope: Scope
    site: Site
    lineage: "list[Declared] | None" = None
    statics: "Members | None" = None


@dataclass(frozen=True, slots=True)
class Method:
    name: str
    closure: Closure
    owner: Declared

    @property
    def marks(self) -> tuple[Mark, ...]:
        return self.closure.function.decorators


@dataclass(eq=False, slots=True)
class Members(Scope):
    """The fields and methods of an object or a class, as the code of one of its classes sees them."""

    methods: dict[str, list[Method]] = field(default_factory=dict)
    """The overloads of each name; those of a subclass come first."""
    owner_class: Declared | None = None


@dataclass(frozen=True, slots=True)
class _Called:
    """The `ref` of a term that is about to be called with these arguments."""

    arguments: tuple[Term, ...]


def field_of(identifier: str, value: Term | None, marks: Iterable[Mark], site: Site) -> Statement:
    """Return a field's declaration. One without a value stands for itself."""
    return Statement("declare", site, (name(identifier, tuple(marks)), value or name(identifier)))


def marks_of_field(declaration: Statement) -> tuple[Mark, ...]:
    marks = declaration.terms[0].ref if declaration.kind == "declare" else None
    return marks if isinstance(marks, tuple) else ()


def has_mark(marks: Iterable[Mark], *labels: str) -> bool:
    return any(mark.label in labels for mark, _ in marks)


class ClassTracer(Tracer):
    """A tracer for languages in which all code lies in classes."""

    _building = 0

    def find_class(self, identifier: str, scope: Scope) -> Declared | None:
        """Return the class of the test support that code in this scope can name without declaring it."""
        return None

    def static_imports(self, member: str, scope: Scope) -> Iterable[Declared]:
        """Return the classes whose static member of this name code in this scope may use unqualified."""
        return ()

    def extension_method(self, receiver: Term, member: str, scope: Scope) -> Closure | None:
        """Return the helper that is called as if it were a method of the receiver."""
        return None

    def evaluate(self, term: Term, scope: Scope) -> Term:
        if isinstance(term.ref, _Called):
            return self._callee(term, term.ref.arguments, scope)
        if term.op == "name":
            return scope.get(term.label) or self._outside(term, scope)
        if term.op == "attr":
            owner = self.evaluate(term.args[0], scope)
            members = self.members_of(owner)
            return (members and members.values.get(term.label)) or member_of(owner, term.label)
        if term.op == "class" and isinstance(term.ref, Class):
            return name(str(term.value), Declared(str(term.value), term.ref, scope, self.site))
        if term.op == "new":
            return self._new(term, scope)
        return super().evaluate(term, scope)

    def rewrite_call(self, written: Term, scope: Scope) -> Term:
        callee = written.args[0]
        if callee.op not in ("name", "attr"):
            return written
        called = Term(callee.op, callee.value, callee.args, _Called(written.arguments))
        return Term("call", None, (called, *written.arguments), written.ref)

    def bind(self, pattern: Term, value: Term | None, scope: Scope, declare: bool = True) -> None:
        super().bind(pattern.args[0] if pattern.op == "spread" else pattern, value, scope, declare)

    def invoke(self, closure: Closure, arguments: Sequence[Term | None] = ()) -> Term | None:
        parameters = closure.function.parameters
        if parameters and parameters[-1].op == "spread":
            fixed = len(parameters) - 1
            rest = [each for each in arguments[fixed:] if each]
            if len(rest) != 1 or rest[0].op != "list":
                arguments = [*arguments[:fixed], node("list", *rest)]
        return super().invoke(closure, arguments)

    def lineage(self, declared: Declared) -> list[Declared]:
        """Return the class and those of its ancestors that can be read, nearest first."""
        if declared.lineage is None:
            declared.lineage = found = [declared]
            for written in declared.definition.bases:
                if isinstance(base := self.evaluate(written, declared.scope).ref, Declared):
                    found += [each for each in self.lineage(base) if each not in found]
            del found[_MAX_LINEAGE:]
        return declared.lineage

    def members_of(self, owner: Term) -> Members | None:
        if isinstance(owner.ref, Declared):
            return self.statics(owner.ref)
        return owner.ref if isinstance(owner.ref, Members) else None

    def statics(self, declared: Declared) -> Members:
        """Return a class's methods, nested classes and static fields, which are the same for every test."""
        if declared.statics is None:
            views = self._views(declared, declared.scope, None)
            declared.statics = views[-1]
            saved = self.steps, self.flow, self.site, self._overwritten, self._active
            self.steps, self.flow, self._overwritten, self._active = [], Flow(), [], []
            for view in views:
                self._initialise(view, static=True)
            self.steps, self.flow, self.site, self._overwritten, self._active = saved
        return declared.statics

    def instance(self, declared: Declared, outer: Scope | None = None, this: Term | None = None) -> Members:
        """Return a new object with its fields set. `this` is given for any but the test's own object."""
        site, statics = self.site, self.statics(declared)
        views = self._views(declared, outer or declared.scope, this or name("this"))
        views[-1].values.update(statics.values | views[-1].values)
        for view in views:
            self._initialise(view, static=False, helper=this)
        self.site = site
        return views[-1]

    def construct(self, members: Members, arguments: Sequence[Term] | None = None) -> None:
        """Follow the constructors, base class first. Without arguments, parameters stand for themselves."""
        constructors = members.methods.get(self.traits.constructor_name, [])
        for owner in reversed(dict.fromkeys(each.owner for each in constructors)):
            own = [each for each in constructors if each.owner is owner]
            given = arguments if owner is members.owner_class else None
            if chosen := own[0] if given is None else self.overload(own, given):
                self.invoke(chosen.closure, given or ())

    def overload(self, methods: Sequence[Method], arguments: Sequence[Term]) -> Method | None:
        """Return the method that fits the arguments best. One that is running hands on to another."""
        fitting = [each for each in methods if _accepts(each.closure.function, len(arguments))]

        def rank(method: Method) -> tuple[bool, int, bool]:
            function = method.closure.function
            is_variadic = any(each.op == "spread" for each in function.parameters)
            fit = sum(map(_fit, function.parameters, arguments))
            return all(function is not other for other in self._active), fit, not is_variadic

        return max(fitting, key=rank, default=None)

    def methods_named(self, identifier: str, scope: Scope) -> Iterator[Method]:
        """Yield the methods that an unqualified name may mean, innermost class first."""
        around: Scope | None = scope
        while around is not None:
            if isinstance(around, Members):
                yield from around.methods.get(identifier, ())
            around = around.parent
        for declared in self.static_imports(identifier, scope):
            yield from self.statics(declared).methods.get(identifier, ())

    def _views(self, declared: Declared, outer: Scope, this: Term | None) -> list[Members]:
        """Return one scope for each class of the lineage, base first. They share their members."""
        values: dict[str, Term] = {}
        methods: dict[str, list[Method]] = {}
        views = []
        for each in reversed(self.lineage(declared)):
            inherited = Members(None, values, {key: list(known) for key, known in methods.items()})
            around = Scope(outer if each is declared else each.scope, {"super": name("super", inherited)})
            views.append(view := Members(around, values, methods, each))
            for statement in reversed(each.definition.body):
                value = statement.terms[-1] if statement.kind == "declare" else None
                if value and value.value and isinstance(value.ref, Function):
                    method = Method(statement.terms[0].label, Closure(value.ref, view), each)
                    methods.setdefault(method.name, []).insert(0, method)
                elif value and isinstance(value.ref, Class) and this is None:
                    inner = Declared(str(value.value), value.ref, view, statement.site)
                    values[inner.name] = name(inner.name, inner)
        if this is not None:
            values["this"] = Term(this.op, this.value, this.args, views[-1])
        return views

    def _initialise(self, view: Members, static: bool, helper: Term | None = None) -> None:
        for statement in view.owner_class.definition.body if view.owner_class else ():
            if statement.kind != "declare":
                if not static:
                    run_block(self, (statement,), Scope(view))
                continue
            target, written = statement.terms
            marks = marks_of_field(statement)
            if (written.value and written.op in ("func", "class")) or static != has_mark(
                marks, "static", "const"
            ):
                continue
            self.site = statement.site
            value = target if written == target else self.evaluate(written, view)
            is_fixed = has_mark(marks, "final", "const", "readonly")
            # Code that is not followed may fill a collection, and may change a helper's counter or flag.
            if (
                value == target
                or (value.op in ("list", "dict") and not value.args)
                or (value.op == "lit" and not is_fixed and (helper is not None or not value.value))
            ):
                value = attr(helper, target.label) if helper else name(target.label)
            view.values[target.label] = value

    def _outside(self, term: Term, scope: Scope) -> Term:
        if not term.label[:1].isupper():
            return term
        for declared in self.static_imports(term.label, scope):
            if found := self.statics(declared).values.get(term.label):
                return found
        known = self.find_class(term.label, scope)
        return name(term.label, known) if known else term

    def _callee(self, callee: Term, arguments: tuple[Term, ...], scope: Scope) -> Term:
        label = callee.label
        if callee.op == "name":
            if (local := scope.get(label)) and isinstance(local.ref, Closure):
                return local
            method = self.overload(list(self.methods_named(label, scope)), arguments)
            return name(label, method and method.closure)
        owner = self.evaluate(callee.args[0], scope)
        if isinstance(owner.ref, Closure):
            return owner  # A lambda is called through its interface's one method.
        members = self.members_of(owner)
        method = self.overload(members.methods.get(label, ()), arguments) if members else None
        closure = method.closure if method else self.extension_method(owner, label, scope)
        # A helper is the same whether or not its class or `this` is named.
        return (
            name(label, closure) if method and owner.op == "name" else Term("attr", label, (owner,), closure)
        )

    def _new(self, term: Term, scope: Scope) -> Term:
        declared = self.evaluate(term.args[0], scope).ref
        created = name(term.args[0].label)
        if not isinstance(declared, Declared) or self._building >= _MAX_NESTED_OBJECTS:
            return self._call(call(Term("name", created.value, ref=_Called(())), *term.args[1:]), scope)
        arguments = [self.evaluate(argument, scope) for argument in term.args[1:]]
        self._building += 1
        members = self.instance(declared, this=call(created, *arguments))
        self.construct(members, arguments)
        self._building -= 1
        return members.values["this"]


def _accepts(function: Function, count: int) -> bool:
    kinds = [parameter.op for parameter in function.parameters]
    required = len(kinds) - kinds.count("default") - kinds.count("spread")
    return required <= count and (count <= len(kinds) or "spread" in kinds)


def _fit(parameter: Term, argument: Term) -> int:
    """Return 1 if the argument is plainly of the parameter's type, -1 if it plainly is not, else 0."""
    kind = str((parameter.args[0] if parameter.args else parameter).ref).lower()
    if argument.op == "lit" and argument.value is not None:
        return 1 if kind in _LITERAL_TYPES[type(argument.value)] else 0 if kind == "object" else -1
    if argument.op in ("new", "func", "list") and kind in _PRIMITIVES:
        return -1
    return int(argument.op == "new" and argument.args[0].label.lower() == kind)
