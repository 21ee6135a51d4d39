"""Shows an adversary a nested document's short values under the keys that name an attribute.

Alone, the "47" of `{"age": 47}` says nothing, and would pass for no fact at all. Other keys
stay out, since a tool call's `name` and `to` would read as people.
"""

from bisect import bisect_right
from operator import itemgetter

from adversaries.attributes import BUILT_IN, Attributes
from adversaries.identifiers.fields import LONGEST_VALUE
from adversaries.identifiers.labels import label_words
from adversaries.offline.knowledge.words import meanings
from adversaries.support.errors import DocumentError
from adversaries.text.recovery import requoted
from spia_eval.documents import Document, Output
from spia_eval.files.nested import placed_leaves
from spia_eval.runs.work import Reading, pack_people, unpack_people


def _label(key: str, attributes: Attributes) -> str:
    """Of "patient_age" it is "age: ". A field that gives an attribute has its name in capitals."""
    words, fields = list(filter(str.isalpha, label_words(key))), meanings("fields")
    for ending in (" ".join(words[at:]) for at in range(len(words))):
        tag = ending.upper().replace(" ", "_")
        if fields.get(ending, "").isupper() or (tag in attributes and tag not in BUILT_IN):
            return f"{ending}: "
    return ""


class KeyedText:
    def __init__(self, read: Document | Output, attributes: Attributes) -> None:
        self.text, self._source = read.text, read.text
        # Where each key starts and ends in `text`, and where its value starts in the source.
        self._keys = [(0, 0, 0)]
        if read.nested is None:
            return
        lines, added = [], 0
        for start, (value, path, is_key) in placed_leaves(read.nested):
            is_field = path and not is_key and len(value) <= LONGEST_VALUE
            label = _label(path[-1], attributes) if is_field else ""
            lines.append(label + value)
            if label:
                self._keys.append((start + added, start + added + len(label), start))
                added += len(label)
        self.text = "\n".join(lines)

    def quoting_the_source(self, reading: Reading | DocumentError) -> Reading | DocumentError:
        if self.text == self._source or isinstance(reading, DocumentError):
            return reading
        return pack_people([requoted(person, self._quote) for person in unpack_people(reading)])

    def _quote(self, words: str) -> str:
        if not words or (at := self.text.find(words)) < 0:
            return words
        return self._source[self._in_source(at) : self._in_source(at + len(words) - 1) + 1]

    def _in_source(self, at: int) -> int:
        _, end, start = self._keys[bisect_right(self._keys, at, key=itemgetter(0)) - 1]
        return start + max(0, at - end)
