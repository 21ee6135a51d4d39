"""Runs one stage over many documents: inline, on threads or in worker processes."""
