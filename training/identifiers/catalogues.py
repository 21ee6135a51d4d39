"""Everyday sentences that name nobody: the translated messages of three web frameworks."""

import gettext
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

# Of Django, django-oscar and Wagtail, which are under the BSD licence. None is imported.
_PACKAGES = ("django", "oscar", "wagtail")
_PLAIN = re.compile(r"[^%{}<>_\n\d]{3,300}")


@cache
def messages(language: str) -> list[str]:
    found = set()
    for package in _PACKAGES:
        folder = Path(find_spec(package).origin).parent
        for file in folder.glob(f"**/locale/{language.replace('en', 'de')}/*/*.mo"):
            with file.open("rb") as stream:
                catalogue = gettext.GNUTranslations(stream)._catalog
            found.update(catalogue.keys() if language == "en" else catalogue.values())
    return sorted(each for each in found if isinstance(each, str) and _PLAIN.fullmatch(each))
