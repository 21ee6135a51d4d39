"""Runs a spaCy pipeline in about half of its usual time, with the same answers."""

from collections.abc import Collection, Sequence
from itertools import accumulate, groupby
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.pipeline import DependencyParser, EntityRecognizer
from spacy.tokens import Doc
from thinc.api import Model, NumpyOps

# A step costs about as much in Python as one for this many documents does in spaCy's loop.
_ABREAST = 3
# The matrices of this many tokens stay in the processor's cache.
_TOKENS_AT_ONCE = 1500
# The features of a token that follow from its spelling, its norm and the space after it.
_OF_THE_WORD = {"ORTH", "NORM", "PREFIX", "SUFFIX", "SHAPE", "SPACY", "IS_SPACE"}


def annotate(nlp: Language, texts: Sequence[str | Doc], skip: Collection[str] = ()) -> list[Doc]:
    docs = [each if isinstance(each, Doc) else nlp.make_doc(each) for each in texts]
    lengths = list(map(len, docs))
    are_many = sum(lengths) > _ABREAST * max(lengths, default=0)
    for name, component in (each for each in nlp.pipeline if each[0] not in skip):
        if are_many and _is_greedy_parser(component):
            _parse_abreast(component, docs)
        else:
            others = [other for other in nlp.pipe_names if other != name]
            docs = list(nlp.pipe(docs, batch_size=max(1, len(docs)), disable=others))
    return docs


def _is_greedy_parser(component: Any) -> bool:
    """As spaCy trains them: with a last linear layer, and no label that was added since."""
    if type(component) not in (DependencyParser, EntityRecognizer):
        return False
    attrs = component.model.attrs
    return component.cfg["beam_width"] == 1 and attrs["has_upper"] and not attrs["unseen_classes"]


def _parse_abreast(parser: Any, docs: list[Doc]) -> None:
    """spaCy's own loop lets go of the GIL, and spends most of its time taking it back."""
    states, scorer = parser.moves.init_batch(docs), parser.model.predict(docs)
    weights, bias = scorer.vec2scores.get_param("W").T.copy(), scorer.vec2scores.get_param("b")
    unfinished = [state for state in states if not state.is_final()]
    while unfinished:
        hidden = scorer.state2vec.predict(scorer.get_token_ids(unfinished))
        unfinished = parser.transition_states(unfinished, hidden @ weights + bias)
    scorer.clear_memory()
    parser.set_annotations(docs, states)


def speed_up(nlp: Language) -> None:
    # NumPy's BLAS knows more processors than spaCy's own, and can be several times as fast.
    ops = NumpyOps(use_blis=False)
    models = (getattr(component, "model", None) for _, component in nlp.pipeline)
    for layer in [layer for each in models if isinstance(each, Model) for layer in each.walk()]:
        if type(layer.ops) is NumpyOps:
            layer.ops = ops
        if layer.ref_names == ("embed", "encode") and _embeds_words_alone(layer.get_ref("embed")):
            layer.layers[:] = [Model("tok2vec", _tok2vec, layers=list(layer.layers))]


def _embeds_words_alone(embed: Model[Any, Any]) -> bool:
    features = [layer.attrs["columns"] for layer in embed.walk() if "columns" in layer.attrs]
    return len(features) == 1 and _OF_THE_WORD.issuperset(features[0])


def _tok2vec(model: Model[Any, Any], docs: list[Doc], is_train: bool) -> tuple[list[Any], None]:
    """Embeds each distinct word once, and encodes a few documents at a time."""
    embed, encode = model.layers
    rows = np.concatenate([doc.to_array(["ORTH", "NORM", "SPACY"]) for doc in docs])
    distinct, places = np.unique(rows, axis=0, return_inverse=True)
    vocab, (spellings, norms, spaces) = docs[0].vocab, distinct.T
    words = Doc(vocab, [vocab.strings[each] for each in spellings.tolist()], spaces.tolist())
    (table,) = embed.predict([words.from_array(["NORM"], norms.copy())])
    ends = list(accumulate(map(len, docs)))
    embedded = zip(ends, np.split(table[places.ravel()], ends[:-1]), strict=True)
    groups = groupby(embedded, lambda each: each[0] // _TOKENS_AT_ONCE)
    return [each for _, some in groups for each in encode.predict([a for _, a in some])], None
