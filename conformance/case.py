"""What a scenario is: a tree, an edit, and the tree that should result."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

# The last three are texts to pass as a patch: str_replace calls as JSON; files given whole, which
# may replace what is there; and edits of any format in a wrapper, or of several in one reply.
Format = Literal[
    "unified", "search-replace", "v4a", "str-replace", "json-edit", "whole-file", "reply"
]
# What fixes the answer: a reference tool, the edit's known intent, or, where reasonable tools
# differ, purepatch's policy. For a logged call that was rejected: the model's retry, or nothing.
Basis = Literal["reference", "intent", "policy", "retry", "unjudged"]
Expects = Literal["apply", "refuse", "either"]


@dataclass(frozen=True)
class File:
    data: bytes  # for a symlink, its target
    kind: Literal["file", "executable", "symlink"] = "file"


Tree = Mapping[str, File]  # keyed by relative path, with forward slashes


@dataclass(frozen=True)
class Edit:
    """A str_replace call."""

    path: str
    old: str
    new: str
    all: bool = False


@dataclass(frozen=True)
class Case:
    id: str  # unique, and safe as a file name
    family: str
    format: Format
    basis: Basis
    before: Tree
    after: Tree | None  # None: the only right outcome is a refusal
    patch: bytes = b""  # empty for str-replace
    edit: Edit | None = None
    may_refuse: bool = False  # a refusal is acceptable too
    reverse: bool = False  # the patch is to be applied backwards
    fuzz: int = 2
    about: str = ""
    says: tuple[str, ...] = ()  # purepatch's refusal must use one of these, in any letter case

    @property
    def expects(self) -> Expects:
        if self.after is None:
            return "either" if self.basis == "unjudged" else "refuse"
        return "either" if self.may_refuse else "apply"
