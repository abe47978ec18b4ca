"""Looks at what an edit writes, whatever its format and however it was placed."""
