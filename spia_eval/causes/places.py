"""Where a leak's words stand, for those whose evaluator does not say."""

from itertools import islice

from adversaries.text.alignment import Alignment
from adversaries.text.spans import Span, merged, occurrences
from spia_eval.evaluators.leaks import Leak


def in_output(leak: Leak, alignment: Alignment) -> list[Span]:
    output = alignment.output
    if leak.places or leak.stretches:
        left = (place for stretch in leak.stretches for _, place in alignment.left_of(stretch))
        return merged(leak.places or left, output)
    return list(islice(occurrences(output, leak.quotation), 1))


def in_original(leak: Leak, alignment: Alignment) -> list[Span]:
    """Only the words that are left, unless a disguise hides which they are."""
    original, found = alignment.original, []
    for stretch in leak.stretches:
        is_whole = leak.share == 1 and original[slice(*stretch)] == leak.value
        pieces = [] if is_whole else [piece for piece, _ in alignment.left_of(stretch)]
        found += pieces or [stretch]
    if leak.kind.about == "identifier" and not found:
        found += occurrences(original, leak.value)
    return merged(found, original)


def words_of(leak: Leak, alignment: Alignment) -> str:
    """What the output shows of it."""
    if leak.quotation:
        return leak.quotation
    pieces = (alignment.output[start:end] for start, end in in_output(leak, alignment))
    return " … ".join(dict.fromkeys(pieces))
