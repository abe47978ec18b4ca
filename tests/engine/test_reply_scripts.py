"""A patch inside a shell script is applied in the folder that the script has reached."""

import pytest

from purepatch import ParseError, apply_files
from tests.engine.outcomes import both, changes, refusal
from tests.engine.replies import AFTER, BLOCK, EDITS, diff, fenced, git, line, v4a


@pytest.mark.parametrize(
    "script",
    [
        "(cd d && patch -p1) <<'EOF'\n%sEOF\n",
        "cat <<'EOF' | (cd d && git apply)\n%sEOF\n",
        "if cd d; then git apply <<'EOF'\n%sEOF\nfi\n",
        "{ cd d; git apply <<'EOF'\n%sEOF\n}\n",
        "pushd e; popd; cd d; git apply <<'EOF'\n%sEOF\n",
        "cd d && apply_patch \"$(cat <<'EOF'\n%sEOF\n)\"\n",
        "patch -p1 -dd <<'EOF'\n%sEOF\n",
        "cat > x.patch <<'EOF'\n%sEOF\npatch -d d -p1 < x.patch\n",
        "cat > x.diff <<'EOF'\n%sEOF\ncd d\ngit apply --check ../x.diff && git apply ../x.diff\n",
    ],
)
def test_the_folder_is_that_of_the_command_that_applies_the_patch(script):
    assert changes(script % diff("a.py"), both("a.py", "d/a.py")) == {"d/a.py": AFTER}


@pytest.mark.parametrize(
    ("script", "edit"),
    [
        ("cd d\napply_patch '%s'\n", v4a),
        ("cd d\napply_patch $'%s'\n", v4a),
        ("cd d && printf '%%s' '%s' | apply_patch\n", v4a),
        ("cd d\necho '%s' | git apply\n", diff),
        ('```sh\ncd d\necho "\n%s" | git apply\n```\n', diff),
        ("echo '%s' | git -C d apply\n", diff),
    ],
)
def test_a_quoted_patch_is_not_applied_as_if_the_shell_had_not_moved(script, edit):
    assert "directory" in refusal(script % edit("a.py"), both("a.py", "d/a.py"))


def test_a_change_of_directory_that_is_not_followed_is_refused():
    script, tree = "cd d\necho 'hi'\n", both("a.py", "d/a.py")
    for above in (script, fenced(script, "sh")):
        assert "directory" in refusal(f"{above}\n{diff('a.py')}", tree)
    assert changes(fenced(script, "sh") + diff("a.py"), both("a.py", "d/b.py")) == {"a.py": AFTER}
    assert changes(diff("a.py") + fenced(script, "sh"), tree) == {"a.py": AFTER}


@pytest.mark.parametrize(
    "script",
    [
        f"cd 'my dir' && apply_patch <<'EOF'\n{v4a('a.py')}EOF\n",
        f'cd my\\ dir; git apply <<"END"\n{diff("a.py")}END\n',
        f'set -e\ncd "my dir/x"\ncd ..\npatch -p1 <<EOF\n{diff("a.py")}EOF\n',
        f"git -C 'my dir' apply <<EOF\n{git('a.py')}EOF\n",
        f"cat <<EOF | patch -d 'my dir' -p1\n{diff('a.py')}EOF\n",
        f"bash -lc \"cd 'my dir' && apply_patch <<'EOF'\n{v4a('a.py')}EOF\"\n",
        f"cd 'my dir'\nedit <<EOF\na.py\n{BLOCK}EOF\n",
        line({"command": ["apply_patch", v4a("a.py")], "workdir": "my dir"}),
        line({"cmd": f"cd 'my dir' && apply_patch <<'EOF'\n{v4a('a.py')}EOF"}),
    ],
)
def test_a_heredoc_is_read_with_its_folder(script):
    tree = both("a.py", "my dir/a.py")
    assert changes(script, tree) == {"my dir/a.py": AFTER}
    assert changes(fenced(script, "sh") + v4a("a.py"), tree) == dict.fromkeys(tree, AFTER)


def test_a_script_stays_where_it_went_but_for_a_subshell():
    tree, second = both("a.py", "b.py", "d/a.py", "d/b.py"), EDITS["heredoc"]("b.py")
    first = f"cd d && apply_patch <<'EOF'\n{v4a('a.py')}EOF\n"
    assert changes(first + second, tree).keys() == {"d/a.py", "d/b.py"}
    assert changes(f"({first})\n{second}", tree).keys() == {"d/a.py", "b.py"}


HEREDOC = "git apply <<'EOF'\n--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-a\n+b\nEOF\n"


@pytest.mark.parametrize(
    "command",
    [
        *("rm b.py", "git mv b.py c.py", "make && rm -f ./b.py", "sed -i 's/a/b/' b.py"),
        *("touch pkg/__init__.py", "echo x >> b.py", "rm -rf build old", "git mv old new"),
        *("rm build/make.py", "rm app.log.ts"),
    ],
)
def test_a_script_that_changes_another_file_is_not_half_made(command):
    for script in (f"{command}\n{HEREDOC}", f"```sh\n{HEREDOC}{command}\n```\n"):
        with pytest.raises(ParseError, match="also runs") as caught:
            apply_files(script, {"a.py": "a\n", "b.py": "a\n"})
        assert caught.value.code == "unknown-call"


@pytest.mark.parametrize(
    "command", ["pytest b.py", "rm -rf build", "rm /tmp/b.py", "rm fix.patch a.py.orig"]
)
def test_a_command_that_changes_no_source_is_passed_over(command):
    assert apply_files(f"{HEREDOC}{command}\n", {"a.py": "a\n"}).ok
