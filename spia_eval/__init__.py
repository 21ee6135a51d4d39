"""Tells whether a text anonymizer really protects the people in a text."""
