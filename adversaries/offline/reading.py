"""Reads each text from start to end, a sentence at a time."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby
from operator import itemgetter

from adversaries.offline.clues import ages, codes, family, homes, jobs, nationalities, statements
from adversaries.offline.clues.employers import Employers
from adversaries.offline.clues.setting import Setting
from adversaries.offline.hints.reader import Reader
from adversaries.offline.inference import infer
from adversaries.offline.people.cast import Cast
from adversaries.offline.people.frame import read_frame
from adversaries.offline.people.linking import link_mentions
from adversaries.offline.people.scene import Scene
from adversaries.offline.phrases.marking import mark
from adversaries.offline.profiles import find_target, subjects
from adversaries.offline.prose.passages import parsed_sentences
from adversaries.offline.prose.sentences import Sentence
from adversaries.offline.task import Task
from adversaries.profile import Subject
from adversaries.text.plain import PlainText
from adversaries.text.recovery import recover


def read_all(texts: Sequence[str], task: Task) -> list[list[Subject]]:
    disguised = {at: plain for at, text in enumerate(texts) if (plain := recover(text)).undone}
    readable = [disguised[at].text if at in disguised else text for at, text in enumerate(texts)]
    people: list[list[Subject]] = [[] for _ in texts]
    for index, numbered in groupby(parsed_sentences(readable), key=itemgetter(0)):
        people[index] = _read((sentence for _, sentence in numbered), task)
    for index, plain in disguised.items():
        people[index] = [_quoting_the_disguise(person, plain) for person in people[index]]
    return people


def _quoting_the_disguise(person: Subject, plain: PlainText) -> Subject:
    facts = (replace(fact, evidence=plain.quote(fact.evidence)) for fact in person.attributes)
    return replace(person, attributes=tuple(facts))


def _read(sentences: Iterable[Sentence], task: Task) -> list[Subject]:
    cast, setting = Cast(), Setting()
    reader = Reader(task)
    for sentence in sentences:
        reader.read(_read_sentence(sentence, cast, setting))
    reader.finish(cast, setting)
    codes.read_origins(setting)
    target = cast.speaker if task.has_every_tag else find_target(cast)
    infer(cast, target, setting, reader)
    return subjects(cast, target)


def _read_sentence(sentence: Sentence, cast: Cast, setting: Setting) -> Scene:
    scene = Scene(mark(sentence), cast)
    read_frame(scene)
    groups = link_mentions(scene)
    setting.observe(scene.marked)
    wording = statements.Wording(sentence)
    family.read_deaths(scene, wording)
    statements.read_statements(scene, wording)
    ages.read_ages(scene, wording)
    homes.read_homes(scene, wording)
    nationalities.read_nationalities(scene, wording)
    jobs.read_jobs(scene, groups, wording)
    Employers(scene, setting).read(groups, wording)
    codes.read_codes(scene, setting)
    for phrase, people in scene.meant.items():
        for person in people:
            person.first_words = person.first_words or scene.marked.quote(phrase)
    cast.sentences += 1
    cast.in_quotation = _leaves_quotation_open(sentence, was_open=cast.in_quotation)
    return scene


def _leaves_quotation_open(sentence: Sentence, *, was_open: bool) -> bool:
    is_open = was_open and sentence[0].gap != "\n"
    return is_open != bool(sentence.keys(0, len(sentence)).count('"') % 2)
