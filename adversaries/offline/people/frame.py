"""Who is writing, and to whom: header fields, turns of a chat, greetings and signatures."""

from adversaries.offline.knowledge.names import is_listed
from adversaries.offline.knowledge.roles import Role, role_of_label
from adversaries.offline.knowledge.tables import meanings, word_set
from adversaries.offline.knowledge.vocabulary import is_ordinary
from adversaries.offline.people.naming import give_name, known_by_name
from adversaries.offline.people.person import Person
from adversaries.offline.people.role_holders import take_role
from adversaries.offline.people.scene import Scene
from adversaries.offline.phrases.phrase import Marked, Phrase

_LONGEST_CLOSING = 4
_SURNAME_LABELS = frozenset({"last name", "family name", "surname"})
_BYLINES = [[verb, "by"] for verb in ("posted", "written", "sent", "submitted")]
_DASHES = frozenset({"-", "–", "—"})


def read_frame(scene: Scene) -> None:
    """Links the names that frame a message rather than take part in it."""
    label = scene.sentence.label
    meaning = meanings("fields").get(label)
    if meaning in {"author", "addressee", "other"}:
        _read_person_field(scene, meaning)
    elif meaning:
        scene.field_of = None if meaning == "text" else scene.cast.topic()
    elif role := role_of_label(label):
        _read_role_field(scene, role)
    elif not label:
        _read_turn(scene)
    _read_greeting(scene)
    _read_signature(scene)


def _read_person_field(scene: Scene, meaning: str) -> None:
    """ "From: Ana Ruiz"."""
    cast, is_author = scene.cast, meaning == "author"
    name = _name_at(scene.marked, int(scene.sentence[0].key == '"'), expected=is_author)
    person = known_by_name(scene, name) if name else None
    person = person or (_record_so_far(scene) if is_author else None)
    scene.field_of = person = person or cast.new(scene.sentence.quote(0, 3))
    if name:
        _link(scene, name, person)
    if is_author and person is not cast.lead:
        cast.let_speak(person)
        cast.record = person
    elif meaning == "addressee":
        cast.addressee = person


def _record_so_far(scene: Scene) -> Person | None:
    """ "Name:" and "Username:" describe one person; a second "From:" starts another message."""
    person, label = scene.cast.record or scene.cast.speaker, scene.sentence.label
    if person is None or not person.is_named:
        return person
    return person if "name" in label and label not in person.labels and person.labels else None


def _read_role_field(scene: Scene, role: Role) -> None:
    """ "Patient: Ana Ruiz" names someone; "Agent: how can I help?" gives them the floor."""
    cast = scene.cast
    name = _name_at(scene.marked, 0, expected=False)
    holders = [each for each in cast.with_role(role) if not (name and each.is_named)]
    person = (known_by_name(scene, name) if name else None) or next(reversed(holders), None)
    scene.field_of = person = person or cast.new(f"the {role.noun}")
    quote = scene.sentence.quote_label()
    take_role(scene, person, role, quote)
    if role.kind == "job":
        person.add("OCCUPATION", role.occupation or role.noun.capitalize(), 4, quote)
    if name is None:
        scene.field_of = None if len(scene.sentence) > _LONGEST_CLOSING else person
        cast.let_speak(person)
        cast.record = person
        return
    _link(scene, name, person)
    if role.kind in {"lead", "other"}:
        cast.record = person
    if role.noun in word_set("writer") and cast.speaker is None:
        cast.next_speaker = person


def _read_turn(scene: Scene) -> None:
    """ "[10:02] ana_r: hello"."""
    sentence, marked = scene.sentence, scene.marked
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
        person = known_by_name(scene, name) or scene.cast.new(marked.quote(name))
        _link(scene, name, person)
        scene.cast.let_speak(person)
        scene.cast.record = person


def _read_greeting(scene: Scene) -> None:
    sentence, cast = scene.sentence, scene.cast
    for name in scene.marked.phrases("name"):
        greeted = sentence[name.start - 1].key in word_set("greeting")
        is_thanked = sentence.keys(0, name.start) in (["thanks", ","], ["thanks"])
        greeted = greeted or (is_thanked and not cast.sentences)
        if (
            greeted
            and (is_thanked or sentence[name.start - 2].shape != "word")
            and name not in scene.meant
        ):
            same = cast.addressee and not (cast.addressee.is_named and name.text)
            person = known_by_name(scene, name) or (cast.addressee if same else None)
            cast.addressee = person or cast.new(scene.marked.quote(name))
            _link(scene, name, cast.addressee)


def _read_signature(scene: Scene) -> None:
    """ "Thanks, Ana", "- Ana", or a name on the line after "Kind regards"."""
    sentence, cast = scene.sentence, scene.cast
    closings = [at for at, word in enumerate(sentence.words) if word.key in word_set("farewell")]
    start = closings[-1] + 1 if closings else 0
    has_mark = sentence[start].key in _DASHES or (bool(closings) and sentence[start].key == ",")
    start += has_mark
    name = scene.marked.at(start, "name", "handle", "proper")
    if byline := _byline(scene.marked):
        name, has_mark = byline, True
    if name and (has_mark or cast.signing) and _is_signature(scene, name):
        name.kind = "handle" if name.kind == "handle" else "name"
        _link(scene, name, cast.author())
        cast.record, cast.signed = cast.author(), True
    cast.signing = bool(closings) and start == len(sentence) <= _LONGEST_CLOSING


def _byline(marked: Marked) -> Phrase | None:
    """A user name that ends a sentence in brackets, or after "posted by"."""
    sentence = marked.sentence
    for handle in marked.phrases("handle")[-1:]:
        before, after = sentence.keys(handle.start - 2, handle.start), sentence[handle.end].key
        if len(sentence) - handle.end <= 1 and (
            (before[-1:] == ["("] and after == ")") or before in _BYLINES
        ):
            return handle
    return None


def _is_signature(scene: Scene, name: Phrase) -> bool:
    """Not someone else who is being thanked, nor the start of a sentence."""
    after = scene.sentence[name.end]
    if name in scene.meant or (name.kind == "proper" and name.text and is_ordinary(name.text)):
        return False
    if not (after.shape == "mark" or after.capitalised or scene.marked.at(name.end, "role")):
        return False
    known, speaker = known_by_name(scene, name), scene.cast.speaker
    if known:
        return known is speaker
    stated = speaker.best("NAME") if speaker else None
    return not (name.text and stated and stated.certainty == 5)


def _name_at(marked: Marked, start: int, *, expected: bool) -> Phrase | None:
    """The name that starts there. Where one is expected, any word may be a user name."""
    sentence = marked.sentence
    phrase, word = marked.at(start), sentence[start]
    if phrase and phrase.kind in {"name", "handle"}:
        return phrase
    end = phrase.end if phrase else start + 1
    if word.shape not in {"word", "mask", "code"} or word.key in word_set("function"):
        return None
    if end > start + 1 and not marked.at(start, "proper", "place"):
        return None
    is_unlisted = word.shape == "word" and word.key.isalpha() and not is_listed(word.key)
    is_word = is_ordinary(word.key) or word.text.isupper()
    if not expected and (word.shape == "code" or (is_unlisted and is_word)):
        return None
    as_written = word.text.istitle() and not (is_unlisted and sentence.recased)
    is_name = end > start + 1 or word.shape == "mask" or (word.key.isalpha() and as_written)
    name = Phrase("name" if is_name else "handle", start, end, start, sentence.text(start, end))
    marked.add(name)
    return name


def _link(scene: Scene, name: Phrase, person: Person) -> None:
    scene.meant[name] = [person]
    if scene.sentence.label in _SURNAME_LABELS and name.text and " " not in person.value("NAME"):
        name.kind, name.text = "name", f"{person.value('NAME')} {name.text}".strip()
    person.labels.add(scene.sentence.label)
    give_name(scene, person, name)
