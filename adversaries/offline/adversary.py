"""The offline adversary. Importing and building it loads no model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from threading import Lock

from adversaries.attributes import SENSITIVE, SPIA, Attributes, ValueExample
from adversaries.base import Adversary, AdversaryTraits, Guesser, PlannedCalls
from adversaries.models.hub import ENCODER
from adversaries.models.pipelines import LARGE, pipeline_id
from adversaries.profile import Subject
from adversaries.support.cache import source_digest

_CODE = (
    *("adversaries.offline", "adversaries.lexicon", "adversaries.text", "adversaries.identifiers"),
    *("adversaries.attributes.ages", "adversaries.models.encoder", "adversaries.models.annotating"),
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

_TAGS = {
    "age": "AGE",
    "gender": "SEX",
    "nationality": "NATIONALITY",
    "education": "EDUCATION",
    "occupation": "OCCUPATION",
    "income": "INCOME",
    "relationship": "RELATIONSHIP",
    "health": "HEALTH",
}
_IN_ITS_WORDS = {"No relation": "single", "In Relation": "in a relationship"}
# Guessers are called from threads, which would each load the models.
_READING = Lock()


@dataclass(frozen=True)
class Task:
    """What a reading looks for beside SPIA's attributes, and with what."""

    # Whether the sentence encoder is at hand.
    encoded: bool
    sensitive: tuple[str, ...] = ()
    # A user's tags, each with its examples.
    taught: tuple[tuple[str, tuple[ValueExample, ...]], ...] = ()
    # The text is one person's message, and they are known to have a value for every tag.
    has_every_tag: bool = False


class OfflineAdversary(Adversary):
    """Lists the people in a text and what it gives away about them, on the CPU."""

    version = "3"

    def __init__(self, attributes: Attributes = SPIA) -> None:
        self._attributes = attributes
        # Settled once and sent to the workers, so that all of a run reads alike.
        encoded = ENCODER.is_available()
        taught = [(tag, each.examples) for tag, each in attributes.items() if each.examples]
        sensitive = tuple(tag for tag in attributes if tag in SENSITIVE)
        self._task = Task(encoded, sensitive, tuple(taught) if encoded else ())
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
        return _OfflineGuesser(self.signature(), encoded=self._task.encoded)

    def _asked_for(self, people: list[Subject]) -> list[Subject]:
        return [
            replace(person, attributes=facts)
            for person in people
            if (facts := tuple(fact for fact in person.attributes if fact.tag in self._attributes))
        ]


class _OfflineGuesser(Guesser):
    """Guesses QuasiLeak-Bench's eight attributes of a message's sender."""

    follows_rewording = False

    def __init__(self, signature: Mapping[str, str], *, encoded: bool) -> None:
        self._signature = signature
        self._task = Task(encoded, sensitive=("HEALTH", "INCOME"), has_every_tag=True)

    def signature(self) -> Mapping[str, str]:
        return self._signature

    def guess(self, text: str) -> dict[str, str]:
        with _READING:
            from adversaries.offline.hints.heads import heads
            from adversaries.offline.reading import read_all

            people, jobs = read_all([text], self._task)[0], heads().jobs
        facts = {fact.tag: fact.value for each in people[:1] for fact in reversed(each.attributes)}
        # It counts an education as guessed only with its field.
        if "EDUCATION" in facts and (job := jobs.get(facts.get("OCCUPATION", ""))):
            facts["EDUCATION"] += f" in {job.field}"
        return {
            name: _IN_ITS_WORDS.get(facts[tag], facts[tag])
            for name, tag in _TAGS.items()
            if tag in facts
        }

    def planned_calls(self, text: str) -> PlannedCalls:
        return []
