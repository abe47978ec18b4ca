import hashlib
import json
import re
from pathlib import Path

import pytest

from conformance import corpus
from conformance.case import Case, Edit, File
from conformance.corpus import CorpusError
from conformance.scenarios import FAMILIES, generate, tools

PLAIN = {"id": "mine", "format": "unified", "before": {"f": "a\n"}, "patch": "", "after": None}
MANIFEST = json.loads((corpus.shipped() / "manifest.json").read_bytes())


def contents(directory):
    return {path.name: path.read_bytes() for path in sorted(directory.glob("*.json*"))}


def test_freezing_again_gives_the_shipped_bytes(tmp_path):
    if MANIFEST["made_with"] != tools.versions():
        pytest.skip(f"the corpus holds the output of {MANIFEST['made_with']}")
    corpus.freeze(tmp_path)
    made, shipped = contents(tmp_path), contents(corpus.shipped())
    stale = [name for name in {*made, *shipped} if made.get(name) != shipped.get(name)]
    assert not stale, "run `make corpus`"


def test_the_shipped_corpus_is_small_and_has_every_family():
    loaded, files = corpus.load(), contents(corpus.shipped())
    assert sum(map(len, files.values())) < 6_000_000
    assert {case.family for case in loaded.cases} == {n for n, f in FAMILIES.items() if f.size}
    assert loaded.version == corpus.VERSION
    del files["manifest.json"]
    listing = "".join(f"{hashlib.sha256(data).hexdigest()}  {n}\n" for n, data in files.items())
    assert loaded.hash == hashlib.sha256(listing.encode()).hexdigest()


def test_shared_sources_give_back_the_generated_files():
    loaded = {case.id: case for case in corpus.load().cases}
    for case in generate(families=["sr-line-endings", "v4a-bom", "str-latin-1", "field"], limit=12):
        assert loaded[case.id] == case


def test_every_field_survives_writing(tmp_path):
    before = {"run": File(b"\xff\r\n", "executable"), "d/link": File(b"../run", "symlink")}
    cases = [
        Case("a", "x", "v4a", "policy", before, {}, b"\xe9", None, True, True, 0, "\u2028"),
        Case("b", "x", "str-replace", "intent", {}, None, edit=Edit("f", "old", "new", True)),
    ]
    corpus.write(cases, tmp_path / "new")
    assert corpus.load(tmp_path / "new").cases == cases


def test_writing_replaces_a_corpus_but_not_someones_cases(tmp_path):
    corpus.write(generate(families=["sr-plain"], limit=1), tmp_path)
    cases = generate(families=["v4a-plain"], limit=1)
    corpus.write(cases, tmp_path)
    assert corpus.load(tmp_path).cases == cases
    (tmp_path / "own.jsonl").write_text(json.dumps(PLAIN))
    kept = contents(tmp_path)
    with pytest.raises(CorpusError, match=r"own\.jsonl is not as a manifest lists it"):
        corpus.write(cases, tmp_path)
    assert contents(tmp_path) == kept


def test_plain_files_need_no_manifest(tmp_path):
    (tmp_path / "own.jsonl").write_bytes(f"\ufeff{json.dumps(PLAIN)}\r\n\r\n".encode())
    expected = Case("mine", "own", "unified", "intent", {"f": File(b"a\n")}, None)
    assert corpus.load(tmp_path).cases == [expected]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"before": {"../f": ""}}, "stay inside the tree"),
        ({"after": {"/f": ""}}, "stay inside the tree"),
        ({"before": {"l": "..", "l/f": ""}, "symlink": {"before": ["l"]}}, "below a file or a"),
        ({"before": {"f": 1}}, "'f' in 'before' must be a string"),
        ({"before": {"f": {"base64": "?"}}}, "'f' in 'before'"),
        ({"before": {"f": {"source": "s", "splices": [[0, 9, ""]]}}}, "in range"),
        ({"before": {"f": {"source": "t", "splices": []}}}, "sources.json has no 't'"),
        ({"before": None}, "'before' must be of type dict"),
        ({"executable": {"before": ["g"]}}, "lists 'g'"),
        ({"format": "ed"}, "'format' must be one of"),
        ({"format": "str-replace"}, "has 'edit' and no 'patch'"),
        ({"family": "../x"}, "'family' must be letters"),
        ({"fuzz": "2"}, "'fuzz' must be of type int"),
        ({"may_refus": True}, "unknown field 'may_refus'"),
        ({"id": "first"}, "the same id"),
    ],
)
def test_a_broken_case_is_named_with_its_cause(tmp_path, change, cause):
    records = [PLAIN | {"id": "first"}, PLAIN | change]
    (tmp_path / "own.jsonl").write_text("\n".join(map(json.dumps, records)))
    (tmp_path / "sources.json").write_text('{"s": "one\\n"}')
    where = f"own.jsonl, line 2, case {records[1]['id']!r}: "
    with pytest.raises(CorpusError, match=f"{re.escape(where)}.*{re.escape(cause)}"):
        corpus.load(tmp_path)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("manifest.json", '{"format": 3}', "format 3, newer than"),
        ("manifest.json", "{}", "a manifest needs"),
        ("manifest.json", "{", "not JSON"),
        ("sr-plain.jsonl", "{", "line 1: not JSON"),
        ("sr-plain.jsonl", "", "holds no case"),
        ("sr-plain.jsonl", json.dumps(PLAIN), "sr-plain.jsonl does not agree with the manifest"),
    ],
)
def test_a_broken_corpus_is_refused(tmp_path, name, text, message):
    corpus.write(generate(families=["sr-plain"], limit=1), tmp_path)
    (tmp_path / name).write_text(text)
    with pytest.raises(CorpusError, match=message):
        corpus.load(tmp_path)


def test_a_corpus_of_format_1_opens():
    loaded = corpus.load(Path(__file__).with_name("corpus-format-1"))
    assert len(loaded.cases) == 8
    assert all(case.says == () for case in loaded.cases)


def test_what_a_refusal_must_say_is_kept():
    says = {case.id: case.says for case in corpus.load().cases}
    assert says["unified-append-sent-again"] == ("already",)
