"""A text that no adversary can read is unchecked, not protected."""

from collections.abc import Callable

from adversaries.text.language import foreign_language, language_name
from adversaries.text.recovery import recover
from spia_eval.evaluators.base import Case
from spia_eval.evaluators.exposure import Exposure

# With fewer new words than this share, an output is still in its original's language.
_TRANSLATED = 0.3


def unread_language(case: Case, exposure: Callable[[], Exposure | None]) -> str | None:
    """Why the case is unchecked, such as "in German". `exposure` gives None for unchanged text."""
    declared = [each.traits.languages for each in case.readings]
    if None in declared:
        return None
    read = {code for codes in declared for code in codes or ()}
    if code := foreign_language(case.document.text, read):
        return f"in {language_name(code)}"
    is_new = (compared := exposure()) and compared.changes.reworded_share >= _TRANSLATED
    if is_new and (code := foreign_language(recover(case.output.text).text, read)):
        return f"with an output that reads as {language_name(code)}"
    return None
