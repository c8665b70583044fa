"""The front end for C#."""

from .. import FrontEnd
from .collection import collect
from .declarations import grammar_of, lower

FRONT_END = FrontEnd(grammar_of, lower, collect, runners=(), tolerates_errors=True)
