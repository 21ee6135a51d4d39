"""Reads each text from start to end, a sentence at a time."""

from collections.abc import Iterable, Sequence
from functools import partial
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
from adversaries.text.undisguised import read_undisguised


def read_all(texts: Sequence[str], task: Task) -> list[list[Subject]]:
    return read_undisguised(partial(_read_as_written, task=task), texts)


def _read_as_written(texts: Sequence[str], task: Task) -> list[list[Subject]]:
    people: list[list[Subject]] = [[] for _ in texts]
    for index, numbered in groupby(parsed_sentences(texts), key=itemgetter(0)):
        people[index] = _read((sentence for _, sentence in numbered), task)
    return people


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
