"""Change what a model sees of a source's tools, and map its calls back."""

from toolhone.toolset.overlay.overlay import Overlay

__all__ = ["Overlay"]
