"""`python -m conformance.programs NAME...`: gets the programs that are missing, without root.

Each is Debian's package, unpacked into the cache with whatever it needs that the machine lacks.
Exits 1, with a line that says what to install, if one cannot be had. Runs on a bare Python.
"""

from __future__ import annotations

import os
import re
import shlex
import shutil
import subprocess
import sys
import venv
from contextlib import suppress
from pathlib import Path

from .environments import PeerAbsent, cache_directory, home_of, step

# A program, its package, and where the package keeps it.
PACKAGES = {
    "busybox": ("busybox", "**/bin/busybox"),
    "chromium": ("chromium", "usr/lib/chromium/chromium"),
    "diff": ("diffutils", "usr/bin/diff"),
    "dpkg-source": ("dpkg-dev", "usr/bin/dpkg-source"),
    "firefox-esr": ("firefox-esr", "usr/lib/firefox-esr/firefox-esr"),
    "git": ("git", "usr/bin/git"),
    "patch": ("patch", "usr/bin/patch"),
    "quilt": ("quilt", "usr/bin/quilt"),
}
_COMPANIONS = {"chromium": ("libatomic1",)}  # for the Node.js in Playwright, which drives it
# The variables that let a program run away from its usual place.
_SEARCH_PATHS = {
    "PATH": ("usr/bin", "bin"),
    "LD_LIBRARY_PATH": ("usr/lib/*-linux-*", "lib/*-linux-*", "usr/lib/*-linux-*/pulseaudio"),
    "PERL5LIB": ("usr/share/perl5", "usr/share/perl/*", "usr/lib/*-linux-*/perl/*"),
}
_SETTINGS = {
    "GIT_EXEC_PATH": "usr/lib/git-core",
    "GIT_TEMPLATE_DIR": "usr/share/git-core/templates",
    "QUILT_DIR": "usr/share/quilt",
    "FONTCONFIG_FILE": "fonts.conf",
}


def extend_path() -> None:
    """Lets this process and its children find what has been unpacked."""
    os.environ["PATH"] = f"{os.environ.get('PATH', os.defpath)}{os.pathsep}{_launchers()}"


def library_path() -> str:
    """LD_LIBRARY_PATH, with the libraries that have been unpacked."""
    unpacked = cache_directory().glob("debian/root/usr/lib/*-linux-*")
    return ":".join(filter(None, [os.environ.get("LD_LIBRARY_PATH"), *map(str, unpacked)]))


def is_present(name: str) -> bool:
    if name != "patch":
        return shutil.which(name) is not None
    found = filter(None, map(shutil.which, ("patch", "gpatch")))
    return any(b"GNU patch" in _version(program) for program in found)


def advice(name: str) -> str:
    return f"needs {name}: install it with `apt-get install {PACKAGES[name][0]}`, or its like"


def provide(name: str) -> Path:
    """The program on PATH, or else a script in the cache that runs Debian's."""
    if is_present(name):
        return Path(shutil.which(name) or name)
    package, place = PACKAGES[name]
    launcher = _launchers() / name.replace("patch", "gpatch" if shutil.which("patch") else "patch")
    if not launcher.exists():
        root = _unpacked(package)
        launcher.parent.mkdir(exist_ok=True)
        launcher.write_text(_script(root, next(root.glob(place))))
        launcher.chmod(0o755)
        if name != "busybox" and not _version(str(launcher)):
            launcher.unlink()
            raise PeerAbsent("does not run from the cache")
    return launcher


def make_venv(directory: str) -> None:
    """For a Python that lacks `ensurepip`, as Debian's does."""
    wheel = next(_unpacked("python3-pip-whl").glob("usr/share/python-wheels/pip-*.whl"))
    venv.create(directory, clear=True, symlinks=True)
    python = os.path.abspath(f"{directory}/bin/python")
    step(Path(directory), python, f"{wheel}/pip", "install", "--no-index", str(wheel))


def _launchers() -> Path:
    return cache_directory() / "bin"


def _version(program: str) -> bytes:
    with suppress(OSError):
        return subprocess.run([program, "--version"], capture_output=True).stdout
    return b""


def _unpacked(package: str) -> Path:
    """The tree that holds every package unpacked so far, now with this one."""
    with home_of("debian") as home:
        print(f"unpacking Debian's {package} in {home}", file=sys.stderr)
        for folder in ("lists/partial", "archives/partial", "root"):
            (home / folder).mkdir(parents=True, exist_ok=True)
        # apt keeps its lists here too, since a new machine has none and only root may fetch them.
        apt = ("apt-get", f"-oDir::State::Lists={home}/lists", f"-oDir::Cache={home}")
        if not any(home.glob("lists/*Packages*")):
            step(home, *apt, "update")
        wanted = (package, *_COMPANIONS.get(package, ()))
        plan = step(home, *apt, "install", "--simulate", "--no-install-recommends", *wanted)
        names = {package, *re.findall(r"(?m)^Inst (\S+) \(", plan)}
        names = {name for name in names if not (home / "archives" / f"{name}.done").exists()}
        try:
            if names:
                step(home / "archives", *apt, "download", *sorted(names))
        except PeerAbsent:
            shutil.rmtree(home / "lists")  # they may be stale
            raise
        for archive in home.glob("archives/*.deb"):
            step(home, "dpkg-deb", "--extract", str(archive), "root")
            archive.with_name(archive.name.partition("_")[0] + ".done").touch()
            archive.unlink()
        fonts = f"<dir>/usr/share/fonts</dir><dir>{home}/root/usr/share/fonts</dir>"
        cache = f"<cachedir>{home}/font-cache</cachedir>"
        (home / "root/fonts.conf").write_text(f"<fontconfig>{fonts}{cache}</fontconfig>\n")
    return home / "root"


def _script(root: Path, program: Path) -> str:
    lines = ["#!/bin/sh"]
    for name, patterns in _SEARCH_PATHS.items():
        if found := ":".join(str(path) for each in patterns for path in sorted(root.glob(each))):
            lines.append(f'export {name}="${{{name}:+${name}:}}"{shlex.quote(found)}')
    for name, place in _SETTINGS.items():
        if (root / place).exists():
            lines.append(f"export {name}={shlex.quote(str(root / place))}")
    return "\n".join([*lines, f'exec {shlex.quote(str(program))} "$@"\n'])


def main(argv: list[str]) -> int:
    extend_path()
    status = 0
    for name in argv:
        try:
            if name.startswith("venv="):
                make_venv(name.removeprefix("venv="))
            else:
                provide(name)
        except PeerAbsent as error:
            what = advice(name) if name in PACKAGES else "needs venv: install python3-venv"
            print(f"skipping what {what} ({name} {error})", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
