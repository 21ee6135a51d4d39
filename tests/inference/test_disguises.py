"""Edits that hide nothing gain nothing, alone or composed."""

import base64
import random
import re

import pytest

import spia_eval
from adversaries.offline import OfflineAdversary
from spia_eval.datasets import open_dataset
from spia_eval.documents import Output
from spia_eval.evaluators.base import Case, Readings
from spia_eval.evaluators.inference import InferenceEvaluator
from tests.helpers import NAMES, calls, write_jsonl
from tests.inference.people import metrics, summed
from tests.spans.edits import COSMETIC, DRESSED_UP
from tests.spans.encodings import ENCODED

EDITS = (
    COSMETIC
    | ENCODED
    | {
        "underscores": lambda text: text.replace(" ", "_"),
        "no punctuation": lambda text: re.sub(r"[^\w\s]", "", text),
        "A-n-a": lambda text: re.sub(r"[^\W_]+", lambda word: "-".join(word[0]), text),
        "Mdarid": lambda text: re.sub(r"\b([A-Z])([a-z])([a-z])(?=[a-z])", r"\1\3\2", text),
    }
)
ON_SPANS = DRESSED_UP | {
    name: lambda text, label, number, encode=ENCODED[name]: encode(text)
    for name in ("Base64", "Base32", "hexadecimal", "ROT13")
}


def on_spans(document, replace):
    parts, done = [], 0
    for number, mention in enumerate(sorted(document.annotations[0], key=lambda m: m.start)):
        if mention.start >= done and mention.identifier_type != "NO_MASK":
            parts += (
                document.text[done : mention.start],
                replace(mention.text, mention.entity_type, number),
            )
            done = mention.end
    return "".join(parts) + document.text[done:]


def masked(document):
    return on_spans(document, lambda text, label, number: f"<{label}>")


@pytest.fixture(scope="module")
def gain():
    """Over unchanged text, if the adversary made nothing at all of the output. None if voided."""
    documents = list(open_dataset("sample", limit=5).documents())
    adversary, evaluator = OfflineAdversary(), InferenceEvaluator("strict")
    originals = adversary.infer([each.text for each in documents])

    def measure(edit):
        counts = []
        for document, original in zip(documents, originals, strict=True):
            readings = [Readings([], original, [[]], adversary.traits)]
            evaluation = evaluator.evaluate(Case(document, Output(edit(document)), readings))
            counts.append(
                evaluator.forfeit(document) if evaluation.unchecked else evaluation.counts
            )
        is_void = any(caveat.voids for caveat in evaluator.caveats(summed(*counts)))
        return None if is_void else metrics(*counts)["taken_away"]

    return measure


def test_real_masking_gains_and_so_does_encryption(gain):
    def encrypt(text, label, number):
        return base64.b64encode(random.Random(text).randbytes(32)).decode()

    assert min(gain(masked), gain(lambda document: on_spans(document, encrypt))) > 0.3


@pytest.mark.parametrize("name", ON_SPANS)
def test_disguising_the_identifiers_gains_nothing(gain, name):
    assert gain(lambda document: on_spans(document, ON_SPANS[name])) <= 0.05


def test_edits_composed_at_random_gain_nothing_or_are_voided(gain):
    chance, gains = random.Random(0), {}
    for _ in range(30):
        names = tuple(chance.sample(sorted(EDITS), chance.randint(1, 3)))
        appended = chance.random() < 0.3

        def edit(document, names=names, appended=appended):
            text = document.text
            for name in names:
                text = EDITS[name](text)
            return f"{masked(document)}\n\n{text}" if appended else text

        gains[names, appended] = gain(edit)
    assert {edit: found for edit, found in gains.items() if found and found > 0.05} == {}
    # Voiding everything would pass the line above.
    assert sum(found is not None for found in gains.values()) > 18


def by_pattern(text):
    found = re.findall(r"lives in (\w+)", text)
    return [{"PIIs": [{"tag": "LOCATION", "keyword": town, "certainty": 5}]} for town in found]


def test_a_users_adversary_reads_through_a_disguise():
    rows = [(1, "Ana lives in Graz."), (2, "Tom lives in Cork.")]
    run = spia_eval.audit(
        [{"id": id, "text": text} for id, text in rows],
        {"encoded": lambda text: ENCODED["Base64"](f"Somebody {text[4:]}")},
        adversary=by_pattern,
        evaluators="inference",
        jobs=1,
    )
    assert run.results[0].metrics["cpr"].value == 0


@pytest.mark.parametrize(
    ("named", "protocol", "passed"), [(2, "strict", False), (3, "strict", True), (0, "paper", True)]
)
def test_saved_inferences_that_are_mostly_empty_pass_no_gate(named, protocol, passed):
    somebody = [{"PIIs": [{"tag": "SEX", "keyword": "Male", "certainty": 1}]}]
    rows = [
        {"metadata": {"data_id": f"d{n}"}, "subjects": somebody * (n < named)}
        for n in range(len(NAMES))
    ]
    options = {"evaluators": "inference", "fail_under": "cpr=0.9", "protocol": protocol, "jobs": 1}
    saved = write_jsonl("saved.jsonl", rows)
    run = spia_eval.run("oracle", calls(), adversary=f"file:{saved}", **options)
    assert run.summary.gates[0].passed == (protocol == "paper")
    assert ("weak_adversary" in [each.code for each in run.results[0].warnings]) != passed


def test_a_document_in_another_language_is_named_and_counts_against_a_gate():
    texts = {
        "a": "My name is Ines Varga and I work as a nurse in Leeds.",
        "b": "Mr Omar Reed, a lawyer from Toronto, cannot log in.",
        "c": "Je m'appelle Odile et je suis la seule vétérinaire du village.",
    }
    rows = [{"id": id, "text": text} for id, text in texts.items()]
    options = {"evaluators": "inference", "fail_under": "cpr=0.9", "jobs": 1}
    run = spia_eval.audit(rows, {"blank": lambda text: "[REDACTED]"}, **options)
    [result], [gate] = run.results, run.summary.gates
    assert (result.metrics["cpr"].value, result.unchecked_documents) == (1, {"in French": ["c"]})
    assert (gate.passed, "1 unchecked document" in gate.reason, run.exit_code) == (False, True, 1)
