"""The learned reader: what sentences hint at, pooled for each person."""
