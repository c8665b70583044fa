"""Evaluates what is particular to Go: literals of structs, several results, errors and `range`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from .....sources.import_rules.go import is_support_package
from ...model.quantifiers import EACH
from ...model.suite import Role
from ...model.syntax import Function, Site
from ...model.terms import FALSE, NULL, TRUE, Term, attr, call, lit, mapping, name, node
from ...tracing.guards import guards_for, unchecked_guards
from ...tracing.outcomes import statements_in
from ...tracing.recorder import Flow
from ...tracing.tracer import Loader, Tracer
from ...tracing.values import Closure, Scope, fold_constants, is_literal_list, item_of, member_of
from .packages import Package, package_of
from .results import all_held, failures_of, result_of
from .standard import (
    COMPARISONS,
    KEYS,
    MILLISECONDS,
    NUMBER_TYPE,
    STATUSES,
    compared,
    error_of,
    is_settled,
    opposite,
)
from .traits import TRAITS

HANDLE = name("t")
"""The `*testing.T` of the running test, whatever it is called."""
_ERROR_NAME = re.compile(r"err(?:or)?\d*|err[A-Z]\w*|\w*Err(?:or)?\d*|[a-z]err")
_FAKE_NAME = re.compile(r"(?i)fake|mock|stub|spy")
_MAX_SEARCHED_SIZE = 2_000
_MAX_TYPE_DEPTH = 4
CAST = object()
"""The `ref` of the type in `v, ok := x.(T)`, where `ok` only guards the use of `v`."""


@dataclass(eq=False, slots=True)
class Struct(Scope):
    """What a struct's literal does not list: its methods, its later assignments and its type."""

    label: str = ""
    zeros: dict[str, Term] = field(default_factory=dict)
    """Only for a table's row, which nothing writes to: the values of the fields that it may leave out."""


class GoValues(Tracer):
    traits = TRAITS

    def __init__(self, file: str, load: Loader) -> None:
        super().__init__(file, load)
        self._packages: dict[str, Package | None] = {}
        self._returned: list[tuple[Term, frozenset[Term]]] = []
        self.failures: dict[Function | Term, list[tuple[Site, Term]]] = {}
        """For a function that was followed, and for its call: the conditions on which it makes an error."""
        self._callbacks = 0
        self._declared_under: dict[tuple[Scope, str], frozenset[Term]] = {}

    def evaluate(self, term: Term, scope: Scope) -> Term:
        args = term.args
        match term.op:
            case "name":
                return self.lookup(str(term.value), scope) or term
            case "attr":
                return self._member(self.evaluate(args[0], scope), str(term.value))
            case "variable":
                return name(str(term.value), term.ref)
            case "type":
                return term
            case "composite":
                return self._composite(term, NULL, scope, in_table=False)
            case "address":
                return self.evaluate(args[0], scope)
            case "as":
                return self.evaluate(args[0], scope)
            case "<<":
                base, shift = (self.evaluate(each, scope) for each in args)
                if isinstance(base.value, int) and isinstance(shift.value, int) and 0 <= shift.value < 64:
                    return lit(base.value << shift.value)
                return node("<<", base, shift)
            case "index":
                whole, key = (self.evaluate(each, scope) for each in args)
                is_set = bool(whole.entries) and set(whole.entries.values()) == {TRUE} and key.op != "lit"
                return _has_key(whole, key) if is_set else item_of(whole, key)
            case "sorted":
                items = self.evaluate(args[0], scope)
                # A variable that the test fills itself, as from a map, has no order to lose.
                return items if items.op in ("list", "name") else call(name("sorted"), items)
            case "several":
                return self._several(args[0], scope)
            case "results":
                values = [self.evaluate(arg, scope) for arg in args]
                value = values[0] if len(values) == 1 else node("tuple", *values)
                self._returned.append((value, self.flow.guards))
                return value
            case "range" | "attempts":
                rows = _rows(self.evaluate(args[0], scope))
                return call(name("range"), rows) if term.op == "attempts" and rows.op != "list" else rows
            case "not":
                return opposite(self.evaluate(args[0], scope))
            case "and" | "or":
                return self._junction(term, scope)
            case op if op in COMPARISONS:
                left, right = (self.evaluate(each, scope) for each in args)
                if op in ("==", "!=") and args[1] in (NULL, lit("")) and _is_given(args[0], left, scope):
                    return lit(op == "!=")
                return compared(op, left, right)
            case "call":
                value = super().evaluate(term, scope)
                if value.op == "call" and value.args[0].op == "func":
                    closure, value = value.args[0].ref, call(name(str(value.args[0].value)), *value.arguments)
                    self._note_helper(closure, value)
                return value
        return super().evaluate(term, scope)

    def lookup(self, identifier: str, scope: Scope) -> Term | None:
        """Return the value of a name that the tests declare or import."""
        if found := scope.get(identifier):
            return found
        package = package_of(scope)
        if statement := package.declarations.get(identifier):
            package.values[identifier] = name(identifier)  # It may refer to itself.
            outer = self.steps, self.flow, self.site
            self.steps, self.flow = [], Flow()
            value = self.evaluate(statement.terms[1], package)
            self.steps, self.flow, self.site = outer
            if value.args or value.op not in ("list", "dict"):
                package.values[identifier] = value
            return package.values[identifier]
        if statements := package.imports.get(identifier):
            path, usual = (str(each.value) for each in statements[-1].terms[1:])
            return name(usual, self._package(statements[-1].site.file, path) or path)
        for statement in package.imports.get(".", ()):
            other = self._package(statement.site.file, str(statement.terms[1].value))
            if other and identifier in other.declarations:
                return self.lookup(identifier, other)
        return None

    def _package(self, importer: str, path: str) -> Package | None:
        if path not in self._packages:
            found = self._load(importer, path) if is_support_package(path) else None
            self._packages[path] = Package(found[1]) if found else None
        return self._packages[path]

    def _member(self, owner: Term, member: str) -> Term:
        holder = owner.ref
        if owner == NULL:  # Go allows a method call on nil.
            return attr(name("nil"), member)
        if isinstance(holder, Package):
            return (member in holder.declarations and self.lookup(member, holder)) or attr(owner, member)
        if holder == "time" and member in MILLISECONDS:
            return lit(MILLISECONDS[member])
        if holder == "net/http" and member in STATUSES:
            return lit(STATUSES[member])
        if isinstance(holder, Struct) and member not in holder.values and owner.op == "dict":
            if member in holder.zeros:
                return owner.entries.get(member, holder.zeros[member])
            if member not in owner.entries:
                return attr(call(name(holder.label), owner), member)
        return member_of(owner, member)

    def _junction(self, term: Term, scope: Scope) -> Term:
        """Evaluate `&&` or `||`, without the operands that a row or an earlier check settles."""
        is_and, first = term.op == "and", self.evaluate(term.args[0], scope)
        goes_on = first if is_and else opposite(first)
        if goes_on == FALSE and is_settled(goes_on):
            return first
        if is_settled(goes_on) or (
            is_and and not unchecked_guards(guards_for(goes_on), self.steps, self.flow.guards)
        ):
            return self.evaluate(term.args[1], scope)
        with self.only_if(goes_on):
            second = self.evaluate(term.args[1], scope)
        if is_settled(second):
            return first if bool(second.value) == is_and else second
        return node(term.op, first, second)

    def _several(self, source: Term, scope: Scope) -> Term:
        """Evaluate what is assigned to several variables, such as `v, ok := m[k]`."""
        if source.op not in ("as", "index"):
            return self.evaluate(source, scope)
        whole = self.evaluate(source.args[0], scope)
        if source.op == "as":
            return node("tuple", whole, node("instanceof", whole, source.args[1]))
        key = self.evaluate(source.args[1], scope)
        return node("tuple", item_of(whole, key), _has_key(whole, key))

    def _resolved(self, kind: Term, scope: Scope) -> tuple[Term, Scope]:
        """Return the definition of a named type if the tests declare it, and the scope of its names."""
        if kind.op == "attr" and isinstance(other := self.evaluate(kind.args[0], scope).ref, Package):
            scope = other
        elif kind.op != "name":
            return kind, scope
        found = self.lookup(f"type {kind.label}", scope)
        return found.ref if found and isinstance(found.ref, Term) else kind, scope

    def methods_of(self, kind: Term, scope: Scope, depth: int = 0) -> dict[str, Term]:
        """Return a type's methods, with those of the types that it embeds."""
        definition, home = self._resolved(kind.args[0] if kind.op == "pointer" else kind, scope)
        methods: dict[str, Term] = {}
        for embedded in definition.args if depth < _MAX_TYPE_DEPTH else ():
            if embedded.op == "embedded":
                methods |= self.methods_of(embedded.args[0], home, depth + 1)
        if kind.op == "name" or home is not scope:
            for declared in package_of(home).methods.get(kind.label, ()):
                methods[declared.partition(".")[2]] = self.lookup(declared, package_of(home)) or NULL
        return methods

    def _composite(self, term: Term, implied: Term, scope: Scope, in_table: bool) -> Term:
        if term.op != "composite":
            return self.evaluate(term, scope)
        written, *elements = term.args
        kind = implied if written == NULL else written
        kind = kind.args[0] if kind.op == "pointer" else kind
        definition, _ = self._resolved(kind, scope)
        is_keyed = all(each.op == "pair" for each in elements)
        if definition.op in ("slice", "map") or not (is_keyed or definition.op == "struct"):
            inner = definition.args[0] if definition.op in ("slice", "map") else NULL
            if definition.op == "map" or (elements and is_keyed):
                pairs = [
                    node("pair", self.evaluate(key, scope), self._composite(value, inner, scope, True))
                    for key, value in (each.args for each in elements if each.op == "pair")
                ]
                return fold_constants("dict", tuple(pairs))
            return node("list", *(self._composite(each, inner, scope, True) for each in elements))
        types = {str(each.value): each.args[0] for each in definition.args if definition.op == "struct"}
        keyed = {str(each.args[0].value): each.args[1] for each in elements if each.op == "pair"}
        given = keyed if is_keyed else dict(zip(types, elements, strict=False))
        entries = {
            key: self._composite(value, types.get(key, NULL), scope, in_table) for key, value in given.items()
        }
        methods = self.methods_of(kind, scope)
        zeros = {key: _zero(each) for key, each in types.items()} if in_table else {}
        return Term("dict", None, mapping(entries).args, Struct(None, methods, kind.label, zeros))

    def bind(self, pattern: Term, value: Term | None, scope: Scope, declare: bool = True) -> None:
        match pattern.op:
            case "handle":
                super().bind(pattern.args[0], HANDLE, scope)
            case "rest":
                super().bind(pattern.args[0], value, scope)
            case "row" if value is not None:
                parts = value.args if value.op == "row" else (EACH, value)
                for variable, part in zip(pattern.args, parts, strict=False):
                    super().bind(variable, part, scope)
            case "tuple" if value is not None:
                self._bind_results(pattern.args, value, scope, declare)
            case "name" if value is not None:
                self._bind_name(pattern, value, scope, declare)
            case "attr" if value is not None:
                holder = self.evaluate(pattern.args[0], scope).ref
                if isinstance(holder, Struct) and (value.args or value.op not in ("list", "dict", "lit")):
                    self._store(holder, pattern.label, value)
                self.follow_stored(value)
            case "index" if value is not None:
                self._bind_entry(pattern.args[0], pattern.args[1], value, scope)
            case _:
                super().bind(pattern, value, scope, declare)

    def _bind_entry(self, target: Term, key: Term, value: Term, scope: Scope) -> None:
        """Add an entry to a map whose literal is known."""
        owner = scope.owner(target.label) if target.op == "name" else None
        if owner and (was := owner.values[target.label]).op == "dict" and not self.flow.loops:
            entry = node("pair", self.evaluate(key, scope), value)
            self._store(owner, target.label, fold_constants("dict", (*was.args, entry)))

    def _bind_results(self, targets: Sequence[Term], value: Term, scope: Scope, declare: bool) -> None:
        """Bind several results. The first is the call itself, so that an added error changes no subject."""
        if (
            value.op == "tuple"
            and value.args[1:]
            and value.args[1].op == "instanceof"
            and targets[0].label != "_"
        ):
            subject, kind = value.args[1].args
            value = node("tuple", value.args[0], node("instanceof", subject, name(kind.label, CAST)))
        for at, target in enumerate(targets):
            if value.op == "tuple" and len(value.args) == len(targets):
                self.bind(target, value.args[at], scope, declare)
            elif (
                at == 0
                or _ERROR_NAME.fullmatch(target.label)
                or (target.label, at + 1) == ("_", len(targets))
            ):
                if at == 0 and value.label == "CombinedOutput" and value.receiver:
                    both = node("+", call(attr(value.receiver, "Output")), name("stderr"))
                    self.bind(target, both, scope, declare)
                elif at or target.label != "_":
                    self.bind(target, value, scope, declare)
            else:
                self.bind(target, node("index", value, lit(at)), scope, declare)

    def _bind_name(self, target: Term, value: Term, scope: Scope, declare: bool) -> None:
        identifier = target.label
        if identifier == "_" or _ERROR_NAME.fullmatch(identifier):
            self.note_error(value)
            value = error_of(value)
        owner = None if declare else scope.owner(identifier)
        if declare:
            self._declared_under[scope, identifier] = self.flow.guards
        elif owner and value.op == "lit":
            was = owner.values[identifier]
            added = self.flow.guards - self._declared_under.get((owner, identifier), self.flow.guards)
            # `found = true`; in a callback it only says that the call came.
            if added and value == TRUE and (self.flow.loops or not self._callbacks):
                value = all_held(added) if was.op in ("name", "lit") else node("or", was, all_held(added))
            elif added and was.number and value.number:
                value = node("choose", all_held(added), value, was)
        if not declare and owner is None:
            self.lookup(identifier, scope)
        super().bind(target, value, scope, declare)

    def _note_helper(self, closure: object, value: Term) -> None:
        """Note that the value is the result of a function that has just been followed."""
        if isinstance(closure, Closure) and closure.function in self.failures:
            self.failures[value] = self.failures.pop(closure.function)
            if not self.failures[value]:
                # A copy, since the very term would pass for a call that was not followed.
                self.record(Role.ACTION, node("call", *value.args))

    def note_error(self, value: Term) -> None:
        """Note that the call may return an error, which is ignored unless a check reads it."""
        for step in self.steps[-1:] if value.receiver != HANDLE else ():
            step.ignores_error |= step.role is Role.ACTION and step.term == value

    def follow_stored(self, value: Term) -> None:
        """Record the checks in the functions that a value holds for the code under test to call."""
        for closure in _closures_in(value):
            if _has_check(closure.function):
                start, stored = len(self.steps), len(self._overwritten)
                known = {(step.site, step.claim) for step in self.steps if step.claim}
                self.callback(Term("func", ref=closure))
                self._forget_assignments(stored)
                checks = (step for step in self.steps[start:] if step.role is Role.CHECK)
                self.steps[start:] = [step for step in checks if (step.site, step.claim) not in known]

    def callback(self, term: Term, *arguments: Term) -> Term:
        self._callbacks += 1
        summary = super().callback(term, *arguments)
        self._callbacks -= 1
        return summary

    def invoke(self, closure: Closure, arguments: Sequence[Term | None] = ()) -> Term | None:
        outer, self._returned = self._returned, []
        guards, packed = self.flow.guards, _packed(closure.function, closure.this is not None, arguments)
        super().invoke(closure, packed)
        returned, self._returned = self._returned, outer
        results = [(value, under - guards) for value, under in returned]
        if any(value != node("tuple") for value, _ in results):
            self.failures[closure.function] = list(failures_of(results))
        return result_of(results)


def _has_key(whole: Term, key: Term) -> Term:
    is_listed = bool(whole.entries) and key.op != "lit"
    return node("in", key, Term("list", None, tuple(map(lit, whole.entries)), KEYS) if is_listed else whole)


def _is_given(written: Term, value: Term, scope: Scope) -> bool:
    """Whether a table's row sets the field to something other than a literal, and so not to its zero."""
    row = scope.get(written.args[0].label) if written.op == "attr" and written.args[0].op == "name" else None
    is_row = row is not None and isinstance(row.ref, Struct) and written.label in row.ref.zeros
    return is_row and value.op != "lit"


def _closures_in(value: Term) -> Iterator[Closure]:
    if isinstance(value.ref, Closure):
        yield value.ref
    elif value.op in ("dict", "list", "pair") and value.size <= _MAX_SEARCHED_SIZE:
        for part in value.args:
            yield from _closures_in(part)
    if isinstance(value.ref, Struct) and _FAKE_NAME.search(value.ref.label):
        methods = (member_of(value, method).ref for method in list(value.ref.values))
        yield from (method for method in methods if isinstance(method, Closure))


@lru_cache(maxsize=1024)
def _has_check(function: Function) -> bool:
    calls = (
        term.args[0] if term.op == "discard" else term
        for each in statements_in(function.body)
        for term in each.terms
    )
    return any(term.path.startswith(("assert", "require.", "Expect")) for term in calls)


def _packed(function: Function, is_method: bool, arguments: Sequence[Term | None]) -> Sequence[Term | None]:
    """Gather the arguments of a variadic parameter into a list."""
    if not function.parameters or function.parameters[-1].op != "rest":
        return arguments
    fixed = len(function.parameters) - 1 - is_method
    rest = [each or NULL for each in arguments[fixed:]]
    spread = rest and rest[0].op == "spread"
    return [*arguments[:fixed], rest[0].args[0] if spread else node("list", *rest)]


def _rows(source: Term) -> Term:
    """Return the keys and values that `range` gives, where the source lists them."""
    if is_literal_list(source):
        return node("list", *(node("row", lit(at), each) for at, each in enumerate(source.args)))
    if source.op == "dict" and source.args:
        return node("list", *(node("row", *pair.args) for pair in source.args))
    return node("list") if source == NULL else source


def _zero(kind: Term) -> Term:
    if kind.label in ("string", "bool"):
        return lit("") if kind.label == "string" else FALSE
    return lit(0) if NUMBER_TYPE.fullmatch(kind.path) else NULL
