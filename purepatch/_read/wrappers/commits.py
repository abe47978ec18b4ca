"""What tools write around a diff: a mail, a log's account of a commit, or `diff -r`'s remarks.

A message, its notes and its interdiff are not the patch.
"""

from __future__ import annotations

import re

from ..._errors import PatchError
from ..._text import clipped, compiled, decode, encode, line_end
from ..marks import COMMIT, FOR_REVIEWERS, MAIL, OPENING
from ..reply import Reply

_FIELD = r"[A-Za-z][\w-]*:.*\n(?:[ \t].*\n){0,50}"
_SHOWS_A_MAIL = (
    r"(?i:Content-Transfer-Encoding:|Content-Type: *(?:multipart/.*\s*boundary=|text/plain)"
    r"|Subject:.{0,80}\[.{0,40}PATCH)"
)
_HEADERS = rf"(?:{_FIELD}){{0,200}}?{_SHOWS_A_MAIL}"
_NEEDS_DECODING = (
    r"(?im)^Content-(?:Transfer-Encoding:(?!\s*(?:[78]bit|binary)\b)|Type:\s*multipart/)"
    r"|format=\"?flowed"
)
_DIFFSTAT = r"(?m)^ \S.* \| +(?:\d|Bin).*\n \d+ files? changed.*\n"
_HUNK = r"(?m)^@@ -\d|^\d+[acd,]\d+.*\n<"
_NAME_OVER_AN_EDIT = r"(?m)^(?:diff -.*|Index: .*\n=+|\S+)(?<!:)\n(?:```.*\n)?\Z"
_SIGNATURE = r"(?m)^--(?: |=20)\r?\n.*\n?"
# All that a log says before a commit's diff. Git may put the notes for reviewers after it.
_LOG = (
    rf"(?={COMMIT})(?:commit (?s:.*?)(?:\n(?!(?:Author|Commit|Date|Merge|Notes).*:|    |\r?\n)|\Z)"
    rf"|.*\n?)|(?={FOR_REVIEWERS}(?:[ \t]|[-\d]+: ))(?s:.*?)(?:\n(?![ \t\r\n]|[-\d]+: )|\Z)"
)
_ONLY_IN = r"(Only in (?:\S*[^\s:]|.*/.*): .+)\n?"
_MOST_WARNINGS = 100


def read(reply: Reply, start: int) -> int:
    text = reply.page.text
    if found := compiled(_LOG).match(text, start):
        reply.is_new_step = True
    elif not (found := compiled(_ONLY_IN).match(text, start)):
        return _mail(reply, start)
    elif len(reply.warnings) < _MOST_WARNINGS:
        why = "the diff only lists it, so it was not added or deleted; `diff -N` includes it"
        reply.warnings += (f"{clipped(found[1].rstrip())}: {why}",)
    reply.account_for(start, found.end())
    return found.end()


def _mail(reply: Reply, start: int) -> int:
    text = reply.page.text
    if not compiled(MAIL).match(text, start):  # its headers are then a paragraph
        gap = text.rfind("\n\n", max(start - 50_000, 0), start)
        start = max(gap + 2 if gap >= 0 else 0, reply.page.accounted)
        if not compiled(_HEADERS).match(text, start):
            return 0
    headers = compiled(rf"(?:From .*\n)?(?:{_FIELD}){{0,1000}}").match(text, start)
    body = max(headers.end() if headers else 0, line_end(text, start))
    following = compiled(rf"(?m)^(?:{MAIL})").search(text, body)
    end = following.start() if following else len(text)
    is_gits = compiled(r"From [0-9a-f]{7,} ").match(text, start) is not None
    reply.account_for(start, body)
    reply.is_new_step = True
    if not compiled(_NEEDS_DECODING).search(text, start, body):
        body += _start_of_patch(text[body:end], is_gits)
        reply.page.accounted = body
        return body
    end = _end_of_encoded(text, start, body, end)
    try:
        parts = _decoded(text[start:end])
    except PatchError as error:
        raise reply.as_parse_error(error, start) from None
    for part in parts:
        reply.read_inside(part[_start_of_patch(part, is_gits) :], start, keeps_lines=False)
    reply.page.accounted = end
    return end


def _start_of_patch(body: str, is_gits: bool) -> int:
    """Where the patch begins, after the message and the notes."""
    rule, signature = re.search(r"(?m)^---[ \t]*\r?$", body), compiled(_SIGNATURE)
    diffstat = compiled(_DIFFSTAT).search(body, rule.end() if rule else 0)
    start, first = 0, _first_edit(body, 0)
    # Git's message may quote a whole diff. One that a signature follows is the patch itself.
    is_quoted = is_gits and rule and not signature.search(body, 0, rule.start())
    if diffstat and (is_quoted or diffstat.start() < first):
        start = diffstat.end()
    elif rule and not compiled(_HUNK).search(body, first, rule.start()):
        start = rule.end()
    first = _first_edit(body, start)
    if first == len(body) and not is_gits:  # git indents no patch, but people do
        return 0
    # A cover letter has no patch, and its interdiff is not indented.
    if first == len(body) or compiled(rf"(?m)^{FOR_REVIEWERS}\Z").search(body, start, first):
        end = signature.search(body, start)
        return end.end() if end else len(body)
    return first


def _first_edit(body: str, start: int) -> int:
    """The first that is not indented. A normal diff's name stands above it, and a block's too."""
    for found in compiled(OPENING).finditer(body, start):
        if not found[1]:
            at = found.start()
            name = compiled(_NAME_OVER_AN_EDIT).search(body, max(start, at - 500), at)
            return name.start() if name and found[0][:4] not in ("diff", "--- ") else at
    return len(body)


def _end_of_encoded(text: str, start: int, body: int, end: int) -> int:
    """What follows a mail in a reply is not encoded."""
    headers = text[start:body]
    if boundary := re.search(r"(?i)boundary=\"?([^\"\r\n;]+)", headers):
        last = rf"(?m)^--{re.escape(boundary[1])}--.*\n?"
    elif re.search(r"(?im)^Content-Transfer-Encoding:\s*base64", headers):
        last = r"[^\r\n]\r?\n\r?\n"
    else:
        last = _SIGNATURE
    found = compiled(last).search(text, body, end)
    return found.end() if found else end


def _decoded(mail: str) -> list[str]:
    """The parts that may hold a patch. As for `git am`, its bytes are the file's own."""
    from email import message_from_bytes

    try:
        parts = list(message_from_bytes(encode(mail)).walk())
    except (UnicodeError, RecursionError) as error:
        raise PatchError(f"this mail cannot be decoded: {error}") from None
    texts = []
    for part in parts:
        encoding = str(part.get("Content-Transfer-Encoding", "7bit")).strip().lower()
        if encoding not in ("7bit", "8bit", "binary", "base64", "quoted-printable"):
            raise PatchError(f"this mail's encoding, {encoding}, is not supported")
        del part["Content-Transfer-Encoding"]  # the package minds spaces after the value
        part["Content-Transfer-Encoding"] = encoding
        data = None if part.get_content_type() == "text/html" else part.get_payload(decode=True)
        if part.defects and (encoding == "base64" or part.get_content_maintype() == "multipart"):
            raise PatchError(f"this mail is cut off or damaged, in its {encoding} encoding")
        if not isinstance(data, bytes):
            continue
        is_flowed = str(part.get_param("format")).lower() == "flowed"
        texts.append(_unflowed(decode(data)) if is_flowed else decode(data))
    return texts


def _unflowed(text: str) -> str:
    """Such a mailer adds a space to each line that starts with one, and to each that it breaks."""
    if re.search(r"(?m)^[-+ ].*\S \r?\n[^-+ @\r\n]", text):
        raise PatchError("format=flowed has wrapped this mail's lines; attach the patch")
    return text if re.search(r"(?m)^ (?!From |>)\S", text) else re.sub(r"(?m)^ ", "", text)
