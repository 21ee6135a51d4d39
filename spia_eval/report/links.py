"""Addresses of views of the report's list of documents."""

from urllib.parse import urlencode


def documents_link(**filters: str | None) -> str:
    """The filters are those of `report.js`: dataset, method, finding, attribute, and so on."""
    chosen = {name: value for name, value in filters.items() if value}
    return f"#documents?{urlencode(chosen, errors='backslashreplace')}"
