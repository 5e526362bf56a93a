"""The agent behind `reply` and `serve`."""
