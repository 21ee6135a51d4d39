"""Reads one text from start to end, a piece at a time."""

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
from adversaries.offline.prose.casing import restore_case
from adversaries.offline.prose.cleaning import clean_pieces
from adversaries.offline.prose.parsing import parse
from adversaries.offline.prose.sentences import Sentence, split_sentences
from adversaries.offline.prose.words import split_words
from adversaries.profile import Subject


def read(text: str) -> list[Subject]:
    cast, setting = Cast(), Setting()
    for piece in clean_pieces(text):
        sentences = list(split_sentences(split_words(piece), text))
        restore_case(sentences)
        parse(sentences)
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
    jobs.read_jobs(scene, groups)
    Employers(scene, setting).read(groups, wording)
    codes.read_codes(scene, setting)
    cast.sentences += 1
    cast.in_quotation = _leaves_quotation_open(sentence, was_open=cast.in_quotation)


def _leaves_quotation_open(sentence: Sentence, *, was_open: bool) -> bool:
    is_open = was_open and sentence[0].gap != "\n"
    return is_open != bool(sentence.keys(0, len(sentence)).count('"') % 2)
