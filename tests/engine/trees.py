"""Trees of files written as dicts, laid out on disk or in memory, and small patches for them."""

import hashlib
import os
import stat
import zlib
from base64 import b85encode
from dataclasses import dataclass
from pathlib import Path
from string import ascii_lowercase, ascii_uppercase

import pytest

import purepatch

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs symlinks, modes or signals")


@dataclass(frozen=True)
class Link:
    target: str


@dataclass(frozen=True)
class Executable:
    content: str | bytes


@dataclass(frozen=True)
class EmptyDirectory:
    pass


def as_bytes(content):
    return content if isinstance(content, bytes) else content.encode("utf-8", "surrogateescape")


def plain(files):
    """With every content as bytes, so that trees compare."""

    def one(value):
        if isinstance(value, Executable):
            return Executable(as_bytes(value.content))
        return as_bytes(value) if isinstance(value, (str, bytes)) else value

    return {path: one(value) for path, value in files.items()}


def lay_out(root, files):
    Path(root).mkdir(parents=True, exist_ok=True)
    for name, value in plain(files).items():
        path = Path(root, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(value, Link):
            path.symlink_to(value.target)
        elif isinstance(value, EmptyDirectory):
            path.mkdir()
        elif isinstance(value, Executable):
            path.write_bytes(value.content)
            path.chmod(0o755)
        else:
            path.write_bytes(value)
    return root


def snapshot(root, prefix=""):
    files = {}
    for path in Path(root).iterdir():
        name, mode = prefix + path.name, path.lstat().st_mode
        if stat.S_ISLNK(mode):
            files[name] = Link(os.readlink(path))
        elif stat.S_ISDIR(mode):
            files.update(snapshot(path, name + "/") or {name: EmptyDirectory()})
        else:
            files[name] = Executable(path.read_bytes()) if mode & 0o100 else path.read_bytes()
    return files


class Tree:
    """A root for `apply_files`: a directory, or a mapping."""

    def __init__(self, root):
        self.root = root

    def files(self):
        return plain(self.root) if isinstance(self.root, dict) else snapshot(self.root)

    def write(self, name, content):
        if isinstance(self.root, dict):
            self.root[name] = content
        else:
            lay_out(self.root, {name: content})

    def apply(self, patch, **options):
        """Also holds every test to the rule that a dry run writes nothing and reports the same."""
        before = self.files()
        rehearsal = purepatch.apply_files(patch, self.root, dry_run=True, **options)
        assert self.files() == before
        report = purepatch.apply_files(patch, self.root, **options)
        assert (report.to_dict(), report.diff) == (rehearsal.to_dict(), rehearsal.diff)
        return report

    def becomes(self, patch, after, **options):
        report = self.apply(patch, **options)
        assert report.ok, str(report)
        assert self.files() == plain(after)
        return report

    def refuses(self, patch, reason, **options):
        before = self.files()
        report = self.apply(patch, **options)
        assert not report.ok
        assert reason in str(report)
        assert self.files() == before
        return report


def _lines(prefix, text):
    *whole, rest = text.split("\n")
    last = f"{prefix}{rest}\n\\ No newline at end of file\n" if rest else ""
    return "".join(f"{prefix}{line}\n" for line in whole) + last, len(whole) + bool(rest)


def hunk(old, new):
    (removed, old_count), (added, new_count) = _lines("-", old), _lines("+", new)
    return f"@@ -{int(bool(old))},{old_count} +{int(bool(new))},{new_count} @@\n{removed}{added}"


def _head(old, new):
    return f"diff --git a/{old} b/{new}\n"


def edit(path, old="old\n", new="new\n"):
    return f"{_head(path, path)}--- a/{path}\n+++ b/{path}\n{hunk(old, new)}"


def create(path, text="new\n", mode="100644"):
    body = f"--- /dev/null\n+++ b/{path}\n{hunk('', text)}" if text else ""
    return f"{_head(path, path)}new file mode {mode}\n{body}"


def delete(path, text="old\n", mode="100644"):
    body = f"--- a/{path}\n+++ /dev/null\n{hunk(text, '')}" if text else ""
    return f"{_head(path, path)}deleted file mode {mode}\n{body}"


def rename(source, target, old="", new="", verb="rename"):
    body = f"--- a/{source}\n+++ b/{target}\n{hunk(old, new)}" if old or new else ""
    return f"{_head(source, target)}{verb} from {source}\n{verb} to {target}\n{body}"


def chmod(path, old="100644", new="100755"):
    return f"{_head(path, path)}old mode {old}\nnew mode {new}\n"


def block(path, old="old\n", new="new\n"):
    return f"{path}\n<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE\n"


def envelope(*sections):
    return f"*** Begin Patch\n{''.join(sections)}*** End Patch\n"


def payload(data, kind="literal", size=None):
    packed, lines = zlib.compress(data), [f"{kind} {size or len(data)}"]
    for at in range(0, len(packed), 52):
        piece = packed[at : at + 52]
        length = (ascii_uppercase + ascii_lowercase)[len(piece) - 1]
        lines.append(length + b85encode(piece, pad=True).decode())
    return "\n".join(lines) + "\n\n"


def binary(path, old, new, payloads, algorithm="sha1"):
    hashes = [hashlib.new(algorithm, b"blob %d\0%b" % (len(d), d)).hexdigest() for d in (old, new)]
    return f"{_head(path, path)}index {'..'.join(hashes)} 100644\nGIT binary patch\n{payloads}"
