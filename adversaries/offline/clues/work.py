"""Occupations, positions and employers."""

from adversaries.countries import country_name, find_country
from adversaries.offline.clues.homes import LEVELS, address_at
from adversaries.offline.clues.setting import Setting
from adversaries.offline.clues.statements import Wording, whole_words
from adversaries.offline.knowledge.names import is_surname
from adversaries.offline.knowledge.roles import WORK, Role, employers
from adversaries.offline.knowledge.tables import key_of, meanings, word_set
from adversaries.offline.people.apposition import Group
from adversaries.offline.people.person import Guess, Person
from adversaries.offline.people.scene import Scene
from adversaries.offline.phrases.phrase import Phrase

_LEADS_ON = frozenset(
    {",", "(", "the", "a", "an", "attached", "to", "working", "employed", "based", "practising"}
    | {"practicing", "of", "at", "with", "from", "in", "for", "on"}
)
_EMPLOYED = whole_words(
    r"(?:works?|worked|working|employed|employment|job|interns?|interning|serves?|served|serving"
    r"|teach(?:es)?|study|studies|studying|volunteers?|shifts?)(?: \S+){0,5}? (?:at|for|by|with|in)"
    r"(?: the| an?)?|(?:joined|owns?|runs?|founded|employer is|employer ,?|member of)(?: the| an?)?"
)


def read_roles(scene: Scene, groups: list[Group], setting: Setting) -> None:
    for group in groups:
        for person in scene.meant[group.name or group.roles[0]]:
            for phrase in group.roles:
                _add_job(scene, person, phrase)
            for phrase in group.phrases:
                _read_tail(scene, person, phrase, setting)
            _add_positions(scene, person, group)
            for phrase in group.roles if person.has_role(*WORK) else ():
                _read_principal(scene, person, phrase, setting)
                _guess_workplace(scene, person, phrase, setting)


def read_employers(scene: Scene, wording: Wording, setting: Setting) -> None:
    sentence, marked = scene.sentence, scene.marked
    for _, start, end in wording.find(_EMPLOYED):
        named = sentence[end - 1].key in {"at", "for", "by", "joined"}
        if body := marked.at(end, "organisation") or (named and marked.at(end, "proper", "name")):
            if body.kind == "name" and (body.titles or sentence[end - 1].key in {"for", "by"}):
                continue
            for person in scene.owners(start) or scene.in_view():
                _affiliate(
                    scene, person, body, Guess("", 4, sentence.quote(start, body.end)), setting
                )
                if sentence[body.end].key == "in":
                    town, stop = address_at(marked, body.end + 1)
                    person.add("LOCATION", town, 4, sentence.quote(start, stop))
    meaning = meanings("fields").get(sentence.label)
    if scene.field_of and meaning in {"OCCUPATION", "POSITION", "AFFILIATION"}:
        end = first.end if (first := marked.at(0)) else min(len(sentence), 4)
        scene.field_of.add(meaning, _tidy(sentence.text(0, end)), 5, sentence.quote(0, end))
    elif scene.cast.speaker and (not scene.cast.lead or scene.cast.signed):
        _read_authors_workplace(scene, setting)


def _read_authors_workplace(scene: Scene, setting: Setting) -> None:
    """ "A long day at Hale & Ito": those who name a firm in passing often work there."""
    sentence = scene.sentence
    at_work = not word_set("at work").isdisjoint(word.key for word in sentence.words)
    for body in scene.marked.phrases("organisation", "proper"):
        before = sentence[
            body.start - 1 - (sentence[body.start - 1].key in {"the", "our", "my"})
        ].key
        signs = scene.cast.signed and body.start == 0
        named = sentence[body.start].capitalised
        if body.kind == "proper" and not (
            before == "at"
            or ("-" in body.text and all(map(is_surname, key_of(body.text).split("-"))))
        ):
            continue
        if named or before == "at":
            certainty = 4 if signs else 1 + named * ((before == "at") + at_work)
            quote = sentence.quote(body.start - (before == "at"), body.end)
            _affiliate(scene, scene.cast.author(), body, Guess("", certainty, quote), setting)


def _add_job(scene: Scene, person: Person, phrase: Phrase) -> None:
    role, quote = phrase.role, scene.marked.quote(phrase)
    if role and role.kind == "job":
        person.add("OCCUPATION", role.occupation or _tidy(phrase.job), 5, quote)
    elif role and role.kind == "office":
        person.add("OCCUPATION", role.occupation, 4, quote)
        person.add("OCCUPATION", _tidy(phrase.job), 2, quote)


def _add_positions(scene: Scene, person: Person, group: Group) -> None:
    """Posts held together are one position: "Agent, Head of the Legal Department"."""
    held = [phrase for phrase in group.roles if phrase.role and phrase.role.kind in WORK]
    if held:
        offices = any(phrase.role and phrase.role.kind == "office" for phrase in held)
        ranked = not word_set("rank").isdisjoint(held[0].job.lower().split())
        position = ", ".join(dict.fromkeys(_tidy(phrase.text) for phrase in held))
        quote = scene.sentence.quote(held[0].start, held[-1].end)
        person.add("POSITION", position, 4 if offices or ranked else 2, quote)


def _read_tail(scene: Scene, person: Person, phrase: Phrase, setting: Setting) -> None:
    """The bodies and places in a mention and straight after it: "... at the Ministry, Oslo"."""
    sentence, marked = scene.sentence, scene.marked
    works = person.has_role(*WORK) or (phrase.role is not None and phrase.role.noun == "member")
    for inner in phrase.inner if phrase.role else ():
        if inner.kind == "organisation" and works:
            _affiliate(scene, person, inner, Guess("", 4, marked.quote(phrase)), setting)
        elif inner.kind == "place":
            person.add("LOCATION", inner.text, 3, marked.quote(phrase))
    at = phrase.end
    while True:
        start = at
        while sentence[at].key in _LEADS_ON and at - start < 4 and marked.is_free(at):
            at += 1
        joint, found = sentence.keys(start, at), marked.at(at, "organisation", "place", "proper")
        if not found or not _belongs(joint, found, works=works, first=start == phrase.end):
            return
        quote = sentence.quote(phrase.start, found.end)
        if found.kind == "place" or (joint[-1:] == ["in"] and found.kind == "proper"):
            person.add("LOCATION", address_at(marked, at)[0], 4 if works else 3, quote)
            return
        _affiliate(scene, person, found, Guess("", 4, quote), setting)
        at = found.end


def _belongs(joint: list[str], found: Phrase, *, works: bool, first: bool) -> bool:
    """Whether the words between tie a body or place to the person before it."""
    links = set(joint) - {"the", "a", "an"}
    if "to" in links and "attached" not in links:
        return False
    if not works:
        return bool(links & {"of", "from"}) and (found.kind != "proper" or "from" in links)
    if links <= {",", "("}:
        return (
            "the" not in joint
            and (found.kind != "proper" or not links)
            and (first or found.kind == "place" or not links)
        )
    return found.kind != "proper" or not (
        links & {"on", "with"} or ("the" in joint and "at" not in joint)
    )


def _affiliate(scene: Scene, person: Person, body: Phrase, how: Guess, setting: Setting) -> None:
    noun = scene.sentence[body.head].key
    if international := setting.international(body.text):
        person.add("AFFILIATION", international.name, how.certainty, how.evidence)
        person.add(
            "LOCATION",
            f"{international.seat}{LEVELS}{country_name(international.country)}",
            3,
            how.evidence,
        )
    else:
        _add_body(
            person,
            setting.in_full(noun, body),
            how.certainty - (noun in word_set("unit")),
            how.evidence,
        )
    if person.has_role("office"):
        facts = (employers().get(word) for word in reversed(key_of(body.text).split()))
        occupation, education = next(
            filter(None, facts),
            employers()["court"]
            if international and "court" in international.short_names
            else ("", ""),
        )
        person.add("OCCUPATION", occupation, 3, how.evidence)
        person.add("EDUCATION", education, 2, how.evidence)


def _add_body(person: Person, body: Phrase, certainty: int, evidence: str) -> None:
    person.add("AFFILIATION", _tidy(body.text), max(1, certainty), evidence)
    for place in (inner for inner in body.inner if inner.kind == "place"):
        person.add("LOCATION", place.text, max(1, min(3, certainty - 1)), evidence)


def _read_principal(scene: Scene, person: Person, phrase: Phrase, setting: Setting) -> None:
    """ "The Danish Government were represented by their Agent"."""
    marked, before = scene.marked, scene.sentence[phrase.start - 1].key
    if before == "'s":
        body = marked.at(phrase.start - 2, "organisation")
    else:
        subjects = filter(marked.is_subject, marked.phrases("organisation"))
        body = next(subjects, None) if before in {"their", "its"} else None
    if body and body.start < phrase.start:
        quote = scene.sentence.quote(body.start, phrase.end)
        _affiliate(scene, person, body, Guess("", 2, quote), setting)
        for inner in body.inner:
            if code := find_country(inner.text):
                person.add("NATIONALITY", country_name(code), 3, quote)


def _guess_workplace(scene: Scene, person: Person, phrase: Phrase, setting: Setting) -> None:
    role: Role | None = phrase.role
    if role is None or person.best("AFFILIATION"):
        return
    quote = scene.marked.quote(phrase)
    if role.noun == "minister" and phrase.text != phrase.job:
        person.add("AFFILIATION", "Ministry" + phrase.text.removeprefix(phrase.job), 4, quote)
    elif body := setting.latest(meanings("workplaces").get(role.noun, "")):
        _add_body(person, body, 2, quote)


def _tidy(text: str) -> str:
    text = text.strip(" ,.-&").removeprefix("'s ").removeprefix("and ")
    return text[:1].upper() + text[1:]
