"""DIRECT or QUASI for a label that does not say: by a default, or as the user chose."""

import difflib
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from adversaries.support.errors import InputError, first_few
from spia_eval.files.fields import plain_name, quoted

IdentifierType = Literal["DIRECT", "QUASI", "NO_MASK"]
# {"LOC": "DIRECT"}, or "LOC=DIRECT" alone or in a list.
Choices = Mapping[str, str] | Sequence[str] | str | None

TYPES: dict[str, IdentifierType] = {"direct": "DIRECT", "quasi": "QUASI", "nomask": "NO_MASK"}

# Long enough to be looked for inside a label, which is often written as one word.
_DIRECT_STEMS = re.compile(
    r"name|person(?!al)|patient|doctor|mail|phone|mobile|address|street|passport|licen[cs]e"
    r"|ssn|social(?:sec|num)|creditcard|card(?:num|no)|iban|account|password|crypto|bitcoin|imei"
    r"|(?:id|tax|building|serial|case|record|masked|policy|routing|vehicle|member)(?:num|card)"
    r"|medicalrecord|healthplan|medicare|identif|biometric|plate$|vehiclev|^driver|website"
)
_DIRECT_WORD = re.compile(
    r"pers?|tel|fax|contact|ids?|code|ur[li]|link|ipv?|mac|handle|user|pin|cvv|card|pass|key|token"
    r"|secret|mrn|nhs|nino|ni[ef]|itin|pan|tfn|vin|vrm|aadhaar|voter|bban|staff|hcw|device"
    r"|mbi|sin|nric|pesel|dni|nir|cpf|bsn|npi|uuid"
)
# Presidio names a country's numbers so: PL_PESEL, SG_NRIC_FIN.
_OF_A_COUNTRY = re.compile(r"[A-Z]{2}_[A-Z]")
# The name, code or kind of something other than a person.
_OF_A_GROUP = re.compile(
    r"company|organi[sz]ation|org(?:name|$)|hospital|school|city|country|state(?:name|code|$)"
    r"|place|product|job|currency|language|zip|post(?:al)?code|issuer|type$|accountname|agent$"
    r"|county|region|province|date$|plz"
)


def default_type(label: str) -> IdentifierType:
    """A label that is not known counts as QUASI: it was labelled, so it has to be masked."""
    plain = plain_name(label)
    if plain in TYPES:
        return TYPES[plain]
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label).casefold())
    is_direct = (
        _OF_A_COUNTRY.match(label)
        or _DIRECT_STEMS.search(plain)
        or any(map(_DIRECT_WORD.fullmatch, words))
    )
    return "DIRECT" if is_direct and not _OF_A_GROUP.search(plain) else "QUASI"


class IdentifierTypes:
    """Decides for the labels of one dataset, and remembers what it decided."""

    def __init__(self, choices: Choices = None) -> None:
        self._chosen = {plain_name(label): (label, kind) for label, kind in _parse(choices)}
        self._decided: dict[str, IdentifierType] = {}
        self._seen: set[str] = set()

    def of(self, label: str, given: IdentifierType | None = None) -> IdentifierType:
        """`given` is what the file says, if it does."""
        self._seen.add(label)
        if chosen := self._chosen.get(plain_name(label)):
            self._decided[label] = chosen[1]
        elif given:
            return given
        elif label not in self._decided:
            self._decided[label] = default_type(label)
        return self._decided[label]

    def notes(self) -> Iterator[str]:
        shown = [
            f"{kind} for {first_few(sorted(labels), 80)}"
            for kind in TYPES.values()
            if (labels := [quoted(name)[1:-1] for name, of in self._decided.items() if of == kind])
        ]
        if shown:
            yield (
                f"Identifier types were set by label: {'; '.join(shown)}. "
                "To change one, give --identifier-type LABEL=DIRECT, QUASI or NO_MASK."
            )
        seen = {plain_name(label): label for label in self._seen}
        for plain, (label, _) in self._chosen.items():
            if plain not in seen:
                nearest = difflib.get_close_matches(plain, seen, n=1)
                guess = f" Did you mean {quoted(seen[nearest[0]])}?" if nearest else ""
                yield f"--identifier-type names {quoted(label)}, but no span has that label.{guess}"


def _parse(choices: Choices) -> Iterator[tuple[str, IdentifierType]]:
    if isinstance(choices, Mapping):
        pairs = [(str(label), str(kind)) for label, kind in choices.items()]
    else:
        given = [choices] if isinstance(choices, str) else choices or ()
        pairs = [item.rpartition("=")[::2] for each in given for item in each.split(",")]
    for label, kind in pairs:
        if not label.strip() or plain_name(kind) not in TYPES:
            raise InputError(
                f"--identifier-type got {quoted(f'{label}={kind}'.lstrip('='))}. Give a label and "
                "one of DIRECT, QUASI and NO_MASK, as in LOC=DIRECT."
            )
        yield label.strip(), TYPES[plain_name(kind)]
