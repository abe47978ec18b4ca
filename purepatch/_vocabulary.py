"""The words in `repairs` and `code`. Both tables are closed, and the docs show them as they are."""

from __future__ import annotations

from ._hunk import Place

# What was forgiven, in reading or in placing. A flawless edit has none of these.
REPAIRS = {
    # Reading
    "counts": "The counts in a hunk's `@@` line were wrong",
    "no-numbers": "A diff's `@@` line had no line numbers",
    "prefix": "A line of a hunk had lost its space or its plus",
    "glued-lines": "Two lines of a hunk were run together, as difflib prints a last line",
    "empty-hunk": "An `@@` line had no lines after it",
    "markers": "A block's or a patch's markers were repeated, shortened or left out",
    "file-from-prose": "A sentence, and no line of its own, named the edit's file",
    # Naming
    "path": "The path was not the file's as written: a prefix was guessed, or a slip mended",
    # Placing
    "offset": "The hunk was not at the line that it stated",
    "line-endings": "CRLF stood for LF or the reverse, or a byte-order mark was left out",
    "trailing-whitespace": "Spaces at the ends of lines differed",
    "indentation": "The indentation differed",
    "blank-lines": "Blank lines were left out or added",
    "typography": "Curly quotes, dashes or odd spaces differed",
    "line-numbers": "A viewer's line numbers were pasted in",
    "context": "Unchanged lines were skipped or misquoted",
    "fuzz": "The outermost unchanged lines of a numbered hunk were misquoted",
    "elision": "`...` stood for unchanged lines",
    "inside-line": "A block quoted only part of a line",
    "comments": "Comment lines were left out of the context",
    "layout": "The same tokens were wrapped or spaced differently",
    "entities": "HTML entities, such as `&lt;`, stood for the file's characters",
    "escapes": "The text was escaped once too often",
    "unicode-form": "Accents were composed where the file's are separate, or the reverse",
    "heading": "The heading after `@@` was not in the file as it was written",
    "order": "A V4A chunk came after one that is further down the file",
    "other-hunk": "A hunk quoted lines as they were before, or after, another hunk changed them",
    "repeated": "The same hunk was sent twice, and was made once",
    # Around both
    "envelope": "A whole file came inside a code fence, or with a viewer's line numbers",
    "merged": "The file had changed since the base, so the edit was merged into it",
}

# Why an edit was refused.
CODES = {
    # The call
    "bad-argument": "An argument of the call has a value that cannot be used",
    "too-large": "The input is past a stated limit",
    "no-such-commit": "A repository or a commit could not be found",
    "bad-row": "A row of `--batch` is not a JSON object, or does not say which commit it is for",
    "internal-error": "A row of `--batch` met a fault of purepatch's own",
    # Reading
    "no-edit": "The input has no edit, or only edits that change nothing",
    "cut-off": "The input stops in the middle of an edit",
    "malformed": "An edit is not written as its format requires",
    "unsupported": "The edit asks for something that purepatch does not do",
    "unknown-argument": "A call has an argument that is not honoured and is no mere remark",
    "unknown-call": "A call names a file, and is neither a known edit nor known only to read",
    "unknown-markup": "An edit stands in a quotation, or in markup that may be a draft",
    "unclear-file": "The reply leaves in doubt which file or directory an edit is for",
    # Files
    "no-such-file": "The file to edit does not exist",
    "file-exists": "A new or moved file would replace one that has content",
    "not-a-file": "The path names a directory or a device, or leads through a file",
    "outside-root": "The path leads out of the root",
    "bad-path": "The path is missing, is inside `.git`, or cannot be a file's name",
    "encoding": "The file is not in the encoding given, or cannot hold the new text",
    "changed": "Another program changed the file during the edit",
    "stale": "The file has changed since a handler showed it, and the call relies on that view",
    "busy": "Another writer held the tree until the wait ran out",
    "cancelled": "The caller gave the edit up before it was written",
    "io-error": "The system could not read or write a file",
    "bad-journal": "`recover` found a journal that it cannot use",
    # Placing
    "no-match": "The text to replace is not in the file",
    "ambiguous": "The edit fits several places",
    "overlap": "Two hunks change the same lines, or one repeats another and has several places",
    "already-applied": "The file already has the edit",
    # The result
    "envelope": "The new text still has a fence, markup or escapes around it",
    "placeholder": "A remark such as `... rest unchanged ...` would replace real code",
    "splits-word": "The old text matches only part of a word or a number",
    "joins-lines": "The new text lacks a line break, so two lines would be joined",
    "lost-indentation": "The first line of the new text, and no other, lost its indentation",
    "duplicates": "The new text repeats lines beside it that the edit did not quote",
    "breaks-syntax": "A repaired edit would leave a file that no longer parses",
    "conflict": "The edit and the file have both changed the same lines of the base",
    "repair-refused": "The edit needs a repair that the caller listed in `refuse`",
    "vetoed": "The caller's `check` objected",
}


def repairs_of(in_reading: tuple[str, ...], place: Place | None) -> list[str]:
    """All that was forgiven for one hunk."""
    words = list(in_reading)
    if place is not None:
        words += ["offset"] * bool(place.offset)
        words += (*place.repairs, place.strategy)
    return [word for word in dict.fromkeys(words) if word != "exact"]
