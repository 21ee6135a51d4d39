"""Counts in, figures out: intervals, paired tests, the frontier and gates."""
