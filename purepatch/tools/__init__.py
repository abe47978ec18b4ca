"""Handlers for the tools with which a model edits files. None imports a vendor's SDK."""

from .._look.syntax import check_syntax
from ._editors import EditTool, TextEditor
from ._patch_editor import PatchEditor
from ._result import ToolResult

__all__ = ["EditTool", "PatchEditor", "TextEditor", "ToolResult", "check_syntax"]
