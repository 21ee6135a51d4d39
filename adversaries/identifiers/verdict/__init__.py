"""The one verdict on what an output leaves of an identifier. Each metric maps it to its score.

`judging` gives it for stretches of the original, with the rules in `numbers` and `dates`.
`values` gives it for names and numbers that are known by their text, and `following` for all that
the finder finds.
"""
