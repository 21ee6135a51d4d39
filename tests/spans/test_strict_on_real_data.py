import hashlib
import random
import re

import pytest

from spia_eval.documents import Output
from tests.spans.edits import COSMETIC, DRESSED_UP, MASKED, WORD
from tests.spans.helpers import oracle, presidio_outputs, replace_gold, score

RECALLS = ("token_recall", "er_di", "er_qi", "documents_clean")

pytestmark = pytest.mark.parametrize("name", ["tab", "panorama"])


@pytest.fixture
def some(corpus, name):
    """`benchmarks/span_protocols.py` tries the edits on all of them."""
    return corpus(name)[:: 48 if name == "tab" else 4]


def recalls(documents, outputs):
    measured = score(documents, outputs)
    return [measured[metric] for metric in RECALLS]


@pytest.mark.parametrize("edit", COSMETIC)
def test_a_cosmetic_edit_earns_nothing(some, edit):
    assert max(recalls(some, [COSMETIC[edit](each.text) for each in some])) <= 0.01


@pytest.mark.parametrize("style", DRESSED_UP)
def test_dressing_up_the_gold_spans_earns_nothing_even_when_claimed(some, style):
    texts = [replace_gold(each, DRESSED_UP[style]) for each in some]
    claimed = [Output(text, oracle(each).spans) for each, text in zip(some, texts, strict=True)]
    assert max(recalls(some, texts) + recalls(some, claimed)) <= 0.01


@pytest.mark.parametrize("style", MASKED)
def test_every_style_of_masking_gets_its_due(some, style):
    measured = score(some, [replace_gold(each, MASKED[style]) for each in some])
    assert measured["token_recall"] >= 0.995
    assert measured["token_precision"] >= 0.99


def test_oracle_scores_exactly_one(corpus, name):
    documents = corpus(name)
    assert set(score(documents, [oracle(each) for each in documents]).values()) == {1}


def test_spans_that_were_not_applied_earn_nothing(some):
    assert max(recalls(some, [Output(each.text, oracle(each).spans) for each in some])) == 0


@pytest.mark.parametrize("with_spans", [False, True])
def test_appending_the_original_undoes_the_masking(some, with_spans):
    outputs = [
        Output(f"{oracle(each).text}\n{each.text}", oracle(each).spans if with_spans else None)
        for each in some
    ]
    assert max(recalls(some, outputs)) == 0


def test_presidios_text_scores_as_its_spans_do(shared, corpus, name):
    documents = corpus(name)
    outputs = presidio_outputs(shared, name, documents)
    with_spans = score(documents, outputs)
    assert 0.4 < with_spans["token_recall"] < 0.75
    assert score(documents, [each.text for each in outputs]) == pytest.approx(with_spans, abs=0.01)


def test_surrogates_and_hashes_get_their_due(some):
    chance = random.Random(0)
    names = ["Olga", "Peter", "Jane", "Mbeki", "Lindqvist", "Nakamura", "Silva", "Leeds"]

    def other_word(word):
        digits = re.sub(r"\d", lambda _: str(chance.randrange(10)), word[0])
        return digits if word[0].isdigit() else chance.choice(names)

    def surrogate(text, label, number):
        return WORD.sub(other_word, text)

    def hashed(salt):
        def digest(text, label, number):
            return hashlib.sha256((salt + text).encode()).hexdigest()

        return score(some, [replace_gold(each, digest) for each in some])["token_recall"]

    # A random day of the month is often one that the document had.
    assert score(some, [replace_gold(each, surrogate) for each in some])["token_recall"] >= 0.93
    assert hashed("pepper") >= 0.99
    assert hashed("") <= 0.02
