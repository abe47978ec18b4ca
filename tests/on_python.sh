#!/usr/bin/env bash
# Usage: tests/on_python.sh 3.10
# Runs the engine's tests on that Python, with no other program on PATH. The interpreter is
# python3.10 if that runs, and otherwise conda-forge's, through micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."
version=$1
home=$PWD/.cache/python-$version

if [[ ! -e $home/.ready ]]; then
    rm -rf "$home"
    if "python$version" -c 'import ensurepip' 2>/dev/null; then
        "python$version" -m venv "$home"
    elif command -v micromamba >/dev/null; then
        micromamba create --yes --quiet --prefix "$home" -c conda-forge "python=$version" pip
    else
        echo "$0: install python$version or micromamba, or choose others with PYTHONS=" >&2
        exit 1
    fi
    "$home/bin/python" -m pip install --quiet pytest hypothesis
    touch "$home/.ready"
fi
"$home/bin/python" --version
PATH=/nonexistent "$home/bin/python" -m pytest -q -p no:cacheprovider tests/engine
