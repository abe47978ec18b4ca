"""The two ways to call a patcher, as a command or as a worker, and the built-in ones."""
