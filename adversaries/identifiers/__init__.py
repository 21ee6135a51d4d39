"""The one finder of identifiers, and the one verdict on what is left of a find."""

# Those in which it was trained and measured. Text in any other is unchecked.
LANGUAGES = ("en", "de", "fr", "es")
# Part of the signature of whatever uses the finder. Raise it when the answers change.
FINDER_VERSION = 3
