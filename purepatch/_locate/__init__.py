"""Finds where hunks belong. Sees text and a policy, never a path or a format's name."""
