"""Trains the offline adversary's reader on the corpus beside it, and writes its weights.

Usage: SPIA_EVAL_DATA=FOLDER python -m training.train
The folder holds `identifiers/wnut17.jsonl`.
"""

import json
import os
import random
import zlib
from collections import Counter
from collections.abc import Sequence
from itertools import compress
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit, log_softmax

from adversaries.attributes import SENSITIVE
from adversaries.models.encoder import encode
from adversaries.offline.hints import heads
from adversaries.offline.hints.heads import WORD_WIDTH, Terms, grams, meaning, words_of
from training import read_corpus
from training.read_corpus import NONE, LabelledText

SEED = 0
# Inverse strengths of the penalty on large weights.
C_REVEALS, C_VALUES = 6.0, 20.0
FOLDS = 3
# The shares of ordinary posts that may reach a certainty of 3, and of 4.
FALSE_ALARMS = (0.006, 0.002)
# Lines of one tag often hint at these others too, so they are no negatives for them.
RELATED = (
    {"LOCATION", "BIRTHPLACE", "NATIONALITY", "ETHNICITY"},
    {"LOCATION", "JURISDICTION"},
    {"JURISDICTION", "CRIMINAL_RECORD"},
    {"AGE", "EDUCATION"},
    {"SEX", "SEXUAL_ORIENTATION"},
    {"RELATIONSHIP", "SEXUAL_ORIENTATION"},
)
SMALLEST_GRAM_WEIGHT = 0.15
# Whether a fact is said of someone shows in the wording more than in the topic.
GRAM_EMPHASIS = 2
# How much the encoder's likeness counts beside that of the word vectors.
ENCODER_SHARE = 0.6

# Each line's answer, and how much the line counts.
Question = tuple[np.ndarray, np.ndarray]


def term_lines() -> list[LabelledText]:
    """Terms alone or in twos, from which a head learns what else is like them."""
    choose = random.Random(SEED)
    listed: dict[tuple[str, str], list[str]] = {}
    for tag, value, term in read_corpus.written_terms():
        if value != NONE:
            listed.setdefault((tag, value), []).append(term)
    found = []
    for (tag, value), terms in listed.items():
        rest = choose.sample(terms[2:], len(terms[2:]))
        size = 1 if tag in heads.BY_LIKENESS else 2
        groups = (", ".join(rest[at : at + size]) for at in range(0, len(rest), size))
        found += [LabelledText(text, {tag: value}) for text in (*terms[:2], *groups)]
    return found


class Examples:
    """The corpus as matrices. Sentences come first, then terms, then what only `confirmer` sees."""

    def __init__(self, sentences: list[LabelledText], confirming: list[LabelledText]) -> None:
        terms = term_lines()
        self.lines = [*sentences, *terms, *confirming]
        kinds = np.repeat([0, 1, 2], [len(sentences), len(terms), len(confirming)])
        self.is_sentence, self.is_term = kinds == 0, kinds == 1
        # The other heads would only be blunted by them, so they see these lines as unlabelled.
        self.labels = [line.labels for line in (*sentences, *terms)] + [{}] * len(confirming)
        self.terms = read_corpus.terms()
        finder = Terms(self.terms)
        words = [words_of(line.text) for line in self.lines]
        found = [grams(each, list(finder.find(each))) for each in words]
        is_fitted = [
            is_sentence or heads.BY_LIKENESS.keys().isdisjoint(line.labels)
            for line, is_sentence in zip(self.lines, self.is_sentence, strict=True)
        ]
        counts = Counter(gram for each in compress(found, is_fitted) for gram in each)
        # A word of one post alone may be somebody's name, so it is left out.
        seen = {
            gram
            for line, each in zip(self.lines, found, strict=True)
            if not line.post
            for gram in each
        }
        self.grams = sorted(g for g, n in counts.items() if n > (" " in g or g not in seen))
        index = {gram: column for column, gram in enumerate(self.grams)}
        cells = [
            (heads.gram_weight(len(each)), row, index[gram])
            for row, each in enumerate(found)
            for gram in each
            if gram in index
        ]
        weights, rows, columns = zip(*cells, strict=True)
        self.sparse = sparse.csr_array((weights, (rows, columns)), dtype=np.float32)
        encoded = encode([line.text for line in self.lines])
        self.centre = encoded[self.is_sentence].mean(axis=0)
        self.dense = np.hstack([np.array([meaning(each) for each in words]), encoded - self.centre])
        pairs = {pair for labels in self.labels for pair in labels.items() if pair[1] != NONE}
        self.values: dict[str, list[str]] = {}
        for tag, value in sorted(pairs):
            self.values.setdefault(tag, []).append(value)
        # Their value is a place, which the head for LOCATION names.
        self.values["BIRTHPLACE"] = ["stated"]
        del self.values["NATIONALITY"]

    def on_topic(self, tag: str) -> Question:
        """Whether a line touches the tag at all. A line of another tag most likely does not."""
        related = {other for group in RELATED if tag in group for other in group}
        truth = np.array([tag in labels for labels in self.labels])
        is_related = np.array([not related.isdisjoint(labels) for labels in self.labels])
        is_plain = np.array(["ALL" in labels for labels in self.labels])
        others = np.where(is_plain, 0.6, 0.25) * (self.is_sentence & ~is_related)
        as_term = 0 if tag in heads.BY_LIKENESS else 0.3
        return _balanced(truth, np.where(truth, np.where(self.is_sentence, 1, as_term), others))

    def personal(self, tags: Sequence[str]) -> Question:
        """Of the sentences that touch these tags, whether one gives someone's value away."""
        values = [[labels[tag] for tag in tags if tag in labels] for labels in self.labels]
        truth = np.array([any(value != NONE for value in each) for each in values])
        return _balanced(truth, self.is_sentence & np.array([bool(each) for each in values]))

    def silent_on(self, tag: str) -> np.ndarray:
        """The sentences that give no value of the tag, nor of one related to it."""
        related = {tag, *(other for group in RELATED if tag in group for other in group)}
        values = ({labels.get(each, NONE) for each in related} for labels in self.labels)
        return np.flatnonzero(self.is_sentence & np.array([each == {NONE} for each in values]))

    def valued(self, tag: str) -> Question:
        """Each line's value. Values count nearly alike, however many lines they have; but the
        countries with most lines of law are those whose cases are most often in English."""
        index = {value: at for at, value in enumerate(self.values[tag])}
        truth = np.array([index.get(labels.get(tag), -1) for labels in self.labels])
        sizes = np.bincount(truth[truth >= 0], minlength=len(index)).clip(min=1)
        if tag == "JURISDICTION":
            return truth, (truth >= 0).astype("f")
        return truth, np.where(truth >= 0, np.sqrt(sizes.mean() / sizes)[truth], 0).astype("f")


def _balanced(truth: np.ndarray, weights: np.ndarray) -> Question:
    """The rarer answer counts for nearly as much as the other."""
    odds = weights[~truth].sum() / max(1, weights[truth].sum())
    return truth.astype(int), (weights * np.where(truth, odds**0.7, 1)).astype(np.float32)


def fit(
    dense: np.ndarray, rare: sparse.csr_array, truth: np.ndarray, weights: np.ndarray, size: int = 0
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Logistic regression, on one logit if `size` is 0: dense weights, gram weights and biases."""
    used = weights > 0
    dense, rare, truth, weights = dense[used], rare[used], truth[used], weights[used, None]
    seen, all_grams = np.unique(rare.indices), rare.shape[1]
    rare, width, outputs = rare[:, seen], dense.shape[1], size or 1
    target = np.eye(size, dtype=np.float32)[truth] if size else truth[:, None].astype(np.float32)
    penalty = 1 / (C_VALUES if size else C_REVEALS)

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        all_weights = flat.astype(np.float32).reshape(-1, outputs)
        logits = dense @ all_weights[:width] + rare @ all_weights[width:-1] + all_weights[-1]
        if size:
            logs = log_softmax(logits, axis=1)
            losses, errors = -logs * target, np.exp(logs) - target
        else:
            losses, errors = np.logaddexp(0, logits) - logits * target, expit(logits) - target
        errors *= weights
        slope = np.vstack([dense.T @ errors, rare.T @ errors, errors.sum(axis=0)])
        total = (losses * weights).sum(dtype=float) + penalty / 2 * flat @ flat
        return total, slope.ravel() + penalty * flat

    start = np.zeros((width + len(seen) + 1) * outputs)
    options = {"maxiter": 40, "maxcor": 5}
    best = minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x
    best = best.astype(np.float32).reshape(-1, outputs)
    by_gram = np.zeros((all_grams, outputs), np.float32)
    by_gram[seen] = best[width:-1]
    return best[:width], by_gram, best[-1]


def prototypes(examples: Examples, tag: str, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Weights and biases that give a sentence's cosine to the middle of each value's examples.

    With hundreds of values and a few lines for each, this carries over to other texts far better
    than a regression, which learns the lines' accidents.
    """
    truth, is_sentence = examples.valued(tag)[0], examples.is_sentence
    centre = vectors[is_sentence].mean(axis=0)
    # The directions in which all sentences vary most say least about a value.
    spread, axes = np.linalg.eigh(np.cov(vectors[is_sentence].T))
    whiten = axes / np.sqrt(spread + spread.mean())
    white = (vectors - centre) @ whiten
    usual_length = np.linalg.norm(white[is_sentence], axis=1).mean()
    for kind in (is_sentence, ~is_sentence):
        white[kind & (truth >= 0)] -= white[kind & (truth >= 0)].mean(axis=0)
    middles = []
    for value in range(len(examples.values[tag])):
        terms, lines = (white[kind & (truth == value)] for kind in (~is_sentence, is_sentence))
        parts = ((terms, 1), (terms[:1], 0.5), (lines, min(1, len(lines) / 8)))
        middles.append(_unit(sum(share * _unit(rows.sum(axis=0)) for rows, share in parts)))
    weights = whiten @ np.array(middles).T / usual_length
    return weights, -centre @ weights


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / (np.linalg.norm(vector) or 1)


def likeness(examples: Examples, tag: str, dense: np.ndarray) -> tuple[np.ndarray, ...]:
    """In the shape of what `fit` gives."""
    weights, bias = prototypes(examples, tag, dense[:, :WORD_WIDTH])
    if dense.shape[1] > WORD_WIDTH:
        encoded, its_bias = prototypes(examples, tag, dense[:, WORD_WIDTH:])
        weights = np.vstack([(1 - ENCODER_SHARE) * weights, ENCODER_SHARE * encoded])
        bias = (1 - ENCODER_SHARE) * bias + ENCODER_SHARE * its_bias
    by_gram = np.zeros((len(examples.grams), len(bias)))
    return tuple(each.astype(np.float32) for each in (weights, by_gram, bias))


def leaning(logits: np.ndarray, tag: str) -> np.ndarray:
    """How far each value is favoured by lines that say nothing of the tag. Pooled over a long
    text, that would outweigh a real hint: any talk of dinner would make a chef."""
    if tag in heads.BY_LIKENESS:
        highest = np.quantile(logits, 0.995, axis=0)
        return ((highest - highest.mean()) / 2).astype(np.float32)
    shares = np.exp(log_softmax(logits, axis=1)).mean(axis=0)
    return np.log(shares * len(shares))


def layer(examples: Examples, name: str, width: int | None) -> dict[str, np.ndarray]:
    inputs = np.ascontiguousarray(examples.dense[:, :width]), examples.sparse
    fitted = [fit(*inputs, *examples.on_topic(tag)) for tag in examples.values]
    # Telling a fact about someone from talk of a topic is much the same for all tags of a group.
    groups = {
        tag: tuple(t for t in examples.values if (t in SENSITIVE) == (tag in SENSITIVE))
        for tag in examples.values
    }
    shared = {group: fit(*inputs, *examples.personal(group)) for group in set(groups.values())}
    for tag, group in groups.items():
        own = fit(*inputs, *examples.personal([tag]))
        fitted.append(
            tuple(0.6 * one + 0.6 * two for one, two in zip(own, shared[group], strict=True))
        )
    for tag, values in examples.values.items():
        if tag in heads.BY_LIKENESS:
            weights, by_gram, bias = likeness(examples, tag, inputs[0])
        else:
            weights, by_gram, bias = fit(*inputs, *examples.valued(tag), len(values))
        if tag not in SENSITIVE and tag not in {"JURISDICTION", "EDUCATION"}:
            silent = examples.silent_on(tag)
            logits = inputs[0][silent] @ weights + inputs[1][silent] @ by_gram + bias
            bias = bias - leaning(logits, tag)
        fitted.append((weights, by_gram, bias))
    return packed(name, fitted)


def confirmer(examples: Examples, name: str, width: int | None) -> dict[str, np.ndarray]:
    """The heads that confirm a sensitive fact: one for each tag, and one for any fact of anyone.

    They are fitted against ordinary text in its natural proportions, and their thresholds are
    read off the scores of posts that they were not fitted to.
    """
    lines, is_sentence = examples.lines, ~examples.is_term
    dense, rare = np.ascontiguousarray(examples.dense[:, :width]), examples.sparse * GRAM_EMPHASIS
    has = np.array([[line.labels.get(tag, NONE) != NONE for tag in SENSITIVE] for line in lines])
    is_plain = np.array([set(line.labels.values()) == {NONE} for line in lines])
    is_real = np.array([bool(line.post) for line in lines])
    # A line about a job or a town may give more away than its label says, so it counts least.
    usual = np.select([is_real, is_plain, has.any(axis=1)], [1, 2, 1], 0.3)
    usual *= is_sentence
    is_fact, is_term = has.any(axis=1) & is_sentence, has.any(axis=1) & ~is_sentence
    questions = [(each, np.where(each, np.where(is_sentence, 5, 1), usual)) for each in has.T]
    questions.append((is_fact, np.where(is_fact, 2, np.where(is_term, 0.5, usual))))

    def fitted(used: np.ndarray) -> list[tuple[np.ndarray, ...]]:
        fits = (fit(dense, rare, truth, (w * used).astype("f")) for truth, w in questions)
        return [(weights, by_gram * GRAM_EMPHASIS, bias) for weights, by_gram, bias in fits]

    # By the text, since retweets repeat one.
    folds = np.array([zlib.crc32(line.text[-30:].lower().encode()) % FOLDS for line in lines])
    highest: dict[str, float] = {}
    for fold in range(FOLDS):
        weights, by_gram, bias = map(np.hstack, zip(*fitted(folds != fold), strict=True))
        chances = expit(dense @ weights + examples.sparse @ by_gram + bias)
        for line, each in compress(zip(lines, chances, strict=True), folds == fold):
            if line.post:
                highest[line.post] = max(highest.get(line.post, 0), each[:-1].max() * each[-1])
    thresholds = np.quantile(list(highest.values()), 1 - np.array(FALSE_ALARMS))
    return packed(name, fitted(folds >= 0)) | {f"{name}_thresholds": thresholds}


def packed(name: str, fitted: Sequence[tuple[np.ndarray, ...]]) -> dict[str, np.ndarray]:
    dense, by_gram, bias = (np.hstack(parts) for parts in zip(*fitted, strict=True))
    kept = sparse.csr_array(by_gram * (abs(by_gram) >= SMALLEST_GRAM_WEIGHT))
    scale = abs(dense).max(axis=0).clip(min=1e-6) / 127
    return {
        f"{name}_dense": (dense / scale).round().astype(np.int8),
        f"{name}_scale": scale,
        f"{name}_bias": bias,
        f"{name}_starts": kept.indptr.astype(np.int32),
        f"{name}_columns": kept.indices.astype(np.int16),
        f"{name}_weights": kept.data.astype(np.float16),
    }


def train(examples: Examples) -> dict[str, np.ndarray]:
    about = {
        "values": examples.values,
        "jobs": read_corpus.jobs(),
        "terms": [(" ".join(t.words), t.tag, t.value, t.weight) for t in examples.terms],
        "grams": examples.grams,
    }
    return {
        "about": np.frombuffer(json.dumps(about).encode(), np.uint8),
        "centre": examples.centre,
        **layer(examples, "words", WORD_WIDTH),
        **layer(examples, "encoded", None),
        **confirmer(examples, "confirm_words", WORD_WIDTH),
        **confirmer(examples, "confirm_encoded", None),
    }


def main() -> None:
    posts = read_corpus.post_lines(Path(os.environ["SPIA_EVAL_DATA"]))
    examples = Examples(read_corpus.lines(), read_corpus.lines(read_corpus.CONFIRMING) + posts)
    file = Path(heads.__file__).with_name(heads.WEIGHTS)
    np.savez_compressed(file, **train(examples))
    print(f"Trained on {len(examples.lines):,} lines. Wrote {file.stat().st_size:,} bytes.")


if __name__ == "__main__":
    main()
