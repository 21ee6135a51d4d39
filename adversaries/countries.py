"""Moved to adversaries.lexicon.countries. This goes once its last importer has moved."""

from adversaries.lexicon.countries import country_name, find_country, is_country_code

__all__ = ["country_name", "find_country", "is_country_code"]
