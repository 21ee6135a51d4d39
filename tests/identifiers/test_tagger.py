"""What only the tagger finds, and what must hold of it on any text."""

import random

import pytest

from adversaries.identifiers.finder import find_identifiers
from tests.identifiers.marking import found, marks, unmarked

LETTERS = [
    "«Tess Quarmby» was admitted to «Larkfield General Hospital» in «Tacoma». She works at "
    "«Brandt Logistics» and lives at «41 Cedar Ridge Lane».",
    "Wir berichten über unsere Patientin «Ilse Dornbach», wohnhaft «Lindenweg 4», «34117» "
    "«Kassel». Frau «Dornbach» lag im «Klinikum Fulda». Der Kopf war unauffällig.",
    "Madame «Odile Varenne», domiciliée «12 rue des Tilleuls» à «Nantes», a été vue "
    "au «CHU de Brest».",
    "La Dra. «Inés Robledo Sanz», de Urología, lo remite al «Hospital San Telmo». "
    "Vive en «Burgos».",
]


@pytest.mark.parametrize("marked", LETTERS)
def test_a_letter_in_each_language(marked):
    assert found(unmarked(marked)) == marks(marked)


@pytest.mark.parametrize("mask", ["<PERSON>", "[NOMBRE_1]", "XXXX", "{{Ort}}", "***"])
def test_a_fully_masked_letter_holds_nothing(mask):
    for marked in LETTERS:
        for value in marks(marked):
            marked = marked.replace(f"«{value}»", mask)
        assert found(marked) == []


@pytest.mark.parametrize(
    "marked", ["Her maiden name is «Vida».", "Emergency contact: «June Day»", "«Tom Price» 48213"]
)
def test_a_name_of_everyday_words_is_found_whole(marked):
    assert found(unmarked(marked)) == marks(marked)


@pytest.mark.parametrize(
    "marked",
    [
        "«Tom» has epilepsy.",
        "I left it with «Myers» yesterday.",
        "«Hawkins» rang about the boiler.",
        "Max retries: 3",
        "Nachdebridement am Kopf.",
    ],
)
def test_a_listed_name_is_found_alone_but_an_everyday_word_is_not(marked):
    assert found(unmarked(marked)) == marks(marked)


def test_an_amount_is_no_number_of_anyones():
    assert found("Tom earns 90k a year.") == found("Tom is 95 cm tall") == ["Tom"]
    assert found("salary: 54000") == []
    assert found("Total 48213, zip 90210") == ["90210"]


def test_a_first_name_alone_is_the_same_person():
    names = find_identifiers("Mr Mark Dunmore phoned. Mark wants a refund.")
    assert [each.written for each in names] == ["Mark Dunmore", "Mark"]
    assert len({each.key for each in names}) == 1


def test_a_name_is_found_at_the_end_of_a_long_text_and_where_it_is_asked_for():
    text = "The parcel was late again and nobody came to the door. " * 300 + "Ask Tess Quarmby."
    assert found(text) == found(text, tag_at=(len(text) - 5,)) == ["Tess Quarmby"]
    assert found(text, tag_at=(0,)) == []


def test_finds_are_in_order_and_apart_in_any_text():
    rng = random.Random(0)
    parts = [*unmarked(LETTERS[1]).split(), *'\n\t\0,|"=<>🙂名ß\u200b', "0171"]
    for _ in range(40):
        text = "".join(
            part + rng.choice(["", " "]) for part in rng.choices(parts, k=rng.randrange(30))
        )
        edges = [edge for each in find_identifiers(text) for edge in each.span]
        assert edges == sorted(edges)
        assert all(0 <= edge <= len(text) for edge in edges)
