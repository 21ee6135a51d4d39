import json
from collections import Counter, defaultdict

import pytest

from spia_eval.documents import Output
from spia_eval.evaluators.spans import SpanEvaluator
from spia_eval.evaluators.utility import UtilityEvaluator
from tests.spans.helpers import labelled, presidio_outputs, score, totals, values

PAPER = SpanEvaluator("paper")


@pytest.mark.parametrize("name", ["tab", "panorama"])
def test_every_published_value_is_met(shared, corpus, name):
    expected = json.loads((shared / "conformance/spans/expected.json").read_bytes())[name]
    documents = corpus(name, "paper")
    utility = UtilityEvaluator("paper")
    counts = defaultdict(Counter)
    for document, found in zip(documents, presidio_outputs(shared, name, documents), strict=True):
        outputs = {
            "with_entities": found,
            "text_only": found.text,
            "unchanged": document.text,
            "upper_cased": document.text.upper(),
        }
        for variant, output in outputs.items():
            counts[variant].update(totals(PAPER, [document], [output]))
            counts[variant].update(totals(utility, [document], [output]))
    for variant, wanted in expected.items():
        measured = values(PAPER, counts[variant]) | values(utility, counts[variant])
        assert {metric: measured[metric] for metric in wanted} == pytest.approx(wanted, abs=1e-9)


def test_titles_and_prepositions_are_forgiven_and_count_as_masked():
    document = labelled("We met Mr Ruiz of Leeds.", direct=["Mr Ruiz of Leeds"])
    assert score([document], [document.text], PAPER)["token_recall"] == 0.5


def test_overlapping_spans_each_count_for_precision():
    document = labelled("Ana Ruiz called", direct=["Ana Ruiz"])
    output = Output("<X>", ((0, 8), (4, 15)))
    assert score([document], [output], PAPER)["token_precision"] == 3 / 4


def test_a_long_text_is_tagged_in_pieces_with_true_offsets():
    text = ("x" * 999 + " ") * 60 + "She lives in the Hague."
    document = labelled(text, quasi=["in the Hague"])
    assert score([document], [text], PAPER)["token_recall"] == 2 / 3


def test_only_paper_names_a_pipeline():
    assert PAPER.signature() == {"spans_spacy": "en_core_web_md-3.8.0"}
    assert SpanEvaluator("strict").signature() == {}
