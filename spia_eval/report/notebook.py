"""A run's tables as the HTML that a notebook shows, with what must be read beside them."""

from collections.abc import Iterable

from markupsafe import Markup

from spia_eval.report import plain_words, remarks
from spia_eval.report.decisions import decisions
from spia_eval.report.tables import Figure, Table, difference_tables, result_tables
from spia_eval.store.schema import RunSummary


def notebook_html(summary: RunSummary) -> str:
    """It has no style of its own, so that it follows the notebook's theme."""
    tables = [*result_tables(summary), *difference_tables(summary)]
    parts = [
        _remarks(remarks.Remarks(f"{each.about}: {each.headline}", [p.words for p in each.points]))
        for each in (decisions(summary) if summary.comparison.verdicts else ())
    ]
    parts += map(_table, tables[:1])
    parts += (Markup("<p>{}</p>").format(line) for line in plain_words.limits(summary))
    parts += map(_remarks, remarks.alerts(summary))
    parts += (_folded(table.title, _table(table)) for table in tables[1:])
    for section in (*remarks.background(summary), remarks.signatures(summary)):
        parts.append(_folded(section.title, _list(section.lines)))
    # The class keeps Jupyter from reading the text between two dollar signs as mathematics.
    return str(Markup('<div class="tex2jax_ignore mathjax_ignore">{}</div>').format(_joined(parts)))


def _table(table: Table) -> Markup:
    headings = _joined(Markup("<th>{}</th>").format(heading) for heading in table.headings)
    rows = (
        Markup("<tr><td>{}</td><td>{}</td>{}</tr>").format(
            row.dataset, row.method, _joined(map(_cell, row.figures))
        )
        for row in table.rows
    )
    return Markup("<table><thead><tr>{}</tr></thead><tbody>{}</tbody></table><p>{}</p>").format(
        headings, _joined(rows), table.full_caption
    )


def _cell(figure: Figure | None) -> Markup:
    if figure is None:
        return Markup("<td>n/a</td>")
    value = Markup("<b>{}</b>" if figure.significant else "{}").format(figure.value)
    small = [f"({', '.join(figure.interval)})"] if figure.interval else []
    small += [figure.test] if figure.test else []
    below = _joined(Markup("<br><small>{}</small>").format(line) for line in small)
    return Markup("<td>{}{}{}</td>").format(value, "†" * figure.voided, below)


def _remarks(section: remarks.Remarks) -> Markup:
    return Markup("<p><b>{}</b></p>{}").format(section.title, _list(section.lines))


def _list(lines: Iterable[str]) -> Markup:
    return Markup("<ul>{}</ul>").format(_joined(Markup("<li>{}</li>").format(x) for x in lines))


def _folded(title: str, content: Markup) -> Markup:
    return Markup("<details><summary>{}</summary>{}</details>").format(title, content)


def _joined(parts: Iterable[Markup]) -> Markup:
    return Markup().join(parts)
