"""Patches on whole trees: plan in memory, commit, report."""
