"""Who is writing, and to whom: header fields, turns of a chat, greetings and signatures."""

from adversaries.attributes import SENSITIVE
from adversaries.offline.knowledge.names import is_listed
from adversaries.offline.knowledge.roles import Role, role_of_label
from adversaries.offline.knowledge.words import is_ordinary, meanings, word_set
from adversaries.offline.people.discourse import Person
from adversaries.offline.people.linked_sentence import LinkedSentence
from adversaries.offline.people.linking import give_name, known_by_name
from adversaries.offline.people.roles import take_role
from adversaries.offline.phrases.phrase import MarkedSentence, Phrase
from adversaries.offline.prose.sentences import is_key

_LONGEST_CLOSING = 4
_SURNAME_LABELS = frozenset({"last name", "family name", "surname"})
_BYLINES = [[verb, "by"] for verb in ("posted", "written", "sent", "submitted")]
_DASHES = frozenset({"-", "–", "—"})


def read_frame(sentence: LinkedSentence) -> None:
    """Links the names that frame a message rather than take part in it."""
    label = sentence.label
    meaning = meanings("fields").get(label)
    if meaning in {"author", "addressee", "other"}:
        _read_person_field(sentence, meaning)
    elif meaning:
        # "Condition: used" is about nobody.
        is_personal = meaning != "text" and meaning not in SENSITIVE
        sentence.field_of = sentence.discourse.topic() if is_personal else None
    elif role := role_of_label(label):
        _read_role_field(sentence, role)
    elif not label:
        _read_turn(sentence)
    _read_greeting(sentence)
    _read_signature(sentence)


def _read_person_field(sentence: LinkedSentence, meaning: str) -> None:
    """ "From: Ana Ruiz"."""
    discourse, is_author = sentence.discourse, meaning == "author"
    name = _name_at(sentence, int(sentence[0].key == '"'), expected=is_author)
    person = known_by_name(sentence, name) if name else None
    person = person or (_record_so_far(sentence) if is_author else None)
    sentence.field_of = person = person or discourse.new(sentence.quote(0, 3))
    if name:
        _link(sentence, name, person)
    if is_author and person is not discourse.lead:
        discourse.let_speak(person)
        discourse.record = person
    elif meaning == "addressee":
        discourse.addressee = person


def _record_so_far(sentence: LinkedSentence) -> Person | None:
    """ "Name:" and "Username:" describe one person; a second "From:" starts another message."""
    person, label = sentence.discourse.record or sentence.discourse.speaker, sentence.label
    if person is None or not person.is_named:
        return person
    return person if "name" in label and label not in person.labels and person.labels else None


def _read_role_field(sentence: LinkedSentence, role: Role) -> None:
    """ "Patient: Ana Ruiz" names someone; "Agent: how can I help?" only marks a turn."""
    discourse = sentence.discourse
    name = _name_at(sentence, 0, expected=False)
    holders = [each for each in discourse.with_role(role) if not (name and each.is_named)]
    person = (known_by_name(sentence, name) if name else None) or next(reversed(holders), None)
    sentence.field_of = person = person or discourse.new(f"the {role.noun}")
    quote = sentence.quote_label()
    if role.kind == "job" and role.noun not in word_set("chat role"):
        person.add("OCCUPATION", role.occupation or role.noun.capitalize(), 4 if name else 2, quote)
    if name is None:
        discourse.file_role(role, person)
        sentence.field_of = None if len(sentence) > _LONGEST_CLOSING else person
        discourse.let_speak(person)
        discourse.record = person
        return
    _link(sentence, name, person)
    take_role(sentence, person, role, quote)
    if role.kind in {"lead", "other"}:
        discourse.record = person
    if role.noun in word_set("writer") and discourse.speaker is None:
        discourse.next_speaker = person


def _read_turn(sentence: LinkedSentence) -> None:
    """ "[10:02] ana_r: hello"."""
    start = 0
    while sentence[start].shape in {"mark", "date"} and start < min(6, len(sentence)):
        start += 1 + (sentence[start + 1].key in {"am", "pm"})
    end = sentence.end_of(start)
    after = sentence[end]
    is_timed = sentence[end + (after.key == "(")].shape == "date" and "\n" not in after.gap
    has_colon = after.key == ":" and not is_key(sentence.words, end)
    is_turn = has_colon or (is_timed and sentence.at(start, "name", "handle"))
    if is_turn and (name := _name_at(sentence, start, expected=False)):
        person = known_by_name(sentence, name) or sentence.discourse.new(sentence.quote_of(name))
        _link(sentence, name, person)
        sentence.discourse.let_speak(person)
        sentence.discourse.record = person


def _read_greeting(sentence: LinkedSentence) -> None:
    discourse = sentence.discourse
    for name in sentence.phrases("name"):
        is_thanked = sentence.keys(0, name.start) in (["thanks", ","], ["thanks"])
        is_greeted = sentence[name.start - 1].key in word_set("greeting")
        opens = not discourse.sentences if is_thanked else sentence[name.start - 2].shape != "word"
        if (is_thanked or is_greeted) and opens and name not in sentence.meant:
            same = discourse.addressee and not (discourse.addressee.is_named and name.text)
            person = known_by_name(sentence, name) or (discourse.addressee if same else None)
            discourse.addressee = person or discourse.new(sentence.quote_of(name))
            _link(sentence, name, discourse.addressee)


def _read_signature(sentence: LinkedSentence) -> None:
    """ "Thanks, Ana", "- Ana", or a name on the line after "Kind regards"."""
    discourse = sentence.discourse
    closings = [at for at, word in enumerate(sentence.words) if word.key in word_set("farewell")]
    start = closings[-1] + 1 if closings else 0
    has_mark = sentence[start].key in _DASHES or (bool(closings) and sentence[start].key == ",")
    start += has_mark
    name = sentence.at(start, "name", "handle", "proper")
    if byline := _byline(sentence):
        name, has_mark = byline, True
    if name and (has_mark or discourse.signing) and _is_signature(sentence, name):
        name.kind = "handle" if name.kind == "handle" else "name"
        _link(sentence, name, discourse.author())
        discourse.record, discourse.signed = discourse.author(), True
    discourse.signing = bool(closings) and start == len(sentence) <= _LONGEST_CLOSING


def _byline(sentence: MarkedSentence) -> Phrase | None:
    """A user name that ends a sentence in brackets, or after "posted by"."""
    for handle in sentence.phrases("handle")[-1:]:
        before, after = sentence.keys(handle.start - 2, handle.start), sentence[handle.end].key
        is_bracketed = before[-1:] == ["("] and after == ")"
        if len(sentence) - handle.end <= 1 and (is_bracketed or before in _BYLINES):
            return handle
    return None


def _is_signature(sentence: LinkedSentence, name: Phrase) -> bool:
    """Not someone else who is being thanked, nor the start of a sentence."""
    after = sentence[name.end]
    if name in sentence.meant or (name.kind == "proper" and name.text and is_ordinary(name.text)):
        return False
    if not (after.shape == "mark" or after.capitalised or sentence.at(name.end, "role")):
        return False
    known, speaker = known_by_name(sentence, name), sentence.discourse.speaker
    if known:
        return known is speaker
    stated = speaker.best("NAME") if speaker else None
    return not (name.text and stated and stated.certainty == 5)


def _name_at(sentence: MarkedSentence, start: int, *, expected: bool) -> Phrase | None:
    """The name that starts there. Where one is expected, any word may be a user name."""
    if name := sentence.at(start, "name", "handle"):
        return name
    word, end = sentence[start], sentence.end_of(start)
    if word.shape not in {"word", "mask", "code", "handle"} or word.key in word_set("function"):
        return None
    if end > start + 1 and not sentence.at(start, "proper", "place"):
        return None
    # A key of a log or of JSON is nobody, but whoever says "I" is someone.
    speaks = not is_ordinary(word.key) and any(each.key in {"i", "my"} for each in sentence.words)
    opens_a_remark = is_ordinary(word.key) and sentence[end].shape == "word"
    is_name = word.capitalised and is_listed(word.key) and not opens_a_remark
    is_name = is_name or word.shape == "mask"
    if not (expected or is_name or word.shape == "handle" or (speaks and sentence[end].key == ":")):
        return None
    is_name = is_name or end > start + 1 or (word.key.isalpha() and word.text.istitle())
    name = Phrase("name" if is_name else "handle", start, end, start, sentence.text(start, end))
    sentence.add(name)
    return name


def _link(sentence: LinkedSentence, name: Phrase, person: Person) -> None:
    sentence.meant[name] = [person]
    if sentence.label in _SURNAME_LABELS and name.text and " " not in person.value("NAME"):
        name.kind, name.text = "name", f"{person.value('NAME')} {name.text}".strip()
    person.labels.add(sentence.label)
    give_name(sentence, person, name)
