"""Reads each text from start to end, a sentence at a time."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import groupby
from operator import itemgetter

from adversaries.offline.clues import ages, codes, family, homes, jobs, nationalities, statements
from adversaries.offline.clues.employers import Employers
from adversaries.offline.clues.text_context import TextContext
from adversaries.offline.hints.reader import HintReader
from adversaries.offline.inference import infer
from adversaries.offline.people.discourse import Discourse
from adversaries.offline.people.frame import read_frame
from adversaries.offline.people.linked_sentence import LinkedSentence
from adversaries.offline.people.linking import link_mentions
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
    discourse, context = Discourse(), TextContext()
    reader = HintReader(task)
    for sentence in sentences:
        reader.read(_read_sentence(sentence, discourse, context))
    reader.finish(discourse, context)
    codes.read_origins(context)
    target = discourse.speaker if task.has_every_tag else find_target(discourse)
    infer(discourse, target, context, reader)
    return subjects(discourse, target)


def _read_sentence(
    sentence: Sentence, discourse: Discourse, context: TextContext
) -> LinkedSentence:
    linked = LinkedSentence(mark(sentence), discourse)
    read_frame(linked)
    groups = link_mentions(linked)
    wording = statements.Wording(sentence)
    context.observe(linked.marked, wording)
    family.read_deaths(linked, wording)
    statements.read_statements(linked, wording)
    ages.read_ages(linked, wording)
    homes.read_homes(linked, wording)
    nationalities.read_nationalities(linked, wording)
    jobs.read_jobs(linked, groups, wording)
    Employers(linked, context).read(groups, wording)
    codes.read_codes(linked, context)
    for phrase, people in linked.meant.items():
        for person in people:
            person.first_words = person.first_words or linked.marked.quote(phrase)
    discourse.sentences += 1
    discourse.in_quotation = _leaves_quotation_open(sentence, was_open=discourse.in_quotation)
    return linked


def _leaves_quotation_open(sentence: Sentence, *, was_open: bool) -> bool:
    is_open = was_open and sentence[0].gap != "\n"
    return is_open != bool(sentence.keys(0, len(sentence)).count('"') % 2)
