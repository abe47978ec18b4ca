"""The shape of the engine: imports flow one way, it needs no other package, and all of it ships."""

import ast
import graphlib
import sys
from importlib.util import resolve_name
from pathlib import Path

ROOT = Path(__file__).parent.parent.parent
FILES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "purepatch").rglob("*.py")
}


def statements(node):
    """Imports inside functions count, and those for the type checker do not."""
    for child in ast.iter_child_nodes(node):
        if not (isinstance(child, ast.If) and ast.unparse(child.test) == "TYPE_CHECKING"):
            yield child
            yield from statements(child)


def imports(module):
    package = module if FILES[module].name == "__init__.py" else module.rpartition(".")[0]
    for node in statements(ast.parse(FILES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            names = (f"{base}.{alias.name}" for alias in node.names)
            yield from (name if name in FILES else base for name in names)
        elif isinstance(node, ast.Call) and ast.unparse(node.func) == "loaded":  # on demand
            if isinstance(node.args[0], ast.Constant):
                yield f"purepatch._read.{node.args[0].value}"


def test_there_is_no_import_circle():
    graphlib.TopologicalSorter({module: set(imports(module)) for module in FILES}).prepare()


def test_the_handlers_reach_the_engine_by_one_entry_point():
    """They may use the public names, and the helpers that only handle text."""
    allowed = {"purepatch", "purepatch._conversation", "purepatch._display", "purepatch._text"}
    others = {
        (module, name)
        for module in FILES
        for name in imports(module)
        if module.startswith("purepatch.tools") and name in FILES
        if name not in allowed and not name.startswith("purepatch.tools")
    }
    assert others == {
        ("purepatch.tools", "purepatch._look.syntax"),  # to publish check_syntax
        ("purepatch.tools._mcp_server", "purepatch._process"),  # as every command does
    }


def test_only_the_mcp_server_needs_another_package():
    ours = {*sys.stdlib_module_names, "purepatch", "tomllib"}
    needy = {m for m in FILES if any(name.split(".")[0] not in ours for name in imports(m))}
    assert needy == {"purepatch.tools._mcp_server"}


def test_the_wheel_lists_every_package():
    project = (ROOT / "pyproject.toml").read_text(encoding="utf-8")
    for folder, name in (("purepatch", "purepatch"), ("conformance", "purepatch_conformance")):
        for path in (ROOT / folder).rglob("__init__.py"):
            assert f'"{".".join([name, *path.relative_to(ROOT / folder).parts[:-1]])}"' in project
