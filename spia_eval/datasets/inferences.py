"""Reads an adversary's saved inferences."""

from adversaries.attributes import SPIA, Attributes
from adversaries.profile import Subject
from spia_eval.datasets.ids import rows_by_id
from spia_eval.datasets.subjects import read_subjects
from spia_eval.datasets.synthpai import inference_row, is_synthpai_row
from spia_eval.files.base import Row
from spia_eval.files.fields import ID_FIELDS, list_field
from spia_eval.files.source import PathLike
from spia_eval.files.tables import open_table


def read_inferences(path: PathLike, attributes: Attributes = SPIA) -> dict[str, list[Subject]]:
    """The people found in each document, by its id, with their guesses in the order given."""
    table = open_table(path, ("id", "subjects", *ID_FIELDS))
    inferences = {}
    for id, row in rows_by_id(map(_in_spia_shape, table)).items():
        try:
            subjects = list_field(row.value, "subjects")
            if subjects is None:
                # An adversary that failed has not found nobody.
                raise ValueError("`subjects` is null or missing. Give [] if nobody was found")
            inferences[id] = read_subjects(subjects, attributes)
        except ValueError as error:
            raise row.error(error) from None
    if not inferences:
        raise table.no_rows()
    return inferences


def _in_spia_shape(row: Row) -> Row:
    return row.converted(inference_row) if is_synthpai_row(row.value) else row
