"""The agent on a network."""
