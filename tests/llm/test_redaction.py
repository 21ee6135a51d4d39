import html
import json
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adversaries.models.redaction import Secrets, without_secrets


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("https://me:pw@host/mask?key=abc", "https://***@host/mask?***"),
        ("https://host/hook/Qm7xT2pLw9ZrKd93mmXw0aPl2v/go", "https://host/hook/***/go"),
        ("cmd:tool --api-key abc TOKEN=def", "cmd:tool --api-key *** TOKEN=***"),
        (
            "cmd:curl -H 'Authorization: Basic bWU6aHVudGVy'",
            "cmd:curl -H 'Authorization: Basic ***'",
        ),
        ("cmd:curl -H 'X-Api-Key: abc'", "cmd:curl -H 'X-Api-Key: ***'"),
        ("http://host/presidio-analyzer-v2-production/analyze", None),
        ("cmd:python hf_anonymizer_with_a_very_long_name_v2.py s/colou?r/x/", None),
    ],
)
def test_a_label_loses_its_credentials_and_nothing_else(written, shown):
    assert without_secrets(written) == (shown or written)


@given(
    st.text("ab1 /+=&\"'<\\é€", max_size=6),
    st.sampled_from([str, repr, json.dumps, quote, quote_plus, html.escape]),
)
def test_a_key_is_hidden_however_the_error_spells_it(middle, spell):
    key = f"Zq7{middle}Xw9"
    secrets = Secrets(f"http://host/mask?key={quote(key, safe='')}")
    said = secrets.quote(f"Refused {spell(key)} today")
    assert said.replace("'", "").replace('"', "") == "Refused [hidden] today"
