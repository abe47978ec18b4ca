"""What stands around edits, whatever their format.

Each module has `read(reply, start)`, which looks at what begins there and returns where to go on
from, or 0 if that is not its own. What it does not `account_for` stays prose.
"""
