"""A small corpus of fictional people, and a method that leaves nothing of them."""

import spia_eval
from tests.helpers import NAMES

TOPICS = ("a late parcel", "the broken lamp", "my refund", "a second key", "our bill", "the roof")
CARDS = (
    *("4012 8888 8888 1881", "5105 1051 0510 5100", "6011 0009 9013 9424"),
    *("3530 1113 3330 0000", "4000 0566 5566 5556", "5200 8282 8282 8210"),
)
PHONES = ("202-555-0143", "312-555-0178", "415-555-0119", "617-555-0164", "808-555-0127")
PEOPLE = [
    {
        "name": name,
        "phone": (*PHONES, "907-555-0185")[n],
        "email": f"{('heron', 'quokka', 'marten', 'ibex', 'tapir', 'oriole')[n]}{n}7@example.org",
        "card": CARDS[n],
    }
    for n, name in enumerate(NAMES)
]


def ticket(person, topic):
    return (
        "Hello, my name is {name} and I am writing about {topic}. You can call me on {phone} or "
        "write to {email}. I paid with the card {card}."
    ).format(**person, topic=topic)


TEXTS = [ticket(person, topic) for person, topic in zip(PEOPLE, TOPICS, strict=True)]
ROWS = [{"id": f"t{n}", "text": text} for n, text in enumerate(TEXTS)]


def masked(text):
    for person in PEOPLE:
        for kind, value in person.items():
            text = text.replace(value, f"<{kind.upper()}>")
    return text


def adding(words, to):
    """A method that masks everything, and then adds these words to the texts that hold `to`."""
    return lambda text: masked(text) + f" Also {words} said so." * (to in text)


def audit(rows, methods=(), **options):
    usual = {"evaluators": "scan", "fail_under": "safe_harbor_removed=1", "jobs": 1}
    return spia_eval.audit(rows, methods, **usual | options)


def passing(run):
    return [gate.method for gate in run.summary.gates if gate.passed]


def warning_codes(result):
    return {each.code for each in result.warnings}
