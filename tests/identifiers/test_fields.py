"""Structure as context: keys, headers, segments, paths and turns. None of it needs the tagger."""

import pytest

from adversaries.identifiers.finder import find_identifiers, format_of
from tests.identifiers.marking import found, marks, unmarked


@pytest.mark.parametrize(
    "marked",
    [
        "surname,policy_no,rows\n«Long»,«88213»,73310022\n«Page»,«90417»,55120937",
        'Nachname;Kundennummer;Betrag\r\n"«Koch»";«448213»;20417733\r\n',
        "city\tMRN\tbytes\n«Reading»\t«51902»\t2025550143",
        "| Last name | Account ID |\n|---|---|\n| «Rice» | «77120» |\n| <PERSON> | n/a |",
        '{"family": "«Cook»", "given": ["«Grace»"], "city": "«Bath»", "birthDate": "1961"}',
        r'{"arguments": "{\"lastName\": \"«Hunter»\", \"elapsed_ns\": 2025550143}"}',
        '<family value="«Young»"/><prenom>«Rose»</prenom><size>73310022</size>',
        "PID|1||«40771»^^^WARD^MR||«KING»^«JOY»||«19640229»|F|||«4 ELM»^^«HOPE»^AR^«71801»",
        "trace_id=3f2b8c1e-9a4d-4e7b-8c55-0d1f6a7b9e20 member_id=«55120»",
        r"open C:\Users\«tquarmby»\a.txt, /Users/«tess.q»/b and /home/runner/c",
        "«ingrid_84» and «Omar1990» saw covid19 in sha256",
        "max_age=100 age=«94»",
        "Address:«77BirchAve»",
        "«22|8|1923», «07 . 03 . 1958», le «premier avril»; «2013 janvier»\n| 3 | 4 | 2019 |",
        "Emergency contact: «Rose Hill» (sister)\nProduct: Rose Hill\nName: Oak Desk",
        "From: «Autumn Field» <<EMAIL>>\nTo: Billing Team <<EMAIL>>",
        "P<UTO«QUARMBY<<TESS<MAY»<<<<<<<<<<<<<<<<<<<<<<",
        "A: ring me on «020 7946»\nB: go on\nA: «0958»",
        "7\n00:01:01,000 --> 00:01:03,500\nit is «202 555»\n\n"
        "8\n00:01:03,500 --> 00:01:05,000\n«0143»",
        "DOB «l2/O5/l958», SSN «O78-O5-112O»",
        "the card ending in «4417», CVC «913», door code «2580»",
        "@app.route\n@cache\ndef f(df):\n    return df.at[0], user.id, requests.post(x)",
        "TP53 c.743G>A (NM_000546.6), rs11540652, ypT3N0M0, ICD-10 C18.7",
        "Well, I love this city\nYes, me too",
    ],
)
def test_structure_marks_and_clears(marked):
    assert found(unmarked(marked), exact_only=True) == marks(marked)


@pytest.mark.parametrize(
    ("key", "value", "kinds"),
    [
        ("member_id", "4471902", ["plan_number"]),
        ("member_id", "XJH 123 456", ["plan_number"]),
        ("tool.arguments.firstName", "Will", ["name"]),
        ("Customer name", "Hope Church", ["name"]),
        ("name", "Tess Quarmby", ["name"]),
        ("name", "cancel order", []),
        ("patient_age", "94", ["age_over_89"]),
        ("user", "tquarmby", ["username"]),
        ("bytes_sent", "2025550143", []),
        ("text", "2025550143", ["phone"]),
        ("surname", "[REDACTED]", []),
        ("surname", "unknown", []),
    ],
)
def test_a_header_says_what_its_value_is(key, value, kinds):
    assert [each.kind for each in find_identifiers(value, context=key)] == kinds
    text = f"It is so.\n{value}"
    stretches = (0, 9, "content"), (10, len(text), key)
    assert [each.kind for each in find_identifiers(text, context=stretches)] == kinds


@pytest.mark.parametrize(
    "key", ["text", "message", "messages.content", "call", "sms", "note", "case", "claim", "phone"]
)
def test_a_sentence_is_read_as_one_under_any_key(key):
    for text in ("Born 03/14/1961.", "03/14/1961", "MRN 00482913", '{"ts": "2025-03-04T10:15Z"}'):
        assert find_identifiers(text, context=key) == find_identifiers(text) != []


@pytest.mark.parametrize(
    ("value", "kind"),
    [
        ("02139-4307", "postcode"),
        ("001-202-555-0143x123", "phone"),
        ("GB82 WEST 1234 5698 7654 32", "iban"),
        ("Tess Quarmby", None),
    ],
)
def test_the_format_of_a_bare_value(value, kind):
    assert format_of(value) == kind
