"""Readers and a judge that are language models, with their prompts as files."""
