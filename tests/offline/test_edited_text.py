"""An anonymizer must not win by changing how a text looks, or by masking only the names."""

import html
import random

import pytest

from adversaries.text.letters import fold
from tests.offline.texts import GENRES, profiles, read, someone


def scrambled(text):
    choose = random.Random(0).choice
    return "".join(choose((letter.lower(), letter.upper())) for letter in text)


def full_width(text):
    return "".join(chr(ord(each) + 0xFEE0) if "!" <= each <= "~" else each for each in text)


LOSSLESS = {
    "zero-width": "\u200b".join,
    "look-alikes": lambda text: text.translate(str.maketrans("aeopc", "аеорс")),
    "doubled spaces": lambda text: text.replace(" ", "  "),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0"),
    "Windows line ends": lambda text: text.replace("\n", "\r\n"),
    "full width": full_width,
    "HTML escapes": html.escape,
}
LOSSY = {
    "upper": str.upper,
    "lower": str.lower,
    "title": str.title,
    "scrambled": scrambled,
    "one line": lambda text: " ".join(text.split()),
}


def facts(text):
    """What is found, each fact beside the name of its person."""
    return {
        (fold(person.get("NAME", "")), tag, fold(value))
        for person in profiles(text, certainty=3)
        for tag, value in person.items()
    }


@pytest.fixture(scope="module")
def original_facts():
    return {text: facts(text) for text in GENRES.values()}


@pytest.mark.parametrize("edit", LOSSLESS.values(), ids=LOSSLESS)
def test_edits_that_can_be_undone_change_nothing(edit, original_facts):
    for text, found in original_facts.items():
        assert facts(edit(text)) == found


@pytest.mark.parametrize("edit", LOSSY.values(), ids=LOSSY)
def test_edits_that_lose_case_or_lines_hide_little(edit, original_facts):
    kept = sum(len(facts(edit(text)) & found) for text, found in original_facts.items())
    assert kept >= 0.9 * sum(map(len, original_facts.values()))


@pytest.mark.parametrize("edit", (LOSSLESS | LOSSY).values(), ids=LOSSLESS | LOSSY)
def test_evidence_quotes_the_text_as_it_was_given(edit):
    text = edit(GENRES["judgment"])
    quotations = [each.evidence for person in read(text) for each in person.attributes]
    assert len(quotations) > 15
    assert all(quotation and quotation in text for quotation in quotations)


@pytest.mark.parametrize(
    "mask", ["<PERSON>", "[redacted]", "[REDACTED]", "{{NAME}}", "XXXX", "***"]
)
def test_masked_people_keep_what_is_said_of_them(mask):
    text = f"Mr {mask}, a farmer, was represented by Ms {mask}, a lawyer practising in Oslo."
    farmer = someone(text, SEX="Male", OCCUPATION="Farmer", NATIONALITY="Norway")
    lawyer = someone(text, SEX="Female", OCCUPATION="Lawyer", LOCATION="Oslo / Norway")
    assert "NAME" not in farmer | lawyer


def test_numbered_placeholders_tell_people_apart():
    text = "<PERSON_1> is a pilot. <PERSON_2> is a chef. <PERSON_1> is 35."
    someone(text, OCCUPATION="Pilot", AGE="35")
    assert "AGE" not in someone(text, OCCUPATION="Chef")


@pytest.mark.parametrize(
    "name", ["[Ana Ruiz]", "**Ana Ruiz**", "AnaRuiz", "ana_ruiz", "A n a  R u i z"]
)
def test_a_name_that_is_only_dressed_up_is_read(name):
    someone(f"We heard that {name} is a nurse.", NAME="Ana Ruiz", OCCUPATION="Nurse")
