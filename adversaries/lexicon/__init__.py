"""Countries, one gazetteer and one list of names. `training/lexicon.py` builds their data:
gzipped lines of tab-separated cells, the first of which is the key."""

import gzip
from functools import cache
from importlib.resources import files


def read(file: str) -> bytes:
    return files("adversaries.lexicon").joinpath("data", file).read_bytes()


@cache
def table(name: str) -> dict[str, str]:
    """The rest of each line by its key. It is split on use, which keeps loading quick."""
    lines = gzip.decompress(read(f"{name}.tsv.gz")).decode().split("\n")
    return dict(line.split("\t", 1) for line in lines)
