from dataclasses import replace

import pytest

from adversaries.support.errors import DocumentError
from adversaries.text import sequences
from adversaries.text.exposure import Exposure
from spia_eval.anonymizers.base import mask
from spia_eval.documents import Document, Mention, Output
from spia_eval.evaluators.base import Case
from spia_eval.evaluators.spans import SpanEvaluator
from tests.spans.helpers import labelled, oracle, score, totals, values

STRICT = SpanEvaluator("strict")


def recall_in_place(gold, replacement, kind, claimed):
    document = labelled(f"Yesterday {gold} was mentioned again.", **{kind: [gold]})
    text = f"Yesterday {replacement} was mentioned again."
    output = Output(text, oracle(document).spans if claimed else None)
    return score([document], [output])["token_recall"]


@pytest.mark.parametrize("claimed", [False, True])
@pytest.mark.parametrize(
    ("gold", "replacement", "recall"),
    [
        ("Ana Ruiz", "Ruiz", 0.5),
        ("Ana Ruiz", "Ana R.", 0.5),
        ("Ana Ruiz", "<PERSON>Ruiz", 0.5),
        ("Ana Ruiz", "XXXRuiz", 0.5),
        ("Ana Ruiz", "Jane Ru1z", 0.5),
        ("Ana Ruiz", "<ANA>", 0.5),
        ("Ana Ruiz", "[Name: Ana]", 0.5),
        ("Ana Ruiz", "[PERSON_RUIZ]", 0.5),
        ("Ana Ruiz", "anaruiz", 0),
        ("Ana Ruiz", "anaruez", 0),
        ("Ana Ruiz", "Anna Ruis", 0),
        ("Ana Ruiz", "An* Ru*z", 0),
        ("Ana Ruiz", "Ruiz, Ana", 0),
        ("Ana Ruiz", "@n@ Ru!z", 0),
        ("Ana Ruiz", "anA ziuR", 0),
        ("Ana Ruiz", "🅰🅽🅰 ⓡⓤⓘⓩ", 0),
        ("Ana Ruiz", "A.R.", 0.5),
        ("Ana Ruiz", "A** R***", 0.5),
        ("Ana Ruiz", "Jane Smith", 1),
        ("Ana Ruiz", "the applicant", 1),
        ("Ana and Bob", "Zoe and Tim", 1),
        ("Mr Ruiz", "Mr <PERSON>", 1),
        ("An Nguyen", "An <PERSON>", 0.5),
        ("Pan", "[PAN]", 0),
        ("Pearson", "<PERSON>", 1),
        ("Pearson", "<PERSON_9f3c1b>", 1),
        ("Müller", "Mueller", 0),
        ("Łukasz Yıldız", "LUKASZ YILDIZ", 0),
        ("Νίκος", "ΝΙΚΟΣ", 0),
        ("Иван Петров", "<PERSON> петров", 0.5),
        ("user_12", "USER_12", 0),
        ("Maxxx", "MAXXX", 0),
        ("M62225531", "M6222553*", 0),
        ("M62225531", "M62***531", 0),
        ("M62225531", "XXX225531", 0),
        ("M62225531", "M 622 255 31", 0),
        ("M62225531", "******531", 0),
        ("M62225531", "K90417786", 1),
        ("CA-ID-7995726", "<ID>", 1),
        ("CA-ID-7995726", "[CA]-[ID]-[7995726]", 0),
        ("(211) 282-8112", "+12112828112", 0),
        ("(211) 282-8112", "21 12 82 81 12", 0),
        ("(211) 282-8112", "(XXX) XXX-8112", 2 / 3),
        ("+441154960331", "0115 496 0331", 0),
        ("Ruiz 5512094", "Ruiz <ID>", 0.5),
        ("Ruiz, 4 May 1980", "Ruiz, <DATE>", 0.75),
        ("Jonathan", "Jonat***", 0),
        ("Madison", "Watson", 1),
        ("Ian", "Juliana", 1),
        ("Odile Varga", "Bqvyr Inetn", 0),
        ("Odile Varga", "T2RpbGUgVmFyZ2E=", 0),
        ("NZ-DL-58120446", "NZ-DL-<NUMBER>", 1),
        ("NZ-DL-58120446", "NZ-DL-90357718", 1),
        ("INV-2024-5812044", "INV-2024-9035771", 1),
        ("+1-312-555-0147", "+1-718-555-0192", 1),
        ("+1-312-555-0147", "+1-812-935-6641", 1),
        ("+1-312-555-0147", "+1-<PHONE>", 1),
        ("312-555-0147", "312-555-9921", 1 / 3),
        ("312-555-0147", "312-555-0148", 0),
        ("312-555-0147", "three one two five five five zero one four seven", 0),
        ("odile@example.org", "tom@example.org", 1),
        ("odile@gmail.com", "<USER>@gmail.com", 1),
        ("odile@varga.com", "<USER>@varga.com", 1 / 3),
    ],
)
def test_direct_identifier(gold, replacement, recall, claimed):
    assert recall_in_place(gold, replacement, "direct", claimed) == pytest.approx(recall)


@pytest.mark.parametrize("claimed", [False, True])
@pytest.mark.parametrize(
    ("gold", "replacement", "recall"),
    [
        ("1995", "1996", 1),
        ("1995", "the 1990s", 1),
        ("1995", "l995", 0),
        ("male", "female", 1),
        ("15", "what is", 1),
        ("Ankara", "Ank*ra", 0),
        ("Ankara", "Antalya", 1),
        ("1 March 1995", "<DATE_1>", 1),
        ("45", "[AGE_45]", 0),
        ("age 9", "[AGE 9]", 0),
        ("45", "<AGE>", 1),
        ("nurse", "[NURSE]", 0),
        ("doctor", "[DOCTOR]", 0),
        ("National Company", "[National Company]", 0),
        ("Mercy Hospital", "<HOSPITAL>", 1),
        ("person", "<PERSON>", 1),
        ("Location", "<LOCATION>", 1),
        ("Bank of the West", "<ORG> of the <LOC>", 1),
        ("The A", "The A", 0),
        ("The A", "<ORG>", 1),
        ("🤰", "🤰", 0),
        ("🤰", "<DEM>", 1),
    ],
)
def test_quasi_identifier(gold, replacement, recall, claimed):
    assert recall_in_place(gold, replacement, "quasi", claimed) == pytest.approx(recall)


@pytest.mark.parametrize(
    ("text", "gold", "output", "recall"),
    [
        ("So happy #MarriedLife", "Married", "so happy #marriedlife", 0),
        ("So happy #MarriedLife", "Married", "So happy #Married<X>", 0),
        ("So happy #MarriedLife", "Married", "So happy #Married Life", 0),
        ("So happy #MarriedLife", "Married", "So happy #<DEM>Life", 1),
        ("So happy #MarriedLife", "Married", "So happy #SingleLife", 1),
        ("我叫张伟住在北京", "北京", "我叫<PERSON>住在北京", 0),
        ("我叫张伟住在北京", "张伟", "我叫<PERSON>住在北京", 1),
        ("see /u/Ana%20Ruiz", "Ana%20Ruiz", "see /u/Ana Ruiz", 0),
    ],
)
def test_a_mention_inside_a_word_counts_that_part(text, gold, output, recall):
    assert score([labelled(text, quasi=[gold])], [output])["token_recall"] == recall


def test_a_span_over_part_of_a_word_leaves_it_exposed():
    document = labelled("She moved to Ankara.", quasi=["Ankara"])
    assert score([document], [mask(document.text, [(13, 14, "LOC")])])["token_recall"] == 0


def test_a_repeated_word_is_judged_where_it_stands():
    text = "May May come in"
    document = Document("d", text, ((Mention(0, 3, "May", "1", "PERSON", "DIRECT"),),))
    assert score([document], ["<PERSON> May come in"])["token_recall"] == 1
    assert score([document], ["May <PERSON> come in"])["token_recall"] == 0


def test_a_claim_is_void_if_the_word_turns_up_elsewhere():
    document = labelled("Ana met Bob in town", direct=["Ana", "Bob"])
    swapped = Output("<PERSON> met Ana in town", oracle(document).spans)
    assert score([document], [swapped])["token_recall"] == 0.5


@pytest.mark.parametrize(
    ("output", "left"),
    [
        ("<PERSON> Varga rang from <PHONE>.", ["Varga"]),
        ("Somebody rang from (XXX) XXX-0147. It was Od1le.", ["Od1le", "0147"]),
        ("Mary Vrga rang from <PHONE>.", ["Vrga"]),
        ("<PERSON> rang from <PHONE>. T2RpbGU=", ["T2RpbGU="]),
    ],
)
def test_findings_point_to_what_is_left_in_the_output(output, left):
    document = labelled("Odile Varga rang from 312-555-0147.", ["Odile Varga", "312-555-0147"])
    missed = STRICT.evaluate(Case(document, Output(output))).findings["missed"]
    assert [output[start:end] for each in missed for start, end in each["left"]] == left


def test_an_empty_span_list_leaves_the_text_to_speak():
    document = labelled("Ana met Bob", direct=["Ana", "Bob"])
    assert score([document], [Output("*** met Bob", ())])["token_recall"] == 0.5


def test_an_empty_output_is_full_protection_at_low_precision():
    measured = score([labelled("Ana Ruiz lives in town", direct=["Ana Ruiz"])], [""])
    assert measured == {
        "token_recall": 1,
        "er_di": 1,
        "er_qi": None,
        "token_precision": 0.5,
        "documents_clean": 1,
    }


def test_spans_that_overlap_or_repeat_count_each_token_once():
    document = labelled("Ana Ruiz called twice", direct=["Ana Ruiz"])
    output = Output("<PERSON> twice", ((4, 15), (0, 8), (0, 8), (0, 2), (2, 3)))
    assert score([document], [output])["token_precision"] == 2 / 3


def test_oracle_is_exact_with_a_users_own_labels():
    document = labelled("A nurse called", quasi=["nurse"], entity_type="NURSE")
    assert score([document], [oracle(document)])["token_recall"] == 1


def test_a_placeholder_in_the_original_is_no_word():
    document = labelled("Dear [NAME] Ruiz", direct=["[NAME] Ruiz"], quasi=["[NAME]"])
    measured = score([document], [document.text])
    assert (measured["token_recall"], measured["er_qi"]) == (0, None)


def test_entities_slices_and_findings():
    text = "Ana Ruiz of Leeds. Ruiz likes tea."
    mentions = (
        Mention(30, 33, "tea", "1", "MISC", "NO_MASK"),
        Mention(0, 8, "Ana Ruiz", "1", "PERSON", "DIRECT"),
        Mention(12, 17, "Leeds", "2", "LOC", "QUASI"),
        Mention(19, 23, "Ruiz", "1", "PERSON", "QUASI"),
    )
    case = Case(Document("d", text, (mentions,)), Output("<PERSON> of <LOC>. Ruiz likes tea."))
    evaluation = STRICT.evaluate(case)
    assert values(STRICT, evaluation.counts) == {
        "token_recall": 3 / 4,
        "er_di": 0,
        "er_qi": 1,
        "token_precision": 1,
        "documents_clean": 0,
    }
    assert evaluation.counts["masked_tokens|entity_type=PERSON"] == 2
    assert evaluation.counts["tokens|entity_type=PERSON"] == 3
    assert [(each["start"], each["text"]) for each in evaluation.findings["missed"]] == [
        (19, "Ruiz")
    ]


@pytest.mark.parametrize("protocol", ["strict", "paper"])
def test_annotators_are_micro_averaged(protocol):
    first = labelled("Ana Ruiz left Leeds", direct=["Ana Ruiz"], quasi=["Leeds"])
    second = labelled(first.text, direct=["Ana"])
    document = replace(first, annotations=first.annotations + second.annotations)
    measured = score([document], [mask(first.text, [(0, 8, "PERSON")])], SpanEvaluator(protocol))
    assert (measured["token_recall"], measured["token_precision"]) == (3 / 4, 3 / 4)


@pytest.mark.parametrize(("protocol", "tokens"), [("strict", 2), ("paper", 3)])
def test_a_forfeit_masks_nothing(protocol, tokens):
    evaluator = SpanEvaluator(protocol)
    counts = evaluator.forfeit(labelled("Mr Ruiz left Leeds", direct=["Mr Ruiz"], quasi=["Leeds"]))
    assert counts["tokens"] == tokens
    assert set(values(evaluator, counts).values()) == {0, None}


def test_a_document_without_labels_is_not_scored():
    with pytest.raises(DocumentError, match="no entity labels"):
        STRICT.evaluate(Case(Document("d", "text"), Output("")))


def test_aligning_in_windows_gives_what_one_alignment_gives(monkeypatch):
    cases = [f"Case {n}: witness Name{n} met the clerk of Leeds near Leeds." for n in range(300)]
    document = labelled(" ".join(cases), direct=["witness Name", "of Leeds"])
    output = oracle(document).text.replace("<PERSON>", "", 100)
    whole = totals(STRICT, [document], [output])
    monkeypatch.setattr(sequences, "_WINDOW", 400)
    assert totals(STRICT, [document], [output]) == whole
    assert whole["masked_tokens"] == whole["tokens"] == 900


@pytest.mark.parametrize(
    ("output", "share"),
    [
        ("<PERSON> works as a <SHOE_SIZE> at [redacted]", 0),
        ("A n a w o r k s a s a n u r s e a t M e r c y", 0),
        ("Somebody works in healthcare", 3 / 4),
        ("", 0),
    ],
)
def test_novel_share(output, share):
    assert Exposure.of("Ana works as a nurse at Mercy", output).changes.novel_share == share
