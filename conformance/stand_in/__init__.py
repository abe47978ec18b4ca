"""Runs `purepatch-gnu` and GNU patch side by side, and compares all that they do."""
