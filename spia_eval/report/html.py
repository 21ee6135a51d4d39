"""`report.html`: one file that needs no network, and is not allowed to use one."""

import base64
import hashlib
import json
from collections.abc import Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from adversaries.support.cache import digest
from adversaries.support.private_files import replacing
from spia_eval.causes.keys import document_key
from spia_eval.causes.leaks import KINDS
from spia_eval.causes.recognizers import presidio_configs
from spia_eval.report import remarks, verdicts
from spia_eval.report.blocks import counted
from spia_eval.report.chart_data import Charts
from spia_eval.report.document_list import DocumentList
from spia_eval.report.drawing import Picture
from spia_eval.report.escaping import for_terminal
from spia_eval.report.highlights import as_html, style_of
from spia_eval.report.results import documents_link, groups_of, parts_of, plain_title, topics
from spia_eval.report.sections import SECTIONS, ReportView, blocks_of
from spia_eval.report.sharing import renaming, without_text
from spia_eval.report.signoff import signer_pages
from spia_eval.report.survey import Survey
from spia_eval.store.catalog import measured_metrics
from spia_eval.store.folder import ReadRecords
from spia_eval.store.schema import RunSummary

_TEMPLATES = Path(__file__).with_name("templates")
# docs/glossary.md has each of these too.
TERMS = {
    "Adversary": "A program that reads the output and tries to say who the people in it are.",
    "Fact": "One attribute of one person, such as the applicant's age. Also called a label.",
    "Direct identifier": "Points at one person by itself: a name, a phone number, a case number.",
    "Quasi-identifier": "Narrows people down together with others: a date, a town, an employer.",
    "Reference line": "A method that is there to be measured against, and cannot be shipped.",
    "Untouched text": "The original. What the adversary misses there is no credit to a method.",
    "Chance": "What the adversary scores by reading the wrong document.",
    "Interval": "The range in which the figure would fall on 95 of 100 such sets of documents.",
    "Real lead": "One that chance would give less than 1 time in 20 (p under 0.05), allowing for "
    "the number of methods compared. A point is one hundredth.",
    "Voided": "A warning says that the figure cannot be read as privacy. A gate on it fails.",
    "Gate": "A threshold that the run was asked to meet. One that fails gives exit code 1.",
    "Failed": "A stage could not process the document. It may have leaked in full.",
    "Unchecked": "The adversary could not read the document, or found nobody in its original. "
    "Finding no leak there shows nothing.",
    "Singled out": "The facts that are left fit so few people that they point at this one.",
    "Linked": "The output can be matched to another document about the same person.",
    "Sensitive fact": "Health, religion, ethnicity, sexual orientation, politics and the like.",
    "Cue": "Words that hint at an attribute. A group of them reveals it: the group is intact with "
    "all its cues left, weakened with some masked but two or more left, and otherwise broken.",
    "HIDE and KEEP": "The attributes that a message's sender wants hidden, and wants to tell.",
    "Personal traits": "Marked DEM in the data: origin, health, job, schooling, age or family.",
    "Codes and numbers": "Marked CODE in the data: case, phone, passport and similar numbers.",
    "Other telling details": "Marked MISC in the data: whatever else could identify somebody.",
    "Signature": "Everything that a figure depends on: the data, the method and the adversary.",
}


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
    template, view = _environment().get_template, ReportView(summary, verbose=True)
    documents = DocumentList(summary, survey, read, template("document.html"), include_text)
    reviewable = include_text and bool(documents.shown)
    context = {
        "summary": summary,
        "include_text": include_text,
        "documents": documents,
        "listed": bool(documents.shown),
        "reviewable": reviewable,
        "samples": survey.samples(read) if reviewable and summary.kind == "audit" else [],
    }
    sections = []
    for section in (each for each in SECTIONS if each.template):
        blocks = partial(blocks_of, view, [section])
        if html := template(section.template).render(context, blocks=blocks).strip():
            sections.append((section, Markup(html)))
    style, script = _joined("report.css", "signoff.css"), _joined("report.js", "review.js")
    policy = f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
    page = template("report.html").generate(
        context,
        sections=sections,
        policy=policy + "base-uri 'none'; form-action 'none'",
        style=style,
        script=script,
        run_key=digest([summary.created, [each.signature for each in summary.results]])[:16],
        review=json.dumps(list(review)),
    )
    with replacing(Path(path)) as file:
        file.writelines(page)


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
    of_results = (documents_link, groups_of, measured_metrics, parts_of, topics)
    of_sections = (Charts, Picture, presidio_configs, signer_pages)
    environment.globals |= {each.__name__: each for each in (*of_results, *of_sections)}
    environment.globals.update(verdicts=verdicts, remarks=remarks, KINDS=KINDS, TERMS=TERMS)
    return environment


def _joined(*names: str) -> Markup:
    return Markup("".join((_TEMPLATES / name).read_text(encoding="utf-8") for name in names))


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
