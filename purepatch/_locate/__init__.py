"""Finds where hunks belong. Sees text and hunks, never a path or a format's name."""
