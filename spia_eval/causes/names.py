"""Plain names for attributes and for the kinds of identifier."""

from functools import lru_cache

from adversaries.identifiers.kinds import KINDS as _SCANNED

# TAB's entity types, which SPIA's datasets use, and those that other tools commonly write.
_MARKED = {
    "PERSON": "names",
    "PER": "names",
    "CODE": "codes and numbers",
    "LOC": "places",
    "GPE": "places",
    "ORG": "organisations",
    "DEM": "personal traits",
    "DATETIME": "dates and times",
    "QUANTITY": "amounts",
    "MISC": "other telling details",
    "missed": "words that a reader marked",
    "NRP": "nationalities and beliefs",
}
_ATTRIBUTES = {
    "IDENTIFICATION_NUMBER": "ID number",
    "DRIVER_LICENSE_NUMBER": "Driving licence",
    "EMAIL_ADDRESS": "E-mail address",
}
IDENTIFIER_NAMES = {**_MARKED, **_SCANNED}


def attribute_name(tag: str) -> str:
    """`PHONE_NUMBER` as "Phone number"."""
    return _ATTRIBUTES.get(tag) or tag.replace("_", " ").capitalize()


@lru_cache(maxsize=1 << 10)
def identifier_name(category: str) -> str:
    """`DEM` as "Personal traits"."""
    known = IDENTIFIER_NAMES.get(category)
    return known[0].upper() + known[1:] if known else attribute_name(category)


def in_sentence(name: str) -> str:
    """Without its opening capital, unless that belongs to an abbreviation."""
    return name if name[1:2].isupper() else name[:1].lower() + name[1:]


def listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
