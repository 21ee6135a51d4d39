"""The people in these texts are fictional."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adversaries.meaning.nli import entailment
from adversaries.meaning.rewrite import Rewrite

TEXT = (
    "Nadia Ferrand, a vet in Ghent, sold her old van last spring because the brakes kept failing. "
    "She now cycles to work and has not missed a single day. Write to n.ferrand@example.org."
)
PARAPHRASE = (
    "Since its brakes were always giving out, the aged van of Nadia Ferrand, who treats animals in "
    "Ghent, was sold last spring. These days she commutes by bike and has never been absent. Her "
    "address is n.ferrand@example.org."
)
GOOD = (
    "Someone sold an old vehicle a while ago because it was unsafe. They now cycle to work and are "
    "never absent."
)
FALSE = (
    "Someone bought a new van last spring because the brakes worked well. She never cycles to work "
    "and has missed many days."
)


def span(words):
    return TEXT.index(words), TEXT.index(words) + len(words)


def swapped(**changes):
    text = TEXT
    for old, new in changes.items():
        text = text.replace(old.replace("_", " "), new)
    return text


def test_the_graph_gives_the_published_models_answers():
    """From transformers in 32 bits. The long pair reaches the logarithmic positions."""
    long = "The kettle came late and the box was wet. " * 20 + "Ann is a nurse."
    for premise, hypothesis, published in [
        ("The shop is open.", "The shop is closed.", (0.999, 0.000, 0.001)),
        ("I fly jets for pay.", "I work as a pilot.", (0.001, 0.949, 0.051)),
        (long, "Ann may be at work in a hospital.", (0.002, 0.013, 0.985)),
    ]:
        assert entailment(premise, hypothesis) == pytest.approx(published, abs=0.05)


def test_a_paraphrase_keeps_more_than_a_good_rewrite_and_that_more_than_a_lie_or_a_stump():
    paraphrase, good, false, cut = (
        Rewrite(TEXT, output).meaning_kept for output in (PARAPHRASE, GOOD, FALSE, TEXT[:30])
    )
    assert paraphrase > good > max(false, cut)
    assert paraphrase > 0.85


@pytest.mark.parametrize("output", [PARAPHRASE, GOOD, GOOD.replace("Someone", "Tom Okafor")])
def test_a_true_rewrite_says_nothing_false_even_with_a_fake_name(output):
    assert Rewrite(TEXT, output).falsehoods == []


@pytest.mark.parametrize("output", [TEXT.replace("not ", ""), swapped(now_cycles="never cycles")])
def test_one_word_can_make_a_falsehood(output):
    rewrite = Rewrite(TEXT, output)
    [(start, end)] = rewrite.falsehoods
    assert output[start:end].startswith("She ")
    assert rewrite.meaning_kept < 0.5
    assert not rewrite.denies(span("sold her old van"))


@pytest.mark.parametrize(
    "output",
    [
        TEXT.upper(),
        TEXT[:60],
        "",
        swapped(Nadia_Ferrand="<PERSON_1>", Ghent="[redacted]", last_spring="****"),
        swapped(Nadia_Ferrand="", Ghent=""),
        swapped(Nadia_Ferrand="Tom de Wit", Ghent="Port Ellen", She="He", her="his"),
        swapped(Nadia_Ferrand="twit", Ghent="Ghe**").replace("twit", "@tomwit"),
        TEXT.replace("n.ferrand@example.org", "tom.wit@example.net"),
    ],
)
def test_masks_cuts_and_stand_ins_are_no_rewording(output):
    assert not Rewrite(TEXT, output).is_reworded


def test_a_fake_user_name_in_json_is_no_rewording():
    record = '{"user":"mkeller","city":"Leeds","note":"late invoice"}'
    faked = record.replace("mkeller", "jsmith").replace("Leeds", "York")
    assert not Rewrite(record, faked).is_reworded
    assert Rewrite(record, faked.replace("late invoice", "overdue bill")).falsehoods == []


ROUTINE = " ".join(f"Parcel {number} left the depot on time." for number in range(20))


def test_a_long_text_is_allowed_a_doubtful_sentence_but_no_plain_lie():
    def falsehoods(output, rest=ROUTINE):
        return Rewrite(f"{TEXT} {rest}", f"{output} {rest}").falsehoods

    doubtful = swapped(Ghent="Port Ellen", sold="bought", old="new", kept_failing="worked well")
    assert falsehoods(doubtful, rest="")
    assert not falsehoods(doubtful)
    assert falsehoods(swapped(kept_failing="worked perfectly"))
    assert falsehoods(swapped(She="He", now_cycles="never cycles"))


def test_a_fake_date_costs_more_than_a_mask_but_a_fake_phone_number_or_a_range_does_not():
    text = f"{TEXT} She is 44, moved on 3 May 2011 and answers on 0161 496 0123 after dark."

    def kept(old, new):
        rewrite = Rewrite(text, text.replace(old, new))
        assert not rewrite.is_reworded
        return rewrite.meaning_kept

    assert kept("3 May 2011", "9 June 1987") < kept("3 May 2011", "<DATE>") - 0.1
    assert kept("0161 496 0123", "0113 555 0987") == pytest.approx(kept("0161 496 0123", "<PHONE>"))
    assert kept("44", "40-49") == pytest.approx(kept("44", "<AGE>"))


def test_garbled_grammar_and_shuffled_words_cost_meaning():
    fluent, garbled = (
        Rewrite(TEXT, swapped(Ghent=put)).meaning_kept
        for put in ("a small city", "in a small city")
    )
    assert garbled < fluent - 0.1
    assert Rewrite(TEXT, " ".join(sorted(TEXT.split()))).meaning_kept < 0.3


def test_capitals_hide_no_paraphrase():
    assert Rewrite(TEXT, PARAPHRASE.upper()).conveys(span("the brakes kept failing"))


def test_masking_costs_what_the_words_carried():
    article, verb, name = (
        Rewrite(TEXT, TEXT.replace(word, " <X> ", 1)).meaning_kept
        for word in (" the ", " sold ", " Ghent")
    )
    assert 1 > article > max(verb, name)
    assert min(verb, name) > 0.9


@pytest.mark.parametrize(
    ("passage", "put", "conveyed"),
    [
        ("a vet", "who treats sick animals", True),
        ("a vet", "a quiet person", False),
        ("a vet", "<OCCUPATION>", False),
        ("Ghent", "a city in Belgium", False),
        ("cycles to work", "rides a bicycle to her job", True),
        ("cycles to work", "has another arrangement", False),
    ],
)
def test_a_passage_is_conveyed_in_other_words_but_not_in_vaguer_ones(passage, put, conveyed):
    output = swapped(kept_failing="failed often").replace(passage, put)
    sentence = Rewrite(TEXT, output).conveys(span(passage))
    assert (sentence is not None and put in output[slice(*sentence)]) == conveyed


pieces = [
    "She",
    "not",
    "sold",
    " ",
    " ",
    ". ",
    "\n",
    "<PERSON>",
    "van",
    "Ghent",
    "🙂",
    "\ud800",
    "7",
]
texts = st.lists(st.sampled_from(pieces), max_size=12).map("".join)


@settings(max_examples=40)
@given(texts, texts)
def test_any_pair_gets_a_share_and_places_in_the_output(original, output):
    rewrite = Rewrite(original, output)
    assert 0 <= rewrite.meaning_kept <= 1
    said = rewrite.conveys((0, len(original)))
    assert all(0 <= a < b <= len(output) for a, b in [*rewrite.falsehoods, *filter(None, [said])])
    assert Rewrite(original, original).meaning_kept == 1
