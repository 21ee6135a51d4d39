"""Turns texts into sentences that spaCy has tagged and parsed, a few thousand words at a time.

Its entity recogniser is left out. Presidio and the `spacy` method mask what that finds, so a reader
that relied on it would be blind to exactly the names that they miss.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from threading import Lock
from typing import NamedTuple

from adversaries.models.pipelines import LARGE, load_pipeline
from adversaries.offline.prose.casing import restore_case
from adversaries.offline.prose.cleaning import clean_pieces
from adversaries.offline.prose.sentences import Sentence, split_sentences
from adversaries.offline.prose.words import Word, split_words

COMPONENTS = ("tok2vec", "tagger", "parser")
# The parser has never seen a placeholder or a handle, so it is shown a word that acts alike.
_STAND_INS = {
    **{"person": "Smith", "place": "London", "organisation": "Microsoft", "group": "Danish"},
    **{"number": "1990", "contact": "info", "": "Smith"},
    **{"handle": "Smith", "email": "info", "url": "info", "code": "12345", "hashtag": "#"},
}
# Coarse parts of speech by Penn tag. spaCy's own mapping costs a third as much as the parse.
_TAGS_OF = {
    "NOUN": "NN NNS",
    "PROPN": "NNP NNPS",
    "VERB": "VB VBD VBG VBN VBP VBZ",
    "AUX": "MD",
    "ADJ": "JJ JJR JJS AFX",
    "ADV": "RB RBR RBS",
    "ADP": "IN RP",
    "DET": "DT PDT WDT WP$",
    "PRON": "PRP PRP$ WP EX",
    "NUM": "CD",
    "CCONJ": "CC",
    "SCONJ": "WRB",
    "PART": "TO POS",
    "INTJ": "UH",
    "PUNCT": ". , : '' `` -LRB- -RRB- HYPH NFP",
}
_POS = {tag: pos for pos, tags in _TAGS_OF.items() for tag in tags.split()}
_BE = frozenset({"be", "been", "being", "is", "'s", "are", "'re", "am", "'m", "was", "were"})
_INDEFINITE = re.compile(r"(?:some|any|every|no)(?:thing|one|body)")

# Short texts are parsed together, which is twice as quick, until they have this many words.
_BATCH_WORDS = 4000


class _Parse(NamedTuple):
    pos: str
    tag: str
    dep: str
    head: int


# An original and its outputs share many sentences. This many take about 25 MB.
_REMEMBERED = 8000
_parses: dict[tuple[str, ...], tuple[_Parse, ...]] = {}
_parsing = Lock()


def parsed_sentences(texts: Sequence[str]) -> Iterator[tuple[int, Sentence]]:
    """Each sentence, with the index of its text."""
    batch: list[tuple[int, Sentence]] = []
    words = 0
    for index, text in enumerate(texts):
        for piece in clean_pieces(text):
            passage = list(split_sentences(split_words(piece), text))
            restore_case(passage)
            batch += ((index, sentence) for sentence in passage)
            words += sum(map(len, passage))
            if words >= _BATCH_WORDS:
                yield from _parsed(batch)
                batch, words = [], 0
    yield from _parsed(batch)


def _parsed(batch: list[tuple[int, Sentence]]) -> list[tuple[int, Sentence]]:
    """Fills in each word's part of speech and its head. No sentence affects another."""
    shown = [tuple(map(_stand_in, sentence.words)) for _, sentence in batch]
    with _parsing:
        if len(_parses) > _REMEMBERED:
            for oldest in list(_parses)[: _REMEMBERED // 2]:
                del _parses[oldest]
        if new := [words for words in dict.fromkeys(shown) if words not in _parses]:
            _parses.update(zip(new, _parse_anew(new), strict=True))
        parses = [_parses[words] for words in shown]
    for (_, sentence), parsed in zip(batch, parses, strict=True):
        for word, each in zip(sentence.words, parsed, strict=True):
            word.pos, word.tag, word.dep, word.head = each
    return batch


def _parse_anew(sentences: Sequence[tuple[str, ...]]) -> list[tuple[_Parse, ...]]:
    from spacy.tokens import Doc

    from adversaries.models.annotating import annotate

    nlp = load_pipeline(LARGE)
    docs = [
        Doc(nlp.vocab, words=list(words), sent_starts=[n == 0 for n in range(len(words))])
        for words in sentences
    ]
    unused = [name for name in nlp.pipe_names if name not in COMPONENTS]
    return [
        tuple(_described(token.lower_, token.tag_, token.dep_, token.head.i) for token in doc)
        for doc in annotate(nlp, docs, skip=unused)
    ]


@lru_cache(maxsize=50_000)
def _described(key: str, tag: str, dep: str, head: int) -> _Parse:
    pos = _POS.get(tag, "X")
    if pos == "VERB" and (key in _BE or dep in {"aux", "auxpass"}):
        pos = "AUX"
    elif tag == "IN" and dep == "mark":
        pos = "SCONJ"
    elif tag == "RB" and key in {"not", "n't"}:
        pos = "PART"
    elif (tag in {"DT", "WDT"} and dep not in {"det", "quantmod"}) or _INDEFINITE.fullmatch(key):
        pos = "PRON"
    return _Parse(pos, tag, dep, head)


def _stand_in(word: Word) -> str:
    if word.key.endswith("-old"):  # spaCy would have split "58-year-old", and stumbles on it whole.
        return "elderly"
    return _STAND_INS.get(word.stands_for if word.shape == "mask" else word.shape, word.text[:40])
