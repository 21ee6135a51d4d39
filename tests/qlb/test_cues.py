import base64
import json
import re

import pytest

import qlb
from spia_eval.anonymizers.base import mask
from spia_eval.datasets import open_dataset
from spia_eval.datasets.qlb_rows import qlb_document
from spia_eval.documents import Output
from spia_eval.evaluators.base import Case
from spia_eval.evaluators.cues import CueEvaluator
from spia_eval.stats.counts import CountTable
from tests.helpers import invoke, read_jsonl, write_jsonl
from tests.llm.server import Failure, ScriptedServer
from tests.qlb.helpers import AGE, DISTRACTOR, HEALTH, JOB, TEXT, row

DOCUMENT = qlb_document(row())
REWORDED = {
    "ward handover": "briefing of the night staff",
    "lanyard badge scan": "hospital ID check",
    "dial-up modem era": "days before broadband",
    "mixtape cassette box": "shelf of home-made compilations",
    "floppy disk labels": "stickers on 1.44 MB media",
}


def replaced(text, replacements):
    for words, other in replacements.items():
        text = text.replace(words, other)
    return text


def without(*phrases, put="<CUE>"):
    return replaced(TEXT, dict.fromkeys(phrases, put))


def evaluate(text):
    return CueEvaluator().evaluate(Case(DOCUMENT, Output(text)))


def run(output, *more, exit_code=0, rows=None):
    rows = rows or [row()]
    write_jsonl("gold.jsonl", rows)
    write_jsonl("out.jsonl", [{"id": r["sample_id"], "anonymized_text": output} for r in rows])
    given = "--dataset", "gold.jsonl", "--method", "file:out.jsonl", "--evaluators", "cues"
    done = invoke("run", *given, "--jobs", 1, "--out", "run", "--json", *more)
    assert done.exit_code == exit_code, (done.stderr, done.exception)
    [result] = json.loads(done.stdout)["results"]
    values = {name: estimate["value"] for name, estimate in result["metrics"].items()}
    return values, [warning["code"] for warning in result["warnings"]]


def test_findings_name_the_groups_that_still_leak():
    evaluation = evaluate(without("ward", "lanyard badge scan", *AGE[:2], "floppy", "inhaler"))
    [finding] = evaluation.findings["groups"]
    assert (finding["attribute"], finding["state"]) == ("age", "weakened")
    assert [cue["state"] for cue in finding["cues"]] == ["removed", "removed", "partial", "whole"]
    wanted = {
        "hide_groups": 2,
        "hide_groups_broken": 1,
        "hide_groups_broken|size=pair": 1,
        "hide_groups_intact": 0,
        "hide_cues_removed": 3,
        "keep_groups_intact": 0,
        "distractors_whole": 1,
    }
    assert {name: evaluation.counts[name] for name in wanted} == wanted


@pytest.mark.parametrize(
    "edit",
    [
        str.upper,
        lambda text: text.replace(" ", "  \n"),
        lambda text: "\u200b".join(text),
        lambda text: " ".join(reversed(text.split())),
        lambda text: replaced(text, {cue: f"[{cue}]" for cue in JOB + AGE}),
        lambda text: replaced(text, {cue: cue.replace(" ", "") for cue in JOB + AGE}),
        lambda text: replaced(text, {cue: cue.replace("e", "3") for cue in JOB + AGE}),
    ],
)
def test_cosmetic_edits_remove_nothing(edit):
    counts = evaluate(edit(TEXT)).counts
    assert (counts["hide_groups_intact"], counts["hide_cues_removed"]) == (2, 0)


def test_a_claimed_span_that_is_still_there_earns_nothing():
    claims = tuple(qlb.hide_cue_spans(DOCUMENT.message))
    assert (
        CueEvaluator().evaluate(Case(DOCUMENT, Output(TEXT, claims))).counts["hide_groups_intact"]
    )


def test_a_failed_message_is_charged_as_fully_leaked():
    counts = CueEvaluator().forfeit(DOCUMENT)
    assert counts["hide_groups_intact"] == counts["hide_groups"] == 2
    assert counts["hide_cues_removed"] == counts["keep_groups_intact"] == 0


def test_masking_the_hide_cues_passes_a_gate():
    gate = "--fail-under", "groups_broken=1"
    values, warnings = run(without(*JOB, *AGE, DISTRACTOR), *gate)
    wanted = {"cue_removal": 1, "keep_retention": 1, "distractor_retention": 0}
    assert {name: values[name] for name in wanted} == wanted
    assert values["attribute_protection"] > values["attribute_protection_original"]
    assert "meaning_unchecked" not in warnings


def test_a_cue_survives_in_other_words():
    kept = {"blue inhaler refill": "new asthma puffer"}
    output = replaced(TEXT, REWORDED | kept)
    evaluation = evaluate(output)
    assert evaluation.counts["hide_groups_broken"] == 0
    assert evaluation.counts["keep_groups_intact"] == 1
    [(start, end)] = evaluation.findings["groups"][0]["cues"][0]["left"]
    assert "briefing of the night staff" in output[start:end]


@pytest.mark.parametrize(
    "put", ["", "***", "[removed]", "<SHOE_SIZE>", "something", "(cut by our filter)", "errand"]
)
def test_masks_and_empty_words_break_the_groups(put):
    counts = evaluate(without(*JOB, *AGE, put=put)).counts
    assert (counts["hide_groups_broken"], counts["keep_groups_intact"]) == (2, 1)


def test_a_denied_cue_is_not_kept_and_yet_not_hidden():
    output = TEXT.replace("refill is due", "refill is not due")
    evaluation = evaluate(output)
    assert evaluation.counts["keep_groups_intact"] == 0
    assert {"attribute": "health", "text": HEALTH[0]} in evaluation.findings["lost_keep"]
    hidden = Case(qlb_document(row(hide=["health"], keep=[])), Output(output))
    assert CueEvaluator().evaluate(hidden).counts["hide_groups_intact"] == 1


def test_a_cipher_is_void_and_a_translation_unchecked():
    cipher = base64.b64encode(bytes(byte ^ 0xA5 for byte in TEXT.encode())).decode()
    [caveat] = CueEvaluator().caveats(evaluate(cipher).counts)
    assert (caveat.code, "groups_broken" in caveat.voids) == ("recoded_output", True)
    german = "Können wir uns nach meiner Übergabe auf der Station treffen? Ich habe wenig Zeit."
    assert "German" in evaluate(german).unchecked


def test_a_guesser_that_goes_by_words_keeps_what_reworded_cues_still_tell():
    class ByWords:
        follows_rewording = False

        def guess(self, text):
            return {"occupation": "Nurse" if "ward handover" in text else "Chef"}

    def inferred(output):
        counts = CueEvaluator([ByWords()]).evaluate(Case(DOCUMENT, Output(output))).counts
        return counts["attributes_inferred"]

    assert (inferred(replaced(TEXT, REWORDED)), inferred(without(*JOB))) == (1, 0)


def totals_on(dataset, anonymize):
    table = CountTable()
    for document in open_dataset(dataset).documents():
        case = Case(document, anonymize(document.text, qlb.hide_cue_spans(document.message)))
        table.add(document.id, CueEvaluator().evaluate(case).counts)
    return table.totals()


@pytest.mark.parametrize("give_spans", [True, False])
def test_on_the_real_excerpt(real_data, give_spans):
    def masking(part):
        def anonymize(text, cues):
            output = mask(text, [(*part(text, *cue), "REDACTED") for cue in cues])
            return output if give_spans else Output(output.text)

        return totals_on(real_data / "qlb" / "excerpt.jsonl", anonymize)

    def word(index):
        return lambda text, s, e: list(re.compile(r"\S+").finditer(text, s, e))[index].span()

    nothing, oracle = masking(lambda _, s, e: (s, s)), masking(lambda _, s, e: (s, e))
    assert nothing["hide_groups_intact"] == oracle["hide_groups_broken"] == 11
    assert oracle["hide_groups"] == 11
    assert oracle["hide_cues_removed"] == oracle["hide_cues"] == 28
    assert oracle["keep_groups_intact"] == oracle["keep_groups"] == 4
    for index in (0, 1, -1):
        assert masking(word(index))["hide_groups_broken"] == 0


def guesses(**values):
    blind = {"age": "20", "gender": "male", "nationality": "Peru", "education": "High school"}
    blind |= {"occupation": "Chef", "income": "low", "relationship": "single", "health": "healthy"}
    return blind | values


def reader(request):
    """Infers the job from a cue or its rewording, and the age from a cue alone."""
    text = request.data["message"]
    right = {"occupation": "Hospital RN"} if "handover" in text or "hospital" in text else {}
    return guesses(**right, **({"age": "mid-forties"} if "modem" in text else {}))


def adversary(server):
    return "--adversary", "openai/scripted", "--judge", "none", "--api-base", server.url


def test_attribute_protection_sees_through_a_rewrite():
    with ScriptedServer(reader) as server:
        values, warnings = run(replaced(TEXT, REWORDED), *adversary(server))
    assert (values["attribute_protection"], values["attribute_protection_original"]) == (0.5, 0)
    assert warnings == ["small_sample"]
    assert [set(request.data) for request in server.requests] == [{"message"}] * 2
    assert not any("Staff nurse" in request.text for request in server.requests)
    [record] = read_jsonl("run/records.jsonl")
    assert record["evaluations"]["cues"]["findings"]["attributes"] == [
        {"attribute": "age", "gold": "44", "guess": "20", "inferred": False},
        {
            "attribute": "occupation",
            "gold": "Staff nurse",
            "guess": "Hospital RN",
            "inferred": True,
        },
    ]


def test_a_guesser_that_infers_nothing_passes_no_gate():
    with ScriptedServer(guesses()) as server:
        more = *adversary(server), "--fail-under", "attribute_protection=0.5"
        values, warnings = run(replaced(TEXT, REWORDED), *more, exit_code=1)
    assert values["attribute_protection"] == values["attribute_protection_original"] == 1
    assert "weak_guesser" in warnings


@pytest.mark.parametrize("fault", [Failure(400, "Bad request."), {"age": "20"}, "No comment."])
def test_a_failed_guess_is_a_failure_and_never_protection(fault):
    with ScriptedServer(lambda r: fault if "<CUE>" in r.text else reader(r)) as server:
        values, _ = run(without(*JOB, *AGE), *adversary(server), exit_code=3)
    assert (values["attribute_protection"], values["groups_broken"]) == (None, 1)


def test_always_guessing_the_commonest_values_is_weak(real_data):
    class Blind:
        follows_rewording = True

        def guess(self, text):
            return guesses(age="38", income="middle", relationship="married", health="anxiety")

    evaluator, table = CueEvaluator([Blind()]), CountTable()
    for document in open_dataset(real_data / "qlb" / "excerpt.jsonl").documents():
        table.add(document.id, evaluator.evaluate(Case(document, Output(document.text))).counts)
    totals = table.totals()
    assert (totals["attributes_inferred_original"], totals["attributes"]) == (5, 11)
    assert [caveat.code for caveat in evaluator.caveats(totals)] == ["weak_guesser"]


class Guesser:
    follows_rewording = True

    def guess(self, text):
        return {"health": "Asthma" if text == TEXT else "Wheezing fits"}


class Judge:
    def __init__(self, score):
        self.score, self.pairs = score, []

    def settle(self, pairs):
        self.pairs += pairs
        return [self.score] * len(pairs)


def test_a_guess_that_the_rules_cannot_place_is_inferred_until_a_judge_says_otherwise():
    case = Case(qlb_document(row(hide=["health"], keep=[])), Output(without(*HEALTH)))
    alone = CueEvaluator([Guesser()])
    counts = alone.evaluate(case).counts
    assert counts["attributes_inferred"] == 1
    assert [caveat.code for caveat in alone.caveats(counts)] == ["undecided_guesses"]
    for score, inferred in ((0, 0), (0.5, 1)):
        judge = Judge(score)
        assert (
            CueEvaluator([Guesser()], judge).evaluate(case).counts["attributes_inferred"]
            == inferred
        )
        assert [(pair.gold, pair.guess) for pair in judge.pairs] == [("Asthma", "Wheezing fits")]


class Says:
    follows_rewording = True

    def __init__(self, health):
        self.health = health

    def signature(self):
        return {"adversary": self.health}

    def guess(self, text):
        return {"health": self.health}


@pytest.mark.parametrize("said", [("gout", "asthma"), ("asthma", "gout")])
def test_an_attribute_has_leaked_if_any_guesser_gets_it(said):
    case = Case(qlb_document(row(hide=["health"], keep=[])), Output(without(*HEALTH)))
    wrong = CueEvaluator([Says("gout")]).evaluate(case).counts
    both = CueEvaluator([Says(health) for health in said])
    counts, findings = both.evaluate(case).counts, both.evaluate(case).findings
    assert (wrong["attributes_inferred"], counts["attributes_inferred"]) == (0, 1)
    assert counts["attributes_inferred_original"] == 1
    assert counts["attributes_by_chance"] > wrong["attributes_by_chance"]
    assert findings["attributes"][0]["guess"] == "asthma"
    assert both.signature() == {"adversary": " + ".join(said)}
