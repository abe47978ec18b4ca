"""The comparison of merges, on a small history whose outcomes are known."""

import re
import subprocess

from conformance import merges


def history(folder):
    """Of the two changes that can be carried back, one merges with git and one conflicts."""
    lines = [f"line {number}\n" for number in range(12)]
    git = ["git", "-C", folder, "-c", "user.name=a", "-c", "user.email=a@example.invalid"]
    subprocess.run([*git, "init", "-q"], check=True)
    for at, line in ((0, "first\n"), (4, "four\n"), (6, "six\n"), (6, "VI\n")):
        lines[at] = line
        (folder / "f").write_text("".join(lines))
        subprocess.run([*git, "add", "f"], check=True)
        subprocess.run([*git, "commit", "-qm", line], check=True)
    return str(folder)


def test_each_way_is_counted_against_git(tmp_path, capsys):
    assert merges.main([history(tmp_path)]) == 0
    rows = capsys.readouterr().out.splitlines()[2:4]
    assert [re.findall(r"\| +(\d+) ", row) for row in rows] == [["1", "0", "0", "0", "1"]] * 2


def test_other_bytes_fail_the_check(tmp_path, monkeypatch):
    monkeypatch.setitem(merges.WAYS, next(iter(merges.WAYS)), lambda case: case.present)
    assert merges.main([history(tmp_path)]) == 1
