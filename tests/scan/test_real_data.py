"""The scan's targets, on the part of the data that `benchmarks/identifier_scan.py` holds out."""

import json

import pytest

from benchmarks.identifier_scan import documents, measure
from tests.scan.scanning import found_in, survivors


def test_one_kind_left_in_is_reported_and_full_masking_raises_no_alarm(real_data):
    held_out = measure(list(documents("presidio-research", held_out=True)))
    assert held_out.recall("Names") >= 0.9
    assert held_out.recall("Street addresses") >= 0.8
    assert held_out.alarms <= 0.03 * held_out.documents
    # The held-out templates have no link.
    with_links = [
        (text, labels)
        for text, labels in documents("presidio-research", held_out=False)
        if any(label.kind == "Links" for label in labels)
    ]
    assert measure(with_links).recall("Links") >= 0.95


def test_it_finds_panoramas_labelled_numbers_and_e_mail_addresses(real_data):
    rows = map(json.loads, (real_data / "spia/spia_panorama_151.jsonl").read_bytes().splitlines())
    codes = [
        (label["keyword"], [text for _, text in found_in(row["text"])])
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
        "address-1": ("street_address", "postcode"),
        "address-2": ("postcode",),
        "date-1": ("age_over_89", "date"),
    }.items(),
)
def test_known_leaks(shared, case, kinds):
    rows = map(json.loads, (shared / "cases/leaks.jsonl").read_bytes().splitlines())
    (row,) = (row for row in rows if row["id"] == case)
    assert tuple(kind for kind, _ in survivors(row["text"], row["anon"])) == kinds
