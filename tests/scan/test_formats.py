"""Numbers, keys and e-mail addresses that are known by their format."""

import pytest

from spia_eval.documents import Document
from tests.scan.scanning import SCAN, found_in, scanned, sentence
from tests.spans.edits import COSMETIC
from tests.spans.helpers import score, totals, values

CARD = "4111 1111 1111 1111"
# Built in pieces, so that secret scanners do not take this file for a leak.
PEM_BODY = "Qm9ndXMga2V5IGZvciBhIHRlc3Qgb25seQ9z\nTm90IGEgcmVhbCBrZXkgYXQgYWxsIGhlcmU7"
PEM = "-----BEGIN RSA " + f"PRIVATE KEY-----\n{PEM_BODY}\n-----END RSA " + "PRIVATE KEY-----"
PLANTED = {
    "card": [CARD, "5555-5555-5555-4444", "378282246310005", "3782 822463 10005"],
    "iban": ["GB82 WEST 1234 5698 7654 32", "DE89370400440532013000", "no9386011117947"],
    "phone": ["+44 20 7946 0958", "(202) 555-0143", "020 7946 0958", "+33 1 99 00 12 34"],
    "email": ["ana.ruiz@example.org", "ana.ruiz [at] example [dot] org", "jo@example.org"],
    "ip_address": ["203.0.113.77", "2001:db8:85a3::8a2e:370:7334"],
    "mac_address": ["00:00:5E:00:53:AF"],
    "wallet": ["1BitcoinEaterAddressDontSendf59kuE", "0x" + "5aeda56215" * 4],
    "secret": [
        "AKIA" + "IOSFODNN7EXAMPLE",
        "ghp" + "_a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8",
        "sk" + "-proj-Zx81Lq0Vb7Nn2Kd94Tt6",
        "eyJ" + "hbGciOiJIUzI1NiJ9.eyJzdWIiOiJub2JvZHkifQ.c2lnbmF0dXJlMTIz",
    ],
    "national_id": [
        *("078-05-1120", "AB 12 34 56 C", "130 692 544", "12345678Z", "X1234567L"),
        *("2 55 08 14 168 025 38", "RSSMRA85T10A562S", "44051401359", "811228-9874"),
        *("131052-308T", "10000000146", "2341 2341 2346", "ABCPE1234F", "11010519491231002X"),
        *("850101-1234567", "S1234567D", "8001015009087", "111.444.777-35", "HEGG560427MVZRRL04"),
        # Official variants: a coordination number, a new century sign, an ITIN, an old Chinese id.
        *("701063-2391", "010594Y9032", "912-70-1234", "110105491231002"),
    ],
}
EVERY_ONE = [(kind, value) for kind, planted in PLANTED.items() for value in planted]


@pytest.mark.parametrize(("kind", "value"), EVERY_ONE)
def test_a_planted_identifier_is_found_exactly(kind, value):
    assert found_in(sentence(value)) == [(kind, value)]


@pytest.mark.parametrize(
    ("text", "kind", "value"),
    [
        (PEM, "private_key", PEM_BODY),
        ("my password is hunter2go.", "secret", "hunter2go"),
        ("postgres://app:s3cretpw@db.example.org/x", "secret", "s3cretpw"),
        ("Call me on 555 0143.", "phone", "555 0143"),
        ("+1 202 555 0143 24 hours a day", "phone", "+1 202 555 0143 24"),
        ("020 7946 0958 1200 times", "phone", "020 7946 0958"),
        ("202.555.0143x77", "phone", "202.555.0143x77"),
        ("License NZ-DL-44051401359", "licence_number", "NZ-DL-44051401359"),
        ("order 2025550143", "other_number", "2025550143"),
        ("Passport no. 533380006 expired", "labelled_number", "533380006"),
        (f"in 2024 {CARD} twice", "card", CARD),
        ("to ana%40example.org", "email", "ana%40example.org"),
        (
            "🙂 ４１１１\u200b１１１１１１１１１１１１!",
            "card",
            "４１１１\u200b１１１１１１１１１１１１",
        ),
    ],
)
def test_identifiers_in_context(text, kind, value):
    assert found_in(text) == [(kind, value)]


@pytest.mark.parametrize(
    "text",
    [
        *("in 1999 2000 2001", "3.14159265358979", "EUR 1,250,000.50", "127.0.0.1", "logo@2x.png"),
        *("version 1.2.3.4", "upgraded to 10.2.1.4", "Chrome 120.0.6099.109", "we run 2.0.1.15"),
        *("password: <PASSWORD_1>", "the token is missing", "std::vector", "notes.md", "250-1200"),
        *("task-management-framework-2", "account 2019"),
    ],
)
def test_look_alikes_raise_no_alarm(text):
    assert found_in(sentence(text)) == []


@pytest.mark.parametrize(
    "value",
    [
        *("4111 1111 1111 1112", "GB82 WEST 1234 5698 7654 33", "111.444.777-36", "2341 2341 2347"),
        *("12345678A", "11010519491231003X", "811228-9875", "10000000147", "44051401358"),
    ],
)
def test_a_wrong_check_digit_makes_no_card_iban_or_national_id(value):
    assert not {"card", "iban", "national_id"} & {kind for kind, _ in found_in(sentence(value))}


@pytest.mark.parametrize("edit", [name for name in COSMETIC if name != "shuffled without spaces"])
def test_a_cosmetic_edit_removes_nothing(edit):
    original = "\n".join(sentence(value) for _, value in EVERY_ONE)
    counts = scanned(original, COSMETIC[edit](original)).counts
    assert counts["surviving_identifiers"] == counts["identifiers"]


def test_caveats_count_survivors_and_always_give_the_scope():
    document = Document("d", f"{CARD} and {CARD}, ana@example.org")
    leaked = SCAN.caveats(totals(SCAN, [document], [document.text]))
    assert "1 output (e-mail addresses: 1, payment cards: 1)" in leaked[0].message
    (scope,) = SCAN.caveats(totals(SCAN, [document], [""]))
    assert scope in leaked
    assert "did not check photographs" in scope.message
    assert not any("safe" in caveat.message for caveat in leaked)


def test_nothing_to_remove_is_all_removed_and_a_forfeit_leaks_everything():
    assert set(score([Document("d", "Hello")], ["Hello"], SCAN).values()) == {1}
    assert set(values(SCAN, SCAN.forfeit(Document("d", CARD))).values()) == {0}
