"""The tree that is a directory. The library touches the disk in this package and nowhere else.

`reading` and `writing` are the single calls. `tree` locks, reads and commits one file; `commit`
commits several, under a `journal`. `undo` takes a journal's steps back: for a `commit` that fails,
and for `recovery` after a kill.
"""
