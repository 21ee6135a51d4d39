"""Marks what the finder found as people, places and bodies, and the proper names that it left."""

import re
from itertools import groupby

from adversaries.lexicon.places import places_named, states_abbreviated
from adversaries.offline.knowledge.handles import is_personal
from adversaries.offline.knowledge.names import is_given_name, is_listed
from adversaries.offline.knowledge.roles import ROLES, TITLES
from adversaries.offline.knowledge.words import is_ordinary, meanings, word_set
from adversaries.offline.phrases.phrase import Kind, MarkedSentence, Phrase

_LONGEST_NAME = 6
# A town of this size comes before a person of its name.
_GREAT_CITY = 1_000_000
_GLUED = re.compile(r"[\d_]|(?!Mac)[A-Za-z][a-z]{2}[A-Z]")
# By the finder's kinds, and by those of placeholders.
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("name", "person"), "name"),
    **dict.fromkeys(("place", "street_address"), "place"),
    **dict.fromkeys(("facility", "employer", "organisation"), "organisation"),
    "group": "demonym",
    "": "proper",
}


def is_proper(sentence: MarkedSentence, index: int) -> bool:
    """Whether the word has a capital that its place in the sentence does not explain."""
    word = sentence[index]
    if not word.capitalised or word.key in word_set("function") or word.key in TITLES:
        return False
    if word.shape == "initial":
        return index > 0 or word.key.count(".") > 1 or sentence[1].text.istitle()
    if sentence[index - 1].shape == "word" or not is_ordinary(word.key):
        return True
    return word.pos == "PROPN" and bool(index or sentence.label or sentence[1].capitalised)


def mark_titled_names(sentence: MarkedSentence) -> None:
    """Whatever follows "Ms" or "Dr" is a person, be it a placeholder."""
    for start, word in enumerate(sentence.words):
        if not (word.key in TITLES and _is_title(sentence, start) and sentence.is_free(start)):
            continue
        first = start
        while _is_title(sentence, first):
            first += 1
        end = _name_end(sentence, first, titled=True)
        held = tuple(TITLES[key] for key in sentence.keys(start, first))
        if sentence[first].key in {"and", "&"} and _is_title(sentence, first + 1):  # "Mr and Mrs X"
            surname = sentence.text(first + 2, _name_end(sentence, first + 2, titled=True))
            sentence.add(Phrase("name", start, first, start, surname.rpartition(" ")[2], held))
        elif end > first:
            text = sentence.text(first, end)
            sentence.add(Phrase("name", start, end, sentence.root(start, end), text, held))


def mark_found(sentence: MarkedSentence, *kinds: Kind) -> None:
    """One find may hold several: "Omar & Lena Haddad", "12 Via Roma, Milan"."""
    words = enumerate(sentence.words)
    finds = [word.found if word.found and _is_part(sentence, at) else None for at, word in words]
    for found, run in groupby(range(len(sentence)), finds.__getitem__):
        start, *rest = run
        if not (found and sentence.is_free(start)):
            continue
        end = start + 1 + len(rest)
        if found.kind in {"name", "place"}:
            while _is_part(sentence, start - 1) and _is_rare(sentence, start - 1):
                start -= 1
            while _is_part(sentence, end) and _is_rare(sentence, end):
                end += 1
        if found.kind != "name":
            end = max(end, _name_end(sentence, start))
        kind = _kind_of(sentence, start, end, found.kind)
        if kind and kind in kinds:
            text = sentence.text(start, end)
            if kind == "name" and end == start + 1 and _is_inverted(sentence, start):
                end = _name_end(sentence, start + 2)
                text = f"{sentence.text(start + 2, end)} {text}"
            text = text.title() if text.islower() and kind != "handle" else text
            sentence.add(Phrase(kind, start, end, sentence.root(start, end), text))


def mark_other_names(sentence: MarkedSentence) -> None:
    for start, word in enumerate(sentence.words):
        if not ((word.capitalised or word.shape == "mask") and sentence.is_free(start)):
            continue
        if word.shape == "mask" and (kind := _KINDS.get(word.stands_for)):
            end = _name_end(sentence, start) if kind == "name" else start + 1
        elif is_proper(sentence, start) and not _is_date(sentence, start):
            end = max(start + 1, _name_end(sentence, start))
            text = sentence.text(start, end)
            # The finder leaves out states, and may not have read this mention.
            size = max((place.weight for place in places_named(text)), default=0)
            is_place = size > _GREAT_CITY * is_listed(text) and not is_ordinary(text)
            is_name = is_given_name(word.key) and sentence[start - 1].key not in {"in", "near"}
            kind = _kind_of(sentence, start, end, "name") if is_name else None
            kind = "place" if is_place else kind or "proper"
        else:
            continue
        sentence.add(Phrase(kind, start, end, sentence.root(start, end), sentence.text(start, end)))


def _kind_of(sentence: MarkedSentence, start: int, end: int, found_as: str) -> Kind | None:
    """The finder errs towards names, since a scan must miss none. Here each becomes a person."""
    words, before = sentence.words[start:end], sentence[start - 1]
    kind = _KINDS.get(found_as)
    is_known = any(is_listed(word.key) or word.shape == "initial" for word in words)
    if not is_known and all(is_ordinary(word.key) or word.pos == "ADV" for word in words):
        is_introduced = kind != "name" or before.key in ROLES  # "my husband Dev"
        return kind if is_introduced and words[-1].capitalised else None
    is_person = all(is_given_name(word.key) for word in words) and before.key not in {"at", "for"}
    if kind == "organisation" and before.key == "in" and places_named(sentence.text(start, end)):
        return "place"
    if kind != "name":
        return "name" if kind == "organisation" and is_person else kind
    if meanings("fields").get(sentence.label) == "LOCATION":
        return "place"
    is_glued = _GLUED.search(words[0].text) or sentence.quote(start, end).islower()
    if len(words) == 1 and not is_known and is_glued:
        return "handle" if is_personal(words[0].text) else None
    is_thing = before.pos == "DET" or words[-1].key in word_set("thing", "street")
    is_thing = is_thing or (before.key == "at" and not is_given_name(words[0].key))
    is_term = not is_known and (before.key in {"(", "in"} or words[0].text.isupper())
    return None if is_thing or is_term else kind


def _is_rare(sentence: MarkedSentence, index: int) -> bool:
    """Whether a name beside this word takes it in."""
    word = sentence[index]
    is_plain = word.text.isupper() or _is_date(sentence, index) or is_ordinary(word.key)
    return is_proper(sentence, index) and (word.shape == "initial" or not is_plain)


def _is_part(sentence: MarkedSentence, index: int) -> bool:
    word = sentence[index]
    if not sentence.is_free(index) or word.shape in {"mark", "mask"} or word.key in {"'s", "and"}:
        return False
    # A job's title beside a name is no part of it.
    beside = (sentence[index + step].found_as for step in (-1, 1))
    is_job = word.key in word_set("rank") or word.key in ROLES
    is_title = is_job and "name" in beside and not is_listed(word.key)
    return not (is_title or (word.text.isupper() and states_abbreviated(word.text)))


def _is_inverted(sentence: MarkedSentence, start: int) -> bool:
    """ "NGUYEN, THANH", as records have it, and not a list of names."""
    is_one = sentence[start + 1].key == "," and sentence[start + 2].found is sentence[start].found
    return is_one and start == 0 and sentence[start + 3].key not in {",", "and", "&"}


def _is_title(sentence: MarkedSentence, index: int) -> bool:
    word = sentence[index]
    if word.key not in TITLES or (sentence[index - 1].shape == "number" and word.key == "ms"):
        return False
    return word.capitalised or not is_ordinary(word.key.rstrip("."))


def _is_date(sentence: MarkedSentence, index: int) -> bool:
    """June may be a name, but not "in June" or "June 3"."""
    word, before, after = sentence[index], sentence[index - 1], sentence[index + 1]
    is_dated = before.pos == "ADP" or "number" in (before.shape, after.shape)
    is_dated = is_dated or before.key in {"last", "next", "this"} or word.found_as == "date"
    return word.key in word_set("calendar") and (is_dated or not is_given_name(word.key))


def _name_end(sentence: MarkedSentence, start: int, *, titled: bool = False) -> int:
    end, particles = start, word_set("particle")
    while end - start < _LONGEST_NAME and sentence.is_free(end):
        word = sentence[end]
        joins = word.key in particles and (titled or end > start)
        joins = joins and (is_proper(sentence, end + 1) or sentence[end + 1].key in particles)
        first = titled and end == start and word.capitalised
        if not (first or joins or _goes_on(sentence, start, end)):
            break
        end += 1
    return end


def _goes_on(sentence: MarkedSentence, start: int, index: int) -> bool:
    word, before = sentence[index], sentence[index - 1]
    if word.shape == "mask":
        return word.stands_for == "person" or (index == start and word.stands_for != "number")
    if word.key == "." and len(before.text) == 2 and index == start + 1:  # "Cz. Nowak"
        return True
    if not is_proper(sentence, index) or _is_date(sentence, index):
        return False
    if index == start or before.shape == "initial":
        return True
    # Where line breaks were lost, the next sentence may follow a name with no stop between.
    starts_sentence = is_ordinary(word.key) and word.pos != "PROPN" and not word.found
    return "\n" not in word.gap and not starts_sentence
