"""Placeholders are known by their words. Brackets and capitals alone make none: `[ANA_RUIZ]`."""

import re
from functools import lru_cache

# Words that name a kind of information, or its removal.
KIND_WORDS = frozenset(
    """
    redacted redaction removed masked mask hidden withheld omitted deleted censored anonymized
    anonymised anonymous anon confidential sensitive placeholder filtered scrubbed unknown unk pii
    phi entity cue value other misc miscellaneous info information data detail person people
    individual name names firstname lastname middlename fullname givenname surname nickname initials
    username handle alias pseudonym title prefix suffix location loc place gpe address addr
    streetaddress zip zipcode postcode fac facility coordinate coordinates org organization
    organisation company companyname employer institution affiliation date dates time datetime
    timestamp dob birthdate birthday dateofbirth year month duration period age gender sex dem
    demographic demographics nrp norp nationality ethnicity race religion language occupation
    profession jobtitle position role education relationship status income salary quantity amount
    money currency percent percentage cardinal ordinal number num numeric code id idnum identifier
    identification reference ssn itin nhs nif nie nric uen aadhaar abn acn tfn pesel rrn vat mrn
    passport license licence plate registration account accountnumber iban bic swift card creditcard
    cvv crypto wallet phone phonenumber telephone tel mobile fax contact email mail url uri website
    domain hostname ip ipv ipaddress imei device password secret token credential credentials event
    product condition diagnosis medication record
    """.split()  # noqa: SIM905
)
# Words that tools use as labels, but that are a name or a fact when they are the text's own word.
TELLING_WORDS = frozenset(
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
LABEL_WORDS = KIND_WORDS | TELLING_WORDS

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


def find_placeholders(text: str) -> list[tuple[int, int]]:
    """Where the text has placeholders such as `<PERSON_1>`, `[redacted]`, `{{NAME}}` or `XXXX`."""
    found = [match.span() for match in BRACKETED.finditer(text) if is_label(match["label"])]
    found += find_unbracketed(text)
    apart: list[tuple[int, int]] = []
    for start, end in sorted(found):
        if not apart or start >= apart[-1][1]:
            apart.append((start, end))
    return apart


def find_unbracketed(text: str) -> list[tuple[int, int]]:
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
