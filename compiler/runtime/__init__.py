"""What a program needs while it runs: values, built-ins, indexes and the well-founded solver.

Emitted Python programs carry copies of the definitions that they use. So these modules import only the
standard library and each other, and every top-level name is unique across them.
"""

from courteous.compiler.runtime import comparisons, dates, expressions, lists, numbers, text

__all__ = ["comparisons", "dates", "expressions", "lists", "numbers", "text"]
