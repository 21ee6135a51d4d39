"""Anonymizers, one file a method."""
