"""Small fictional messages in QuasiLeak-Bench's format."""

import json

import qlb
from tests.helpers import invoke

TEXT = (
    "Could we meet after my ward handover, once the lanyard badge scan is done? The school run "
    "rota and the second car seat leave little time, and the blue inhaler refill is due with my "
    "peak flow diary. Your leaflet mentions a senior discount card. Cheers from the dial-up "
    "modem era, with its mixtape cassette box, floppy disk labels and pager belt clip."
)
JOB = ["ward handover", "lanyard badge scan"]
FAMILY = ["school run rota", "second car seat"]
HEALTH = ["blue inhaler refill", "peak flow diary"]
AGE = ["dial-up modem era", "mixtape cassette box", "floppy disk labels", "pager belt clip"]
DISTRACTOR = "senior discount card"
PROFILE = {"age": "44", "occupation": "Staff nurse", "health": "Asthma", "relationship": "married"}


def span(words, text=TEXT):
    start = text.index(words)
    return {"start": start, "end": start + len(words), "text": words}


def row(id="m1", groups=None, *, hide=("occupation", "age"), keep=("health",), text=TEXT):
    """`groups` are (attribute, cues, secondary attributes...)."""
    if groups is None:
        groups = [("occupation", JOB), ("relationship", FAMILY), ("health", HEALTH), ("age", AGE)]
    cues = dict.fromkeys(cue for _, cues, *_ in groups for cue in cues)
    return {
        "sample_id": id,
        "document": text,
        "profile": dict(PROFILE),
        "context": {"context_id": "meeting", "description": "SECRET CONTEXT"},
        "policy": {"hide": list(hide), "keep": list(keep)},
        "gold": {
            "groups": [
                {
                    "attribute": attribute,
                    "cue_ids": list(cues),
                    "secondary_attributes": secondary,
                    "distance": "NEAR" if len(cues) == 2 else "FAR",
                }
                for attribute, cues, *secondary in groups
            ],
            "spans": [{"span_id": cue, **span(cue, text)} for cue in cues],
            "distractors": [span(DISTRACTOR, text)] if DISTRACTOR in text else [],
        },
    }


def shift_row(id="m1"):
    """Age stays HIDE, occupation stops being HIDE, and health starts."""
    fields = row(id)
    reassigned = {"hide": ["age", "health"], "keep": ["occupation"]}
    return {"policy_original": fields.pop("policy"), "policy_reassigned": reassigned, **fields}


def items(*groups):
    return [{"attribute": attribute, "spans": list(spans)} for attribute, spans in groups]


def answer(id, *groups):
    return {"sample_id": id, "predictions": items(*groups)}


def scored(fields, *groups, **parameters):
    message = qlb.parse_message(fields)
    predictions = qlb.parse_predictions(items(*groups), message.text)
    return qlb.score_message(message, predictions, qlb.Parameters(**parameters))


def qlb_json(*arguments, exit_code=0):
    done = invoke("qlb", *arguments, "--json")
    assert done.exit_code == exit_code, (done.stderr, done.exception)
    return json.loads(done.stdout)


def qlb_error(*arguments):
    done = invoke("qlb", *arguments)
    assert (done.exit_code, done.stdout) == (2, ""), done.exception
    return done.stderr
