"""Makes the hunks of one file on its text, and judges the result. Every caller comes this way."""

from __future__ import annotations

import re
from functools import partial

from ._charset import refuse_damage
from ._errors import HunkApplyError, PatchError
from ._hunk import Place, Spliced
from ._look import look, overrule
from ._model import FilePatch
from ._options import DEFAULTS, Options
from ._splice import splice
from ._vocabulary import REPAIRS, repairs_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable

# The version may stand anywhere. In a lock file, the same key names a package.
_NOTEBOOK = r'"nbformat" ?: ?\d'


class Editor:
    """One serves a whole patch."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._bases: dict[str, str] = {}  # as the patch's earlier entries have left them

    def edit(
        self,
        text: str,
        file: FilePatch,
        path: str = "",
        left_out: Collection[int] = (),
        replaces: str = "",
    ) -> Spliced:
        """The text with the wanted hunks made. A hunk's refusal is its outcome.

        `path` is where the text is in the tree. For a new file, `text` is empty, and `replaces` is
        the content that it is written over, if any.
        """
        options, edited_base = self._options, None
        if options.base is None:
            result = self._made(file, path, left_out, replaces, text)
        else:
            result, edited_base = self._merged(file, path, left_out, replaces, text)
        if options.refuse:
            self.refuse_repairs(file.repairs)
            for index, place in enumerate(result.outcomes):
                if isinstance(place, Place):
                    if error := self._unwanted(repairs_of(file.hunks[index].repairs, place)):
                        overrule(result, index, error)
        if result.failed and options.partial == "hunks":
            if overruled := _overruled(result):  # the text has them, so it is made again
                result = self.edit(text, file, path, {*left_out, *overruled}, replaces)
                for index, error in overruled.items():
                    overrule(result, index, error)
                return result
        if edited_base is not None:
            self._bases[path] = edited_base
        if not (file.is_from_git or file.gnu):
            refuse_damage(text, result.text, file.hunks)
        return result

    def _made(
        self, file: FilePatch, path: str, left_out: Collection[int], replaces: str, text: str
    ) -> Spliced:
        if file.gnu:
            return file.gnu.made(text, file, self._options, left_out)
        max_fuzz, content = self._options.max_fuzz, text or replaces
        if content and content[0] in "{\ufeff" and re.search(_NOTEBOOK, content):
            from ._notebook import edited

            make = partial(_looked_at, file, max_fuzz, left_out, replaces)
            return edited(text, file, make, replaces)
        return _looked_at(file, max_fuzz, left_out, replaces, text, path)

    def _merged(
        self, file: FilePatch, path: str, left_out: Collection[int], replaces: str, text: str
    ) -> tuple[Spliced, str | None]:
        """The result and, if the file has a base, what the edit makes of that."""
        from ._base import carried_over

        make = partial(self._made, file, path, left_out, replaces)
        if file.deletes_unseen or (replaces and self._options.overwrite):
            self.refuse_to_lose_changes(text or replaces, file, path)
        elif text and (base := self._base_of(text, file, path)) is not None:
            return carried_over(base, text, path, file, make)
        result = make(text)
        return result, None if text else result.text  # a new file is its own base

    def _base_of(self, text: str, file: FilePatch, path: str) -> str | None:
        if path in self._bases or self._options.base is None:
            return self._bases.get(path)
        return self._options.base(path, file, text)

    def refuse_to_lose_changes(self, text: str, file: FilePatch, path: str) -> None:
        """Raises if `text`, which is to go whole, has changed since the base."""
        if text and (base := self._base_of(text, file, path)) is not None:
            from ._base import refuse_if_changed

            refuse_if_changed(base, text)

    def refuse_repairs(self, repairs: Iterable[str]) -> None:
        """Raises if the caller will not have one of these."""
        if error := self._unwanted(repairs):
            raise PatchError(error.reason, code=error.code)

    def _unwanted(self, repairs: Iterable[str]) -> HunkApplyError | None:
        words = [word for word in repairs if word in self._options.refuse]
        if not words:
            return None
        faults = "".join(f"\n{REPAIRS[word]}." for word in words)
        reason = f"it needs a repair that is not allowed here: {', '.join(words)}{faults}"
        return HunkApplyError(reason, code="repair-refused")


def _looked_at(
    file: FilePatch, max_fuzz: int, left_out: Collection[int], replaces: str, text: str, path: str
) -> Spliced:
    result = splice(text, file.hunks, max_fuzz, left_out, file.is_from_git)
    return result if result.is_a_tools_own else look(result, file, path, replaces)


def _overruled(result: Spliced) -> dict[int, HunkApplyError]:
    return {
        index: outcome
        for index, outcome in enumerate(result.outcomes)
        if isinstance(outcome, HunkApplyError) and outcome.is_in_the_text
    }


PLAIN = Editor(DEFAULTS)  # with no base, an editor remembers nothing
