"""A patch by mail. Its message, its notes and its interdiff are not the patch."""

from __future__ import annotations

import re

from ..._errors import PatchError
from ..._text import decode, encode, line_end
from ..marks import FOR_REVIEWERS, MAIL, OPENING
from ..reply import Reply

_FIELD = r"[A-Za-z][\w-]*:.*\n(?:[ \t].*\n){0,50}"
_TELLING = (
    r"(?i:Content-Transfer-Encoding:|Content-Type: *(?:multipart/.*\s*boundary=|text/plain)"
    r"|Subject:.{0,80}\[.{0,40}PATCH)"
)
_HEADERS = rf"(?:{_FIELD}){{0,200}}?{_TELLING}"

_NEEDS_DECODING = (
    r"(?im)^Content-(?:Transfer-Encoding:(?!\s*(?:[78]bit|binary)\b)|Type:\s*multipart/)"
    r"|format=\"?flowed"
)
_DIFFSTAT = r"(?m)^ \S.* \| +(?:\d|Bin).*\n \d+ files? changed.*\n"
_SIGNATURE = r"(?m)^--(?: |=20)\r?\n.*\n?"


def read(reply: Reply, start: int) -> int:
    text = reply.page.text
    if not re.compile(MAIL).match(text, start):  # its headers are then a paragraph
        gap = text.rfind("\n\n", max(start - 50_000, 0), start)
        start = max(gap + 2 if gap >= 0 else 0, reply.page.accounted)
        if not re.compile(_HEADERS).match(text, start):
            return 0
    headers = re.compile(rf"(?:From .*\n)?(?:{_FIELD}){{0,1000}}").match(text, start)
    body = max(headers.end() if headers else 0, line_end(text, start))
    following = re.compile(rf"(?m)^(?:{MAIL})").search(text, body)
    end = following.start() if following else len(text)
    is_gits = re.compile(r"From [0-9a-f]{7,} ").match(text, start) is not None
    reply.take(start, body)
    reply.is_new_step = True
    if not re.compile(_NEEDS_DECODING).search(text, start, body):
        body += _start_of_patch(text[body:end], is_gits)
        reply.page.accounted = body
        return body
    end = _end_of_encoded(text, start, body, end)
    try:
        parts = _decoded(text[start:end])
    except PatchError as error:
        raise reply.blamed(error, start) from None
    for part in parts:
        reply.read_inside(part[_start_of_patch(part, is_gits) :], start, keeps_lines=False)
    reply.page.accounted = end
    return end


def _start_of_patch(body: str, is_gits: bool) -> int:
    """Where the patch begins, after the message and the notes."""
    rule = re.search(r"(?m)^---[ \t]*\r?$", body)
    diffstat = re.compile(_DIFFSTAT).search(body, rule.end() if rule else 0)
    first = _first_edit(body, 0)
    # Git's message may quote a whole diff. One that a signature follows is the patch itself.
    is_quoted = is_gits and rule and not re.compile(_SIGNATURE).search(body, 0, rule.start())
    if diffstat and (is_quoted or diffstat.start() < first):
        start = diffstat.end()
    else:
        start = rule.end() if rule and not _is_a_diff(body, first, rule.start()) else 0
    first = _first_edit(body, start)
    interdiff = re.compile(f"(?m)^{FOR_REVIEWERS}").search(body, start, first)
    if interdiff and interdiff.end() == first:  # a cover letter's is not indented
        signature = re.compile(_SIGNATURE).search(body, first)
        first = signature.end() if signature else len(body)
    elif first == len(body):
        # Git indents no patch, but people do.
        signature = re.compile(_SIGNATURE).search(body, start)
        first = (signature.end() if signature else first) if is_gits else 0
    return first


def _is_a_diff(body: str, start: int, end: int) -> bool:
    return re.compile(r"(?m)^@@ -\d|^\d+[acd,]\d+.*\n<").search(body, start, end) is not None


def _first_edit(body: str, start: int) -> int:
    for found in re.compile(OPENING).finditer(body, start):
        if not found[1]:
            # A normal diff's name stands above it, and so does a block's.
            above = re.compile(r"(?m)^(?:diff -.*|Index: .*\n=+|\S+)\n(?:```.*\n)?\Z")
            name = above.search(body, max(start, found.start() - 500), found.start())
            is_named = body.startswith(("diff ", "--- "), found.start())
            return name.start() if name and not is_named and name[0][-2] != ":" else found.start()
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
    found = re.compile(last).search(text, body, end)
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
        text = decode(data)
        if str(part.get_param("format")).lower() == "flowed":
            text = _unflowed(text)
        texts.append(text)
    return texts


def _unflowed(text: str) -> str:
    """Such a mailer adds a space to each line that starts with one, and to each that it breaks."""
    if re.search(r"(?m)^[-+ ].*\S \r?\n[^-+ @\r\n]", text):
        raise PatchError(
            "this mail is format=flowed, which has wrapped its lines; attach the patch"
        )
    return text if re.search(r"(?m)^ (?!From |>)\S", text) else re.sub(r"(?m)^ ", "", text)
