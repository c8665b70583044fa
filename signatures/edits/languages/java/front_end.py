"""The front end for Java."""

from .. import FrontEnd
from .collection import collect, helpers
from .lowering import grammar_of, lower

FRONT_END = FrontEnd(grammar_of, lower, collect, runners=(), tolerates_errors=True, helpers=helpers)
