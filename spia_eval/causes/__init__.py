"""The one list of findings, and what to fix first.

`leaks` gathers a record's findings from its evaluators, `keys` names them for a review, and
`grouping` gives each its cause. `outline` reduces a record to what is counted, and `collector`
counts a whole result and draws documents for each cause, in which `samples` finds its words.
"""
