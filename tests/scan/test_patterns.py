"""`--patterns`: the user's own formats, known values and values to ignore."""

import json
import pickle
from pathlib import Path

import pytest

from adversaries.identifiers.finder import find_identifiers
from adversaries.identifiers.patterns import NO_PATTERNS
from spia_eval.evaluators.scan import ScanEvaluator
from spia_eval.evaluators.scan.pattern_files import read_patterns
from tests.helpers import invoke, write_jsonl
from tests.scan.scanning import survivors

TEXT = "the note on hope church, and CHURCH HOPE, says 0-0417. i hope it is active."
NAMES = [("name", "hope church"), ("name", "CHURCH HOPE")]


def found_in(text, patterns=NO_PATTERNS):
    found = find_identifiers(text, patterns, exact_only=True)
    return [(each.kind, text[each.start : each.end]) for each in found]


def patterns_in(name, content, encoding="utf-8"):
    Path(name).write_text(content, encoding)
    return read_patterns(name)


def audit(text, *options):
    write_jsonl("notes.jsonl", [{"text": text, "anon": text}])
    options = "--anonymized-column", "anon", "--evaluators", "scan", "--jobs", 1, *options
    return invoke("audit", "notes.jsonl", *options)


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("p.yaml", "values: {name: [Hope Church], legacy: [00417]}", "legacy"),
        ("p.json", '{"values": {"name": ["Hope Church"], "legacy": ["00417"]}}', "legacy"),
        ("p.csv", "Name,Legacy,Status\nHope Church,00417,Active\n", "legacy"),
        ("p.csv", "Last name;First name;Legacy\r\nChurch;Hope;00417\r\n", "legacy"),
        ("p.txt", "# Ours\nHope Church\n00417\n", "known_value"),
        ("ours", "Hope Church\n0-0\\d{3}\n", "own_format"),
    ],
)
def test_each_shape_of_file(name, content, kind):
    assert found_in(TEXT) == []
    assert found_in(TEXT, patterns_in(name, content, "utf-8-sig")) == [*NAMES, (kind, "0-0417")]


def test_a_first_row_of_values_is_not_taken_for_the_names_of_kinds():
    patterns = patterns_in("p.csv", "Hope Church,LK417x\nAna Ruiz,LK733x\n")
    assert found_in(f"{TEXT} lk733x", patterns) == [*NAMES, ("known_value", "lk733x")]


def test_a_column_of_a_table_beside_the_file():
    Path("in").mkdir()
    Path("in/people.csv").write_text("who,city\nHope Church,Active\n", "utf-16")
    patterns = patterns_in("in/p.yaml", "values: {name: {file: people.csv, column: who}}")
    assert found_in(TEXT, patterns) == NAMES


def test_a_format_is_followed_through_masks_and_disguises():
    patterns = patterns_in("p.yaml", r"patterns: {locker: 'locker (?P<value>\d\d:\d\d:\d{3})'}")
    scan = ScanEvaluator(patterns)
    original = "It is in locker 41:77:902 now."
    assert survivors(original, "It is in <X> 4 1 7 7 9 0 2 now.", scan) == [
        ("locker", "4 1 7 7 9 0 2")
    ]
    assert survivors(original, "It is in locker <X> now.", scan) == []


def test_a_known_surname_takes_no_word_from_a_street():
    patterns = patterns_in("p.txt", "Tess Quarmby")
    found = find_identifiers("quarmby lives at 4 Quarmby Road", patterns)
    assert [(each.kind, each.written) for each in found] == [
        ("name", "quarmby"),
        ("street_address", "4 Quarmby Road"),
    ]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("the harvest plan is late", "harvest"),
        ("그건 김도윤이랑 했어요", "김도윤"),
        ("das ist quarmbys Plan", "quarmby"),
        ("írtam quarmbynak", "quarmby"),
    ],
)
def test_a_value_is_found_in_lower_case_as_listed_or_with_a_particle(text, value):
    patterns = patterns_in("p.yaml", "values: {project: [harvest, 김도윤, Quarmby]}")
    assert ("project", value) in found_in(text, patterns)


def test_a_value_is_ignored_only_as_a_whole():
    patterns = patterns_in("p.yaml", "ignore: [Ellis, 800-555-0100]")
    found = find_identifiers("Call Ellis on (800) 555-0100 about Ana Ellis.", patterns)
    assert [each.written for each in found] == ["Ana Ellis"]


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("p.yaml", r"patterns: {ours: 'HX-(\d'}", "not a valid regular expression"),
        ("p.yaml", r"patterns: {ours: '\d*'}", "matches the empty text"),
        ("p.yaml", "patterns: {ours: '(a|aa)+b$'}", "runs away"),
        ("p.yaml", "patterns: {ours: 'zq(?:[a-c]|[a-c][a-c])+!'}", "runs away"),
        ("p.yaml", "patterns: {ours: '((a{999}){999}){999}'}", "Lower its counts"),
        ("p.yaml", 'patterns:\n  ours: "HX-\\d+"', "line 2"),
        ("p.yaml", "patterns: {ours: a, ours: b}", "has ours twice"),
        ("p.yaml", "pattern: {ours: a}", "Did you mean patterns"),
        ("p.yaml", "values: {name: {file: absent.csv}}", "no such file"),
        ("p.yaml", "values: {name: {file: notes.jsonl, column: txt}}", "Did you mean text"),
        ("p.csv", "name\nHX-\\d{6}\n", "written like a pattern"),
        ("p.csv", "Hope Church,00417\nAna Ruiz,73310\n", "add a first row that names the columns"),
        ("p.txt", "\n", "holds no pattern"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(name, content, said):
    Path(name).write_text(content)
    done = audit(f"zq{'ab' * 40}?!", "--patterns", name)
    assert done.exit_code == 2
    assert said in " ".join(done.stderr.split())


def test_a_changed_table_changes_the_result_and_the_signature_but_stays_out_of_it():
    results = []
    for customer in ("Ana Ruiz", "Hope Church"):
        Path("people.csv").write_text(f"name\n{customer}\n")
        done = audit("the hope church roof leaks", "--patterns", "people.csv", "--json")
        assert "church" not in done.stdout.lower()
        results += json.loads(done.stdout)["results"]
    assert [each["metrics"]["safe_harbor_removed"]["value"] for each in results] == [1, 0]
    assert results[0]["signature"] != results[1]["signature"]


def test_a_worker_on_another_machine_needs_no_file():
    sent = pickle.dumps(patterns_in("p.txt", "Hope Church"))
    Path("p.txt").unlink()
    assert found_in(TEXT, pickle.loads(sent)) == NAMES
