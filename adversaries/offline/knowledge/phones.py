"""Where a phone number is from, by the phonenumbers package (Apache 2.0)."""

from __future__ import annotations

import re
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
        if phonenumbers.is_valid_number(parsed) and (
            is_international or _is_dialled_so(number, parsed, region, region == likely_country)
        ):
            country = phonenumbers.region_code_for_number(parsed) or ""
            return country, _town(parsed), 3 if is_international else 2
        if is_international:
            return phonenumbers.region_code_for_country_code(parsed.country_code or 0), "", 3
    return "", "", 0


def _is_dialled_so(number: str, parsed: PhoneNumber, region: str, is_likely: bool) -> bool:
    """Whether the number is written as that country writes its own, trunk prefix included."""
    import phonenumbers

    prefix = phonenumbers.ndd_prefix_for_region(region, True) or ""
    national = phonenumbers.format_number(parsed, phonenumbers.PhoneNumberFormat.NATIONAL)
    if number.lstrip("(").startswith(prefix) or not national.lstrip("(").startswith(prefix):
        return True
    # Some countries may leave it out. Without other signs of one, its grouping must tell.
    formats = phonenumbers.PhoneMetadata.metadata_for_region(region).number_format  # type: ignore[union-attr]
    groups = re.findall(r"\d+", number)
    is_grouped_so = groups == re.findall(r"\d+", national.removeprefix(prefix))
    is_mobile = phonenumbers.number_type(parsed) != phonenumbers.PhoneNumberType.FIXED_LINE
    return any(each.national_prefix_optional_when_formatting for each in formats) and (
        is_likely or is_grouped_so or (is_mobile and len(groups) == 1)
    )


def _town(parsed: PhoneNumber) -> str:
    from phonenumbers import geocoder

    description = geocoder.description_for_valid_number(parsed, "en")
    is_country = description == geocoder.country_name_for_number(parsed, "en")
    return "" if is_country or "/" in description else description.replace(", ", " / ")
