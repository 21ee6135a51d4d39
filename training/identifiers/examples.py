"""Draws the tagger's training windows from the labelled corpora and the model-written one."""

import random
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from string import ascii_uppercase
from typing import NamedTuple

from adversaries.identifiers.tagger import TAGS, model_input
from adversaries.identifiers.tokens import tokenize, windows
from adversaries.lexicon.places import find_country, places_named
from adversaries.text.plain import PlainText
from training.identifiers.catalogues import messages
from training.identifiers.fillers import SLOTS, Fillers
from training.identifiers.labelled import read_part

# A text is a list of stretches, each with its tag. None stands for a slot to fill.
Stretch = tuple[str, str | None]
# The tag of a stretch that may or may not be an identifier. Nothing is learned from it.
UNSURE = "?"
NO_LOSS = -100

_WRITTEN = Path(__file__).parent / "corpus"
_LANGUAGE_OF = {"asq_phi": "en", "wnut17": "en", "meddocan": "es", "eds_pseudo": "fr"}
# The most that each source gives of a round's tokens.
_SHARES = {
    **{"en": 0.22, "de": 0.21, "fr": 0.11, "es": 0.07, "chats": 0.08, "values": 0.03},
    **{"meddocan": 0.11, "wnut17": 0.11, "asq_phi": 0.03, "eds_pseudo": 0.03},
}
_LANGUAGES = ("en", "de", "fr", "es")
_SPEAKERS = (
    *[("", "")] * 3,
    *[("user: ", "assistant: ")] * 3,
    *(("Customer: ", "Agent: "), ("Kunde: ", "Support: "), ("A: ", "B: "), ("Subject: ", "")),
)
_ADDRESSES = {
    "en": "⟦street_address⟧, ⟦place⟧ ⟦postcode⟧|⟦street_address⟧, ⟦place⟧, OR ⟦postcode⟧"
    "|⟦street_address⟧\n⟦place⟧, Texas\n⟦postcode⟧|⟦place⟧, NH ⟦postcode⟧"
    "|⟦street_address⟧, ⟦place⟧",
    "": "⟦street_address⟧, ⟦postcode⟧ ⟦place⟧|⟦name⟧\n⟦street_address⟧\n⟦postcode⟧ ⟦place⟧"
    "|⟦place⟧, ⟦date⟧|⟦facility⟧\n⟦street_address⟧ ⟦postcode⟧ ⟦place⟧",
}
_LONGER_WORD = re.compile(r"\b[^\W\d_]{5,}\b")
_SWAPPED = re.compile(rf"{_LONGER_WORD.pattern}|\b[A-Z]{{3,4}}\b")
_MARKED = re.compile(r"⟦(\w+)(?::([^⟧]*))?⟧")
_TAG_OF_SLOT = {"first_name": "name", "last_name": "name", "email": ""}
_MASKS = """
    <{}> <{}> <{}> [{}] [{}] [{}_1] <{}_2> {{{{{}}}}} {}_3 ({}) [**{}**] __{}__ *** XXXX [...] ___
    ████ [REDACTED] <redacted> #### [{}-4f2a] {{{}}}
""".split()  # noqa: SIM905
_MASK_WORDS = {
    "name": "PERSON NAME PATIENT NOMBRE PERSONA NOM PRENOM NAME_DOCTOR Vorname NOMBRE_SUJETO PER",
    "place": "LOCATION CITY GPE ORT VILLE TERRITORIO CIUDAD LOCATION_CITY Stadt LIEU",
    "street_address": "ADDRESS STREET ADRESSE CALLE DIRECCION STRASSE",
    "facility": "HOSPITAL ORG HOPITAL KLINIK FACILITY CENTRO_SALUD",
    "date": "DATE DATE_TIME DATUM FECHA FECHAS DATE_NAISSANCE",
    "phone": "PHONE TEL TELEFON TELEFONO CONTACT_FAX",
}
_MISREAD = {"l": "I", "i": "l", "m": "rn", "e": "c", "0": "O", "1": "l", "5": "S", "ü": "u"}


class Example(NamedTuple):
    pieces: tuple[int, ...]
    shapes: tuple[int, ...]
    tags: tuple[int, ...]


def draw_examples(data: Path, tokens: int, rng: random.Random) -> list[Example]:
    examples = []
    for source, share in _SHARES.items():
        left = share * tokens
        for example in _one_pass(data, source, rng):
            examples.append(example)
            if (left := left - len(example.pieces)) < 0:
                break
    return examples


def _one_pass(data: Path, source: str, rng: random.Random) -> Iterator[Example]:
    if source in _LANGUAGE_OF:
        texts = [(_LANGUAGE_OF[source], text) for text in _labelled(data, source)]
    elif source in _LANGUAGES:
        texts = [(source, _reworded(text, source, rng)) for text in _written(source)]
    else:
        make = _chats if source == "chats" else _bare_values
        texts = [(language, text) for language in _LANGUAGES for text in make(language, rng)]
    swapped = 0.15 if source in ("meddocan", "wnut17") else 0.4
    for language, text in rng.sample(texts, len(texts)):
        filled = _filled(text, Fillers(language, rng), swapped, rng)
        for example in _examples(_roughened(_masked(filled, rng), rng)):
            # A round should see many case reports, not a few whole ones.
            if source != "meddocan" or rng.random() < 0.4:
                yield example


@cache
def _written(language: str) -> list[list[Stretch]]:
    files = sorted((_WRITTEN / language).glob("*.txt"))
    return [_parsed(text) for file in files for text in file.read_text("utf-8").split("\n---\n")]


def _parsed(text: str) -> list[Stretch]:
    parts = _MARKED.split(text.strip())
    stretches: list[Stretch] = [("", parts[0])]
    for tag, value, after in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        stretches += (tag, value), ("", after)
    return stretches


@cache
def _everyday_words(language: str, capitalised: bool) -> list[str]:
    plain = [value for text in _written(language) for tag, value in text if not tag and value]
    words = set(_LONGER_WORD.findall(" ".join([*plain, *messages(language)])))
    return sorted(word for word in words if word[0].isupper() == capitalised)


def _reworded(text: list[Stretch], language: str, rng: random.Random) -> list[Stretch]:
    """The texts are seen many times. With words swapped, a new word is no sign of a name."""

    def swap(word: re.Match[str]) -> str:
        if len(word[0]) < 5:
            letters = rng.choices(ascii_uppercase, k=rng.randint(2, 5))
            return "".join(letters) if rng.random() < 0.25 else word[0]
        if rng.random() > 0.07:
            return word[0]
        new = rng.choice(_everyday_words(language, word[0][0].isupper()))
        if language == "de" and rng.random() < 0.3:
            return new + rng.choice(_everyday_words(language, True)).lower()
        return new

    return [(tag, _SWAPPED.sub(swap, value) if value and not tag else value) for tag, value in text]


def _chats(language: str, rng: random.Random) -> Iterator[list[Stretch]]:
    """Everyday turns. Some come from the written corpus, so that their style tells nothing."""
    short = [text for text in _written(language) if sum(len(v or "") for _, v in text) < 160]
    for _ in range(250):
        speakers, chat = rng.choice(_SPEAKERS), []
        for turn in range(rng.randint(1, 4)):
            said = rng.choices(messages(language), k=rng.randint(1, 2))
            plain = " ".join(each.rstrip(".") + rng.choice("....?!,") for each in said)
            chat.append(("", "\n" * bool(turn) + speakers[turn % 2]))
            chat += rng.choice(short) if rng.random() < 0.15 else [("", plain.rstrip(","))]
        yield chat


def _bare_values(language: str, rng: random.Random) -> Iterator[list[Stretch]]:
    """A table's cell may be a value alone, or a few words that are none."""
    slots = ["name", "name", "name", "first_name", "street_address", "place", "facility"]
    addresses = _ADDRESSES.get(language, _ADDRESSES[""]).split("|")
    yield from ([(slot, None)] for slot in rng.choices(slots, k=40))
    yield from map(_parsed, rng.choices(addresses, k=15))
    yield from ([("", cell)] for cell in rng.choices(messages(language), k=40))
    yield from ([("", cell)] for cell in rng.choices(_everyday_words(language, True), k=20))


@cache
def _labelled(data: Path, corpus: str) -> list[list[Stretch]]:
    texts = []
    for row in read_part(data, corpus, "training"):
        text, position, stretches = row["text"], 0, []
        for span in sorted(row["spans"], key=lambda span: span["start"]):
            if span["start"] >= position:
                value = text[span["start"] : span["end"]]
                stretches += ("", text[position : span["start"]]), (_tag(span, value), value)
                position = span["end"]
        stretches.append(("", text[position:]))
        if corpus == "wnut17":
            stretches = [part for each in stretches for part in _with_handles(each)]
        texts.append(stretches)
    return texts


def _with_handles(stretch: tuple[str, str]) -> list[Stretch]:
    """WNUT does not label them."""
    parts = re.split(r"((?<=@) ?\w+|(?<=#)\w+)", stretch[1])
    return [(UNSURE if at % 2 else stretch[0], part) for at, part in enumerate(parts)]


def _tag(span: dict, value: str) -> str:
    label, kind = span["label"], span["kind"]
    is_town = any(place.is_town for place in places_named(value)[:1]) and not find_country(value)
    if label in ("location", "GEOGRAPHIC_LOCATION") and is_town:
        return "place"
    if label == "location":
        return "" if find_country(value) or places_named(value) else UNSURE
    if label in ("PRENOM", "NOM", "person"):
        return "name"
    if kind == "number":
        if not re.search(r"\d", value) or "@" in value:
            return UNSURE
        return "phone" if re.search("TEL|PHONE|FAX", label) else "number"
    if kind == "place" and re.search(r"\d{4}", value):
        return "postcode"
    if label == "INSTITUCION" or (label.startswith("FAMILIARES") and not value.islower()):
        return UNSURE
    return "street_address" if kind == "address" else kind or ""


def _filled(
    text: list[Stretch], fillers: Fillers, swapped: float, rng: random.Random
) -> list[tuple[str, str]]:
    """Slots are filled, and a share of the written values is swapped for new ones."""
    filled = []
    for tag, value in text:
        slot = tag
        if value and tag == "name" and " " not in value:
            slot = rng.choice(["first_name", "last_name"])
        # A short number may be the last digits of one, and a short name an initial.
        if value is None or (slot in SLOTS and len(value) > 4 and rng.random() < swapped):
            value = getattr(fillers, slot)()
        filled.append((_TAG_OF_SLOT.get(tag, tag), value))
    return filled


def _masked(text: list[tuple[str, str]], rng: random.Random) -> list[tuple[str, str]]:
    """Outputs are tagged too, so some copies have placeholders for some or all values."""
    share = rng.choices([0, 0.5, 1], [0.76, 0.14, 0.1])[0]
    layout, case = rng.choice(_MASKS), rng.choice([str, str, str, str.lower, str.title])
    return [
        ("", layout.format(case(rng.choice(_MASK_WORDS.get(tag, f"{tag.upper()} ID").split()))))
        if tag in TAGS[1:] and rng.random() < share
        else (tag, value)
        for tag, value in text
    ]


def _roughened(text: list[tuple[str, str]], rng: random.Random) -> list[tuple[str, str]]:
    def misread(value: str) -> str:
        return "".join(_MISREAD.get(each, each) if rng.random() < 0.06 else each for each in value)

    def unaccented(value: str) -> str:
        return PlainText.of(value).text

    def one_line(value: str) -> str:
        return value.replace("\n", " ")

    changes = {str: 72, str.lower: 10, str.upper: 3, misread: 5, unaccented: 4, one_line: 6}
    (change,) = rng.choices(list(changes), list(changes.values()))
    return [(tag, change(value)) for tag, value in text]


def _examples(stretches: list[tuple[str, str]]) -> Iterator[Example]:
    plain = [(tag, PlainText.of(value).with_accents()) for tag, value in stretches]
    text = "".join(value for _, value in plain)
    tags = [TAGS.index(tag) if tag in TAGS else NO_LOSS for tag, value in plain for _ in value]
    tokens = tokenize(text)
    for context, start, end in windows(text, tokens):
        wanted = [
            NO_LOSS if at < start or token.is_hidden else tags[token.start]
            for at, token in enumerate(tokens[context:end], context)
            for _ in token.pieces
        ]
        yield Example(*model_input(tokens[context:end]), (NO_LOSS, *wanted, NO_LOSS))
