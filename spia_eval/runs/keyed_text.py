"""Shows an adversary the short values of a nested document under their keys.

Alone, the "47" of `{"age": 47}` says nothing, and would pass for no fact at all.
"""

from dataclasses import replace

from adversaries.identifiers.fields import LONGEST_VALUE
from adversaries.identifiers.labels import label_words
from adversaries.support.errors import DocumentError
from spia_eval.datasets.text_column import TEXT_NAMES
from spia_eval.documents import Document, Output
from spia_eval.files.nested import placed_leaves
from spia_eval.runs.work import Reading, pack_people, unpack_people


class KeyedText:
    def __init__(self, read: Document | Output) -> None:
        self.text, self._source = read.text, read.text
        # For each character shown, and the end, its offset in the source. A key's is its value's.
        self._offsets: list[int] = []
        if read.nested is None:
            return
        lines = []
        for start, (value, path, is_key) in placed_leaves(read.nested):
            key = " ".join(filter(str.isalpha, label_words(path[-1]))) if path else ""
            is_field = key and key not in TEXT_NAMES and not is_key and len(value) <= LONGEST_VALUE
            label = f"{key}: " if is_field else ""
            lines.append(label + value)
            self._offsets += [*[start] * len(label), *range(start, start + len(value) + 1)]
        self.text = "\n".join(lines)

    def quoting_the_source(self, reading: Reading | DocumentError) -> Reading | DocumentError:
        if self.text == self._source or isinstance(reading, DocumentError):
            return reading
        people = []
        for person in unpack_people(reading):
            facts = (
                replace(each, evidence=self._quote(each.evidence)) for each in person.attributes
            )
            people.append(replace(person, attributes=tuple(facts)))
        return pack_people(people)

    def _quote(self, words: str) -> str:
        if not words or (at := self.text.find(words)) < 0:
            return words
        return self._source[self._offsets[at] : self._offsets[at + len(words) - 1] + 1]
