"""Moved to `adversaries.text.sequences`. This goes once nothing imports it."""

from adversaries.text import sequences

Block, shared_blocks = sequences.SharedRun, sequences.shared_runs


def align_words(left: list[int], right: list[int]) -> list[sequences.SharedRun]:
    return sequences.align_words(tuple(map(str, left)), tuple(map(str, right)))
