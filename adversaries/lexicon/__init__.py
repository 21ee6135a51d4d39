"""Countries, one gazetteer and one list of names. `training/lexicon.py` builds their data."""
