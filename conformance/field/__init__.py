"""Judges patchers on edits that models really wrote. docs/field.md explains the method.

recipe -> clones -> cases -> trial (every patcher) -> oracles and labels -> report
"""
