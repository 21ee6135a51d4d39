"""Plain text."""

from spia_eval.files.source import read_text as read_text
