"""Syntax, analyses and passes. Knows no engine."""
