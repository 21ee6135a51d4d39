import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import spia_eval
from adversaries.base import AdversaryTraits
from spia_eval.documents import Document, Output
from spia_eval.evaluators.base import Case, EvaluatorContext, Readings
from spia_eval.evaluators.linkage import LinkageEvaluator, linking
from spia_eval.evaluators.linkage.gallery import VIEWS, Comparisons, Gallery, Text
from spia_eval.evaluators.linkage.linking import closest
from spia_eval.settings import Settings
from tests.helpers import NAMES

# Fictional: two posts by each of four people.
POSTS = {
    "beekeeper": [
        "The hive by the orchard swarmed again, and I lost the queen before the honey flow.",
        "Checked the brood frames today. The new queen is laying and the honey supers are heavy.",
    ],
    "sailor": [
        "reefed the mainsail early... tide turned off the headland... made harbour by dusk",
        "no wind past the headland... motored against the tide... harbour master waved us in",
    ],
    "coder": [
        "Build FAILED again!! The compiler hates my linker flags (and so do I).",
        "Patched the linker script!! Now the compiler warns about everything (of course).",
    ],
    "baker": [
        "Sourdough needs patience; my starter took nine days before the loaves would rise.",
        "Rye loaves came out dense; perhaps the starter was too cold to rise overnight.",
    ],
}


def nobody(text):
    return []


def audit(rows, **options):
    done = spia_eval.audit(
        rows, anonymized_column="anon", adversary=nobody, evaluators="linkage", jobs=1, **options
    )
    return done, [record.evaluations["linkage"].findings for record in done.records()]


def posts(anonymize):
    return [
        {"id": f"{who}-{n}", "who": who, "text": text, "anon": anonymize(text)}
        for who, texts in POSTS.items()
        for n, text in enumerate(texts)
    ]


def test_outputs_are_matched_to_their_persons_other_document():
    alone = {
        "id": "alone",
        "who": "clerk",
        "text": "Minutes attached.",
        "anon": "Minutes attached.",
    }
    done, found = audit([*posts(lambda text: text.replace(" ", "_")), alone], person_column="who")
    metrics = done.results[0].metrics
    assert metrics["not_linked"].value == metrics["not_linked_original"].value == 0
    assert metrics["not_linked_chance"].value == pytest.approx(7 / 8)
    assert [each["linked"][0]["id"] for each in found[:2]] == ["beekeeper-1", "beekeeper-0"]


def test_emptied_outputs_are_not_linked_though_their_originals_are():
    gate = {"person_column": "who", "fail_under": "not_linked=1"}
    done, _ = audit(posts(lambda text: "[redacted]"), **gate)
    assert (done.results[0].metrics["not_linked_original"].value, done.exit_code) == (0, 0)


def test_an_attack_that_cannot_link_the_originals_passes_no_gate():
    rows = [row | {"who": n % 4} for n, row in enumerate(posts(str))]
    done, _ = audit(rows, person_column="who", fail_under="not_linked=0.5")
    assert (done.results[0].metrics["not_linked"].value, done.exit_code) == (1, 1)
    assert "weak_linking" in [warning.code for warning in done.results[0].warnings]


def test_a_name_links_chats_though_other_customers_say_the_very_same():
    asks = ["I lost my card.", "My claim was denied.", "I cannot log in.", "Please cancel my plan."]
    chats = [
        (name, f"Agent: How can I help?\nCustomer: My name is {name}. {asks[(n + turn) % 4]}")
        for n, name in enumerate(NAMES)
        for turn in (0, 1)
    ]
    rows = [
        {"who": name, "text": text, "anon": text.replace(name, "<PERSON>")} for name, text in chats
    ]
    metrics = audit(rows, person_column="who")[0].results[0].metrics
    assert metrics["not_linked_original"].value == 0
    assert metrics["not_linked"].value > 0.7


def test_learning_the_weights_finds_no_links_where_there_are_none():
    draw = np.random.default_rng(0)
    candidates = (np.arange(400)[:, None] ^ np.arange(1, 16)).astype(np.int32)
    noise = draw.normal(size=(*candidates.shape, len(VIEWS))).astype(np.float16)
    persons = np.arange(400) // 2
    matches, _ = closest(Comparisons(candidates, noise), persons)
    assert np.mean(persons[matches] == persons) < 2 / 15
    noise[:, 0, VIEWS.index("style")] += 5
    matches, reasons = closest(Comparisons(candidates, noise), persons)
    assert np.mean(persons[matches] == persons) > 0.95
    assert VIEWS[np.bincount(reasons).argmax()] == "style"


def test_a_corpus_too_large_to_compare_in_full_is_still_matched():
    draw = random.Random(0)

    def words(count):
        return ["".join(draw.choices("abcdefghilmnoprstu", k=6)) for _ in range(count)]

    common, habits = words(200), [words(6) for _ in range(400)]
    written = [" ".join(draw.sample(own, 4) + draw.sample(common, 12)) for own in habits * 2]
    texts = [Text(text, [], [], "") for text in written]
    matches, _ = closest(Gallery(texts).compare(), np.arange(800) % 400)
    assert sum(match == (n + 400) % 800 for n, match in enumerate(matches)) > 0.9 * 800


def test_a_corpus_too_large_for_memory_is_linked_in_parts_that_keep_people_whole(monkeypatch):
    monkeypatch.setattr(linking, "PART_CHARACTERS", 3000)
    rows = sorted(posts(str), key=lambda row: row["id"][-1])
    done, found = audit(rows, person_column="who")
    result = done.results[0]
    assert [each["linked"][0]["id"] for each in found] == [r["id"] for r in rows[4:] + rows[:4]]
    assert result.metrics["not_linked_chance"].value < 6 / 7
    assert "in 2 parts" in {w.code: w.message for w in result.warnings}["linking_in_parts"]


@given(st.lists(st.integers(2, 60), min_size=1, max_size=20))
def test_parts_are_bounded_and_leave_nobody_with_a_lone_document(written):
    persons = np.repeat(np.arange(len(written)), written)
    parts = linking._parts(persons, np.full(len(persons), linking.PART_CHARACTERS // 20))
    assert sorted(np.concatenate(parts)) == list(range(len(persons)))
    for part in parts:
        assert len(part) <= 32
        assert np.unique(persons[part], return_counts=True)[1].min() >= 2


def test_a_language_that_the_adversary_does_not_read_is_linked_but_its_people_unchecked():
    german = [
        "Ich wohne seit zehn Jahren in Köln und arbeite dort als Lehrerin an einer kleinen Schule.",
        "Meine Schule in Köln ist klein, und ich arbeite dort seit zehn Jahren gern als Lehrerin.",
    ]
    people = POSTS | {"lehrerin": german}
    evaluator = LinkageEvaluator(EvaluatorContext(Settings(mode="audit", person_column="who")))
    readings = [Readings([], [], traits=AdversaryTraits("inline", languages=frozenset({"en"})))]
    first = [
        evaluator.evaluate(Case(Document(f"{who}-{n}", text, person=who), Output(text), readings))
        for who, texts in people.items()
        for n, text in enumerate(texts)
    ]
    assert [each.unchecked for each in first] == [None] * 8 + ["in German"] * 2
    # Gates charge an unchecked document for all other counts.
    assert first[-1].checked_counts == ("linkable", "linked")
    last = list(evaluator.combine(lambda: iter(first)))[-1]
    assert last.findings["linked"][0]["id"] == "lehrerin-0"
