"""What a reply does to a mapping: its changes, or why it is refused."""

from purepatch import ParseError, apply_files, parse
from tests.engine.replies import BEFORE


def changes(reply, tree, **options):
    """What the reply changes, the same as text and parsed."""
    first, second = dict(tree), dict(tree)
    report = apply_files(reply, first, **options)
    assert report.ok, str(report)
    parsed = parse(reply, format=options.pop("format", None))
    assert apply_files(parsed, second, **options).ok and first == second
    return {path: first.get(path) for path in {*tree, *first} if first.get(path) != tree.get(path)}


def refusal(reply, tree, **options):
    after = dict(tree)
    try:
        report = apply_files(reply, after, **options)
    except ParseError as error:
        return str(error)
    assert not report.ok and after == tree
    return str(report)


def both(*names):
    return dict.fromkeys(names, BEFORE)


TREE = both("a.py", "b.py", "c.py")


def outcome(reply, tree=TREE, **options):
    """The tree after the reply, and the refusal's code if there is one."""
    after = dict(tree)
    try:
        report = apply_files(reply, after, **options)
    except ParseError as error:
        return after, error.code
    return after, next((file.error.code for file in report.files if file.error), None)
