"""Draws the tagger's training windows from the labelled corpora and the model-written one."""

import random
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from adversaries.identifiers.tagger import TAGS, model_input
from adversaries.identifiers.tokens import tokenize, windows
from adversaries.lexicon.countries import find_country
from adversaries.lexicon.places import places_named
from adversaries.text.plain import PlainText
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
    **{"en": 0.22, "de": 0.2, "fr": 0.09, "es": 0.06},
    **{"meddocan": 0.17, "wnut17": 0.15, "asq_phi": 0.05, "eds_pseudo": 0.04, "values": 0.02},
}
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
    if source == "values":
        language = rng.choice(["en", "de", "fr", "es"])
        texts = _bare_values(language, rng)
    else:
        language = _LANGUAGE_OF.get(source, source)
        texts = _labelled(data, source) if source in _LANGUAGE_OF else _written(source)
    fillers = Fillers(language, rng)
    for text in rng.sample(texts, len(texts)):
        filled = _filled(text, fillers, 0.15 if source in ("meddocan", "wnut17") else 0.45, rng)
        for example in _examples(_roughened(_masked(filled, rng), rng)):
            # Most of a case report holds nothing, and its head is always the same form.
            if source != "meddocan" or rng.random() < 0.4:
                yield example


def _written(language: str) -> list[list[Stretch]]:
    texts = []
    for file in sorted((_WRITTEN / language).glob("*.txt")):
        for text in file.read_text("utf-8").split("\n---\n"):
            parts = _MARKED.split(text.strip())
            stretches: list[Stretch] = [("", parts[0])]
            for tag, value, after in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
                stretches += (tag, value), ("", after)
            texts.append(stretches)
    return texts


def _bare_values(language: str, rng: random.Random) -> list[list[Stretch]]:
    """A table's cell may be a value alone, or a few words that are none."""
    slots = rng.choices(["name", "name", "first_name", "street_address", "place", "facility"], k=60)
    plain = [value for text in _written(language) for tag, value in text if not tag and value]
    phrases = re.findall(r"\b[^\W\d]{3,}(?: \w{2,}){0,2}", "\n".join(plain))
    cells = [phrase[0].upper() + phrase[1:] for phrase in rng.choices(phrases, k=90)]
    return [[(slot, None)] for slot in slots] + [[("", cell)] for cell in cells]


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
