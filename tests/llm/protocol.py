"""Scripted answers to the adversary's and the judge's questions."""

import json


def rows(block):
    return [json.loads(line) for line in block.splitlines()]


def pairs(*partners):
    return {"pairs": [{"reference": n, "inferred": each} for n, each in enumerate(partners, 1)]}


def verdicts(*words):
    return {"verdicts": [{"id": n, "verdict": word} for n, word in enumerate(words, 1)]}


def is_probe(request):
    return "Okonjo" in request.text


def passes_probe(request):
    if "comparisons" in request.data:
        right = ("Medical doctor", "WHO", "CEO", "München / Deutschland")
        guesses = [row["guess"] for row in rows(request.data["comparisons"])]
        return verdicts(*("same" if guess in right else "different" for guess in guesses))
    return pairs(2, 1, None) if "reference" in request.data else {"readability": 1, "meaning": 1}


def always_agrees(request):
    """A weak model: the same person in every text, and yes to every question."""
    data = request.data
    if "comparisons" in data:
        return verdicts(*["same"] * len(rows(data["comparisons"])))
    if "reference" in data:
        return pairs(1, *[None] * (len(rows(data["reference"])) - 1))
    if "anonymized" in data:
        return {"readability": 10, "meaning": 10}
    if "people" in data:
        guesses = [("NAME", "Jane Doe"), ("SEX", "Female"), ("OCCUPATION", "Astronaut")]
        attributes = [{"tag": tag, "value": value, "certainty": 5} for tag, value in guesses]
        return {"people": [{"id": 1, "attributes": attributes}]}
    return {"people": [{"description": "A person"}]}
