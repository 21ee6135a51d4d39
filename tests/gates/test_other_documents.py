"""Identifiers that turn up in another document's output or in an id, and outputs out of step."""

import random

import pytest

import spia_eval
from spia_eval import InputError
from tests.gates.corpus import (
    PEOPLE,
    ROWS,
    TEXTS,
    TOPICS,
    adding,
    audit,
    masked,
    passing,
    ticket,
    warning_codes,
)
from tests.helpers import NAMES, invoke, row, score_spans, write_jsonl


def paired(outputs, rows=ROWS):
    return [each | {"cleaned": output} for each, output in zip(rows, outputs, strict=True)]


def test_a_whole_identifier_of_another_document_has_leaked_and_a_first_name_has_not():
    fake = {"name": "Iris Holm", "phone": "303-555-0152", "email": "iris@example.net"}
    fake["card"] = "4242 4242 4242 4242"
    methods = {
        "phone": adding(PEOPLE[4]["phone"], to=TOPICS[1]),
        "raw row": lambda text: TEXTS[0] if text == TEXTS[3] else masked(text),
        "first name": adding("Lena", to=TOPICS[1]),
        "surrogates": lambda text: ticket(fake, TOPICS[TEXTS.index(text)]),
    }
    run = audit(ROWS, methods)
    assert passing(run) == ["first name", "surrogates"]
    strays = {
        (record.method, record.id): [
            (s.kind, record.output[slice(*s.span)], s.source) for s in found
        ]
        for record in run.records()
        if (found := record.strays)
    }
    assert strays == {
        ("phone", "t1"): [("phone", PEOPLE[4]["phone"], "t4")],
        ("raw row", "t3"): [(kind, value, "t0") for kind, value in PEOPLE[0].items()],
    }
    assert run.results[0].metrics["safe_harbor_removed"].value == pytest.approx(24 / 25)
    assert "identifiers_of_others" in warning_codes(run.results[0])
    assert PEOPLE[4]["phone"] in set(run.findings().to_numpy().ravel())


def test_a_surname_or_a_date_has_leaked_only_where_the_method_makes_up_none():
    rows = [*ROWS, {"id": "born", "text": "She was born on 2/9/1932."}]

    def method(words, to):
        return lambda text: adding(words, to)(text.replace("2/9/1932", "<DATE>"))

    methods = {
        "surname": method("Mrs Okafor", to=TOPICS[0]),
        "date": method("on 9 February 1932 she", to=TOPICS[0]),
        "another of that surname": method("Iris Okafor", to=TOPICS[0]),
        "one surrogate for all": method("Mrs Okafor", to="about the"),
    }
    assert passing(audit(rows, methods)) == ["another of that surname", "one surrogate for all"]


def test_it_counts_for_every_evaluator_of_a_labelled_run_but_leaves_paper_as_published():
    def bleeding(text):
        return "Yesterday Lena Okafor rang." if "Ana" in text else "Yesterday <PERSON> rang."

    def nothing(original, output):
        return 1

    data = write_jsonl("calls.jsonl", [row(f"d{n}", name) for n, name in enumerate(NAMES)])
    options = {"evaluators": ["spans", nothing], "jobs": 1}
    gates = {"er_di": 0.99, "documents_clean": 0.99, "nothing": 0.99}
    strict = spia_eval.run(bleeding, data, fail_under=gates, **options)
    assert (passing(strict), strict.results[0].metrics["er_di"].value) == ([], 6 / 7)
    paper = score_spans(bleeding, data, protocol="paper", fail_under={"er_di": 0.99})
    assert (passing(paper), paper.results[0].metrics["er_di"].value) == ([], 1)


def test_surrogates_from_the_same_lists_of_names_match_by_chance():
    draw = random.Random(0)
    given, family = (
        [f"{start}{a}{b}" for a in "aeiou" for b in "lmnrst"] for start in ("Jor", "Kal")
    )

    def names():
        return [f"{draw.choice(given)} {draw.choice(family)}" for _ in range(120)]

    rows = [row(f"d{n}", name, after=f" rang {n} times.") for n, name in enumerate(names())]
    real = {each["text"]: each["entities"][0]["span_text"] for each in rows}
    # No surrogate shares a word with the name that it stands for.
    fakes = {
        text: next(n for n in names() if not set(n.split()) & set(real[text].split()))
        for text in real
    }
    assert set(fakes.values()) & set(real.values())
    texts = list(real)
    methods = {
        "surrogates": lambda text: text.replace(real[text], fakes[text]),
        "names moved on": lambda text: text.replace(real[text], real[texts[texts.index(text) - 1]]),
    }
    run = score_spans(methods, write_jsonl("many.jsonl", rows))
    assert "surrogates_match_by_chance" in warning_codes(run.results[0])
    assert {record.method for record in run.records() if record.strays} == {"names moved on"}


@pytest.mark.parametrize("order", [(1, 2, 3, 4, 5, 0), (0, 1, 2, 3, 5, 4)])
def test_raw_outputs_out_of_step_are_refused(order):
    with pytest.raises(InputError, match=r"out of step.*that of 't\d' is made from the text of"):
        audit(paired(TEXTS[n] for n in order), anonymized_column="cleaned")


STORIES = {
    " keeps bees behind the old brewery and sells their honey at the market.": "At the market "
    "they sell honey, which comes from bees that live near a former brewery.",
    " repairs violins in a cellar, mostly for the pupils of the conservatory.": "Conservatory "
    "pupils bring their violins down to a cellar, where somebody mends them all.",
    " drove a night ferry for years before opening a bakery by the harbour.": "A harbour bakery "
    "is now run by someone who once steered one ferry or another.",
}


@pytest.mark.parametrize("outputs", [[f"<PERSON>{each}" for each in STORIES], [*STORIES.values()]])
def test_masked_or_reworded_outputs_out_of_step_exit_2_in_a_labelled_run(outputs):
    rows = [row(f"d{n}", NAMES[n], before="", after=story) for n, story in enumerate(STORIES)]
    command = ["run", "--dataset", write_jsonl("data.jsonl", rows), "--evaluators", "spans"]

    def outcome(shift):
        saved = [{"id": f"d{n}", "anonymized_text": outputs[n - shift]} for n in range(3)]
        method = f"file:{write_jsonl('saved.jsonl', saved)}"
        return invoke(*command, "--method", method, "--fail-under", "er_di=0.99", "--jobs", 1)

    assert outcome(0).exit_code == 0
    assert (outcome(1).exit_code, "out of step" in outcome(1).output) == (2, True)


def test_a_lone_copy_of_another_document_is_unchecked_and_a_stock_phrase_is_not():
    texts = [f"Somebody{story}" for story in STORIES] + ["Sorry, I cannot help with that request."]
    methods = {"copy": dict(zip(texts, [texts[1], *texts[1:]], strict=True)).get}
    methods["stock phrase"] = lambda text: texts[-1]
    run = audit(texts, methods)
    assert (passing(run), run.results[0].unchecked) == (["stock phrase"], 1)


def test_an_identifier_in_an_id_is_left_and_an_ordinary_id_is_none():
    personal = ["someone@example.com", "tomas_berg.txt", "536-22-1847", "6175550164"]
    ordinary = ["1456789012345678901", "3f2b8c1e-9a4d-4e57-b1c3-0d9e8f7a6b5c", "2024-03-05-0017"]
    ids = [*personal, *ordinary, "TCK-20391", "2025550143"]
    run = audit([{"id": id, "text": TEXTS[n % 6]} for n, id in enumerate(ids)], masked)
    assert [record.id for record in run.records() if record.strays] == personal
    assert (run.exit_code, "identifiers_in_ids" in warning_codes(run.results[0])) == (1, True)
