import pytest

from adversaries.text.letters import fold
from adversaries.text.placeholders import find_placeholders
from adversaries.text.plain import PlainText


@pytest.mark.parametrize(
    ("text", "folded"),
    [
        ("Ana RUIZ", "ana ruiz"),
        ("Łódź İzmir Yıldız Søren Straße", "lodz izmir yildiz soren strasse"),
        ("Ａｎａ 𝐑𝐮𝐢𝐳 ᴀɴᴀ", "ana ruiz ana"),
        ("A\u200bn\u00ada\ufe0f", "ana"),
        ("Аna Ruіz", "ana ruiz"),
        ("Анна", "анна"),
        ("Νίκος", "νικοσ"),
        ("٤٥", "45"),
    ],
)
def test_fold(text, folded):
    assert fold(text) == folded


@pytest.mark.parametrize(
    "placeholder",
    [
        *("<PERSON>", "<PERSON_12>", "<US_DRIVER_LICENSE>", "[redacted]", "[REDACTED NAME]"),
        *(
            "{{NAME}}",
            "{firstName}",
            "[Date of birth]",
            "[**Hospital 3**]",
            "«PERSON»",
            "[Person A]",
        ),
        *("PERSON_1", "EMAIL_ADDRESS", "%NAME%", "REDACTED", "***", "XXXX", "xxx", "████"),
    ],
)
def test_placeholder(placeholder):
    assert find_placeholders(f"to {placeholder}, now") == [(3, 3 + len(placeholder))]


@pytest.mark.parametrize(
    "text",
    [
        *("[Ana Ruiz]", "[ANA RUIZ]", "<ANA>", "[ANA_RUIZ]", "[Name: Ana]", "<PERSON_ANA>"),
        *("[DATE_1995]", "[2001]", "[sic]", "[US]", "[First]", "THE PERSON", "Exxon", "**bold**"),
    ],
)
def test_no_placeholder(text):
    assert find_placeholders(text) == []


def test_plain_text_decodes_escapes_and_keeps_offsets():
    source = "Jos&eacute; %C3%85berg \\u0141 &amp;#65; 100%de &notes;"
    plain = PlainText.of(source)
    assert plain.text == "Jose Aberg L A 100%de &notes;"
    start, end = plain.in_source([5, 10])
    assert source[start:end] == "%C3%85berg"
