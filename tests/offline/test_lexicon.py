import pytest

from adversaries.lexicon.names import name_use
from adversaries.lexicon.places import COUNTRIES, places_named, states_abbreviated, town_of_phone


@pytest.mark.parametrize(
    ("name", "country", "region"),
    [
        ("KRAKÓW", "PL", ""),
        ("Cracow", "PL", ""),
        ("St. Louis", "US", "Missouri"),
        ("frankfurt", "DE", ""),
        ("Paris", "FR", ""),
        ("Tuscany", "IT", "Tuscany"),
    ],
)
def test_a_place_is_found_however_it_is_spelt_and_the_largest_comes_first(name, country, region):
    assert places_named(name)[0][:2] == (country, region)


def test_an_abbreviation_may_be_two_states():
    assert {each.region for each in states_abbreviated("wa")} == {"Washington", "Western Australia"}
    assert not states_abbreviated("") and not places_named("")


def test_a_name_is_listed_with_its_uses():
    assert name_use("JOSÉ").male > name_use("JOSÉ").female
    assert name_use("Rossi").surname and "IT" in name_use("Rossi").countries
    assert not name_use("spreadsheet").countries


def test_a_country_has_its_capital_and_its_largest_town():
    assert COUNTRIES["AU"] == ("Australia", "Canberra", "Sydney")


@pytest.mark.parametrize(
    ("digits", "town"),
    [
        ("441314960821", "Edinburgh"),
        ("5491123456789", "Buenos Aires"),
        ("447700900123", ""),
        ("3522425647", ""),
    ],
)
def test_a_dialling_code_gives_a_town_and_never_a_country(digits, town):
    assert town_of_phone(digits) == town
