"""The files that the logs edit. The logs are model-written, in the shapes of the real ones."""

import json
from itertools import count

FILE = "def area(width, height):\n    return width * height\n\nLIMIT = 1\n"
RAISED = FILE.replace("LIMIT = 1", "LIMIT = 2")

OVEN, HOTTER = "heat 180\nfan on\n", "heat 200\nfan on\n"
OVEN_BLOCK = (
    "Thus:\n```\n### oven.cfg\n<<<<<<< SEARCH\nheat 180\n=======\nheat 200\n>>>>>>> REPLACE\n```\n"
)
AT_HEAD = ("--repo", "hub/cook/book", "--base", "HEAD")


ids = count()


def a(text):
    return {"a.py": text}


def jsonl(log):
    return "".join(json.dumps(record) + "\n" for record in log).encode()
