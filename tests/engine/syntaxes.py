"""One tool call, as each kind of model spells it."""

import json

from tests.engine.replies import line, parameters


def as_json(tool, arguments):
    return line({"name": tool, "arguments": arguments})


def as_function(tool, arguments):
    return line(
        {"type": "function", "function": {"name": tool, "arguments": json.dumps(arguments)}}
    )


def as_invoke(tool, arguments):
    return f'<invoke name="{tool}">\n{parameters(**arguments)}</invoke>\n'


def as_qwen(tool, arguments):
    given = "".join(
        f"<parameter={key}>\n{value}\n</parameter>\n" for key, value in arguments.items()
    )
    return f"<tool_call>\n<function={tool}>\n{given}</function>\n</tool_call>\n"


def as_tags(tool, arguments):
    given = "".join(f"<{key}>{value}</{key}>\n" for key, value in arguments.items())
    return f"<{tool}>\n{given}</{tool}>\n"


def as_glm(tool, arguments):
    given = "".join(
        f"<arg_key>{key}</arg_key>\n<arg_value>{value}</arg_value>\n"
        for key, value in arguments.items()
    )
    return f"<tool_call>{tool}\n{given}</tool_call>\n"


def as_python(tool, arguments):
    return f"{tool}({', '.join(f'{key}={value!r}' for key, value in arguments.items())})\n"


def as_literal(tool, arguments):
    return f"{ {'name': tool, 'arguments': arguments}!r}\n"
