"""Holds each output against the other documents' originals, which no evaluator sees.

`keys` turns identifiers and texts into keys that can be looked up, and `keying` does that for
one document, on a worker. `index` matches the keys over a whole run, and `order` refuses outputs
that are out of step with their originals.
"""
