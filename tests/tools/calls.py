from purepatch._vocabulary import CODES


def run(editor, command, path="f", **arguments):
    return editor.run({"command": command, "path": path, **arguments})


def done(editor, command, path="f", **arguments):
    result = run(editor, command, path, **arguments)
    assert not result.is_error, result.text
    assert result.code is None
    return result.text


def refused(editor, command, path="f", code=None, **arguments):
    result = run(editor, command, path, **arguments)
    assert result.is_error, result.text
    assert result.code in ([code] if code else CODES), result.text
    return result.text
