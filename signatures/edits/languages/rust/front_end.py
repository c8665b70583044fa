"""The front end for Rust."""

from .. import FrontEnd
from .collection import collect
from .items import lower
from .tokens import grammar_of

FRONT_END = FrontEnd(grammar_of, lower, collect, runners=(), tolerates_errors=True)
