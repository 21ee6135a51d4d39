"""A run as Markdown, CSV or LaTeX."""

import csv
import io
from collections.abc import Callable

from adversaries.support.errors import unknown_name
from spia_eval.report import plain_words, remarks
from spia_eval.report.decisions import decisions
from spia_eval.report.escaping import for_csv, for_latex, for_markdown, one_line
from spia_eval.report.frame import flat_rows
from spia_eval.report.tables import Figure, Table, difference_tables, result_tables
from spia_eval.store.schema import RunSummary


def render(summary: RunSummary, format: str) -> str:
    if format not in FORMATS:
        raise unknown_name("format", format, FORMATS)
    return FORMATS[format](summary)


def _csv(summary: RunSummary) -> str:
    rows = flat_rows(summary)
    written = io.StringIO()
    writer = csv.writer(written, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(rows[0] if rows else [])
    writer.writerows(
        [for_csv(value) if isinstance(value, str) else value for value in row.values()]
        for row in rows
    )
    return written.getvalue()


def _markdown(summary: RunSummary) -> str:
    parts = []
    for decision in decisions(summary) if summary.comparison.verdicts else ():
        parts.append(f"**{for_markdown(f'{decision.about}: {decision.headline}')}.**")
        parts += ["\n".join(f"- {for_markdown(p.words)}" for p in decision.points)] * bool(
            decision.points
        )
    for table in [*result_tables(summary), *difference_tables(summary)]:
        parts.append(f"**{table.title}.** {for_markdown(table.full_caption)}")
        parts.append(_markdown_table(table))
    parts += map(for_markdown, plain_words.limits(summary))
    sections = [*remarks.alerts(summary), *remarks.background(summary), remarks.signatures(summary)]
    for section in sections:
        parts.append(f"**{section.title}**")
        parts.append("\n".join(f"- {for_markdown(line)}" for line in section.lines))
    return "\n\n".join(parts) + "\n"


def _markdown_table(table: Table) -> str:
    lines = [
        list(map(for_markdown, table.headings)),
        ["---", "---"] + ["---:"] * len(table.metrics),
        *(
            [for_markdown(r.dataset), for_markdown(r.method), *map(_markdown_figure, r.figures)]
            for r in table.rows
        ),
    ]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _markdown_figure(figure: Figure | None) -> str:
    if figure is None:
        return "n/a"
    value = f"**{figure.value}**" if figure.significant else figure.value
    interval = f" ({', '.join(figure.interval)})" if figure.interval else ""
    test = f", {for_markdown(figure.test)}" if figure.test else ""
    return f"{value}{'†' if figure.voided else ''}{interval}{test}"


def _latex(summary: RunSummary) -> str:
    cautions = [line for section in remarks.alerts(summary) for line in section.lines]
    first, *others = [*result_tables(summary), *difference_tables(summary)]
    parts = [
        r"% Needs \usepackage{booktabs} and \usepackage{graphicx}.",
        _latex_table(first, plain_words.limits(summary) + cautions),
        *(_latex_table(table, []) for table in others),
        "\n".join(
            f"% {section.title}: {one_line(line)}"
            for section in [*remarks.background(summary), remarks.signatures(summary)]
            for line in section.lines
        ),
    ]
    return "\n\n".join(parts) + "\n"


def _latex_table(table: Table, notes: list[str]) -> str:
    caption = for_latex(f"{table.title}. {table.full_caption}").replace("†", r"\dag{}")
    lines = [
        r"\begin{table*}[tbp]",
        r"\centering\small",
        rf"\caption{{{caption}}}",
        # Shrinks the table only if it is wider than the page.
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{ll{'c' * len(table.metrics)}}}",
        r"\toprule",
        _latex_row(list(map(for_latex, table.headings))),
    ]
    for section in table.sections:
        lines.append(r"\midrule")
        for number, row in enumerate(section):
            names = ["" if number else for_latex(row.dataset), for_latex(row.method)]
            cells = [_latex_figure(figure) for figure in row.figures]
            for depth in range(max((len(cell) for cell in cells), default=1)):
                figures = [cell[depth] if depth < len(cell) else "" for cell in cells]
                lines.append(_latex_row([*(["", ""] if depth else names), *figures]))
    lines += [r"\bottomrule", r"\end{tabular}}"]
    if notes:
        said = r"\par ".join(map(for_latex, notes))
        lines.append(rf"\par\smallskip\parbox{{\linewidth}}{{\footnotesize {said}}}")
    return "\n".join([*lines, r"\end{table*}"])


def _latex_row(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"


def _latex_figure(figure: Figure | None) -> list[str]:
    """The value, then the lines that stand under it."""
    if figure is None:
        return ["n/a"]
    value = rf"\mathbf{{{figure.value}}}" if figure.significant else figure.value
    small = [f"({', '.join(figure.interval)})"] if figure.interval else []
    small += [figure.test] if figure.test else []
    dagger = r"^\dagger" if figure.voided else ""
    return [f"${value}{dagger}$", *(rf"{{\scriptsize ${line}$}}" for line in small)]


FORMATS: dict[str, Callable[[RunSummary], str]] = {
    "markdown": _markdown,
    "csv": _csv,
    "latex": _latex,
}
