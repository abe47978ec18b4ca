"""An edit call, and the causes for which one is left out."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum

from ..case import Edit, Format

Texts = dict[str, str]  # whole files, by their paths in the log


class Cause(Enum):
    NOT_LOGGED = "the log lacks the file; --repo and --base can supply it"
    NO_BASE = "the log lacks the file, and names no commit of --repo; give --base"
    NO_TASK = "its task's base commit is not known; give --tasks, or --repo and --base"
    NO_CLONE = "its task's repository or commit cannot be had"
    NOT_IN_BASE = "the file is in neither the log nor the base commit"
    TOUCHED = "a command may have changed the file"
    DIFFERS = "the file as rebuilt does not agree with the log"
    UNFOLLOWED = "an earlier change to the file could not be followed"
    AFTER_DAMAGE = "a damaged line may have changed the file"
    ELSEWHERE = "the file was changed in another checkout, of which this may be a copy"
    FORGOTTEN = "the session's files outgrew the memory for them"
    NOT_TEXT = "the file or the edit is not UTF-8 text"
    TABS = "it matched only once the vendor's tool had expanded tabs"
    TWO_SECTIONS = "two sections for one file that do not fit one after the other"
    USER_MODIFIED = "the user changed the edit before it was made"
    NO_RESULT = "the log has no result for the call"
    NO_CHANGE = "it changes nothing"
    OTHER_REJECTION = "it was rejected for something other than its text"
    NO_SEARCH = "it writes a whole file, or at a line number, so has nothing to match"
    SEVERAL_EDITS = "a rejected list of edits, which a case cannot hold"
    NO_EDIT = "it holds no edit"
    MALFORMED = "its arguments cannot be read"


class LeftOut(Exception):
    def __init__(self, cause: Cause) -> None:
        self.cause = cause


@dataclass(frozen=True)
class Call:
    key: str  # the same wherever a forked or resumed log repeats the call
    format: Format = "str-replace"
    input: Edit | str = ""  # with relative paths
    names: Mapping[str, str] = field(default_factory=dict)  # each path in the log, made relative
    model: str = ""
