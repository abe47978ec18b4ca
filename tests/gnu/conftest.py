import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from conformance.patchers.commands import gnu_patch
from conformance.stand_in import trial

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def gnu():
    import purepatch.gnu._command  # noqa: F401  (once, not in each trial's process)

    return partial(trial.program, gnu_patch("gnu-patch").argv[0])


@pytest.fixture(scope="session")
def stand_in(tmp_path_factory):
    """A directory in which `patch` is purepatch-gnu. Each call is logged to `calls` beside it."""
    folder = tmp_path_factory.mktemp("stand-in")
    script = folder / "patch"
    script.write_text(
        f"#!{sys.executable}\n"
        "import sys\n"
        f"sys.path.insert(0, {str(ROOT)!r})\n"
        f"with open({str(folder / 'calls')!r}, 'a') as log:\n"
        "    print(*sys.argv[1:], file=log)\n"
        "from purepatch.gnu import main\n"
        "sys.exit(main())\n"
    )
    script.chmod(0o755)
    return folder


@pytest.fixture
def patch(tmp_path, monkeypatch, capsysbinary):
    """Runs the command in this process, in an empty directory. Gives status, stdout and stderr."""
    from purepatch.gnu import main

    (tmp_path / "tree").mkdir()
    monkeypatch.chdir(tmp_path / "tree")

    def run(text, *argv):
        (tmp_path / "input").write_text(text)
        status = main(["-i", str(tmp_path / "input"), *argv])
        out, err = capsysbinary.readouterr()
        return status, out.decode(), err.decode()

    return run


@pytest.fixture
def client(stand_in):
    """Runs a real program, with GNU patch or with ours first on PATH."""

    def run(argv, cwd, ours, status=0):
        path = f"{stand_in}{os.pathsep}" * ours + os.environ["PATH"]
        done = subprocess.run(
            argv,
            cwd=cwd,
            env={"PATH": path, "HOME": str(cwd), "LC_ALL": "C"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            start_new_session=True,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout

    return run
