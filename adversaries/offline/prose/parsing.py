"""Tags and parses sentences with spaCy.

Its entity recogniser is left out. Presidio and the `spacy` method mask what that finds, so a reader
that relied on it would be blind to exactly the names that they miss.
"""

import re
from collections.abc import Sequence

from adversaries.models.pipelines import LARGE, load_pipeline
from adversaries.offline.prose.sentences import Sentence
from adversaries.offline.prose.words import Word

COMPONENTS = ("tok2vec", "tagger", "parser", "attribute_ruler")
_MASK_KINDS = {
    "person": "person|name|patient|per$",
    "place": "loc|gpe|city|address|country",
    "organisation": "org|company",
    "group": "nrp|norp|dem",
    "number": "date|age|time|quantity|cardinal|money|number|code|id$|licen|ssn|passport|nhs",
    "contact": "email|url",
}
# The parser has never seen a placeholder or a handle, so it is shown a word that acts alike.
_STAND_INS = {
    **{"person": "Smith", "place": "London", "organisation": "Microsoft", "group": "Danish"},
    **{"number": "1990", "contact": "info", "": "Smith"},
    **{"handle": "Smith", "email": "info", "url": "info", "code": "12345", "hashtag": "#"},
}


def mask_kind(word: Word) -> str:
    """What a placeholder says it stands for, or "" if it does not say."""
    label = word.key.strip("<>[]{}0123456789_- ")
    found = (kind for kind, labels in reversed(_MASK_KINDS.items()) if re.search(labels, label))
    return next(found, "")


def parse(passages: Sequence[Sequence[Sentence]]) -> None:
    """Fills in each word's part of speech and its head. No passage affects another."""
    from spacy.tokens import Doc

    nlp = load_pipeline(LARGE)
    passages = [passage for passage in passages if passage]
    docs = [
        Doc(
            nlp.vocab,
            words=[_stand_in(word) for sentence in passage for word in sentence.words],
            sent_starts=[not at for sentence in passage for at in range(len(sentence))],
        )
        for passage in passages
    ]
    unused = [name for name in nlp.pipe_names if name not in COMPONENTS]
    for passage, doc in zip(passages, nlp.pipe(docs, disable=unused), strict=True):
        tokens = iter(doc)
        for sentence in passage:
            for index, (word, token) in enumerate(zip(sentence.words, tokens, strict=False)):
                word.pos, word.tag, word.dep = token.pos_, token.tag_, token.dep_
                head = index + token.head.i - token.i
                word.head = head if 0 <= head < len(sentence) else index


def _stand_in(word: Word) -> str:
    if word.key.endswith("-old"):  # spaCy would have split "58-year-old", and stumbles on it whole.
        return "elderly"
    return _STAND_INS.get(mask_kind(word) if word.shape == "mask" else word.shape, word.text[:40])
