"""Marks all the phrases of a sentence. Each step sees only the words that earlier ones left."""

from adversaries.offline.knowledge.handles import is_bare_handle
from adversaries.offline.knowledge.tables import word_set
from adversaries.offline.phrases import announced, countries, names, organisations, roles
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
    announced.mark_announced_names(marked)
    announced.mark_inverted_names(marked)
    organisations.mark_firms(marked)
    organisations.mark_organisations(marked)
    names.mark_given_names(marked)
    countries.mark_countries(marked)
    roles.mark_roles(marked)
    names.mark_other_names(marked)
    return marked


def _mark_single_words(marked: MarkedSentence) -> None:
    for index, word in enumerate(marked.sentence.words):
        if not marked.is_free(index):
            continue
        if (word.shape == "handle" and word.key[1:] not in word_set("shared mailbox")) or (
            word.shape == "word"
            and is_bare_handle(word.text, any_case=index == 0 or marked.sentence.recased)
        ):
            marked.add(Phrase("handle", index, index + 1, index, word.text))
        elif word.key in _PRONOUNS and word.pos not in {"NOUN", "NUM"}:
            marked.add(Phrase("pronoun", index, index + 1, index, word.key))
