"""Settles what a reply leaves to the tree, when there is only the one text that it is for."""

from __future__ import annotations

from .._model import FilePatch
from .._splice import splice


def settled(files: list[FilePatch], text: str) -> list[FilePatch]:
    if not any(file.is_unsettled for file in files):
        return files
    from .search_replace import as_creation
    from .whole_file import finished, is_quotation

    result = text
    for file in files if any(each.may_quote for each in files) else ():
        if not file.may_quote:
            result = splice("" if file.creates else result, file.hunks, "careful", 2).text
    kept: list[FilePatch] = []
    for file in files:
        if file.may_quote and len(files) > 1:
            content = file.hunks[0].new
            if (
                file.is_named_by_tree
                or is_quotation(content, text)
                or is_quotation(content, result)
            ):
                continue
        if file.format == "whole-file":
            file = finished(file, text)
        kept.append(as_creation(file) if file.may_create and not (text or kept) else file)
    return kept or files[:1]
