"""The report as Markdown, LaTeX or a notebook's HTML, and its figures as flat rows and CSV."""

import csv
import io
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from markupsafe import escape

from adversaries.support.errors import unknown_name
from spia_eval.report.blocks import Figure, FigureTable, Remarks, spread
from spia_eval.report.escaping import for_csv, for_latex, for_markdown, one_line
from spia_eval.report.sections import SECTIONS, ReportView, blocks_of
from spia_eval.report.tables import CAUTION, published_on
from spia_eval.store.catalog import metrics_of
from spia_eval.store.schema import Result, RunSummary

# A field -> what follows the metric's name in its column.
_ESTIMATE_COLUMNS = {"value": "", "low": "_low", "high": "_high"}
_DIFFERENCE_COLUMNS = {field: f"_diff{suffix}" for field, suffix in _ESTIMATE_COLUMNS.items()}
_DIFFERENCE_COLUMNS |= {"p_value": "_p_value", "p_holm": "_p_holm"}


def render(view: ReportView, format: str) -> str:
    formats = {"markdown": _markdown, "csv": _csv, "latex": _latex}
    if format not in formats:
        raise unknown_name("format", format, formats)
    return formats[format](view)


def notebook_html(view: ReportView) -> str:
    """It has no style of its own, so that it follows the notebook's theme."""
    parts = []
    for block in blocks_of(view):
        if isinstance(block, Remarks):
            lines = "".join(f"<li>{escape(line)}</li>" for line in block.lines)
            parts.append(f"<p><b>{escape(block.title)}</b></p><ul>{lines}</ul>")
            continue
        parts += ["<table><tr>", *(f"<th>{escape(each)}</th>" for each in block.headings), "</tr>"]
        for row in block.rows:
            cells = [row.dataset, row.method, *map(_plain_figure, row.figures)]
            parts += ["<tr>", *(f"<td>{escape(cell)}</td>" for cell in cells), "</tr>"]
        parts.append(f"</table><p>{escape(block.full_caption)}</p>")
    # The class keeps Jupyter from reading the text between two dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _plain_figure(figure: Figure | None, bold: str = "") -> str:
    if figure is None:
        return "n/a"
    value = f"{bold}{figure.value}{bold}" if figure.significant else figure.value
    return f"{value}{'†' * figure.voided} {', '.join(figure.small_print)}".rstrip()


def _csv(view: ReportView) -> str:
    rows = flat_rows(view.summary, view.metrics)
    written = io.StringIO()
    writer = csv.writer(written, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(rows[0] if rows else [])
    writer.writerows(for_csv(row.values()) for row in rows)
    return written.getvalue()


def flat_rows(summary: RunSummary, chosen: Sequence[str] = ()) -> list[dict[str, object]]:
    """One for each dataset and method. Every row has the same keys, in the same order."""
    ran = {evaluator for result in summary.results for evaluator in result.evaluators}
    usual = [name for name, each in metrics_of(summary.results).items() if each.evaluator in ran]
    rows = [dict(_columns(result, chosen or usual, summary)) for result in summary.results]
    for dataset in dict.fromkeys(result.dataset for result in summary.results):
        for each in published_on(dataset, summary):
            known = {"dataset": dataset, "method": each.name, "warnings": CAUTION, **each.figures}
            rows.append({column: known.get(column) for column in rows[0]})
    return rows


def _columns(
    result: Result, metrics: Sequence[str], summary: RunSummary
) -> Iterator[tuple[str, object]]:
    yield from result.model_dump(include={"dataset", "method", "documents", "failed"}).items()
    for name in metrics:
        for field, suffix in _ESTIMATE_COLUMNS.items():
            yield name + suffix, getattr(result.metrics.get(name), field, None)
    if any(each.repeats > 1 for each in summary.results):
        yield from ((f"{name}_sd", spread(result.by_seed.get(name, ()))) for name in metrics)
    differences, frontiers = summary.comparison.differences, summary.comparison.frontiers
    if differences or frontiers:
        own = {d.metric: d for d in differences if (d.dataset, d.method) == result.row}
        yield "on_frontier", any(result.row == (f.dataset, m) for f in frontiers for m in f.methods)
        yield "baseline", next((difference.baseline for difference in own.values()), "")
        for name in (name for name in metrics if any(d.metric == name for d in differences)):
            for field, suffix in _DIFFERENCE_COLUMNS.items():
                yield name + suffix, getattr(own.get(name), field, None)
    yield "voided", " ".join(dict.fromkeys(name for w in result.warnings for name in w.voids))
    yield "warnings", " ".join(warning.message for warning in result.warnings)
    yield "signature", result.signature


def _markdown(view: ReportView) -> str:
    parts = []
    for block in blocks_of(view):
        if isinstance(block, FigureTable):
            parts += [f"**{block.title}.** {for_markdown(block.full_caption)}", _pipes(block)]
        elif block.title:
            parts.append(f"**{for_markdown(block.title)}**")
            parts.append("\n".join(f"- {for_markdown(line)}" for line in block.lines))
        else:
            parts += map(for_markdown, block.lines)
    return "\n\n".join(parts) + "\n"


def _pipes(table: FigureTable) -> str:
    lines = [list(map(for_markdown, table.headings)), ["---"] * 2 + ["---:"] * len(table.metrics)]
    for row in table.rows:
        figures = (_plain_figure(figure, "**").replace("<", r"\<") for figure in row.figures)
        lines.append([for_markdown(row.dataset), for_markdown(row.method), *figures])
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _latex(view: ReportView) -> str:
    """What must be read with the figures stands under the first table, and the rest in comments."""
    *sections, alerts = SECTIONS
    notes = [line for b in blocks_of(view, [alerts]) if isinstance(b, Remarks) for line in b.lines]
    parts = [r"% Needs \usepackage{booktabs} and \usepackage{graphicx}."]
    for block in blocks_of(view, sections):
        if isinstance(block, Remarks):
            lines = filter(None, [block.title, *block.lines])
            parts.append("\n".join(f"% {one_line(line)}" for line in lines))
        else:
            parts.append(_tabular(block, notes))
            notes = []
    return "\n\n".join(parts) + "\n"


def _tabular(table: FigureTable, notes: list[str]) -> str:
    caption = for_latex(f"{table.title}. {table.full_caption}").replace("†", r"\dag{}")
    lines = [
        r"\begin{table*}[tbp]",
        r"\centering\small",
        rf"\caption{{{caption}}}",
        # Shrinks the table only if it is wider than the page.
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{ll{'c' * len(table.metrics)}}}",
        r"\toprule",
        " & ".join(map(for_latex, table.headings)) + r" \\",
    ]
    for group in table.groups:
        lines.append(r"\midrule")
        for number, row in enumerate(group):
            names = [["" if number else for_latex(row.dataset)], [for_latex(row.method)]]
            levels = zip_longest(*names, *map(_latex_figure, row.figures), fillvalue="")
            lines += (" & ".join(level) + r" \\" for level in levels)
    lines += [r"\bottomrule", r"\end{tabular}}"]
    if notes:
        said = r"\par ".join(map(for_latex, notes))
        lines.append(rf"\par\smallskip\parbox{{\linewidth}}{{\footnotesize {said}}}")
    return "\n".join([*lines, r"\end{table*}"])


def _latex_figure(figure: Figure | None) -> list[str]:
    """The value, then the lines that stand under it."""
    if figure is None:
        return ["n/a"]
    value = rf"\mathbf{{{figure.value}}}" if figure.significant else figure.value
    dagger = r"^\dagger" if figure.voided else ""
    small = (f"${line}$" if line[0] in "(p" else line for line in figure.small_print)
    return [f"${value}{dagger}$", *(rf"{{\scriptsize {line}}}" for line in small)]
