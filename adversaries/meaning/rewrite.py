"""An output beside its original, compared by what the two say.

Masks, cuts and stand-ins are told from the alignment alone. The models read only what was
reworded: the encoder finds each sentence's counterpart, and entailment is asked of that pair.
"""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

from adversaries.meaning import wording
from adversaries.meaning.nli import ENTAILMENT_MODEL, Entailment, entailment
from adversaries.meaning.similarity import Passages, word_similarities
from adversaries.models.hub import ENCODER
from adversaries.text.alignment import Alignment, Replacement
from adversaries.text.language import unread_language
from adversaries.text.spans import Span, overlapping, word_spans

# The constants were chosen on the `dev` part of benchmarks/rewrites.py.
# Asked in both directions, a contradiction is at least this likely.
_CONTRADICTED = 0.85
# Among so many sentences, one doubtful contradiction is expected of a true rewrite.
_SENTENCES_PER_FALSE_ALARM = 10
# The model calls most free paraphrases neutral, yet finds their entailment far likelier than that
# of a vague rewrite, so its logarithm is used. These are surely not entailed, and surely entailed.
_NOT_ENTAILED, _ENTAILED = -7.0, -2.0
# A word with this cosine has a counterpart, which keeps this much of it without entailment.
_SAME_WORD, _KEPT_BY_A_WORD = 0.4, 0.65
# A passage is conveyed from this log entailment. Words of like meaning lower the bar. Unchanged
# words in its sentence raise it, since they are entailed whatever became of the passage, and so
# does shortness, since one word finds a like one by chance.
_CONVEYED, _COSINE, _UNCHANGED, _ONE_WORD = -4.7, 9, 2, 3
# How far its sentence may fall short of it, since that may have lost something else.
_ELSEWHERE = 3
# "A city in the north" is like any town's name and gives none away, so a name must be entailed.
_NAME_CONVEYED = math.log(0.5)
# A placeholder, a description or a fake name still tells what kind of thing was named.
_KEPT_BY_ITS_KIND = 0.3
# A fake date or amount is believed, so it costs about this many times its weight again.
_MISLEADS = 3
# A clash such as "at the a hospital" costs a sentence, up to this share of the text.
_MOST_GARBLED = 0.25
# Shares of word pairs out of order: above any paraphrase's, and that of shuffled words.
_REPHRASED, _SHUFFLED = 0.35, 0.95
# A reader who meets one falsehood cannot rely on the rest.
_KEPT_BESIDE_A_FALSEHOOD = 0.5
# How many sentences of the output may hold the words of one sentence of the original.
_SCATTER = 4


class Rewrite:
    """Spans that it is given point into the original, and those that it gives into the output.

    Its answers need `is_readable`.
    """

    def __init__(self, original: str, output: str) -> None:
        # Where every word has a capital, a capital marks no name.
        if (output.isupper() or output.istitle()) and len(output.lower()) == len(output):
            output = wording.in_lower_case(output)
        self._original, self._output = original, output
        self._alignment = alignment = Alignment.of(original, output)
        self._changes = wording.changes(alignment)
        have_words = any(map(str.isalnum, original)) and any(map(str.isalnum, output))
        changes = self._changes if have_words else ()
        self._rewordings = [each for each in changes if wording.is_rewording(alignment, each)]
        self.is_reworded = bool(self._rewordings)

    @staticmethod
    @lru_cache(maxsize=4)
    def of(original: str, output: str) -> "Rewrite":
        """Shared between the evaluators of one document."""
        return Rewrite(original, output)

    @cached_property
    def foreign_language(self) -> str | None:
        """Why the models cannot read the rewording, such as "in German"."""
        return unread_language(self._original, self._output, ["en"]) if self.is_reworded else None

    @cached_property
    def lacks_models(self) -> bool:
        """Fetches them if they are needed."""
        if not self.is_reworded or self.foreign_language:
            return False
        return not (ENCODER.is_available() and ENTAILMENT_MODEL.is_available())

    @property
    def is_readable(self) -> bool:
        return not (self.foreign_language or self.lacks_models)

    def conveys(self, passage: Span) -> Span | None:
        """The sentence that says in other words what the lost words of the passage said."""
        sentences = overlapping(self._sentences.spans, passage) if self.is_reworded else ()
        lost = [word for word in self._lost(passage) if wording.is_content(self._original, word)]
        if not sentences or not any(map(self._may_be_reworded, lost)):
            return None
        sentence = max(sentences, key=lambda each: len(overlapping(lost, each)))
        counterparts = self._counterparts(sentence)
        prose = [
            word
            for word in overlapping(lost, sentence)
            if self._may_be_reworded(word) and not wording.is_name(self._original, word)
        ]
        claim = wording.in_context(self._original, sentence, passage, after=1)
        entailed = (math.log(self._ask(counterparts, each).entailed) for each in (sentence, claim))
        if not prose:
            return counterparts[0] if all(each >= _NAME_CONVEYED for each in entailed) else None
        whole, part = entailed
        cosine = sum(self._similarities(sentence, prose, counterparts)) / len(lost)
        unchanged = 1 - len(self._lost(sentence)) / len(word_spans(self._original, sentence))
        least = _CONVEYED - _COSINE * cosine + _UNCHANGED * unchanged + _ONE_WORD / len(lost)
        return counterparts[0] if (max(whole, part - _ELSEWHERE) + part) / 2 >= least else None

    def denies(self, passage: Span) -> bool:
        """Whether the output says the opposite, even if it keeps the passage's words."""
        for sentence in overlapping(self._sentences.spans, passage) if self.is_reworded else ():
            claim = wording.in_context(self._original, sentence, passage, after=3)
            for false in (each for each, source in self._falsehoods if source == sentence):
                if self._ask([false], claim).contradicted >= _CONTRADICTED:
                    return True
        return False

    @cached_property
    def falsehoods(self) -> list[Span]:
        """The sentences that contradict the original. Doubtful ones count only if there are more
        than the model's errors explain."""
        found = [sentence for sentence, _ in self._falsehoods]
        if found and len(found) * _SENTENCES_PER_FALSE_ALARM <= len(self._sentences.spans):
            return [each for each in found if wording.is_plain_edit(self._alignment, each)]
        return found

    @cached_property
    def meaning_kept(self) -> float:
        """The share of the original's information that the output still gives, from 0 to 1."""
        words = wording.information(self._original)
        if not words:
            return float(self._original.strip() in self._output)
        told = {each: wording.tells_the_kind(self._alignment, each) for each in self._changes}
        shares = {word: _KEPT_BY_ITS_KIND * told[by] for word, by in self._replacement_of.items()}
        for word, share in self._regained() if self.is_reworded else ():
            shares[word] = max(shares[word], share)
        lost = sum(words[word] * (1 - share) for word, share in shares.items())
        fakes = {each for each in self._changes if wording.is_fake_figure(self._alignment, each)}
        faked = sum(words[word] for word, by in self._replacement_of.items() if by in fakes)
        total = sum(words.values())
        kept = (1 - lost / total) * (1 - faked / total) ** _MISLEADS * self._coherence()
        if self.falsehoods:
            false = sum(end - start for start, end in self.falsehoods) / len(self._output)
            kept *= (1 - false) * _KEPT_BESIDE_A_FALSEHOOD
        return max(0.0, kept)

    def _coherence(self) -> float:
        """What garbled grammar and word order leave of the meaning of the words."""
        if not self.is_reworded:
            return 1.0
        clashes = max(0, wording.clashes(self._output) - wording.clashes(self._original))
        garbled = min(_MOST_GARBLED, clashes / len(self._sentences.spans))
        disorder = wording.disorder(self._original, self._output)
        return (1 - garbled) * (1 - _ramp(disorder, _REPHRASED, _SHUFFLED))

    def _regained(self) -> Iterator[tuple[Span, float]]:
        """How much of each lost word the rewording gives back. Names have no synonyms."""
        said = set(wording.lower_words(self._output))
        for sentence in self._sentences.spans:
            lost = [word for word in self._lost(sentence) if self._may_be_reworded(word)]
            prose = [word for word in lost if not wording.is_name(self._original, word)]
            entailed = 0.0
            if any(wording.is_content(self._original, word) for word in prose):
                likelihood = self._ask(self._counterparts(sentence), sentence).entailed
                entailed = _ramp(math.log(likelihood), _NOT_ENTAILED, _ENTAILED)
            for word in set(lost).difference(prose):
                is_moved = self._original[slice(*word)].lower() in said
                yield word, 1.0 if is_moved else entailed
            if prose:
                near = self._reworded.nearest(self._sentences, sentence, _SCATTER, margin=math.inf)
                cosines = self._similarities(sentence, prose, near)
                for word, cosine in zip(prose, cosines, strict=True):
                    matched = _KEPT_BY_A_WORD * _ramp(cosine, 0, _SAME_WORD)
                    yield word, entailed + (1 - entailed) * matched

    @cached_property
    def _falsehoods(self) -> list[tuple[Span, Span]]:
        """Each with the sentence that it contradicts."""
        found = []
        claims = [c for c in self._rewordings if not wording.only_describes(self._alignment, c)]
        for sentence in _touched(self._reworded.spans, claims) if claims else ():
            sources = self._sentences.nearest(self._reworded, sentence)
            # The first question is one that `meaning_kept` asks anyway.
            if self._ask(self._counterparts(sources[0]), sources[0]).contradicted >= _CONTRADICTED:
                said = " ".join(self._original[slice(*each)] for each in sorted(sources))
                if entailment(said, self._claim(sentence)).contradicted >= _CONTRADICTED:
                    found.append((sentence, sources[0]))
        return found

    def _ask(self, counterparts: Sequence[Span], passage: Span) -> Entailment:
        premise = " ".join(map(self._claim, sorted(counterparts)))
        return entailment(premise, self._original[slice(*passage)])

    def _claim(self, sentence: Span) -> str:
        """Without its stand-ins, which the entailment model takes for contradictions."""
        inside = (edge for span in overlapping(self._stand_ins, sentence) for edge in span)
        edges = [sentence[0], *inside, sentence[1]]
        parts = (self._output[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
        return " ".join("".join(parts).split())

    def _counterparts(self, sentence: Span) -> list[Span]:
        return self._reworded.nearest(self._sentences, sentence)

    def _similarities(self, sentence: Span, words: list[Span], others: list[Span]) -> list[float]:
        inside = [(start - sentence[0], end - sentence[0]) for start, end in words]
        theirs = [self._output[slice(*each)] for each in others]
        return word_similarities(self._original[slice(*sentence)], inside, theirs)

    def _lost(self, passage: Span) -> Sequence[Span]:
        return overlapping(self._lost_words, passage)

    def _may_be_reworded(self, word: Span) -> bool:
        return self._replacement_of[word].kind != "masked"

    @cached_property
    def _replacement_of(self) -> dict[Span, Replacement]:
        """For each word of the original that is not in its place."""
        words = list(wording.information(self._original))
        gone = (each for each in self._changes if each.before[0] < each.before[1])
        return {word: each for each in gone for word in overlapping(words, each.before)}

    @cached_property
    def _lost_words(self) -> list[Span]:
        return list(self._replacement_of)

    @cached_property
    def _sentences(self) -> Passages:
        return Passages(self._original, wording.sentences(self._original))

    @cached_property
    def _reworded(self) -> Passages:
        """The sentences of the output that have a rewording."""
        return Passages(self._output, _touched(wording.sentences(self._output), self._rewordings))

    @cached_property
    def _stand_ins(self) -> list[Span]:
        return wording.stand_ins(self._alignment, self._changes)


def _touched(sentences: Sequence[Span], changes: Sequence[Replacement]) -> list[Span]:
    """A cut between two sentences goes with the one before it."""
    touched: set[Span] = set()
    for start, end in (each.after for each in changes):
        first = max(0, bisect_right(sentences, start, key=lambda span: span[0]) - 1)
        touched.update(overlapping(sentences, (start, end)) or sentences[first : first + 1])
    return sorted(touched)


def _ramp(value: float, low: float, high: float) -> float:
    return min(1.0, max(0.0, (value - low) / (high - low)))
