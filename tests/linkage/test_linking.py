import base64
import hashlib
import hmac
import random

import pytest

import spia_eval
from spia_eval.evaluators.linkage.gallery import Gallery, Text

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
EMAILS = ["kestrel41@example.org", "kestrel41@example.org", "heron.lake@example.net"]
TOPICS = ["the invoice", "a late parcel", "the refund"]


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


def test_a_corpus_too_large_to_compare_in_full_is_still_matched():
    draw = random.Random(0)

    def words(count):
        return ["".join(draw.choices("abcdefghilmnoprstu", k=6)) for _ in range(count)]

    common, habits = words(200), [words(6) for _ in range(400)]
    written = [" ".join(draw.sample(own, 4) + draw.sample(common, 12)) for own in habits * 2]
    texts = [Text(text, [], "") for text in written]
    matches, _ = Gallery(texts).closest(lambda: texts)
    assert sum(match == (n + 400) % 800 for n, match in enumerate(matches)) > 0.9 * 800


def digest(name, email):
    return hashlib.new(name, email.encode())


@pytest.mark.parametrize(
    ("replace", "kind", "documents"),
    [
        (str, "email", [2, 2]),
        (lambda e: f"<EMAIL_{len(e)}>", "pseudonym", [2, 2]),
        (lambda e: f"user{len(e)}@example.com", "pseudonym", [2, 2]),
        (lambda e: hmac.new(b"key", e.encode(), "sha256").hexdigest(), "pseudonym", [2, 2]),
        (lambda e: digest("sha256", e).hexdigest(), "unsalted_hash", [2, 2, 1]),
        (lambda e: f"ID_{digest('md5', e).hexdigest()[:10].upper()}", "unsalted_hash", [2, 2, 1]),
        (
            lambda e: base64.b64encode(digest("sha1", e).digest()).decode(),
            "unsalted_hash",
            [2, 2, 1],
        ),
        (lambda e: "<EMAIL_1>", None, []),
        (lambda e: "<EMAIL>", None, []),
        (lambda e: "nobody@example.com", None, []),
    ],
)
def test_what_ties_outputs_together(replace, kind, documents):
    rows = [
        {
            "text": f"Write to {email}. It is about {topic}.",
            "anon": f"Write to {replace(email)}. It is about {topic}.",
        }
        for email, topic in zip(EMAILS, TOPICS, strict=True)
    ]
    done, found = audit(rows)
    ties = [(tie["kind"], tie["documents"]) for each in found for tie in each["ties"]]
    assert ties == [(kind, count) for count in documents]
    result = done.results[0]
    assert ("outputs_tied" in [warning.code for warning in result.warnings]) == bool(kind)
    assert result.metrics["not_linked"].value is None
