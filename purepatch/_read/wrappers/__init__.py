"""What stands around edits, whatever their format.

Each module has an `OPENING` pattern, and `read(reply, found)`, which returns where to go on from.
What it does not `take` from the reply stays prose.
"""

from . import colour, commits, drafts, fences, json_calls, mail, shell, tags

# Where two openings match at one place, the earlier wins.
WRAPPERS = {
    "colour": colour,
    "mail": mail,
    "commits": commits,
    "fences": fences,
    "drafts": drafts,
    "shell": shell,
    "json_calls": json_calls,
    "tags": tags,
}
