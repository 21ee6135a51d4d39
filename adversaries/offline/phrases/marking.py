"""Marks all the phrases of a sentence. Each step sees only the words that earlier ones left."""

import re

from adversaries.offline.knowledge.names import is_given_name, is_surname
from adversaries.offline.knowledge.tables import word_set
from adversaries.offline.knowledge.vocabulary import is_ordinary
from adversaries.offline.phrases import announced, countries, names, organisations, roles
from adversaries.offline.phrases.phrase import Marked, Phrase
from adversaries.offline.prose.sentences import Sentence

FIRST_PERSON = frozenset({"i", "me", "my", "mine", "myself", "we", "our", "ours"})
SECOND_PERSON = frozenset({"you", "your", "yours"})
SEX_OF_PRONOUN = {
    **dict.fromkeys(("he", "him", "his", "himself"), "Male"),
    **dict.fromkeys(("she", "her", "hers", "herself"), "Female"),
}
_GLUED = re.compile(r"([A-Z][a-z]{2,})([A-Z][a-z]+)|([A-Za-z]+)_([A-Za-z]+)")
_PRONOUNS = FIRST_PERSON | SECOND_PERSON | set(SEX_OF_PRONOUN)


def mark(sentence: Sentence) -> Marked:
    marked = Marked(sentence)
    names.mark_titled_names(marked)
    _mark_single_words(marked)
    announced.mark_announced_names(marked)
    announced.mark_inverted_names(marked)
    organisations.mark_firms(marked)
    organisations.mark_organisations(marked)
    names.mark_given_names(marked)
    countries.mark_countries(marked)
    roles.mark_roles(marked)
    names.mark_other_names(marked)
    return marked


def _is_glued_name(text: str) -> bool:
    """ "AnaRuiz", "ana_ruiz"."""
    parts = _GLUED.fullmatch(text)
    given, family = (part.lower() for part in parts.groups() if part) if parts else ("", "")
    return bool(parts) and is_given_name(given) and not is_ordinary(given) and is_surname(family)


def _mark_single_words(marked: Marked) -> None:
    for index, word in enumerate(marked.sentence.words):
        if not marked.is_free(index):
            continue
        if (word.shape == "handle" and word.key[1:] not in word_set("shared mailbox")) or (
            word.shape == "word" and _is_glued_name(word.text)
        ):
            marked.add(Phrase("handle", index, index + 1, index, word.text))
        elif word.key in _PRONOUNS and word.pos not in {"NOUN", "NUM"}:
            marked.add(Phrase("pronoun", index, index + 1, index, word.key))
