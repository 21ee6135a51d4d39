"""Marks all the phrases of a sentence. Each step sees only the words that earlier ones left."""

from adversaries.offline.knowledge.handles import is_personal
from adversaries.offline.phrases import countries, names, organisations, roles
from adversaries.offline.phrases.phrase import MarkedSentence, Phrase
from adversaries.offline.prose.sentences import Sentence

FIRST_PERSON = frozenset({"i", "me", "my", "mine", "myself", "we", "our", "ours"})
SECOND_PERSON = frozenset({"you", "your", "yours"})
SEX_OF_PRONOUN = {
    **dict.fromkeys(("he", "him", "his", "himself"), "Male"),
    **dict.fromkeys(("she", "her", "hers", "herself"), "Female"),
}
_PRONOUNS = FIRST_PERSON | SECOND_PERSON | set(SEX_OF_PRONOUN)


def mark(sentence: Sentence) -> MarkedSentence:
    marked = MarkedSentence(sentence)
    names.mark_titled_names(marked)
    _mark_single_words(marked)
    organisations.mark_firms(marked)
    organisations.mark_organisations(marked)
    names.mark_found(marked, "name", "handle")
    countries.mark_countries(marked)
    roles.mark_roles(marked)
    names.mark_found(marked, "place", "organisation")
    names.mark_other_names(marked)
    return marked


def _mark_single_words(marked: MarkedSentence) -> None:
    for index, word in enumerate(marked.sentence.words):
        if not marked.is_free(index):
            continue
        if word.shape == "handle" and is_personal(word.text):
            marked.add(Phrase("handle", index, index + 1, index, word.text))
        elif word.key in _PRONOUNS and word.pos not in {"NOUN", "NUM"}:
            marked.add(Phrase("pronoun", index, index + 1, index, word.key))
