"""Evaluates expressions symbolically and records the steps that they take."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from ..model.suite import Role, Step
from ..model.syntax import Block, Class, Function, Statement, UnreadableError
from ..model.terms import NULL, Term, call, lit, name, negate, node
from ..model.vocabulary import spellings
from .calls import step_of_call
from .flow import Evaluator, run_block
from .outcomes import has_check
from .plans import apply_plan
from .recorder import Flow
from .values import WHOLE_EXPORT, Closure, Import, Scope, Type, fold_constants, item_of, member_of

Loader = Callable[[str, str], tuple[str, Block] | None]
"""Given an importer and a module's name, that module's path and statements, if it is test support."""

MAX_EVALUATIONS = 600_000
_MAX_CALL_DEPTH = 12
_MAX_TERM_SIZE = 50_000
_MAX_TERM_WIDTH = 300  # Lists are compared item against item.


class Tracer(Evaluator):
    """Follows code in any language. A subclass gives its language's traits and recognises its libraries."""

    def __init__(self, file: str, load: Loader) -> None:
        super().__init__(file)
        self.written = NULL
        """The call that `framework_call` is asked about, as the source writes it."""
        self.loaded: dict[tuple[str, str], tuple[str, Block] | None] = {}
        """What each import that was followed led to."""
        self.imports_run: list[tuple[str, str]] = []
        """The imports that made a module run, in order."""
        self._load = load
        self._modules: dict[str, Scope] = {}
        self._active: list[Function] = []
        self._overwritten: list[tuple[Scope, str, Term | None]] = []
        self.evaluations = 0

    @abstractmethod
    def framework_call(self, term: Term, start: int) -> Term | None:
        """Handles a resolved call, whose parts took the steps from `start` on; None if it is ordinary."""

    def rewrite_call(self, written: Term, scope: Scope) -> Term:
        """Return the call to resolve in place of the written one. By default, that same call."""
        return written

    @contextmanager
    def one_test(self, inherited: Sequence[Step]) -> Iterator[list[Step]]:
        """Collects a test's steps, then forgets its assignments, so that the order of tests cannot matter."""
        outer, self.steps = self.steps, [step.copy() for step in inherited]
        self.flow, self._overwritten = Flow(), []
        yield self.steps
        apply_plan(self.steps)
        actions_before = 0
        for step in self.steps:
            step.actions_before = actions_before
            actions_before += step.role is Role.ACTION
        self._forget_assignments()
        self.steps = outer

    def evaluate(self, term: Term, scope: Scope) -> Term:
        self.evaluations += 1
        if self.evaluations > MAX_EVALUATIONS:
            raise UnreadableError("expands to too many steps to follow")
        match term.op:
            case "lit" | "regex":
                return term
            case "name":
                return self._imported(scope.get(str(term.value)) or term)
            case "attr":
                return member_of(self.evaluate(term.args[0], scope), str(term.value))
            case "await":
                start = len(self.steps)
                value = self.evaluate(term.args[0], scope)
                for step in self.steps[start:]:
                    step.needs_await = False
                return value
            case "func" if isinstance(term.ref, Function):
                return Term("func", term.value, ref=Closure(term.ref, scope))
            case "class" if isinstance(term.ref, Class):
                return self._define_class(term, term.ref, scope)
            case "set":
                value = self.evaluate(term.args[1], scope)
                self.bind(term.args[0], value, scope, declare=False)
                return value
            case "call":
                return self._call(self.rewrite_call(term, scope), scope)
            case "and" | "or" | "choose":
                first = self.evaluate(term.args[0], scope)
                with self.only_if(negate(first) if term.op == "or" else first):
                    rest = [self.evaluate(term.args[1], scope)]
                if otherwise := term.args[2:]:
                    with self.only_if(negate(first)):
                        rest += [self.evaluate(arg, scope) for arg in otherwise]
                return fold_constants(term.op, (first, *rest))
        return fold_constants(term.op, tuple([self.evaluate(arg, scope) for arg in term.args]))

    def bind(self, pattern: Term, value: Term | None, scope: Scope, declare: bool = True) -> None:
        match pattern.op:
            case "name":
                identifier = str(pattern.value)
                owner = None if declare else scope.owner(identifier)
                accumulates = value is not None and value.op in ("list", "dict") and not value.args
                uncertain = owner is not None and value is not None and value.op == "lit" and self.flow.unsure
                if value is None or (accumulates and not declare) or uncertain:
                    value = pattern
                self._store(
                    owner if owner and not self.traits.assignment_declares else scope, identifier, value
                )
            case "default":
                self.bind(pattern.args[0], value or self.evaluate(pattern.args[1], scope), scope, declare)
            case "list":
                for index, part in enumerate(pattern.args):
                    self.bind(part, value and item_of(value, lit(index)), scope, declare)
            case "dict":
                for pair in (part for part in pattern.args if part.op == "pair"):
                    key = str(pair.args[0].value)
                    absent = value is None or (value.op == "dict" and key not in value.entries)
                    self.bind(
                        pair.args[1], None if absent else value and member_of(value, key), scope, declare
                    )
            case "attr" if value is not None:
                holder = self.evaluate(pattern.args[0], scope)
                if pattern.value in spellings("mock_answer_members"):
                    self.record(Role.MOCK, node("mock", holder, value))
                elif isinstance(holder.ref, Scope) and (value.args or value.op not in ("list", "dict")):
                    self._store(holder.ref, str(pattern.value), value)

    def invoke(self, closure: Closure, arguments: Sequence[Term | None] = ()) -> Term | None:
        """Follows a function's body. Returns its result, if there is exactly one."""
        function = closure.function
        if len(self._active) >= _MAX_CALL_DEPTH or any(function is other for other in self._active):
            return None
        scope, values = Scope(closure.scope), list(arguments)
        if closure.this is not None:
            if self.traits.instance_keyword:
                scope.values[self.traits.instance_keyword] = closure.this
            elif all(decorator.label != self.traits.static_decorator for decorator, _ in function.decorators):
                values.insert(0, closure.this)
        last = values[-1] if values else None
        named = last.entries if last is not None and last.ref == "named" else {}
        if named:
            values.pop()
        for index, parameter in enumerate(function.parameters):
            identifier = (parameter.args[0] if parameter.op == "default" else parameter).label
            self.bind(parameter, values[index] if index < len(values) else named.get(identifier), scope)
        outer, site = self.flow, self.site
        self.flow = Flow(outer.guards, outer.loops, bool(self._active))
        self._active.append(function)
        run_block(self, function.body, scope)
        self._active.pop()
        results, self.flow, self.site = set(self.flow.results), outer, site
        return results.pop() if len(results) == 1 else None

    def callback(self, term: Term, *arguments: Term) -> Term:
        """Follow a function that is passed as an argument, and return a comparable summary of it."""
        if not isinstance(term.ref, Closure):
            return term
        start = len(self.steps)
        parameters = term.ref.function.parameters
        unknown = [name(f"argument{i}") if p.op == "name" else None for i, p in enumerate(parameters)]
        result = self.invoke(term.ref, [*arguments, *unknown[len(arguments) :]])
        done = [step.term for step in self.steps[start:] if step.role is not Role.CHECK]
        return node("func", result or (done[-1] if done else NULL), *done)

    def import_name(self, statement: Statement, scope: Scope) -> None:
        local, module, member = (str(term.value) for term in statement.terms)
        if member == "*":
            exported = self.module(statement.site.file, module)
            scope.values = (exported.values if exported else {}) | scope.values
        else:
            source = Import(statement.site.file, module, member)
            scope.values[local] = self.imported_value(local, source)

    def imported_value(self, local: str, source: Import) -> Term:
        """Return what an imported name stands for. A subclass gives its libraries their usual names."""
        return name(local if source.member in ("", "default") else source.member, source)

    def module(self, importer: str, module: str) -> Scope | None:
        """Return the names that a module defines, following it once; None if it is not test support."""
        found = self.loaded[importer, module] = self._load(importer, module)
        if found is None:
            return None
        path, block = found
        if path not in self._modules:
            scope = self._modules[path] = Scope()
            self.imports_run.append((importer, module))
            saved = self.steps, self.flow, self.site, self._overwritten
            self.steps, self.flow, self._overwritten = [], Flow(), []
            run_block(self, block, scope)
            self.steps, self.flow, self.site, self._overwritten = saved
        return self._modules[path]

    def _store(self, scope: Scope, identifier: str, value: Term) -> None:
        self._overwritten.append((scope, identifier, scope.values.get(identifier)))
        # Repeated substitution can double a term at each line; its hash still tells whether it changed.
        is_small = value.size <= _MAX_TERM_SIZE and len(value.args) <= _MAX_TERM_WIDTH
        scope.values[identifier] = value if is_small else name(value.key.hex())

    def _imported(self, term: Term, hops: int = 4) -> Term:
        source = term.ref
        if not isinstance(source, Import) or not hops or term.value in spellings("library_entry_points"):
            return term
        scope = self.module(source.importer, source.module)
        if scope is None:
            return term
        if not source.member:
            return scope.values.get(WHOLE_EXPORT) or Term("module", term.value, ref=scope)
        found = self._imported(scope.values.get(source.member, term), hops - 1)
        return term if term.value in spellings("test_declarers") and found.value != "test" else found

    def _define_class(self, term: Term, definition: Class, scope: Scope) -> Term:
        bases = tuple(self.evaluate(base, scope) for base in definition.bases)
        own = Scope(scope)
        run_block(self, definition.body, own)
        members = Scope()
        for base in reversed(bases):
            if isinstance(base.ref, Type):
                members.values |= base.ref.members.values
        for identifier, value in own.values.items():
            # A method sees the names around its class, not its siblings.
            bound = isinstance(value.ref, Closure) and value.ref.scope is own
            if bound and isinstance(value.ref, Closure):
                value = Term("func", identifier, ref=Closure(value.ref.function, scope))
            members.values[identifier] = value
        return name(str(term.value), Type(definition, bases, members))

    def _follow_methods(self, value: Term) -> None:
        """Record the checks in the methods of an object that is handed to code which may call them."""
        members = value.ref.members if isinstance(value.ref, Type) else value.ref
        if value.op == "dict":
            methods = [pair.args[-1] for pair in value.args if pair.args]
        elif isinstance(members, Scope) and (value.op == "call" or isinstance(value.ref, Type)):
            # The test itself calls the methods that are named like checks.
            methods = [
                member_of(value, key)
                for key in members.values
                if not key.lstrip("_").startswith(spellings("called_by_the_test"))
            ]
        else:
            return
        for method in methods:
            if isinstance(method.ref, Closure) and has_check(method.ref.function.body):
                start, stored = len(self.steps), len(self._overwritten)
                known = {(step.site, step.claim) for step in self.steps if step.claim}
                self.callback(method)
                self._forget_assignments(stored)
                checks = (step for step in self.steps[start:] if step.role is Role.CHECK)
                self.steps[start:] = [step for step in checks if (step.site, step.claim) not in known]

    def _forget_assignments(self, kept: int = 0) -> None:
        while len(self._overwritten) > kept:
            scope, identifier, value = self._overwritten.pop()
            if value is None:
                scope.values.pop(identifier, None)
            else:
                scope.values[identifier] = value

    def _call(self, written: Term, scope: Scope) -> Term:
        start = len(self.steps)
        callee = self.evaluate(written.args[0], scope)
        arguments = [self.evaluate(argument, scope) for argument in written.arguments]
        if arguments and written.args[-1].ref == "named":
            arguments[-1] = Term("dict", None, arguments[-1].args, "named")
        if isinstance(callee.ref, Type):
            instance = Term("call", None, (callee, *arguments), Scope(None, dict(callee.ref.members.values)))
            constructor = member_of(instance, self.traits.constructor_name).ref
            if isinstance(constructor, Closure):
                self.invoke(constructor, arguments)
            return instance
        if isinstance(callee.ref, Closure):
            start = len(self.steps)
            spread = any(argument.op == "spread" for argument in arguments)
            fills_in = self.traits.omitted_arguments_are_null and not spread
            omitted = callee.ref.function.parameters[len(arguments) :] if fills_in else ()
            undefined = [NULL if parameter.op == "name" else None for parameter in omitted]
            result = self.invoke(callee.ref, [*arguments, *undefined])
            calls_back = any(isinstance(argument.ref, Closure) for argument in arguments)
            for step in self.steps[start:]:
                step.needs_await = callee.ref.function.is_async
                step.called_at = step.called_at if calls_back else self.site
            return result or call(callee, *arguments)
        self.written, term = written, call(callee, *arguments)
        handled = self.framework_call(term, start)
        if handled is not None:
            return handled
        for argument in arguments:
            self._follow_methods(argument)
        if any(isinstance(argument.ref, Closure) for argument in arguments):
            term = call(callee, *(self.callback(argument) for argument in arguments))
        return step_of_call(self, term)
