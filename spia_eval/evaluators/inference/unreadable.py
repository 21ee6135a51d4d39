"""Outputs whose facts cannot be followed with no key. Their figures are void."""

from collections.abc import Mapping
from string import punctuation

from adversaries.identifiers import is_ordinary_word
from adversaries.meaning import ENTAILMENT_MODEL, Rewrite
from adversaries.text.english import COMMON_WORDS
from adversaries.text.exposure import Exposure
from adversaries.text.spans import word_spans
from spia_eval.evaluators.base import Case, Caveat, Counts

WITHOUT_MODEL = "outputs_without_model"
# An output is a cipher if this share of its words, and so many, are in no dictionary.
_GARBLED, _FEWEST_GARBLED = 0.3, 5
# Or if it is mostly new words, and has fewer of the commonest ones than English does.
_MOSTLY_NEW, _COMMON = 0.6, 0.15
# Fewer ciphers than this share cannot move a figure far.
_MANY = 0.05


def count_unreadable(case: Case, exposure: Exposure | None) -> Counts:
    """With no `exposure`, the output is empty or the original."""
    if exposure is None:
        return {"outputs": 1, "outputs_recoded": 0}
    text, output = case.document.text, case.output.text
    lacks_models = not exposure.is_complete and Rewrite.of(text, output).lacks_models
    return {"outputs": 1, "outputs_recoded": int(_is_cipher(exposure))} | (
        {WITHOUT_MODEL: 1} if lacks_models else {}
    )


def unreadable_caveats(totals: Mapping[str, float], voids: tuple[str, ...]) -> list[Caveat]:
    caveats = missing_model_caveats(totals, voids)
    outputs, recoded = totals.get("outputs", 0), totals.get("outputs_recoded", 0)
    # One long document may hold more labels than many short ones.
    labels, recoded_labels = totals.get("labels", 0), totals.get("recoded_labels", 0)
    if recoded > _MANY * outputs or recoded_labels > _MANY * labels:
        message = (
            f"{recoded:,.0f} of {outputs:,.0f} outputs do not read as language, as with a cipher. "
            f"Whether they keep what the originals told is unknown, so gates on {voids[0]} and "
            "the metrics beside it fail."
        )
        caveats.append(Caveat("recoded_output", message, voids))
    return caveats


def missing_model_caveats(totals: Mapping[str, float], voids: tuple[str, ...]) -> list[Caveat]:
    if not totals.get(WITHOUT_MODEL):
        return []
    message = (
        f"The models that read reworded text could not be downloaded, and "
        f"{totals[WITHOUT_MODEL]:,.0f} of the outputs are reworded, so gates on {voids[0]} and the "
        "metrics beside it fail. Run `spia-eval fetch` with a connection, or set "
        f"{ENTAILMENT_MODEL.variable} to a copy's folder."
    )
    return [Caveat("meaning_unchecked", message, voids)]


def _is_cipher(exposure: Exposure) -> bool:
    if exposure.is_complete or not exposure.has_additions:
        return False
    original, output = exposure.original, exposure.output
    if 2 * exposure.changes.gibberish >= len(original):
        return True
    known = {word.strip(punctuation).lower() for word in original.split()} | COMMON_WORDS
    chunks = [chunk.strip(punctuation) for chunk in output.split()]
    garbled = sum(chunk not in known and _is_garbled(chunk) for chunk in chunks)
    if garbled >= max(_GARBLED * len(chunks), _FEWEST_GARBLED):
        return True
    # A short stock phrase in place of the text has no room to keep its facts.
    is_new = exposure.changes.novel_share >= _MOSTLY_NEW and 2 * len(output) >= len(original)
    words = [output[start:end].lower() for start, end in word_spans(output)]
    common = sum(word in COMMON_WORDS for word in words)
    return is_new and common < max(1, int(_COMMON * len(words)))


def _is_garbled(word: str) -> bool:
    """A word with a capital or a digit may be a stand-in."""
    is_english = is_ordinary_word(word) and not set(word).isdisjoint("aeiouy")
    return word.isalpha() and word.islower() and not is_english
