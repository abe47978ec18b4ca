#!/usr/bin/env bash
# Usage: tests/on_python.sh 3.10
# Runs the engine's tests on that Python, with no other program on PATH. The interpreter is
# python3.10 if that runs, and otherwise conda-forge's, through micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."
version=$1
home=$PWD/.cache/python-$version

if [[ ! $home/.ready -nt tests/on_python.sh ]]; then
    rm -rf "$home"
    export PYENV_VERSION=$version # or pyenv's shim declines to run
    if "python$version" -c 'import ensurepip' 2>/dev/null; then
        "python$version" -m venv "$home"
    elif command -v micromamba >/dev/null; then
        micromamba create --yes --quiet --prefix "$home" --override-channels -c conda-forge \
            "python=$version" pip
    else
        echo "skipping Python $version: install python$version or micromamba" >&2
        [[ -z ${CI:-} ]]
        exit
    fi
    "$home/bin/python" -m pip install --quiet pytest pytest-xdist hypothesis jsonschema-rs nbformat
    touch "$home/.ready"
fi
"$home/bin/python" --version
PATH=/nonexistent "$home/bin/python" -m pytest -q -n 2 -p no:cacheprovider tests/engine
