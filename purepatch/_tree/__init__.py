"""A tree of files as a plan sees it, wherever it is stored: its paths, names and locks."""
