"""The diff family: unified, git, context and normal diffs."""
