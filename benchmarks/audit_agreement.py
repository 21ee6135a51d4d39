"""How closely an audit's CPR, which has no gold labels, follows the labelled CPR.

Runs each method on TAB and PANORAMA, audits the same outputs as unlabelled text, and prints a
Markdown table. Usage: python benchmarks/audit_agreement.py [--limit N] [--adversary NAME]
"""

import argparse
import json
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

import spia_eval

DATASETS = ("tab", "panorama")
METHODS = ("none", "spacy", "presidio", "oracle")
HEADER = (
    "| Dataset | Method | Labelled CPR | Protection gain | Audit CPR | Audit − CPR | Audit − gain "
    "| Correlation by document | Nobody found |"
)


def write_rows(path: Path, rows: Iterable[dict[str, str | None]]) -> Path:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def audit_outputs(labelled: spia_eval.Run, folder: Path, adversary: str) -> spia_eval.Run:
    """Audits saved outputs, since `oracle` cannot run without the labels."""
    records = list(labelled.records())
    texts = {record.id: record.text for record in records}
    originals = write_rows(folder / "texts.jsonl", ({"id": k, "text": v} for k, v in texts.items()))
    methods = {}
    for method in METHODS:
        rows = ({"id": r.id, "anonymized_text": r.output} for r in records if r.method == method)
        methods[method] = f"file:{write_rows(folder / f'{method}.jsonl', rows)}"
    return spia_eval.audit(
        originals, methods, adversary=adversary, evaluators="inference", out=folder / "audit"
    )


def cpr_by_document(run: spia_eval.Run, method: str) -> dict[str, float]:
    counts = {r.id: r.evaluations["inference"].counts for r in run.records() if r.method == method}
    return {key: 1 - c["score"] / c["labels"] for key, c in counts.items() if c["labels"]}


def correlation(labelled: dict[str, float], audited: dict[str, float]) -> str:
    pairs = np.array([(labelled[key], audited[key]) for key in labelled if key in audited])
    if len(pairs) < 3 or not pairs.std(axis=0).all():
        return "–"
    return f"{np.corrcoef(pairs.T)[0, 1]:.2f}"


def table_rows(dataset: str, labelled: spia_eval.Run, audited: spia_eval.Run) -> Iterator[str]:
    for gold, audit in zip(labelled.results, audited.results, strict=True):
        cpr, gain = gold.metrics["cpr"].value, gold.metrics["protection_gain"].value
        stand_in = audit.metrics["cpr"].value
        if cpr is None or gain is None or stand_in is None:
            raise SystemExit(f"The adversary found nothing to measure in {dataset}.")
        cells = (
            dataset,
            gold.method,
            *(f"{value:.2f}" for value in (cpr, gain, stand_in)),
            *(f"{stand_in - value:+z.2f}" for value in (cpr, gain)),
            correlation(*(cpr_by_document(run, gold.method) for run in (labelled, audited))),
            f"{audit.counts['inference']['nobody_found']:.0f} of {audit.documents}",
        )
        yield f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--limit", type=int, help="documents of each dataset")
    parser.add_argument("--adversary", default="offline")
    arguments = parser.parse_args()
    rows = [HEADER, "|---|---|" + "---:|" * 7]
    for dataset in DATASETS:
        with tempfile.TemporaryDirectory() as folder:
            labelled = spia_eval.run(
                METHODS,
                dataset,
                adversary=arguments.adversary,
                evaluators="inference",
                limit=arguments.limit,
                out=Path(folder, "labelled"),
            )
            audited = audit_outputs(labelled, Path(folder), arguments.adversary)
            if labelled.exit_code or audited.exit_code:
                raise SystemExit(f"Some documents of {dataset} failed, so there is no fair table.")
            rows += table_rows(dataset, labelled, audited)
    print("\n".join(rows))


if __name__ == "__main__":
    main()
