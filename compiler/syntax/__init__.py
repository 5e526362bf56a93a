"""Readers and writers of the rule formats, and the tree that they share."""
