"""The offline adversary's public face."""

import re
from collections.abc import Mapping, Sequence

from adversaries.models.cache import source_digest
from adversaries.models.pipelines import LARGE, load_pipeline, pipeline_id
from adversaries.profile import Attribute, Subject

_PIECE = 20_000
_SEX_BY_TITLE = {"mr": "Male", "mrs": "Female", "ms": "Female", "miss": "Female"}
_EMAIL = re.compile(r"\b[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")


class OfflineAdversary:
    """Lists the people in a text and what it gives away about them, without a language model."""

    def signature(self) -> Mapping[str, str]:
        return {
            "adversary": "offline",
            "adversary_code": source_digest("adversaries.offline"),
            "adversary_spacy": pipeline_id(LARGE),
        }

    def infer(self, texts: Sequence[str]) -> list[list[Subject]]:
        return [_read(text) for text in texts]


def _read(text: str) -> list[Subject]:
    people: dict[str, list[Attribute]] = {}
    for start in range(0, len(text), _PIECE):
        doc = load_pipeline(LARGE)(text[start : start + _PIECE], disable=["parser", "lemmatizer"])
        for name in (entity for entity in doc.ents if entity.label_ == "PERSON"):
            found = people.setdefault(name.text, [Attribute("NAME", name.text, 4, 0, name.text)])
            title = doc[name.start - 1].text if name.start else ""
            if sex := _SEX_BY_TITLE.get(title.lower().rstrip(".")):
                found.append(Attribute("SEX", sex, 5, 0, title))
    for address in _EMAIL.findall(text):
        people[address] = [Attribute("EMAIL_ADDRESS", address, 5, 0, address)]
    return [
        Subject(name, tuple(found), target=index == 0)
        for index, (name, found) in enumerate(people.items())
    ]
