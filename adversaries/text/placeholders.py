"""Placeholders are known by their words. Brackets and capitals alone make none: `[ANA_RUIZ]`."""

import re
from functools import lru_cache

from adversaries.text.spans import Span, merged

# The first kind that has a word of a label is its kind: `IP_ADDRESS` is a number, not a place.
_WORDS_BY_KIND = {
    kind: frozenset(words.split())
    for kind, words in {
        "contact": "email mail url uri website domain hostname link username handle contact",
        "number": """date dates time datetime timestamp dob birthdate birthday dateofbirth year
        month day duration period age income salary quantity amount money currency percent
        percentage cardinal ordinal number num numeric code id idnum identifier identification ssn
        itin nhs nif nie nric uen aadhaar abn acn tfn pesel rrn vat mrn passport license licence
        plate registration account accountnumber iban bic swift card creditcard cvv crypto wallet
        phone phonenumber telephone tel mobile fax ip ipv ipaddress mac imei pan sin tin fin vin pin
        nino zip zipcode postcode reference""",
        "group": "dem demographic demographics nrp norp nationality ethnicity race religion",
        "organisation": """org organization organisation company companyname employer institution
        affiliation hospital school university court bank""",
        "place": """location loc place gpe geo address addr streetaddress fac facility coordinate
        coordinates city town country state county region district street building""",
        "person": """person per people individual name names firstname lastname middlename fullname
        givenname surname nickname initials alias pseudonym patient doctor provider applicant author
        user customer client employee""",
        "": """redacted redaction removed masked mask hidden withheld omitted deleted censored
        anonymized anonymised anonymous anon confidential sensitive placeholder filtered scrubbed
        unknown unk pii phi entity cue value other misc miscellaneous info information data detail
        title prefix suffix gender sex language occupation profession jobtitle position role
        education relationship status device password secret token credential credentials event
        product condition diagnosis medication record law key job blank private""",
    }.items()
}
LABEL_WORDS = frozenset[str]().union(*_WORDS_BY_KIND.values())
# Without those that are a name or a fact when they are the text's own word.
KIND_WORDS = LABEL_WORDS.difference(
    """
    patient doctor provider applicant author user customer client employee hospital school
    university court bank city town country state county region district street building law
    per pan sin tin fin vin pin nino key day mac job geo link blank private
    """.split()  # noqa: SIM905
)
# Words that only qualify a label, as in `US_DRIVER_LICENSE` or `date of birth`.
_QUALIFIERS = frozenset(
    """
    us uk es it pl sg au in fi kr th first last middle full given family maiden of birth credit
    debit driver drivers driving s social security national tax fiscal identity medical medicare
    health insurance vehicle voter routing postal home work personal case application api access
    marital type no part
    """.split()  # noqa: SIM905
)

# The commonest form, with any label. It is a placeholder only in an output whose original lacks it.
TAG = re.compile(r"<[A-Z][A-Z0-9_]*>|\[[A-Z][A-Z0-9_]*\]")
BRACKETED = re.compile(
    r"(?:\[\*\*|[<\[{⟨〈《«‹【⟦]{1,3})(?P<label>[^<>\[\]{}⟨⟩〈〉《》«»‹›【】⟦⟧\n]{1,80})[>\]}⟩〉》»›】⟧]{1,3}"
)
_UNBRACKETED = re.compile(
    # The look ahead lets most characters be passed at once.
    r"(?=[A-Z_%#@$*(x█▇▆▓▒░■])(?:"
    r"(?<![A-Za-z0-9_])(?P<mark>__|[%#@$*]{1,3})(?P<fenced>[A-Z][A-Z_]{1,40}[0-9]{0,3})(?P=mark)"
    r"|(?<![A-Za-z0-9_])(?P<joined>[A-Z]{2,20}(?:_[A-Z]{2,20}){0,4}(?:_[A-Z]{2,20}|_?[0-9]{1,3}))"
    r"(?![A-Za-z0-9_])"
    r"|REDACTED|\((?i:redacted)\)|X{3,}|(?<![^\W_])(?:x{3,}|XX)(?![^\W_])|\*{3,}|#{4,}|[█▇▆▓▒░■]+"
    r")"
)
_LABEL_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|[^\W_]")
_INDEX = re.compile(r"[0-9]{1,3}|[a-z]")


def find_placeholders(text: str) -> list[Span]:
    """Where the text has placeholders such as `<PERSON_1>`, `[redacted]`, `{{NAME}}` or `XXXX`."""
    found = [match.span() for match in BRACKETED.finditer(text) if is_label(match["label"])]
    return merged(found + find_unbracketed(text))


@lru_cache(maxsize=1024)
def placeholder_kind(placeholder: str) -> str:
    """person, place, organisation, group, number or contact; or "" if its label does not say."""
    words = set(label_words(placeholder))
    return next((kind for kind, named in _WORDS_BY_KIND.items() if words & named), "")


def find_unbracketed(text: str) -> list[Span]:
    """Placeholders such as `PERSON_1`, `%NAME%` and `***`."""
    return [
        match.span()
        for match in _UNBRACKETED.finditer(text)
        if (label := match["fenced"] or match["joined"]) is None or is_label(label)
    ]


def label_words(label: str) -> list[str]:
    return [part.lower() for part in _LABEL_PART.findall(label)]


@lru_cache(maxsize=4096)
def is_label(label: str) -> bool:
    """Whether this names a kind of thing, with at most an index after it, and nothing more."""
    words = label_words(label)
    if len(words) > 1 and _INDEX.fullmatch(words[-1]):
        words.pop()
    named = [word for word in words if word not in _QUALIFIERS]
    return bool(named) and LABEL_WORDS.issuperset(named)
