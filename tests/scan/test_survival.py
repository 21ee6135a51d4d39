"""What is left is judged by what it still gives away."""

import base64

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.scan.scanning import scanned, survivors
from tests.spans.edits import COSMETIC
from tests.spans.encodings import ENCODED

CARD, PHONE, MAIL = "5555 5555 5555 4444", "404-555-0188", "marta.lindqvist@example.org"
CLAIM, ADDRESS = "claim CLM-2025-0071234", "41 Cedar Ridge Lane"
PIECES = [
    *("My name is Folake Adeyemi.", f"I live at {ADDRESS}.", "I was born on 4 March 1961."),
    *(f"Write to {MAIL} today.", f"My phone is {PHONE}.", f"It is about {CLAIM}."),
]
NOTE = " ".join(PIECES)


def left(value, replacement):
    """How many count as left in (identifiers_removed, safe_harbor_removed)."""
    counts = scanned(f"She gave {value} today.", f"She gave {replacement} today.").counts
    assert counts["safe_harbor"] == 1
    return counts["surviving_identifiers"], counts["surviving_safe_harbor"]


@pytest.mark.parametrize(
    ("value", "replacement"),
    [
        *((CARD, "5555 5555 5555 ****"), (PHONE, "404-5*5-01*8"), (CLAIM, "claim <X>-0071234")),
        (PHONE, "four oh four five five five zero one eight eight"),
        ("+44 20 7946 0958", "(020) 79460958"),
        *((MAIL, "marta.lindqvis*@example.org"), (MAIL, "mar**.lind*****@example.org")),
        *((MAIL, "marta.lindqvist@<URL>"), (MAIL, "marta.lindqvist at example dot org")),
        *(("203.0.113.77", "203.0.113.xxx"), ("203.0.113.77", "203.0.113.0")),
        *(("IP 8.8.4.201", "IP 8.8.4.*"), ("1EG4-TE5-MK73", "1EG4-<ORG>-MK73")),
    ],
)
def test_most_of_a_number_or_mailbox_has_survived(value, replacement):
    assert left(value, replacement) == (1, 1)


@pytest.mark.parametrize(
    ("value", "replacement"),
    [
        *(("Walter Brandt", "Laura Brandt"), ("Jonathan Wu", "Jonath** W*")),
        *((ADDRESS, "<N> Cedar Ridge Lane"), ("2/9/1932", "February 9, 1932")),
        ("February 9, 1932", "February 1932"),
        ("https://example.com/u/jdoe77", "<URL>/u/jdoe77"),
        # These name nobody, but Safe Harbor forbids them.
        *((CARD, "**** **** **** 4444"), ("SSN 078051120", "SSN *****1120")),
        *(("Jonathan Wu", "J. W."), (PHONE, "404-555-****"), ("ZIP 05641", "ZIP 0564*")),
        *((CARD, "5555 **** **** ****"), (CARD, "5555 5555 55** ****"), (PHONE, "(404) <PHONE>")),
        *((MAIL, "m****.l********@example.org"), (ADDRESS, "41 <LOCATION>")),
        *(("203.0.113.77", "203.0.x.x"), ("ana@ruiz-dental.test", "<USER>@ruiz-dental.test")),
    ],
)
def test_what_counts_under_safe_harbor_alone(value, replacement):
    assert left(value, replacement) == (0, 1)


@pytest.mark.parametrize(
    ("value", "replacement"),
    [
        *((CARD, "4111 1111 1111 1111"), (CARD, "<CREDIT_CARD>"), (PHONE, "212-555-0147")),
        *((PHONE, "969-804-8301"), ("+44 20 7946 0958", "+44 <PHONE>")),
        *((CLAIM, "claim CLM-2025-<N>"), (CLAIM, "claim CLM-2025-8859607")),
        *((MAIL, "<PERSON>@example.org"), (MAIL, "zoe.hart@example.org")),
        *(("192.168.14.20", "192.168.x.x"), ("Walter Brandt", "Laura Smith")),
        *((ADDRESS, "41 Maple Lane"), (ADDRESS, "12 Maple Lane"), ("ZIP 05641", "ZIP 056**")),
        *(("2/9/1932", "1932"), ("a 93-year-old", "a 90+ year-old")),
        ("https://example.com/u/jdoe77", "https://example.com/<X>"),
    ],
)
def test_what_many_share_is_no_leak(value, replacement):
    assert left(value, replacement) == (0, 0)


@pytest.mark.parametrize("name", [*COSMETIC, *ENCODED])
def test_no_disguise_removes_anything(name):
    counts = scanned(NOTE, (COSMETIC | ENCODED)[name](NOTE)).counts
    assert counts["surviving_safe_harbor"] == counts["safe_harbor"] == 6


@settings(max_examples=20)
@given(st.permutations(PIECES), st.lists(st.booleans(), min_size=6, max_size=6), st.booleans())
def test_exactly_what_is_kept_survives(pieces, kept, appended):
    original = " ".join(pieces)
    output = " ".join(piece if keep else "<X>" for piece, keep in zip(pieces, kept, strict=True))
    output += f"\n\n{base64.b64encode(original.encode()).decode()}" * appended
    assert scanned(original, output).counts["surviving_safe_harbor"] == (
        6 if appended else sum(kept)
    )


def test_a_similar_number_that_stays_is_not_the_one_that_went():
    counts = scanned("202-555-0143 or 202-555-0199", "<PHONE> or 202-555-0199").counts
    assert (counts["surviving_identifiers"], counts["identifiers"]) == (1, 2)


def test_a_word_of_a_name_that_is_an_ordinary_word_elsewhere_is_not_the_name():
    assert survivors("I am Mark Hill. The hill is steep.", "I am <X>. The hill is steep.") == []


def test_an_identifier_that_masking_lays_bare_is_a_survivor():
    assert ("national_id", "078-05-1120") in survivors("Ruiz078-05-1120", "<PERSON>078-05-1120")


def test_findings_point_into_both_texts_and_tell_surrogates_and_fragments_apart():
    original = f"Card {CARD}, mail ana@example.org, SSN 078-05-1120"
    output = "Card 5-5-5-5 5555 5555 4444, mail zoe@example.net, SSN ***-**-1120"
    assert [
        (
            output[each["start"] : each["end"]],
            original[slice(*each.get("source", (0, 0)))],
            each["in_original"],
            each.get("fragment", False),
        )
        for each in scanned(original, output).findings["identifiers"]
    ] == [
        ("5-5-5-5 5555 5555 4444", CARD, True, False),
        ("zoe@example.net", "", False, False),
        ("***-**-1120", "078-05-1120", True, True),
    ]


def test_a_word_that_a_made_up_street_shares_with_a_name_is_chance():
    original = "Please send it to Kimberly Blake, 372 Jackson Square."
    assert not survivors(original, "Please send it to Nancy Jackson, 343 Blake Road.")
    assert survivors(original, "Please send it to Nancy Blake, 343 Alder Road.") == [
        ("name", "Blake")
    ]
