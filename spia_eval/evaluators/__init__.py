"""Evaluators: each turns one document into counts and findings."""
