"""Finds where a hunk belongs. It sees a text and hunks, never a path or a format's name.

The searches propose candidates, and the table in `rules` decides among them. A line's "key" is the
line without its outer white space, and with plain quotes and dashes.
"""
