"""Follows Ruby code: names, methods, blocks and iterators."""

from abc import abstractmethod
from collections.abc import Sequence

from ...model.suite import Role
from ...model.syntax import Function, Statement
from ...model.terms import NULL, Term, attr, call, lit, name, node
from ...tracing.calls import step_of_call
from ...tracing.flow import run_block
from ...tracing.outcomes import contains, has_check
from ...tracing.tracer import Loader, Tracer
from ...tracing.values import Closure, Scope, fold_constants, item_of
from .groups import Group, Method
from .idioms import elements, idiom, words
from .lowering import BLOCK
from .traits import TRAITS


def known(value: Term) -> Term:
    """Return a term that evaluates to a value which is already resolved."""
    return Term("known", ref=value)


class RubyTracer(Tracer):
    traits = TRAITS

    def __init__(self, file: str, load: Loader) -> None:
        super().__init__(file, load)
        self.root = self.group = Group()
        self.variables = Scope()
        """Instance variables, and the constants of every class."""
        self.memos: dict[str, Term] = {}
        self._last = NULL
        self._overridden: list[list[Method]] = []

    @abstractmethod
    def library_call(
        self, receiver: Term | None, method: str, given: list[Term], block: Term | None
    ) -> Term | None:
        """Handle a call of a test library's method; None if it is another."""

    def framework_call(self, term: Term, start: int) -> Term | None:
        return None  # `library_call` is asked instead, since a block is no ordinary argument.

    def expression_statement(self, value: Term) -> None:
        self._last = value
        if value.op in ("name", "attr") and value.ref is None:
            self.record(Role.ACTION, value)  # A call without arguments.

    def evaluate(self, term: Term, scope: Scope) -> Term:
        match term.op:
            case "known" if isinstance(term.ref, Term):
                return term.ref
            case "name":
                found = scope.get(term.label) or self.variables.values.get(term.label)
                is_method = found is None and (term.label[:1].islower() or term.label[:1] == "_")
                return self.dispatch(None, term.label, [], None) if is_method else found or term
            case "attr" | "call":
                return self._send(term, scope)
            case "statements" if isinstance(term.ref, tuple):
                site = self.site
                run_block(self, term.ref, scope)
                self.site = site
                return self._last if term.ref and term.ref[-1].kind == "do" else name(str(term.value))
            case "pattern":
                source, *flags = (self.evaluate(part, scope) for part in term.args)
                return (
                    node("pattern", source)
                    if source.text is None
                    else Term("regex", source.text, tuple(flags))
                )
            case "=~" | "!~":
                left, right = (self.evaluate(part, scope) for part in term.args)
                return idiom(left, term.op, [right]) or term
            case "dict":
                pairs = tuple(self.evaluate(part, scope) for part in term.args)
                has_other_keys = any(pair.op == "pair" and pair.args[0].text is None for pair in pairs)
                return node("dict", *pairs) if has_other_keys else fold_constants("dict", pairs)
        return super().evaluate(term, scope)

    def bind(self, pattern: Term, value: Term | None, scope: Scope, declare: bool = True) -> None:
        if pattern.op == "name" and (pattern.label[:1] in ("@", "$") or pattern.label[:1].isupper()):
            if pattern.label[:1].isupper():
                super().bind(pattern, value, scope)
            scope = self.variables
        elif pattern.op in ("attr", "index") and value is not None:
            self.record(Role.ACTION, node("set", pattern, value))
        super().bind(pattern, value, scope, declare)

    def invoke(self, closure: Closure, arguments: Sequence[Term | None] = ()) -> Term | None:
        return self.follow(closure, [each or NULL for each in arguments])

    def follow(self, closure: Closure, given: Sequence[Term] = (), block: Term | None = None) -> Term | None:
        """Follow a method or a block, and return its value if the source tells."""
        body, self._last = closure.function.body, NULL
        result = super().invoke(closure, [*passed(closure.function, given, block), None])
        if contains(body, "return"):
            return result if body[-1].kind == "return" else None
        return self._last if body and body[-1].kind == "do" and self._last is not NULL else None

    def summary(self, block: Term) -> Term:
        """Follow a block that other code will call, and return a comparable term for it."""
        if block.text:
            return node(
                "func", idiom(name("argument0"), block.text, ()) or attr(name("argument0"), block.text)
            )
        return self.callback(block)

    def definitions(self, method: str) -> list[Method]:
        """Return the definitions of a method of the running example, nearest first."""
        return [group.methods[method] for group in self.group.ancestry() if method in group.methods]

    def dispatch(self, receiver: Term | None, method: str, given: list[Term], block: Term | None) -> Term:
        """Follow a call whose receiver and arguments are resolved, and return its value."""
        if receiver is None and (found := self._own_call(method, given, block)):
            return found
        if found := self.library_call(receiver, method, given, block):
            return found
        if receiver is not None and (found := self._call_on(receiver, method, given, block)):
            return found
        callee = name(method) if receiver is None else attr(receiver, method)
        arguments = [*map(self.callback, given), *([self.summary(block)] if block else [])]
        if receiver is not None and (found := idiom(receiver, method, arguments)):
            return found
        if not arguments and method not in ("click", "call") and not method.endswith("!"):
            return callee
        result = step_of_call(self, call(callee, *arguments))
        if receiver is not None and method == "new" and isinstance(receiver.ref, Group):
            return Term("call", None, result.args, receiver.ref)
        return result

    def _send(self, written: Term, scope: Scope) -> Term:
        callee = written.args[0] if written.op == "call" else written
        receiver = self.evaluate(callee.args[0], scope) if callee.op == "attr" else None
        given, block = list[Term](), None
        for argument in written.arguments:
            if argument.op == "block":
                block = self.evaluate(argument.args[0], scope)
            elif (value := self.evaluate(argument, scope)).op == "spread" and value.args[0].op == "list":
                given += value.args[0].args
            else:
                given.append(value)
        if receiver is None and callee.label == "block_given?":
            return lit(scope.get(BLOCK.label) not in (None, NULL))
        return self.dispatch(receiver, callee.label, given, None if block == NULL else block)

    def _own_call(self, method: str, given: list[Term], block: Term | None) -> Term | None:
        if method in ("lambda", "proc") and block:
            return block
        is_super = method == "super" and bool(self._overridden)
        found = self._overridden[-1] if is_super else self.definitions(method)
        if not found:
            return None
        if found[0].is_memoized and not is_super:
            if method not in self.memos:
                self.memos[method] = name(method)
                value = self._run_method(found, (), None)
                # An empty collection is there to be filled.
                if value and (value.args or value.op not in ("list", "dict")):
                    self.memos[method] = value
            return self.memos[method]
        return self._run_method(found, given, block) or call(name(method), *given)

    def _run_method(self, found: list[Method], given: Sequence[Term], block: Term | None) -> Term | None:
        self._overridden.append(found[1:])
        start = len(self.steps)
        result = self.follow(found[0].closure, given, block)
        for step in self.steps[start:] if block is None else ():
            step.called_at = self.site
        self._overridden.pop()
        return result

    def _call_on(self, receiver: Term, method: str, given: list[Term], block: Term | None) -> Term | None:
        if isinstance(receiver.ref, Closure) and method in ("call", "yield"):
            return self.follow(receiver.ref, given) or call(name("block"), *given)
        if block and isinstance(block.ref, Closure):
            if method in words("iterators"):
                self.iterate(elements(receiver, method), block.ref)
                return receiver
            if method in ("tap", "then"):
                result = self.follow(block.ref, [receiver])
                return receiver if method == "tap" else result or attr(receiver, method)
        if not isinstance(owner := receiver.ref, Group):
            return None
        if method[:1].isupper():
            return self.variables.values.get(method)
        # Of a fake or a page object, only the methods that check something are a part of the test.
        methods = (g.methods | (g.class_methods if receiver.op == "name" else {}) for g in owner.ancestry())
        found = [each[method] for each in methods if method in each]
        if found and has_check(found[0].closure.function.body):
            return self._run_method(found, given, block) or attr(receiver, method)
        return None

    def iterate(self, source: Term, block: Closure) -> None:
        """Follow a block as the body of a loop."""
        parameters, site = block.function.parameters, self.site
        pattern = parameters[0] if len(parameters) == 1 else node("list", *parameters)
        run_block(
            self,
            (Statement("for", site, (pattern, known(source)), (block.function.body,)),),
            Scope(block.scope),
        )
        self.site = site

    def repeat(self, block: Closure) -> None:
        """Follow the block of `loop`."""
        site = self.site
        run_block(self, (Statement("while", site, (lit(True),), (block.function.body,)),), Scope(block.scope))
        self.site = site

    def skip(self, condition: Term | None = None) -> None:
        self.record(Role.SKIP, condition or name("skip"))


def passed(function: Function, given: Sequence[Term], block: Term | None) -> list[Term | None]:
    """Return the value that a call gives to each parameter; None where it gives none."""
    names = [each.args[0] if each.op == "default" else each for each in function.parameters]
    rest, options = list(given), {}
    if rest and rest[-1].op == "dict" and any(each.ref in ("keyword", "options") for each in names):
        options = rest.pop().entries
    is_block = function.parameters[-1:] != (BLOCK,)
    if is_block and len(rest) == 1 and rest[0].op == "list" and sum(each.ref is None for each in names) > 1:
        rest = [item_of(rest[0], lit(at)) for at in range(len(names))]
    values: list[Term | None] = []
    for each in names:
        if each.ref == "block":
            values.append(block or NULL)
        elif each.ref == "keyword":
            values.append(options.pop(each.label, None))
        elif each.ref == "options":
            values.append(node("dict", *(node("pair", lit(key), value) for key, value in options.items())))
        elif each.ref == "rest":
            values.append(node("list", *rest))
            rest = []
        else:
            values.append(rest.pop(0) if rest else None)
    return values
