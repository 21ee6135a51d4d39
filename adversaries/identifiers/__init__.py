"""The one finder of identifiers, and the one verdict on what is left of a find."""
