"""In these tests' texts, «what» is to be found. All people and numbers are fictional."""

import re

from adversaries.identifiers.finder import find_identifiers


def unmarked(marked):
    return re.sub("[«»]", "", marked)


def marks(marked):
    return re.findall("«(.*?)»", marked)


def found(text, kind=None, **options):
    identifiers = find_identifiers(text, **options)
    return [text[each.start : each.end] for each in identifiers if kind in (None, each.kind)]
