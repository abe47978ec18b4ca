"""The commands clean up after a signal, and the library leaves signals alone."""

import signal
from functools import partial
from itertools import count

import pytest

import purepatch
from purepatch import _cli, gnu
from tests.engine.commits import OLD, PATCH
from tests.engine.faults import forks, is_killed, status_when_signalled
from tests.engine.trees import lay_out, plain, posix_only, snapshot

pytestmark = [posix_only, forks]


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGINT"])
@pytest.mark.parametrize("main", [_cli.main, gnu.main], ids=["purepatch", "gnu"])
def test_a_signal_at_any_write_leaves_no_stray(tmp_path, name, main):
    number, patch = getattr(signal, name), lay_out(tmp_path, {"patch": PATCH}) / "patch"
    new = plain({"a": "new\n", "d/b": "new\n", "d/made": "new\n"})
    for nth in count():
        root = lay_out(tmp_path / str(nth), OLD)
        command = partial(main, ["-s", "-p1", "-d", str(root), "-i", str(patch)])
        status = status_when_signalled(command, nth, by=number)
        if status == 0:
            break
        assert status == 128 + number
        assert snapshot(root) in (OLD, new) or main is gnu.main  # which lands file by file
        assert snapshot(root).items() <= OLD.items() | new.items()
    assert nth > 8


def test_an_ignored_signal_stays_ignored(tmp_path):
    def under_nohup():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        return _cli.main(["-s", "-d", str(root), str(root / "patch")])

    root = lay_out(tmp_path, OLD | {"patch": PATCH})
    assert status_when_signalled(under_nohup, 3, by=signal.SIGHUP) == 0


def test_the_library_installs_no_handler(tmp_path):
    root = lay_out(tmp_path, OLD)
    assert is_killed(partial(purepatch.apply_files, PATCH, root), 3, by=signal.SIGTERM)
