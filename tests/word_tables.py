"""Writes the tables of docs/refusals.md from the engine's own: `python -m tests.word_tables`."""

import re
from pathlib import Path

from purepatch._vocabulary import CODES, REPAIRS

PAGE = Path(__file__).parent.parent / "docs" / "refusals.md"


def with_tables(page):
    for name, words in (("repairs", REPAIRS), ("codes", CODES)):
        rows = "".join(f"| `{word}` | {meaning} |\n" for word, meaning in words.items())
        start, end = f"<!-- {name} -->\n", f"<!-- /{name} -->"
        before, _, after = re.split(f"(?s){start}(.*){end}", page)
        page = f"{before}{start}\n| Word | Meaning |\n|---|---|\n{rows}\n{end}{after}"
    return page


if __name__ == "__main__":
    PAGE.write_text(with_tables(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
