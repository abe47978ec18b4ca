"""Lists of messages, as OpenAI's and Anthropic's APIs take them."""

import json

import pytest

from tests.harness.logs.samples import (
    AT_HEAD,
    HOTTER,
    OVEN,
    OVEN_BLOCK,
)

ENVELOPE = "*** Begin Patch\n*** Update File: oven.cfg\n-heat 180\n+heat 200\n*** End Patch\n"


def openai(number, given, error=None):
    function = {"name": "tool", "arguments": json.dumps(given)}
    call = {"id": f"c{number}", "type": "function", "function": function}
    answer = f"Error: {error}" if error else "Done."
    return [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": f"c{number}", "content": answer},
    ]


def anthropic(number, given, error=None):
    call = {"type": "tool_use", "id": f"c{number}", "name": "tool", "input": given}
    answer = {"type": "tool_result", "tool_use_id": f"c{number}", "content": error or "Done."}
    return [
        {"role": "assistant", "content": [{"type": "text", "text": "Now:"}, call]},
        {"role": "user", "content": [answer | ({"is_error": True} if error else {})]},
    ]


def replace(old, new="heat 200"):
    return {"path": "/work/oven.cfg", "old_string": old, "new_string": new}


@pytest.mark.parametrize("vendor", [openai, anthropic])
@pytest.mark.parametrize("wrap", [list, lambda messages: {"messages": messages}])
def test_a_list_of_messages_is_followed(take_oven, base, vendor, wrap):
    log = [{"role": "user", "content": "Make it hotter."}]
    log += vendor(1, {"path": "/work/oven.cfg"}) + vendor(2, {"command": "cat oven.cfg"})
    log += vendor(3, replace("heat  180"), "no match") + vendor(4, replace("heat 180"))
    log += vendor(5, replace("heat 200", "heat 180")) + vendor(6, {"input": ENVELOPE})
    assert take_oven(wrap(log), *AT_HEAD)[1] == [
        ("reference", OVEN, HOTTER),
        ("reference", HOTTER, OVEN),
        ("reference", OVEN, HOTTER),
        ("retry", OVEN, HOTTER),
    ]


@pytest.mark.parametrize(
    ("earlier", "cases"),
    [
        (openai(1, {"cmd": "sed -i s/on/off/ oven.cfg"}), []),
        (openai(1, {"path": "/work/oven.cfg", "edits": [{}]}), []),
        (openai(1, replace("fan  on", "fan off")), [("unjudged", OVEN, None)]),
        (
            [{"role": "assistant", "content": OVEN_BLOCK.replace("### ", "")}],
            [("unjudged", OVEN, None)],
        ),
    ],
)
def test_a_file_that_a_message_may_have_changed_is_not_followed(take_oven, base, earlier, cases):
    assert take_oven(earlier + openai(2, replace("heat 180")), *AT_HEAD)[1] == cases


def test_a_file_that_the_messages_write_needs_no_repository(take_oven):
    log = anthropic(1, {"command": "create", "path": "/work/oven.cfg", "file_text": OVEN})
    assert take_oven(log + anthropic(2, replace("heat 180")))[1] == [("reference", OVEN, HOTTER)]
