"""Production rules: their interpreter, their theory, and the checks on them."""
