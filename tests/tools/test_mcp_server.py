"""The MCP SDK's client, talking to the installed command over its standard streams."""

import json
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import jsonschema
import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, MCPError, StdioServerParameters, types

import purepatch

COMMAND = str(Path(sys.executable).with_name("purepatch-mcp"))
BLOCK = "<<<<<<< SEARCH\nb\n=======\nc\n>>>>>>> REPLACE\n"


class Session:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def start(self, tool, **arguments):
        return self.portal.start_task_soon(self.client.call_tool, tool, arguments)

    def call(self, tool, **arguments):
        result = self.start(tool, **arguments).result()
        return result.is_error, result.content[0].text


@contextmanager
def serving(root, *flags, mode="auto", command=(COMMAND,)):
    server = StdioServerParameters(command=command[0], args=[*command[1:], str(root), *flags])
    client = Client(server, mode=mode, read_timeout_seconds=60)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        yield Session(portal, client)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("served")


@pytest.fixture(scope="module")
def session(root):
    with serving(root) as session:
        yield session


@pytest.fixture
def file(root):
    (root / "f").write_bytes(b"a\r\nb\r\n")
    return root / "f"


def edits(*pairs):
    return [{"oldText": old, "newText": new} for old, new in pairs]


def test_the_tools_and_their_schemas(session):
    listed = session.portal.call(session.client.list_tools).tools
    schemas = {tool.name: tool.input_schema for tool in listed}
    assert list(schemas) == ["apply_patch", "edit_file"]
    jsonschema.validate({"patch": "", "path": "f", "dryRun": True}, schemas["apply_patch"])
    jsonschema.validate({"path": "f", "edits": edits("ab"), "dryRun": True}, schemas["edit_file"])
    assert list(schemas["edit_file"]["properties"]) == ["path", "edits", "dryRun"]
    assert schemas["edit_file"]["required"] == ["path", "edits"]
    assert schemas["edit_file"]["properties"]["edits"]["items"]["required"] == [
        "oldText",
        "newText",
    ]


@pytest.mark.parametrize(
    "tool, arguments",
    [
        ("apply_patch", {"patch": "--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n"}),
        ("apply_patch", {"patch": f"Here it is.\n\nf\n```\n{BLOCK}```\n"}),
        ("apply_patch", {"patch": "*** Begin Patch\n*** Update File: f\n-b\n+c\n*** End Patch"}),
        ("apply_patch", {"patch": BLOCK, "path": "f"}),
        ("apply_patch", {"patch": f"f\n{BLOCK}", "path": "./f"}),
        ("edit_file", {"path": "f", "edits": edits(("a\nb", "a\nc"))}),
        ("edit_file", {"path": "f", "edits": edits("bx", "aa", ("x \n", "c\n"))}),
    ],
)
def test_a_dry_run_shows_the_diff_that_the_real_run_makes(session, file, tool, arguments):
    is_error, preview = session.call(tool, dryRun=True, **arguments)
    assert not is_error
    assert preview.endswith(" a\n-b\n+c\n```")
    assert file.read_bytes() == b"a\r\nb\r\n"
    is_error, text = session.call(tool, **arguments)
    assert not is_error
    assert preview == f"Dry run: nothing was written.\n{text}"
    assert file.read_bytes() == b"a\r\nc\r\n"


@pytest.mark.parametrize(
    "tool, arguments, why",
    [
        ("apply_patch", {"patch": "Sorry."}, "no edit found"),
        ("apply_patch", {"patch": BLOCK}, "names no file"),
        ("apply_patch", {"patch": f"f\n{BLOCK}", "path": "g"}, "but the patch is for f"),
        ("apply_patch", {"patch": f"f\n{BLOCK}\ng\n{BLOCK}"}, "No file was changed"),
        ("apply_patch", {"patch": f"f\n{BLOCK}", "preview": True}, "'preview' is not supp"),
        ("apply_patch", {"patch": BLOCK, "path": "../f"}, "stay inside"),
        ("apply_patch", {}, "patch is missing"),
        ("edit_file", {"path": "f", "edits": edits("bc", "zy")}, "hunk 2: the text to replace"),
        ("edit_file", {"path": "f", "edits": edits("ba", "ac")}, "hunk 2: matches 2 places"),
        ("edit_file", {"path": "f", "edits": edits("zy") * 99}, "failed too"),
        ("edit_file", {"path": "f", "edits": [{"oldText": "b"}]}, "edit 1: the call has no new"),
        ("edit_file", {"path": "f", "edits": []}, "at least one edit"),
        ("edit_file", {"path": "f", "edits": edits("bc"), "dryRun": "yes"}, "true or false"),
        ("edit_file", {"path": "../f", "edits": edits("bc")}, "stay inside"),
        ("edit_file", {"path": "f", "edits": [edits("bc")[0] | {"count": 2}]}, "'count' is not"),
    ],
)
def test_a_bad_call_is_explained_and_changes_nothing(session, file, tool, arguments, why):
    is_error, text = session.call(tool, **arguments)
    assert is_error
    assert why in text
    assert file.read_bytes() == b"a\r\nb\r\n"


def test_calls_that_arrive_together_lose_no_edit(session, file):
    file.write_text("".join(f"old {n}\n" for n in range(60)))
    calls = [
        session.start("edit_file", path=str(file), edits=edits((f"old {n}\n", f"new {n}\n")))
        if n % 2
        else session.start("apply_patch", path="f", patch=f"@@\n-old {n}\n+new {n}\n")
        for n in range(60)
    ]
    assert not any(call.result().is_error for call in calls)
    assert file.read_text() == "".join(f"new {n}\n" for n in range(60))


def test_the_diff_can_be_sent_whatever_the_file_holds(session, file):
    file.write_bytes(b"caf\xe9\n```\nb\n")
    _, text = session.call("edit_file", path="f", edits=edits(("b", "c\n" * 20_000)))
    assert "````diff\n" in text
    assert " caf\\xe9\n" in text
    assert text.endswith("too long to show.]\n````")
    assert file.read_bytes() == b"caf\xe9\n```\n" + b"c\n" * 20_000 + b"\n"


def test_the_flags_with_a_client_of_the_older_protocol(tmp_path):
    (tmp_path / "a.json").write_text("[1]\n")
    create = "*** Begin Patch\n*** Add File: a.json\n+{}\n*** End Patch"
    flags = ("--check-syntax", "--overwrite", "--encoding", "latin-1")
    with serving(tmp_path, *flags, mode="legacy") as session:
        is_error, text = session.call("apply_patch", patch=create.format("[1"))
        assert is_error
        assert "no longer be valid JSON" in text
        session.call("apply_patch", patch=create.format('"\u00e9"'))
    assert (tmp_path / "a.json").read_bytes() == b'"\xe9"\n'


@pytest.mark.parametrize(
    "command, status, message",
    [
        ([COMMAND, "."], 0, ""),
        ([COMMAND, "--version"], 0, f"purepatch-mcp {purepatch.__version__}"),
        ([COMMAND], 2, "ROOT"),
        ([COMMAND, "absent"], 2, "absent is not a directory"),
        ([COMMAND, ".", "--encoding", "utf-9"], 2, "not a text encoding"),
    ],
)
def test_the_command_ends_cleanly(tmp_path, command, status, message):
    done = subprocess.run(command, cwd=tmp_path, input="", capture_output=True, text=True)
    assert done.returncode == status
    assert message in done.stdout + done.stderr
    assert "Traceback" not in done.stderr


def test_without_the_sdk_the_command_names_the_extra(tmp_path):
    script = "from purepatch.tools._mcp_server import main; raise SystemExit(main())"
    done = subprocess.run(
        [sys.executable, "-S", "-c", script, tmp_path],  # -S hides every installed package
        cwd=Path(purepatch.__file__).parent.parent,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 2
    assert "'mcp' extra" in done.stderr


def test_an_unknown_tool_is_a_protocol_error(session, file):
    with pytest.raises(MCPError, match="'write_file'; the tools are apply_patch") as refusal:
        session.call("write_file")
    assert refusal.value.code == types.INVALID_PARAMS
    assert not session.call("edit_file", path="f", edits=edits("bc"))[0]


@pytest.mark.parametrize("name", ["replace_all", "replaceAll"])
def test_replace_all_is_offered_and_counted(session, file, name):
    file.write_text("top\nf(1)\nb\nf(1)\nb\n")
    edit = {"oldText": "(1)\nb", "newText": "(2)\nb"}
    is_error, text = session.call("edit_file", path="f", edits=[edit])
    assert is_error
    assert "set replace_all" in text
    _, text = session.call("edit_file", path="f", edits=[*edits(("top", "x")), edit | {name: True}])
    assert "hunk 2 at line 2: replaced 2 occurrences" in text
    assert file.read_text() == "x\nf(2)\nb\nf(2)\nb\n"


def test_apply_patch_takes_replace_all_in_a_json_call(session, file):
    file.write_text("a\na\n")
    call = '{"path": "f", "old_str": "a", "new_str": "b", "replace_all": true}'
    assert "replaced 2 occurrences" in session.call("apply_patch", patch=call)[1]
    assert file.read_text() == "b\nb\n"


@pytest.mark.parametrize(
    "tool, arguments",
    [
        ("apply_patch", {"patch": f"f\n{BLOCK}"}),
        ("edit_file", {"path": "f", "edits": edits("bc")}),
    ],
)
def test_a_change_made_by_something_else_is_warned_of(session, file, tool, arguments):
    session.call("edit_file", path="f", edits=edits("ax"))
    assert "warning" not in session.call(tool, dryRun=True, **arguments)[1]
    file.write_text("b\n")
    assert "warning: f: something else has changed" in session.call(tool, **arguments)[1]
    assert file.read_text() == "c\n"


def test_sigterm_in_a_commit_leaves_the_old_tree(tmp_path):
    code = """if True:
        import os, signal
        from purepatch.tools._mcp_server import main
        def stop_after(*names, rename=os.replace):
            rename(*names)
            os.kill(os.getpid(), signal.SIGTERM)
        os.replace = stop_after
        main()
    """
    for name in "fg":
        (tmp_path / name).write_text("b\n")
    command = [sys.executable, "-c", code]
    with serving(tmp_path, command=command) as session, pytest.raises(MCPError, match="closed"):
        session.call("apply_patch", patch=f"f\n{BLOCK}g\n{BLOCK}")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"f": "b\n", "g": "b\n"}


@pytest.mark.parametrize("patch", ["--- a/f\n+++ b/f\n@@ -2 +2 @@\n-b\n+c\n", f"f\n{BLOCK}"])
def test_a_path_that_disagrees_with_the_patch_edits_neither_file(session, root, file, patch):
    (root / "pkg").mkdir(exist_ok=True)
    (root / "pkg/f").write_bytes(file.read_bytes())
    is_error, text = session.call("apply_patch", path="pkg/f", patch=patch)
    assert is_error
    assert "pkg/f" in text
    assert file.read_bytes() == (root / "pkg/f").read_bytes() == b"a\r\nb\r\n"


def test_the_facts_come_as_structured_content(tmp_path):
    (tmp_path / "f").write_bytes(b"caf\xe9 = a\nb = a\n")
    with serving(tmp_path, "--refuse", "trailing-whitespace") as session:

        def facts(old, **more):
            edit = {"oldText": old, "newText": "z", **more}
            return session.start("edit_file", path="f", edits=[edit]).result().structured_content

        assert facts("cafe = a\nb = a")["code"] == "no-match"
        assert facts("b = a  ")["code"] == "repair-refused"
        assert facts("= a", regex=True)["code"] == "unknown-argument"
        made = facts("= a", replace_all=True)
    assert (made["ok"], made["code"], made["report"]["replacements"]) == (True, None, 2)


def test_a_waiting_call_stops_no_ping_and_writes_nothing_once_cancelled(tmp_path):
    for name in "fg":
        (tmp_path / name).write_text("b\n")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}

    def send(method, id=None, **params):
        message = {"jsonrpc": "2.0", "method": method, "params": params}
        print(json.dumps(message | ({"id": id} if id else {})), file=server.stdin, flush=True)

    def answered():
        message = json.loads(server.stdout.readline())
        return message["id"] if "result" in message else answered()

    def while_locked(*_):
        send("tools/call", 2, name="apply_patch", arguments={"patch": f"f\n{BLOCK}"})
        send("ping", 3)
        assert answered() == 3
        send("notifications/cancelled", requestId=2)
        send("tools/call", 4, name="apply_patch", arguments={"patch": "", "dryRun": True})
        assert answered() == 4  # so the wait was given up

    with subprocess.Popen([COMMAND, tmp_path], **pipes) as server:
        client = {"name": "test", "version": "1"}
        send("initialize", 1, protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        assert answered() == 1
        send("notifications/initialized")
        assert purepatch.apply_files(f"g\n{BLOCK}", tmp_path, check=while_locked).ok
        send("tools/call", 5, name="apply_patch", arguments={"patch": ""})
        assert answered() == 5
    assert (tmp_path / "f").read_text() == "b\n"
