"""What the modules that recognise Java's libraries may ask of the tracer."""

from abc import abstractmethod
from collections.abc import Sequence

from ...model.terms import Term
from .expressions import Written
from .imports import Importer


class Recogniser(Importer):
    how_written: Written

    @abstractmethod
    def expect_error(self, code: Term) -> None: ...

    @abstractmethod
    def check_no_error(self, code: Term) -> None: ...

    @abstractmethod
    def run_code(self, function: Term) -> Term: ...

    @abstractmethod
    def combine(self, functions: Sequence[Term], subject: Term, negated: bool) -> None: ...
