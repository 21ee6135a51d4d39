"""Where documents come from: named datasets, a user's labelled file, or texts to audit."""

from spia_eval.datasets.export import export_documents as export_documents
from spia_eval.datasets.opening import NAMED as NAMED
from spia_eval.datasets.opening import Datasets as Datasets
from spia_eval.datasets.opening import open_dataset as open_dataset
from spia_eval.datasets.opening import open_datasets as open_datasets
from spia_eval.datasets.saved_outputs import read_inferences as read_inferences
from spia_eval.datasets.texts import open_texts as open_texts
from spia_eval.files.tables import Data as Data
