"""Decides whom each mention in a sentence means, and notes what their name tells."""

from adversaries.offline.knowledge.handles import name_in_handle, words_in_handle
from adversaries.offline.knowledge.names import is_given_name, is_surname, sex_of
from adversaries.offline.knowledge.roles import ROLES
from adversaries.offline.people import roles
from adversaries.offline.people.apposition import Apposition, group_mentions
from adversaries.offline.people.discourse import Clue, Discourse, Person, name_words
from adversaries.offline.people.linked_sentence import LinkedSentence
from adversaries.offline.phrases.marking import FIRST_PERSON, SEX_OF_PRONOUN
from adversaries.offline.phrases.phrase import Phrase

_ANNOUNCING = (["name", "is"], ["name", "'s"], ["name", "was"], ["call", "me"], ["go", "by"])


def link_mentions(sentence: LinkedSentence) -> list[Apposition]:
    groups = group_mentions(sentence)
    steps: list[tuple[int, Apposition | Phrase]] = [
        *((pronoun.start, pronoun) for pronoun in sentence.phrases("pronoun")),
        *((group.phrases[0].start, group) for group in groups),
    ]
    predicates = []
    for _, step in sorted(steps, key=lambda step: step[0]):
        if isinstance(step, Phrase):
            _link_pronoun(sentence, step)
        elif step.name is None and roles.is_predicate(sentence, step.roles[0]):
            predicates.append(step)
        else:
            _settle(sentence, step, _people_of(sentence, step))
    for group in predicates:
        described = roles.described_by(sentence, group.roles[0])
        _settle(sentence, group, described or roles.holders(sentence, group.roles[0]))
    for group in groups:
        for person in sentence.meant[group.name or group.roles[0]]:
            roles.give_roles(sentence, person, group)
    _shift_focus(sentence)
    return groups


def _people_of(sentence: LinkedSentence, group: Apposition) -> list[Person]:
    name = group.name
    if name is None:
        known = next(filter(None, (roles.holders(sentence, role) for role in group.roles)), None)
        return known or roles.introduce(sentence, group.roles)
    if name in sentence.meant:
        return sentence.meant[name]
    person = known_by_name(sentence, name)
    if person is sentence.discourse.speaker and _is_a_relative(person, group, name):
        person = None
    person = person or _introduced(sentence, name) or _by_role(sentence, group, name)
    person = person or sentence.discourse.new(sentence.quote_of(name))
    give_name(sentence, person, name)
    _share_surname(sentence, person, group)
    return [person]


def _is_a_relative(author: Person | None, group: Apposition, name: Phrase) -> bool:
    """Whoever posts as "ruiz_84" and mentions "Ana Ruiz" is talking of someone else."""
    known = author.value("NAME").lower() if author else ""
    return bool(group.implied) or name.text.lower().endswith(f" {known}")


def _introduced(sentence: LinkedSentence, name: Phrase) -> Person | None:
    """ "I'm Ana", "her name is Ana", "Hi, this is Ana", "Ana here"."""
    before = sentence.keys(name.start - 2, name.start)
    if sentence[name.end].key == "'s":
        return None
    if before in (["i", "'m"], ["i", "am"]) or before in _ANNOUNCING:
        return next(iter(sentence.people_before(name.start, 4)), None)
    announced = before in (["this", "is"], ["it", "'s"]) or sentence[name.end].key == "here"
    announced = announced or before in (["i", ","], ["statement", "of"]) or "its" in before[-1:]
    speaker = sentence.discourse.speaker
    return sentence.discourse.author() if announced and not (speaker and speaker.is_named) else None


def _by_role(sentence: LinkedSentence, group: Apposition, name: Phrase) -> Person | None:
    """Someone who was so far known only by one of the roles beside the name."""
    for role in (role for role in group.roles if not role.plural):
        for person in roles.holders(sentence, role):
            if not (person.is_named and name.text) and person.may_be(sex_by_title(name)):
                return person
    return None


def _share_surname(sentence: LinkedSentence, person: Person, group: Apposition) -> None:
    """ "Omar and Lena Haddad"."""
    name, other = group.name, group.followed_by
    if not (name and other) or name.titles or name.kind != "name" or other.start != name.end + 1:
        return
    given, full = name.text.split(), other.text.split()
    if len(given) == 1 and len(full) == 2 and sentence[name.end].key != ",":
        quote = sentence.quote(name.start, other.end)
        add_name(sentence.discourse, person, Clue(f"{name.text} {full[1]}", 4, quote))


def _settle(sentence: LinkedSentence, group: Apposition, people: list[Person]) -> None:
    for phrase in group.phrases:
        known = sentence.meant.get(phrase, [])
        sentence.meant[phrase] = known + [person for person in people if person not in known]
    for person in people:
        person.mentions += 1


def _shift_focus(sentence: LinkedSentence) -> None:
    """A pronoun most often means the last subject, or else whoever a sentence opened with."""
    for phrase in sorted(sentence.meant, key=lambda each: (sentence.is_subject(each), -each.start)):
        for person in sentence.meant[phrase]:
            if person is not sentence.discourse.speaker or sentence.field_of:
                sentence.discourse.focus_on(person)


def _link_pronoun(sentence: LinkedSentence, pronoun: Phrase) -> None:
    discourse = sentence.discourse
    person = discourse.addressee
    if pronoun.text in FIRST_PERSON:
        # In a report on others, a quoted "I" is not the report's author.
        is_quoted = sentence.keys(0, pronoun.start).count('"') % 2 or discourse.in_quotation
        is_other = is_quoted and discourse.in_focus and not discourse.speaker
        person = discourse.in_focus[-1] if is_other else discourse.author()
        discourse.has_spoken |= person is discourse.speaker
    elif pronoun.text in SEX_OF_PRONOUN:
        person = _he_or_she(sentence, pronoun)
    if person:
        sentence.meant[pronoun] = [person]
        person.mentions += 1


def _he_or_she(sentence: LinkedSentence, pronoun: Phrase) -> Person | None:
    sex, discourse = SEX_OF_PRONOUN[pronoun.text], sentence.discourse
    barred = _own_subject(sentence, pronoun)
    if discourse.speaker and discourse.speaker not in (discourse.lead, discourse.presumed_author()):
        barred.append(discourse.speaker)
    met = dict.fromkeys((*_earlier_in_sentence(sentence, pronoun), *reversed(discourse.in_focus)))
    candidates = [person for person in met if person.may_be(sex) and person not in barred]
    # "In her reply, the judge ..." is about someone yet to come.
    looks_ahead = not candidates or (pronoun.start == 1 and sentence[0].pos == "ADP")
    if looks_ahead and sentence[pronoun.start].tag == "PRP$" and discourse.people:
        return None
    person = candidates[0] if candidates else discourse.new(sentence.quote_of(pronoun))
    certainty = 4 if len(candidates) < 2 or person is discourse.lead else 3
    person.add("SEX", sex, certainty, sentence.quote(pronoun.start, pronoun.end + 2))
    return person


def _own_subject(sentence: LinkedSentence, pronoun: Phrase) -> list[Person]:
    """In "Sam told her", she is not Sam."""
    word = sentence[pronoun.start]
    if word.dep not in {"dobj", "dative", "pobj"} or "self" in pronoun.text:
        return []
    verb = sentence[word.head].head if word.dep == "pobj" else word.head
    return sentence.subjects_of(verb)


def _earlier_in_sentence(sentence: LinkedSentence, pronoun: Phrase) -> list[Person]:
    """Subjects first, and then the nearest."""
    earlier = [phrase for phrase in sentence.meant if phrase.start < pronoun.start]
    earlier.sort(key=lambda phrase: (not sentence.is_subject(phrase), -phrase.start))
    return [sentence.meant[phrase][0] for phrase in earlier if len(sentence.meant[phrase]) == 1]


def known_by_name(sentence: LinkedSentence, phrase: Phrase) -> Person | None:
    discourse = sentence.discourse
    if token := _token_of(sentence, phrase):
        return discourse.by_token.get(token) or discourse.by_name(name_in_handle(phrase.text), "")
    return discourse.by_name(phrase.text, sex_by_title(phrase))


def sex_by_title(phrase: Phrase) -> str:
    return next((title.sex for title in phrase.titles if title.sex), "")


def give_name(sentence: LinkedSentence, person: Person, phrase: Phrase) -> None:
    quote = sentence.quote_of(phrase)
    person.is_named = True
    if token := _token_of(sentence, phrase):
        sentence.discourse.by_token.setdefault(token, person)
    person.add("SEX", sex_by_title(phrase), 5, quote)
    if sentence[phrase.start].key in {"mrs", "mrs."}:
        person.add("RELATIONSHIP", "Married", 2, quote)
    if phrase.kind == "handle":
        add_name(sentence.discourse, person, Clue(name_in_handle(phrase.text), 3, quote))
        for role in filter(None, map(ROLES.get, words_in_handle(phrase.text))):
            person.add("SEX", role.sex, 3, quote)
            if role.kind == "job":
                person.add("OCCUPATION", role.noun.capitalize(), 2, quote)
    else:
        name = Clue(phrase.text, 5, quote)
        add_name(sentence.discourse, person, name, titled=bool(phrase.titles))


def add_name(discourse: Discourse, person: Person, name: Clue, *, titled: bool = False) -> None:
    """A fuller form of the name replaces a shorter one."""
    words = name_words(name.value)
    if not words:
        return
    known = person.best("NAME")
    fullest = joined_name(known.value, name.value) if known else ""
    if known is None or (not fullest and name.certainty > known.certainty):
        person.replace("NAME", name)
    elif fullest and (fullest != known.value or name.certainty > known.certainty):
        certainty = max(3, min(known.certainty, name.certainty))
        is_whole = fullest == name.value
        person.replace("NAME", name if is_whole else Clue(fullest, certainty, name.evidence))
    discourse.file_name(name.value, person)
    alone = len(words) == 1
    is_last = alone and (titled or (is_surname(words[0]) and not is_given_name(words[0])))
    if len(words[0]) > 1 and not is_last and (sex := sex_of(words[0])):
        doubt = alone and name.certainty < 5 and is_surname(words[0])
        person.add("SEX", sex[0], max(1, sex[1] - doubt), name.evidence)


def joined_name(one: str, other: str) -> str:
    """The fullest form of two forms of a name, or "" if they are different names.

    "Jamie" and "J. Okafor" make "Jamie Okafor".
    """
    short, long = sorted((other, one), key=lambda name: len(name_words(name)))
    few, many = name_words(short), name_words(long)
    if len(few) == 1 and len(many) == 2 and few[0][0] == many[0] and few[0] != many[1]:
        return f"{short} {long.split()[-1]}"
    shared = [word for word in few if word in many and len(word) > 1]
    return max((one, other), key=_fullness) if shared else ""


def _fullness(name: str) -> tuple[int, int]:
    words = name_words(name)
    return sum(len(word) > 1 for word in words), len(words)


def _token_of(sentence: LinkedSentence, phrase: Phrase) -> str:
    """What identifies a handle, or a numbered placeholder such as `<PERSON_2>`."""
    key = sentence[phrase.end - 1].key
    numbered = not phrase.text and any(map(str.isdigit, key))
    return key.lstrip("@") if phrase.kind == "handle" or numbered else ""
