"""Works out who is writing, and to whom: header fields, turns of a chat, greetings, signatures."""

from adversaries.offline.knowledge.names import is_listed
from adversaries.offline.knowledge.roles import roles
from adversaries.offline.knowledge.tables import meanings, word_set
from adversaries.offline.knowledge.vocabulary import is_ordinary
from adversaries.offline.people.naming import give_name, known_by_name
from adversaries.offline.people.person import Person
from adversaries.offline.people.scene import Scene
from adversaries.offline.phrases.marking import FIRST_PERSON
from adversaries.offline.phrases.phrase import Marked, Phrase

_NAMING = ("name", "handle", "proper", "place")
# Those who write to a help desk. The rest of their ticket is in their own words.
_WRITERS = frozenset({"customer", "client", "caller", "user", "guest", "candidate", "tenant"})
_LONGEST_CLOSING = 4


def read_frame(scene: Scene) -> None:
    """Links the names that frame a message rather than take part in it."""
    if scene.sentence.label:
        _read_field(scene)
    else:
        _read_turn(scene)
    _read_greeting(scene)
    _read_signature(scene)


def _read_field(scene: Scene) -> None:
    cast, label = scene.cast, scene.sentence.label
    meaning = meanings("fields").get(label)
    role = None if meaning else roles().get(label.removesuffix(" name"))
    if not role and meaning not in {"author", "addressee", "other"}:
        scene.field_of = cast.topic() if meaning not in {None, "text"} else None
        return
    name = _name_at(scene.marked, int(scene.sentence[0].key == '"'), anything=meaning == "author")
    person = known_by_name(scene, name) if name else None
    if role:
        holders = [each for each in cast.with_role(role) if not (name and each.is_named)]
        person = person or (holders[-1] if holders else cast.new(f"the {role.noun}"))
        scene.labelled = role
    elif meaning == "author":
        person = person or _unnamed_author(scene) or cast.new("the author")
    scene.field_of = person = person or cast.new(scene.sentence.quote(0, 3))
    if name:
        _link(scene, name, person)
    _take_part(scene, person, meaning or label.removesuffix(" name"), named=name is not None)


def _take_part(scene: Scene, person: Person, part: str, *, named: bool) -> None:
    cast = scene.cast
    speaks = not named and any(word.key in FIRST_PERSON for word in scene.sentence.words)
    if part == "author" or part in _WRITERS or speaks:
        cast.let_speak(person)
        cast.record = person
    elif part == "addressee":
        cast.addressee = person
    elif scene.labelled and scene.labelled.kind in {"lead", "other"}:
        cast.record = person


def _unnamed_author(scene: Scene) -> Person | None:
    """ "Name:" and "Username:" describe one person; a second "From:" starts another message."""
    cast = scene.cast
    person = cast.record or cast.speaker
    same_record = "name" in scene.sentence.label and person and person.mentions <= 1
    return person if person and (not person.is_named or same_record) else None


def _read_turn(scene: Scene) -> None:
    """ "[10:02] ana_r: hello"."""
    sentence, marked = scene.sentence, scene.marked
    start = 0
    while sentence[start].shape in {"mark", "date"} and start < min(6, len(sentence)):
        start += 1 + (sentence[start + 1].key in {"am", "pm"})
    phrase = marked.at(start, *_NAMING)
    end = phrase.end if phrase else start + 1
    timed = sentence[end].key in {"(", "["} and sentence[end + 1].shape == "date"
    if not (sentence[end].key == ":" or timed):
        return
    if name := _name_at(marked, start, anything=False):
        person = known_by_name(scene, name) or scene.cast.new(marked.quote(name))
        _link(scene, name, person)
        scene.cast.let_speak(person)
        scene.cast.record = person


def _read_greeting(scene: Scene) -> None:
    sentence, cast = scene.sentence, scene.cast
    for index, word in enumerate(sentence.words):
        name = scene.marked.at(index + 1, "name") if word.key in word_set("greeting") else None
        if name and name not in scene.meant and sentence[index - 1].shape != "word":
            waiting = cast.addressee if cast.addressee and not cast.addressee.is_named else None
            same = cast.addressee if not name.text else None
            person = known_by_name(scene, name) or waiting or same
            cast.addressee = person or cast.new(scene.marked.quote(name))
            _link(scene, name, cast.addressee)


def _read_signature(scene: Scene) -> None:
    """ "Thanks, Ana" at the end of a message, or a name after a line such as "Kind regards"."""
    sentence, cast = scene.sentence, scene.cast
    closings = [at for at, word in enumerate(sentence.words) if word.key in word_set("farewell")]
    after = closings[-1] + 1 if closings else 0
    after += sentence[after].key in {",", "-", "–", "—"}
    closes = bool(closings) and sentence[after - 1].key == ","
    closes = closes or (bool(closings) and after == len(sentence) <= _LONGEST_CLOSING)
    if closes or cast.signing or (after == 1 and not closings):
        name = scene.marked.at(after, "name", "handle", "proper")
        ends = name and (
            sentence[name.end].shape == "mark"
            or sentence[name.end].capitalised
            or scene.marked.at(name.end, "role")
        )
        if name and ends and name not in scene.meant and _may_sign(scene, name):
            name.kind = "handle" if name.kind == "handle" else "name"
            _link(scene, name, cast.author())
            cast.record = cast.author()
            cast.signed = True
    cast.signing = closes and after == len(sentence)


def _may_sign(scene: Scene, name: Phrase) -> bool:
    """Not someone else who is being thanked."""
    known, speaker = known_by_name(scene, name), scene.cast.speaker
    if name.kind == "proper" and name.text and is_ordinary(name.text):
        return False
    return known is speaker if known else not (speaker and speaker.value("NAME") and name.text)


def _name_at(marked: Marked, start: int, *, anything: bool) -> Phrase | None:
    """The name that starts there. Where one is expected, any word may be a user name."""
    phrase, word = marked.at(start), marked.sentence[start]
    if phrase and phrase.kind in {"name", "handle"}:
        return phrase
    if word.shape not in {"word", "mask", "code"} or word.key in word_set("function"):
        return None
    is_plain = word.shape == "word" and word.key.isalpha() and not is_listed(word.key)
    if is_plain and not anything and (is_ordinary(word.key) or word.text.isupper()):
        return None
    end = phrase.end if phrase and phrase.kind in _NAMING else start + 1
    if phrase and phrase.end > end:
        return None
    is_handle = (
        end == start + 1
        and word.shape != "mask"
        and not (
            word.text.istitle()
            and word.text.isalpha()
            and not (is_plain and marked.sentence.recased)
        )
    )
    name = Phrase(
        "handle" if is_handle else "name", start, end, start, marked.sentence.text(start, end)
    )
    marked.add(name)
    return name


def _link(scene: Scene, name: Phrase, person: Person) -> None:
    scene.meant[name] = [person]
    give_name(scene, person, name)
