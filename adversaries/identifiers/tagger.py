"""The learned tagger. `training/identifiers/train.py` makes its weights."""

from adversaries.identifiers.tokens import END, START, Token

STAGES = ("tagger-1.onnx", "tagger-2.onnx")
TAGS = (
    "",
    *("name", "username", "street_address", "postcode", "place", "facility", "employer"),
    *("date", "age_over_89", "phone", "number"),
)


def model_input(tokens: list[Token]) -> tuple[tuple[int, ...], tuple[int, ...]]:
    pieces = (piece for token in tokens for piece in token.pieces)
    shapes = (shape for token in tokens for shape in token.shapes)
    return (START, *pieces, END), (0, *shapes, 0)
