"""Takes libFuzzer's arguments. Given a file and no directory, it replays that input."""

import importlib
import pkgutil
import sys

import atheris

with atheris.instrument_imports(include=["purepatch"]):
    import purepatch

    # The engine imports lazily, which would be too late to instrument its private modules.
    for module in pkgutil.walk_packages(purepatch.__path__, "purepatch."):
        if module.name.startswith("purepatch._") and module.name != "purepatch.__main__":
            importlib.import_module(module.name)

from .target import check

atheris.Setup(sys.argv, check)
atheris.Fuzz()
