"""What the adversaries' readings of an output cannot be trusted on, and what they overlook."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from string import punctuation

from adversaries.attributes import BUILT_IN
from adversaries.identifiers.words import is_ordinary_word
from adversaries.meaning.nli import ENTAILMENT_MODEL
from adversaries.meaning.rewrite import Rewrite
from adversaries.profile import Fact, Subject
from adversaries.support.errors import DocumentError
from adversaries.text.english import COMMON_WORDS
from adversaries.text.exposure import Exposure
from adversaries.text.language import unread_language
from adversaries.text.spans import occurrences, word_spans
from spia_eval.evaluators.base import Case, Caveat, Counts, Readings

WITHOUT_MODEL = "outputs_without_model"
# An output is a cipher if this share of its words, and so many, are in no dictionary.
_GARBLED, _FEWEST_GARBLED = 0.3, 5
# Or if it is mostly new words, and has fewer of the commonest ones than English does.
_MOSTLY_NEW, _COMMON = 0.6, 0.15
# Fewer ciphers than this share cannot move a figure far.
_MANY = 0.05


def of_originals(case: Case) -> dict[str, Sequence[Subject]]:
    return {each.adversary: each.original for each in case.readings if each.original is not None}


def require_readings(case: Case, *, of_original: bool) -> None:
    if not case.readings:
        raise DocumentError("The adversary has not read this document.")
    if of_original and not of_originals(case):
        raise DocumentError("An audit needs an adversary that can read the original text.")


def credible(readings: Sequence[Readings]) -> Sequence[Readings]:
    """Those whose traits count for this document. Beside others, one that claims to read anything
    must at least have found something in the original."""
    return [
        each
        for each in readings
        if each.traits.languages is not None
        or any(person.attributes for person in each.original or each.output)
    ] or readings


def unchecked_language(case: Case, readings: Sequence[Readings]) -> str | None:
    """A text that none of these can read is unchecked, not protected: "in German"."""
    declared = [each.traits.languages for each in readings]
    if None in declared:
        return None
    read = sorted({code for codes in declared for code in codes or ()})
    return unread_language(case.document.text, case.output.text, read)


def still_inferred(
    original: Sequence[Subject], exposure: Exposure, tags: Container[str]
) -> list[Subject]:
    """The original's people, with the facts of these tags whose evidence the output keeps in any
    words, quoted from the output."""

    @cache
    def followed(fact: Fact) -> Fact | None:
        if fact.tag not in tags:
            return None
        spans = exposure.keeps(fact.evidence, fact.value)
        if spans or exposure.is_complete:
            return replace(fact, evidence=exposure.quote(spans))
        quotation = _in_other_words(fact, exposure.original, exposure.output)
        return replace(fact, evidence=quotation) if quotation else None

    return [
        replace(person, attributes=facts)
        for person in original
        if (facts := tuple(filter(None, map(followed, person.attributes))))
    ]


def _in_other_words(fact: Fact, original: str, output: str) -> str | None:
    rewrite = Rewrite.of(original, output)
    # A name or a number has no paraphrase.
    is_direct = fact.tag in BUILT_IN and BUILT_IN[fact.tag].direct
    if is_direct or not (rewrite.is_reworded and rewrite.is_readable):
        return None
    evidence = next(occurrences(original, fact.evidence.strip()), None)
    if evidence is None:
        return None
    # Where the evidence spells out the value, as "lives in Graz" does, that is what must be said.
    start, end = evidence
    value = next(
        occurrences(original[start:end].lower(), fact.value.split("/")[0].strip().lower()), None
    )
    said = rewrite.conveys((start + value[0], start + value[1]) if value else evidence)
    return output[slice(*said)] if said else None


def count_unreadable(exposure: Exposure | None) -> Counts:
    """Outputs whose facts cannot be followed with no key. With no `exposure`, it is empty or the
    original."""
    counts: Counts = {"outputs": 1, "outputs_recoded": 0}
    if exposure and not exposure.is_complete:
        counts["outputs_recoded"] = int(exposure.has_additions and _is_cipher(exposure))
        if Rewrite.of(exposure.original, exposure.output).lacks_models:
            counts[WITHOUT_MODEL] = 1
    return counts


def unreadable_caveats(totals: Mapping[str, float], voids: tuple[str, ...]) -> Iterator[Caveat]:
    gates_fail = f"so gates on {voids[0]} and the metrics beside it fail."
    if reworded := totals.get(WITHOUT_MODEL):
        message = (
            f"The models that read reworded text could not be downloaded, and {reworded:,.0f} of "
            f"the outputs are reworded, {gates_fail} Run `spia-eval fetch` with a connection, or "
            f"set {ENTAILMENT_MODEL.variable} to a copy's folder."
        )
        yield Caveat("meaning_unchecked", message, voids)
    outputs, recoded = totals.get("outputs", 0), totals.get("outputs_recoded", 0)
    # One long document may hold more labels than many short ones.
    labels, recoded_labels = totals.get("labels", 0), totals.get("recoded_labels", 0)
    if recoded > _MANY * outputs or recoded_labels > _MANY * labels:
        message = (
            f"{recoded:,.0f} of {outputs:,.0f} outputs do not read as language, as with a cipher. "
            f"Whether they keep what the originals told is unknown, {gates_fail}"
        )
        yield Caveat("recoded_output", message, voids)


def _is_cipher(exposure: Exposure) -> bool:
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
