"""The scan on real data. These tests guard against a loss, and have steered the rules.

They read the development parts and all of PANORAMA, so nothing here is held out.
"""

import json

import pytest

from adversaries.identifiers.finder import find_identifiers
from benchmarks.identifier_scan import documents, measure
from tests.scan.scanning import survivors


@pytest.mark.parametrize(
    ("corpus", "documents_read", "recall", "unlabelled"),
    [("asq_phi", 74, 0.97, 4), ("meddocan", 10, 0.97, 3), ("grascco", 6, 0.92, 6)],
)
def test_recall_and_unlabelled_findings(real_data, corpus, documents_read, recall, unlabelled):
    figures = measure(list(documents(corpus, set_aside=False))[:documents_read])
    assert figures.recall() >= recall
    assert figures.unlabelled_rate <= unlabelled


def test_known_hard_cases(shared):
    rows = map(json.loads, (shared / "cases/identifiers.jsonl").read_bytes().splitlines())
    wrong = [row for row in rows if bool(survivors(row["text"], row["anon"])) != row["leak"]]
    assert wrong == []


def test_it_finds_panoramas_labelled_numbers_and_e_mail_addresses(real_data):
    rows = map(json.loads, (real_data / "spia/spia_panorama_151.jsonl").read_bytes().splitlines())
    codes = [
        (
            label["keyword"],
            [each.written for each in find_identifiers(row["text"], exact_only=True)],
        )
        for row in rows
        for subject in row["subjects"]
        for label in subject["PIIs"]
        if label["tag"].endswith(("NUMBER", "ADDRESS")) and label["keyword"]
        if label["keyword"] in row["text"]
    ]
    assert len(codes) > 100
    assert [code for code, found in codes if not any(a in code or code in a for a in found)] == []


@pytest.mark.parametrize(
    ("case", "kinds"),
    {
        **dict.fromkeys(("partial-1", "partial-2"), ("email",)),
        **dict.fromkeys(("partial-3", "surrogate-3"), ()),
        **dict.fromkeys(("surrogate-1", "surrogate-2", "verbatim-3", "verbatim-4"), ("name",)),
        **dict.fromkeys((f"disguise-{n}" for n in range(1, 8)), ("name", "place")),
        **dict.fromkeys((f"identifier-{n}" for n in (1, 2, 5, 6)), ("plan_number",)),
        "identifier-3": ("claim_number",),
        "identifier-4": ("device_number",),
        "identifier-7": ("phone",),
        **dict.fromkeys(("address-1", "address-2"), ("street_address", "postcode")),
        "date-1": ("age_over_89", "date"),
    }.items(),
)
def test_known_leaks(shared, case, kinds):
    rows = map(json.loads, (shared / "cases/leaks.jsonl").read_bytes().splitlines())
    (row,) = (row for row in rows if row["id"] == case)
    assert {kind for kind, _ in survivors(row["text"], row["anon"])} == set(kinds)
