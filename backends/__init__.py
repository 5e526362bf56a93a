"""Engines that run ordinary programs. Knows no source format."""
