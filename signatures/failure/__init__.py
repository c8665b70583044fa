"""What a failure message means: its signatures, and the evidence for each."""

from .classifier import Classifier, classify
from .labels import Label, Labels, Signature
from .parts import strip_colours

__all__ = ["Classifier", "Label", "Labels", "Signature", "classify", "strip_colours"]
