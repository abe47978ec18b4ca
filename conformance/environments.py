"""Installs peers on demand, each away from the others and from our own engine."""

from __future__ import annotations

import fcntl
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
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
}


class PeerAbsent(HarnessError):
    """A peer could not be installed or started."""


def peer_python(package: str) -> Path:
    """The interpreter of an environment that holds `package`, a key of PINS, and no other peer.

    Run it with `-I`, or a `purepatch` in the working directory is imported in place of the peer.
    """
    pin = f"{package}=={PINS[package]}"
    with _home(f"{package}-{PINS[package]}-{sys.implementation.cache_tag}") as home:
        python, ready = home / "bin" / "python", home / "ready"
        if not (ready.exists() and python.exists()):
            print(f"installing {pin} in {home}", file=sys.stderr)
            _step(home, sys.executable, "-I", "-m", "venv", "--clear", str(home))
            _step(home, str(python), "-I", "-m", "pip", "install", "--no-input", pin)
            ready.touch()
    return python


def busybox() -> Path:
    """The busybox on PATH, or else Debian's, unpacked into the cache: that needs no root."""
    if found := shutil.which("busybox"):
        return Path(found)
    with _home("busybox") as home:
        if not any(home.glob("**/bin/busybox")):
            _step(home, "apt-get", "download", "busybox")
            _step(home, "dpkg-deb", "--extract", str(max(home.glob("*.deb"))), ".")
        return next(home.glob("**/bin/busybox"))


def cache_directory() -> Path:
    if chosen := os.environ.get("PUREPATCH_CONFORMANCE_CACHE"):
        return Path(chosen).resolve()
    checkout = Path(__file__).resolve().parent.parent
    if (checkout / "corpora").is_dir() and (checkout / "pyproject.toml").is_file():
        return checkout / ".cache" / "peers"
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "purepatch-conformance")


@contextmanager
def _home(name: str) -> Iterator[Path]:
    """A directory in the cache, locked because shards may start together."""
    home = cache_directory() / name
    home.mkdir(parents=True, exist_ok=True)
    with open(f"{home}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield home


def _step(home: Path, *argv: str) -> None:
    try:
        done = subprocess.run(argv, cwd=home, capture_output=True, text=True, timeout=900)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise PeerAbsent(f"could not be installed: {error}") from error
    if done.returncode:
        said = (done.stderr + done.stdout).splitlines()
        errors = [line for line in said if line.upper().startswith(("ERROR", "E:"))] or said
        raise PeerAbsent(f"could not be installed: {errors[-1] if errors else done.returncode}")
