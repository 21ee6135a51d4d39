"""Turns texts into parsed sentences, a few thousand words at a time."""

from collections.abc import Iterator, Sequence

from adversaries.offline.prose.casing import restore_case
from adversaries.offline.prose.cleaning import clean_pieces
from adversaries.offline.prose.parsing import parse
from adversaries.offline.prose.sentences import Sentence, split_sentences
from adversaries.offline.prose.words import split_words

# Short texts are parsed together, which is twice as quick, until they have this many words.
_BATCH_WORDS = 1000


def parsed_sentences(texts: Sequence[str]) -> Iterator[tuple[int, Sentence]]:
    """Each sentence, with the index of its text."""
    for batch in _batches(texts):
        parse([sentence for _, passage in batch for sentence in passage])
        yield from ((index, sentence) for index, passage in batch for sentence in passage)


def _batches(texts: Sequence[str]) -> Iterator[list[tuple[int, list[Sentence]]]]:
    batch, size = [], 0
    for index, text in enumerate(texts):
        for piece in clean_pieces(text):
            passage = list(split_sentences(split_words(piece), text))
            restore_case(passage)
            batch.append((index, passage))
            size += sum(map(len, passage))
            if size >= _BATCH_WORDS:
                yield batch
                batch, size = [], 0
    yield batch
