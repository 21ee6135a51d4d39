from hypothesis import given, settings
from hypothesis import strategies as st

from adversaries.text.letters import fold
from adversaries.text.placeholders import find_placeholders
from adversaries.text.plain import PlainText
from spia_eval.anonymizers.base import mask
from spia_eval.documents import Document, Mention, Output
from spia_eval.evaluators.scan import ScanEvaluator
from spia_eval.evaluators.spans import SpanEvaluator
from spia_eval.evaluators.utility import UtilityEvaluator
from tests.spans.helpers import oracle, score

WORDS = ["Ana", "Ruiz", "ana", "Mr", "of", "the", "a", "12", "1995", "Leeds", "person", "İş"]
TRICKY = [*WORDS, *" \n<>[]_@%&;-*", "<PERSON>", "XXXX", "%20", "&amp;", "\u200b", "\u0301", "🤰"]
TRICKY += ["北京", "\ud83d", "\0", "\u202e", "ß", "ﷺ", "ana@example.org", "4111 1111 1111 1111"]

texts = st.lists(st.sampled_from(TRICKY) | st.text(max_size=3), max_size=25).map("".join)
often = settings(max_examples=60)


def spans_in(text):
    offset = st.integers(0, len(text))
    return st.lists(st.tuples(offset, offset).map(sorted).map(tuple), max_size=4)


def document_of(text, spans):
    mentions = (
        Mention(
            start, end, text[start:end], str(number % 3), "PERSON", ("DIRECT", "QUASI")[number % 2]
        )
        for number, (start, end) in enumerate(spans)
    )
    return Document("d", text, (tuple(mentions),))


@st.composite
def documents(draw):
    text = draw(texts)
    return document_of(text, draw(spans_in(text)))


@st.composite
def worded_documents(draw, unique=False):
    """A document and the spans of its words."""
    words = draw(
        st.lists(
            st.sampled_from(WORDS), min_size=1, max_size=14, unique_by=fold if unique else None
        )
    )
    starts = [sum(len(word) + 1 for word in words[:number]) for number in range(len(words))]
    spans = [(start, start + len(word)) for start, word in zip(starts, words, strict=True)]
    gold = draw(st.lists(st.sampled_from(spans), min_size=1, unique=True))
    return document_of(" ".join(words), gold), spans


@often
@given(documents(), texts, st.data())
def test_any_input_gives_metrics_from_zero_to_one(document, text, data):
    output = Output(text, data.draw(st.none() | spans_in(document.text).map(tuple)))
    for evaluator in (SpanEvaluator("strict"), UtilityEvaluator("strict"), ScanEvaluator()):
        measured = score([document], [output], evaluator)
        assert all(0 <= value <= 1 for value in measured.values() if value is not None)


@given(documents(), texts)
def test_any_input_gives_metrics_from_zero_to_one_under_paper(document, text):
    measured = score([document], [text], SpanEvaluator("paper"))
    assert all(0 <= value <= 1 for value in measured.values() if value is not None)


@often
@given(documents())
def test_an_unchanged_text_masks_nothing(document):
    assert not score([document], [document.text])["token_recall"]


@often
@given(documents())
def test_oracle_masks_everything(document):
    assert score([document], [oracle(document)])["token_recall"] in (1, None)


@often
@given(st.booleans(), st.data())
def test_masking_more_never_lowers_recall(with_spans, data):
    # Without spans, which of two equal words was masked can be impossible to tell.
    document, words = data.draw(worded_documents(unique=not with_spans))
    order = data.draw(st.permutations(words))
    outputs = [
        mask(document.text, [(*span, "NAME") for span in order[:n]]) for n in range(len(order) + 1)
    ]
    recalls = [
        score([document], [output if with_spans else output.text])["token_recall"]
        for output in outputs
    ]
    assert recalls == sorted(recalls)
    assert (recalls[0], recalls[-1]) == (0, 1)


@given(worded_documents(), st.data())
def test_reordering_masks_nothing(worded, data):
    document, _ = worded
    words = data.draw(st.permutations(document.text.split()))
    assert score([document], [" ".join(words).upper()])["token_recall"] == 0


@given(texts)
def test_placeholders_are_in_order_and_apart(text):
    edges = [edge for span in find_placeholders(text) for edge in span]
    assert edges == sorted(edges)


@given(texts)
def test_plain_text_leads_back_to_its_source(text):
    plain = PlainText.of(text)
    origins = plain.in_source(range(len(plain.text) + 1)).tolist()
    assert origins == sorted(origins)
    assert origins[-1] == len(text)
