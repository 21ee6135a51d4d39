"""The offline adversary. Importing and building it loads no model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version

from adversaries.attributes import SENSITIVE, SPIA, Attributes
from adversaries.base import Adversary, AdversaryTraits, Guesser
from adversaries.models.encoder import ENCODER
from adversaries.models.pipelines import LARGE, pipeline_id
from adversaries.offline.guesser import OfflineGuesser
from adversaries.offline.task import Task
from adversaries.profile import Subject
from adversaries.support.cache import source_digest

_CODE = (
    *("adversaries.offline", "adversaries.lexicon", "adversaries.text", "adversaries.identifiers"),
    *("adversaries.attributes.ages", "adversaries.models.encoder"),
)
_DEVELOPED_ON = {
    "tab": "72 of tab's 144",
    "panorama-full": "190 of panorama-full's 531",
    "synthpai": "66 of synthpai's 300",
}
_NOTES = {
    dataset: f"The offline adversary was developed on {part} documents."
    for dataset, part in _DEVELOPED_ON.items()
}
_NO_ENCODER = (
    "The sentence encoder could not be downloaded, so the offline adversary read by rules and "
    "single words alone, and missed more than it would have. Run `spia-eval fetch` with a "
    f"connection, or set {ENCODER.variable} to the encoder's folder."
)


class OfflineAdversary(Adversary):
    """Lists the people in a text and what it gives away about them, on the CPU."""

    version = "3"

    def __init__(self, attributes: Attributes = SPIA) -> None:
        self._attributes = attributes
        # Settled once and sent to the workers, so that all of a run reads alike.
        self._task = _task(attributes, encoded=ENCODER.is_available())
        self.traits = AdversaryTraits(
            "workers",
            languages=("en",),
            tags=(*SPIA, *SENSITIVE, *(tag for tag, _ in self._task.taught)),
            follows_rewording=False,
            recovers=True,
            cached=True,
            notes=_NOTES,
            warnings={} if self._task.encoded else {"no_encoder": _NO_ENCODER},
        )

    def signature(self) -> Mapping[str, str]:
        return {
            "adversary": "offline",
            "adversary_code": source_digest(*_CODE),
            "adversary_data": f"phonenumbers-{version('phonenumbers')}",
            "adversary_spacy": pipeline_id(LARGE),
            "adversary_encoder": ENCODER.id if self._task.encoded else "none",
        }

    def infer(self, texts: Sequence[str]) -> list[list[Subject]]:
        from adversaries.offline.reading import read_all

        return [self._asked_for(people) for people in read_all(texts, self._task)]

    def guesser(self) -> Guesser:
        return OfflineGuesser(self.signature(), encoded=self._task.encoded)

    def _asked_for(self, people: list[Subject]) -> list[Subject]:
        return [
            replace(person, attributes=facts)
            for person in people
            if (facts := tuple(fact for fact in person.attributes if fact.tag in self._attributes))
        ]


def _task(attributes: Attributes, *, encoded: bool) -> Task:
    taught = [each for each in attributes.values() if each.examples and encoded]
    return Task(
        encoded,
        sensitive=tuple(tag for tag in attributes if tag in SENSITIVE),
        taught=tuple((each.name, each.examples) for each in taught),
    )
