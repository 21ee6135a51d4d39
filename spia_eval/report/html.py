"""`report.html`: one file that needs no network, and is not allowed to use one."""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined
from jinja2.bccache import Bucket
from markupsafe import Markup

from adversaries.support.cache import cache_folder, source_digest
from adversaries.support.errors import InputError
from adversaries.support.private_files import replacing
from spia_eval.causes.names import attribute_name, identifier_name
from spia_eval.causes.presidio import presidio_configs
from spia_eval.report import plain_words, remarks, tables
from spia_eval.report.chart_data import Chart, Charts
from spia_eval.report.decisions import decisions
from spia_eval.report.document_list import DocumentList
from spia_eval.report.escaping import for_terminal
from spia_eval.report.fixes import fix_lists
from spia_eval.report.glossary import TERMS
from spia_eval.report.groups import ResultGroup
from spia_eval.report.numbers import counted, figure
from spia_eval.report.outcomes import FINDINGS
from spia_eval.report.page_charts import SHAPES, Layout
from spia_eval.report.sharing import without_text
from spia_eval.report.signoff import sheets
from spia_eval.report.survey import Survey
from spia_eval.report.topics import measured, plain_title, topics
from spia_eval.store.folder import ReadRecords
from spia_eval.store.schema import RunSummary

_TEMPLATES = Path(__file__).with_name("templates")


@dataclass(frozen=True)
class _Illustration:
    title: str
    caption: str
    chart: Callable[[Charts, ResultGroup], Chart | None]


_ILLUSTRATIONS = (
    _Illustration(
        "Privacy against utility",
        "Up is more private, and right keeps more of the text. Bars are 95% intervals. A grey "
        "line joins the usable methods that no other beats on both, and a dotted one the steps "
        "of a sweep. Reference lines are grey.",
        Charts.privacy_against_utility,
    ),
    _Illustration(
        "Masking against protection",
        "Right means that more of the marked words were masked; up, that less can be inferred. "
        "A method low on the right hides the words and still gives the people away.",
        Charts.recall_against_cpr,
    ),
    _Illustration(
        "Protection by attribute",
        "Left means more exposed. What an adversary cannot read even in the original lies on the "
        "right too. In brackets: how many labels the figure rests on.",
        Charts.by_attribute,
    ),
    _Illustration(
        "Masking by kind of identifier",
        "Left means that more of that kind is still readable. In brackets: how many there were.",
        Charts.by_identifier,
    ),
    _Illustration(
        "The main person against the others",
        "A text is usually about its author or applicant, but it names other people too.",
        Charts.target_against_others,
    ),
    _Illustration(
        "How strong is the adversary?",
        "Chance is what it scores by reading the wrong document. Untouched text, which takes "
        "labels to measure, is what it scores with no anonymizer in its way. The further apart "
        "they lie, the more a method's place between them means.",
        Charts.controls,
    ),
)


def write_report(
    summary: RunSummary,
    read: ReadRecords,
    path: str | Path,
    *,
    include_text: bool = True,
    survey: Survey | None = None,
) -> None:
    """Without `include_text`, no text, value, description, id or error of a document is written."""
    environment = _environment()
    summary = summary if include_text else without_text(summary)
    selection = (survey or Survey.of(summary, read(None))).selection()
    documents = DocumentList(summary, selection, read, environment, include_text=include_text)
    charts = Charts(summary, linked=bool(documents.shown))
    drawn = [
        (illustration, found)
        for illustration in _ILLUSTRATIONS
        if (found := charts.for_each_dataset(illustration.chart))
    ]
    style, script = _asset("report.css") + _asset("signoff.css"), _asset("report.js")
    page = environment.get_template("report.html").generate(
        summary=summary,
        include_text=include_text,
        policy=(
            f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
            "base-uri 'none'; form-action 'none'"
        ),
        style=Markup(style),
        script=Markup(script),
        headline=plain_words.headline(summary),
        decisions=decisions(summary),
        references=plain_words.references(summary),
        limits=plain_words.limits(summary),
        alerts=remarks.alerts(summary),
        fix_lists=fix_lists(summary),
        configs=presidio_configs(summary.results),
        findings=FINDINGS,
        sheets=sheets(summary),
        background=remarks.background(summary),
        signatures=remarks.signatures(summary),
        results=tables.result_tables(summary),
        differences=tables.difference_tables(summary),
        topics=topics(measured(summary.results)),
        drawn=drawn,
        documents=documents,
        terms=TERMS,
    )
    with replacing(Path(path)) as file:
        file.writelines(page)


class _CompiledTemplates(FileSystemBytecodeCache):
    """Compiling them takes a fifth of a second. A report can be written without a cache."""

    def get_cache_key(self, name: str, filename: str | None = None) -> str:
        return super().get_cache_key(f"{name} {source_digest(__name__)}", filename)

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError, InputError):
            self.directory = str(cache_folder("templates"))
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError, InputError):
            self.directory = str(cache_folder("templates"))
            super().dump_bytecode(bucket)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        bytecode_cache=_CompiledTemplates(""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        # Markup has been escaped already; only a plain string is still to be made visible.
        finalize=lambda value: for_terminal(value) if type(value) is str else value,
    )
    environment.filters |= {
        "counted": counted,
        "figure": figure,
        "attribute_name": attribute_name,
        "identifier_name": identifier_name,
        "plain_title": plain_title,
        "numbered": lambda names: [(name, name, number) for number, name in enumerate(names)],
    }
    environment.globals |= {"layout": Layout, "shapes": SHAPES}
    return environment


def _asset(name: str) -> str:
    return (_TEMPLATES / name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
