"""Takes libFuzzer's arguments. Given a file and no directory, it replays that input."""

import importlib
import pkgutil
import random
import sys

import atheris

with atheris.instrument_imports(include=["purepatch"]):
    import purepatch

    # The engine imports lazily, which would be too late to instrument its private modules.
    for module in pkgutil.walk_packages(purepatch.__path__, "purepatch."):
        if module.name.startswith("purepatch._") and module.name != "purepatch.__main__":
            importlib.import_module(module.name)

from .target import check


def mutate(data: bytes, max_size: int, seed: int) -> bytes:
    """Half the time it works on whole lines, since most changes to bytes just break a patch."""
    rng = random.Random(seed)
    if rng.random() < 0.5:
        return atheris.Mutate(data, max_size)
    lines = data[1:].split(b"\n")
    at, source = rng.randrange(len(lines)), rng.randrange(len(lines))
    line = lines[at]
    reworded = rng.choice([b" ", b"\t", b"+", b"-", b""]) + line[rng.randint(0, 2) :]
    lines[at : at + rng.choice([0, 1, 1, 1, 3])] = rng.choice(
        [[], [b""], [reworded], [line + b"\r"], lines[source : source + rng.randint(1, 8)]]
    )
    flags = data[:1] if rng.random() < 0.9 else rng.randbytes(1)
    return (flags + b"\n".join(lines))[:max_size]


atheris.Setup(sys.argv, check, custom_mutator=mutate)
atheris.Fuzz()
