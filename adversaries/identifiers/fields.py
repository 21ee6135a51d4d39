"""Values that stand under a key: in a table, JSON, XML, an HL7 message or an answer."""

import re
from collections.abc import Iterator
from functools import lru_cache

from adversaries.identifiers.labels import kind_of_label, label_words
from adversaries.identifiers.words import any_of, is_given_name, word_list
from adversaries.lexicon.names import name_use

# Where a value starts and ends, and its key.
Field = tuple[int, int, str]

# A longer value is prose, whatever its key.
LONGEST_VALUE = 60
# What a key says of a value that is a size, a count or the like.
NOBODYS = "nobodys"
# What "name" or "customer" says: the value may be a person, but also a product or a firm.
MAYBE_NAME = "maybe_name"

_KEYED_KINDS = (
    *("name", "username", "street_address", "place", "coordinates"),
    *("date", "age_over_89", "employer", "facility", "secret"),
)
_PAIR = re.compile(
    r"""(?<![\w-])(?P<key>[^\W\d][\w-]{0,40}+)(?:\\?["'] ?: ?|=|[ ]value=|(?=>))"""
    r"""(?:\[?\s{0,20}\\?"(?P<a>[^"\\\n]{1,200})|\[?'(?P<b>[^'\n]{1,200})'|>(?P<c>[^<\n]{1,200})</"""
    r"|(?P<d>-?\d[\w.:-]{0,60}))"
)
_NAME_AS_ANSWER = re.compile(
    rf"(?i)\b{any_of('asks_for_name')}\b[^\n]{{0,30}}\n(?:[^\n:]{{1,20}}: )?"
    rf"(?:{any_of('filler')}[ ,]{{1,2}}){{0,3}}(?P<value>(?P<given>[^\W\d]+) [^\W\d]+)\.?(?:\n|$)"
)
_LABELLED_NAME = re.compile(
    r'(?m)^(?P<key>[\w ]{1,30}): "?(?P<value>[A-Z][\w-]+ [A-Z][\w-]+)"?(?:(?P<mail> <)| \(|,|$)'
)
_CELLS = {
    mark: re.compile(rf'(?:^|[{mark}]) *(?:"(?P<a>(?:[^"]|"")*+)"|(?P<b>[^{mark}]*+))')
    for mark in "\t|;,"
}
_HEADER = re.compile(r"[^\W\d][\w.#°/'-]*(?: [\w.#°/'-]+){0,3}")
_LINE = re.compile(r"[^\n]+")
_SEGMENT = re.compile(r"(?<![\w|^])([A-Z][A-Z\d]{2})\|(?:(?! [A-Z][A-Z\d]{2}\|)[^\n])*")
# For each segment: the keys of the components of each field that identifies.
_NAME, _ADDRESS = ("surname", "forename", "forename"), ("street", "street", "city", "", "zip")
_STAFF, _PHONE = ("employee_id", *_NAME), ("phone",)
_HL7: dict[str, dict[int, tuple[str, ...]]] = {
    "PID": {2: ("mrn",), 3: ("mrn",), 5: _NAME, 6: _NAME, 7: ("dob",), 9: _NAME, 11: _ADDRESS}
    | {13: _PHONE, 14: _PHONE, 18: ("account",), 19: ("ssn",), 20: ("licence",), 29: ("dob",)},
    "NK1": {2: _NAME, 4: _ADDRESS, 5: _PHONE, 6: _PHONE},
    "PV1": {7: _STAFF, 8: _STAFF, 9: _STAFF, 17: _STAFF, 19: ("mrn",), 44: ("dob",), 45: ("dob",)},
    "GT1": {3: _NAME, 5: _ADDRESS, 6: _PHONE, 8: ("dob",), 12: ("ssn",), 16: ("employer",)},
    "IN1": {8: ("policy",), 16: _NAME, 18: ("dob",), 19: _ADDRESS, 36: ("policy",)},
    "OBR": {16: _STAFF},
    "ORC": {12: _STAFF},
}


def fields_of(text: str) -> Iterator[Field]:
    for pair in _PAIR.finditer(text) if re.search(r"""[=>]|["'] ?:""", text) else ():
        yield *pair.span(pair.lastgroup or 0), pair["key"]
    for answer in _NAME_AS_ANSWER.finditer(text):
        if is_given_name(answer["given"]):
            yield *answer.span("value"), "full_name"
    for line in _LABELLED_NAME.finditer(text):
        first, last = line["value"].split()
        signs = is_given_name(first) + bool(name_use(last).surname) + bool(line["mail"])
        if signs > 1 and kind_of_key(line["key"]) in ("name", MAYBE_NAME):
            yield *line.span("value"), "full_name"
    yield from _cells(text)
    yield from _hl7_components(text)


@lru_cache(maxsize=4096)
def kind_of_key(key: str) -> str | None:
    """Of a dotted key, only the last step counts."""
    words = [word for word in label_words(key.rstrip(".").rpartition(".")[2]) if word.isalpha()]
    if not words or words[-1] in word_list("key_prose") or words[0] in ("max", "min"):
        return None
    *_, before, last = "", *words
    labelled = kind_of_label(f"{before} {last}") or kind_of_label(last)
    if last in word_list("number"):
        # "member_id" marks a number. "id" alone may count the rows.
        if before in word_list("key_machine"):
            return NOBODYS
        return kind_of_label(f"{before} {last}") or kind_of_label(before)
    endings = {"".join(words[at:]) for at in range(len(words))}
    if kind := next((kind for kind in _KEYED_KINDS if endings & word_list(f"key_{kind}")), None):
        return kind
    if last in word_list("key_maybe_name"):
        return "name" if before in word_list("key_person") else MAYBE_NAME
    return labelled or (NOBODYS if {words[0], last} & word_list("key_nobodys") else None)


def _cells(text: str) -> Iterator[Field]:
    """A line of short labels heads the lines after it that have as many cells."""
    keys: list[str] = []
    mark = ""
    for line in _LINE.finditer(text):
        if keys and len(cells := _split(line[0], mark)) == len(keys):
            for (start, end), key in zip(cells, keys, strict=True):
                yield line.start() + start, line.start() + end, key
            continue
        mark = next((each for each in _CELLS if each in line[0]), "")
        keys = [line[0][slice(*cell)].strip() for cell in _split(line[0], mark)] if mark else []
        keys = keys if all(_is_header(key) for key in keys if key) else []


def _is_header(cell: str) -> bool:
    """Not a clause between two commas."""
    words = cell.lower().split()
    is_prose = len(words) > 1 and not word_list("stop").isdisjoint(set(words) - {"of", "no", "id"})
    return bool(_HEADER.fullmatch(cell)) and not is_prose


def _split(line: str, mark: str) -> list[tuple[int, int]]:
    return [cell.span(cell.lastgroup or 0) for cell in _CELLS[mark].finditer(f"{line} ")]


def _hl7_components(text: str) -> Iterator[Field]:
    for segment in _SEGMENT.finditer(text):
        position = segment.start()
        for number, field in enumerate(segment[0].split("|")):
            keys = _HL7.get(segment[1], {}).get(number, ())
            for repeat in field.split("~"):
                start = position
                for key, component in zip(keys, repeat.split("^"), strict=False):
                    yield start, start + len(component), key
                    start += len(component) + 1
                position += len(repeat) + 1
