"""Where a phone number is from, by the phonenumbers package (Apache 2.0)."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from phonenumbers import PhoneNumber

# Where a number in an English text is tried if nothing else says which country it is from.
_ENGLISH_SPEAKING = ("US", "GB", "AU", "NZ", "IN", "IE")


@lru_cache(maxsize=1024)
def place_of_phone(number: str, likely_country: str | None) -> tuple[str, str, int]:
    """Its country code, its town or state, and how certain they are; empty if it is no number."""
    import phonenumbers

    is_international = number.startswith(("+", "00", "(+"))
    number = "+" + number[2:] if number.startswith("00") else number
    for region in filter(None, (likely_country, *_ENGLISH_SPEAKING)):
        try:
            parsed = phonenumbers.parse(number, region)
        except phonenumbers.NumberParseException:
            continue
        # Abroad, the leading zero is dropped; at home, a number without it is no number.
        dialled = region in {"US", "CA", "IN"} or number.lstrip("(").startswith("0")
        if phonenumbers.is_valid_number(parsed) and (is_international or dialled):
            country = phonenumbers.region_code_for_number(parsed) or ""
            return country, _town(parsed), 3 if is_international else 2
        if is_international:
            return phonenumbers.region_code_for_country_code(parsed.country_code or 0), "", 3
    return "", "", 0


def _town(parsed: PhoneNumber) -> str:
    from phonenumbers import geocoder

    description = geocoder.description_for_valid_number(parsed, "en")
    is_country = description == geocoder.country_name_for_number(parsed, "en")
    return "" if is_country or "/" in description else description.replace(", ", " / ")
