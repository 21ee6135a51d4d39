"""Where documents come from: named datasets, a user's labelled file, or texts to audit."""

from spia_eval.datasets.export import export_documents
from spia_eval.datasets.inferences import read_inferences
from spia_eval.datasets.opening import NAMED, default_datasets, open_dataset
from spia_eval.datasets.texts import open_texts

__all__ = [
    "NAMED",
    "default_datasets",
    "export_documents",
    "open_dataset",
    "open_texts",
    "read_inferences",
]
