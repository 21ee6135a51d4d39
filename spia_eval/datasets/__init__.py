"""Where documents come from: named datasets, a user's labelled file, or texts to audit."""

from spia_eval.datasets.export import export_documents
from spia_eval.datasets.inferences import read_inferences
from spia_eval.datasets.opening import (
    NAMED,
    Datasets,
    default_datasets,
    open_dataset,
    open_datasets,
)
from spia_eval.datasets.texts import open_texts
from spia_eval.files.tables import Data

__all__ = [
    "NAMED",
    "Data",
    "Datasets",
    "default_datasets",
    "export_documents",
    "open_dataset",
    "open_datasets",
    "open_texts",
    "read_inferences",
]
