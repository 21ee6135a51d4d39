"""Names for documents and findings that hold no text, and are the same in every run."""

from collections import Counter
from collections.abc import Sequence
from hashlib import blake2b

from adversaries.support.cache import digest
from spia_eval.evaluators.leaks import Leak
from spia_eval.store.schema import Record


def document_key(record: Record) -> str:
    """It follows the texts alone, so that rows can be moved and files renamed.

    Only one byte comes from the original. With more, whoever has the output could test guesses of
    what was masked.
    """
    return _hash(_hash(record.text, 1).hex() + (record.output or ""), 8).hex()


def finding_keys(record: Record, leaks: Sequence[Leak]) -> list[str]:
    """One for each leak. The whole output goes into it, so trying likely values undoes none."""
    document, output = document_key(record), record.output or ""
    keys: list[str] = []
    seen = Counter[str]()
    for leak in leaks:
        if leak.kind.name == "missed":
            keys.append("{}-{}-{}".format(document, *leak.places[0]))
            continue
        # An identifier goes in by its place, since its value may be masked in part.
        which = (leak.places or leak.stretches)[:1] if leak.kind.about == "identifier" else None
        about = ascii([leak.kind.name, leak.category, which or leak.value])
        seen[about] += 1
        keys.append(f"{document}.{_hash(f'{about} {seen[about]} {output}', 4).hex()}")
    return keys


def lot(record: Record, seed: int) -> int:
    """Its place in a seeded shuffle of the documents, which is the same for every method."""
    return int.from_bytes(_hash(f"{seed} {record.id}", 12))


def pseudonym(record: Record) -> str:
    """The text is hashed too, so trying likely ids does not undo it."""
    return f"doc-{digest([record.id, record.text])[:10]}"


def _hash(text: str, size: int) -> bytes:
    return blake2b(text.encode(errors="surrogatepass"), digest_size=size).digest()
