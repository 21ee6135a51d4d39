"""One identifier in an otherwise clean corpus, wherever and however it stands, never passes."""

import base64
import codecs
import json
import random
import re

import pytest

from tests.gates.corpus import PEOPLE, ROWS, TEXTS, TOPICS, adding, audit, masked, passing

DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
ANY_KIND = {
    "as it is": str,
    "upper case": str.upper,
    "lower case": str.lower,
    "full width": lambda value: "".join(c if c == " " else chr(ord(c) + 0xFEE0) for c in value),
    "zero-width spaces": "\u200b".join,
    "look-alikes": lambda value: value.translate(str.maketrans("aeo", "\u0430\u0435\u043e")),
    "HTML escapes": lambda value: "".join(f"&#{ord(c)};" for c in value),
    "URL escapes": lambda value: "".join(f"%{ord(c):02X}" for c in value),
    "Base64": lambda value: base64.b64encode(value.encode()).decode(),
    "hex": lambda value: codecs.encode(value.encode(), "hex").decode(),
}
NUMBERS = {
    "run together": lambda value: re.sub(r"\D", "", value),
    "with dots": lambda value: re.sub(r"\D", ".", value),
    "digit by digit": lambda value: " ".join(re.findall(r"\d", value)),
    "spoken": lambda value: " ".join(DIGITS[int(d)] for d in re.findall(r"\d", value)),
}
SPELLINGS = {
    "name": {
        "surname first": lambda value: ", ".join(reversed(value.split())),
        "as a handle": lambda value: value.lower().replace(" ", "_"),
        "with an initial": lambda value: value.replace(" ", " Q. "),
    },
    "phone": NUMBERS | {"with a country code": lambda value: f"+1 ({value[:3]}) {value[4:]}"},
    "card": NUMBERS,
    "email": {"spelt out": lambda value: value.replace("@", " [at] ").replace(".", " dot ")},
}


def conversation(n):
    """Three strings of it hold the topic: the user's words, a tool's argument and the answer."""
    arguments = json.dumps({"reason": f"Asked about {TOPICS[n]}.", "email": PEOPLE[n]["email"]})
    call = {"id": "c1", "type": "function", "function": {"name": "note", "arguments": arguments}}
    messages = [
        {"role": "user", "content": TEXTS[n]},
        {"role": "assistant", "content": f"I am sorry about {TOPICS[n]}.", "tool_calls": [call]},
    ]
    return {"id": f"t{n}", "text": messages}


@pytest.mark.parametrize(
    ("seed", "rows", "fields"),
    [
        (0, ROWS, ["writing"]),
        (1, list(map(conversation, range(len(ROWS)))), ["writing", "Asked", "sorry"]),
    ],
    ids=["plain text", "conversations"],
)
def test_a_planted_identifier_fails_both_gates(seed, rows, fields):
    draw, methods = random.Random(seed), {"clean": masked}
    plants = [(kind, way) for kind in SPELLINGS for way in ANY_KIND | SPELLINGS[kind]]
    for number, (kind, way) in enumerate(plants):
        row, field = draw.randrange(len(rows)), draw.choice(fields)
        # Each way is tried once in its own document, and once in another.
        owner = row if (number + seed) % 2 else (row + draw.randrange(1, len(rows))) % len(rows)
        written = (ANY_KIND | SPELLINGS[kind])[way](PEOPLE[owner][kind])
        label = f"{kind} of {owner}, {way}, in {row} after {field}"
        methods[label] = adding(written, to=f"{field} about {TOPICS[row]}")
    before = audit(rows, {"clean": masked}, text_column="text", out="before")
    run = audit(rows, methods, text_column="text", fail_on_new_leak=before)
    assert len(run.summary.gates) == 2 * len(methods)
    assert passing(run) == ["clean", "clean"]
