"""Handlers for the editing tools that models are trained on. None imports a vendor's SDK."""

from ._patch_editor import PatchEditor
from ._result import ToolResult
from ._syntax import check_syntax
from ._text_editor import TextEditor

__all__ = ["PatchEditor", "TextEditor", "ToolResult", "check_syntax"]
