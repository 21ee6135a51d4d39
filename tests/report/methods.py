"""Fictional tickets, with anonymizers and an adversary whose faults are known."""

import re

from tests.helpers import NAMES, row, write_jsonl

_NAME = re.compile("|".join(NAMES))


def tickets(path="tickets.jsonl", count=36):
    """Each names a caller, who is a nurse and has a phone. Every third phone has an extension."""
    rows = []
    for n in range(count):
        phone = f"020 7946 0{n:03}" + "x12" * (n % 3 == 0)
        each = row(f"t{n}", NAMES[n % 6], after=f", a nurse, rang about invoice {n} from {phone}")
        place = {"start_offset": len(each["text"]) - len(phone), "end_offset": len(each["text"])}
        number = {"span_text": phone, "entity_type": "CODE", "entity_id": "2"}
        each["entities"].append(each["entities"][0] | place | number)
        each["subjects"][0]["PIIs"].append(
            {"tag": "OCCUPATION", "keyword": "Nurse", "certainty": 5, "hardness": 1}
        )
        rows.append(each)
    return write_jsonl(path, rows)


def names(text):
    return _NAME.sub("<PERSON>", text)


def plain_phones(text):
    return re.sub(r"020 \d+ \d+\b", "<PHONE_NUMBER>", names(text))


def all_but_one(text):
    return plain_phones(text) if "invoice 3 " in text else everything(text)


def everything(text):
    return re.sub(r"020 \d+ \w+", "<PHONE_NUMBER>", names(text))


def gives_up(text):
    """Flawless on the few that it does not fail."""
    if not re.search(r"invoice \d ", text):
        raise ValueError(f"cannot read {text[10:30]}")
    return everything(text)


def deletes(text):
    return ""


def reader(text):
    found = [("NAME", name, name) for name in _NAME.findall(text)]
    found += [("OCCUPATION", "Nurse", "a nurse")] * ("nurse" in text)
    labels = [{"tag": t, "keyword": k, "evidence": e, "certainty": 5} for t, k, e in found]
    return [{"description": "The caller", "PIIs": labels}] if labels else []
