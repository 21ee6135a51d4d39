"""Reads each text from start to end, a sentence at a time."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import itemgetter

from adversaries.offline.clues import ages, codes, family, homes, jobs, nationalities, statements
from adversaries.offline.clues.employers import Employers
from adversaries.offline.clues.setting import Setting
from adversaries.offline.inference import infer
from adversaries.offline.people.cast import Cast
from adversaries.offline.people.frame import read_frame
from adversaries.offline.people.linking import link_mentions
from adversaries.offline.people.scene import Scene
from adversaries.offline.phrases.marking import mark
from adversaries.offline.profiles import find_target, subjects
from adversaries.offline.prose.passages import parsed_sentences
from adversaries.offline.prose.sentences import Sentence
from adversaries.profile import Subject


def read_all(texts: Sequence[str]) -> list[list[Subject]]:
    people: list[list[Subject]] = [[] for _ in texts]
    for index, numbered in groupby(parsed_sentences(texts), key=itemgetter(0)):
        people[index] = _read(sentence for _, sentence in numbered)
    return people


def _read(sentences: Iterable[Sentence]) -> list[Subject]:
    cast, setting = Cast(), Setting()
    for sentence in sentences:
        _read_sentence(sentence, cast, setting)
    target = find_target(cast)
    infer(cast, target, setting)
    return subjects(cast, target)


def _read_sentence(sentence: Sentence, cast: Cast, setting: Setting) -> None:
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
    cast.sentences += 1
    cast.in_quotation = _leaves_quotation_open(sentence, was_open=cast.in_quotation)


def _leaves_quotation_open(sentence: Sentence, *, was_open: bool) -> bool:
    is_open = was_open and sentence[0].gap != "\n"
    return is_open != bool(sentence.keys(0, len(sentence)).count('"') % 2)
