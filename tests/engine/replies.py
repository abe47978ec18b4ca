"""One edit, `x = 1` to `x = 2`, in every format and wrapper; and what else replies hold."""

import base64
import json

BEFORE, AFTER = "top\nx = 1\nend\n", "top\nx = 2\nend\n"
CHANGE = " top\n-x = 1\n+x = 2\n end\n"
BLOCK = "<<<<<<< SEARCH\nx = 1\n=======\nx = 2\n>>>>>>> REPLACE\n"
CLINE = BLOCK.replace("<", "-").replace(">", "+")


def diff(path):
    return f"--- a/{path}\n+++ b/{path}\n@@ -1,3 +1,3 @@\n{CHANGE}"


def git(path):
    return f"diff --git a/{path} b/{path}\nindex 9c41e07..d2f83ab 100644\n{diff(path)}"


def v4a(path):
    return f"*** Begin Patch\n*** Update File: {path}\n@@\n{CHANGE}*** End Patch\n"


def fenced(text, language=""):
    return f"```{language}\n{text}```\n"


def line(value, **options):
    return json.dumps(value, **options) + "\n"


def call(path):
    return {"path": path, "old_str": "x = 1", "new_str": "x = 2"}


def mail(body, headers="", digits=40):
    return (
        f"From {'a' * digits} Mon Sep 17 00:00:00 2001\nFrom: A <a@example.org>\n"
        f"Subject: [PATCH] Change\n{headers}\n{body}"
    )


def signed(patch, message="Why.\n"):
    return f"{message}---\n f | 2 +-\n 1 file changed, 1 insertion(+)\n\n{patch}-- \n2.43.0\n\n"


def in_base64(text):
    return base64.encodebytes(text.encode()).decode() + "\n"


def parameters(**arguments):
    return "".join(f'<parameter name="{k}">{v}</parameter>\n' for k, v in arguments.items())


EDITS = {
    "diff": diff,
    "git": git,
    "fenced diff": lambda p: fenced(diff(p), "diff"),
    "diff without numbers": lambda p: diff(p).replace("-1,3 +1,3", "..."),
    "diff that ends in a change": lambda p: f"--- a/{p}\n+++ b/{p}\n@@\n top\n-x = 1\n+x = 2\n",
    "diff with one header": lambda p: diff(p).replace(f"+++ b/{p}\n", ""),
    "diff with only its second header": lambda p: diff(p).replace(f"--- a/{p}\n", ""),
    "hunk under a name": lambda p: f"{p}\n" + fenced(f"@@ ... @@\n{CHANGE}", "diff"),
    "context diff": lambda p: (
        f"*** {p}\n--- {p}\n***************\n*** 2 ****\n! x = 1\n--- 2 ----\n! x = 2\n"
    ),
    "normal diff": lambda p: f"diff a/{p} b/{p}\n2c2\n< x = 1\n---\n> x = 2\n",
    "perforce": lambda p: f"==== //depot/main/{p}#3 (text) ====\n\n@@ -1,3 +1,3 @@\n{CHANGE}",
    "coloured": lambda p: (
        f"\x1b[1m--- a/{p}\x1b[m\n\x1b[1m+++ b/{p}\x1b[m\n\x1b[36m@@ -2 +2 @@\x1b[m\n"
        "\x1b[31m-x = 1\x1b[m\n\x1b[32m+\x1b[m\x1b[32mx = 2\x1b[m\n"
    ),
    "mail": lambda p: mail(signed(git(p))),
    "base64 mail": lambda p: mail(in_base64(signed(git(p))), "Content-Transfer-Encoding: BASE64\n"),
    "quoted-printable mail": lambda p: mail(
        signed(git(p)).replace("=", "=3D"), "content-transfer-encoding: Quoted-Printable\n"
    ),
    "attachment": lambda p: mail(
        "--b\nContent-Type: text/plain\n\nSee the patch.\n--b\nContent-Type: text/x-patch\n"
        f"Content-Transfer-Encoding: base64\n\n{in_base64(git(p))}--b--\n",
        'Content-Type: multipart/mixed; boundary="b"\n',
    ),
    "block": lambda p: f"{p}\n{BLOCK}",
    "fenced block": lambda p: f"{p}\n{fenced(BLOCK, 'python')}",
    "name in the fence": lambda p: fenced(f"{p}\n{BLOCK}"),
    "cline": lambda p: f"{p}\n{CLINE}",
    "replace_in_file": lambda p: (
        f"<replace_in_file>\n<path>{p}</path>\n<task_progress>\n- [ ] Do it\n</task_progress>\n"
        f"<diff>\n{CLINE}</diff>\n</replace_in_file>\n"
    ),
    "path after the diff": lambda p: (
        f"<replace_in_file>\n<diff>\n{CLINE}</diff>\n<path>{p}</path>\n</replace_in_file>\n"
    ),
    "tags on one line": lambda p: f"<edit><path>{p}</path><diff>{BLOCK[:-1]}</diff></edit>\n",
    "cdata": lambda p: (
        f"<apply_diff><path>{p}</path><diff><![CDATA[{BLOCK}]]></diff></apply_diff>\n"
    ),
    "path as an attribute": lambda p: f'<file path="{p}">\nIt was wrong.\n{BLOCK}</file>\n',
    "diff in tags": lambda p: f"<patch>{diff(p)[:-1]}</patch>\n",
    "v4a": v4a,
    "v4a without its envelope": lambda p: f"*** Update File: {p}\n@@\n{CHANGE}",
    "v4a as a parameter": lambda p: (
        f'<invoke name="apply_patch">\n{parameters(input=v4a(p))}</invoke>\n'
    ),
    "heredoc": lambda p: f"apply_patch <<'EOF'\n{v4a(p)}EOF\n",
    "fenced heredoc": lambda p: fenced(f"git apply <<'DIFF'\n{diff(p)}DIFF\n", "sh"),
    "json": lambda p: line(call(p)),
    "fenced json": lambda p: fenced(line(call(p), indent=2), "json"),
    "json list": lambda p: line([call(p)], indent=1),
    "edits": lambda p: line({"filePath": p, "edits": [{"oldText": "x = 1", "newText": "x = 2"}]}),
    "edits as a string": lambda p: line(
        {"file_path": p, "edits": json.dumps([{"old_string": "x = 1", "new_string": "x = 2"}])}
    ),
    "dummies": lambda p: line(
        call(p) | {"command": "str_replace", "file_text": "", "insert_line": 1, "view_range": None}
    ),
    "tool_use": lambda p: line({"type": "tool_use", "id": "t", "name": "Edit", "input": call(p)}),
    "function": lambda p: line({"function": {"name": "edit", "arguments": json.dumps(call(p))}}),
    "tool_call tags": lambda p: (
        f"<tool_call>\n{line({'name': 'edit', 'arguments': call(p)})}</tool_call>\n"
    ),
    "str_replace as parameters": lambda p: (
        f'<invoke name="editor">\n{parameters(command="str_replace", **call(p))}</invoke>\n'
    ),
    "str_replace as tags": lambda p: (
        f"<edit>\n<path>{p}</path>\n<old_str>\nx = 1\n</old_str>\n"
        "<new_str>\nx = 2\n</new_str>\n</edit>\n"
    ),
    "json string": lambda p: line(v4a(p)),
    "json input": lambda p: line({"input": v4a(p)}),
    "json block": lambda p: line({"path": p, "diff": BLOCK}),
    "json shell": lambda p: line({"command": ["bash", "-lc", f"apply_patch <<'E'\n{v4a(p)}E\n"]}),
    "operation": lambda p: line(
        {"operation": {"type": "update_file", "path": p, "diff": f"@@\n{CHANGE}"}}
    ),
}
# These make a file that holds AFTER.
CREATIONS = {
    "write_to_file": lambda p: (
        f"<write_to_file>\n<path>{p}</path>\n<content>\n{AFTER}</content>\n</write_to_file>\n"
    ),
    "create": lambda p: line({"command": "create", "path": p, "file_text": AFTER, "old_str": ""}),
    "Write": lambda p: line({"name": "Write", "input": {"file_path": p, "content": AFTER}}),
    "empty old_str": lambda p: line({"path": p, "old_string": "", "new_string": AFTER}),
    "blank search": lambda p: f"{p}\n<<<<<<< SEARCH\n\n=======\n{AFTER}>>>>>>> REPLACE\n",
}
# And these do beside another edit.
FENCES = {
    "fence": lambda p: f"{p}\n{fenced(AFTER, 'python')}",
    "fence without a language": lambda p: f"{p}\n{fenced(AFTER)}",
    "fence under a heading": lambda p: f"### `{p}`\n\n{fenced(AFTER, 'python')}",
    "name on the fence": lambda p: fenced(AFTER, f"python {p}"),
    "sentence": lambda p: f"Create `{p}`:\n\n{fenced(AFTER, 'python')}",
    "cat": lambda p: f"cat > {p} <<'EOF'\n{AFTER}EOF\n",
    "file tag": lambda p: f'<file path="{p}">\n{AFTER}</file>\n',
}
# What is no edit. `seen.py` holds BEFORE.
ASIDES = {
    "sentence": "That should do it.\n",
    "list": "Two things:\n\n- the name is stale\n- nothing else uses it\n",
    "heading": "## Next steps\n",
    "command": "Run:\n\n" + fenced("pytest -q\n", "sh"),
    "command under its file": "seen.py\n" + fenced("python seen.py\n", "bash"),
    "output": "Output:\n" + fenced("3 passed\n"),
    "quotation": "seen.py\n" + fenced("x = 1\nend\n", "python"),
    "quotation with gaps": "**seen.py**\n" + fenced("top\n# ...\nend\n", "python"),
    "quotation with numbers": "seen.py:\n" + fenced("1 | top\n2 | x = 1\n"),
    "stray fence": "```\n",
    "data": fenced('{"name": "editor", "path": "x", "size": [1]}\n', "json"),
    "markup": fenced('<svg><path d="M0 0"/><g>\n</svg>\n', "html"),
    "generics": "It takes a List<String>, and `a << B` shifts it.\n",
    "tags by name": "I strip `<think>` and the </think> tag too.\n",
    "script": fenced("python - <<'EOF'\nprint(1)\nEOF\n", "sh"),
    "draft": f"<think>\nPerhaps:\nseen.py\n{BLOCK}No.\n</think>\n",
    "unfinished draft": "<thinking>\nseen.py\n<<<<<<< SEARCH\nx = 1\n</thinking>\n",
    "view": line({"command": "view", "path": "seen.py", "old_str": "", "file_text": ""}),
}
