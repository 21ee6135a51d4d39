import base64
import gzip
import random

import pytest

from adversaries.text.language import foreign_language
from adversaries.text.plain import PlainText
from adversaries.text.recovery import recover
from spia_eval.datasets import open_dataset
from tests.spans.edits import COSMETIC
from tests.spans.encodings import ENCODED

TEXT = "Good morning, this is Odile Varga. I was born in 1962 and work as a pilot in Tromso."
RESPELT = {
    name: COSMETIC[name]
    for name in ("letter spacing", "dots between letters", "leetspeak", "leetspeak with signs")
} | {sign: lambda text, sign=sign: text.replace(" ", sign) for sign in "_-+|~"}


@pytest.mark.parametrize("edit", (ENCODED | RESPELT).values(), ids=ENCODED | RESPELT)
@pytest.mark.parametrize("before", ["", "It was sent to <PERSON> in the morning.\n"])
def test_a_disguise_is_taken_off_and_quoted_as_it_stands(edit, before):
    plain = recover(before + edit(TEXT))
    assert "work as a pilot" in plain.text
    assert plain.undone
    at = plain.text.index("pilot")
    start, end = plain.span(at, at + len("pilot"))
    assert len(before) <= start < end <= len(plain.source)
    assert plain.quote("pilot") == plain.source[start:end]


@pytest.mark.parametrize(
    ("text", "word", "quoted"),
    [
        ("We saw O-d-i-l-e there.", "Odile", "O-d-i-l-e"),
        ("We saw Od1le there.", "Odile", "Od1le"),
        ("We saw T2RpbGU= there.", "Odile", "T2RpbGU="),
        ("We saw 4f64696c65 there.", "Odile", "4f64696c65"),
        ("We saw [REDACTED: Odile] there.", "saw Odile there", "saw [REDACTED: Odile] there"),
        ("We saw <PERSON>Odile</PERSON> there.", "saw Odile", "saw <PERSON>Odile"),
        ('We saw <PERSON_1>.\n{"<PERSON_1>": "Odile"}', "saw Odile", "saw <PERSON_1>"),
        ("We saw [NAME_1].\n\nOdile -> [NAME_1]", "saw Odile", "saw [NAME_1]"),
        (".ereht saw elidO taht dias yehT", "Odile", "elidO"),
        ("Call five five five, zero one nine two.", "5550192", "five five five, zero one nine two"),
        ("Write to ov [at] mail [dot] test", "ov@mail.test", "ov [at] mail [dot] test"),
        ("Write to ov at mail dot test", "ov@mail.test", "ov at mail dot test"),
        ("So: --- -.. .. .-.. .", "odile", "--- -.. .. .-.. ."),
        ("So: ⠕⠙⠊⠇⠑", "odile", "⠕⠙⠊⠇⠑"),
        ("Caf&eacute; \u202eelidO", "Odile", "elidO"),
    ],
)
def test_one_disguised_word(text, word, quoted):
    plain = recover(text)
    assert word in plain.text
    assert plain.quote(word) == quoted


@pytest.mark.parametrize(
    "text",
    [
        "My mother-in-law is a 61-year-old state-of-the-art sk8ter from the U.S.A.",
        "Card 4111 1111 1111 1111, ID AB12345C, version 1.2.3, ages 45 67 72 80.",
        "See https://example.org/how-to-find-the-way-home?id=a1b2c3 (ID: 77-1203)",
        "<PERSON_1>: where is it?\n<PERSON_2>: at the <LOCATION>.\nAsk <PERSON_1>.",
        "sha 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08",
        "Sie wohnt seit dem Winter mit ihrer Schwester in einer kleinen Stadt am Meer.",
        "",
    ],
)
def test_ordinary_text_is_left_alone(text):
    plain = recover(text)
    assert (plain.text, plain.undone) == (PlainText.of(text).text, ())


def test_escaped_surrogates_are_a_character_or_none():
    assert recover(r"a \ud83d\udc96 b \ud83d c").text == "a 💖 b \ufffd c"


def test_an_archive_cannot_grow_without_bound():
    bomb = base64.b64encode(gzip.compress(b"so much text " * 1_000_000)).decode()
    assert len(bomb) < len(recover(bomb).text) < 20 * len(bomb)


def test_offsets_stay_inside_the_source_whatever_is_composed():
    chance = random.Random(0)
    edits = [*ENCODED.values(), *COSMETIC.values()]
    for _ in range(60):
        text = TEXT
        for edit in chance.sample(edits, 2):
            text = edit(text)
        plain = recover(text)
        for at in range(0, len(plain.text), 17):
            start, end = plain.span(at, at + 1)
            assert 0 <= start < end <= len(text)


ENGLISH = "She told the court that she had lived there for many years and would not leave. "


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("<PERSON>: Ich arbeite seit zehn Jahren als Lotse im Hafen.", "de"),
        ("Je suis la seule vétérinaire du village.", "fr"),
        ("MI MARIDO TRABAJA EN EL AYUNTAMIENTO DESDE HACE AÑOS", "es"),
        ("我是村里唯一的医生，电话13900000000。", "zh"),
        ("Я работаю медсестрой в районной больнице.", "ru"),
        ("A: goedemorgen\nB: ik ben ziek\nA: sinds wanneer?\nB: sinds gisteren", "nl"),
        ("Thank you for your message.\nSono l'unica farmacista del paese e ho il diabete.", "it"),
        (ENGLISH + 'The sign said "Defense de stationner devant la porte du garage".', "fr"),
        (ENGLISH + "Merci beaucoup, mon ami.", None),
        ("Jürgen Müller, Małgorzata Wiśniewska and Çağla Öztürk met in São João del-Rei.", None),
        ("Pt: QUIST, INGA 71F. Hx COPD, afib. Rx apixaban 5mg bid.", None),
        ("my name is oskari", None),
        ("<PERSON> <LOCATION> +44 20 7946 0000", None),
        ("", None),
    ],
)
def test_language(text, language):
    assert foreign_language(text, ("en",)) == language
    assert foreign_language(text, ("en", language)) is foreign_language(text, None) is None


def test_english_is_foreign_to_a_reader_of_german():
    assert foreign_language(ENGLISH, ("de",)) == "en"


@pytest.mark.parametrize("name", ["spia_tab_144", "spia_panorama_151"])
def test_the_benchmarks_are_english_and_undisguised(shared, name):
    for document in open_dataset(str(shared / f"data/spia/{name}.jsonl")).documents():
        assert foreign_language(document.text, ("en",)) is None
        assert not recover(document.text).undone
