"""What one document brings to the cross-checks. It is worked out and cached with the scores."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

from adversaries.attributes import BUILT_IN
from adversaries.identifiers.finder import Identifier, find_identifiers
from adversaries.identifiers.patterns import NO_PATTERNS, Patterns
from adversaries.identifiers.verdict.following import written_into
from adversaries.identifiers.words import is_ordinary_word
from adversaries.lexicon.names import name_use
from adversaries.profile import LABEL_CERTAINTY
from spia_eval.documents import Document
from spia_eval.evaluators.base import Case, Counts, Evaluation, Evaluator
from spia_eval.files.nested import keyed_spans
from spia_eval.runs.crosscheck.keys import DATE, keys_of, new_keys
from spia_eval.runs.crosscheck.order import Suspect

# Ids are numbers and codes by nature, so only these formats give one away by its looks.
_PERSONAL_IN_AN_ID = ("email", "phone", "national_id", "card", "iban", "ip_address")
_LETTERS = re.compile(r"[A-Z]?[^\W\d_A-Z]{2,}|[A-Z]{2,}")
_FORMATTED = re.compile(r".*\w@\w.*|\+\d{9,}|[A-Z]{2}\d{2}\w{11,}|[+(]?\d+(?:[ ().-]+\d+){2,}")


@dataclass(frozen=True)
class Keying(Evaluator):
    """Its findings never reach a record."""

    # None where nothing measures privacy, so that only the order of the outputs is checked.
    patterns: Patterns | None

    name = "cross-checks"
    metrics = ()

    def signature(self) -> Mapping[str, str]:
        return {"patterns": self.patterns.digest} if self.patterns else {}

    def evaluate(self, case: Case) -> Evaluation:
        document, output = case.document, case.output.text
        findings: dict[str, object] = {"fit": Suspect(document.id, document.text, output).fit()}
        if self.patterns:
            findings["new"] = list(new_keys(output, document.text))
            findings["own"] = own = self.own_keys(document)
            findings["in_id"] = self.in_id(document, own)
        return Evaluation({}, findings)

    def forfeit(self, document: Document) -> Counts:
        return {}

    def own_keys(self, document: Document) -> dict[str, str]:
        """The key of each identifier in the original -> its kind."""
        identifiers = dict.fromkeys(self._identifiers(document) if self.patterns else ())
        return {key: kind for kind, text in identifiers for key in sorted(keys_of(kind, text))}

    def _identifiers(self, document: Document) -> Iterable[tuple[str, str]]:
        if document.annotations is not None or document.subjects is not None:
            return ((_kind_of(text), text) for text in _labelled_direct(document))
        return ((each.kind, each.written) for each in self._found(document))

    def _found(self, document: Document) -> list[Identifier]:
        context = tuple(keyed_spans(document))
        return find_identifiers(document.text, self.patterns or NO_PATTERNS, context=context)

    def in_id(self, document: Document, own: Mapping[str, str]) -> list[str]:
        """The kinds of identifier in an id, which travels with the output."""
        if document.labels or not self.patterns:
            return []
        id = document.id
        kinds = [own[key] for key in new_keys(id) if key in own and key[0] != DATE] if own else []
        kinds += (each.kind for each in written_into([id], self._found(document)))
        kinds += ["name"] * _is_a_name(" ".join(_LETTERS.findall(id)).title())
        if not kinds and _FORMATTED.fullmatch(id):
            kinds = [
                each.kind
                for each in find_identifiers(id, exact_only=True)
                if each.kind in _PERSONAL_IN_AN_ID
                and (each.kind == "email" or each.span == (0, len(id)))
            ]
        return kinds[:1]


@lru_cache(maxsize=1024)
def _is_a_name(words: str) -> bool:
    """Whether they hold a full name, as the name of a CV's file does."""
    uses = (name_use(word) for word in words.split() if not is_ordinary_word(word.lower()))
    if " " not in words or not any(use.male or use.female for use in uses):
        return False
    return any(each.kind == "name" and " " in each.written for each in find_identifiers(words))


def _labelled_direct(document: Document) -> Iterator[str]:
    for mention in chain.from_iterable(document.annotations or ()):
        if mention.identifier_type == "DIRECT":
            yield mention.text
    for fact in chain.from_iterable(each.attributes for each in document.subjects or ()):
        if fact.tag in BUILT_IN and BUILT_IN[fact.tag].direct and fact.certainty >= LABEL_CERTAINTY:
            yield fact.value


def _kind_of(text: str) -> str:
    """Labels have no common list of kinds, so the form decides."""
    return "email" if "@" in text else "code" if any(map(str.isdigit, text)) else "name"
