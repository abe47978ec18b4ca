"""The tree that is a directory. The library touches the disk in this package and nowhere else.

`reading` and `writing` are the single calls. `tree` locks, reads and commits one file; `commit`
commits several, under a `journal`. `ending` undoes and tidies those, for `commit` and for
`recovery`, which clears up after a kill.
"""
