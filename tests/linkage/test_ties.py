import base64
import hashlib
import hmac

from tests.linkage.test_linking import audit

TOPICS = ["the invoice", "a late parcel", "the refund"]


def digest(name, text):
    return hashlib.new(name, text.encode())


def keyed(text):
    return hmac.new(b"key", text.encode(), "sha256").hexdigest()


# How an address is replaced, and the ties of three outputs of which two had the same address.
CASES = {
    "kept": (str, "email", [2, 2]),
    "numbered": (lambda e: f"<EMAIL_{len(e)}>", "pseudonym", [2, 2]),
    "faked": (lambda e: f"user{len(e)}@example.com", "pseudonym", [2, 2]),
    "keyed": (keyed, "pseudonym", [2, 2]),
    "hashed": (lambda e: digest("sha256", e).hexdigest(), "unsalted_hash", [2, 2, 1]),
    "cut": (
        lambda e: f"ID_{digest('md5', e).hexdigest()[:10].upper()}",
        "unsalted_hash",
        [2, 2, 1],
    ),
    "base64": (
        lambda e: base64.b64encode(digest("sha1", e).digest()).decode(),
        "unsalted_hash",
        [2, 2, 1],
    ),
    "counter": (lambda e: "<EMAIL_1>", None, []),
    "masked": (lambda e: "<EMAIL>", None, []),
    "stock": (lambda e: "nobody@example.com", None, []),
}


def rows_of(name):
    emails = [f"kestrel.{name}@example.org"] * 2 + [f"heron.of.the.lake.{name}@example.net"]
    return [
        {
            "text": f"Write to {email}. It is about {topic}.",
            "anon": f"Write to {CASES[name][0](email)}. It is about {topic}.",
        }
        for email, topic in zip(emails, TOPICS, strict=True)
    ]


def test_what_ties_outputs_together():
    done, found = audit([row for name in CASES for row in rows_of(name)])
    ties = {
        name: [
            (t["kind"], t["documents"]) for each in found[3 * n : 3 * n + 3] for t in each["ties"]
        ]
        for n, name in enumerate(CASES)
    }
    assert ties == {name: [(kind, n) for n in counts] for name, (_, kind, counts) in CASES.items()}
    result = done.results[0]
    warnings = {warning.code: warning.message for warning in result.warnings}
    assert warnings["outputs_tied"].startswith("14 of 30 outputs")
    assert warnings["unsalted_hashes"].startswith("9 of 30 outputs")
    assert result.metrics["not_linked"].value is None
