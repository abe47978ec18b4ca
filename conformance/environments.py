"""Installs peers on demand, each away from the others and from our own engine."""

from __future__ import annotations

import fcntl
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import HarnessError

PINS = {
    "purepatch": "0.1.1",  # another author's package, which shares our import name
    "mpatch": "1.8.1",
    "patch-ng": "1.19.1",
    "whatthepatch": "1.0.7",
    "unipatch": "1.0.1",
    "apply-edit-block": "0.1.0",
    "codex-apply-patch": "0.4.0",
    "openai-agents": "0.28.0",
    "aider-chat": "0.86.2",
    "openhands-tools": "1.58.2",
    "hermes-agent": "0.19.0",
    "deepagents": "0.7.32",
    "gptme": "0.35.1",
    "patch-fixer": "0.5.1",
}
NPM_PINS = {
    "@openai/codex": "0.177.3",
    "diff": "10.0.1",
    "@google/gemini-cli-core": "0.61.0",
    "@earendil-works/pi-coding-agent": "1.11.0",
    "@modelcontextprotocol/server-filesystem": "2026.8.31",
    "@cline/core": "0.2.2",
}
# The Pythons on which a package installs, where those are not all of ours.
_PYTHONS = {
    "aider-chat": ("3.12", "3.11", "3.10"),
    "openhands-tools": ("3.12", "3.13"),
    "hermes-agent": ("3.12", "3.11", "3.13"),
    "deepagents": ("3.12", "3.11", "3.13", "3.14"),
    "gptme": ("3.12", "3.11", "3.10", "3.13"),
}
# What to install in place of a package's own requirements. Those of OpenHands' tools include a
# browser agent, for which pip picks an SDK too old for the tools to import.
_REQUIREMENTS = {
    "openhands-tools": (
        f"openhands-sdk=={PINS['openhands-tools']}",
        *("binaryornot", "cachetools", "func-timeout", "libtmux", "tree-sitter-bash"),
    ),
}
# The oldest Node on which a package runs, where that is newer than Debian's.
_NODES = {
    "@google/gemini-cli-core": (20, 15),
    "@earendil-works/pi-coding-agent": (22, 19),
    "@cline/core": (22, 0),
}
_CONDA_NODE = "22"


class PeerAbsent(HarnessError):
    """A peer could not be installed or started."""


def peer_python(package: str) -> Path:
    """The interpreter of an environment that holds `package`, a key of PINS, and no other peer.

    Run it with `-I`, or a `purepatch` in the working directory is imported in place of the peer.
    """
    pin, running = f"{package}=={PINS[package]}", sysconfig.get_python_version()
    suitable = _PYTHONS.get(package, (running,))
    version = running if running in suitable else suitable[0]
    tag = f"{sys.implementation.name}-{version.replace('.', '')}"
    with home_of(f"{package}-{PINS[package]}-{tag}") as home:
        python, ready = home / "bin" / "python", home / "ready"
        if not (ready.exists() and python.exists()):
            print(f"installing {pin} in {home}", file=sys.stderr)
            base = sys.executable if version == running else _other_python(version)
            step(home, base, "-I", "-m", "venv", "--clear", str(home))
            install = (str(python), "-I", "-m", "pip", "install", "--no-input")
            step(home, *install, *_REQUIREMENTS.get(package, (pin,)))
            if package in _REQUIREMENTS:
                step(home, *install, "--no-deps", pin)
            ready.touch()
    return python


def node_modules(package: str) -> Path:
    """A `node_modules` that holds `package`, a key of NPM_PINS, and no other peer."""
    pin = f"{package}@{NPM_PINS[package]}"
    with home_of("npm-" + re.sub("[@/]", "-", pin.lstrip("@"))) as home:
        if not (ready := home / "ready").exists():
            print(f"installing {pin} in {home}", file=sys.stderr)
            flags = ("--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier")
            path = f"{node(package).parent}{os.pathsep}{os.environ.get('PATH', os.defpath)}"
            step(home, "env", f"PATH={path}", "npm", "install", "--prefix", str(home), *flags, pin)
            ready.touch()
    return home / "node_modules"


def node(package: str) -> Path:
    """A Node that runs `package`: the one on PATH, or else conda-forge's."""
    oldest = _NODES.get(package, (18, 0))
    if program := shutil.which("node"):
        said = subprocess.run([program, "--version"], capture_output=True, text=True).stdout
        if tuple(map(int, re.findall(r"\d+", said))) >= oldest:
            return Path(program)
    need = "Node {}.{} or later".format(*oldest)
    return _from_conda_forge("nodejs", _CONDA_NODE, need) / "node"


def codex() -> Path:
    """Codex's native program, under the name that makes it apply a patch and nothing else."""
    modules = node_modules("@openai/codex")
    with home_of(modules.parent.name) as home:
        if not (link := home / "apply_patch").exists():
            if not (found := sorted(modules.glob("@openai/*/vendor/*/bin/codex"))):
                raise PeerAbsent("has no program for this platform")
            link.symlink_to(found[0].relative_to(home))
    return link


def cache_directory() -> Path:
    if chosen := os.environ.get("PUREPATCH_CONFORMANCE_CACHE"):
        return Path(chosen).resolve()
    checkout = Path(__file__).resolve().parent.parent
    if (checkout / "corpora").is_dir() and (checkout / "pyproject.toml").is_file():
        return (checkout / ".cache" / "peers").resolve()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "purepatch-conformance")


def _other_python(version: str) -> str:
    """That Python from PATH, pyenv or uv, or else conda-forge's, installed into the cache."""
    show = ("-c", "import ensurepip, sys; print(sys.executable)")
    for argv in ((f"python{version}", *show), ("uv", "python", "find", "--system", version)):
        with suppress(OSError, subprocess.CalledProcessError):
            env = os.environ | {"PYENV_VERSION": version}  # or pyenv's shim declines to run
            return subprocess.check_output(argv, env=env, stderr=subprocess.PIPE, text=True).strip()
    return str(_from_conda_forge("python", version, f"python{version}") / "python")


def _from_conda_forge(package: str, version: str, need: str) -> Path:
    """The folder that holds the package's programs."""
    with home_of(f"{package}-{version}") as home:
        if not (ready := home / "ready").exists():
            if not shutil.which("micromamba"):
                raise PeerAbsent(f"needs {need}: put that or micromamba on PATH")
            source = ("--override-channels", "--channel", "conda-forge", f"{package}={version}")
            step(home, "micromamba", "create", "--yes", "--prefix", str(home / "env"), *source)
            ready.touch()
    return home / "env" / "bin"


@contextmanager
def home_of(name: str) -> Iterator[Path]:
    """A directory in the cache, locked because shards may start together."""
    home = cache_directory() / name
    home.mkdir(parents=True, exist_ok=True)
    # Opened to read, so that a user who may not write the cache can run what is in it.
    with open(os.open(f"{home}.lock", os.O_RDONLY | os.O_CREAT, 0o666)) as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield home


def step(home: Path, *argv: str) -> str:
    """One command of an installation, and its output."""
    try:
        done = subprocess.run(argv, cwd=home, capture_output=True, text=True, timeout=1800)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise PeerAbsent(f"could not be installed: {error}") from error
    if done.returncode:
        said = (done.stderr + done.stdout).splitlines()
        errors = [line for line in said if line.upper().startswith(("ERROR", "E:"))] or said
        raise PeerAbsent(f"could not be installed: {errors[-1] if errors else done.returncode}")
    return done.stdout
