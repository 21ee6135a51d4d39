"""Reads each text from start to end, a sentence at a time."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import itemgetter

from adversaries.offline.adversary import Task
from adversaries.offline.clues import ages, codes, places, statements, work
from adversaries.offline.hints.reader import HintReader
from adversaries.offline.inference import infer
from adversaries.offline.people.discourse import Discourse
from adversaries.offline.people.frame import read_frame
from adversaries.offline.people.linked_sentence import LinkedSentence
from adversaries.offline.people.linking import link_mentions
from adversaries.offline.phrases.marking import mark
from adversaries.offline.prose.parsing import parsed_sentences
from adversaries.offline.prose.sentences import Sentence
from adversaries.profile import Subject
from adversaries.text.recovery import read_undisguised


def read_all(texts: Sequence[str], task: Task) -> list[list[Subject]]:
    def read_as_written(texts: Sequence[str]) -> list[list[Subject]]:
        people: list[list[Subject]] = [[] for _ in texts]
        for index, numbered in groupby(parsed_sentences(texts), key=itemgetter(0)):
            people[index] = _read((sentence for _, sentence in numbered), task)
        return people

    return read_undisguised(read_as_written, texts)


def _read(sentences: Iterable[Sentence], task: Task) -> list[Subject]:
    discourse, reader = Discourse(), HintReader(task)
    for sentence in sentences:
        linked = LinkedSentence(sentence, discourse)
        _read_sentence(linked)
        reader.read(linked)
    reader.finish(discourse)
    codes.read_origins(discourse.context)
    return infer(discourse, reader)


def _read_sentence(sentence: LinkedSentence) -> None:
    mark(sentence)
    read_frame(sentence)
    groups = link_mentions(sentence)
    sentence.context.observe(sentence)
    statements.read_statements(sentence)
    ages.read_ages(sentence)
    places.read_homes(sentence)
    places.read_nationalities(sentence)
    work.read_work(sentence, groups)
    codes.read_codes(sentence)
    for phrase, people in sentence.meant.items():
        for person in people:
            person.first_words = person.first_words or sentence.quote_of(phrase)
    discourse = sentence.discourse
    discourse.sentences += 1
    is_open = discourse.in_quotation and sentence[0].gap != "\n"
    discourse.in_quotation = is_open != bool(sentence.keys(0, len(sentence)).count('"') % 2)
