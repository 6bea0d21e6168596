"""Every private name of Hypothesis that lemmacheck uses. If one has moved, the import fails loudly."""

from hypothesis.internal.conjecture.data import ConjectureData

__all__ = ["ConjectureData"]
