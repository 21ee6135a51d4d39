"""`report.html`: one file that needs no network, and is not allowed to use one."""

import base64
import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from adversaries.support.cache import digest
from adversaries.support.private_files import replacing
from spia_eval.causes.keys import document_key
from spia_eval.causes.leaks import KINDS
from spia_eval.causes.presidio import presidio_configs
from spia_eval.report import plain_words, remarks
from spia_eval.report.chart_data import Charts
from spia_eval.report.decisions import decisions
from spia_eval.report.document_list import DocumentList
from spia_eval.report.drawing import Picture
from spia_eval.report.escaping import for_terminal
from spia_eval.report.fixes import fix_lists
from spia_eval.report.glossary import TERMS
from spia_eval.report.highlights import as_html, style_of
from spia_eval.report.numbers import counted
from spia_eval.report.overall import top_lines
from spia_eval.report.sections import SECTIONS, ReportSection, ReportView, blocks_of
from spia_eval.report.sharing import renaming, without_text
from spia_eval.report.signoff import signer_pages
from spia_eval.report.survey import Survey
from spia_eval.report.topics import measured, plain_title, topics
from spia_eval.store.folder import ReadRecords
from spia_eval.store.schema import Record, RunSummary

_TEMPLATES = Path(__file__).with_name("templates")


def write_report(
    summary: RunSummary,
    read: ReadRecords,
    path: str | Path,
    *,
    include_text: bool = True,
    survey: Survey | None = None,
    review: Sequence[Mapping[str, Any]] = (),
) -> None:
    """Without `include_text`, no text, value, description, id or error of a document is written.

    `review` has the rows of the review that was applied, so that saving it again loses none.
    """
    if not include_text:
        summary, read, survey, review = without_text(summary), renaming(summary, read), None, ()
    if survey is None:
        survey, summary = Survey.of(summary, read(None)), summary.model_copy(deep=True)
        if summary.kind != "comparison":
            survey.fill_in(summary, read)
    environment = _environment()
    documents = DocumentList(summary, survey, read, environment, include_text=include_text)
    reviewable = include_text and bool(documents.shown)
    context = {
        "summary": summary,
        "include_text": include_text,
        "documents": documents,
        "listed": bool(documents.shown),
        "reviewable": reviewable,
        "samples": _samples(documents, read) if reviewable and summary.kind == "audit" else [],
    }
    style = "".join(map(_asset, ("report.css", "signoff.css")))
    script = "".join(map(_asset, ("report.js", "review.js")))
    page = environment.get_template("report.html").generate(
        context,
        sections=list(_rendered(ReportView(summary, verbose=True), context)),
        policy=(
            f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
            "base-uri 'none'; form-action 'none'"
        ),
        style=Markup(style),
        script=Markup(script),
        run_key=digest([summary.created, [each.signature for each in summary.results]])[:16],
        review=json.dumps(list(review)),
    )
    with replacing(Path(path)) as file:
        file.writelines(page)


def _rendered(
    view: ReportView, context: Mapping[str, Any]
) -> Iterator[tuple[ReportSection, Markup]]:
    for section in (each for each in SECTIONS if each.template):
        template = _environment().get_template(section.template)
        if html := template.render(context, blocks=lambda: blocks_of(view, [section])).strip():  # noqa: B023
            yield section, Markup(html)


def _samples(documents: DocumentList, read: ReadRecords) -> list[tuple[int, list[Record]]]:
    """For each result: how many rows passed, and a sample of them in the order of its drawing."""
    drawn = documents.kept.samples.values()
    wanted = sorted(position for _, positions in drawn for position in positions)
    records = dict(zip(wanted, read(set(wanted)) if wanted else (), strict=True))
    return [(passed, [records[each] for each in positions]) for passed, positions in drawn]


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        # Markup has been escaped already; only a plain string is still to be made visible.
        finalize=lambda value: for_terminal(value) if type(value) is str else value,
    )
    filters = (as_html, counted, document_key, plain_title, style_of)
    environment.filters |= {each.__name__: each for each in filters}
    called = (
        Charts,
        Picture,
        decisions,
        top_lines,
        fix_lists,
        measured,
        presidio_configs,
        signer_pages,
        topics,
    )
    environment.globals |= {each.__name__: each for each in called}
    environment.globals |= {"plain_words": plain_words, "remarks": remarks}
    environment.globals |= {"KINDS": KINDS, "TERMS": TERMS}
    return environment


def _asset(name: str) -> str:
    return (_TEMPLATES / name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
