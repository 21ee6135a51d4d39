"""Who is writing, and to whom: header fields, turns of a chat, greetings and signatures."""

from adversaries.offline.knowledge.names import is_listed
from adversaries.offline.knowledge.roles import Role, role_of_label
from adversaries.offline.knowledge.tables import meanings, word_set
from adversaries.offline.knowledge.vocabulary import is_ordinary
from adversaries.offline.people.linked_sentence import LinkedSentence
from adversaries.offline.people.naming import give_name, known_by_name
from adversaries.offline.people.person import Person
from adversaries.offline.people.role_holders import take_role
from adversaries.offline.phrases.phrase import MarkedSentence, Phrase

_LONGEST_CLOSING = 4
_SURNAME_LABELS = frozenset({"last name", "family name", "surname"})
_BYLINES = [[verb, "by"] for verb in ("posted", "written", "sent", "submitted")]
_DASHES = frozenset({"-", "–", "—"})


def read_frame(linked: LinkedSentence) -> None:
    """Links the names that frame a message rather than take part in it."""
    label = linked.sentence.label
    meaning = meanings("fields").get(label)
    if meaning in {"author", "addressee", "other"}:
        _read_person_field(linked, meaning)
    elif meaning:
        linked.field_of = None if meaning == "text" else linked.discourse.topic()
    elif role := role_of_label(label):
        _read_role_field(linked, role)
    elif not label:
        _read_turn(linked)
    _read_greeting(linked)
    _read_signature(linked)


def _read_person_field(linked: LinkedSentence, meaning: str) -> None:
    """ "From: Ana Ruiz"."""
    discourse, is_author = linked.discourse, meaning == "author"
    name = _name_at(linked.marked, int(linked.sentence[0].key == '"'), expected=is_author)
    person = known_by_name(linked, name) if name else None
    person = person or (_record_so_far(linked) if is_author else None)
    linked.field_of = person = person or discourse.new(linked.sentence.quote(0, 3))
    if name:
        _link(linked, name, person)
    if is_author and person is not discourse.lead:
        discourse.let_speak(person)
        discourse.record = person
    elif meaning == "addressee":
        discourse.addressee = person


def _record_so_far(linked: LinkedSentence) -> Person | None:
    """ "Name:" and "Username:" describe one person; a second "From:" starts another message."""
    person, label = linked.discourse.record or linked.discourse.speaker, linked.sentence.label
    if person is None or not person.is_named:
        return person
    return person if "name" in label and label not in person.labels and person.labels else None


def _read_role_field(linked: LinkedSentence, role: Role) -> None:
    """ "Patient: Ana Ruiz" names someone; "Agent: how can I help?" only marks a turn."""
    discourse = linked.discourse
    name = _name_at(linked.marked, 0, expected=False)
    holders = [each for each in discourse.with_role(role) if not (name and each.is_named)]
    person = (known_by_name(linked, name) if name else None) or next(reversed(holders), None)
    linked.field_of = person = person or discourse.new(f"the {role.noun}")
    quote = linked.sentence.quote_label()
    if role.kind == "job" and role.noun not in word_set("chat role"):
        person.add("OCCUPATION", role.occupation or role.noun.capitalize(), 4 if name else 2, quote)
    if name is None:
        discourse.file_role(role, person)
        linked.field_of = None if len(linked.sentence) > _LONGEST_CLOSING else person
        discourse.let_speak(person)
        discourse.record = person
        return
    _link(linked, name, person)
    take_role(linked, person, role, quote)
    if role.kind in {"lead", "other"}:
        discourse.record = person
    if role.noun in word_set("writer") and discourse.speaker is None:
        discourse.next_speaker = person


def _read_turn(linked: LinkedSentence) -> None:
    """ "[10:02] ana_r: hello"."""
    sentence, marked = linked.sentence, linked.marked
    start = 0
    while sentence[start].shape in {"mark", "date"} and start < min(6, len(sentence)):
        start += 1 + (sentence[start + 1].key in {"am", "pm"})
    phrase = marked.at(start)
    end = phrase.end if phrase else start + 1
    is_timed = (
        sentence[end + (sentence[end].key == "(")].shape == "date" and "\n" not in sentence[end].gap
    )
    if not (sentence[end].key == ":" or (is_timed and marked.at(start, "name", "handle"))):
        return
    if name := _name_at(marked, start, expected=False):
        person = known_by_name(linked, name) or linked.discourse.new(marked.quote(name))
        _link(linked, name, person)
        linked.discourse.let_speak(person)
        linked.discourse.record = person


def _read_greeting(linked: LinkedSentence) -> None:
    sentence, discourse = linked.sentence, linked.discourse
    for name in linked.marked.phrases("name"):
        greeted = sentence[name.start - 1].key in word_set("greeting")
        is_thanked = sentence.keys(0, name.start) in (["thanks", ","], ["thanks"])
        greeted = greeted or (is_thanked and not discourse.sentences)
        if (
            greeted
            and (is_thanked or sentence[name.start - 2].shape != "word")
            and name not in linked.meant
        ):
            same = discourse.addressee and not (discourse.addressee.is_named and name.text)
            person = known_by_name(linked, name) or (discourse.addressee if same else None)
            discourse.addressee = person or discourse.new(linked.marked.quote(name))
            _link(linked, name, discourse.addressee)


def _read_signature(linked: LinkedSentence) -> None:
    """ "Thanks, Ana", "- Ana", or a name on the line after "Kind regards"."""
    sentence, discourse = linked.sentence, linked.discourse
    closings = [at for at, word in enumerate(sentence.words) if word.key in word_set("farewell")]
    start = closings[-1] + 1 if closings else 0
    has_mark = sentence[start].key in _DASHES or (bool(closings) and sentence[start].key == ",")
    start += has_mark
    name = linked.marked.at(start, "name", "handle", "proper")
    if byline := _byline(linked.marked):
        name, has_mark = byline, True
    if name and (has_mark or discourse.signing) and _is_signature(linked, name):
        name.kind = "handle" if name.kind == "handle" else "name"
        _link(linked, name, discourse.author())
        discourse.record, discourse.signed = discourse.author(), True
    discourse.signing = bool(closings) and start == len(sentence) <= _LONGEST_CLOSING


def _byline(marked: MarkedSentence) -> Phrase | None:
    """A user name that ends a sentence in brackets, or after "posted by"."""
    sentence = marked.sentence
    for handle in marked.phrases("handle")[-1:]:
        before, after = sentence.keys(handle.start - 2, handle.start), sentence[handle.end].key
        if len(sentence) - handle.end <= 1 and (
            (before[-1:] == ["("] and after == ")") or before in _BYLINES
        ):
            return handle
    return None


def _is_signature(linked: LinkedSentence, name: Phrase) -> bool:
    """Not someone else who is being thanked, nor the start of a sentence."""
    after = linked.sentence[name.end]
    if name in linked.meant or (name.kind == "proper" and name.text and is_ordinary(name.text)):
        return False
    if not (after.shape == "mark" or after.capitalised or linked.marked.at(name.end, "role")):
        return False
    known, speaker = known_by_name(linked, name), linked.discourse.speaker
    if known:
        return known is speaker
    stated = speaker.best("NAME") if speaker else None
    return not (name.text and stated and stated.certainty == 5)


def _name_at(marked: MarkedSentence, start: int, *, expected: bool) -> Phrase | None:
    """The name that starts there. Where one is expected, any word may be a user name."""
    sentence = marked.sentence
    phrase, word = marked.at(start), sentence[start]
    if phrase and phrase.kind in {"name", "handle"}:
        return phrase
    end = phrase.end if phrase else start + 1
    if word.shape not in {"word", "mask", "code", "handle"} or word.key in word_set("function"):
        return None
    if end > start + 1 and not marked.at(start, "proper", "place"):
        return None
    # A key of a log or of JSON is nobody, but whoever says "I" is someone.
    speaks = not is_ordinary(word.key) and any(each.key in {"i", "my"} for each in sentence.words)
    opens_a_remark = is_ordinary(word.key) and sentence[end].shape == "word"
    is_name = word.shape == "mask" or (
        word.capitalised and is_listed(word.key) and not opens_a_remark
    )
    if not (expected or is_name or word.shape == "handle" or (speaks and sentence[end].key == ":")):
        return None
    is_name = is_name or end > start + 1 or (word.key.isalpha() and word.text.istitle())
    name = Phrase("name" if is_name else "handle", start, end, start, sentence.text(start, end))
    marked.add(name)
    return name


def _link(linked: LinkedSentence, name: Phrase, person: Person) -> None:
    linked.meant[name] = [person]
    if linked.sentence.label in _SURNAME_LABELS and name.text and " " not in person.value("NAME"):
        name.kind, name.text = "name", f"{person.value('NAME')} {name.text}".strip()
    person.labels.add(linked.sentence.label)
    give_name(linked, person, name)
