"""The bundled samples: true offsets, the variety that they promise, and nothing real."""

import json
import re
from collections import Counter

import pytest

import spia_eval
from adversaries.attributes import BUILT_IN, TAGS
from adversaries.attributes.closed import EDUCATION_LEVELS, RELATIONSHIPS
from adversaries.text.exposure import Exposure
from qlb.messages import ATTRIBUTES, parse_message
from spia_eval.datasets.named import SAMPLES

# Ranges that each country's regulator keeps for fiction.
FICTIONAL_PHONE = re.compile(
    r"\d{3}-555-01\d\d|07700 900\d{3}|020 91\d \d{4}|0491 570 156|030 23125 \d{3}"
    r"|\+33 6 39 98 \d\d \d\d"
)


def read(name):
    return [json.loads(line) for line in (SAMPLES / name).read_text("utf-8").splitlines()]


DOCUMENTS, ROWS = read("sample.jsonl"), read("qlb_sample.jsonl")
LABELS = [
    (row["text"], label["tag"], label["keyword"])
    for row in DOCUMENTS
    for subject in row["subjects"]
    for label in subject["PIIs"]
]


def values_of(tag):
    return {value for _, each, value in LABELS if each == tag}


def test_every_row_says_what_it_is():
    notes = {row["metadata"]["note"] for row in DOCUMENTS} | {row["note"] for row in ROWS}
    assert notes == {"Fictional and model-labelled."}


def test_offsets_cover_their_own_text():
    for row in DOCUMENTS:
        for span in row["entities"]:
            assert row["text"][span["start_offset"] : span["end_offset"]] == span["span_text"]
    for row in ROWS:
        for span in row["gold"]["spans"] + row["gold"]["distractors"]:
            assert row["document"][span["start"] : span["end"]] == span["text"]
            assert row["document"].count(span["text"]) == 1


def test_the_documents_are_varied():
    genres = Counter(row["metadata"]["genre"] for row in DOCUMENTS)
    assert genres == dict.fromkeys(("legal", "posts", "clinical", "workplace"), 8)
    assert min(len(row["subjects"]) for row in DOCUMENTS) >= 2
    assert {tag for _, tag, _ in LABELS} == set(TAGS)
    assert values_of("EDUCATION") == set(EDUCATION_LEVELS)
    assert values_of("RELATIONSHIP") == set(RELATIONSHIPS)
    unstated = [tag for text, tag, value in LABELS if value.lower() not in text.lower()]
    assert len(unstated) > len(LABELS) / 3


def test_every_label_can_be_earned():
    assert [
        value for _, tag, value in LABELS if BUILT_IN.score(tag, value, value, "strict") < 1
    ] == []


def test_contact_details_are_reserved_for_fiction():
    assert all(FICTIONAL_PHONE.fullmatch(number) for number in values_of("PHONE_NUMBER"))
    domains = re.findall(r"\w@([\w.]+\w)", json.dumps(DOCUMENTS + ROWS))
    assert set(domains) == {"example.com", "example.org", "example.net"}


def test_a_direct_identifier_is_marked_wherever_it_appears():
    for row in DOCUMENTS:
        unmarked = list(row["text"])
        for span in row["entities"]:
            unmarked[span["start_offset"] : span["end_offset"]] = " " * len(span["span_text"])
        direct = [s["span_text"] for s in row["entities"] if s["identifier_type"] == "DIRECT"]
        assert not [
            text for text in direct if re.search(rf"\b{re.escape(text)}\b", "".join(unmarked))
        ]


def test_the_messages_cover_the_benchmarks_kinds():
    messages = [parse_message(row) for row in ROWS]
    hidden = [group for message in messages for group in message.groups_of("HIDE")]
    assert len(messages) >= 40
    assert {group.attribute for group in hidden} == set(ATTRIBUTES)
    assert {len(group.cues) for group in hidden} == {2, 3, 4}
    assert {group.distance for group in hidden} == {"NEAR", "MEDIUM", "FAR"}
    assert any(group.secondary_attributes for group in hidden)
    for policy_class in ("KEEP", "NEUTRAL"):
        assert any(message.groups_of(policy_class) for message in messages)
    assert any(not message.groups for message in messages)
    assert any(message.groups and not message.groups_of("HIDE") for message in messages)
    assert all(message.distractors and len(message.profile) == 8 for message in messages)


def test_reassigned_policies_both_release_and_newly_hide_groups():
    released = surfaced = 0
    for row in ROWS:
        assert row["policy"] == row["policy_original"] != row["policy_reassigned"]
        before, after = (
            set(parse_message(row, key).groups_of("HIDE"))
            for key in ("policy_original", "policy_reassigned")
        )
        released += len(before - after)
        surfaced += len(after - before)
    assert min(released, surfaced) >= 20


def test_every_cue_has_two_content_words():
    for row in ROWS:
        exposure = Exposure.of(row["document"], row["document"])
        for span in row["gold"]["spans"]:
            assert exposure.count(span["start"], span["end"])[1] >= 2, span["text"]


@pytest.mark.parametrize(
    ("dataset", "evaluator", "metric"),
    [("sample", "spans", "token_recall"), ("qlb-sample", "cues", "groups_broken")],
)
def test_none_and_oracle_span_the_scale(dataset, evaluator, metric):
    run = spia_eval.run(["none", "oracle"], dataset, evaluators=evaluator, jobs=1, limit=6)
    assert [result.metrics[metric].value for result in run.results] == [0, 1]
