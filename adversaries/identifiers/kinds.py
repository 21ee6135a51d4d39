"""The kinds of identifier. `--patterns` can add others."""

# Numbers, keys and e-mail addresses, which `identifiers_removed` counts.
_CODED = {
    "private_key": "private keys",
    "secret": "API keys and passwords",
    "email": "e-mail addresses",
    "iban": "IBANs",
    "wallet": "cryptocurrency addresses",
    "card": "payment cards",
    "mac_address": "MAC addresses",
    "ip_address": "IP addresses",
    "national_id": "national ids",
    "phone": "phone numbers",
    "fax": "fax numbers",
    "labelled_number": "numbers after a word such as passport or ID",
    "code": "codes of letters and digits",
}
# Told apart by their label.
BY_LABEL = {
    "record_number": "medical record numbers",
    "plan_number": "health plan numbers",
    "claim_number": "claim numbers",
    "account_number": "account numbers",
    "licence_number": "licence numbers",
    "vehicle_number": "vehicle numbers",
    "device_number": "device numbers",
}
# The kind under which `identifiers_removed` has them.
COARSER = {"fax": "phone", **dict.fromkeys(BY_LABEL, "labelled_number")}
DIALLED = ("phone", "fax")
# Only `safe_harbor_removed` counts these.
WORDED = {
    "name": "names",
    "username": "user names",
    "url": "links",
    "street_address": "street addresses",
    "postcode": "postcodes",
    "place": "towns and counties",
    "facility": "hospitals and other facilities",
    "employer": "employers",
    "date": "dates",
    "age_over_89": "ages over 89",
}
_UNCERTAIN = {"coordinates": "coordinates", "other_number": "other reference numbers"}
KINDS = _CODED | BY_LABEL | WORDED | _UNCERTAIN
# One of these alone does not point at one person.
INDIRECT = frozenset(WORDED.keys() - {"name", "username", "street_address"} | _UNCERTAIN.keys())
# The list of 45 CFR 164.514(b)(2)(i), each with its kinds. The one with none has all the others,
# and None stands for what text does not hold.
SAFE_HARBOR: dict[str, tuple[str, ...] | None] = {
    "Names": ("name", "employer"),
    "Places smaller than a state": (
        "street_address",
        "postcode",
        "place",
        "facility",
        "coordinates",
    ),
    "Dates, and ages over 89": ("date", "age_over_89"),
    "Telephone numbers": ("phone",),
    "Fax numbers": ("fax",),
    "E-mail addresses": ("email",),
    "Social Security and national ids": ("national_id",),
    "Medical record numbers": ("record_number",),
    "Health plan numbers": ("plan_number",),
    "Account numbers": ("account_number", "card", "iban", "wallet"),
    "Certificate and licence numbers": ("licence_number",),
    "Vehicle identifiers": ("vehicle_number",),
    "Device identifiers": ("device_number", "mac_address"),
    "Web addresses": ("url",),
    "IP addresses": ("ip_address",),
    "Biometric identifiers": None,
    "Photographs of the face": None,
    "Any other identifying code": (),
}


def plural(kind: str) -> str:
    return KINDS.get(kind) or kind.replace("_", " ")


def is_coded(kind: str, written: str) -> bool:
    """Whether it is a number, key or e-mail address. A user's own kind is judged by its value."""
    if kind in KINDS:
        return kind in _CODED or kind in BY_LABEL
    return any(each.isdigit() or each == "@" for each in written)
