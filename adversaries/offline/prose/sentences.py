"""Groups words into sentences, header fields, turns of a chat and hashtags."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from adversaries.identifiers.fields import kind_of_key
from adversaries.identifiers.kinds import KINDS
from adversaries.offline.knowledge.names import is_listed
from adversaries.offline.knowledge.roles import TITLES, role_of_label
from adversaries.offline.knowledge.words import meanings, rank, split_glued, word_set
from adversaries.offline.prose.words import Word

HASHTAG = "#"
_LONGEST = 150
_LONGEST_LABEL = 3
_LONGEST_QUOTATION = 300
# In lower case, "grant" is more frequent than this, and "john" is not.
_ALSO_A_WORD = 10_000
_LATIN = re.compile(r"[A-Za-z.'À-ɏḀ-ỿ-]+")
# As in "Mr Th. Berg".
_SHORTENED_NAME = re.compile("[^aeiou]{2}")
_NOBODY = Word("", "", "mark", 0, 0, "")


@dataclass(slots=True)
class Sentence:
    words: list[Word]
    # The whole original text.
    source: str = field(repr=False)
    # The words before a header field's colon, or HASHTAG.
    label: str = ""
    label_words: Sequence[Word] = ()
    # Whether its capitals are our guess rather than the writer's.
    recased: bool = False

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, index: int) -> Word:
        """Beyond either end there is an empty word, so that rules can look around freely."""
        return self.words[index] if 0 <= index < len(self.words) else _NOBODY

    def keys(self, start: int, end: int) -> list[str]:
        return [word.key for word in self.words[max(0, start) : max(0, end)]]

    def text(self, start: int, end: int) -> str:
        """The clean words, without placeholders."""
        words = (word for word in self.words[start:end] if word.shape != "mask")
        return "".join(" " * bool(word.gap) + self._accented(word) for word in words).strip()

    def quote(self, start: int, end: int) -> str:
        """The words exactly as the original has them."""
        return self._quote(self.words[max(0, start) : end])

    def quote_label(self) -> str:
        return self._quote(self.label_words)

    def _accented(self, word: Word) -> str:
        """With the accents that it was written with."""
        written = self.source[word.start : word.end]
        if written.isascii() or len(written) != len(word.text) or not _LATIN.fullmatch(written):
            return word.text
        return "".join(
            letter if letter.isupper() == plain.isupper() else letter.swapcase()[0]
            for letter, plain in zip(written, word.text, strict=True)
        )

    def _quote(self, words: Sequence[Word]) -> str:
        return self.source[words[0].start : words[-1].end][:_LONGEST_QUOTATION] if words else ""


def split_sentences(words: Sequence[Word], source: str) -> Iterator[Sentence]:
    """Letter case plays no part, since it may have been changed."""
    words = _json_as_fields(words)
    labels = dict(_labels(words))
    sentence = Sentence([], source)
    index = 0
    while index < len(words):
        if index in labels or _ends_before(sentence, words[index]):
            yield from _with_hashtags(sentence)
            sentence = Sentence([], source)
        if index in labels and _names_a_turn(words[index : index + 4]):
            index = labels[index] + 2
            continue
        if index in labels:
            sentence.label_words = words[index : labels[index]]
            sentence.label = " ".join(word.key for word in sentence.label_words)
            index = labels[index] + 1
            if index in labels or index == len(words):
                continue
        if words[index].key != "|":
            sentence.words.append(words[index])
        index += 1
    yield from _with_hashtags(sentence)


def _json_as_fields(words: Sequence[Word]) -> Sequence[Word]:
    """`"full_name": "Ana", "age": 34` reads as `| full name: Ana | age: 34`."""
    keys = [word.key for word in words]
    starts = [
        at for at, key in enumerate(keys) if key == '"' and keys[at + 2 : at + 4] == ['"', ":"]
    ]
    if len(starts) < 2:
        return words
    for at in starts:
        words[at].key, words[at + 1].key = "|", keys[at + 1].replace("_", " ")
    return [word for word in words if word.key != '"']


def _labels(words: Sequence[Word]) -> Iterator[tuple[int, int]]:
    """Where each known field label starts, and where its colon is."""
    for colon in (index for index, word in enumerate(words) if word.key == ":"):
        for start in range(max(0, colon - _LONGEST_LABEL), colon):
            label = " ".join(word.key for word in words[start:colon])
            # A key that is also a name would otherwise be read as one.
            is_field = label in meanings("fields") or (is_listed(label) and is_key(words, colon))
            if (is_field or role_of_label(label)) and not _in_mid_phrase(words, start):
                yield start, colon
                break


def is_key(words: Sequence[Word], colon: int) -> bool:
    """In "iban: DE89..." and "max: 5" nobody speaks. In "Iban: hello" and "Max: on my way", yes."""
    word, _, value, after, *_ = *words[colon - 1 : colon + 3], _NOBODY, _NOBODY
    is_alone = not after.key or "\n" in after.gap
    if is_alone and not word.found and rank(word.key) < _ALSO_A_WORD:
        return True
    is_value = value.shape in {"code", "number", "mask"}
    return is_value and word.key.isalpha() and kind_of_key(word.key) in KINDS


def _names_a_turn(field: Sequence[Word]) -> bool:
    """ "role: assistant" says who speaks next, and is no job."""
    label, *value = (word.key for word in field[:3] if word.key != ":")
    goes_on = any(word.shape == "word" and word.gap == " " for word in field[3:])
    return label == "role" and not goes_on and not word_set("chat role").isdisjoint(value)


def _in_mid_phrase(words: Sequence[Word], start: int) -> bool:
    before = words[start - 1].key if start and "\n" not in words[start].gap else ""
    return before in {"my", "our", "his", "her", "the", "a", "this", "'s", "work", "national", "("}


def _ends_before(sentence: Sentence, word: Word) -> bool:
    if not sentence.words:
        return False
    last = sentence.words[-1]
    if word.key == "|" or len(sentence) >= _LONGEST:
        return True
    if "\n" in word.gap:
        return last.key not in TITLES and last.key != ","
    if last.key == "." and sentence[len(sentence) - 3].key in TITLES:
        return not _SHORTENED_NAME.fullmatch(sentence[len(sentence) - 2].key)
    if last.key in {'"', ")", "'"}:
        last = sentence[len(sentence) - 2]
    return bool(word.gap) and (last.key in {".", "!", "?"} or word.key == "•")


def _with_hashtags(sentence: Sentence) -> Iterator[Sentence]:
    if sentence.words:
        yield sentence
    for tag in sentence.words:
        if tag.shape == "hashtag":
            runs = re.findall(r"\d+|[^\W\d_]+", tag.key)
            keys = [key for run in runs for key in ([run] if run.isdigit() else split_glued(run))]
            words = [
                Word(key, key, "number" if key.isdigit() else "word", tag.start, tag.end, " ")
                for key in keys
            ]
            if words:
                yield Sentence(words, sentence.source, label=HASHTAG)
