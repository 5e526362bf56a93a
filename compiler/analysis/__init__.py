"""Questions about a ruleset or a program. Nothing here changes either."""
