"""What to fix first.

`leaks` reads one record's findings into one shape, and `alignment` finds them in the output.
`grouping` gives each leak a cause, by the forms in `forms.yaml`. `collector` counts the causes of
a whole run and draws documents for each, in which `samples` finds its words. `trials` masks those,
and `presidio` writes recognizers.
"""
