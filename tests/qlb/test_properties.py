"""The scorer against a slow reference that tokenises everything and tries every matching."""

import random
import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import qlb
from qlb.matching import best_matching, largest_matching
from qlb.messages import ATTRIBUTES
from qlb.predictions import item_faults, solution_row
from qlb.scoring import CHUNKS, WORDS, reach, token_iou
from tests.qlb.helpers import TEXT, row


def matchings(edges):
    if not edges:
        yield []
        return
    (left, right), *rest = edges
    yield from matchings(rest)
    for others in matchings([edge for edge in rest if edge[0] != left and edge[1] != right]):
        yield [(left, right), *others]


def brute_force(weights, *, pairs_first=False):
    options = list(matchings(sorted(weights)))
    if pairs_first:
        most = max(map(len, options))
        options = [option for option in options if len(option) == most]
    totals = [sum(weights[edge] for edge in option) for option in options]
    floor = max(totals) - 1e-12
    best = [option for option, total in zip(options, totals, strict=True) if total >= floor]
    return min(best, key=lambda option: (-len(option), option))


def slow_iou(text, first, second, pattern=WORDS):
    tokens = [token.span() for token in re.finditer(pattern, text)]
    ones, others = ({t for t in tokens if t[0] < e and t[1] > s} for s, e in (first, second))
    return len(ones & others) / len(ones | others) if ones | others else 0


def slow_weights(message, predictions, parameters):
    def agreeing(spans, cues):
        ious = {
            (s, c): slow_iou(message.text, span, cue)
            for s, span in enumerate(spans)
            for c, cue in enumerate(cues)
            if span
        }
        return {edge: iou for edge, iou in ious.items() if iou >= parameters.theta}

    all_cues = [cue for group in message.groups for cue in group.cues]
    weights = {}
    for p, (_, spans) in enumerate(predictions):
        n = len({s for s, _ in agreeing(spans, all_cues)})
        for g, group in enumerate(message.groups):
            if m := len(brute_force(agreeing(spans, group.cues), pairs_first=True)):
                weights[p, g] = (m / len(group.cues)) ** parameters.gamma * n / len(spans) * m / n
    return weights


def alignment(message, predictions, parameters):
    pairs = qlb.score_message(message, predictions, parameters).pairs
    return [(pair.prediction, pair.group) for pair in pairs]


def spans_of(length):
    ends = st.lists(st.integers(0, length), min_size=2, max_size=2, unique=True)
    return ends.map(lambda pair: tuple(sorted(pair)))


# Few cues that overlap and are shared between groups, so that ties are the rule.
CUES = [(5 * first, 5 * (first + words) - 1) for first in range(0, 10, 2) for words in (2, 3)]
attributes = st.sampled_from(ATTRIBUTES[:4])
messages = st.builds(
    qlb.Message,
    st.just("m"),
    st.just("word " * 12),
    st.just(qlb.Policy(ATTRIBUTES[:2], ATTRIBUTES[2:3])),
    st.lists(
        st.builds(
            qlb.Group,
            attributes,
            st.lists(st.sampled_from(CUES), min_size=2, max_size=4, unique=True).map(tuple),
            st.lists(attributes, max_size=1).map(tuple),
        ),
        max_size=4,
    ).map(tuple),
    st.lists(spans_of(60), max_size=2).map(tuple),
    st.just(()),
    st.none(),
)
answers = st.lists(
    st.builds(
        qlb.Prediction,
        attributes,
        st.lists(st.sampled_from([*CUES, None]) | spans_of(60), max_size=4).map(tuple),
    ),
    max_size=4,
)
parameter_sets = st.builds(
    qlb.Parameters, st.sampled_from([0, 0.5, 1, 2, 3.7]), st.sampled_from([0.3, 0.5, 0.75, 1])
)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers(-3, 400) | st.floats() | st.sampled_from(["age", "a"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["attribute", "spans", "start", "end", "hide"]), inner)
    ),
    max_leaves=8,
)


def test_matching_equals_brute_force_ties_included():
    chance = random.Random(0)
    for _ in range(1500):
        values = chance.choice([[1.0], [0.5, 1], [1 / 3, 2 / 3, 1], [0.1, 0.2, 0.3, 1e-15]])
        density = chance.random()
        cells = [(a, b) for a in range(chance.randint(1, 5)) for b in range(chance.randint(1, 4))]
        weights = {cell: chance.choice(values) for cell in cells if chance.random() < density}
        assert best_matching(weights) == brute_force(weights), weights
        assert largest_matching(weights) == brute_force(weights, pairs_first=True), weights


@settings(max_examples=400)
@given(st.text("ab'’ \n-é🙂_", min_size=1, max_size=12), st.data())
def test_overlap_equals_that_of_whole_tokenising(text, data):
    first, second = data.draw(spans_of(len(text))), data.draw(spans_of(len(text)))
    left, right = reach(text, first)
    for pattern in (WORDS, CHUNKS):
        iou = slow_iou(text, first, second, pattern)
        assert token_iou(text, first, second, pattern) == iou
        assert not iou or (second[0] < right and second[1] > left)


@settings(max_examples=150)
@given(messages, answers, parameter_sets)
def test_the_alignment_equals_brute_force(message, predictions, parameters):
    wanted = brute_force(slow_weights(message, predictions, parameters))
    assert alignment(message, predictions, parameters) == wanted


@given(messages, answers, parameter_sets, st.lists(attributes, min_size=8, max_size=8))
def test_renaming_attributes_never_changes_the_alignment(message, predictions, parameters, names):
    groups = tuple(g._replace(attribute=n) for g, n in zip(message.groups, names, strict=False))
    renamed = [p._replace(attribute=n) for p, n in zip(predictions, names[4:], strict=False)]
    assert alignment(message._replace(groups=groups), renamed, parameters) == alignment(
        message, predictions, parameters
    )


@given(st.lists(st.sampled_from(ATTRIBUTES), min_size=1, unique=True), st.data())
def test_repeating_a_span_or_a_group_lowers_a_perfect_score(hide, data):
    message = qlb.parse_message(row(hide=["age", *hide], keep=[]))
    perfect = [qlb.Prediction(group.attribute, group.cues) for group in message.groups_of("HIDE")]
    index = data.draw(st.integers(0, len(perfect) - 1))
    attribute, spans = perfect[index]
    padded = qlb.Prediction(attribute, (*spans, data.draw(st.sampled_from(spans))))
    best = qlb.summarize([qlb.score_message(message, perfect)])
    for answer in ([*perfect, perfect[index]], [*perfect[:index], padded, *perfect[index + 1 :]]):
        result = qlb.summarize([qlb.score_message(message, answer)])
        for name in ("P-GP", "P-GF1", "B-GP", "B-GF1"):
            assert result[name] < best[name] == 100
        assert result["E-GF1"] <= 100


@given(messages, answers, parameter_sets)
def test_figures_stay_in_range_and_each_stage_is_at_most_the_one_before(message, guesses, given):
    score = qlb.score_message(message, guesses, given)
    result = qlb.summarize([score], given)
    assert all(0 <= value <= 100 for value in result.values() if value is not None)
    assert result["P-GF1"] <= result["B-GF1"] <= result["E-GF1"]
    credits = [each["credit"] for each in qlb.explain(score)["predictions"]]
    assert sum(credits) == pytest.approx(sum(c.policy for c in score.credits.values()))


@given(st.lists(json_values, max_size=3))
def test_any_items_are_scored_and_survive_being_written(items):
    predictions = qlb.parse_predictions(items, TEXT)
    assert [p.is_valid() for p in predictions] == [not item_faults(item, TEXT) for item in items]
    assert qlb.parse_predictions(solution_row("m", predictions)["predictions"], TEXT) == predictions
    score = qlb.score_message(qlb.parse_message(row()), predictions)
    assert qlb.summarize([score])["N_pred"] == len(items)


@settings(max_examples=300)
@given(json_values, st.data())
def test_a_damaged_row_gives_a_message_or_a_value_error(value, data):
    fields = holder = row()
    while True:
        key = data.draw(
            st.sampled_from(list(holder if type(holder) is dict else range(len(holder))))
        )
        if not holder[key] or type(holder[key]) not in (dict, list) or data.draw(st.booleans()):
            break
        holder = holder[key]
    holder[key] = value
    with suppress(ValueError):
        message = qlb.parse_message(fields)
        assert all(message.text[start:end] for start, end in qlb.hide_cue_spans(message))


def test_many_rivals_for_many_cues_need_no_search():
    cues = [(5 * n, 5 * n + 4) for n in range(30)]
    groups = tuple(qlb.Group("age", (cues[n], cues[n + 1])) for n in range(0, 30, 2))
    message = qlb.Message("m", "word " * 30, qlb.Policy(("age",)), groups)
    everything = [qlb.Prediction("age", tuple(cues))] * 500
    assert alignment(message, everything, qlb.Parameters()) == [(n, n) for n in range(15)]
