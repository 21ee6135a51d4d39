"""Phone numbers, identity numbers and e-mail addresses, and whose they are."""

import re

from adversaries.countries import country_name, is_country_code
from adversaries.offline.clues.addresses import is_address_of, read_address
from adversaries.offline.clues.setting import Setting
from adversaries.offline.knowledge.phones import place_of_phone
from adversaries.offline.knowledge.roles import roles
from adversaries.offline.knowledge.tables import meanings
from adversaries.offline.people.person import Guess, Person
from adversaries.offline.people.scene import Scene

_REACH = 7
_SOCIAL_SECURITY = re.compile(r"\d{3}-\d\d-\d{4}")
_PHONE_LIKE = re.compile(r"[+(].*|0\d[\d ()-]+|\d+[ .-]\d+[ .-]\d+.*|.{7,}x\d+|\d{10}")
_SPELT_OUT = {"DRIVER_LICENSE_NUMBER", "PASSPORT_NUMBER"}


def read_codes(scene: Scene, setting: Setting) -> None:
    sentence = scene.sentence
    for index, word in enumerate(sentence.words):
        if word.shape not in {"email", "code"} or scene.people_at(index):
            continue
        tag, certainty = (
            ("EMAIL_ADDRESS", 5) if word.shape == "email" else _kind(scene, index, setting)
        )
        if tag == "none":
            continue
        quote = sentence.quote(index, index + 1)
        for person, most in _owners(scene, index, tag):
            code = Guess(word.text, min(certainty, most), quote)
            scene.cast.file_token(word.key, person)
            person.add(tag, code.value, code.certainty, quote)
            if word.shape == "email":
                read_address(scene.cast, person, code, setting)
            else:
                _read_origin(person, tag, code, setting)
    asked = (meanings("codes").get(word.key, "none") for word in sentence.words)
    is_question = sentence[len(sentence) - 1].key == "?"
    setting.asked_for = next((tag for tag in asked if tag != "none" and is_question), "")


def _kind(scene: Scene, index: int, setting: Setting) -> tuple[str, int]:
    """The tag that the code's own letters, the words before it or its shape suggest."""
    sentence, cues = scene.sentence, meanings("codes")
    code = sentence[index].key
    for letters in re.findall("[a-z]{2,}", code):
        if cues.get(letters, "none") != "none":
            return cues[letters], 5
    if _SOCIAL_SECURITY.fullmatch(code):
        return "IDENTIFICATION_NUMBER", 4
    could_ring = not re.search("[a-wyz]", code.replace("ext", "")) and len(code) > 6
    before = [*sentence.label.split(), *sentence.keys(index - _REACH, index)]
    near = [*reversed(before), *sentence.keys(index + 1, index + _REACH)]
    tags = [
        cues[key] for key in near if key in cues and (could_ring or cues[key] != "PHONE_NUMBER")
    ]
    if code.startswith("+"):
        return "PHONE_NUMBER", 5
    if tags and not (
        tags[0] == "none" and before[-1:] and before[-1] not in cues and _PHONE_LIKE.fullmatch(code)
    ):
        # "passport ID", "licence no."
        spelt_out = [
            tag
            for tag in tags[:2]
            if tag in _SPELT_OUT or (before[-1:] == ["no."] and tag != "none")
        ]
        return (spelt_out or tags)[0], 4
    if setting.asked_for:
        return setting.asked_for, 3
    if could_ring and _PHONE_LIKE.fullmatch(code):
        return "PHONE_NUMBER", 3
    return (
        ("IDENTIFICATION_NUMBER", 1)
        if 8 <= len(code) <= 16 and not code.startswith("0x")
        else ("none", 0)
    )


def _owners(scene: Scene, index: int, tag: str) -> list[tuple[Person, int]]:
    """Whose it is, and how certainly. One that the text gives to nobody may be the author's."""
    sentence, cast = scene.sentence, scene.cast
    if known := cast.by_token(sentence[index].key):
        return [(known, 2)]
    if scene.field_of:
        return [
            (
                scene.people_before(index, 3)[0]
                if scene.people_before(index, 3)
                else scene.field_of,
                5,
            )
        ]
    holder = None
    for at in range(index - 1, max(-1, index - 1 - _REACH), -1):
        word, people = sentence[at], scene.people_at(at)
        if people and _is_holder(scene, at, index):
            return [(people[0], 5 if index - at <= 5 else 3)]
        if (role := roles().get(word.key.removesuffix("s"))) and role.kind in {"lead", "other"}:
            holder = holder or role.noun if role.noun != "national" else holder
    if cast.lead and not cast.speaker:
        return [(cast.lead, 3)]
    if cast.signed or (cast.record and sentence.label and len(sentence) <= _REACH):
        return [(cast.topic(), 4)]
    if tag == "EMAIL_ADDRESS" and cast.speaker and is_address_of(cast.speaker, sentence[index].key):
        return [(cast.speaker, 4)]
    stranger = cast.new(f"the {holder or 'holder'} of {sentence.quote(index, index + 1)}")
    hunch = 2 if tag in {"PHONE_NUMBER", "EMAIL_ADDRESS"} else 1
    return [(stranger, 4), *([(cast.speaker, hunch)] if cast.speaker else [])]


def _is_holder(scene: Scene, mention: int, code: int) -> bool:
    """ "My number is ..." and "she is on ...", but not "I saw ..." or "our logs show ..."."""
    word = scene.sentence[mention]
    if word.pos == "PRON" and word.dep.startswith("nsubj"):
        return scene.sentence[code - 1].key in {"on", "at"}
    return word.key not in {"our", "we"} and "it" not in scene.sentence.keys(mention, code)


def _read_origin(person: Person, tag: str, code: Guess, setting: Setting) -> None:
    """A phone's prefix, or the country code that an identity number starts with."""
    if tag == "PHONE_NUMBER":
        likely = setting.countries.winner(0)
        country, town, certainty = place_of_phone(code.value, likely.value if likely else None)
    else:
        prefix = code.value[:2].upper() if code.value[2:3] == "-" else ""
        country = "US" if _SOCIAL_SECURITY.fullmatch(code.value) else prefix
        town, certainty = "", 3
    if is_country_code(country):
        setting.countries.vote(country, certainty - 1, code.evidence)
        place = " / ".join(filter(None, (town, country_name(country))))
        person.add("LOCATION", place, min(certainty, code.certainty), code.evidence)
